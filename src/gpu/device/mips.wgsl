// Each texel of a mip is the mean of the area that it covers in the mip above.

@group(0) @binding(1) var bilinear: sampler;

// Where both sides are even, that is one bilinear sample.
@fragment
fn halve_even(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return textureSampleLevel(source, bilinear, pixel.xy * 2.0 / vec2f(textureDimensions(source)), 0.0);
}

// Along an odd side, a texel covers parts of three.
fn weights(index: u32, side: u32) -> vec3f {
    if side % 2u == 0u {
        return vec3f(0.5, 0.5, 0.0);
    }
    let half = side / 2u;
    return vec3f(f32(half - index), f32(half), f32(index + 1u)) / f32(side);
}

// The mean of what a texel covers, and the same mean with each colour multiplied by its alpha.
struct Means {
    plain: vec4f,
    by_alpha: vec3f,
}

fn means(texel: vec2u) -> Means {
    let size = textureDimensions(source);
    let across = weights(texel.x, size.x);
    let down = weights(texel.y, size.y);
    var sums = Means();
    for (var y = 0u; y < 3u; y++) {
        for (var x = 0u; x < 3u; x++) {
            let color = textureLoad(source, min(texel * 2u + vec2u(x, y), size - 1u), 0);
            sums.plain += across[x] * down[y] * color;
            sums.by_alpha += across[x] * down[y] * color.a * color.rgb;
        }
    }
    return sums;
}

@fragment
fn halve_odd(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return means(vec2u(pixel.xy)).plain;
}

@fragment
fn halve_by_alpha(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let mean = means(vec2u(pixel.xy));
    // Where nothing shows, no texel is better than another.
    if mean.plain.a <= 0.0 {
        return mean.plain;
    }
    return vec4f(mean.by_alpha / mean.plain.a, mean.plain.a);
}
