// Shows a texture. The text before this declares `source` and `load`, for its kind of texture.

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

@group(0) @binding(0) var<uniform> look: Look;

const NAN_COLOR = vec3f(1.0, 0.0, 1.0);
const INFINITY_COLOR = vec3f(0.0, 1.0, 1.0);

@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

fn encode(light: vec3f) -> vec3f {
    return select(1.055 * pow(light, vec3f(1.0 / 2.4)) - 0.055, light * 12.92, light <= vec3f(0.0031308));
}

fn decode(color: vec3f) -> vec3f {
    return select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color <= vec3f(0.04045));
}

// A texel's colour on the screen, and 1 where that is a mark.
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
fn show(@builtin(position) position: vec4f) -> @location(0) vec4f {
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
    if look.scale >= 16.0 && any(fract(at) * look.scale < vec2f(1.0)) {
        color = mix(color, vec3f(0.5), 0.25);
    }
    if look.window_encodes != 0u {
        color = decode(color);
    }
    return vec4f(color, 1.0);
}
