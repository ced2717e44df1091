"""The escape-time loop in CUDA. Prints the turns of all points together, and then the times of one launch in ms."""

import json
import sys

import cupy

SIDE, LAUNCHES, ROUNDS = int(sys.argv[1]), 32, 21

escape = cupy.RawKernel(
    f"""extern "C" __global__ void escape(float* counts) {{
        unsigned id = blockIdx.x * 256 + threadIdx.x;
        float cx = (id % {SIDE}) / {SIDE // 2}.f - 1.5f, cy = (id / {SIDE}) / {SIDE // 2}.f - 1.f;
        float x = 0, y = 0, turns = 0;
        for (int turn = 0; turn < 1000; turn++) {{
            if (x * x + y * y > 4) break;
            float next = x * x - y * y + cx;
            y = 2 * x * y + cy;
            x = next;
            turns += 1;
        }}
        counts[id] = turns;
    }}""",
    "escape",
)
counts = cupy.empty(SIDE * SIDE, "float32")


def time_launches():
    start, end = cupy.cuda.Event(), cupy.cuda.Event()
    start.record()
    for _ in range(LAUNCHES):
        escape((SIDE * SIDE // 256,), (256,), (counts,))
    end.record()
    end.synchronize()
    return cupy.cuda.get_elapsed_time(start, end) / LAUNCHES


times = [time_launches() for _ in range(ROUNDS)]
print(json.dumps([float(counts.get().sum(dtype="float64")), times]))
