//! The hierarchy that places a model's objects.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use glam::{DMat4, Mat4, Quat, Vec3};

use super::animation::{Animation, Copies};
use super::camera::Lens;
use super::deform::Deformer;
use super::light::LightMount;
use super::origin::Shift;
use crate::source::Diagnostic;

/// What a file says about how its scene moves. Every position in one of these lists is in range.
#[derive(Debug, Default)]
pub(super) struct Rig {
    /// In the file's order.
    pub nodes: Vec<Node>,
    /// Every node, each after its parent.
    pub order: Vec<usize>,
    /// One for each of the scene's objects.
    pub placements: Vec<Placement>,
    pub deformers: Vec<Deformer>,
    pub animations: Vec<Animation>,
    /// What the animations' adjustments change.
    pub copies: Copies,
    /// The nodes that the file makes invisible, without their descendants.
    pub invisible: BTreeSet<usize>,
    pub cameras: Vec<Mount>,
    /// The names of the material variants.
    pub variants: Vec<String>,
    pub varied: Vec<Varied>,
    /// One for each of the scene's lights.
    pub lights: Vec<LightMount>,
    /// One for each of the scene's materials. Where the file gives no name, it is the index there.
    pub material_names: Vec<String>,
    /// It is set if the nodes have to be composed in 64 bits.
    pub shift: Option<Shift>,
}

#[derive(Debug, Default)]
pub(super) struct Node {
    /// If the file gives the node no name, this is its index.
    pub name: String,
    pub parent: Option<usize>,
    /// If there is one, `transform` is not used.
    pub matrix: Option<Mat4>,
    pub transform: Transform,
    /// Its matrix or its transform, with all the digits that the file gives.
    pub exact: Option<DMat4>,
    /// One for each morph target.
    pub weights: Vec<f32>,
}

impl Node {
    /// Its matrix in 64 bits, with the rotation and scale of `transform` and its own translation.
    pub fn exact_matrix(&self, transform: Transform) -> DMat4 {
        let rounded = || self.matrix.unwrap_or_else(|| transform.matrix()).as_dmat4();
        match self.exact {
            Some(exact) if self.matrix.is_some() || transform == self.transform => exact,
            Some(exact) => DMat4 { w_axis: exact.w_axis, ..rounded() },
            None => rounded(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Transform {
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

impl Default for Transform {
    fn default() -> Self {
        Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }
}

impl Transform {
    pub fn matrix(self) -> Mat4 {
        Mat4::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

/// Normalizes a quaternion. Files round their quaternions, and interpolation shortens them.
pub(super) fn unit_quaternion(components: [f32; 4]) -> Quat {
    glam::Vec4::from(components).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}

/// What ties an object to a node.
#[derive(Debug)]
pub(super) struct Placement {
    pub node: usize,
    /// The object's space to the node's.
    pub instance: Mat4,
    /// A position in [`Rig::deformers`], if the object's mesh is skinned or morphed.
    pub deformer: Option<usize>,
}

/// The objects of one primitive on one node, which some variants change.
#[derive(Debug)]
pub(super) struct Varied {
    pub objects: Range<usize>,
    pub own: Look,
    /// By variant.
    pub looks: BTreeMap<usize, Look>,
}

/// Positions in the scene. A variant has a mesh of its own if its maps need other tangents.
#[derive(Clone, Copy, Debug)]
pub(super) struct Look {
    pub mesh: usize,
    pub material: usize,
}

/// A camera on a node.
#[derive(Debug)]
pub(super) struct Mount {
    pub name: String,
    pub node: usize,
    /// The camera's position in the file.
    pub source: usize,
    /// The lens, or what is wrong with it.
    pub lens: Result<Lens, Diagnostic>,
}

/// Each node's state at one moment.
#[derive(Clone, Debug, Default)]
pub(super) struct Pose {
    /// From the node's space to world space.
    pub world: Vec<Mat4>,
    /// The weights of its morph targets.
    pub weights: Vec<Vec<f32>>,
    /// If the rig has a shift: that, and `world` before it was rounded.
    exact: Option<(Shift, Vec<DMat4>)>,
}

impl Pose {
    /// From the model space of an object with no skin to world space.
    pub fn place(&self, &Placement { node, instance, .. }: &Placement) -> Mat4 {
        match &self.exact {
            Some((_, world)) => (world[node] * instance.as_dmat4()).as_mat4(),
            None => self.world[node] * instance,
        }
    }

    /// Whether a node is so far from the model that positions in its space would be badly rounded.
    pub fn is_remote(&self, node: usize) -> bool {
        self.exact.as_ref().is_some_and(|(shift, world)| world[node].w_axis.truncate().length() > shift.limit)
    }
}

impl Rig {
    /// The pose `seconds` into an animation, or at rest.
    pub fn pose(&self, animation: Option<&Animation>, seconds: f32) -> Pose {
        let mut transforms: Vec<_> = self.nodes.iter().map(|node| node.transform).collect();
        let mut weights: Vec<_> = self.nodes.iter().map(|node| node.weights.clone()).collect();
        if let Some(animation) = animation {
            animation.apply(seconds, &mut transforms, &mut weights);
        }
        let (world, exact) = match self.shift {
            None => (self.compose(&transforms), None),
            Some(shift) => {
                let mut own: Vec<_> =
                    self.nodes.iter().zip(transforms).map(|(node, it)| node.exact_matrix(it)).collect();
                for (node, translation) in animation.into_iter().flat_map(|it| it.exact_translations(seconds)) {
                    if self.nodes[node].matrix.is_none() {
                        own[node].w_axis = translation.extend(1.0);
                    }
                }
                let mut exact = self.compose_exactly(own);
                exact.iter_mut().for_each(|matrix| matrix.w_axis -= shift.origin.extend(0.0));
                (exact.iter().map(|matrix| finite_or_collapsed(matrix.as_mat4())).collect(), Some((shift, exact)))
            }
        };
        Pose { world, weights, exact }
    }

    /// From each node's space to world space.
    fn compose(&self, transforms: &[Transform]) -> Vec<Mat4> {
        let mut world = vec![Mat4::IDENTITY; self.nodes.len()];
        for &index in &self.order {
            let node = &self.nodes[index];
            let local = node.matrix.unwrap_or_else(|| transforms[index].matrix());
            world[index] = finite_or_collapsed(node.parent.map_or(local, |parent| world[parent] * local));
        }
        world
    }

    /// Turns each node's own matrix into the one from its space to the file's coordinates.
    pub fn compose_exactly(&self, mut matrices: Vec<DMat4>) -> Vec<DMat4> {
        for &index in &self.order {
            if let Some(parent) = self.nodes[index].parent {
                matrices[index] = matrices[parent] * matrices[index];
            }
        }
        matrices
    }

    /// For each node, whether it or one of its ancestors is chosen.
    pub fn descendants(&self, chosen: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut within = vec![false; self.nodes.len()];
        for &index in &self.order {
            within[index] = chosen(index) || self.nodes[index].parent.is_some_and(|parent| within[parent]);
        }
        within
    }
}

/// Finite transforms can multiply past the range of a float. Such a product is replaced by a scale of zero, which
/// draws nothing.
pub(super) fn finite_or_collapsed(transform: Mat4) -> Mat4 {
    if transform.is_finite() { transform } else { Mat4::from_diagonal(glam::Vec4::W) }
}
