//! Frames, and reading them back.

use web_time::Instant;

use super::Host;
use super::state::{LastBuild, SceneUpload};
use crate::gpu::{self, Frame, Pixels};
use crate::host::reload::BuildRequest;
use crate::host::reload::prepare;
use crate::host::scene_view::SceneView;
use crate::load::Loaded;
use crate::plan::SceneFeatures;
use crate::plan::retarget::output_format;
use crate::source::{Code, Diagnostic, Diagnostics};

impl Host {
    /// Records a frame into the caller's encoder, which must be submitted before the next frame.
    /// While watching, it records nothing until a technique has loaded.
    pub fn record(&mut self, encoder: &mut wgpu::CommandEncoder, frame: &Frame) -> Result<(), Diagnostics> {
        if self.begin(frame)? {
            self.renderer.record(encoder, &with_camera(frame, &self.scene))?;
        }
        Ok(())
    }

    /// Records a frame and submits it.
    pub fn render(&mut self, frame: &Frame) -> Result<(), Diagnostics> {
        if self.begin(frame)? {
            self.renderer.render(&with_camera(frame, &self.scene))?;
        }
        Ok(())
    }

    /// Draws a frame with the plan and the camera of a viewport that may be larger, so a smaller frame builds nothing.
    #[cfg(feature = "viewer")]
    pub(crate) fn render_reduced(&mut self, frame: &Frame, viewport: [u32; 2]) -> Result<(), Diagnostics> {
        if self.begin(&Frame { size: viewport, ..*frame })? {
            self.renderer.render(&self.scene.frame(frame, viewport))?;
        }
        Ok(())
    }

    /// Waits for the last frame that was drawn to the host's own texture, and reads its pixels.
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

    /// Brings the plan and the scene up to date, and returns whether there is anything to draw.
    fn begin(&mut self, frame: &Frame) -> Result<bool, Diagnostics> {
        let size_needs_build = self.resize(frame.size);
        let format_needs_build = self.adopt_format(frame)?;
        let scene_needs_build = self.note_features();
        let has_plan = self.loaded().is_some_and(|loaded| self.suits(loaded));
        if format_needs_build {
            self.build_for_new_format()?;
        } else if size_needs_build || scene_needs_build || (!self.state.is_watching() && !has_plan) {
            self.rebuild()?;
        }
        let Some(current) = &mut self.current else { return Ok(false) };
        if current.is_drawn {
            self.steady_frames += 1;
        }
        current.is_drawn = true;
        let started = Instant::now();
        if self.scene.model.pose(frame.time) {
            self.state.scene_upload = SceneUpload::Needed;
        }
        self.upload_scene()?;
        self.renderer.note_posing(started.elapsed());
        self.suit_plan_to_scene();
        self.renderer.set_parameters(&self.parameters);
        Ok(true)
    }

    /// Whether a technique was built for this viewport and this scene.
    pub(super) fn suits(&self, loaded: &Loaded) -> bool {
        loaded.fits(self.recipe.size[1]) && loaded.fits_scene(self.features)
    }

    /// Takes what the scene uses, and returns whether the technique has to be built again for it.
    pub(super) fn note_features(&mut self) -> bool {
        let is_uploaded = self.state.scene_upload == SceneUpload::Done;
        let mut features = if is_uploaded { self.features } else { self.model().scene_to_draw().features() };
        if self.renderer.has_moved_objects {
            features = features | SceneFeatures::named("motion");
        }
        let before = std::mem::replace(&mut self.features, features);
        if before == features {
            return false;
        }
        self.worker.send(BuildRequest::SceneFeatures(features));
        // If the plan did not fit the old scene, a build for that scene is under way, and has to be replaced.
        self.loaded().is_some_and(|loaded| !loaded.fits_scene(features) || !loaded.fits_scene(before))
    }

    /// No plan that the host has can draw to the new format, so this waits for the build even while watching.
    fn build_for_new_format(&mut self) -> Result<(), Diagnostics> {
        self.request_build();
        let result = self.finish();
        // While watching, a technique that has never loaded is no error of the frame's: `poll` reports it.
        if self.state.is_watching() && self.current.is_none() { Ok(()) } else { result }
    }

    /// Takes the viewport's size, and returns whether the technique has to be built again for it.
    fn resize(&mut self, size: [u32; 2]) -> bool {
        let before = std::mem::replace(&mut self.recipe.size, size);
        if before == size {
            return false;
        }
        self.worker.send(BuildRequest::Resize(size));
        // If the plan did not fit the old size, a build for that size is under way, and has to be replaced.
        let depends_on_size = self.loaded().is_some_and(|loaded| !loaded.fits(size[1]) || !loaded.fits(before[1]));
        depends_on_size || matches!(self.state.last_build, LastBuild::TooLarge(_))
    }

    /// Takes the format of the frame's texture, and returns whether the technique has to be built again for it.
    fn adopt_format(&mut self, frame: &Frame) -> Result<bool, Diagnostic> {
        let Some(texture) = frame.output.filter(|_| self.recipe.output.is_none()) else { return Ok(false) };
        let unknown =
            || Diagnostic::error(Code::Import, format!("cannot draw to a texture of format {:?}", texture.format()));
        let format = gpu::target_format(texture.format()).ok_or_else(unknown)?;
        let is_new = self.frame_format != Some(format);
        let plan_has_format = self.loaded().is_some_and(|loaded| output_format(loaded.plan()) == Some(format));
        if !plan_has_format {
            self.frame_format = Some(format);
            return Ok(is_new);
        }
        // A plan that has the format by default leaves `frame_format` unset, since setting it would empty the
        // loader's caches. If it is set to another format, the build for that one failed.
        if is_new && self.frame_format.is_some() {
            self.frame_format = Some(format);
            if self.state.is_watching() {
                // Without this request, the builder would go on building saves for the format that failed.
                self.request_build();
            }
        }
        Ok(false)
    }

    pub(super) fn upload_scene(&mut self) -> Result<(), Diagnostic> {
        if self.state.scene_upload == SceneUpload::Needed {
            self.renderer.set_scene(self.scene.model.scene_to_draw())?;
            self.state.scene_upload = SceneUpload::Done;
        }
        Ok(())
    }

    /// Prepares the plan again if the scene has outgrown it. If that fails, the old one still draws the right picture.
    fn suit_plan_to_scene(&mut self) {
        let scene = self.scene.model.scene_to_draw();
        if let Some(loaded) = self.loaded().filter(|_| self.renderer.is_outgrown_by(scene))
            && let Ok(prepared) = prepare(self.gpu(), loaded, scene)
        {
            self.renderer.install(&prepared, self.recipe.size).ok();
        }
    }
}

/// The frame with the host's own camera, unless it names one.
pub(super) fn with_camera<'a>(frame: &Frame<'a>, scene: &SceneView) -> Frame<'a> {
    if frame.view.is_some() { *frame } else { scene.frame(frame, frame.size) }
}
