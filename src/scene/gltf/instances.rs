//! The copies of a node's mesh that `EXT_mesh_gpu_instancing` places.

use glam::{Mat4, Vec3};
use gltf::json;
use serde::Deserialize;

use super::accessor::Elements;
use super::document::{Attributes, extension};
use super::faults::{Result, Within};
use super::file::File;
use crate::scene::rig::{Transform, unit_quaternion};

#[derive(Deserialize)]
struct Instancing {
    attributes: Attributes,
}

/// The transform of each instance to its node's space, if the node has instances.
pub(super) fn read(file: &File, node: &json::Node) -> Result<Option<Vec<Mat4>>> {
    let instancing = extension("EXT_mesh_gpu_instancing", node.extensions.as_ref().map(|all| &all.others))?;
    let Some(Instancing { attributes }) = instancing else { return Ok(None) };
    let Some((name, &first)) = attributes.first_key_value() else { return Ok(None) };
    let count = Elements::open(file, first, 1..=16).within("instance attribute", name)?.len();
    file.reserve(count, size_of::<Transform>() + size_of::<Mat4>())?;

    let mut transforms = vec![Transform::default(); count];
    let mut apply = |name: &str, width, set: fn(&mut Transform, [f32; 4])| -> Result<()> {
        let Some(&index) = attributes.get(name) else { return Ok(()) };
        let elements = Elements::open(file, index, width..=width).and_then(|elements| elements.expect_len(count));
        let elements = elements.within("instance attribute", name)?;
        for (transform, value) in transforms.iter_mut().zip(elements.vectors(elements.all(), 0.0)?) {
            set(transform, value);
        }
        Ok(())
    };
    apply("TRANSLATION", 3, |transform, value| transform.translation = Vec3::from_slice(&value))?;
    apply("ROTATION", 4, |transform, value| transform.rotation = unit_quaternion(value))?;
    apply("SCALE", 3, |transform, value| transform.scale = Vec3::from_slice(&value))?;
    Ok(Some(transforms.into_iter().map(Transform::matrix).collect()))
}
