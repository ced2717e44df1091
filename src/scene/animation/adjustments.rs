//! What `KHR_animation_pointer` can animate besides a node's transform and weights.
//!
//! Some of a scene's values are made of several of the file's, as a map's transform is of an offset, a rotation and a
//! scale. An adjustment therefore holds all the numbers of one value, and its channels replace some of them.

use std::collections::BTreeMap;
use std::f32::consts::{FRAC_PI_2, PI};
use std::ops::Range;

use glam::{Mat3, vec2};

use super::Keys;
use crate::plan::{LARGEST_FACTOR, MaterialMap};
use crate::scene::camera::Lens;
use crate::scene::gltf::MaterialProperty;
use crate::scene::{Light, LightKind, Material, Scene};

/// The numbers of one value. Those that it does not need are zero.
pub(in crate::scene) type Numbers = [f32; 5];

#[derive(Debug)]
pub(in crate::scene) struct Adjustment {
    pub subject: Subject,
    /// What the file gives for the numbers that no channel replaces.
    pub rest: Numbers,
    /// Each channel, and the positions of the numbers that it replaces.
    pub channels: Vec<(Range<usize>, Keys)>,
}

/// A part of the file, by its position there, and which of its values is animated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::scene) enum Subject {
    /// A node shows unless the number is zero.
    Visibility(usize),
    Material(usize, OfMaterial),
    Light(usize, OfLight),
    /// A camera's `yfov` or `ymag`, its `znear` and its `zfar`.
    Lens(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::scene) enum OfMaterial {
    Property(MaterialProperty),
    /// The emissive factor, and then the strength. A material that has lost the map it needs does not glow.
    Emission {
        needs_map: bool,
    },
    /// The offset, the rotation and the scale of a map.
    Transform(MaterialMap),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::scene) enum OfLight {
    Color,
    Intensity,
    Range,
    /// The inner and the outer angle.
    Cone,
}

/// For each of the file's materials and lights: the positions of its copies in the scene, and each copy at rest.
#[derive(Debug, Default)]
pub(in crate::scene) struct Copies {
    pub materials: BTreeMap<usize, Vec<(usize, Material)>>,
    pub lights: BTreeMap<usize, Vec<(usize, Light)>>,
}

impl Adjustment {
    pub fn numbers(&self, seconds: f32) -> Numbers {
        let mut numbers = self.rest;
        for (positions, keys) in &self.channels {
            keys.sample(seconds, &mut numbers[positions.clone()]);
        }
        // A spline between finite keys can still overflow.
        numbers.map(|number| if number.is_nan() { 0.0 } else { number.clamp(f32::MIN, f32::MAX) })
    }
}

impl Copies {
    /// Gives every copy of a material or a light these numbers, or else puts it back to rest.
    pub fn set(&self, scene: &mut Scene, subject: Subject, numbers: Option<&Numbers>) {
        match subject {
            Subject::Material(source, part) => {
                for (position, rest) in self.materials.get(&source).into_iter().flatten() {
                    match (scene.materials.get_mut(*position), numbers) {
                        (Some(material), Some(numbers)) => part.set(material, numbers),
                        (Some(material), None) => material.clone_from(rest),
                        (None, _) => {}
                    }
                }
            }
            Subject::Light(source, part) => {
                for (position, rest) in self.lights.get(&source).into_iter().flatten() {
                    match (scene.lights.get_mut(*position), numbers) {
                        (Some(light), Some(numbers)) => part.set(light, numbers),
                        (Some(light), None) => {
                            *light = Light { transform: light.transform, hidden: light.hidden, ..*rest }
                        }
                        (None, _) => {}
                    }
                }
            }
            Subject::Visibility(_) | Subject::Lens(_) => {}
        }
    }
}

// Splines overshoot their keys, so each value below is held to its range.

impl OfMaterial {
    fn set(self, material: &mut Material, numbers: &Numbers) {
        match self {
            Self::Property(property) => property.set(material, numbers),
            Self::Emission { needs_map: true } if material.emissive_texture.is_none() => {}
            Self::Emission { .. } => {
                let in_range = |number: f32| number.clamp(0.0, LARGEST_FACTOR);
                let [red, green, blue, strength, _] = numbers.map(in_range);
                material.emissive = [red, green, blue].map(|factor| in_range(factor * strength));
            }
            Self::Transform(map) => {
                let &[u, v, rotation, across, down] = numbers;
                if let Some(texture) = material.texture_mut(map) {
                    // v runs down the image, so glTF's counter-clockwise turn is a negative one.
                    texture.transform = Mat3::from_scale_angle_translation(vec2(across, down), -rotation, vec2(u, v));
                }
            }
        }
    }
}

impl OfLight {
    fn set(self, light: &mut Light, numbers: &Numbers) {
        let [first, second, third, ..] = numbers.map(|number| number.max(0.0));
        match (self, &mut light.kind) {
            (Self::Color, _) => light.color = [first, second, third],
            (Self::Intensity, _) => light.intensity = first,
            (Self::Range, LightKind::Directional) => {}
            // A range that shrinks to nothing must not become no limit at all.
            (Self::Range, _) => light.range = Some(first.max(1e-6)),
            (Self::Cone, LightKind::Spot { inner, outer }) => {
                *outer = second.min(FRAC_PI_2);
                *inner = first.min(*outer);
            }
            (Self::Cone, _) => {}
        }
    }
}

/// A lens of the same kind as `rest`, with these numbers.
pub(in crate::scene) fn adjusted_lens(rest: Lens, &[size, near, far, ..]: &Numbers) -> Lens {
    const LEAST: f32 = 1e-6;
    const MOST: f32 = 1e30;
    let beyond = |near: f32| far.max(near * 1.001 + LEAST);
    match rest {
        Lens::Perspective { far: limit, .. } => {
            let near = near.clamp(LEAST, MOST);
            Lens::Perspective { fov: size.clamp(LEAST, PI - 1e-3), near, far: limit.map(|_| beyond(near)) }
        }
        Lens::Orthographic { .. } => {
            let near = near.clamp(0.0, MOST);
            Lens::Orthographic { half_height: size.abs().max(LEAST).copysign(size), near, far: beyond(near) }
        }
    }
}
