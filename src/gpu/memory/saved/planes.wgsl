// Moves one sample of each pixel between a texture and a plain one. `Source` and `Texel` are declared ahead of this.

@group(0) @binding(0) var source: Source;

// The instance's index holds the sample in its low byte, and a stencil value above that.
struct Cover {
    @builtin(position) pixel: vec4f,
    @location(0) @interpolate(flat, either) instance: u32,
}

struct Color {
    @location(0) color: Texel,
    @builtin(sample_mask) mask: u32,
}

struct Depth {
    @builtin(frag_depth) depth: f32,
    @builtin(sample_mask) mask: u32,
}

@vertex
fn cover(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Cover {
    return Cover(vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 0.0, 1.0), instance);
}

@fragment
fn save(at: Cover) -> @location(0) Texel {
    return textureLoad(source, vec2u(at.pixel.xy), i32(at.instance));
}

@fragment
fn restore_color(at: Cover) -> Color {
    return Color(textureLoad(source, vec2u(at.pixel.xy), 0), 1u << at.instance);
}

@fragment
fn restore_depth(at: Cover) -> Depth {
    return Depth(f32(textureLoad(source, vec2u(at.pixel.xy), 0).r), 1u << at.instance);
}

@fragment
fn restore_stencil(at: Cover) -> @builtin(sample_mask) u32 {
    if u32(textureLoad(source, vec2u(at.pixel.xy), 0).r) != at.instance >> 8u {
        discard;
    }
    return 1u << (at.instance & 255u);
}
