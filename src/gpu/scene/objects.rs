//! The object array. A frame uploads one list of the transforms that changed, however scattered
//! they are, and the GPU derives previous and normal matrices from it.

use glam::Mat4;
use wgpu::BufferUsages;

use super::growing::GrowingBuffer;
use super::variant::is_mirrored;
use crate::gpu::{Gpu, utility};
use crate::scene::Scene;
use crate::shader::wgsl::OBJECT_STRIDE;
use crate::source::Diagnostic;

const LABEL: &str = "the scene's objects";
const WORKGROUP: u32 = 256;
/// The words of one move: the object, and its transform.
const MOVE_WORDS: usize = 17;
/// Marks a move that is also the object's previous place.
const NEW: u32 = 1 << 31;

#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub transform: Mat4,
    pub mesh: u32,
    pub material: u32,
    pub selected: bool,
    pub mirrored: bool,
    /// Whether it is in [`Objects::moved`].
    has_moved: bool,
}

/// How a scene's objects differ from the last one's.
#[derive(Default)]
pub(super) struct Change {
    pub moved: bool,
    /// Something changed that objects are sorted by.
    pub restructured: bool,
}

#[derive(Default)]
pub(super) struct Objects {
    all: Vec<Placed>,
    /// Those that have moved since the last frame.
    moved: Vec<u32>,
    /// Those that moved in the last frame, whose previous matrix has to catch up.
    settling: Vec<u32>,
    /// How many of them the array holds. The rest are new.
    uploaded: usize,
    array: GrowingBuffer,
    moves: GrowingBuffer,
    group: Option<wgpu::BindGroup>,
    words: Vec<u32>,
}

/// The GPU memory of this many objects.
pub(super) fn bytes(count: usize) -> u64 {
    count as u64 * (u64::from(OBJECT_STRIDE) + 4 * MOVE_WORDS as u64)
}

impl Objects {
    pub fn all(&self) -> &[Placed] {
        &self.all
    }

    pub fn moved(&self) -> &[u32] {
        &self.moved
    }

    pub fn array(&self) -> Option<&wgpu::Buffer> {
        self.array.get()
    }

    /// The array is copied too, since only it holds the previous matrices.
    pub fn fork(&self, gpu: &Gpu) -> Result<Self, Diagnostic> {
        let (all, moved, settling) = (self.all.clone(), self.moved.clone(), self.settling.clone());
        let mut fork = Self { all, moved, settling, ..Self::default() };
        if let Some(array) = self.array() {
            fork.reserve(gpu)?;
            fork.uploaded = self.uploaded;
            let size = self.uploaded as u64 * u64::from(OBJECT_STRIDE);
            gpu.run(LABEL, |encoder| fork.array().map(|copy| encoder.copy_buffer_to_buffer(array, 0, copy, 0, size)))?;
        }
        Ok(fork)
    }

    pub fn forget_motion(&mut self) {
        self.uploaded = 0;
    }

    pub fn set(&mut self, scene: &Scene) -> Result<Change, Diagnostic> {
        check(scene)?;
        let mut change = Change { moved: false, restructured: self.all.len() != scene.objects.len() };
        if change.restructured {
            self.resize(scene.objects.len());
        }
        for (index, (placed, object)) in (0..).zip(self.all.iter_mut().zip(&scene.objects)) {
            let key = (object.mesh as u32, object.material as u32, object.selected);
            if key != (placed.mesh, placed.material, placed.selected) {
                (placed.mesh, placed.material, placed.selected) = key;
                change.restructured = true;
            }
            if placed.transform != object.transform {
                let mirrored = is_mirrored(&object.transform);
                change = Change { moved: true, restructured: change.restructured || mirrored != placed.mirrored };
                (placed.transform, placed.mirrored) = (object.transform, mirrored);
                if !std::mem::replace(&mut placed.has_moved, true) {
                    self.moved.push(index);
                }
            }
        }
        Ok(change)
    }

    fn resize(&mut self, count: usize) {
        let unplaced =
            Placed { transform: Mat4::ZERO, mesh: 0, material: 0, selected: false, mirrored: false, has_moved: false };
        self.all.resize(count, unplaced);
        self.uploaded = self.uploaded.min(count);
        self.moved.retain(|&index| (index as usize) < count);
        self.settling.retain(|&index| (index as usize) < count);
    }

    /// Makes room for every object to move at once.
    pub fn reserve(&mut self, gpu: &Gpu) -> Result<(), Diagnostic> {
        let (count, usage) = (self.all.len() as u64, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        if self.array.reserve(gpu, LABEL, count * u64::from(OBJECT_STRIDE), usage)? {
            (self.uploaded, self.group) = (0, None);
        }
        if self.moves.reserve(gpu, LABEL, 4 + count * 4 * MOVE_WORDS as u64, usage)? {
            self.group = None;
        }
        Ok(())
    }

    pub fn encode(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder) {
        let count = self.list_moves();
        let (Some(array), Some(moves), 1..) = (self.array.get(), self.moves.get(), count) else { return };
        gpu.write_buffer(moves, 0, bytemuck::cast_slice(&self.words));
        let build = || utility::compute_pipeline(gpu, &utility::module(gpu, include_str!("objects.wgsl")), "place");
        let pipeline = gpu.0.utilities.place_objects.get_or_init(build);
        let group = self.group.get_or_insert_with(|| {
            let resources = [(0, moves.as_entire_binding()), (1, array.as_entire_binding())];
            gpu.create_bind_group("objects", &pipeline.get_bind_group_layout(0), resources)
        });
        let mut pass =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("objects"), timestamp_writes: None });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &*group, &[]);
        pass.dispatch_workgroups(count.div_ceil(WORKGROUP), 1, 1);
    }

    /// Fills `words` with this frame's moves, one at most for each object, and counts them.
    fn list_moves(&mut self) -> u32 {
        let Self { all, moved, settling, words, .. } = self;
        let uploaded = std::mem::replace(&mut self.uploaded, all.len()) as u32;
        moved.retain(|&index| {
            all[index as usize].has_moved = index < uploaded;
            index < uploaded
        });
        settling.retain(|&index| index < uploaded && !all[index as usize].has_moved);
        words.clear();
        words.push(0);
        let new = (uploaded..all.len() as u32).map(|index| index | NEW);
        for object in moved.iter().chain(&*settling).copied().chain(new) {
            let placed = &mut all[(object & !NEW) as usize];
            placed.has_moved = false;
            words.push(object);
            words.extend_from_slice(bytemuck::cast_ref::<_, [u32; 16]>(&placed.transform));
        }
        std::mem::swap(moved, settling);
        moved.clear();
        words[0] = (words.len() / MOVE_WORDS) as u32;
        words[0]
    }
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
    Err(Diagnostic::error(format!(
        "object {index} of the scene uses {kind} {position}, but the scene has only {count}"
    )))
}
