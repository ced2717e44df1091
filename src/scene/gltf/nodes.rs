//! The node hierarchy, and the scene that is shown.

use std::collections::BTreeSet;

use glam::{DMat4, DQuat, DVec3, DVec4, Mat4, Vec3, Vec4};
use gltf::json;
use serde::Deserialize;
use serde_json::Value;

use super::document::extension;
use super::faults::{Result, Within, invalid};
use super::file::File;
use crate::scene::rig::{Node, Transform, unit_quaternion};
use crate::source::Diagnostic;

pub(super) struct Hierarchy {
    /// In the file's order.
    pub nodes: Vec<Node>,
    /// Every node, each after its parent.
    pub order: Vec<usize>,
    /// The nodes of the scene that is shown, each after its parent.
    pub shown: Vec<usize>,
}

impl Hierarchy {
    pub fn read(file: &File) -> Result<Self> {
        let mut children = Vec::new();
        for (position, node) in file.document.nodes.iter().enumerate() {
            let listed = node.children.as_deref().unwrap_or_default();
            children.push(existing(file, listed, "a child of node", position));
        }
        let mut is_shown = vec![false; children.len()];
        for node in descend(scene_roots(file)?, &children) {
            is_shown[node] = true;
        }

        let reader = Reader { file, is_shown: &is_shown };
        let mut nodes = (0..children.len()).map(|position| reader.node(position)).collect::<Result<Vec<_>>>()?;
        reader.link(&mut nodes, &mut children)?;
        let order = reader.order(&mut nodes, &children)?;
        let shown = order.iter().copied().filter(|&node| is_shown[node]).collect();
        Ok(Self { nodes, order, shown })
    }
}

/// The nodes that `KHR_node_visibility` makes invisible, without their descendants.
pub(super) fn invisible(file: &File) -> BTreeSet<usize> {
    #[derive(Deserialize)]
    struct Visibility {
        visible: Option<bool>,
    }
    let is_invisible = |&node: &usize| {
        let extensions = file.document.nodes[node].extensions.as_ref().map(|all| &all.others);
        let visibility = extension("KHR_node_visibility", extensions).within("node", node);
        let visibility = visibility.map_err(|fault| file.warnings.add(fault, "the node is shown"));
        matches!(visibility, Ok(Some(Visibility { visible: Some(false) })))
    };
    (0..file.document.nodes.len()).filter(is_invisible).collect()
}

/// The top nodes of the default scene, or else of the first scene. A file with no scene shows every node.
fn scene_roots(file: &File) -> Result<Vec<usize>> {
    let document = file.document;
    let named = document.scene.clone().map(|index| {
        let index = index?;
        document.scenes.get(index).map(|_| index.value())
    });
    let position = file.warnings.tolerate(named.transpose(), "the file's choice of scene is ignored")?.flatten();
    if document.scenes.len() == 0 {
        return Ok((0..document.nodes.len()).collect());
    }
    let position = position.unwrap_or(0);
    Ok(existing(file, &document.scenes.at(position)?.nodes, "scene", position))
}

/// The nodes of a list that exist. `kind` and `owner` say whose list it is, for the warnings about the others.
fn existing(file: &File, listed: &[json::Index<json::Node>], kind: &str, owner: usize) -> Vec<usize> {
    let checked = listed.iter().map(|&index| file.document.node_position(index).within(kind, owner));
    checked.filter_map(|node| node.map_err(|fault| file.warnings.add(fault, "drawn without it")).ok()).collect()
}

/// Every node at or below the roots, once, depth first.
fn descend(mut roots: Vec<usize>, children: &[Vec<usize>]) -> Vec<usize> {
    roots.reverse();
    let (mut pending, mut order, mut is_listed) = (roots, Vec::new(), vec![false; children.len()]);
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut is_listed[node], true) {
            order.push(node);
            pending.extend(children[node].iter().rev());
        }
    }
    order
}

struct Reader<'a> {
    file: &'a File<'a>,
    is_shown: &'a [bool],
}

impl Reader<'_> {
    /// A node's fault is an error if the node is shown, and otherwise a warning.
    fn report(&self, node: usize, fault: Diagnostic) -> Result<()> {
        if self.is_shown[node] {
            return Err(fault);
        }
        self.file.warnings.add(fault, "it is ignored, since the scene does not show it");
        Ok(())
    }

    fn node(&self, position: usize) -> Result<Node> {
        let source = &self.file.document.nodes[position];
        let matrix = source.matrix.map(affine).filter(|matrix| *matrix != Mat4::IDENTITY);
        let transform = Transform {
            translation: source.translation.map_or(Vec3::ZERO, Vec3::from),
            rotation: unit_quaternion(source.rotation.unwrap_or_default().0),
            scale: source.scale.map_or(Vec3::ONE, Vec3::from),
        };
        if !matrix.unwrap_or_else(|| transform.matrix()).is_finite() {
            let fault = invalid(format!("node {position}: its transform is too large for a 32-bit float"));
            self.report(position, fault)?;
        }
        let weights = self.weights(source).within("node", position)?;
        let (name, exact) =
            (name_or_index(source.name.as_ref(), position), self.file.document.exact_matrices[position]);
        Ok(Node { name, parent: None, matrix, transform, exact, weights })
    }

    /// One weight for each morph target of a node's mesh.
    fn weights(&self, node: &json::Node) -> Result<Vec<f32>> {
        // A mesh that cannot be read is reported if it is drawn.
        let mesh = node.mesh.and_then(|mesh| self.file.document.meshes.at(mesh.value()).ok());
        let Some(mesh) = mesh else { return Ok(Vec::new()) };
        let targets = mesh.primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0);
        self.file.reserve(targets, size_of::<f32>())?;
        let given = node.weights.as_ref().or(mesh.weights.as_ref()).into_iter().flatten().copied();
        Ok(given.chain(std::iter::repeat(0.0)).take(targets).collect())
    }

    /// Gives each node its parent, and leaves it in no other node's children. Shown parents have the first claim.
    fn link(&self, nodes: &mut [Node], children: &mut [Vec<usize>]) -> Result<()> {
        let mut parents: Vec<_> = (0..nodes.len()).collect();
        parents.sort_by_key(|&parent| !self.is_shown[parent]);
        for parent in parents {
            for child in std::mem::take(&mut children[parent]) {
                match nodes[child].parent {
                    None => {
                        nodes[child].parent = Some(parent);
                        children[parent].push(child);
                    }
                    Some(other) if other == parent => {
                        let fault = invalid(format!("node {parent} lists node {child} as a child twice"));
                        self.file.warnings.add(fault, "it is drawn once");
                    }
                    Some(other) => {
                        let fault = invalid(format!("node {child} is a child of both node {other} and node {parent}"));
                        self.report(parent, fault)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Lists every node after its parent. A node whose ancestors form a cycle loses its parent.
    fn order(&self, nodes: &mut [Node], children: &[Vec<usize>]) -> Result<Vec<usize>> {
        let mut order = descend((0..nodes.len()).filter(|&node| nodes[node].parent.is_none()).collect(), children);
        let mut is_rooted = vec![false; nodes.len()];
        order.iter().for_each(|&node| is_rooted[node] = true);
        let rootless: Vec<_> = (0..nodes.len()).filter(|&node| !is_rooted[node]).collect();

        if let Some(&node) = rootless.iter().find(|&&node| self.is_shown[node]).or(rootless.first()) {
            // Climbing one step for every node in the file is sure to end inside the cycle.
            let in_cycle = (0..nodes.len()).fold(node, |node, _| nodes[node].parent.unwrap_or(node));
            self.report(node, invalid(format!("node {in_cycle} is its own ancestor")))?;
        }
        rootless.iter().for_each(|&node| nodes[node].parent = None);
        order.extend(rootless);
        Ok(order)
    }
}

pub(super) fn name_or_index(name: Option<&String>, index: usize) -> String {
    name.filter(|name| !name.is_empty()).cloned().unwrap_or_else(|| index.to_string())
}

/// A node's matrix in 64 bits, unless a part of it is damaged. The `gltf` crate would round map coordinates.
pub(super) fn exact_matrix(node: &Value) -> Option<DMat4> {
    fn numbers<T: for<'a> Deserialize<'a>>(node: &Value, key: &str, default: T) -> Option<T> {
        node.get(key).map_or(Some(default), |value| T::deserialize(value).ok())
    }
    let mut rows = DMat4::from_cols_array(&numbers(node, "matrix", DMat4::IDENTITY.to_cols_array())?).transpose();
    rows.w_axis = DVec4::W;
    if rows.as_mat4() != Mat4::IDENTITY {
        return Some(rows.transpose());
    }
    let rotation = DVec4::from(numbers(node, "rotation", [0.0; 4])?).try_normalize();
    Some(DMat4::from_scale_rotation_translation(
        DVec3::from(numbers(node, "scale", [1.0; 3])?),
        rotation.map_or(DQuat::IDENTITY, DQuat::from_vec4),
        DVec3::from(numbers(node, "translation", [0.0; 3])?),
    ))
}

/// Adds its index to each name that an earlier one has too, so that every name can be chosen.
pub(super) fn distinct<'a>(names: impl Iterator<Item = &'a mut String>) {
    let mut taken = BTreeSet::new();
    for (index, name) in names.enumerate() {
        if !taken.insert(name.clone()) {
            *name = format!("{name} ({index})");
        }
    }
}

/// glTF's matrices are affine, so the last row is set to exactly 0, 0, 0, 1, whatever rounding left in it.
pub(super) fn affine(columns: [f32; 16]) -> Mat4 {
    let mut rows = Mat4::from_cols_array(&columns).transpose();
    rows.w_axis = Vec4::W;
    rows.transpose()
}
