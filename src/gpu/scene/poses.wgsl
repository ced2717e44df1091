// Morphs and skins one attribute of any number of meshes, with a thread for each vertex. It has to agree with
// `scene/deform.rs`, which does the same on the CPU.

struct Job {
    first_thread: u32,
    // Where its vertices go in `stream`.
    first_word: u32,
    // Where its `Channel` is in `sources`.
    channel: u32,
    // Where its joints' matrices start in `poses`, and how many there are.
    palette: u32,
    joints: u32,
    // The same of its morph weights, but counted in floats.
    first_weight: u32,
    weights: u32,
    // 1 for colours that a target is moving, which glTF holds to their range.
    clamps: u32,
}

struct Jobs {
    threads: u32,
    count: u32,
    list: array<Job>,
}

// One attribute of a mesh at rest. Its positions are in `sources`.
struct Channel {
    kind: u32,
    width: u32,
    scalar: u32,
    values: u32,
    // For each vertex and one more, where its offsets start. An offset is a target's number and then a value. It is 0
    // if there are none.
    morphs: u32,
    // For each vertex, `sets` times four joints and their four weights.
    influences: u32,
    sets: u32,
}

const POSITION = 1u;
const NORMAL = 2u;
const FLAT_NORMAL = 3u;
const TANGENT = 4u;

const INT = 1u;
const UINT = 2u;

@group(0) @binding(0) var<storage> jobs: Jobs;
@group(0) @binding(1) var<storage> sources: array<u32>;
@group(0) @binding(2) var<storage> poses: array<vec4f>;
@group(0) @binding(3) var<storage, read_write> stream: array<u32>;

fn job_of(thread: u32) -> Job {
    var low = 0u;
    var high = jobs.count;
    while high - low > 1u {
        let middle = (low + high) / 2u;
        if jobs.list[middle].first_thread <= thread {
            low = middle;
        } else {
            high = middle;
        }
    }
    return jobs.list[low];
}

fn channel_at(at: u32) -> Channel {
    return Channel(
        sources[at], sources[at + 1u], sources[at + 2u], sources[at + 3u], sources[at + 4u], sources[at + 5u], sources[at + 6u],
    );
}

// A header follows all values, so there are always four words to read.
fn value_at(at: u32, width: u32) -> vec4f {
    let words = vec4u(sources[at], sources[at + 1u], sources[at + 2u], sources[at + 3u]);
    return bitcast<vec4f>(select(vec4u(), words, vec4u(0u, 1u, 2u, 3u) < vec4u(width)));
}

fn morphed(job: Job, channel: Channel, vertex: u32) -> vec4f {
    var value = value_at(channel.values + vertex * channel.width, channel.width);
    if channel.morphs != 0u {
        let end = sources[channel.morphs + vertex + 1u];
        for (var at = sources[channel.morphs + vertex]; at < end; at += 1u + channel.width) {
            if sources[at] < job.weights {
                let index = job.first_weight + sources[at];
                let weight = poses[index / 4u][index % 4u];
                if weight != 0.0 {
                    value += value_at(at + 1u, channel.width) * weight;
                }
            }
        }
    }
    return value;
}

// The weighted mean of a vertex's joints. A joint that the skin lacks moves nothing.
fn skin(job: Job, channel: Channel, vertex: u32) -> mat4x3f {
    var blend = mat4x3f();
    var total = 0.0;
    for (var index = 0u; index < 4u * channel.sets; index++) {
        let at = channel.influences + 8u * (vertex * channel.sets + index / 4u) + index % 4u;
        let weight = bitcast<f32>(sources[at + 4u]);
        if weight != 0.0 && sources[at] < job.joints {
            let joint = job.palette + 4u * sources[at];
            blend += mat4x3f(poses[joint].xyz, poses[joint + 1u].xyz, poses[joint + 2u].xyz, poses[joint + 3u].xyz) * weight;
            total += weight;
        }
    }
    if total <= 0.0 {
        return mat4x3f(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 1.0, 0.0), vec3f(0.0, 0.0, 1.0), vec3f());
    }
    return blend * (1.0 / total);
}

fn position(job: Job, channel: Channel, vertex: u32) -> vec3f {
    return skin(job, channel, vertex) * vec4f(morphed(job, channel, vertex).xyz, 1.0);
}

// A GPU rounds the square of a tiny length to zero sooner than the CPU does, so the direction is scaled first.
fn unit_or(direction: vec3f, otherwise: vec3f) -> vec3f {
    let longest = max(max(abs(direction.x), abs(direction.y)), abs(direction.z));
    if longest > 1e-30 && longest < 1e30 {
        return normalize(direction / longest);
    }
    return otherwise;
}

fn deformed(job: Job, channel: Channel, vertex: u32) -> vec4f {
    switch channel.kind {
        case POSITION: {
            return vec4f(position(job, channel, vertex), 0.0);
        }
        case FLAT_NORMAL: {
            // The triangles of a flat mesh have corners of their own, in order.
            let first = vertex / 3u * 3u;
            var corners: array<vec3f, 3>;
            for (var corner = 0u; corner < 3u; corner++) {
                corners[corner] = position(job, channel, first + corner);
            }
            return vec4f(unit_or(cross(corners[1] - corners[0], corners[2] - corners[0]), vec3f(0.0, 1.0, 0.0)), 0.0);
        }
        case NORMAL: {
            let blend = skin(job, channel, vertex);
            let cofactors = mat3x3f(cross(blend[1], blend[2]), cross(blend[2], blend[0]), cross(blend[0], blend[1]));
            return vec4f(unit_or(cofactors * morphed(job, channel, vertex).xyz, vec3f()), 0.0);
        }
        case TANGENT: {
            let tangent = morphed(job, channel, vertex);
            return vec4f(unit_or(skin(job, channel, vertex) * vec4f(tangent.xyz, 0.0), vec3f()), tangent.w);
        }
        default: {
            let value = morphed(job, channel, vertex);
            return select(value, saturate(value), job.clamps != 0u);
        }
    }
}

@compute @workgroup_size(64)
fn deform(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
    let thread = id.y * workgroups.x * 64u + id.x;
    if thread >= jobs.threads {
        return;
    }
    let job = job_of(thread);
    let channel = channel_at(job.channel);
    let vertex = thread - job.first_thread;
    let value = deformed(job, channel, vertex);
    var words = bitcast<vec4u>(value);
    if channel.scalar == INT {
        words = bitcast<vec4u>(vec4i(value));
    } else if channel.scalar == UINT {
        words = vec4u(value);
    }
    for (var lane = 0u; lane < channel.width; lane++) {
        stream[job.first_word + vertex * channel.width + lane] = words[lane];
    }
}
