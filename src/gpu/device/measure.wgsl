// The same work for a pixel, in a fragment stage and in a compute stage.

@group(0) @binding(0) var picture: texture_storage_2d<rgba16float, write>;

fn shade(pixel: vec2f) -> vec4f {
    let color = abs(sin(pixel.xyx * vec3f(0.011, 0.017, 0.023)));
    return vec4f(pow(color / (color + 1.0), vec3f(0.45)), 1.0);
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn as_fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return shade(pixel.xy);
}

@compute @workgroup_size(8, 8)
fn as_compute(@builtin(global_invocation_id) id: vec3u) {
    textureStore(picture, id.xy, shade(vec2f(id.xy) + 0.5));
}
