// The passes of `scripts/fusion.jsl`.

fn under(pixel: Pixel) -> vec3f {
    return textureLoad(source, vec2u(pixel.position.xy), 0).rgb;
}

@fragment
fn expose(pixel: Pixel) -> @location(0) vec4f {
    return vec4f(under(pixel) * vec3f(1.3, 1.2, 1.1), 1.0);
}

@fragment
fn saturation(pixel: Pixel) -> @location(0) vec4f {
    let color = under(pixel);
    return vec4f(mix(vec3f(dot(color, vec3f(0.2126, 0.7152, 0.0722))), color, 0.8), 1.0);
}

@fragment
fn tonemap(pixel: Pixel) -> @location(0) vec4f {
    let color = under(pixel);
    return vec4f(color * (color * 2.51 + 0.03) / (color * (color * 2.43 + 0.59) + 0.14), 1.0);
}

@fragment
fn vignette(pixel: Pixel) -> @location(0) vec4f {
    let offset = pixel.uv - 0.5;
    return vec4f(under(pixel) * (1.0 - dot(offset, offset)), 1.0);
}
