//! The vertices and indices of all meshes, in one buffer for each attribute in use.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use wgpu::BufferUsages;

use super::growing::GrowingBuffer;
use crate::gpu::device::Device;
use crate::gpu::pipeline::{AttributeSource, StreamKey, plain_name};
use crate::scene::Mesh;
use crate::shader::Scalar;
use crate::source::Diagnostic;

impl StreamKey {
    pub(super) fn numbers<'a>(&self, mesh: &'a Mesh) -> &'a [f32] {
        match &self.source {
            AttributeSource::Position | AttributeSource::PreviousPosition => mesh.positions.as_flattened(),
            AttributeSource::Normal => mesh.normals.as_flattened(),
            AttributeSource::Tangent => mesh.tangents.as_flattened(),
            AttributeSource::Uv(set) => mesh.uvs[*set].as_flattened(),
            AttributeSource::Color => mesh.colors.as_flattened(),
            AttributeSource::Extra(name) => {
                let found = mesh.extra.iter().find(|(known, _)| plain_name(known) == *name);
                found.map_or(&[], |(_, values)| values.as_flattened())
            }
        }
    }

    /// One value for each of the mesh's positions, whatever the attribute's own length.
    fn words<'a>(&self, mesh: &'a Mesh) -> Cow<'a, [u32]> {
        let (numbers, count) = (self.numbers(mesh), mesh.positions.len() * self.width());
        if self.scalar == Scalar::Float && numbers.len() >= count {
            return bytemuck::cast_slice(&numbers[..count]).into();
        }
        let missing = if self.source == AttributeSource::Color { 1.0 } else { 0.0 };
        let padded = numbers.iter().copied().chain(std::iter::repeat(missing)).take(count);
        padded.map(|number| self.scalar.encode(number.into())).collect()
    }
}

/// Where a mesh lies in the shared buffers.
#[derive(Clone, Default)]
pub(super) struct Place {
    pub vertices: Range<usize>,
    pub indices: Range<usize>,
}

#[derive(Default)]
pub(super) struct Streams {
    pub places: Vec<Place>,
    indices: Shared,
    vertices: Vec<(StreamKey, Shared)>,
    /// The meshes of the last frame, which hold this one's `previousPosition`.
    last_frame: Vec<Arc<Mesh>>,
    is_current: bool,
}

/// A buffer with a stretch for each mesh.
#[derive(Default)]
struct Shared {
    buffer: GrowingBuffer,
    /// Where each stretch starts, in words, and the mesh that it was filled from.
    held: Vec<(usize, Arc<Mesh>)>,
}

/// The GPU memory of some meshes with some attributes.
pub(super) fn bytes(meshes: &[Arc<Mesh>], keys: &[StreamKey]) -> u64 {
    let vertex: usize = keys.iter().map(StreamKey::width).sum();
    meshes.iter().map(|mesh| 4 * (mesh.positions.len() * vertex + mesh.indices.len()) as u64).sum()
}

impl Streams {
    pub fn index_buffer(&self) -> Option<&wgpu::Buffer> {
        self.indices.buffer.get()
    }

    pub fn vertex_buffer(&self, stream: usize) -> Option<&wgpu::Buffer> {
        self.vertices.get(stream)?.1.buffer.get()
    }

    pub fn keys(&self) -> Vec<StreamKey> {
        self.vertices.iter().map(|(key, _)| key.clone()).collect()
    }

    /// Whether [`Streams::upload`] has nothing to do.
    pub fn is_current(&self) -> bool {
        self.is_current
    }

    /// Has the next upload fill every stretch of vertices, since something else may have written to them.
    pub fn forget_contents(&mut self) {
        self.vertices.iter_mut().for_each(|(_, shared)| shared.held.clear());
        self.invalidate();
    }

    pub fn invalidate(&mut self) {
        self.is_current = false;
    }

    pub fn forget_motion(&mut self) {
        self.last_frame.clear();
        self.invalidate();
    }

    pub fn fork(&self) -> Self {
        Self { last_frame: self.last_frame.clone(), ..Self::default() }
    }

    /// Has one stream for each key from now on, in order.
    pub fn serve(&mut self, keys: &[StreamKey]) {
        let mut earlier = std::mem::take(&mut self.vertices);
        let stream = |key: &StreamKey| match earlier.iter().position(|(known, _)| known == key) {
            Some(position) => earlier.swap_remove(position),
            None => (key.clone(), Shared::default()),
        };
        self.vertices = keys.iter().map(stream).collect();
        self.invalidate();
    }

    /// Brings the buffers up to date for one frame.
    pub fn upload(&mut self, device: &Device, meshes: &[Arc<Mesh>]) -> Result<(), Diagnostic> {
        if self.is_current {
            return Ok(());
        }
        self.places = places(meshes);
        let stretches = meshes.iter().zip(&self.places).map(|(mesh, place)| (place.indices.clone(), mesh));
        let same = |old: &Mesh, new: &Mesh| Arc::ptr_eq(&old.indices, &new.indices);
        self.indices
            .fill(device, BufferUsages::INDEX, stretches.collect(), same, |mesh| Cow::Borrowed(&mesh.indices))?;

        let previous: Vec<_> = meshes
            .iter()
            .enumerate()
            .map(|(index, mesh)| self.last_frame.get(index).filter(|last| is_pose_of(last, mesh)).unwrap_or(mesh))
            .collect();
        for (key, shared) in &mut self.vertices {
            let stretches = self.places.iter().enumerate().map(|(index, Place { vertices, .. })| {
                let mesh =
                    if key.source == AttributeSource::PreviousPosition { previous[index] } else { &meshes[index] };
                (vertices.start * key.width()..vertices.end * key.width(), mesh)
            });
            let same = |old: &Mesh, new: &Mesh| {
                old.positions.len() == new.positions.len() && std::ptr::eq(key.numbers(old), key.numbers(new))
            };
            shared.fill(device, BufferUsages::VERTEX | BufferUsages::STORAGE, stretches.collect(), same, |mesh| {
                key.words(mesh)
            })?;
        }
        // A mesh that deformed needs one more upload, to come to rest.
        self.is_current = previous.iter().zip(meshes).all(|(previous, mesh)| Arc::ptr_eq(previous, mesh));
        self.last_frame = meshes.to_vec();
        Ok(())
    }
}

fn is_pose_of(last: &Mesh, mesh: &Mesh) -> bool {
    last.positions.len() == mesh.positions.len() && last.indices.len() == mesh.indices.len()
}

fn places(meshes: &[Arc<Mesh>]) -> Vec<Place> {
    let after = |last: &Range<usize>, count: usize| last.end..last.end + count;
    let place = |last: &mut Place, mesh: &Arc<Mesh>| {
        let vertices = after(&last.vertices, mesh.positions.len());
        *last = Place { vertices, indices: after(&last.indices, mesh.indices.len()) };
        Some(last.clone())
    };
    meshes.iter().scan(Place::default(), place).collect()
}

impl Shared {
    /// Uploads the stretches that differ from those held, joining neighbours into one write.
    fn fill(
        &mut self,
        device: &Device,
        usage: BufferUsages,
        stretches: Vec<(Range<usize>, &Arc<Mesh>)>,
        is_same: impl Fn(&Mesh, &Mesh) -> bool,
        words: impl Fn(&Mesh) -> Cow<'_, [u32]>,
    ) -> Result<(), Diagnostic> {
        let end = stretches.last().map_or(0, |(range, _)| range.end);
        if self.buffer.reserve(device, "the scene's meshes", 4 * end as u64, usage)? {
            self.held.clear();
        }
        let is_held = |index: usize| {
            let (range, mesh) = &stretches[index];
            self.held.get(index).is_some_and(|(start, held)| *start == range.start && is_same(held, mesh))
        };
        let stale: Vec<_> = (0..stretches.len()).filter(|&index| !is_held(index)).collect();
        for run in stale.chunk_by(|a, b| a + 1 == *b) {
            let parts: Vec<_> = run.iter().map(|&index| words(stretches[index].1)).collect();
            let joined = if let [only] = &parts[..] { Cow::Borrowed(&**only) } else { parts.concat().into() };
            self.buffer.write(device, 4 * stretches[run[0]].0.start as u64, bytemuck::cast_slice(&joined));
        }
        self.held = stretches.into_iter().map(|(range, mesh)| (range.start, Arc::clone(mesh))).collect();
        Ok(())
    }
}
