// Shows the live and the pinned picture together, at any scale. With no pinned picture, both textures are the live one.
//
// As in `display.wgsl`, the fragment stage reads no uniform.

struct Blend {
    // The window pixel of the pictures' top left corner, and their size in window pixels.
    place: vec4f,
    // The share of the width, from the left, that shows the pinned picture.
    split: f32,
    // What the difference is multiplied by. With 0, the pictures themselves show.
    gain: f32,
    window_encodes: f32,
}

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) place: vec4f,
    @location(1) @interpolate(flat, either) split_gain_and_encodes: vec3f,
}

@group(0) @binding(0) var<uniform> blend: Blend;
@group(0) @binding(1) var live: texture_2d<f32>;
@group(0) @binding(2) var pinned: texture_2d<f32>;
@group(0) @binding(3) var smoothly: sampler;

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Varyings {
    let corner = vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 0.0, 1.0);
    return Varyings(corner, blend.place, vec3f(blend.split, blend.gain, blend.window_encodes));
}

@fragment
fn show(varyings: Varyings) -> @location(0) vec4f {
    let numbers = varyings.split_gain_and_encodes;
    let uv = (varyings.position.xy - varyings.place.xy) / varyings.place.zw;
    let live_color = encode(textureSampleLevel(live, smoothly, uv, 0.0).rgb);
    let pinned_color = encode(textureSampleLevel(pinned, smoothly, uv, 0.0).rgb);
    let wiped = select(live_color, pinned_color, uv.x < numbers.x);
    let color = select(wiped, saturate(abs(live_color - pinned_color) * numbers.y), numbers.y > 0.0);
    return vec4f(select(color, decode(color), numbers.z > 0.0), 1.0);
}
