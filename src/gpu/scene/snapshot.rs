//! A scene on its way to another device.

use super::GpuScene;
use super::objects::snapshot::SavedArray;
use crate::gpu::device::Device;
use crate::gpu::memory::saved::Route;
use crate::source::Diagnostic;

pub(in crate::gpu) struct SceneSnapshot {
    /// It holds nothing of any device.
    scene: GpuScene,
    objects: Option<SavedArray>,
}

impl GpuScene {
    pub fn snapshot(&self, device: &Device) -> Result<SceneSnapshot, Diagnostic> {
        let scene = self.with_objects(self.objects.without_buffers());
        Ok(SceneSnapshot { scene, objects: self.objects.save_array(device)? })
    }
}

impl SceneSnapshot {
    pub fn restore(&self, route: Route<'_>) -> Result<GpuScene, Diagnostic> {
        let mut scene = self.scene.with_objects(self.scene.objects.without_buffers());
        self.objects.iter().try_for_each(|saved| scene.objects.restore_array(route, saved))?;
        Ok(scene)
    }
}
