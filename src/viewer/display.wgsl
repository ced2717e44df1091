// Shows a texture. `display.rs` puts the declarations of `source` and `load` before this text, to suit the texture.
//
// The fragment stage reads no uniform. Where a loop or a large branch depends on one, lavapipe 22 compiles the
// shader again for every draw, and never frees the result. So the vertex stage passes the uniforms on as varyings.

struct Look {
    channels: vec4f,
    // The window pixel of the texture's top left corner.
    origin: vec2f,
    size: vec2f,
    low: f32,
    high: f32,
    // Window pixels for each texel.
    scale: f32,
    slice: u32,
    is_light: u32,
    marks_nan: u32,
    window_encodes: u32,
}

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) channels: vec4f,
    @location(1) @interpolate(flat, either) origin_and_size: vec4f,
    @location(2) @interpolate(flat, either) range_and_scale: vec3f,
    @location(3) @interpolate(flat, either) slice_and_flags: vec4u,
}

@group(0) @binding(0) var<uniform> uniforms: Look;

// The fragment stage's copy of the uniforms.
var<private> look: Look;

const NAN_COLOR = vec3f(1.0, 0.0, 1.0);
const INFINITY_COLOR = vec3f(0.0, 1.0, 1.0);

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Varyings {
    return Varyings(
        vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 0.0, 1.0),
        uniforms.channels,
        vec4f(uniforms.origin, uniforms.size),
        vec3f(uniforms.low, uniforms.high, uniforms.scale),
        vec4u(uniforms.slice, uniforms.is_light, uniforms.marks_nan, uniforms.window_encodes),
    );
}

fn unpack_look(varyings: Varyings) -> Look {
    let place = varyings.origin_and_size;
    let numbers = varyings.range_and_scale;
    let words = varyings.slice_and_flags;
    return Look(varyings.channels, place.xy, place.zw, numbers.x, numbers.y, numbers.z, words.x, words.y, words.z, words.w);
}

// A texel's colour on the screen. The fourth component is 1 if that colour marks a NaN or an infinity.
fn color_of(at: vec2f, pixel: vec2f) -> vec4f {
    let is_shown = look.channels > vec4f(0.0);
    let value = load(vec2u(clamp(at, vec2f(0.0), look.size - 1.0)));
    // Compilers may assume that floats are finite, so this looks at bits.
    let bits = select(vec4u(0u), bitcast<vec4u>(value) & vec4u(0x7fffffffu), is_shown);
    let is_nan = bits > vec4u(0x7f800000u);
    if look.marks_nan != 0u && any(bits >= vec4u(0x7f800000u)) {
        return vec4f(select(INFINITY_COLOR, NAN_COLOR, any(is_nan)), 1.0);
    }
    let level = select(vec4f(0.0), saturate((value - look.low) / (look.high - look.low)), is_shown & !is_nan);
    let is_single = dot(look.channels, vec4f(1.0)) == 1.0;
    var color = select(level.rgb, vec3f(dot(level, vec4f(1.0))), is_single);
    if look.is_light != 0u {
        color = encode(color);
    }
    if is_shown.a && !is_single {
        let square = vec2u(pixel) / 10u;
        color = mix(vec3f(0.25 + 0.12 * f32((square.x + square.y) & 1u)), color, level.a);
    }
    return vec4f(color, 0.0);
}

@fragment
fn show(varyings: Varyings) -> @location(0) vec4f {
    look = unpack_look(varyings);
    let position = varyings.position;
    let at = (position.xy - look.origin) / look.scale;
    // A shrunken texture averages its texels, but one NaN among them takes the whole pixel.
    let taps = u32(clamp(ceil(0.999 / look.scale), 1.0, 8.0));
    var color = vec3f(0.0);
    for (var tap = 0u; tap < taps * taps; tap++) {
        let offset = (vec2f(vec2u(tap % taps, tap / taps)) + 0.5) / f32(taps) - 0.5;
        let texel = color_of(at + offset / look.scale, position.xy);
        if texel.a > 0.0 {
            color = texel.rgb;
            break;
        }
        color += texel.rgb / f32(taps * taps);
    }
    // A strongly magnified texture gets a grid between its texels.
    if look.scale >= 16.0 && any(fract(at) * look.scale < vec2f(1.0)) {
        color = mix(color, vec3f(0.5), 0.25);
    }
    // The colour is sRGB by now. A window that encodes what it is given needs it as linear light again.
    if look.window_encodes != 0u {
        color = decode(color);
    }
    return vec4f(color, 1.0);
}
