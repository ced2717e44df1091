//! Morph targets, which add weighted offsets to a mesh's attributes.

use std::sync::Arc;

use super::Mesh;

/// One of the attributes of a [`Mesh`].
#[derive(Debug, PartialEq)]
pub(crate) enum Attribute {
    Position,
    Normal,
    Tangent,
    Uv(usize),
    Color,
    /// A key of [`Mesh::extra`].
    Extra(String),
}

/// What a target adds to one attribute of one vertex, at a weight of 1.
#[derive(Debug)]
pub(crate) struct Offset {
    pub vertex: u32,
    pub by: [f32; 4],
}

#[derive(Debug, Default)]
pub(crate) struct MorphTarget {
    /// The attributes that it moves. Vertices that stay put are not listed.
    pub moves: Vec<(Attribute, Vec<Offset>)>,
}

impl MorphTarget {
    /// What it adds to one attribute.
    pub fn offsets(&self, attribute: &Attribute) -> &[Offset] {
        self.moves.iter().find(|(moved, _)| moved == attribute).map_or(&[], |(_, offsets)| offsets)
    }
}

/// The mesh with every target added at its weight. Attributes that do not move are shared with `rest`.
pub(super) fn morph(rest: &Mesh, targets: &[MorphTarget], weights: &[f32]) -> Mesh {
    let mut mesh = rest.clone();
    for (target, &weight) in targets.iter().zip(weights).filter(|&(_, &weight)| weight != 0.0) {
        for (attribute, offsets) in &target.moves {
            match attribute {
                Attribute::Position => add(&mut mesh.positions, offsets, weight),
                Attribute::Normal => add(&mut mesh.normals, offsets, weight),
                Attribute::Tangent => add(&mut mesh.tangents, offsets, weight),
                Attribute::Uv(set) => add(&mut mesh.uvs[*set], offsets, weight),
                Attribute::Color => add(&mut mesh.colors, offsets, weight),
                Attribute::Extra(name) => {
                    if let Some(values) = mesh.extra.get_mut(name) {
                        add(values, offsets, weight);
                    }
                }
            }
        }
    }
    // glTF holds morphed colours to their range.
    if !Arc::ptr_eq(&mesh.colors, &rest.colors) {
        for channel in Arc::make_mut(&mut mesh.colors).as_flattened_mut() {
            *channel = channel.clamp(0.0, 1.0);
        }
    }
    mesh
}

/// An attribute that the mesh lacks stays empty.
fn add<const N: usize>(values: &mut Arc<[[f32; N]]>, offsets: &[Offset], weight: f32) {
    if values.is_empty() {
        return;
    }
    let values = Arc::make_mut(values);
    for Offset { vertex, by } in offsets {
        for (value, by) in values[*vertex as usize].iter_mut().zip(by) {
            *value += by * weight;
        }
    }
}
