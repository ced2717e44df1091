//! Typed elements in buffer views: interleaved, sparse, normalized or quantized.
//!
//! Many primitives may each use a few elements of one large accessor, so nothing is copied until it is asked for.

use std::ops::RangeInclusive;

use gltf::json::accessor::sparse::Sparse;
use gltf::json::accessor::{ComponentType, Type};
use gltf::json::buffer::View;
use gltf::json::validation::USize64;
use gltf::json::{Accessor, Index};

use super::document::Document;
use super::draco::Column;
use super::faults::{Result, Within, inside, invalid, known};
use super::file::File;

/// An accessor with no view is all zeros. The file's size does not bound its count, so this does.
const MAX_ZEROS: u64 = 1 << 24;

/// An accessor whose type and extent have been checked.
pub(super) struct Elements<'a> {
    file: &'a File<'a>,
    index: Index<Accessor>,
    component: ComponentType,
    normalized: bool,
    /// How many components an element has.
    width: usize,
    count: usize,
    /// Without this, every element is zero unless it is replaced.
    stored: Option<Strided<'a>>,
    /// The elements that a sparse accessor replaces, in order of position.
    replaced: Vec<(u32, &'a [u8])>,
}

impl<'a> Elements<'a> {
    /// Opens an accessor whose elements have an allowed number of components.
    pub fn open(file: &'a File, index: Index<Accessor>, widths: RangeInclusive<usize>) -> Result<Self> {
        let accessor = file.document.accessors.get(index)?;
        Self::check(file, index, accessor, widths).within("accessor", index)
    }

    /// The same for an accessor whose elements have been decoded from a Draco stream.
    pub fn decoded(
        file: &'a File,
        index: Index<Accessor>,
        widths: RangeInclusive<usize>,
        column: &'a Column,
    ) -> Result<Self> {
        let &Column { component, width, ref words } = column;
        if !widths.contains(&width) {
            return Err(invalid(format!("the Draco data gives it {width} components, which does not suit this use")));
        }
        let size = width * component.size();
        let stored = Some(Strided { bytes: bytemuck::cast_slice(words), stride: size, size });
        let count = words.len() / width;
        Ok(Self { file, index, component, normalized: false, width, count, stored, replaced: Vec::new() })
    }

    pub fn len(&self) -> usize {
        self.count
    }

    /// The position of every element.
    pub fn all(&self) -> std::ops::Range<u32> {
        0..self.count as u32
    }

    /// The positions of the only elements that may differ from zero, if the file stores no others.
    pub fn sparse_positions(&self) -> Option<impl Iterator<Item = u32>> {
        self.stored.is_none().then(|| self.replaced.iter().map(|&(position, _)| position))
    }

    /// Refuses any other number of elements.
    pub fn expect_len(self, expected: usize) -> Result<Self> {
        let Self { index, count, .. } = self;
        if count != expected {
            return Err(invalid(format!("accessor {index} has {count} elements where {expected} are needed")));
        }
        Ok(self)
    }

    /// Refuses NaN and infinity among some elements, for a use where zero would not do in their place.
    pub fn expect_finite(self, mut positions: impl Iterator<Item = u32>) -> Result<Self> {
        let is_finite = |element: &[u8]| element.as_chunks().0.iter().all(|&word| f32::from_le_bytes(word).is_finite());
        if self.component == ComponentType::F32 && !positions.all(|position| is_finite(self.element(position))) {
            return Err(invalid(format!("accessor {} holds a number that is not finite", self.index)));
        }
        Ok(self)
    }

    /// Some elements as floats, with `padding` for the components that they lack.
    pub fn vectors<const N: usize>(
        &self,
        positions: impl ExactSizeIterator<Item = u32>,
        padding: f32,
    ) -> Result<Vec<[f32; N]>> {
        self.file.reserve(positions.len(), size_of::<[f32; N]>())?;
        let size = self.component.size();
        let read = |position| {
            let mut vector = [padding; N];
            for (slot, component) in vector.iter_mut().zip(self.element(position).chunks_exact(size)) {
                *slot = self.float(component);
            }
            vector
        };
        Ok(positions.map(read).collect())
    }

    /// Every component of every element, as a float.
    pub fn floats(&self) -> Result<Vec<f32>> {
        self.file.reserve(self.count, self.width * size_of::<f32>())?;
        let components = self.all().flat_map(|position| self.element(position).chunks_exact(self.component.size()));
        Ok(components.map(|component| self.float(component)).collect())
    }

    /// Some elements as indices. The accessor must have been opened with exactly `N` components.
    pub fn integers<const N: usize>(&self, positions: impl ExactSizeIterator<Item = u32>) -> Result<Vec<[u32; N]>> {
        expect_unsigned(self.component).within("accessor", self.index)?;
        self.file.reserve(positions.len(), size_of::<[u32; N]>())?;
        let size = self.component.size();
        let read = |position| {
            let element = self.element(position);
            std::array::from_fn(|component| unsigned(&element[component * size..][..size]))
        };
        Ok(positions.map(read).collect())
    }

    /// The bytes of one element, whose position must be in range.
    fn element(&self, position: u32) -> &[u8] {
        const ZEROS: &[u8] = &[0; size_of::<[f32; 16]>()];
        match (self.replaced.binary_search_by_key(&position, |&(position, _)| position), &self.stored) {
            (Ok(found), _) => self.replaced[found].1,
            (Err(_), Some(stored)) => stored.get(position as usize),
            (Err(_), None) => &ZEROS[..self.width * self.component.size()],
        }
    }

    /// Exporters leave NaN in normals and tangents that nothing uses, so what is not finite reads as zero.
    fn float(&self, component: &[u8]) -> f32 {
        let bits = unsigned(component);
        let scale = |value: f32, max: f32| if self.normalized { (value / max).max(-1.0) } else { value };
        match self.component {
            ComponentType::I8 => scale((bits as i8).into(), 127.0),
            ComponentType::U8 => scale(bits as f32, 255.0),
            ComponentType::I16 => scale((bits as i16).into(), 32767.0),
            ComponentType::U16 => scale(bits as f32, 65535.0),
            ComponentType::U32 => bits as f32,
            ComponentType::F32 if f32::from_bits(bits).is_finite() => f32::from_bits(bits),
            ComponentType::F32 => 0.0,
        }
    }

    fn check(
        file: &'a File,
        index: Index<Accessor>,
        accessor: &Accessor,
        widths: RangeInclusive<usize>,
    ) -> Result<Self> {
        let component = known(&accessor.component_type, "componentType")?.0;
        let shape = known(&accessor.type_, "type")?;
        let width = shape.multiplicity();
        if !widths.contains(&width) || shape == Type::Mat2 {
            return Err(invalid(format!("its type, {}, does not suit this use", format!("{shape:?}").to_uppercase())));
        }
        let (count, size) = (accessor.count.0, width * component.size());
        let stored = match accessor.buffer_view {
            Some(view) => Some(Strided::new(file, view, accessor.byte_offset.unwrap_or_default(), count, size)?),
            None if count > MAX_ZEROS => return Err(invalid(format!("it claims {count} elements, but has no data"))),
            None => None,
        };
        let count = u32::try_from(count).map_err(|_| invalid(format!("its {count} elements are too many to index")))?;
        let replaced = accessor.sparse.as_ref().map(|sparse| replacements(file, sparse, count, size)).transpose();
        let replaced = replaced.map_err(|fault| inside("sparse data", fault))?.unwrap_or_default();
        let normalized = accessor.normalized;
        Ok(Self { file, index, component, normalized, width, count: count as usize, stored, replaced })
    }
}

/// For each accessor, the first one that reads the same bytes in the same way.
pub(super) fn first_alike(document: &Document) -> Vec<usize> {
    let views = document.views.first_alike(|view| {
        let layout = (view.byte_offset.unwrap_or_default().0, view.byte_length.0, view.byte_stride.map(|it| it.0));
        view.extensions.is_none().then_some((view.buffer, layout))
    });
    document.accessors.first_alike(|accessor| {
        let view = *views.get(accessor.buffer_view?.value())?;
        let component = known(&accessor.component_type, "componentType").ok()?.0;
        let kind = (component as u8, known(&accessor.type_, "type").ok()? as u8, accessor.normalized);
        accessor.sparse.is_none().then_some((view, accessor.byte_offset.unwrap_or_default().0, accessor.count.0, kind))
    })
}

/// Elements of one size, at even steps through some bytes.
struct Strided<'a> {
    bytes: &'a [u8],
    stride: usize,
    size: usize,
}

impl<'a> Strided<'a> {
    /// Checks that a view holds `count` elements of `size` bytes, from `offset` on.
    fn new(file: &'a File, view: Index<View>, offset: USize64, count: u64, size: usize) -> Result<Self> {
        let (bytes, stride) = file.view(view)?;
        let (length, stride) = (bytes.len(), stride.unwrap_or(size));
        if stride < size {
            let cause = format!("its {size}-byte elements overlap, as buffer view {view} has a stride of {stride}");
            return Err(invalid(cause));
        }
        let Some(last) = count.checked_sub(1) else { return Ok(Self { bytes: &[], stride, size }) };
        let end = last.saturating_mul(stride as u64).saturating_add(offset.0).saturating_add(size as u64);
        if end > length as u64 {
            return Err(invalid(format!(
                "its {count} elements do not fit in the {length} bytes of buffer view {view}"
            )));
        }
        Ok(Self { bytes: &bytes[offset.0 as usize..], stride, size })
    }

    fn get(&self, position: usize) -> &'a [u8] {
        &self.bytes[position * self.stride..][..self.size]
    }
}

/// The positions and values of a sparse accessor, which has `elements` of `size` bytes in all.
fn replacements<'a>(file: &'a File, sparse: &Sparse, elements: u32, size: usize) -> Result<Vec<(u32, &'a [u8])>> {
    let Sparse { count, indices, values, .. } = sparse;
    let component = known(&indices.component_type, "componentType")?.0;
    expect_unsigned(component)?;
    let positions = Strided::new(file, indices.buffer_view, indices.byte_offset, count.0, component.size())?;
    let values = Strided::new(file, values.buffer_view, values.byte_offset, count.0, size)?;
    let mut pairs: Vec<_> =
        (0..count.0 as usize).map(|pair| (unsigned(positions.get(pair)), values.get(pair))).collect();
    pairs.sort_by_key(|&(position, _)| position);
    pairs.dedup_by_key(|&mut (position, _)| position);
    match pairs.last() {
        Some(&(last, _)) if last >= elements => {
            Err(invalid(format!("index {last} is out of range for {elements} elements")))
        }
        _ => Ok(pairs),
    }
}

fn expect_unsigned(component: ComponentType) -> Result<()> {
    match component {
        ComponentType::U8 | ComponentType::U16 | ComponentType::U32 => Ok(()),
        _ => Err(invalid("indices must be unsigned integers")),
    }
}

/// The bits of a little-endian component of one, two or four bytes.
fn unsigned(component: &[u8]) -> u32 {
    match *component {
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]),
        [a, b] => u16::from_le_bytes([a, b]).into(),
        _ => component[0].into(),
    }
}
