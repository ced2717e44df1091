// The passes of `scripts/bloom.jsl`.

fn corners(picture: texture_2d<f32>, uv: vec2f) -> vec4f {
    let texel = 1.0 / vec2f(textureDimensions(picture));
    return textureSample(picture, bilinear, uv + texel * vec2f(-1.0, -1.0))
        + textureSample(picture, bilinear, uv + texel * vec2f(1.0, -1.0))
        + textureSample(picture, bilinear, uv + texel * vec2f(-1.0, 1.0))
        + textureSample(picture, bilinear, uv + texel * vec2f(1.0, 1.0));
}

@fragment
fn down(pixel: Pixel) -> @location(0) vec4f {
    return textureSample(source, bilinear, pixel.uv) * 0.5 + corners(source, pixel.uv) * 0.125;
}

@fragment
fn up(pixel: Pixel) -> @location(0) vec4f {
    return textureSample(source, bilinear, pixel.uv) * 0.4 + corners(second, pixel.uv) * 0.15;
}

@fragment
fn combine(pixel: Pixel) -> @location(0) vec4f {
    let color = mix(textureSample(source, bilinear, pixel.uv), textureSample(second, bilinear, pixel.uv), 0.3).rgb;
    return vec4f(color / (color + 1.0), 1.0);
}
