//! Bounds a skinned or morphed mesh in any pose, without visiting its vertices.
//!
//! A skinned vertex is a weighted mean of the places where each of its joints alone would put it. So it lies within
//! any sphere that holds, for each joint, a sphere around that joint's vertices. Morphs only make those larger.

use std::collections::BTreeMap;

use glam::{Mat4, Vec4};

use super::deform::Influences;
use super::morph::{Attribute, MorphTarget};
use super::{Mesh, Sphere};

/// Stands for the joint of the vertices that have none. No skin has so many.
const NO_JOINT: u32 = u32::MAX;

#[derive(Debug)]
pub(super) struct Reach {
    /// Each joint that has weight on a vertex, and a sphere around all such vertices at rest.
    joints: Vec<(u32, Sphere)>,
    /// For each morph target, the furthest that it moves a vertex at a weight of 1.
    targets: Vec<f32>,
    /// A negative weight takes a vertex beyond its joints.
    has_negative_weight: bool,
}

impl Reach {
    pub fn new(mesh: &Mesh, targets: &[MorphTarget], influences: &[Influences]) -> Self {
        let furthest = |target: &MorphTarget| {
            target.offsets(&Attribute::Position).iter().map(|offset| Vec4::from(offset.by).length()).fold(0.0, f32::max)
        };
        let mut reach = Self {
            joints: vec![(NO_JOINT, mesh.bounds)],
            targets: targets.iter().map(furthest).collect(),
            has_negative_weight: influences.iter().flat_map(|set| set.weights.as_flattened()).any(|&it| it < 0.0),
        };
        if !influences.is_empty() {
            let mut moved = BTreeMap::<u32, Vec<_>>::new();
            for (vertex, &position) in mesh.positions.iter().enumerate() {
                let pairs = influences.iter().flat_map(|set| set.joints[vertex].into_iter().zip(set.weights[vertex]));
                let mut joints = pairs.filter(|&(_, weight)| weight != 0.0).map(|(joint, _)| joint);
                for joint in [joints.next().unwrap_or(NO_JOINT)].into_iter().chain(joints) {
                    moved.entry(joint).or_default().push(position);
                }
            }
            reach.joints = moved.into_iter().map(|(joint, positions)| (joint, Sphere::around(&positions))).collect();
        }
        reach
    }

    /// A sphere around the mesh in a pose, unless only its vertices can tell.
    pub fn bounds(&self, weights: &[f32], palette: &[Mat4]) -> Option<Sphere> {
        let morphed: f32 = self.targets.iter().zip(weights).map(|(furthest, weight)| furthest * weight.abs()).sum();
        let spheres = self.joints.iter().map(|&(joint, Sphere { center, radius })| {
            let sphere = Sphere { center, radius: radius + morphed };
            // A joint that the skin lacks moves nothing.
            palette.get(joint as usize).map_or(sphere, |&matrix| sphere.transformed(matrix))
        });
        (!self.has_negative_weight).then(|| Sphere::enclosing(spheres))
    }
}
