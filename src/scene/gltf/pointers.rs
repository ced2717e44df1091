//! Finds what a JSON pointer of `KHR_animation_pointer` names.
//!
//! glTF wants the object that holds a property to be in the file. Exporters leave out one that has only defaults, so a
//! pointer is followed wherever it has something to change.

use std::ops::Range;

use gltf::json::camera::Camera;
use gltf::json::extensions::texture::TextureTransform;
use serde::Deserialize;

use super::faults::{Result, invalid};
use super::file::File;
use super::lights;
use super::materials::{MaterialProperty, map_at};
use crate::scene::animation::{Numbers, OfLight, OfMaterial, Property, Subject};
use crate::scene::rig::Node;

pub(super) const EXTENSION: &str = "KHR_animation_pointer";

/// What a channel animates.
pub(super) enum Target {
    Node(usize, Property),
    /// The numbers at some positions of a value, and all of its numbers at rest.
    Value(Subject, Range<usize>, Numbers),
    /// Something that does not change the picture.
    Nothing,
}

pub(super) fn resolve(file: &File, nodes: &[Node], pointer: &str) -> Result<Target> {
    let in_list = |list: &str| {
        let (index, path) = pointer.strip_prefix(list)?.split_once('/')?;
        Some((position(index)?, path))
    };
    let target = if let Some((node, path)) = in_list("/nodes/") {
        let missing = || invalid(format!("node {node} does not exist: the file has {}", nodes.len()));
        of_node(node, nodes.get(node).ok_or_else(missing)?, path)
    } else if let Some((material, path)) = in_list("/materials/") {
        of_material(file, material, path)?
    } else if let Some((camera, path)) = in_list("/cameras/") {
        of_camera(camera, file.document.cameras.at(camera)?, path)
    } else if let Some((light, path)) = in_list("/extensions/KHR_lights_punctual/lights/") {
        of_light(light, file.document.lights.at(light)?, path)
    } else {
        None
    };
    target.ok_or_else(|| invalid("it names nothing that jess can animate"))
}

fn position(digits: &str) -> Option<usize> {
    digits.parse().ok().filter(|_| !digits.starts_with('+'))
}

fn of_node(index: usize, node: &Node, path: &str) -> Option<Target> {
    let property = match path {
        "translation" => Property::Translation,
        "rotation" => Property::Rotation,
        "scale" => Property::Scale,
        "weights" if !node.weights.is_empty() => Property::Weights,
        "extensions/KHR_node_visibility/visible" => {
            return Some(Target::Value(Subject::Visibility(index), 0..1, Numbers::default()));
        }
        "extensions/KHR_node_selectability/selectable" | "extensions/KHR_node_hoverability/hoverable" => {
            return Some(Target::Nothing);
        }
        _ => Property::Weight(position(path.strip_prefix("weights/")?).filter(|&it| it < node.weights.len())?),
    };
    Some(Target::Node(index, property))
}

fn of_material(file: &File, index: usize, path: &str) -> Result<Option<Target>> {
    let source = file.document.materials.at(index)?;
    let target = |part, positions, rest| Ok(Some(Target::Value(Subject::Material(index, part), positions, rest)));

    let emission = |positions| {
        let strength = source.extensions.as_ref().and_then(|all| all.emissive_strength.as_ref());
        let ([red, green, blue], strength) =
            (source.emissive_factor.0, strength.map_or(1.0, |it| it.emissive_strength.0));
        let needs_map = source.emissive_texture.is_some();
        target(OfMaterial::Emission { needs_map }, positions, [red, green, blue, strength, 0.0])
    };
    match path {
        "emissiveFactor" => return emission(0..3),
        "extensions/KHR_materials_emissive_strength/emissiveStrength" => return emission(3..4),
        _ => {}
    }

    let json = || serde_json::to_value(source).unwrap_or_default();
    if let Some(property) = MaterialProperty::at(path) {
        let extension = path.strip_prefix("extensions/").and_then(|rest| rest.split('/').next());
        if let Some(extension) = extension.filter(|&name| json()["extensions"][name].is_null()) {
            return Err(invalid(format!("material {index} has no {extension}")));
        }
        return target(OfMaterial::Property(property), 0..property.width(), Numbers::default());
    }

    let Some((texture, field)) = path.split_once("/extensions/KHR_texture_transform/") else { return Ok(None) };
    let (map, positions) = match (map_at(texture), field) {
        (Some(map), "offset") => (map, 0..2),
        (Some(map), "rotation") => (map, 2..3),
        (Some(map), "scale") => (map, 3..5),
        _ => return Ok(None),
    };
    let json = json();
    let info = json.pointer(&format!("/{texture}"));
    let info = info.ok_or_else(|| invalid(format!("material {index} has no {texture}")))?;
    // A transform that cannot be read is reported with its material.
    let TextureTransform { offset, rotation, scale, .. } =
        TextureTransform::deserialize(&info["extensions"]["KHR_texture_transform"]).unwrap_or_default();
    target(OfMaterial::Transform(map), positions, [offset.0[0], offset.0[1], rotation.0, scale.0[0], scale.0[1]])
}

fn of_camera(index: usize, camera: &Camera, path: &str) -> Option<Target> {
    let (fields, [size, near, far]) = match (&camera.perspective, &camera.orthographic) {
        (Some(it), _) => (path.strip_prefix("perspective/")?, [Some(it.yfov), Some(it.znear), it.zfar]),
        (None, Some(it)) => (path.strip_prefix("orthographic/")?, [it.ymag, it.znear, it.zfar].map(Some)),
        (None, None) => return None,
    };
    let position = match (fields, camera.perspective.is_some()) {
        ("yfov", true) | ("ymag", false) => 0,
        ("znear", _) => 1,
        ("zfar", _) if far.is_some() => 2,
        // The picture's aspect replaces the file's.
        ("aspectRatio", true) | ("xmag", false) => return Some(Target::Nothing),
        _ => return None,
    };
    let rest = [size, near, far, None, None].map(Option::unwrap_or_default);
    Some(Target::Value(Subject::Lens(index), position..position + 1, rest))
}

fn of_light(index: usize, light: &lights::Source, path: &str) -> Option<Target> {
    let (part, positions) = match path {
        "color" => (OfLight::Color, 0..3),
        "intensity" => (OfLight::Intensity, 0..1),
        "range" => (OfLight::Range, 0..1),
        "spot/innerConeAngle" => (OfLight::Cone, 0..1),
        "spot/outerConeAngle" => (OfLight::Cone, 1..2),
        _ => return None,
    };
    // A channel replaces all the numbers of any other part, so only the cone needs its own at rest.
    let [inner, outer] = light.cone();
    Some(Target::Value(Subject::Light(index, part), positions, [inner, outer, 0.0, 0.0, 0.0]))
}
