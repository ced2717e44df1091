struct Element_b_bins {
    m_at: vec3<f32>,
    m_total: atomic<u32>,
}

struct Semantics {
    thread_count: vec3<u32>,
}

struct Parameters {
    p_count: i32,
}

@group(0) @binding(0) var<uniform> semantics: Semantics;
@group(1) @binding(0) var<uniform> parameters: Parameters;
@group(1) @binding(1) var<storage, read_write> b_bins: array<Element_b_bins>;
var<workgroup> w_tile: array<u32, 64>;

var<private> carried_local_id: vec3<u32>;

struct Results_f_scramble {
    r0: u32,
    r1: bool,
}

fn f_scramble(a0: u32) -> Results_f_scramble {
    let e0 = carried_local_id.x;
    let e1 = a0 ^ e0;
    let e2 = a0 > 3u;
    return Results_f_scramble(e1, e2);
}

@compute @workgroup_size(64, 1, 1)
fn compute_main(@builtin(global_invocation_id) global_id: vec3<u32>, @builtin(local_invocation_id) local_id: vec3<u32>) {
    let in_bounds = all(global_id < semantics.thread_count);
    carried_local_id = local_id;
    var e0 = 3u;
    for (var e1 = 0i; e1 < parameters.p_count; e1++) {
        let e2 = e1;
        var e3 = u32();
        if u32(e2) < 64u { e3 = w_tile[e2]; }
        let e4 = f_scramble(e3);
        if e4.r1 {
            break;
        } else {
            e0 = e4.r0;
        }
    }
    storageBarrier(); workgroupBarrier();
    let e5 = e0;
    var e6 = u32();
    if 3u < arrayLength(&b_bins) { e6 = atomicAdd(&b_bins[3u].m_total, e5); }
}
