// The program of `scripts/lit.jsl`, for objects that are scaled equally on every axis.

struct Camera {
    view_projection: mat4x4f,
    position: vec3f,
}

struct Material {
    color: vec3f,
    roughness: f32,
}

struct Pixel {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
}

@group(0) @binding(0) var<uniform> camera: Camera;
@group(1) @binding(0) var<uniform> material: Material;

const LIGHT = vec3f(0.48, 0.8, 0.36);

@vertex
fn place(
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) x: vec4f,
    @location(3) y: vec4f,
    @location(4) z: vec4f,
    @location(5) w: vec4f,
) -> Pixel {
    let world = mat4x4f(x, y, z, w) * vec4f(position, 1.0);
    return Pixel(camera.view_projection * world, world.xyz, mat3x3f(x.xyz, y.xyz, z.xyz) * normal);
}

@fragment
fn shade(pixel: Pixel) -> @location(0) vec4f {
    let normal = normalize(pixel.normal);
    let halfway = normalize(normalize(camera.position - pixel.position) + LIGHT);
    let alpha = material.roughness * material.roughness;
    let facing = max(dot(normal, halfway), 0.0);
    let spread = facing * facing * (alpha * alpha - 1.0) + 1.0;
    let highlight = 0.01 * alpha * alpha / (spread * spread);
    return vec4f((material.color + highlight) * max(dot(normal, LIGHT), 0.0) + material.color * 0.1, 1.0);
}
