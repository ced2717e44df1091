//! What no pose changes: the attributes at rest, the morph targets and the joints' weights. Meshes that are poses of
//! one mesh share them. `poses.wgsl` has the layout.

use std::collections::HashMap;
use std::sync::Arc;

use super::PoseList;
use crate::gpu::device::Device;
use crate::gpu::pipeline::{AttributeSource, StreamKey, plain_name};
use crate::gpu::scene::growing::GrowingBuffer;
use crate::scene::{Attribute, Deformable};
use crate::shader::Scalar;
use crate::source::Diagnostic;

/// The words of a channel's header.
const HEADER: usize = 7;

/// What is done to an attribute once it is morphed.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Plain,
    Position,
    Normal,
    FlatNormal,
    Tangent,
}

/// How one stream of one mesh is made.
struct Channel<'a> {
    kind: Kind,
    /// What it is made from, which for flat normals is the positions.
    attribute: Attribute,
    values: &'a [f32],
    width: usize,
}

#[derive(Default)]
pub(super) struct Sources {
    buffer: GrowingBuffer,
    keys: Vec<StreamKey>,
    /// By the address of a mesh at rest: that mesh, and for each stream where its channel starts, if it deforms.
    meshes: HashMap<usize, (Arc<Deformable>, Vec<Option<u32>>)>,
}

/// The most bytes that the buffer takes.
pub(super) fn bytes(poses: &PoseList, keys: &[StreamKey]) -> usize {
    let words = |rest: &Arc<Deformable>| {
        let vertices = rest.mesh.positions.len();
        let of_channel = |channel: Channel| {
            let offsets: usize = rest.targets.iter().map(|target| target.offsets(&channel.attribute).len()).sum();
            HEADER + channel.values.len() + vertices + 1 + offsets * (1 + channel.width)
        };
        let channels = keys.iter().filter_map(|key| Channel::of(rest, key));
        8 * vertices * rest.influences.len() + channels.map(of_channel).sum::<usize>()
    };
    4 * distinct(poses).into_values().map(words).sum::<usize>()
}

fn address(rest: &Arc<Deformable>) -> usize {
    Arc::as_ptr(rest).addr()
}

fn distinct(poses: &PoseList) -> HashMap<usize, &Arc<Deformable>> {
    poses.iter().flatten().map(|pose| (address(&pose.rest), &pose.rest)).collect()
}

impl Sources {
    pub fn buffer(&self) -> Option<&wgpu::Buffer> {
        self.buffer.get()
    }

    /// For each stream, where a mesh's channel starts, if it deforms.
    pub fn channels(&self, rest: &Arc<Deformable>) -> &[Option<u32>] {
        self.meshes.get(&address(rest)).map_or(&[], |(_, channels)| channels)
    }

    /// Uploads it all again, unless it has just these meshes and streams.
    pub fn update(&mut self, device: &Device, poses: &PoseList, keys: &[StreamKey]) -> Result<(), Diagnostic> {
        let wanted = distinct(poses);
        let has_meshes = wanted.len() == self.meshes.len() && wanted.keys().all(|key| self.meshes.contains_key(key));
        if has_meshes && self.keys == keys {
            return Ok(());
        }
        let mut words = Vec::new();
        let added = wanted.into_iter().map(|(key, rest)| (key, (Arc::clone(rest), add_mesh(&mut words, rest, keys))));
        let meshes = added.collect();
        self.buffer.reserve(
            device,
            "the scene's skins and morphs",
            4 * words.len() as u64,
            wgpu::BufferUsages::STORAGE,
        )?;
        self.buffer.write(device, 0, bytemuck::cast_slice(&words));
        (self.meshes, self.keys) = (meshes, keys.to_vec());
        Ok(())
    }
}

fn add_mesh(words: &mut Vec<u32>, rest: &Deformable, keys: &[StreamKey]) -> Vec<Option<u32>> {
    let influences = words.len();
    for vertex in 0..rest.mesh.positions.len() {
        for set in &rest.influences {
            words.extend(set.joints[vertex].into_iter().chain(set.weights[vertex].map(f32::to_bits)));
        }
    }
    let add = |key: &StreamKey| {
        let channel = Channel::of(rest, key)?;
        let values = words.len();
        words.extend_from_slice(bytemuck::cast_slice(channel.values));
        let (morphs, start) = (add_morphs(words, rest, &channel), words.len());
        let scalar = match key.scalar {
            Scalar::Float | Scalar::Half => 0,
            Scalar::Int => 1,
            Scalar::UInt | Scalar::Bool => 2,
        };
        let header: [_; HEADER] =
            [channel.kind as usize, channel.width, scalar, values, morphs, influences, rest.influences.len()];
        words.extend(header.map(|word| word as u32));
        Some(start as u32)
    };
    keys.iter().map(add).collect()
}

/// Adds an attribute's offsets, sorted by vertex, and then where each vertex's start. It gives the position of the
/// latter, or 0 if no target moves the attribute.
fn add_morphs(words: &mut Vec<u32>, rest: &Deformable, channel: &Channel) -> usize {
    let targets = (0..).zip(&rest.targets);
    let offsets = targets.flat_map(|(index, it)| it.offsets(&channel.attribute).iter().map(move |it| (index, it)));
    let mut offsets: Vec<(u32, _)> = offsets.collect();
    if offsets.is_empty() {
        return 0;
    }
    offsets.sort_by_key(|(_, offset)| offset.vertex);
    let first = words.len();
    for (target, offset) in &offsets {
        words.push(*target);
        words.extend_from_slice(bytemuck::cast_slice(&offset.by[..channel.width]));
    }
    let starts = words.len();
    let before = |vertex: usize| offsets.partition_point(|(_, offset)| (offset.vertex as usize) < vertex);
    words.extend((0..=rest.mesh.positions.len()).map(|vertex| (first + before(vertex) * (1 + channel.width)) as u32));
    starts
}

impl<'a> Channel<'a> {
    /// It is `None` if no pose changes this stream of the mesh.
    fn of(rest: &'a Deformable, key: &StreamKey) -> Option<Self> {
        let (kind, attribute) = match &key.source {
            AttributeSource::Position | AttributeSource::PreviousPosition => (Kind::Position, Attribute::Position),
            AttributeSource::Normal if rest.is_flat => (Kind::FlatNormal, Attribute::Position),
            AttributeSource::Normal => (Kind::Normal, Attribute::Normal),
            AttributeSource::Tangent => (Kind::Tangent, Attribute::Tangent),
            AttributeSource::Uv(set) => (Kind::Plain, Attribute::Uv(*set)),
            AttributeSource::Color => (Kind::Plain, Attribute::Color),
            AttributeSource::Extra(name) => {
                let name = rest.mesh.extra.keys().find(|known| plain_name(known) == *name)?;
                (Kind::Plain, Attribute::Extra(name.clone()))
            }
        };
        let values =
            if kind == Kind::FlatNormal { rest.mesh.positions.as_flattened() } else { key.numbers(&rest.mesh) };
        let is_moved = || rest.targets.iter().flat_map(|target| &target.moves).any(|(moved, _)| *moved == attribute);
        let deforms = !values.is_empty() && (kind != Kind::Plain || is_moved());
        deforms.then(|| Self { kind, attribute, values, width: key.width() })
    }
}
