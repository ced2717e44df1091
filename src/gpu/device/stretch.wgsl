// Stretches an image over one mip of one layer of an array.

@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var image_sampler: sampler;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Corner(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}

@fragment
fn color(corner: Corner) -> @location(0) vec4f {
    return textureSample(image, image_sampler, corner.uv);
}

@fragment
fn alpha(corner: Corner) -> @location(0) vec4f {
    return textureSample(image, image_sampler, corner.uv).aaaa;
}
