//! Frames, and reading them back.

use super::Host;
use crate::gpu::{self, Pixels};
use crate::host::Frame;
use crate::host::reload::worker::Order;
use crate::host::scene_view::Stage;
use crate::plan::retarget::output_format;

use crate::source::{Code, Diagnostic, Diagnostics};

impl Host {
    /// Records a frame into the caller's encoder, which must be submitted before the next frame.
    /// While watching, it records nothing until a technique has loaded.
    pub fn record(&mut self, encoder: &mut wgpu::CommandEncoder, frame: &Frame) -> Result<(), Diagnostics> {
        if self.begin(frame)? {
            self.renderer.record(encoder, &with_camera(frame, &self.stage))?;
        }
        Ok(())
    }

    /// Records a frame and submits it.
    pub fn render(&mut self, frame: &Frame) -> Result<(), Diagnostics> {
        if self.begin(frame)? {
            self.renderer.render(&with_camera(frame, &self.stage))?;
        }
        Ok(())
    }

    /// Waits for the last frame that had no texture of the caller's, and reads it.
    pub fn read_output(&self) -> Result<Pixels, Diagnostic> {
        self.current()?;
        self.renderer.read_output()
    }

    /// Waits for the last frame, and reads a target by its position in [`Recipe::captures`](crate::load::Recipe::captures).
    pub fn read_capture(&self, index: usize) -> Result<Pixels, Diagnostic> {
        let capture = self.current()?.loaded.plan().captures.get(index);
        self.renderer
            .read(*capture.ok_or_else(|| Diagnostic::error(Code::Usage, format!("there is no capture {index}")))?)
    }

    /// Draws a frame of another technique, unoptimised, on a copy of the renderer. The copy starts with
    /// this one's history, scene and parameters, and leaves this one as it was.
    #[cfg(feature = "viewer")]
    pub(crate) fn preview(
        &self,
        technique: &crate::technique::Technique,
        captures: Vec<crate::technique::Capture>,
        frame: &Frame,
    ) -> Result<gpu::Renderer, Diagnostics> {
        use crate::load::{Loader, Recipe};
        let mut loader = Loader::new(self.gpu().capabilities().clone());
        loader.borrow_images(&self.current()?.loaded);
        let loaded = loader.load(&Recipe { plain: true, captures, ..Recipe::new(technique.clone()) })?;
        let prepared = self.gpu().prepare(loaded.plan().clone(), loaded.images(), self.model().scene())?;
        let (mut fork, mut stage) = (self.renderer.fork(&prepared)?, self.stage.clone());
        if stage.model.pose(frame.time) || self.scene_changed {
            fork.set_scene(stage.model.scene())?;
        }
        fork.set_parameters(&self.parameters);
        fork.render(&with_camera(&Frame { output: None, ..*frame }, &stage))?;
        Ok(fork)
    }

    /// Brings the plan and the scene up to date, and says whether there is anything to draw.
    fn begin(&mut self, frame: &Frame) -> Result<bool, Diagnostics> {
        let resized = self.resize(frame.size);
        if self.adopt_format(frame)? {
            // No plan that the host has could draw this frame, so it waits even while watching.
            self.order_build();
            self.finish()
                .or_else(|errors| if self.watching && self.current.is_none() { Ok(()) } else { Err(errors) })?;
        } else if resized || !self.watching && !self.loaded().is_some_and(|loaded| loaded.fits(frame.size[1])) {
            self.rebuild()?;
        }
        let Some(current) = &mut self.current else { return Ok(false) };
        self.steady_frames += u64::from(std::mem::replace(&mut current.drawn, true));
        self.scene_changed |= self.stage.model.pose(frame.time);
        self.upload_scene()?;
        self.renderer.set_parameters(&self.parameters);
        Ok(true)
    }

    /// Whether the new size calls for a build.
    fn resize(&mut self, size: [u32; 2]) -> bool {
        let before = std::mem::replace(&mut self.recipe.size, size);
        if before == size {
            return false;
        }
        self.worker.send(Order::Resize(size));
        self.too_large || self.loaded().is_some_and(|loaded| !loaded.fits(size[1]) || !loaded.fits(before[1]))
    }

    /// Whether the frame's texture calls for a build.
    fn adopt_format(&mut self, frame: &Frame) -> Result<bool, Diagnostic> {
        let Some(texture) = frame.output.filter(|_| self.recipe.output.is_none()) else { return Ok(false) };
        let unknown =
            || Diagnostic::error(Code::Import, format!("cannot draw to a texture of format {:?}", texture.format()));
        let format = gpu::target_format(texture.format()).ok_or_else(unknown)?;
        if self.loaded().is_some_and(|loaded| output_format(loaded.plan()) == Some(format)) {
            // Naming a format that was right by default would only empty the loader's caches.
            let before = self.frame_format.as_mut().map(|known| std::mem::replace(known, format));
            if self.watching && before.is_some_and(|before| before != format) {
                // Saves would still be built for the format that failed.
                self.order_build();
            }
            return Ok(false);
        }
        Ok(self.frame_format.replace(format) != Some(format))
    }

    pub(super) fn upload_scene(&mut self) -> Result<(), Diagnostic> {
        if self.scene_changed {
            self.renderer.set_scene(self.stage.model.scene())?;
            self.scene_changed = false;
        }
        Ok(())
    }
}

/// The frame with the host's own camera, unless it names one.
fn with_camera<'a>(frame: &Frame<'a>, stage: &Stage) -> Frame<'a> {
    frame.through(frame.view.unwrap_or_else(|| stage.view(frame.size)))
}
