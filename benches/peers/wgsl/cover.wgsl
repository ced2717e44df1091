// What every hand-written fullscreen pass shares.

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var second: texture_2d<f32>;
@group(0) @binding(2) var bilinear: sampler;
@group(0) @binding(3) var<uniform> time: f32;

struct Pixel {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Pixel {
    let uv = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Pixel(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}

// Bright spots on a ramp, standing in for a rendered scene.
@fragment
fn scene(pixel: Pixel) -> @location(0) vec4f {
    let waves = sin(pixel.uv * 40.0);
    return vec4f(vec3f(pixel.uv, 0.5) * (0.5 + 8.0 * pow(max(waves.x * waves.y, 0.0), 20.5)), 1.0);
}
