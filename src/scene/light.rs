//! Lights, as `KHR_lights_punctual` defines them.

use glam::{Mat4, Vec3};

/// A light with no size.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// Where it shines.
    pub kind: LightKind,
    /// Linear, from 0 to 1.
    pub color: [f32; 3],
    /// In lux for a directional light, and in candela for the others.
    pub intensity: f32,
    /// The distance at which it has faded to nothing, if it has one.
    pub range: Option<f32>,
    /// Its own space to world space. It stands at the origin and points down -Z. Scale does not change it.
    pub transform: Mat4,
    /// Whether it is switched off.
    pub hidden: bool,
}

/// Where a light shines.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LightKind {
    /// In one direction, from infinitely far.
    Directional,
    /// In all directions.
    Point,
    /// In a cone.
    Spot {
        /// The angle from its axis at which it starts to fade, in radians.
        inner: f32,
        /// The angle at which it has faded to nothing.
        outer: f32,
    },
}

impl Light {
    /// A white light of intensity 1, with no range.
    pub fn new(kind: LightKind, transform: Mat4) -> Self {
        Self { kind, color: [1.0; 3], intensity: 1.0, range: None, transform, hidden: false }
    }

    /// The unit direction in which it points.
    pub fn direction(&self) -> Vec3 {
        self.transform.transform_vector3(Vec3::NEG_Z).normalize_or(Vec3::NEG_Z)
    }
}

/// A light on a node.
#[derive(Debug)]
pub(super) struct LightMount {
    pub name: String,
    pub node: usize,
    /// The light's position in the file.
    pub source: usize,
}
