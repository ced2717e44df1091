//! The cameras on the shown nodes.

use std::f32::consts::PI;

use gltf::json::camera::{Camera, Orthographic, Perspective};

use super::faults::{Result, Within, invalid};
use super::file::File;
use super::nodes::name_or_index;
use crate::scene::camera::Lens;
use crate::scene::rig::Mount;

/// A damaged camera stays in the list, so that the others keep their positions.
pub(super) fn read(file: &File, shown: &[usize]) -> Vec<Mount> {
    let mut mounts = Vec::new();
    for &node in shown {
        let source = &file.document.nodes[node];
        let Some(index) = source.camera else { continue };
        let camera = file.document.cameras.get(index).within("node", node);
        let own_name = camera.as_ref().ok().and_then(|camera| camera.name.as_ref());
        let name = name_or_index(source.name.as_ref().or(own_name), mounts.len());
        let lens = camera.and_then(|camera| lens(camera).within("camera", index));
        if let Err(fault) = &lens {
            file.warnings.add(fault.clone(), "the camera is left out");
        }
        mounts.push(Mount { name, node, source: index.value(), lens });
    }
    mounts
}

fn lens(camera: &Camera) -> Result<Lens> {
    let out_of_order = || invalid("its znear must lie between 0 and its zfar");
    match (&camera.perspective, &camera.orthographic) {
        (Some(Perspective { yfov: fov, znear: near, zfar, .. }), _) => {
            if !(1e-6..PI).contains(fov) {
                return Err(invalid(format!("its yfov, {fov}, is not between 0 and pi radians")));
            }
            // A distance too large for a float is as good as none, which glTF takes for infinity.
            let far = zfar.filter(|&far| far != f32::INFINITY);
            if *near <= 0.0 || *near >= far.unwrap_or(f32::MAX) {
                return Err(out_of_order());
            }
            Ok(Lens::Perspective { fov: *fov, near: *near, far })
        }
        (None, Some(Orthographic { ymag: half_height, znear: near, zfar: far, .. })) => {
            if !half_height.is_normal() {
                return Err(invalid(format!("its ymag cannot be {half_height}")));
            }
            if *near < 0.0 || near >= far || far.is_infinite() {
                return Err(out_of_order());
            }
            Ok(Lens::Orthographic { half_height: *half_height, near: *near, far: *far })
        }
        (None, None) => Err(invalid("it is neither perspective nor orthographic")),
    }
}
