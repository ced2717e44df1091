//! The models that a technique draws in place of the scene. Each is a scene of its own, which never changes.

use std::sync::Arc;

use glam::{DVec3, Mat4};

use crate::gpu::device::Device;
use crate::gpu::memory::images::ImageCache;
use crate::gpu::pipeline::Variant;
use crate::gpu::scene::{GpuScene, SceneNeeds};
use crate::scene::Scene;
use crate::source::Diagnostic;

/// A model, with what a plan's passes read of it.
pub(crate) struct PreparedModel {
    pub source: Arc<Scene>,
    pub needs: SceneNeeds,
    pub variants: Vec<Variant>,
    /// The GPU memory that it takes.
    pub bytes: u64,
}

impl PreparedModel {
    /// Uploads the model's images, so that the thread that draws does not have to.
    pub fn new(
        device: &Device,
        images: &ImageCache,
        source: &Arc<Scene>,
        needs: SceneNeeds,
    ) -> Result<Self, Diagnostic> {
        needs.preload(device, images, source)?;
        let mut scene = GpuScene::default();
        scene.set(source)?;
        Ok(Self { source: source.clone(), bytes: scene.bytes(&needs), variants: Variant::all_in(source), needs })
    }
}

/// A model's buffers, which its first frame fills.
pub(crate) struct RunningModel {
    source: Arc<Scene>,
    /// The point of the file that is at the origin of `scene`.
    origin: DVec3,
    pub scene: GpuScene,
}

impl RunningModel {
    pub fn new(prepared: &PreparedModel) -> Result<Self, Diagnostic> {
        let mut scene = GpuScene::default();
        scene.set(&prepared.source)?;
        scene.serve(&prepared.needs);
        Ok(Self { source: prepared.source.clone(), origin: prepared.source.origin, scene })
    }

    /// Puts a model at map coordinates where it belongs beside a scene that has this origin. Any other model stays at
    /// the world's origin, since its script places it.
    pub fn follow(&mut self, origin: DVec3) {
        if self.source.origin == DVec3::ZERO || std::mem::replace(&mut self.origin, origin) == origin {
            return;
        }
        let offset = Mat4::from_translation((self.source.origin - origin).as_vec3());
        let transforms = self.scene.transforms_mut(0..self.source.objects.len()).unwrap_or_default();
        transforms.iter_mut().zip(&self.source.objects).for_each(|(placed, it)| *placed = offset * it.transform);
        self.scene.forget_motion();
    }

    /// Takes over the buffers of the same model from among `earlier`, so that a resize or a reload uploads no mesh.
    pub fn inherit(&mut self, prepared: &PreparedModel, earlier: &mut Vec<Self>) {
        if let Some(position) = earlier.iter().position(|model| Arc::ptr_eq(&model.source, &self.source)) {
            *self = earlier.swap_remove(position);
            self.scene.serve(&prepared.needs);
        }
    }
}
