//! The attributes, morph targets and joints of a primitive's vertices. A mesh can do without any of them.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use gltf::json::{Accessor, Index};

use super::accessor::Elements;
use super::document::Primitive;
use super::draco::Decoded;
use super::faults::{Result, Within, inside, invalid};
use super::file::File;
use crate::scene::deform::Influences;
use crate::scene::morph::{Attribute, MorphTarget, Offset};

/// Reads the accessors that have an element for each of a primitive's vertices.
pub(super) struct Vertices<'a> {
    pub file: &'a File<'a>,
    pub primitive: &'a Primitive,
    /// The primitive's Draco stream, if it has one.
    pub draco: Option<&'a Decoded>,
    /// Where the primitive is in the file, for messages.
    pub place: &'a str,
    /// How many elements each of the accessors must have.
    pub count: usize,
    /// For each vertex of the mesh, the position of its element in the accessors.
    pub sources: Vec<u32>,
}

impl Vertices<'_> {
    /// A value for each vertex, or none at all if the attribute is missing or damaged.
    pub fn attribute<const N: usize>(
        &self,
        name: &str,
        widths: RangeInclusive<usize>,
        padding: f32,
    ) -> Result<Vec<[f32; N]>> {
        let Some(&index) = self.primitive.attributes.get(name) else { return Ok(Vec::new()) };
        let values =
            self.open_named(name, index, widths).and_then(|elements| elements.vectors(self.sources(), padding));
        Ok(self.tolerate(values.within("attribute", name), "drawn without it")?.unwrap_or_default())
    }

    /// The attributes that have no field of their own in a mesh.
    pub fn extra(&self) -> Result<BTreeMap<String, Arc<[[f32; 4]]>>> {
        let mut extra = BTreeMap::new();
        for name in self.primitive.attributes.keys() {
            if let Some(Attribute::Extra(name)) = attribute_named(name) {
                let values = self.attribute(&name, 1..=4, 0.0)?;
                extra.extend((!values.is_empty()).then(|| (name, values.into())));
            }
        }
        Ok(extra)
    }

    /// The morph targets. Flat normals follow the positions, so a flat mesh takes no offsets for its normals.
    pub fn targets(&self, is_flat: bool) -> Result<Vec<MorphTarget>> {
        let by_source = LazyCell::new(|| {
            let mut pairs: Vec<_> = self.sources().zip(0..).collect();
            pairs.sort_unstable();
            pairs
        });
        let mut targets = Vec::new();
        for (position, attributes) in self.primitive.targets.iter().enumerate() {
            let mut target = MorphTarget::default();
            for (name, &index) in attributes {
                let (attribute, widths) = match attribute_named(name) {
                    None => continue,
                    Some(Attribute::Normal | Attribute::Tangent) if is_flat => continue,
                    Some(vector @ (Attribute::Position | Attribute::Normal | Attribute::Tangent)) => (vector, 3..=3),
                    Some(other) => (other, 1..=4),
                };
                let offsets = self.open(index, widths).and_then(|elements| self.offsets(&elements, &by_source));
                let offsets = offsets.within("attribute", name).within("morph target", position);
                target.moves.extend(self.tolerate(offsets, "it does not morph")?.map(|offsets| (attribute, offsets)));
            }
            targets.push(target);
        }
        Ok(targets)
    }

    /// The sets of four joints and their weights.
    pub fn influences(&self) -> Result<Vec<Influences>> {
        let attribute = |name: &str, set: u32| self.primitive.attributes.get(&format!("{name}_{set}")).copied();
        let read = |(set, joints)| {
            let weights = attribute("WEIGHTS", set);
            let weights = weights.ok_or_else(|| invalid(format!("it has JOINTS_{set} but no WEIGHTS_{set}")))?;
            let weights = self.open_named(&format!("WEIGHTS_{set}"), weights, 4..=4);
            let weights = weights.and_then(|weights| weights.vectors(self.sources(), 0.0));
            let joints = self.open_named(&format!("JOINTS_{set}"), joints, 4..=4);
            let joints = joints.and_then(|joints| joints.integers(self.sources()));
            Ok(Influences {
                joints: joints.within("attribute", format_args!("JOINTS_{set}"))?,
                weights: weights.within("attribute", format_args!("WEIGHTS_{set}"))?,
            })
        };
        let sets = (0..).map_while(|set| Some((set, attribute("JOINTS", set)?)));
        Ok(self.tolerate(sets.map(read).collect(), "drawn without its skin")?.unwrap_or_default())
    }

    /// The offsets that are not zero. A target often moves a few vertices of a large mesh, and the file may list only
    /// those. `by_source` holds a pair for each vertex of the mesh: its source, then its own position, in order.
    fn offsets(&self, elements: &Elements, by_source: &[(u32, u32)]) -> Result<Vec<Offset>> {
        let copies_of = |source: u32| {
            let first = by_source.partition_point(|&(other, _)| other < source);
            by_source[first..].iter().copied().take_while(move |&(other, _)| other == source)
        };
        let moved: Vec<_> = match elements.sparse_positions() {
            Some(listed) => listed.flat_map(copies_of).collect(),
            None => by_source.to_vec(),
        };
        let values = elements.vectors(moved.iter().map(|&(source, _)| source), 0.0)?;
        let offsets = moved.into_iter().zip(values).map(|((_, vertex), by)| Offset { vertex, by });
        let mut offsets: Vec<_> = offsets.filter(|offset| offset.by != [0.0; 4]).collect();
        offsets.shrink_to_fit();
        Ok(offsets)
    }

    fn sources(&self) -> impl ExactSizeIterator<Item = u32> {
        self.sources.iter().copied()
    }

    fn open(&self, index: Index<Accessor>, widths: RangeInclusive<usize>) -> Result<Elements<'_>> {
        Elements::open(self.file, index, widths)?.expect_len(self.count)
    }

    fn open_named(&self, name: &str, index: Index<Accessor>, widths: RangeInclusive<usize>) -> Result<Elements<'_>> {
        open_attribute(self.file, self.draco, name, index, widths)?.expect_len(self.count)
    }

    fn tolerate<T>(&self, part: Result<T>, outcome: &str) -> Result<Option<T>> {
        self.file.warnings.tolerate(part.map_err(|fault| inside(self.place, fault)), outcome)
    }
}

/// Opens one of a primitive's attributes, from its Draco stream if it is there.
pub(super) fn open_attribute<'a>(
    file: &'a File,
    draco: Option<&'a Decoded>,
    name: &str,
    index: Index<Accessor>,
    widths: RangeInclusive<usize>,
) -> Result<Elements<'a>> {
    match draco.and_then(|draco| draco.columns.get(name)) {
        Some(column) => Elements::decoded(file, index, widths, column.as_ref().map_err(Clone::clone)?),
        None => Elements::open(file, index, widths),
    }
}

/// Where a mesh keeps the attribute of this name, if it keeps it.
fn attribute_named(name: &str) -> Option<Attribute> {
    let is_extra = || ["_", "COLOR_", "TEXCOORD_"].iter().any(|prefix| name.starts_with(prefix));
    match name {
        "POSITION" => Some(Attribute::Position),
        "NORMAL" => Some(Attribute::Normal),
        "TANGENT" => Some(Attribute::Tangent),
        "TEXCOORD_0" => Some(Attribute::Uv(0)),
        "TEXCOORD_1" => Some(Attribute::Uv(1)),
        "COLOR_0" => Some(Attribute::Color),
        _ => is_extra().then(|| Attribute::Extra(name.to_owned())),
    }
}
