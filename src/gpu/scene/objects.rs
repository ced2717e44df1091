//! The object array. A frame uploads one list of the transforms that changed, however scattered
//! they are, and the GPU derives previous and normal matrices from it.

#[cfg(feature = "viewer")]
pub(super) mod snapshot;

use std::ops::Range;

use glam::Mat4;
use rayon::prelude::*;
use wgpu::BufferUsages;

use super::growing::GrowingBuffer;
use super::runs;
use super::runs::Runs;
use crate::gpu::device::{Device, utility};
use crate::gpu::pipeline::is_mirrored;
use crate::scene::{Object, Scene};
use crate::shader::wgsl::OBJECT_STRIDE;
use crate::source::{Code, Diagnostic};

const LABEL: &str = "the scene's objects";
const WORKGROUP: u32 = 256;
/// The bytes of the list's header, and of each of its runs. `objects.wgsl` has the layout.
const WORD: usize = 8;
/// The most that one object adds to the list.
const MOVE_BYTES: usize = WORD + size_of::<Mat4>();
/// Marks a run whose transforms are also its objects' previous ones.
const NEW: u32 = 1 << 31;
/// Enough objects to be worth waking another thread for. One core alone cannot use all of the memory's speed.
const THREAD_SHARE: usize = 1 << 14;

/// All of an object but its transform.
#[derive(Clone, Copy, Default)]
pub(super) struct Placed {
    pub mesh: u32,
    pub material: u32,
    pub selected: bool,
    pub hidden: bool,
}

/// How a scene's objects differ from the last one's.
#[derive(Default)]
pub(super) struct Change {
    pub moved: bool,
    /// A count changed, or an object's mesh, material, selection or hiding.
    pub restructured: bool,
}

#[derive(Default)]
pub(super) struct Objects {
    pub placed: Vec<Placed>,
    pub transforms: Vec<Mat4>,
    /// Whether each was mirrored at the last [`Objects::stage`].
    pub mirrored: Vec<bool>,
    /// The scene's numbers of objects, meshes and materials.
    counts: [usize; 3],
    /// The objects that have moved since the last frame.
    pub moved: Runs,
    /// The objects that moved in the last frame. Their previous matrix has to catch up in this one.
    settling: Runs,
    /// How many objects the array on the GPU holds. The rest are new.
    uploaded: u32,
    /// How many transforms are in `moves`, waiting for a frame.
    staged: u32,
    array: GrowingBuffer,
    moves: GrowingBuffer,
    /// Each object's material, which the array takes along with its transform.
    materials: GrowingBuffer,
    has_materials: bool,
    group: Option<wgpu::BindGroup>,
}

/// The GPU memory of this many objects.
pub(super) fn bytes(count: usize) -> u64 {
    count as u64 * (u64::from(OBJECT_STRIDE) + MOVE_BYTES as u64 + 4)
}

impl Objects {
    fn count(&self) -> u32 {
        self.placed.len() as u32
    }

    pub fn array(&self) -> Option<&wgpu::Buffer> {
        self.array.get()
    }

    /// The same objects, none of which has been uploaded.
    pub fn without_buffers(&self) -> Self {
        let (placed, transforms) = (self.placed.clone(), self.transforms.clone());
        let (moved, settling) = (self.moved.clone(), self.settling.clone());
        Self {
            placed,
            transforms,
            mirrored: self.mirrored.clone(),
            moved,
            settling,
            counts: self.counts,
            ..Self::default()
        }
    }

    /// The array is copied too, since only it holds the previous matrices.
    pub fn fork(&self, device: &Device) -> Result<Self, Diagnostic> {
        let mut fork = self.without_buffers();
        if let Some(array) = self.array() {
            fork.reserve(device)?;
            fork.uploaded = self.uploaded;
            let size = u64::from(self.uploaded) * u64::from(OBJECT_STRIDE);
            device.run(LABEL, |encoder| {
                fork.array().map(|copy| encoder.copy_buffer_to_buffer(array, 0, copy, 0, size))
            })?;
        }
        Ok(fork)
    }

    pub fn forget_motion(&mut self) {
        self.uploaded = 0;
    }

    /// Takes on a scene's objects. Moving a crowd is limited by memory speed, so this reads each object once, and
    /// checks the indices of meshes and materials only if one has changed.
    pub fn set(&mut self, scene: &Scene) -> Result<Change, Diagnostic> {
        let counts = [scene.objects.len(), scene.meshes.len(), scene.materials.len()];
        let mut change = Change { restructured: counts != self.counts, moved: false };
        if change.restructured {
            check(scene)?;
            self.resize(counts);
        }
        let given = scene.objects.par_chunks(THREAD_SHARE).zip(self.placed.par_chunks(THREAD_SHARE));
        let shares = given.zip(self.transforms.par_chunks_mut(THREAD_SHARE)).enumerate();
        let found: Vec<_> = shares
            .map(|(share, ((objects, placed), transforms))| {
                take_transforms(share * THREAD_SHARE, objects, placed, transforms)
            })
            .collect();
        let is_placed_alike = found.iter().all(|(_, is_placed_alike)| *is_placed_alike);
        for moved in found.into_iter().flat_map(|(moved, _)| moved) {
            runs::extend(&mut self.moved, moved);
            change.moved = true;
        }
        runs::tidy(&mut self.moved, counts[0] as u32);
        if !is_placed_alike {
            check(scene)?;
            change.restructured = true;
            for (placed, object) in self.placed.iter_mut().zip(&scene.objects) {
                self.has_materials &= placed.material as usize == object.material;
                (placed.mesh, placed.material, placed.selected, placed.hidden) =
                    (object.mesh as u32, object.material as u32, object.selected, object.hidden);
            }
        }
        Ok(change)
    }

    /// Lends some transforms out, and counts them all as moved.
    pub fn transforms_mut(&mut self, objects: Range<usize>) -> Option<&mut [Mat4]> {
        let (count, transforms) = (self.count(), self.transforms.get_mut(objects.clone())?);
        runs::extend(&mut self.moved, objects.start as u32..objects.end as u32);
        // Only a frame that draws meshes empties the list.
        if self.moved.len() > 2 * count as usize {
            runs::tidy(&mut self.moved, count);
        }
        Some(transforms)
    }

    fn resize(&mut self, counts @ [count, ..]: [usize; 3]) {
        self.has_materials &= count <= self.placed.len();
        self.counts = counts;
        self.placed.resize(count, Placed::default());
        self.transforms.resize(count, Mat4::ZERO);
        self.mirrored.resize(count, false);
        self.uploaded = self.uploaded.min(self.count());
    }

    /// Makes room for every object to move at once.
    pub fn reserve(&mut self, device: &Device) -> Result<(), Diagnostic> {
        let (count, usage) = (self.placed.len(), BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        if self.array.reserve(device, LABEL, count as u64 * u64::from(OBJECT_STRIDE), usage)? {
            (self.uploaded, self.group) = (0, None);
        }
        if self.moves.reserve(device, LABEL, (WORD + count * MOVE_BYTES) as u64, usage)? {
            self.group = None;
        }
        if self.materials.reserve(device, LABEL, 4 * count as u64, usage)? {
            (self.has_materials, self.group) = (false, None);
        }
        Ok(())
    }

    /// Uploads the next frame's moves, and says whether any of them changed an object's handedness.
    /// It may be done again, if that frame is never recorded.
    pub fn stage(&mut self, device: &Device) -> bool {
        let mut list = [&self.moved[..], &self.settling].concat();
        if !self.has_materials {
            let materials: Vec<_> = self.placed.iter().map(|placed| placed.material).collect();
            self.materials.write(device, 0, bytemuck::cast_slice(&materials));
            list.push(0..self.count());
        }
        runs::tidy(&mut list, self.uploaded);
        list.extend(Some(self.uploaded..self.count()).filter(|new| !new.is_empty()));
        self.staged = list.iter().map(|run| run.end - run.start).sum();
        let Some(buffer) = self.moves.get().filter(|_| self.staged > 0) else { return false };

        let mut words = vec![[self.staged, list.len() as u32]];
        words.extend(list.iter().scan(0, |listed, run| {
            let first = if run.start < self.uploaded { run.start } else { run.start | NEW };
            Some([std::mem::replace(listed, *listed + run.end - run.start), first])
        }));
        let mut turned = false;
        device.write_buffer_with(buffer, words.len() * WORD + self.staged as usize * size_of::<Mat4>(), |bytes| {
            let (mut header, rest) = bytes.split_at(words.len() * WORD);
            header.copy_from_slice(bytemuck::cast_slice(&words));
            let (mut matrices, _) = rest.into_chunks::<{ size_of::<Mat4>() }>();
            for run in list.iter().map(|run| run.start as usize..run.end as usize) {
                let Some(places) = matrices.split_off(..run.len()) else { return };
                // Each is tested as it is copied, since the copy mostly waits for memory.
                let objects = self.transforms[run.clone()].iter().zip(&mut self.mirrored[run]);
                places.write_iter(objects.map(|(transform, mirrored)| {
                    if is_mirrored(transform) != *mirrored {
                        (*mirrored, turned) = (!*mirrored, true);
                    }
                    bytemuck::cast(*transform)
                }));
            }
        });
        turned
    }

    /// Records the expansion of what was staged.
    pub fn encode(&mut self, device: &Device, encoder: &mut wgpu::CommandEncoder) {
        let count = std::mem::take(&mut self.staged);
        runs::tidy(&mut self.moved, self.uploaded);
        std::mem::swap(&mut self.moved, &mut self.settling);
        self.moved.clear();
        (self.uploaded, self.has_materials) = (self.count(), true);
        let buffers = [&self.moves, &self.array, &self.materials].map(GrowingBuffer::get);
        let ([Some(moves), Some(array), Some(materials)], 1..) = (buffers, count) else { return };
        let build =
            || utility::compute_pipeline(device, &utility::module(device, include_str!("objects.wgsl")), "place");
        let pipeline = device.utilities.place_objects.get_or_init(build);
        let group = self.group.get_or_insert_with(|| {
            let resources = (0..).zip([moves, array, materials].map(wgpu::Buffer::as_entire_binding));
            device.create_bind_group("objects", &pipeline.get_bind_group_layout(0), resources)
        });
        let mut pass =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("objects"), timestamp_writes: None });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &*group, &[]);
        pass.dispatch_workgroups(count.div_ceil(WORKGROUP), 1, 1);
    }
}

/// Copies the transforms of some objects, which are numbered from `first`. Gives those that have moved, and whether all
/// are placed as they were.
fn take_transforms(first: usize, objects: &[Object], placed: &[Placed], transforms: &mut [Mat4]) -> (Runs, bool) {
    let (mut moved, mut is_placed_alike) = (Runs::new(), true);
    for (index, ((object, placed), transform)) in (first as u32..).zip(objects.iter().zip(placed).zip(transforms)) {
        is_placed_alike &= (object.mesh, object.material, object.selected, object.hidden)
            == (placed.mesh as usize, placed.material as usize, placed.selected, placed.hidden);
        if *transform != object.transform {
            *transform = object.transform;
            runs::extend(&mut moved, index..index + 1);
        }
    }
    (moved, is_placed_alike)
}

fn check(scene: &Scene) -> Result<(), Diagnostic> {
    let (meshes, materials) = (scene.meshes.len(), scene.materials.len());
    let Some(index) = scene.objects.iter().position(|object| object.mesh >= meshes || object.material >= materials)
    else {
        return Ok(());
    };
    let object = &scene.objects[index];
    let (kind, position, count) =
        if object.mesh >= meshes { ("mesh", object.mesh, meshes) } else { ("material", object.material, materials) };
    Err(Diagnostic::error(
        Code::Model,
        format!("object {index} of the scene uses {kind} {position}, but the scene has only {count}"),
    ))
}
