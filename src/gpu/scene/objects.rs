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
/// The bytes of one move: the object, and its transform.
const MOVE_BYTES: usize = 68;
/// Marks a move that is also the object's previous place.
const NEW: u32 = 1 << 31;

#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub transform: Mat4,
    pub mesh: u32,
    pub material: u32,
    pub selected: bool,
    pub mirrored: bool,
}

/// How a scene's objects differ from the last one's.
#[derive(Default)]
pub(super) struct Change {
    pub moved: bool,
    /// A transform changed its handedness.
    pub mirrored: bool,
    /// A count changed, or an object's mesh, material or selection.
    pub restructured: bool,
}

#[derive(Default)]
pub(super) struct Objects {
    all: Vec<Placed>,
    /// The scene's numbers of objects, meshes and materials.
    counts: [usize; 3],
    /// Those that have moved since the last frame.
    moved: Vec<u32>,
    /// For each, whether it is in `moved`.
    has_moved: Vec<bool>,
    /// Those that moved in the last frame, whose previous matrix has to catch up.
    settling: Vec<u32>,
    /// How many of them the array holds. The rest are new.
    uploaded: usize,
    array: GrowingBuffer,
    moves: GrowingBuffer,
    group: Option<wgpu::BindGroup>,
}

/// The GPU memory of this many objects.
pub(super) fn bytes(count: usize) -> u64 {
    count as u64 * (u64::from(OBJECT_STRIDE) + MOVE_BYTES as u64)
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
        let mut fork =
            Self { all, moved, settling, has_moved: self.has_moved.clone(), counts: self.counts, ..Self::default() };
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

    /// A crowd that moves is bound by memory, so this reads each object once, and checks positions
    /// only when one of them is new.
    pub fn set(&mut self, scene: &Scene) -> Result<Change, Diagnostic> {
        let counts = [scene.objects.len(), scene.meshes.len(), scene.materials.len()];
        let mut change = Change { restructured: counts != self.counts, ..Change::default() };
        if change.restructured {
            check(scene)?;
            self.resize(counts);
        }
        for (index, (placed, object)) in self.all.iter_mut().zip(&scene.objects).enumerate() {
            if (object.mesh, object.material, object.selected)
                != (placed.mesh as usize, placed.material as usize, placed.selected)
            {
                if !std::mem::replace(&mut change.restructured, true) {
                    check(scene)?;
                }
                (placed.mesh, placed.material, placed.selected) =
                    (object.mesh as u32, object.material as u32, object.selected);
            }
            if placed.transform != object.transform {
                (placed.transform, change.moved) = (object.transform, true);
                change.mirrored |=
                    std::mem::replace(&mut placed.mirrored, is_mirrored(&object.transform)) != placed.mirrored;
                if !std::mem::replace(&mut self.has_moved[index], true) {
                    self.moved.push(index as u32);
                }
            }
        }
        Ok(change)
    }

    fn resize(&mut self, counts @ [count, ..]: [usize; 3]) {
        self.counts = counts;
        self.all
            .resize(count, Placed { transform: Mat4::ZERO, mesh: 0, material: 0, selected: false, mirrored: false });
        self.has_moved.resize(count, false);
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
        if self.moves.reserve(gpu, LABEL, 4 + count * MOVE_BYTES as u64, usage)? {
            self.group = None;
        }
        Ok(())
    }

    pub fn encode(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder) {
        let count = self.upload_moves(gpu);
        let (Some(array), Some(moves), 1..) = (self.array.get(), self.moves.get(), count) else { return };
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

    /// Uploads this frame's moves, one at most for each object, and counts them.
    fn upload_moves(&mut self, gpu: &Gpu) -> u32 {
        let Self { all, moved, has_moved, settling, .. } = self;
        let uploaded = std::mem::replace(&mut self.uploaded, all.len()) as u32;
        settling.retain(|&index| index < uploaded && !has_moved[index as usize]);
        moved.retain(|&index| std::mem::take(&mut has_moved[index as usize]) && index < uploaded);
        let new = uploaded..all.len() as u32;
        let count = moved.len() + settling.len() + new.len();
        if let Some(buffer) = self.moves.get().filter(|_| count > 0) {
            gpu.write_buffer_with(buffer, 4 + count * MOVE_BYTES, |bytes| {
                let (mut header, list) = bytes.split_at(4);
                header.copy_from_slice(&(count as u32).to_le_bytes());
                let objects = moved.iter().chain(&*settling).copied().chain(new.map(|index| index | NEW));
                list.into_chunks().0.write_iter(objects.map(|object| one_move(object, &all[(object & !NEW) as usize])));
            });
        }
        std::mem::swap(moved, settling);
        moved.clear();
        count as u32
    }
}

fn one_move(object: u32, placed: &Placed) -> [u8; MOVE_BYTES] {
    let mut bytes = [0; MOVE_BYTES];
    bytes[..4].copy_from_slice(&object.to_le_bytes());
    bytes[4..].copy_from_slice(bytemuck::bytes_of(&placed.transform));
    bytes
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
