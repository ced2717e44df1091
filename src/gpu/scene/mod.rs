//! A scene on the GPU.
//!
//! Meshes share one buffer for each attribute, and objects one array. Objects are sorted by state,
//! material and mesh, so that each run of equal ones is a single instanced command, and all the commands
//! with one pipeline and one set of textures are a single draw. A per-instance vertex input, which lists
//! the objects that survive culling, indexes the array.

mod bounds;
mod camera;
mod choice;
mod commands;
mod draw;
mod frustum;
mod growing;
mod lists;
mod materials;
mod nearest;
mod needs;
mod objects;
mod order;
mod planes;
mod poses;
mod runs;
#[cfg(feature = "viewer")]
pub(super) mod snapshot;
mod streams;
pub(super) mod tables;
mod visibility;

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec3, Mat4};

pub(super) use camera::Camera;
pub use draw::Drawn;
pub(super) use draw::MeshPass;
pub(super) use lists::DrawLists;
pub(super) use needs::{SceneNeeds, ShaderNeeds};

use self::materials::MaterialGroups;
use self::nearest::RunBoxes;
use self::objects::Objects;
use self::order::Order;
use self::planes::Fitted;
use self::poses::Poses;
use self::streams::Streams;
use self::tables::SceneTables;
use super::device::{Device, unique};
use super::memory::images::{ImageCache, image_bytes};
use super::pipeline::{Coverage, Variant};
use crate::scene::{Material, Mesh, Scene, Sphere};
use crate::source::Diagnostic;

/// The renderer's copy of a scene, and the buffers made from it.
#[derive(Default)]
pub(super) struct GpuScene {
    /// Those that have a pose are at rest.
    meshes: Vec<Arc<Mesh>>,
    poses: Poses,
    materials: Vec<Material>,
    /// For each material, the first that has the same textures.
    leaders: Vec<u32>,
    bounds: Sphere,
    origin: DVec3,
    fitted: Option<Fitted>,
    run_boxes: RunBoxes,
    objects: Objects,
    order: Order,
    streams: Streams,
    tables: SceneTables,
    /// One for each of [`SceneNeeds::materials`].
    groups: Vec<MaterialGroups>,
    /// Changes with anything that could change a picture.
    revision: u64,
    /// Changes with anything that could call for other memory, pipelines or draws.
    structure: u64,
    /// Whether `order` is up to date. If not, the next frame that draws meshes sorts the objects.
    is_sorted: bool,
    /// Whether the installed plan has a mesh pass.
    is_drawn: bool,
    materials_are_current: bool,
}

impl GpuScene {
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn structure(&self) -> u64 {
        self.structure
    }

    pub fn bounds(&self) -> Sphere {
        self.bounds
    }

    pub fn origin(&self) -> DVec3 {
        self.origin
    }

    /// A mesh in its present shape. The `Arc` changes exactly when the shape does.
    fn posed_mesh(&self, mesh: usize) -> &Arc<Mesh> {
        self.poses.of(mesh).map_or(&self.meshes[mesh], |pose| pose.mesh())
    }

    /// A sphere around a mesh in its present shape, in model space.
    fn mesh_bounds(&self, mesh: usize) -> Sphere {
        self.poses.of(mesh).map_or(self.meshes[mesh].bounds, |pose| pose.bounds)
    }

    pub fn object_array(&self) -> Option<&wgpu::Buffer> {
        self.objects.array()
    }

    /// The pipeline variants that its objects need.
    pub fn variants(&self) -> Vec<Variant> {
        self.order.variants()
    }

    /// Takes on a scene, noting what differs. On an error, at most some transforms are taken.
    pub fn set(&mut self, scene: &Scene) -> Result<(), Diagnostic> {
        let objects = self.objects.set(scene).inspect_err(|_| self.revision = unique())?;
        let at_rest = |(index, listed)| scene.pose_of(index).map_or(listed, |pose| &pose.rest.mesh);
        let meshes = scene.meshes.iter().enumerate().map(at_rest);
        let same_meshes = self.meshes.iter().map(Arc::as_ptr).eq(meshes.clone().map(Arc::as_ptr));
        let same_shapes = !self.poses.set(scene, &mut self.streams) && same_meshes;
        let same_materials = self.materials.len() == scene.materials.len()
            && self.materials.iter().zip(&scene.materials).all(|(old, new)| old.is_same(new));
        self.set_lights_and_names(scene);
        let mut keeps_order = !objects.restructured;
        if !same_meshes {
            let shape = |mesh: &Arc<Mesh>| (mesh.primitive, mesh.positions.len(), mesh.indices.len());
            keeps_order &= self.meshes.iter().map(shape).eq(meshes.clone().map(shape));
            self.meshes = meshes.cloned().collect();
            self.streams.invalidate();
        }
        if !same_shapes {
            self.order.bounds.note_all_moved();
        }
        if !same_materials {
            let state = |material: &Material| (Coverage::of(material), material.double_sided);
            keeps_order &= self.materials.iter().map(state).eq(scene.materials.iter().map(state));
            self.materials.clone_from(&scene.materials);
            keeps_order &= std::mem::replace(&mut self.leaders, materials::leaders(&self.materials)) == self.leaders;
            self.materials_are_current = false;
        }
        self.is_sorted &= keeps_order;
        if !keeps_order || !same_materials {
            self.structure = unique();
        }
        if !keeps_order || !same_materials || !same_shapes || objects.moved || self.bounds != scene.bounds {
            (self.revision, self.bounds) = (unique(), scene.bounds);
        }
        if self.origin != scene.origin {
            (self.revision, self.origin) = (unique(), scene.origin);
        }
        Ok(())
    }

    pub fn transforms_mut(&mut self, objects: Range<usize>) -> Option<&mut [Mat4]> {
        self.objects.transforms_mut(objects).inspect(|_| self.revision = unique())
    }

    /// The same scene, with buffers of its own.
    pub fn fork(&self, device: &Device) -> Result<Self, Diagnostic> {
        Ok(self.with_objects(self.objects.fork(device)?))
    }

    /// A copy that has these objects, and no other buffers yet.
    fn with_objects(&self, objects: Objects) -> Self {
        Self {
            meshes: self.meshes.clone(),
            poses: self.poses.fork(),
            materials: self.materials.clone(),
            leaders: self.leaders.clone(),
            objects,
            order: self.order.clone(),
            streams: self.streams.fork(),
            tables: self.tables.fork(),
            run_boxes: RunBoxes::default(),
            groups: Vec::new(),
            materials_are_current: false,
            ..*self
        }
    }

    /// Makes the next frame's previous transforms and positions equal its own.
    pub fn forget_motion(&mut self) {
        self.objects.forget_motion();
        self.streams.forget_motion();
        self.poses.forget_motion();
        self.tables.forget_motion();
    }

    /// Keeps the buffers that a plan needs, and frees the rest.
    pub fn serve(&mut self, needs: &SceneNeeds) {
        self.is_drawn = needs.draws;
        self.streams.serve(&needs.streams);
        let mut earlier = std::mem::take(&mut self.groups);
        let groups = needs.materials.iter().map(|need| match earlier.iter().position(|groups| groups.serves(need)) {
            Some(position) => earlier.swap_remove(position),
            None => MaterialGroups::new(need),
        });
        self.groups = groups.collect();
        self.materials_are_current = false;
    }

    /// The GPU memory that it takes under a plan.
    pub fn bytes(&self, needs: &SceneNeeds) -> u64 {
        if !needs.draws {
            return 0;
        }
        let images = image_bytes(needs.images(&self.materials)) + needs.stack_bytes(&self.materials);
        let meshes = streams::bytes(&self.meshes, &needs.streams) + self.poses.bytes(&needs.streams);
        images + meshes + objects::bytes(self.objects.placed.len())
    }

    /// Uploads the meshes, objects and materials that have changed, and brings the order up to date.
    pub fn upload(&mut self, device: &Device, images: &ImageCache, needs: &SceneNeeds) -> Result<(), Diagnostic> {
        if !self.is_drawn {
            return Ok(());
        }
        self.poses.upload(device, &self.meshes, &mut self.streams)?;
        self.objects.reserve(device)?;
        if self.objects.stage(device) {
            (self.is_sorted, self.structure) = (false, unique());
        }
        if std::mem::replace(&mut self.is_sorted, true) {
            self.order.note_moves(&self.objects.moved);
        } else {
            self.order = Order::new(&self.objects, &self.meshes, &self.materials, &self.leaders);
        }
        if !self.materials_are_current {
            for (groups, need) in self.groups.iter_mut().zip(&needs.materials) {
                let update = || groups.update(device, images, need, &self.materials, &self.leaders);
                device.guard("the scene's materials", update)??;
            }
            self.materials_are_current = true;
            needs.release_preloaded();
        }
        Ok(())
    }

    /// Whether the next frame skins or morphs anything.
    pub fn deforms(&self) -> bool {
        self.is_drawn && self.poses.has_work()
    }

    /// Records that work. It goes ahead of every pass of a frame.
    pub fn encode_poses(
        &mut self,
        device: &Device,
        encoder: &mut wgpu::CommandEncoder,
        timestamp_writes: Option<wgpu::ComputePassTimestampWrites<'_>>,
    ) {
        if self.is_drawn {
            self.poses.encode(device, encoder, timestamp_writes);
        }
    }

    /// Records the update of the objects that have moved. It goes ahead of every pass of a frame.
    pub fn encode_motion(&mut self, device: &Device, encoder: &mut wgpu::CommandEncoder) {
        if self.is_drawn {
            self.objects.encode(device, encoder);
            self.order.bounds.come_to_rest();
        }
    }
}
