//! What a caller says about one frame, and what the renderer counts from frame to frame.

use std::collections::BTreeMap;

use crate::scene::View;
use crate::shader::Constant;

/// The inputs of one frame.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// The viewport, in pixels.
    pub size: [u32; 2],
    /// The main camera.
    pub view: View,
    /// Seconds on the clock.
    pub time: f32,
    /// Seconds since the last frame.
    pub delta_time: f32,
    /// The cursor, in pixels from the top left.
    pub mouse: [f32; 2],
    /// Values by their full names. A parameter that is missing here, or has another type, takes
    /// its default.
    pub parameters: &'a BTreeMap<String, Constant>,
    /// Where `output` is drawn; `None` uses a texture of the renderer's. It has the frame's size, the
    /// usage `RENDER_ATTACHMENT`, and the plan's output format as its own or as a view format.
    pub output: Option<&'a wgpu::Texture>,
    /// The textures of imported targets, by name. One that is left out is a texture of the
    /// renderer's, which starts as zero.
    pub imports: &'a [(&'a str, &'a wgpu::Texture)],
}

impl Frame<'_> {
    /// A frame at time zero, a sixtieth of a second after the last, with default parameters.
    pub fn new(size: [u32; 2], view: View) -> Self {
        static DEFAULTS: BTreeMap<String, Constant> = BTreeMap::new();
        let (time, delta_time) = (0.0, 1.0 / 60.0);
        Self { size, view, time, delta_time, mouse: [0.0; 2], parameters: &DEFAULTS, output: None, imports: &[] }
    }
}

/// What the frames so far leave for the next one.
#[derive(Clone, Default)]
pub(super) struct Clock {
    /// The next frame's `frameIndex`.
    pub frame_index: u32,
    /// The last frame's camera.
    pub view: Option<View>,
    /// The next frame's `stillFrames`, if nothing changes.
    still_frames: u32,
    parameters: BTreeMap<String, Constant>,
    scene_revision: u64,
}

impl Clock {
    pub fn has_parameters_of(&self, frame: &Frame<'_>) -> bool {
        self.parameters == *frame.parameters
    }

    /// The `stillFrames` of the frame that is about to be drawn.
    pub fn still_frames(&self, frame: &Frame<'_>, scene_revision: u64, same_parameters: bool) -> u32 {
        let is_still = same_parameters && self.view == Some(frame.view) && self.scene_revision == scene_revision;
        if is_still { self.still_frames } else { 0 }
    }

    /// Notes that the plan or the size has changed.
    pub fn disturb(&mut self) {
        self.still_frames = 0;
    }

    /// Notes that a frame has been drawn.
    pub fn advance(&mut self, frame: &Frame<'_>, scene_revision: u64, same_parameters: bool) {
        self.still_frames = self.still_frames(frame, scene_revision, same_parameters).saturating_add(1);
        self.frame_index = self.frame_index.wrapping_add(1);
        (self.view, self.scene_revision) = (Some(frame.view), scene_revision);
        if !same_parameters {
            self.parameters.clone_from(frame.parameters);
        }
    }
}
