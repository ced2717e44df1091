// Shrinks a texture. `source` and `load` are declared ahead of this, to suit the texture.

struct Cover {
    @builtin(position) pixel: vec4f,
    @location(0) uv: vec2f,
    // The slice of a volume.
    @location(1) @interpolate(flat, either) slice: u32,
}

@vertex
fn cover(@builtin(vertex_index) index: u32, @builtin(instance_index) slice: u32) -> Cover {
    let uv = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Cover(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv, slice);
}

@fragment
fn shrink(at: Cover) -> @location(0) vec4f {
    let size = vec2f(textureDimensions(source).xy);
    let footprint = fwidth(at.uv);
    var sum = vec4f(0.0);
    for (var tap = 0u; tap < 16u; tap++) {
        let offset = (vec2f(vec2u(tap % 4u, tap / 4u)) - 1.5) / 4.0;
        sum += load(vec2u(clamp((at.uv + offset * footprint) * size, vec2f(0.0), size - 1.0)), at.slice);
    }
    return sum / 16.0;
}
