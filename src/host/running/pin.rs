//! A version of the technique that goes on drawing beside the host's own, whatever is saved or set after.

use std::collections::BTreeMap;

use super::Host;
use crate::gpu::{Frame, Renderer};
use crate::host::reload::prepare;
use crate::load::Loaded;
use crate::shader::Constant;
use crate::source::Diagnostics;

/// A plan and its parameters, with history of its own. The scene and the camera stay the host's.
pub(crate) struct Pinned {
    pub loaded: Loaded,
    pub renderer: Renderer,
    parameters: BTreeMap<String, Constant>,
}

impl Host {
    /// Copies the running technique with its history, so that the two draw the same next frame.
    pub(crate) fn pin(&mut self) -> Result<Pinned, Diagnostics> {
        let loaded = self.current()?.loaded.clone();
        Ok(Pinned { loaded, renderer: self.renderer.duplicate()?, parameters: self.parameters.clone() })
    }

    /// Moves a pinned version to the host's device, after that has been replaced. Its history starts again.
    pub(crate) fn move_pinned(&self, pinned: &mut Pinned) -> Result<(), Diagnostics> {
        let prepared = prepare(self.gpu(), &pinned.loaded, self.model().scene_to_draw())?;
        pinned.renderer = Renderer::new(self.gpu());
        pinned.renderer.set_scene(self.model().scene_to_draw())?;
        pinned.renderer.install(&prepared, self.recipe.size)
    }

    /// Draws a pinned version over the scene as the host's last frame posed it, with the camera of `viewport`.
    pub(crate) fn render_pinned(
        &self,
        pinned: &mut Pinned,
        frame: &Frame,
        viewport: [u32; 2],
    ) -> Result<(), Diagnostics> {
        pinned.renderer.set_scene(self.model().scene_to_draw())?;
        pinned.renderer.set_parameters(&pinned.parameters);
        pinned.renderer.render(&self.scene.frame(frame, viewport))
    }
}
