// The passes of `scripts/fusion.jsl`, fused by hand. Unlike jess, it does not round to half floats between them.

fn shade(scene: vec4f, uv: vec2f) -> vec4f {
    let exposed = scene.rgb * vec3f(1.3, 1.2, 1.1);
    let color = mix(vec3f(dot(exposed, vec3f(0.2126, 0.7152, 0.0722))), exposed, 0.8);
    let mapped = color * (color * 2.51 + 0.03) / (color * (color * 2.43 + 0.59) + 0.14);
    return vec4f(mapped * (1.0 - dot(uv - 0.5, uv - 0.5)), 1.0);
}
