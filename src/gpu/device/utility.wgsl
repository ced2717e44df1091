// Small programs that draw one texture from another. `Source` and `Texel` are declared ahead of this.

@group(0) @binding(0) var source: Source;

@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn copy(@builtin(position) pixel: vec4f) -> @location(0) Texel {
    return textureLoad(source, vec2u(pixel.xy), 0);
}
