//! Lists the primitives that the shown nodes draw, and finds those that are the same.

use std::collections::BTreeMap;

use gltf::json::{self, Accessor, Index};

use super::document::{Attributes, Primitive};
use super::draco::Compression;
use super::faults::{Result, Within, inside, known};
use super::file::File;
use super::geometry::Shape;
use super::materials::Materials;
use super::{accessor, variants};

/// One primitive of a mesh.
pub(super) struct Part {
    pub own: Finish,
    /// What it has instead in each variant that changes it.
    pub variants: BTreeMap<usize, Finish>,
}

/// A material, and the primitive with the tangents that this material needs.
#[derive(Clone, Copy)]
pub(super) struct Finish {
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

        let mut planner = Planner {
            file,
            drawing: Self { shapes: Vec::new(), materials: Materials::new(file), parts: BTreeMap::new(), nodes },
            first_accessors: accessor::first_alike(document),
            known_shapes: BTreeMap::new(),
        };
        for (mesh, source) in meshes {
            let mut parts = Vec::new();
            for (position, primitive) in source.primitives.iter().enumerate() {
                parts.extend(planner.part(primitive, &format!("mesh {mesh}: primitive {position}"))?);
            }
            planner.drawing.parts.insert(mesh, parts);
        }
        Ok(planner.drawing)
    }
}

struct Planner<'a, 'file> {
    file: &'file File<'a>,
    drawing: Drawing<'a>,
    first_accessors: Vec<usize>,
    known_shapes: BTreeMap<Identity<'a>, usize>,
}

impl<'a> Planner<'a, '_> {
    fn part(&mut self, primitive: &'a Primitive, place: &str) -> Result<Option<Part>> {
        // glTF says to skip a primitive that has no positions.
        let Some(&positions) = primitive.attributes.get("POSITION") else { return Ok(None) };
        let file = self.file;
        let shape = |normal_mapping| Shape { primitive, positions, normal_mapping, place: place.to_owned() };

        let material = primitive.material;
        let mapping = material.map(|index| self.drawing.materials.add(file, index)).transpose()?.flatten();
        let own = Finish { shape: self.add_shape(shape(mapping)), material };

        let listed = variants::materials(file.document, primitive).map_err(|fault| inside(place, fault));
        let listed = file.warnings.tolerate(listed, "it is the same in every variant")?.unwrap_or_default();
        let has_tangents = ["NORMAL", "TANGENT"].iter().all(|name| primitive.attributes.contains_key(*name));
        let mut variants = BTreeMap::new();
        for (variant, material) in listed {
            let mapping = self.drawing.materials.add(file, material)?;
            let shape = if has_tangents || mapping.is_none() { own.shape } else { self.add_shape(shape(mapping)) };
            variants.insert(variant, Finish { shape, material: Some(material) });
        }
        Ok(Some(Part { own, variants }))
    }

    /// The position in the drawing of a shape, or of an earlier one that is the same.
    fn add_shape(&mut self, shape: Shape<'a>) -> usize {
        *self.known_shapes.entry(Identity::of(&shape, &self.first_accessors)).or_insert_with(|| {
            self.drawing.shapes.push(shape);
            self.drawing.shapes.len() - 1
        })
    }
}

/// All that decides the mesh which a shape becomes. Each accessor is given as the first that is like it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Identity<'a> {
    attributes: Vec<(&'a str, usize)>,
    targets: Vec<Vec<(&'a str, usize)>>,
    indices: Option<usize>,
    mode: Option<u8>,
    draco: Option<Compression>,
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
            draco: Compression::of(primitive).ok().flatten(),
            normal_mapping: normal_mapping.map(|it| (it.uv_set, it.turn.to_cols_array().map(f32::to_bits))),
        }
    }
}
