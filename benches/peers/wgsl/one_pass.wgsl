// The entry points of `one_pass.rs`, which defines SIZE, IS_SRGB and shade.

@group(0) @binding(4) var result: texture_storage_2d<rgba8unorm, write>;

@fragment
fn drawn(pixel: Pixel) -> @location(0) vec4f {
    return shade(textureLoad(source, vec2u(pixel.position.xy), 0), pixel.uv);
}

fn finish(at: vec2u, color: vec4f) {
    var shaded = shade(color, (vec2f(at) + 0.5) / vec2f(SIZE));
    if IS_SRGB {
        let linear = saturate(shaded.rgb);
        let curved = 1.055 * pow(linear, vec3f(1.0 / 2.4)) - 0.055;
        shaded = vec4f(select(curved, linear * 12.92, linear < vec3f(0.0031308)), shaded.a);
    }
    if all(at < SIZE) {
        textureStore(result, at, shaded);
    }
}

@compute @workgroup_size(16, 16)
fn one_pixel(@builtin(global_invocation_id) id: vec3u) {
    finish(id.xy, textureLoad(source, id.xy, 0));
}

// All four loads are under way before the first is needed.
@compute @workgroup_size(8, 16)
fn four_pixels(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) group: vec3u) {
    let first = id.xy + vec2u(0, group.y * 48);
    let step = vec2u(0, 16);
    let a = textureLoad(source, first, 0);
    let b = textureLoad(source, first + step, 0);
    let c = textureLoad(source, first + 2 * step, 0);
    let d = textureLoad(source, first + 3 * step, 0);
    finish(first, a);
    finish(first + step, b);
    finish(first + 2 * step, c);
    finish(first + 3 * step, d);
}
