// Expands the transforms of the objects that moved into the array that mesh passes read.

struct Object {
    model: mat4x4f,
    previous_model: mat4x4f,
    normal_matrix: mat3x3f,
    id: u32,
    material: u32,
}

struct Moves {
    count: u32,
    runs: u32,
    // For each run of objects, its position in the list and its first object, whose highest bit
    // marks a run with no earlier place. Then the list of transforms, in eight words each.
    words: array<vec2u>,
}

@group(0) @binding(0) var<storage> moves: Moves;
@group(0) @binding(1) var<storage, read_write> objects: array<Object>;
@group(0) @binding(2) var<storage> materials: array<u32>;

fn run_at(position: u32) -> vec2u {
    var low = 0u;
    var high = moves.runs;
    while high - low > 1u {
        let middle = (low + high) / 2u;
        if moves.words[middle].x <= position {
            low = middle;
        } else {
            high = middle;
        }
    }
    return moves.words[low];
}

fn column(word: u32) -> vec4f {
    return bitcast<vec4f>(vec4u(moves.words[word], moves.words[word + 1u]));
}

@compute @workgroup_size(256)
fn place(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= moves.count {
        return;
    }
    let word = moves.runs + id.x * 8u;
    let model = mat4x4f(column(word), column(word + 2u), column(word + 4u), column(word + 6u));
    let run = run_at(id.x);
    let index = (run.y & 0x7fffffffu) + id.x - run.x;
    var previous = objects[index].model;
    if run.y > 0x7fffffffu {
        previous = model;
    }

    // The cofactors are the inverse transpose times the determinant, and still give a flattened
    // object its normal.
    let x = model[0].xyz;
    let y = model[1].xyz;
    let z = model[2].xyz;
    let cofactors = mat3x3f(cross(y, z), cross(z, x), cross(x, y));
    let volume = dot(x, cofactors[0]);
    let normal_matrix = cofactors * (1.0 / select(volume, 1.0, abs(volume) < 1e-30));
    objects[index] = Object(model, previous, normal_matrix, index + 1u, materials[index]);
}
