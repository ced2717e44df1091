// Moves each command's visible objects to the start of its stretch of instances. One thread does a whole command, so
// the objects keep their order, and blending and ties in depth come out the same in every frame.

struct Command {
    index_count: u32,
    instance_count: u32,
    first_index: u32,
    base_vertex: i32,
    first_instance: u32,
}

struct Commands {
    count: u32,
    // 0 on a device whose indirect commands have to start at instance 0.
    has_first_instance: u32,
    list: array<Command>,
}

@group(0) @binding(0) var<storage> commands: Commands;
@group(0) @binding(1) var<storage> instances: array<u32>;
@group(0) @binding(2) var<storage> visible: array<u32>;
@group(0) @binding(3) var<storage, read_write> kept_commands: Commands;
@group(0) @binding(4) var<storage, read_write> kept_instances: array<u32>;

@compute @workgroup_size(256)
fn keep(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= commands.count {
        return;
    }
    var command = commands.list[id.x];
    var kept = 0u;
    for (var instance = 0u; instance < command.instance_count; instance++) {
        let object = instances[command.first_instance + instance];
        if object >= arrayLength(&visible) || visible[object] != 0u {
            kept_instances[command.first_instance + kept] = object;
            kept++;
        }
    }
    command.instance_count = kept;
    command.first_instance *= commands.has_first_instance;
    kept_commands.list[id.x] = command;
}
