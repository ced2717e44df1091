//! Typed arrays out of buffer views: interleaved, sparse, normalized or quantized.

use std::ops::RangeInclusive;

use gltf::json::accessor::ComponentType;
use gltf::json::accessor::sparse::Sparse;
use gltf::json::buffer::View;
use gltf::json::validation::USize64;
use gltf::json::{Accessor, Index};

use super::file::File;
use super::{Result, Within, get, known};

/// An accessor with no view is zeros that no data vouches for, so its count needs a limit of its own.
const MAX_ZEROS: u64 = 1 << 24;

/// An accessor's elements, tightly packed.
pub(super) struct Elements {
    index: Index<Accessor>,
    component: ComponentType,
    normalized: bool,
    /// Components in an element.
    width: usize,
    bytes: Vec<u8>,
}

impl Elements {
    /// Reads an accessor whose elements have an allowed number of components.
    pub fn read(file: &File, index: Index<Accessor>, widths: RangeInclusive<usize>) -> Result<Self> {
        let accessor = get(&file.root.accessors, index, "accessor")?;
        Self::unpack(file, index, accessor, widths).within("accessor", index)
    }

    pub fn len(&self) -> usize {
        self.bytes.len() / (self.width * self.component.size())
    }

    /// Refuses any other number of elements.
    pub fn expect_len(self, expected: usize) -> Result<Self> {
        if self.len() != expected {
            return Err(format!("accessor {} has {} elements where {expected} are needed", self.index, self.len()));
        }
        Ok(self)
    }

    /// Every component. Exporters leave NaN in unused normals and tangents, so what is not finite reads as zero.
    pub fn floats(&self) -> Vec<f32> {
        fn convert<const N: usize>(bytes: &[u8], read: impl Fn([u8; N]) -> f32) -> Vec<f32> {
            bytes.as_chunks().0.iter().map(|&component| read(component)).collect()
        }
        let scale = |value: f32, max: f32| if self.normalized { (value / max).max(-1.0) } else { value };
        let finite = |value: f32| if value.is_finite() { value } else { 0.0 };
        match self.component {
            ComponentType::I8 => convert(&self.bytes, |bytes| scale(i8::from_le_bytes(bytes).into(), 127.0)),
            ComponentType::U8 => convert(&self.bytes, |bytes| scale(u8::from_le_bytes(bytes).into(), 255.0)),
            ComponentType::I16 => convert(&self.bytes, |bytes| scale(i16::from_le_bytes(bytes).into(), 32767.0)),
            ComponentType::U16 => convert(&self.bytes, |bytes| scale(u16::from_le_bytes(bytes).into(), 65535.0)),
            ComponentType::U32 => convert(&self.bytes, |bytes| u32::from_le_bytes(bytes) as f32),
            ComponentType::F32 => convert(&self.bytes, |bytes| finite(f32::from_le_bytes(bytes))),
        }
    }

    /// Refuses NaN and infinity, where zero would not do in their place.
    pub fn expect_finite(self) -> Result<Self> {
        let mut words = self.bytes.as_chunks().0.iter();
        if self.component == ComponentType::F32 && words.any(|&word| !f32::from_le_bytes(word).is_finite()) {
            return Err(format!("accessor {} holds a number that is not finite", self.index));
        }
        Ok(self)
    }

    /// Each element, with `padding` for the components that it lacks.
    pub fn vectors<const N: usize>(&self, padding: f32) -> Vec<[f32; N]> {
        let pad = |element: &[f32]| {
            let mut vector = [padding; N];
            vector[..element.len()].copy_from_slice(element);
            vector
        };
        self.floats().chunks_exact(self.width).map(pad).collect()
    }

    /// Every component, as an index.
    pub fn integers(&self) -> Result<Vec<u32>> {
        unsigned(&self.bytes, self.component).within("accessor", self.index)
    }

    fn unpack(file: &File, index: Index<Accessor>, accessor: &Accessor, widths: RangeInclusive<usize>) -> Result<Self> {
        let component = known(&accessor.component_type, "componentType")?.0;
        let shape = known(&accessor.type_, "type")?;
        let width = shape.multiplicity();
        if !widths.contains(&width) {
            return Err(format!("its type, {}, does not suit this use", format!("{shape:?}").to_uppercase()));
        }
        let (count, size) = (accessor.count.0, width * component.size());
        let mut bytes = match accessor.buffer_view {
            Some(view) => gather(file, view, accessor.byte_offset.unwrap_or_default(), count, size)?,
            None if count > MAX_ZEROS => return Err(format!("it claims {count} elements, but has no data")),
            None => file.reserve(count as usize, size).map(|()| vec![0; count as usize * size])?,
        };
        if let Some(sparse) = &accessor.sparse {
            substitute(file, sparse, size, &mut bytes).map_err(|cause| format!("sparse data: {cause}"))?;
        }
        // What the caller makes of it: at least four floats an element.
        file.reserve(count as usize, (width.max(4) * 4).saturating_sub(size))?;
        Ok(Self { index, component, normalized: accessor.normalized, width, bytes })
    }
}

/// Copies `count` elements of `size` bytes out of a view.
fn gather(file: &File, view: Index<View>, offset: USize64, count: u64, size: usize) -> Result<Vec<u8>> {
    let (bytes, stride) = file.view(view)?;
    let stride = stride.unwrap_or(size);
    if stride < size {
        return Err(format!("its {size}-byte elements overlap, as buffer view {view} has a stride of {stride}"));
    }
    let Some(last) = count.checked_sub(1) else { return Ok(Vec::new()) };
    let end = last.saturating_mul(stride as u64).saturating_add(offset.0).saturating_add(size as u64);
    if end > bytes.len() as u64 {
        return Err(format!("its {count} elements do not fit in the {} bytes of buffer view {view}", bytes.len()));
    }
    file.reserve(count as usize, size)?;
    let bytes = &bytes[offset.0 as usize..end as usize];
    if stride == size {
        return Ok(bytes.to_vec());
    }
    let mut packed = Vec::with_capacity(count as usize * size);
    bytes.chunks(stride).for_each(|element| packed.extend_from_slice(&element[..size]));
    Ok(packed)
}

fn substitute(file: &File, sparse: &Sparse, size: usize, bytes: &mut [u8]) -> Result<()> {
    let Sparse { count, indices, values, .. } = sparse;
    let component = known(&indices.component_type, "componentType")?.0;
    let positions =
        unsigned(&gather(file, indices.buffer_view, indices.byte_offset, count.0, component.size())?, component)?;
    let values = gather(file, values.buffer_view, values.byte_offset, count.0, size)?;
    let elements = bytes.len() / size;
    for (position, value) in positions.into_iter().zip(values.chunks_exact(size)) {
        let element = bytes.chunks_exact_mut(size).nth(position as usize);
        element
            .ok_or_else(|| format!("index {position} is out of range for {elements} elements"))?
            .copy_from_slice(value);
    }
    Ok(())
}

fn unsigned(bytes: &[u8], component: ComponentType) -> Result<Vec<u32>> {
    match component {
        ComponentType::U8 => Ok(bytes.iter().map(|&byte| byte.into()).collect()),
        ComponentType::U16 => Ok(bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair).into()).collect()),
        ComponentType::U32 => Ok(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()),
        _ => Err("indices must be unsigned integers".to_owned()),
    }
}
