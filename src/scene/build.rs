//! Building a scene by hand.

use std::sync::Arc;

use glam::{Mat3, Mat4, Vec3};

use super::{Image, Material, Mesh, Object, Scene, Sphere, Texture};
use crate::shader::{Filter, Wrap};
use crate::source::{Code, Diagnostic};

impl Scene {
    /// Adds a mesh, and returns its position in [`Scene::meshes`].
    pub fn add_mesh(&mut self, mesh: impl Into<Arc<Mesh>>) -> usize {
        self.meshes.push(mesh.into());
        self.meshes.len() - 1
    }

    /// Adds a material, and returns its position in [`Scene::materials`].
    pub fn add_material(&mut self, material: Material) -> usize {
        self.materials.push(material);
        self.materials.len() - 1
    }

    /// Adds an object, grows the bounds to hold it, and returns its position in [`Scene::objects`].
    pub fn add_object(&mut self, mesh: usize, material: usize, transform: Mat4) -> usize {
        if let Some(mesh) = self.meshes.get(mesh) {
            let bounds = mesh.bounds.transformed(transform);
            self.bounds = if self.objects.is_empty() { bounds } else { self.bounds.union(bounds) };
        }
        self.objects.push(Object::new(mesh, material, transform));
        self.objects.len() - 1
    }
}

impl Object {
    /// An object that is not selected.
    pub fn new(mesh: usize, material: usize, transform: Mat4) -> Self {
        Self { mesh, material, transform, selected: false, hidden: false }
    }
}

impl Mesh {
    /// Counter-clockwise triangles, with bounds and smooth normals. Set the other attributes afterwards.
    pub fn new(positions: impl Into<Arc<[[f32; 3]]>>, indices: impl Into<Arc<[u32]>>) -> Result<Self, Diagnostic> {
        let (positions, indices) = (positions.into(), indices.into());
        if !indices.len().is_multiple_of(3) {
            return Err(Diagnostic::error(
                Code::Model,
                format!("{} indices do not make whole triangles", indices.len()),
            ));
        }
        check_indices(&indices, positions.len())?;
        let normals = vertex_normals(&positions, &indices).into();
        Ok(Self { bounds: Sphere::around(&positions), indices, positions, normals, ..Self::default() })
    }
}

impl Material {
    /// An opaque material with no textures.
    pub fn new(base_color: [f32; 4], metallic: f32, roughness: f32) -> Self {
        Self { base_color, metallic, roughness, ..Self::default() }
    }
}

impl Texture {
    /// The image over `uv`: filtered, with mips, and repeating.
    pub fn new(image: impl Into<Arc<Image>>) -> Self {
        Self {
            image: image.into(),
            magnify: Filter::Linear,
            minify: Filter::Linear,
            mip: Some(Filter::Linear),
            wrap: [Wrap::Repeat; 2],
            uv_set: 0,
            transform: Mat3::IDENTITY,
        }
    }
}

pub(super) fn check_indices(indices: &[u32], vertices: usize) -> Result<(), Diagnostic> {
    match indices.iter().find(|&&index| index as usize >= vertices) {
        Some(index) => {
            Err(Diagnostic::error(Code::Model, format!("index {index} is out of range for {vertices} vertices")))
        }
        None => Ok(()),
    }
}

/// For each vertex, the mean normal of the faces around it, weighted by their areas. Faces that share no vertices
/// come out flat.
pub(super) fn vertex_normals(positions: &[[f32; 3]], indices: &[u32]) -> Vec<[f32; 3]> {
    let mut sums = vec![Vec3::ZERO; positions.len()];
    for triangle in indices.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|index| Vec3::from(positions[index as usize]));
        let face = (b - a).cross(c - a);
        triangle.iter().for_each(|&index| sums[index as usize] += face);
    }
    sums.into_iter().map(|sum| sum.normalize_or(Vec3::Y).into()).collect()
}

/// MikkTSpace's tangent for each corner. The indices must be in range, and make whole triangles.
pub(super) fn corner_tangents(
    indices: &[u32],
    positions: &[[f32; 3]],
    normals: &[[f32; 3]],
    uvs: &[[f32; 2]],
) -> Vec<[f32; 4]> {
    // A normal map's green points up the image, and glTF's v runs down it.
    let upright: Vec<_> = uvs.iter().map(|&[u, v]| [u, 1.0 - v]).collect();
    meshopt::generate_tangents(Some(indices), positions, normals, &upright, meshopt::TangentOptions::Compatible)
}
