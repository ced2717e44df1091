//! What the renderer counts from frame to frame.

use super::input::SeenInput;
use crate::scene::View;

/// What the frames so far leave for the next one.
#[derive(Clone, Default)]
pub(crate) struct Clock {
    /// The next frame's `frameIndex`.
    pub frame_index: u32,
    /// The last frame's camera.
    pub view: Option<View>,
    /// The next frame's `stillFrames`, if nothing changes.
    still_frames: u32,
    scene_revision: u64,
    /// The last frame's input.
    input: SeenInput,
}

impl Clock {
    /// The `stillFrames` of the frame that is about to be drawn.
    pub fn still_frames(&self, view: View, scene_revision: u64, same_parameters: bool) -> u32 {
        let is_still = same_parameters && self.view == Some(view) && self.scene_revision == scene_revision;
        if is_still { self.still_frames } else { 0 }
    }

    /// Whether the last frame's `stillFrames` was 0.
    pub fn has_just_restarted(&self) -> bool {
        self.still_frames == 1
    }

    /// The revision of the scene in the last frame, if there was one.
    pub fn scene_revision(&self) -> Option<u64> {
        self.view.map(|_| self.scene_revision)
    }

    /// Notes that the plan, the size or an input has changed.
    pub fn disturb(&mut self) {
        self.still_frames = 0;
    }

    /// Takes the input of the frame that is about to be drawn.
    pub(super) fn see(&mut self, input: SeenInput) {
        if !input.is_still_since(&self.input) {
            self.disturb();
        }
        self.input = input;
    }

    /// Notes that a frame has been drawn.
    pub fn advance(&mut self, view: View, scene_revision: u64, same_parameters: bool) {
        self.still_frames = self.still_frames(view, scene_revision, same_parameters).saturating_add(1);
        self.frame_index = self.frame_index.wrapping_add(1);
        (self.view, self.scene_revision) = (Some(view), scene_revision);
    }
}
