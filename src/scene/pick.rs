//! Finding what lies under a cursor.

use glam::{Vec2, Vec3, Vec3A};

use super::tree::{Aabb, Child, MeshTree, corners};
use super::{AlphaMode, Material, Mesh, Object, Primitive, Scene, Sphere, Texture};
use crate::render::TargetFormat;
use crate::shader::Wrap;

/// A half-line in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Where it goes. Distances along the ray are multiples of this.
    pub direction: Vec3,
}

/// Where a ray meets an object.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// A position in [`Scene::objects`].
    pub object: usize,
    /// The point, in world space.
    pub position: Vec3,
    /// How far along the ray it is.
    pub distance: f32,
}

impl Scene {
    /// The nearest triangle along a ray, of those that face it or are double-sided. The ray passes through what a
    /// masked material cuts out.
    pub fn pick(&self, ray: Ray) -> Option<Hit> {
        let hits =
            self.objects.iter().enumerate().filter(|(_, object)| !object.hidden).filter_map(|(index, object)| {
                let distance = self.distance_to(object, ray)?;
                Some(Hit { object: index, position: ray.origin + ray.direction * distance, distance })
            });
        hits.min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    fn distance_to(&self, object: &Object, ray: Ray) -> Option<f32> {
        let mesh = self.meshes.get(object.mesh).filter(|mesh| mesh.primitive == Primitive::Triangles)?;
        let material = self.materials.get(object.material)?;
        let to_model = object.transform.try_inverse()?;
        let ray =
            Ray { origin: to_model.transform_point3(ray.origin), direction: to_model.transform_vector3(ray.direction) };
        if ray.misses(mesh.bounds) {
            return None;
        }
        let distances = ray.candidates(mesh).into_iter().filter_map(|triangle| {
            let (distance, weights) = ray.meet(corners(mesh, triangle).map(Vec3::from), material.double_sided)?;
            (!is_cut_out(mesh, material, triangle, weights)).then_some(distance)
        });
        distances.min_by(f32::total_cmp)
    }
}

impl Ray {
    /// Whether the ray's whole line passes outside a sphere.
    fn misses(self, sphere: Sphere) -> bool {
        (sphere.center - self.origin).reject_from(self.direction).length() > sphere.radius * 1.001
    }

    /// The triangles that it may hit. Building a tree takes far longer than testing them all, so a mesh that has
    /// none gets it on another thread, for the next ray.
    fn candidates(self, mesh: &Mesh) -> Vec<u32> {
        if !MeshTree::is_built(mesh) {
            let unbuilt = mesh.clone();
            rayon::spawn(move || {
                MeshTree::forget_dropped();
                MeshTree::of(&unbuilt);
            });
            return (0..mesh.indices.len() as u32 / 3).collect();
        }
        let MeshTree { tree, fit } = MeshTree::of(mesh);
        let (mut triangles, mut pending) = (Vec::new(), vec![&tree.root]);
        while let Some(child) = pending.pop() {
            match child {
                Child::Leaf(leaf) => triangles.extend(tree.items(leaf)),
                &Child::Node(node) => {
                    let children = tree.nodes[node as usize].iter().zip(&fit.boxes[node as usize]);
                    pending.extend(children.filter(|(_, bounds)| self.enters(bounds)).map(|(child, _)| child));
                }
            }
        }
        triangles
    }

    fn enters(self, bounds: &Aabb) -> bool {
        // The margin covers rounding, and a ray that runs along one of the box's faces.
        let margin = (bounds.diagonal().max_element() * 1e-4).max(f32::MIN_POSITIVE);
        let (origin, direction) = (Vec3A::from(self.origin), Vec3A::from(self.direction));
        let [a, b] = [bounds.min - origin - margin, bounds.max - origin + margin].map(|offset| offset / direction);
        let (near, far) = (a.min(b).max_element().max(0.0), a.max(b).min_element());
        near <= far * 1.0001 || a.is_nan() || b.is_nan()
    }

    /// How far along the ray a triangle lies, and the weights of its corners there, by Möller and Trumbore's test.
    fn meet(self, [a, b, c]: [Vec3; 3], double_sided: bool) -> Option<(f32, [f32; 3])> {
        let (first, second, offset) = (b - a, c - a, self.origin - a);
        let (p, q) = (self.direction.cross(second), offset.cross(first));
        let facing = first.dot(p);
        let [u, v, distance] = [offset.dot(p), self.direction.dot(q), second.dot(q)].map(|term| term / facing);
        let inside = u >= 0.0 && v >= 0.0 && u + v <= 1.0;
        (inside && distance >= 0.0 && (double_sided || facing > 0.0)).then_some((distance, [1.0 - u - v, u, v]))
    }
}

fn is_cut_out(mesh: &Mesh, material: &Material, triangle: u32, weights: [f32; 3]) -> bool {
    let AlphaMode::Mask(cutoff) = material.alpha else { return false };
    let vertices = mesh.indices.as_chunks::<3>().0[triangle as usize].map(|vertex| vertex as usize);
    let weighted = || vertices.into_iter().zip(weights);
    let of_vertices: f32 =
        weighted().map(|(vertex, weight)| mesh.colors.get(vertex).map_or(1.0, |color| color[3]) * weight).sum();
    let of_texture = material.base_color_texture.as_ref().and_then(|texture| {
        let uvs = &mesh.uvs[usize::from(texture.uv_set > 0)];
        let uv = |vertex: usize| Vec2::from(uvs.get(vertex).copied().unwrap_or_default());
        alpha_at(texture, weighted().map(|(vertex, weight)| uv(vertex) * weight).sum())
    });
    material.base_color[3] * of_vertices * of_texture.unwrap_or(1.0) < cutoff
}

/// The alpha of the texel nearest to a uv.
fn alpha_at(texture: &Texture, uv: Vec2) -> Option<f32> {
    let (image, placed) = (&texture.image, texture.transform.transform_point2(uv));
    let [x, y] = [0, 1].map(|axis| {
        let wrapped = match texture.wrap[axis] {
            Wrap::Clamp => placed[axis],
            Wrap::Repeat => placed[axis].rem_euclid(1.0),
            Wrap::Mirror => 1.0 - (1.0 - placed[axis].rem_euclid(2.0)).abs(),
        };
        ((wrapped * image.size[axis] as f32) as u32).min(image.size[axis].saturating_sub(1)) as usize
    });
    let texel = image.bytes.chunks_exact(image.format.bytes() as usize).nth(y * image.size[0] as usize + x)?;
    Some(match image.format {
        TargetFormat::Rgba32Float => f32::from_le_bytes(*texel.last_chunk()?),
        TargetFormat::Rgba16Float => half::f16::from_le_bytes(*texel.last_chunk()?).to_f32(),
        _ => f32::from(*texel.last()?) / 255.0,
    })
}
