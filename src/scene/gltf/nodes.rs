//! The node hierarchy, the scene that is shown, and its cameras.

use std::f32::consts::PI;

use glam::{Mat4, Vec3, Vec4};
use gltf::json::{self, Root};

use super::file::File;
use super::{Result, Within, get};
use crate::scene::camera::Lens;
use crate::scene::rig::{Mount, Node, Rig, Transform, unit_quaternion};

/// The nodes, and an order in which each follows its parent.
pub(super) fn hierarchy(file: &File) -> Result<(Vec<Node>, Vec<usize>)> {
    let all = &file.root.nodes;
    let children = |index: usize| all[index].children.iter().flatten().copied();
    let mut nodes: Vec<_> =
        (0..all.len()).map(|index| node(file, index).within("node", index)).collect::<Result<_>>()?;
    for (parent, child) in (0..all.len()).flat_map(|parent| children(parent).map(move |child| (parent, child))) {
        get(all, child, "node").within("a child of node", parent)?;
        if let Some(other) = nodes[child.value()].parent.replace(parent) {
            return Err(format!("node {child} is a child of both node {other} and node {parent}"));
        }
    }
    let mut order = Vec::new();
    let mut pending: Vec<_> = (0..all.len()).rev().filter(|&index| nodes[index].parent.is_none()).collect();
    while let Some(index) = pending.pop() {
        order.push(index);
        pending.extend(children(index).rev().map(|child| child.value()));
    }
    // A node that no root leads to has ancestors without end, so climbing far enough lands in their cycle.
    let endless = |start| std::iter::successors(Some(start), |&index: &usize| nodes[index].parent).nth(all.len());
    let reached: std::collections::HashSet<_> = order.iter().collect();
    match (0..all.len()).find(|index| !reached.contains(index)).and_then(endless) {
        Some(index) => Err(format!("node {index} is its own ancestor")),
        None => Ok((nodes, order)),
    }
}

/// The nodes of the default scene, or else of the first, or else all of them.
pub(super) fn shown(root: &Root, rig: &Rig) -> Result<Vec<usize>> {
    let scene = root.scene.map(|index| get(&root.scenes, index, "scene")).transpose()?.or(root.scenes.first());
    let mut listed = vec![scene.is_none(); root.nodes.len()];
    for &index in scene.iter().flat_map(|scene| &scene.nodes) {
        get(&root.nodes, index, "the scene's node")?;
        listed[index.value()] = true;
    }
    let within = rig.descendants(|index| listed[index]);
    Ok(rig.order.iter().copied().filter(|&index| within[index]).collect())
}

pub(super) fn cameras(root: &Root, shown: &[usize]) -> Result<Vec<Mount>> {
    let mounted = shown.iter().filter_map(|&node| Some((node, root.nodes[node].camera?)));
    let mount = |(position, (node, index)): (usize, (usize, _))| {
        let camera = get(&root.cameras, index, "camera").within("node", node)?;
        let name = name_or_index(root.nodes[node].name.as_ref().or(camera.name.as_ref()), position);
        Ok(Mount { name, node, lens: lens(camera).within("camera", index)? })
    };
    mounted.enumerate().map(mount).collect()
}

pub(super) fn name_or_index(name: Option<&String>, index: usize) -> String {
    name.filter(|name| !name.is_empty()).cloned().unwrap_or_else(|| index.to_string())
}

/// glTF's matrices are affine, whatever rounding left in their last row.
pub(super) fn affine(columns: [f32; 16]) -> Mat4 {
    let mut rows = Mat4::from_cols_array(&columns).transpose();
    rows.w_axis = Vec4::W;
    rows.transpose()
}

fn node(file: &File, index: usize) -> Result<Node> {
    let node = &file.root.nodes[index];
    let matrix = node.matrix.map(affine).filter(|matrix| *matrix != Mat4::IDENTITY);
    let transform = Transform {
        translation: node.translation.map_or(Vec3::ZERO, Vec3::from),
        rotation: unit_quaternion(node.rotation.unwrap_or_default().0),
        scale: node.scale.map_or(Vec3::ONE, Vec3::from),
    };
    if !matrix.unwrap_or_else(|| transform.matrix()).is_finite() {
        return Err("its transform is too large for a 32-bit float".to_owned());
    }
    let mut weights = Vec::new();
    if let Some(mesh) = node.mesh.map(|mesh| get(&file.root.meshes, mesh, "mesh")).transpose()? {
        let targets = mesh.primitives.iter().filter_map(|primitive| primitive.targets.as_ref()).map(Vec::len).max();
        file.reserve(targets.unwrap_or(0), size_of::<f32>())?;
        let given = node.weights.as_ref().or(mesh.weights.as_ref()).into_iter().flatten().copied();
        weights.extend(given.chain(std::iter::repeat(0.0)).take(targets.unwrap_or(0)));
    }
    Ok(Node { name: name_or_index(node.name.as_ref(), index), parent: None, matrix, transform, weights })
}

fn lens(camera: &json::Camera) -> Result<Lens> {
    let ordered = |near: f32, far: f32| near >= 0.0 && near < far && far.is_finite();
    match (&camera.perspective, &camera.orthographic) {
        (Some(lens), _) if !(1e-6..PI).contains(&lens.yfov) => {
            Err(format!("its yfov, {}, is not below pi and above 0", lens.yfov))
        }
        (Some(lens), _) if lens.znear > 0.0 && ordered(lens.znear, lens.zfar.unwrap_or(f32::MAX)) => {
            Ok(Lens::Perspective { fov: lens.yfov, near: lens.znear, far: lens.zfar })
        }
        (None, Some(lens)) if !lens.ymag.is_normal() => Err(format!("its ymag cannot be {}", lens.ymag)),
        (None, Some(lens)) if ordered(lens.znear, lens.zfar) => {
            Ok(Lens::Orthographic { half_height: lens.ymag, near: lens.znear, far: lens.zfar })
        }
        (None, None) => Err("it is neither perspective nor orthographic".to_owned()),
        _ => Err("its znear must lie between 0 and its zfar".to_owned()),
    }
}
