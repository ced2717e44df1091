//! The pinned version, which is drawn in step with the live one, and the GPU time of each.

use std::collections::{BTreeMap, VecDeque};

use super::Session;
use super::draw::fitting_picture;
use crate::gpu::{Frame, Renderer, median};
use crate::host::playback::Tick;
use crate::host::{Host, Pinned};
use crate::source::Diagnostics;

/// Times are medians of this many frames, which are drawn even if the picture is at rest.
const TIMED_FRAMES: usize = 9;

pub struct Comparison {
    pinned: Pinned,
    picture: Option<wgpu::Texture>,
    /// The value of each parameter, option and texture when it was pinned.
    pub values: BTreeMap<String, String>,
    /// The GPU times of the pinned and the live version, in the latest frames since a change.
    times: VecDeque<[Option<f64>; 2]>,
}

impl Comparison {
    /// The last frame that the pinned version drew.
    pub fn picture(&self) -> Option<&wgpu::Texture> {
        self.picture.as_ref()
    }

    pub(super) fn pinned(&self) -> &Pinned {
        &self.pinned
    }

    /// The GPU time of the pinned and the live version, in milliseconds, on a device that can tell.
    pub fn gpu_times(&self) -> [Option<f64>; 2] {
        [0, 1].map(|side| median(self.times.iter().filter_map(|times| times[side]).collect()))
    }

    pub fn wants_frames(&self) -> bool {
        self.times.len() < TIMED_FRAMES
    }

    pub(super) fn reset_history(&mut self) {
        self.pinned.renderer.reset_history();
    }

    pub(super) fn lose_device(&mut self) {
        self.picture = None;
    }

    /// Draws the frame that the host has just drawn.
    pub(super) fn draw(
        &mut self,
        host: &mut Host,
        frame: &Frame,
        full: [u32; 2],
        tick: Tick,
    ) -> Result<(), Diagnostics> {
        // Each frame is waited for, so that neither version's time holds any of the other's work.
        let gpu_time = |renderer: &mut Renderer| renderer.wait_for_timings().and_then(|timings| timings.gpu_ms);
        let live_time = gpu_time(host.renderer_mut());
        let picture = fitting_picture(host.gpu(), self.picture.as_ref(), frame.size);
        self.pinned.renderer.set_timing(true);
        tick.ready(&mut self.pinned.renderer, frame.size)?;
        // A picture that accumulates has to start again on both sides, or its noise would differ.
        self.pinned.renderer.restart_with(host.renderer());
        host.render_pinned(&mut self.pinned, &Frame { output: Some(&picture), ..*frame }, full)?;
        self.picture = Some(picture);
        if tick.shows_change {
            self.times.clear();
        }
        self.times.push_front([gpu_time(&mut self.pinned.renderer), live_time]);
        self.times.truncate(TIMED_FRAMES);
        Ok(())
    }
}

impl Session {
    pub fn comparison(&self) -> Option<&Comparison> {
        self.comparison.as_ref()
    }

    /// Pins the running version, in place of any that was pinned.
    pub fn pin(&mut self) {
        match self.host.pin() {
            Ok(pinned) => {
                let values = self.values();
                self.comparison = Some(Comparison { pinned, picture: None, values, times: VecDeque::new() });
            }
            Err(errors) => self.notify(format!("Cannot pin this version: {errors}")),
        }
        self.follow_plans();
    }

    pub fn unpin(&mut self) {
        self.comparison = None;
        self.follow_plans();
    }

    /// Carries the pinned version over to a new device.
    pub(super) fn move_comparison(&mut self) {
        let moved = self.comparison.as_mut().map(|comparison| self.host.move_pinned(&mut comparison.pinned));
        if let Some(Err(errors)) = moved {
            self.drop_comparison(&errors);
        }
    }

    /// A fault of the pinned version is no fault of the script as it is now, so it only ends the comparison.
    pub(super) fn drop_comparison(&mut self, errors: &Diagnostics) {
        self.unpin();
        self.note(format!("unpinned a version that could not be drawn: {errors}"));
    }

    /// The present value of each parameter and option, and of each texture that has been set.
    pub fn values(&self) -> BTreeMap<String, String> {
        let Some(loaded) = self.host.loaded() else { return BTreeMap::new() };
        loaded.defaults().map(|(name, default, _)| (name.to_owned(), default)).chain(self.host.settings()).collect()
    }
}
