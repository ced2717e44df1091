// The passes of `scripts/frame.jsl`. The benchmark adds an entry point for each step.

@fragment
fn start(pixel: Pixel) -> @location(0) vec4f {
    return vec4f(pixel.uv, sin(time) * 0.5 + 0.5, 1.0);
}

fn drift(pixel: Pixel, red: f32) -> vec4f {
    return mix(textureSample(source, bilinear, pixel.uv + vec2f(0.004, -0.002)), vec4f(red, 0.5, 0.25, 1.0), 0.02);
}
