//! Morphing and skinning.

use std::sync::Arc;

use glam::{Mat3, Mat4, Vec3, Vec4};
use rayon::prelude::*;

use super::build::vertex_normals;
use super::rig::{Deformer, Pose};
use super::{Mesh, Sphere};

/// A mesh at rest, with what can move its vertices. Each list is empty or has an entry for every vertex.
#[derive(Debug, Default)]
pub(super) struct Deformable {
    pub mesh: Arc<Mesh>,
    pub targets: Vec<MorphTarget>,
    pub influences: Vec<Influences>,
    /// Whether the normals are those of the faces, and so follow the positions.
    pub flat: bool,
}

/// Offsets from the rest mesh.
#[derive(Debug)]
pub(super) struct MorphTarget {
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    pub tangents: Vec<[f32; 3]>,
}

/// Four joints for each vertex. A joint whose weight is not zero is in its skin's range.
#[derive(Debug)]
pub(super) struct Influences {
    pub joints: Vec<[u32; 4]>,
    pub weights: Vec<[f32; 4]>,
}

impl Deformer {
    /// Whether the mesh on `node` has another shape in one pose than in the other.
    pub fn differs(&self, node: usize, a: &Pose, b: &Pose) -> bool {
        let moved = |node: usize| a.world.get(node) != b.world.get(node);
        a.weights.get(node) != b.weights.get(node)
            || self.skin.as_ref().is_some_and(|joints| moved(node) || joints.iter().any(|joint| moved(joint.node)))
    }

    /// The mesh's transform. A skin ignores its node's, so any will do that can be undone.
    pub fn space(&self, node_to_world: Mat4) -> Mat4 {
        let invertible = || node_to_world.try_inverse().is_some_and(|inverse| inverse.is_finite());
        if self.skin.is_none() || invertible() { node_to_world } else { Mat4::IDENTITY }
    }

    /// The mesh on `node`, in the space that [`Deformer::space`] gives.
    pub fn deform(&self, node: usize, pose: &Pose) -> Mesh {
        let to_model = self.space(pose.world[node]).inverse_or_zero();
        let joints = self.skin.iter().flat_map(|joints| joints.iter());
        let palette: Vec<_> = joints.map(|joint| to_model * pose.world[joint.node] * joint.inverse_bind).collect();
        let morphs = self.rest.targets.iter().zip(pose.weights[node].iter().copied());
        self.rest.deform(&morphs.filter(|(_, weight)| *weight != 0.0).collect::<Vec<_>>(), &palette)
    }
}

struct Vertex {
    position: Vec3,
    normal: Vec3,
    tangent: Vec4,
}

impl Deformable {
    fn deform(&self, morphs: &[(&MorphTarget, f32)], palette: &[Mat4]) -> Mesh {
        let rest = &*self.mesh;
        let indices = (0..rest.positions.len()).into_par_iter().with_min_len(4096);
        let vertices: Vec<_> = indices.map(|index| self.skin(index, self.morph(index, morphs), palette)).collect();
        let positions: Arc<[_]> = vertices.iter().map(|vertex| vertex.position.to_array()).collect();
        let normals = if self.flat {
            vertex_normals(&positions, &rest.indices).into()
        } else {
            vertices[..rest.normals.len()].iter().map(|vertex| vertex.normal.normalize_or_zero().into()).collect()
        };
        let unit = |tangent: Vec4| tangent.truncate().normalize_or_zero().extend(tangent.w).into();
        let tangents = vertices[..rest.tangents.len()].iter().map(|vertex| unit(vertex.tangent)).collect();
        Mesh { bounds: Sphere::around(&positions), positions, normals, tangents, ..rest.clone() }
    }

    fn morph(&self, index: usize, morphs: &[(&MorphTarget, f32)]) -> Vertex {
        let read = |values: &[[f32; 3]]| values.get(index).copied().map_or(Vec3::ZERO, Vec3::from);
        let tangent = self.mesh.tangents.get(index).copied().map_or(Vec4::ZERO, Vec4::from);
        let mut vertex = Vertex { position: read(&self.mesh.positions), normal: read(&self.mesh.normals), tangent };
        for &(target, weight) in morphs {
            vertex.position += read(&target.positions) * weight;
            vertex.normal += read(&target.normals) * weight;
            vertex.tangent += read(&target.tangents).extend(0.0) * weight;
        }
        vertex
    }

    fn skin(&self, index: usize, vertex: Vertex, palette: &[Mat4]) -> Vertex {
        let (mut blend, mut total) = (Mat4::ZERO, 0.0);
        let influences = self.influences.iter().flat_map(|set| set.joints[index].into_iter().zip(set.weights[index]));
        for (joint, weight) in influences {
            if let Some(matrix) = palette.get(joint as usize) {
                blend += *matrix * weight;
                total += weight;
            }
        }
        if total <= 0.0 {
            return vertex;
        }
        // Quantized weights seldom sum to exactly 1.
        let blend = blend * total.recip();
        let Mat3 { x_axis: x, y_axis: y, z_axis: z } = Mat3::from_mat4(blend);
        let cofactors = Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
        Vertex {
            position: (blend * vertex.position.extend(1.0)).truncate(),
            normal: cofactors * vertex.normal,
            tangent: (Mat3::from_cols(x, y, z) * vertex.tangent.truncate()).extend(vertex.tangent.w),
        }
    }
}
