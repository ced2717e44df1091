//! Skins and morphs. Ahead of a frame's passes, a compute pass writes the deformed vertices over each posed mesh's
//! stretch of the streams, so every mesh pass reads plain vertex inputs. A frame uploads only joints and weights.
//!
//! `previousPosition` is the same work with the last frame's joints and weights. So the poses are all the history
//! there is, and a copy of the scene needs nothing from the GPU.

mod sources;

use std::ops::Range;
use std::sync::Arc;

use wgpu::BufferUsages;

use self::sources::Sources;
use super::growing::GrowingBuffer;
use super::streams::Streams;
use crate::gpu::device::{Device, utility};
use crate::gpu::pipeline::{AttributeSource, BoundResource, StreamKey};
use crate::scene::{Attribute, Mesh, PosedMesh, Scene};
use crate::shader::wgsl::WORKGROUPS_AN_AXIS;
use crate::source::Diagnostic;

const LABEL: &str = "the scene's poses";
const WORKGROUP: u32 = 64;
/// A stream is bound from a multiple of this many vertices, which suits every device's alignment.
const ALIGNMENT: usize = 64;

/// For each mesh, its pose if it has one. It is empty if no mesh has.
type PoseList = Vec<Option<Arc<PosedMesh>>>;

/// The work on one attribute of one mesh. `poses.wgsl` says what the fields mean.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Job {
    first_thread: u32,
    first_word: u32,
    channel: u32,
    palette: u32,
    joints: u32,
    first_weight: u32,
    weights: u32,
    clamps: u32,
}

#[derive(Default)]
pub(super) struct Poses {
    current: PoseList,
    /// Those of the last frame, and of the one before it.
    earlier: [PoseList; 2],
    /// Whether the streams hold what the last frame wrote to them.
    is_applied: bool,
    /// Set where the device cannot bind all that the compute pass needs.
    is_on_cpu: bool,
    sources: Sources,
    /// The joints and weights of the next frame's jobs.
    values: GrowingBuffer,
    /// One for each stream.
    work: Vec<Work>,
}

#[derive(Default)]
struct Work {
    jobs: GrowingBuffer,
    threads: u32,
    group: Option<wgpu::BindGroup>,
}

impl Poses {
    pub fn of(&self, mesh: usize) -> Option<&Arc<PosedMesh>> {
        at(&self.current, mesh)
    }

    /// Takes on a scene's poses, and says whether they differ.
    pub fn set(&mut self, scene: &Scene, streams: &mut Streams) -> bool {
        let meshes = 0..scene.meshes.len().max(self.current.len());
        if meshes.clone().all(|mesh| is_same(scene.pose_of(mesh), self.of(mesh))) {
            return false;
        }
        if meshes.clone().any(|mesh| scene.pose_of(mesh).is_some() != self.of(mesh).is_some()) {
            // A mesh that has lost its pose may be the very one that its stretches were filled from.
            streams.forget_contents();
        } else if self.is_on_cpu {
            streams.invalidate();
        }
        self.current = (0..scene.meshes.len()).map(|mesh| scene.pose_of(mesh).cloned()).collect();
        if self.current.iter().all(Option::is_none) {
            *self = Self::default();
        }
        true
    }

    /// The same poses and history, with no buffers.
    pub fn fork(&self) -> Self {
        Self { current: self.current.clone(), earlier: self.earlier.clone(), ..Self::default() }
    }

    pub fn forget_motion(&mut self) {
        (self.earlier, self.is_applied) = Default::default();
    }

    /// The GPU memory that it takes, besides the streams.
    pub fn bytes(&self, keys: &[StreamKey]) -> u64 {
        let each = |pose: &Arc<PosedMesh>| 2 * 16 * vectors(pose) + keys.len() * size_of::<Job>();
        (self.current.iter().flatten().map(each).sum::<usize>() + sources::bytes(&self.current, keys)) as u64
    }

    /// Brings the streams up to date for one frame, but for what [`Poses::encode`] then records. `meshes` are at rest.
    pub fn upload(&mut self, device: &Device, meshes: &[Arc<Mesh>], streams: &mut Streams) -> Result<(), Diagnostic> {
        if self.current.is_empty() {
            return streams.upload(device, meshes);
        }
        if !streams.is_current() {
            let fits = self.fits(device, meshes, &streams.keys());
            if std::mem::replace(&mut self.is_on_cpu, !fits) == fits {
                streams.forget_contents();
            }
            self.work.iter_mut().for_each(|work| (work.threads, work.group) = (0, None));
            if self.is_on_cpu {
                let deformed = |(index, mesh)| Arc::clone(self.of(index).map_or(mesh, |pose| pose.mesh()));
                return streams.upload(device, &Vec::from_iter(meshes.iter().enumerate().map(deformed)));
            }
            self.is_applied = false;
            self.sources.update(device, &self.current, &streams.keys())?;
            streams.upload(device, meshes)?;
        }
        if self.is_on_cpu { Ok(()) } else { self.stage(device, streams) }
    }

    /// Whether the device can bind each buffer of the compute pass.
    fn fits(&self, device: &Device, meshes: &[Arc<Mesh>], keys: &[StreamKey]) -> bool {
        let vertices: usize = meshes[self.posed_meshes()].iter().map(|mesh| mesh.positions.len()).sum();
        let widest = keys.iter().map(StreamKey::width).max().unwrap_or(0);
        // The shader counts words in 32 bits.
        let limit = device.capabilities.buffer_bytes.min(u32::MAX.into());
        self.bytes(keys) <= limit && (4 * widest * (vertices + ALIGNMENT)) as u64 <= limit
    }

    /// From the first posed mesh to the last.
    fn posed_meshes(&self) -> Range<usize> {
        let first = self.current.iter().position(Option::is_some).unwrap_or(0);
        first..self.current.iter().rposition(Option::is_some).map_or(0, |last| last + 1)
    }

    /// Uploads the next frame's jobs. It may be done again, if that frame is never recorded.
    fn stage(&mut self, device: &Device, streams: &Streams) -> Result<(), Diagnostic> {
        let (keys, meshes) = (streams.keys(), self.posed_meshes());
        let first_vertex = streams.places[meshes.start].vertices.start / ALIGNMENT * ALIGNMENT;
        let vertices = first_vertex..streams.places[meshes.end - 1].vertices.end;
        let is_previous = |key: &StreamKey| key.source == AttributeSource::PreviousPosition;
        let stale = [false, true].map(|previous| {
            if keys.iter().any(|key| is_previous(key) == previous) { self.stale(previous) } else { Vec::new() }
        });
        if self.upload_values(device, stale.iter().flatten().map(|(_, pose)| &**pose))? {
            self.work.iter_mut().for_each(|work| work.group = None);
        }

        self.work.resize_with(keys.len(), Work::default);
        let (mut jobs, mut next_vector) = (vec![Vec::new(); keys.len()], 0);
        self.work.iter_mut().for_each(|work| work.threads = 0);
        for (previous, stale) in [false, true].into_iter().zip(&stale) {
            for (mesh, pose) in stale {
                let (place, channels) = (&streams.places[*mesh].vertices, self.sources.channels(&pose.rest));
                for (stream, key) in keys.iter().enumerate().filter(|(_, key)| is_previous(key) == previous) {
                    let Some(&Some(channel)) = channels.get(stream) else { continue };
                    jobs[stream].push(Job {
                        first_thread: self.work[stream].threads,
                        first_word: ((place.start - first_vertex) * key.width()) as u32,
                        channel,
                        palette: next_vector as u32,
                        joints: pose.palette.len() as u32,
                        first_weight: 4 * (next_vector + 4 * pose.palette.len()) as u32,
                        weights: pose.weights.len() as u32,
                        clamps: u32::from(key.source == AttributeSource::Color && morphs_colors(pose)),
                    });
                    self.work[stream].threads += place.len() as u32;
                }
                next_vector += vectors(pose);
            }
        }
        for (stream, jobs) in jobs.iter().enumerate().filter(|(_, jobs)| !jobs.is_empty()) {
            let bytes = 4 * keys[stream].width();
            let output = streams.vertex_buffer(stream).cloned();
            let output = output.map(|it| BoundResource::Buffer(it, Some(vertices.start * bytes..vertices.end * bytes)));
            self.upload_jobs(device, stream, jobs, output)?;
        }
        Ok(())
    }

    /// The meshes whose streams do not hold the pose that they need, each with that pose.
    fn stale(&self, previous: bool) -> Vec<(usize, Arc<PosedMesh>)> {
        let posed = self.current.iter().enumerate().filter_map(|(mesh, pose)| Some((mesh, pose.as_ref()?)));
        let stale = posed.filter_map(|(mesh, current)| {
            let last = at(&self.earlier[0], mesh).filter(|last| previous && Arc::ptr_eq(&last.rest, &current.rest));
            let (needed, held) = (last.unwrap_or(current), at(&self.earlier[usize::from(previous)], mesh));
            (!self.is_applied || !is_same(Some(needed), held)).then(|| (mesh, Arc::clone(needed)))
        });
        stale.collect()
    }

    /// Writes each pose's joints and then its weights, and says whether that took a new buffer.
    fn upload_values<'a>(
        &mut self,
        device: &Device,
        poses: impl Iterator<Item = &'a PosedMesh> + Clone,
    ) -> Result<bool, Diagnostic> {
        let size = 16 * poses.clone().map(vectors).sum::<usize>();
        let room = 2 * 16 * self.current.iter().flatten().map(|pose| vectors(pose)).sum::<usize>();
        let is_new = self.values.reserve(device, LABEL, room.max(size) as u64, BufferUsages::STORAGE)?;
        if let Some(buffer) = self.values.get() {
            device.write_buffer_with(buffer, size, |mut bytes| {
                let mut append = |more: &[u8]| bytes.split_off(..more.len()).map(|mut next| next.copy_from_slice(more));
                for PosedMesh { palette, weights, .. } in poses {
                    append(bytemuck::cast_slice(palette));
                    append(bytemuck::cast_slice(weights));
                    append(&[0; 12][..4 * (weights.len().next_multiple_of(4) - weights.len())]);
                }
            });
        }
        Ok(is_new)
    }

    fn upload_jobs(
        &mut self,
        device: &Device,
        stream: usize,
        jobs: &[Job],
        output: Option<BoundResource>,
    ) -> Result<(), Diagnostic> {
        let (room, work) = (8 + self.posed_meshes().len() * size_of::<Job>(), &mut self.work[stream]);
        if work.jobs.reserve(device, LABEL, room as u64, BufferUsages::STORAGE)? {
            work.group = None;
        }
        let header = [work.threads, jobs.len() as u32];
        work.jobs.write(device, 0, &[bytemuck::cast_slice::<_, u8>(&header), bytemuck::cast_slice(jobs)].concat());
        if work.group.is_none() {
            let inputs = [work.jobs.get(), self.sources.buffer(), self.values.get()].into_iter().flatten();
            let resources = inputs.map(wgpu::Buffer::as_entire_binding).chain(output.iter().map(|it| it.as_binding()));
            let layout = pipeline(device).get_bind_group_layout(0);
            work.group = Some(device.create_bind_group(LABEL, &layout, (0..).zip(resources)));
        }
        Ok(())
    }

    /// Whether [`Poses::encode`] has anything to record.
    pub fn has_work(&self) -> bool {
        self.work.iter().any(|work| work.threads > 0)
    }

    /// Records what was staged, and makes these poses the last frame's.
    pub fn encode(
        &mut self,
        device: &Device,
        encoder: &mut wgpu::CommandEncoder,
        timestamp_writes: Option<wgpu::ComputePassTimestampWrites<'_>>,
    ) {
        self.earlier.swap(0, 1);
        self.earlier[0].clone_from(&self.current);
        self.is_applied = true;
        if !self.has_work() {
            return;
        }
        let mut pass =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("poses"), timestamp_writes });
        pass.set_pipeline(pipeline(device));
        for work in self.work.iter_mut().filter(|work| work.threads > 0) {
            let workgroups = std::mem::take(&mut work.threads).div_ceil(WORKGROUP);
            let rows = workgroups.div_ceil(WORKGROUPS_AN_AXIS);
            pass.set_bind_group(0, work.group.as_ref(), &[]);
            pass.dispatch_workgroups(workgroups.div_ceil(rows), rows, 1);
        }
    }
}

fn pipeline(device: &Device) -> &wgpu::ComputePipeline {
    let build = || utility::compute_pipeline(device, &utility::module(device, include_str!("poses.wgsl")), "deform");
    device.utilities.deform_meshes.get_or_init(build)
}

fn at(poses: &PoseList, mesh: usize) -> Option<&Arc<PosedMesh>> {
    poses.get(mesh)?.as_ref()
}

fn is_same(a: Option<&Arc<PosedMesh>>, b: Option<&Arc<PosedMesh>>) -> bool {
    a.map(Arc::as_ptr) == b.map(Arc::as_ptr)
}

/// How many `vec4f`s its joints and weights take.
fn vectors(pose: &PosedMesh) -> usize {
    4 * pose.palette.len() + pose.weights.len().div_ceil(4)
}

fn morphs_colors(pose: &PosedMesh) -> bool {
    let mut targets = pose.rest.targets.iter().zip(&pose.weights);
    targets.any(|(target, &weight)| weight != 0.0 && target.moves.iter().any(|(moved, _)| *moved == Attribute::Color))
}
