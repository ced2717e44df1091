//! Meshes made from formulas.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, vec2, vec3};

use super::build::corner_tangents;
use super::{Mesh, Sphere};

impl Mesh {
    /// A cube from -1 to 1, with the whole texture on each face.
    pub fn cube() -> Self {
        rounded_cube(0.0)
    }

    /// A sphere of radius 1, with `segments` faces around its equator.
    pub fn sphere(segments: u32) -> Self {
        let columns = segments.clamp(4, 1024);
        let mut patches = Patches::default();
        patches.add(columns, columns / 2, |column, row| {
            let uv = vec2(column as f32 / columns as f32, row as f32 / (columns / 2) as f32);
            let position = revolve(vec2((uv.y * PI).sin(), (uv.y * PI).cos()), uv.x);
            Vertex { position, normal: position, uv }
        });
        patches.into_mesh()
    }

    /// A square from -1 to 1 in x and z, facing up.
    pub fn plane() -> Self {
        let mut patches = Patches::default();
        patches.add(1, 1, |column, row| {
            let uv = vec2(column as f32, row as f32);
            Vertex { position: vec3(uv.x * 2.0 - 1.0, 0.0, uv.y * 2.0 - 1.0), normal: Vec3::Y, uv }
        });
        patches.into_mesh()
    }
}

/// A cube from -1 to 1 whose edges have the given radius.
pub(super) fn rounded_cube(radius: f32) -> Mesh {
    let flat = 1.0 - radius;
    let mut stops = vec![-1.0, -flat - radius * 0.4, -flat, flat, flat + radius * 0.4, 1.0];
    stops.dedup();
    let cells = stops.len() as u32 - 1;
    let mut patches = Patches::default();
    for face in [Vec3::X, -Vec3::X, Vec3::Y, -Vec3::Y, Vec3::Z, -Vec3::Z] {
        let down = if face.y == 0.0 { -Vec3::Y } else { Vec3::Z };
        let right = face.cross(down);
        patches.add(cells, cells, |column, row| {
            let across = vec2(stops[column as usize], stops[row as usize]);
            let sharp = face + right * across.x + down * across.y;
            let core = sharp.clamp(Vec3::splat(-flat), Vec3::splat(flat));
            let normal = (sharp - core).normalize_or(face);
            Vertex { position: core + normal * radius, normal, uv: across * 0.5 + 0.5 }
        });
    }
    patches.into_mesh()
}

/// Turns a profile of (radius, height), listed from the top down, about the y axis.
/// `uv` takes a position, and the turns made to reach it.
pub(super) fn lathe(profile: &[Vec2], segments: u32, uv: impl Fn(Vec3, f32) -> Vec2) -> Mesh {
    let last = profile.len() - 1;
    let mut patches = Patches::default();
    patches.add(segments, last as u32, |column, row| {
        let (row, turns) = (row as usize, column as f32 / segments as f32);
        let along = profile[(row + 1).min(last)] - profile[row.saturating_sub(1)];
        let position = revolve(profile[row], turns);
        Vertex { position, normal: revolve(along.perp().normalize(), turns), uv: uv(position, turns) }
    });
    patches.into_mesh()
}

/// A tube around a closed curve. `curve` goes round once from 0 to 1, and must have no straight part.
pub(super) fn tube(curve: impl Fn(f32) -> Vec3, radius: f32, [segments, sides]: [u32; 2]) -> Mesh {
    let step = 1.0 / segments as f32;
    let mut patches = Patches::default();
    patches.add(segments, sides, |column, row| {
        let uv = vec2(column as f32 * step, row as f32 / sides as f32);
        let [before, center, after] = [-step, 0.0, step].map(|offset| curve(uv.x + offset));
        let across = (center - before).cross(after - center).normalize();
        let outward = (after - before).normalize().cross(across);
        let normal = across * (uv.y * TAU).cos() + outward * (uv.y * TAU).sin();
        Vertex { position: center + normal * radius, normal, uv }
    });
    patches.into_mesh()
}

/// Rounds a polyline by Chaikin's corner cutting, keeping its ends.
pub(super) fn cut_corners(points: &[Vec2]) -> Vec<Vec2> {
    let cuts = points.windows(2).flat_map(|edge| [0.25, 0.75].map(|along| edge[0].lerp(edge[1], along)));
    points.first().copied().into_iter().chain(cuts).chain(points.last().copied()).collect()
}

/// Turns a point, given as (radius, height), about the y axis.
fn revolve(point: Vec2, turns: f32) -> Vec3 {
    vec3(point.x * (turns * TAU).sin(), point.y, point.x * (turns * TAU).cos())
}

struct Vertex {
    position: Vec3,
    normal: Vec3,
    uv: Vec2,
}

#[derive(Default)]
struct Patches {
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
}

impl Patches {
    /// Adds a grid of quads. Seen from its front, columns run right and rows run down.
    fn add(&mut self, columns: u32, rows: u32, vertex: impl Fn(u32, u32) -> Vertex) {
        for row in 0..=rows {
            for column in 0..=columns {
                let here = self.vertices.len() as u32;
                let below = here + columns + 1;
                self.vertices.push(vertex(column, row));
                if row < rows && column < columns {
                    self.indices.extend([here, below, below + 1, here, below + 1, here + 1]);
                }
            }
        }
    }

    fn into_mesh(self) -> Mesh {
        let positions: Vec<[f32; 3]> = self.vertices.iter().map(|vertex| vertex.position.into()).collect();
        let normals: Vec<[f32; 3]> = self.vertices.iter().map(|vertex| vertex.normal.into()).collect();
        let uvs: Vec<[f32; 2]> = self.vertices.iter().map(|vertex| vertex.uv.into()).collect();
        // A grid's vertices are shared only within one smooth, unmirrored patch, so any corner's tangent serves.
        let mut tangents = vec![[1.0, 0.0, 0.0, 1.0]; positions.len()];
        for (&index, tangent) in self.indices.iter().zip(corner_tangents(&self.indices, &positions, &normals, &uvs)) {
            tangents[index as usize] = tangent;
        }
        Mesh {
            bounds: Sphere::around(&positions),
            indices: self.indices.into(),
            positions: positions.into(),
            normals: normals.into(),
            tangents: tangents.into(),
            uvs: [uvs.into(), Default::default()],
            ..Mesh::default()
        }
    }
}
