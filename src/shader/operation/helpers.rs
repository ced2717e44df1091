//! The functions that WGSL lacks, each as its name and its text.

use crate::shader::Type;

pub const LOOK_AT: (&str, &str) = (
    "look_at",
    "fn look_at(eye: vec3<f32>, center: vec3<f32>, up: vec3<f32>) -> mat4x4<f32> {
    let z = normalize(eye - center);
    let x = normalize(cross(up, z));
    let y = cross(z, x);
    return transpose(mat4x4(vec4(x, -dot(x, eye)), vec4(y, -dot(y, eye)), vec4(z, -dot(z, eye)), vec4(0.0, 0.0, 0.0, 1.0)));
}",
);

pub const ORTHOGRAPHIC: (&str, &str) = (
    "orthographic",
    "fn orthographic(left: f32, right: f32, bottom: f32, top: f32, near: f32, far: f32) -> mat4x4<f32> {
    let scale = vec3(2.0, 2.0, 1.0) / vec3(right - left, top - bottom, near - far);
    let shift = vec3(-0.5 * (right + left), -0.5 * (top + bottom), near) * scale;
    return mat4x4(vec4(scale.x, 0.0, 0.0, 0.0), vec4(0.0, scale.y, 0.0, 0.0), vec4(0.0, 0.0, scale.z, 0.0), vec4(shift, 1.0));
}",
);

pub const PERSPECTIVE: (&str, &str) = (
    "perspective",
    "fn perspective(angle: f32, aspect: f32, near: f32, far: f32) -> mat4x4<f32> {
    let focal = 1.0 / tan(angle / 2.0);
    let depth = far / (near - far);
    return mat4x4(focal / aspect, 0.0, 0.0, 0.0, 0.0, focal, 0.0, 0.0, 0.0, 0.0, depth, -1.0, 0.0, 0.0, near * depth, 0.0);
}",
);

pub fn inverse(matrix: Type) -> (&'static str, &'static str) {
    match matrix {
        Type::MAT2F => (
            "inverse2",
            "fn inverse2(m: mat2x2<f32>) -> mat2x2<f32> {
    return mat2x2(m[1].y, -m[0].y, -m[1].x, m[0].x) * (1.0 / determinant(m));
}",
        ),
        Type::MAT3F => (
            "inverse3",
            "fn inverse3(m: mat3x3<f32>) -> mat3x3<f32> {
    return transpose(mat3x3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]))) * (1.0 / determinant(m));
}",
        ),
        _ => (
            "inverse4",
            "fn inverse4(m: mat4x4<f32>) -> mat4x4<f32> {
    let s = cross(m[0].xyz, m[1].xyz);
    let t = cross(m[2].xyz, m[3].xyz);
    let u = m[0].xyz * m[1].w - m[1].xyz * m[0].w;
    let v = m[2].xyz * m[3].w - m[3].xyz * m[2].w;
    let rows = mat4x4(
        vec4(cross(m[1].xyz, v) + t * m[1].w, -dot(m[1].xyz, t)),
        vec4(cross(v, m[0].xyz) - t * m[0].w, dot(m[0].xyz, t)),
        vec4(cross(m[3].xyz, u) + s * m[3].w, -dot(m[3].xyz, s)),
        vec4(cross(u, m[2].xyz) - s * m[2].w, dot(m[2].xyz, s)),
    );
    return transpose(rows) * (1.0 / (dot(s, v) + dot(t, u)));
}",
        ),
    }
}
