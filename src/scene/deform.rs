//! Gives a skinned or morphed mesh its shape in a pose. `gpu/scene/poses.wgsl` has to agree with it.

use std::sync::Arc;

use glam::{Mat3, Mat4, Vec3, Vec4};
use rayon::prelude::*;

use super::build::vertex_normals;
use super::morph::{MorphTarget, morph};
use super::reach::Reach;
use super::rig::Pose;
use super::{Mesh, PosedMesh, Sphere};

/// A mesh at rest, with what can move its vertices.
#[derive(Debug)]
pub(crate) struct Deformable {
    pub mesh: Arc<Mesh>,
    pub targets: Vec<MorphTarget>,
    pub influences: Vec<Influences>,
    /// Whether the normals are those of the faces, and so follow the positions. The indices then count up from 0.
    pub is_flat: bool,
    pub(super) reach: Reach,
}

/// Four joints for each vertex, as positions in a skin, and their weights. A joint that the skin lacks moves nothing.
#[derive(Debug)]
pub(crate) struct Influences {
    pub joints: Vec<[u32; 4]>,
    pub weights: Vec<[f32; 4]>,
}

/// Keeps one of the scene's meshes in shape.
#[derive(Debug)]
pub(super) struct Deformer {
    /// The node whose morph weights it uses.
    pub node: usize,
    /// The position in the scene of the mesh that it replaces.
    pub mesh: usize,
    pub rest: Arc<Deformable>,
    pub skin: Option<Arc<[Joint]>>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Joint {
    pub node: usize,
    pub inverse_bind: Mat4,
}

impl Joint {
    /// Takes a vertex of the rest mesh to world space.
    fn to_world(self, pose: &Pose) -> Mat4 {
        pose.world[self.node] * self.inverse_bind
    }
}

impl Deformer {
    /// Whether the mesh has another shape in one pose than in the other.
    fn differs(&self, a: &Pose, b: &Pose) -> bool {
        let moved = |node: usize| a.world.get(node) != b.world.get(node);
        let skin_moved = |joints: &[Joint]| moved(self.node) || joints.iter().any(|joint| moved(joint.node));
        a.weights.get(self.node) != b.weights.get(self.node) || self.skin.as_deref().is_some_and(skin_moved)
    }

    /// The transform to draw the mesh with, if it is skinned, and its new pose, if that differs from the one `before`.
    pub fn follow(&self, before: &Pose, pose: &Pose) -> (Option<Mat4>, Option<Arc<PosedMesh>>) {
        let joints = self.skin.as_deref().unwrap_or_default();
        let mut palette: Vec<_> = joints.iter().map(|joint| joint.to_world(pose)).collect();
        let transform = self.skin.is_some().then(|| self.skin_transform(pose, &palette));
        let posed = self.differs(before, pose).then(|| {
            let to_model = transform.unwrap_or(Mat4::IDENTITY).inverse_or_zero();
            palette.iter_mut().for_each(|to_world| *to_world = to_model * *to_world);
            Arc::new(PosedMesh::new(Arc::clone(&self.rest), pose.weights[self.node].clone(), palette))
        });
        (transform, posed)
    }

    /// The transform to draw a skinned mesh with. `joints` take its vertices to world space.
    ///
    /// The joints alone place a skin, so its vertices are stored with this transform undone. The node's own transform
    /// keeps model space meaningful to a shader, and is used if it can be undone precisely. But a renderer takes a mirroring
    /// transform to mean that front faces wind the other way, so this one must mirror exactly when the joints do.
    fn skin_transform(&self, pose: &Pose, joints: &[Mat4]) -> Mat4 {
        let volumes = joints.iter().map(Mat4::determinant);
        let votes: f32 = volumes.filter(|volume| volume.is_normal()).map(f32::signum).sum();
        let joints_mirror = votes < 0.0;

        let of_node = pose.world[self.node];
        let can_be_undone = of_node.try_inverse().is_some_and(|inverse| inverse.is_finite());
        if can_be_undone && !pose.is_remote(self.node) && (of_node.determinant() < 0.0) == joints_mirror {
            of_node
        } else if joints_mirror {
            Mat4::from_scale(Vec3::NEG_ONE)
        } else {
            Mat4::IDENTITY
        }
    }
}

struct Vertex {
    position: Vec3,
    normal: Vec3,
    tangent: Vec4,
}

impl Deformable {
    pub(super) fn new(mesh: Mesh, targets: Vec<MorphTarget>, influences: Vec<Influences>, is_flat: bool) -> Self {
        Self { reach: Reach::new(&mesh, &targets, &influences), mesh: Arc::new(mesh), targets, influences, is_flat }
    }

    /// Each joint that has weight on a vertex, once for every such vertex.
    pub fn joints_in_use(&self) -> impl Iterator<Item = u32> {
        let sets = self.influences.iter();
        let pairs = sets.flat_map(|set| set.joints.as_flattened().iter().zip(set.weights.as_flattened()));
        pairs.filter(|&(_, &weight)| weight != 0.0).map(|(&joint, _)| joint)
    }

    /// Morphs the mesh, and then skins it. `palette` has a matrix for each joint.
    pub(super) fn deform(&self, weights: &[f32], palette: &[Mat4]) -> Mesh {
        let mesh = morph(&self.mesh, &self.targets, weights);
        let vertex = |index: usize| Vertex {
            position: mesh.positions[index].into(),
            normal: mesh.normals.get(index).copied().map_or(Vec3::ZERO, Vec3::from),
            tangent: mesh.tangents.get(index).copied().map_or(Vec4::ZERO, Vec4::from),
        };
        let indices = (0..mesh.positions.len()).into_par_iter().with_min_len(4096);
        let vertices: Vec<_> = indices.map(|index| self.skin(index, vertex(index), palette)).collect();

        let positions: Arc<[_]> = vertices.iter().map(|vertex| vertex.position.to_array()).collect();
        let normals = if self.is_flat {
            vertex_normals(&positions, &mesh.indices).into()
        } else {
            vertices[..mesh.normals.len()].iter().map(|vertex| vertex.normal.normalize_or_zero().into()).collect()
        };
        let unit = |tangent: Vec4| tangent.truncate().normalize_or_zero().extend(tangent.w).into();
        let tangents = vertices[..mesh.tangents.len()].iter().map(|vertex| unit(vertex.tangent)).collect();
        Mesh { bounds: Sphere::around(&positions), positions, normals, tangents, ..mesh }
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
        // The cofactors turn a normal as the inverse transpose does, and need no division.
        let Mat3 { x_axis: x, y_axis: y, z_axis: z } = Mat3::from_mat4(blend);
        let cofactors = Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
        Vertex {
            position: (blend * vertex.position.extend(1.0)).truncate(),
            normal: cofactors * vertex.normal,
            tangent: (Mat3::from_cols(x, y, z) * vertex.tangent.truncate()).extend(vertex.tangent.w),
        }
    }
}
