// Expands the transforms of the objects that moved into the array that mesh passes read.

struct Object {
    model: mat4x4f,
    previous_model: mat4x4f,
    normal_matrix: mat3x3f,
    id: u32,
}

struct Move {
    // The highest bit marks an object with no earlier place.
    object: u32,
    transform: array<f32, 16>,
}

struct Moves {
    count: u32,
    list: array<Move>,
}

@group(0) @binding(0) var<storage> moves: Moves;
@group(0) @binding(1) var<storage, read_write> objects: array<Object>;

@compute @workgroup_size(256)
fn place(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= moves.count {
        return;
    }
    let m = moves.list[id.x].transform;
    let model = mat4x4f(m[0], m[1], m[2], m[3], m[4], m[5], m[6], m[7], m[8], m[9], m[10], m[11], m[12], m[13], m[14], m[15]);
    let index = moves.list[id.x].object & 0x7fffffffu;
    var previous = objects[index].model;
    if index != moves.list[id.x].object {
        previous = model;
    }

    // The cofactors are the inverse transpose times the determinant, and still give a flattened
    // object its normal.
    let x = model[0].xyz;
    let y = model[1].xyz;
    let z = model[2].xyz;
    let cofactors = mat3x3f(cross(y, z), cross(z, x), cross(x, y));
    let volume = dot(x, cofactors[0]);
    objects[index] = Object(model, previous, cofactors * (1.0 / select(volume, 1.0, abs(volume) < 1e-30)), index + 1u);
}
