//! One frame of a host, set aside so that changed copies of its technique can draw it.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::Host;
use super::draw::with_camera;
use super::state::SceneUpload;
use crate::gpu::{Frame, Gpu, Renderer, Snapshot};
use crate::host::scene_view::SceneView;
use crate::load::Loaded;
use crate::plan::Plan;
use crate::shader::Constant;
use crate::source::Diagnostics;

/// A frame with its history, scene and parameters. It may go to another thread, and the host may go on.
pub(crate) struct Moment {
    /// The device that draws it, which is the host's at first. Another thread has to put one of its own here.
    pub gpu: Gpu,
    pub loaded: Loaded,
    pub frame: Frame<'static>,
    scene: SceneView,
    /// Whether `scene` may differ from the one in the snapshot.
    has_new_scene: bool,
    pub parameters: BTreeMap<String, Constant>,
    snapshot: Snapshot,
    /// The renderer that drew last. While it lives, the next one finds the images already uploaded.
    last: Cell<Option<Renderer>>,
}

impl Host {
    /// Sets aside what drawing `frame` would start from. It does not wait for the GPU.
    pub(crate) fn moment(&self, frame: &Frame<'static>) -> Result<Moment, Diagnostics> {
        let mut scene = self.scene.clone();
        let has_new_scene = scene.model.pose(frame.time) || self.state.scene_upload == SceneUpload::Needed;
        Ok(Moment {
            gpu: self.gpu().clone(),
            loaded: self.current()?.loaded.clone(),
            frame: Frame { output: None, ..with_camera(frame, &scene) },
            scene,
            has_new_scene,
            parameters: self.parameters.clone(),
            snapshot: self.renderer.snapshot()?,
            last: Cell::new(None),
        })
    }
}

impl Moment {
    /// Hands `draw` a renderer that is ready to draw the frame with `plan`, whose images are those of `loaded`. The pass
    /// named `forced` will run even if it is a `once` pass that is done.
    pub fn with_renderer<T>(
        &self,
        loaded: &Loaded,
        plan: Arc<Plan>,
        forced: Option<&str>,
        draw: impl FnOnce(&mut Renderer) -> Result<T, Diagnostics>,
    ) -> Result<T, Diagnostics> {
        let scene = self.scene.model.scene_to_draw();
        let prepared = self.gpu.prepare_with_models(plan, loaded.images(), &loaded.model_scenes(), scene)?;
        let mut renderer = self.snapshot.resume(&self.gpu, &prepared, self.frame.size, forced)?;
        if self.has_new_scene {
            renderer.set_scene(scene)?;
        }
        renderer.set_parameters(&self.parameters);
        let result = draw(&mut renderer);
        self.last.set(Some(renderer));
        result
    }
}
