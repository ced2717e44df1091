// Stretches an image, or a grid of copies of it, over one mip of one layer of an array.

@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var image_sampler: sampler;

struct Corner {
    @builtin(position) position: vec4f,
    // It grows by 1 over each copy.
    @location(0) uv: vec2f,
}

// The instance's two halves are the numbers of copies across and down.
@vertex
fn cover(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Corner {
    let uv = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    let copies = vec2f(f32(instance >> 16u), f32(instance & 0xffffu));
    return Corner(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv * copies);
}

fn texel(uv: vec2f) -> vec4f {
    return textureSampleGrad(image, image_sampler, fract(uv), dpdx(uv), dpdy(uv));
}

@fragment
fn color(corner: Corner) -> @location(0) vec4f {
    return texel(corner.uv);
}

@fragment
fn alpha(corner: Corner) -> @location(0) vec4f {
    return texel(corner.uv).aaaa;
}
