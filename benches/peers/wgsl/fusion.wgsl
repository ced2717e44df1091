// The passes of `scripts/fusion.jsl`, fused by hand. `rows/fusion.rs` defines MASKS.

// Unlike jess, the peer does not round to half floats between the passes. Dropping the low bits is the least that it would
// take to do so, though that is still wrong for the least and the greatest values.
fn handed_on(color: vec3f) -> vec3f {
    if MASKS {
        return bitcast<vec3f>(bitcast<vec3u>(color) & vec3u(0xffffe000u));
    }
    return color;
}

fn shade(scene: vec4f, uv: vec2f) -> vec4f {
    let exposed = handed_on(scene.rgb * vec3f(1.3, 1.2, 1.1));
    let color = handed_on(mix(vec3f(dot(exposed, vec3f(0.2126, 0.7152, 0.0722))), exposed, 0.8));
    let mapped = handed_on(color * (color * 2.51 + 0.03) / (color * (color * 2.43 + 0.59) + 0.14));
    return vec4f(mapped * (1.0 - dot(uv - 0.5, uv - 0.5)), 1.0);
}
