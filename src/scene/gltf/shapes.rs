//! Lists the primitives that the shown nodes draw, and finds those that are the same.

use std::collections::BTreeMap;

use gltf::json::{self, Accessor, Index};

use super::accessor;
use super::document::Attributes;
use super::faults::{Result, Within, known};
use super::file::File;
use super::geometry::Shape;
use super::materials::Materials;

/// One primitive of a mesh.
pub(super) struct Part {
    /// A position in [`Drawing::shapes`].
    pub shape: usize,
    pub material: Option<Index<json::Material>>,
}

/// What the shown nodes need to have read.
pub(super) struct Drawing<'a> {
    /// Primitives that are made of the same data are one shape, so they share memory and draw together.
    pub shapes: Vec<Shape<'a>>,
    pub materials: Materials,
    /// The primitives of each mesh, by the mesh's position in the file.
    pub parts: BTreeMap<usize, Vec<Part>>,
    /// Each shown node that has a mesh, and that mesh.
    pub nodes: Vec<(usize, usize)>,
}

impl<'a> Drawing<'a> {
    pub fn plan(file: &File<'a>, shown: &[usize]) -> Result<Self> {
        let document = file.document;
        let nodes: Vec<_> = shown.iter().filter_map(|&node| Some((node, document.nodes[node].mesh?.value()))).collect();
        let mut meshes = BTreeMap::new();
        for &(node, mesh) in &nodes {
            meshes.insert(mesh, document.meshes.at(mesh).within("node", node)?);
        }

        let mut drawing = Self { shapes: Vec::new(), materials: Materials::new(file), parts: BTreeMap::new(), nodes };
        let (first_accessors, mut known_shapes) = (accessor::first_alike(document), BTreeMap::new());
        for (mesh, source) in meshes {
            let mut parts = Vec::new();
            for (position, primitive) in source.primitives.iter().enumerate() {
                // glTF says to skip a primitive that has no positions.
                let Some(&positions) = primitive.attributes.get("POSITION") else { continue };
                let material = primitive.material;
                let normal_mapping = material.map(|index| drawing.materials.add(file, index)).transpose()?.flatten();
                let place = format!("mesh {mesh}: primitive {position}");
                let shape = Shape { primitive, positions, normal_mapping, place };
                let shape = *known_shapes.entry(Identity::of(&shape, &first_accessors)).or_insert_with(|| {
                    drawing.shapes.push(shape);
                    drawing.shapes.len() - 1
                });
                parts.push(Part { shape, material });
            }
            drawing.parts.insert(mesh, parts);
        }
        Ok(drawing)
    }
}

/// All that decides the mesh which a shape becomes. Each accessor is given as the first that is like it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Identity<'a> {
    attributes: Vec<(&'a str, usize)>,
    targets: Vec<Vec<(&'a str, usize)>>,
    indices: Option<usize>,
    mode: Option<u8>,
    /// The UV set of the normal map, and the bits of its turn.
    normal_mapping: Option<(usize, [u32; 4])>,
}

impl<'a> Identity<'a> {
    fn of(shape: &Shape<'a>, first_accessors: &[usize]) -> Self {
        let first = |index: Index<Accessor>| first_accessors.get(index.value()).copied().unwrap_or(index.value());
        let list = |attributes: &'a Attributes| {
            attributes.iter().map(|(name, &index)| (name.as_str(), first(index))).collect()
        };
        let Shape { primitive, normal_mapping, .. } = *shape;
        Self {
            attributes: list(&primitive.attributes),
            targets: primitive.targets.iter().map(list).collect(),
            indices: primitive.indices.map(first),
            mode: known(&primitive.mode, "mode").ok().map(|mode| mode as u8),
            normal_mapping: normal_mapping.map(|it| (it.uv_set, it.turn.to_cols_array().map(f32::to_bits))),
        }
    }
}
