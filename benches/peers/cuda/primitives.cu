// CUB's scan, or with -DSORT its radix sort, of as many hashed UInts as each argument says. For each it prints a line of
// JSON: a checksum of the result, and then the times of one launch in milliseconds.

#include <cstdio>
#include <cstdlib>
#include <vector>

#ifdef SORT
#include <cub/device/device_radix_sort.cuh>
#define PRIMITIVE cub::DeviceRadixSort::SortKeys
#else
#include <cub/device/device_scan.cuh>
#define PRIMITIVE cub::DeviceScan::ExclusiveSum
#endif

constexpr int LAUNCHES = 64, ROUNDS = 21;

static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(status));
        exit(1);
    }
}

static unsigned hash(unsigned index) {
    unsigned mixed = (index ^ index >> 15) * 0x9e3779b1u + 1;
    mixed = (mixed ^ mixed >> 13) * 0x85ebca6bu;
    return mixed ^ mixed >> 16;
}

static void measure(int count) {
    std::vector<unsigned> words(count);
    for (int index = 0; index < count; index++) words[index] = hash(index);
    size_t bytes = sizeof(unsigned) * count, scratchBytes = 0;
    unsigned *input, *output;
    void* scratch = nullptr;
    check(cudaMalloc(&input, bytes));
    check(cudaMalloc(&output, bytes));
    check(cudaMemcpy(input, words.data(), bytes, cudaMemcpyHostToDevice));
    check(PRIMITIVE(scratch, scratchBytes, input, output, count));
    check(cudaMalloc(&scratch, scratchBytes));

    // A graph leaves out the CPU's cost for each launch, as a recorded command buffer does.
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t launches;
    check(cudaStreamCreate(&stream));
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int launch = 0; launch < LAUNCHES; launch++) {
#ifdef SORT
        check(PRIMITIVE(scratch, scratchBytes, input, output, count, 0, 32, stream));
#else
        check(PRIMITIVE(scratch, scratchBytes, input, output, count, stream));
#endif
    }
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiateWithFlags(&launches, graph, 0));

    cudaEvent_t start, end;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&end));
    std::vector<float> times(ROUNDS);
    for (float& time : times) {
        check(cudaEventRecord(start, stream));
        check(cudaGraphLaunch(launches, stream));
        check(cudaEventRecord(end, stream));
        check(cudaEventSynchronize(end));
        check(cudaEventElapsedTime(&time, start, end));
    }

    check(cudaMemcpy(words.data(), output, bytes, cudaMemcpyDeviceToHost));
    unsigned checksum = 0;
    for (unsigned word : words) checksum = checksum * 31 + word;
    printf("[%u, [", checksum);
    for (int round = 0; round < ROUNDS; round++) printf("%s%f", round ? ", " : "", times[round] / LAUNCHES);
    printf("]]\n");
    for (void* memory : {(void*)input, (void*)output, scratch}) check(cudaFree(memory));
}

int main(int count, char** arguments) {
    for (int index = 1; index < count; index++) measure(atoi(arguments[index]));
}
