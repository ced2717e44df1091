//! The technique's time, and whether it is due another frame.

use web_time::Instant;

use super::pace::Pace;
use crate::gpu::Renderer;
use crate::source::Diagnostics;

/// The `deltaTime` of a single step, and of the first frame after a rest.
const STEP: f32 = 1.0 / 60.0;
/// A simulation may blow up on a longer `deltaTime`.
const LONGEST_STEP: f32 = 0.1;

#[derive(Debug, Default)]
pub(crate) struct Clock {
    pub pace: Pace,
    /// Whether the scene plays an animation.
    pub animates: bool,
    /// Whether to draw even a picture that does not change.
    pub never_rests: bool,
    pub is_paused: bool,
    /// While it is set, every frame moves the time on by just this much, however long it took.
    pub fixed_step: Option<f64>,
    /// The `deltaTime` of the frame that a paused simulation is held at, if it is held.
    held_delta: Option<f32>,
    seconds: f64,
    /// Whether something has changed since the picture was drawn.
    is_stale: bool,
    /// Whether the next frame is a single step.
    steps: bool,
    frames_since_change: u32,
    seconds_since_change: f32,
    /// When the last frame was drawn. It is `None` if the clock has rested since.
    last: Option<Instant>,
}

/// What the clock says of one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tick {
    pub delta_time: f32,
    /// Whether it follows the frame before. Otherwise it shows the same moment again.
    pub advances: bool,
    /// Whether it is a paused simulation's, which has to be kept so that it can be drawn again.
    pub is_held: bool,
    /// Whether it is the first to show a change.
    pub shows_change: bool,
}

impl Tick {
    /// Makes a renderer's next frame a new one or the held one, as this says.
    pub fn ready(self, renderer: &mut Renderer, size: [u32; 2]) -> Result<(), Diagnostics> {
        if self.advances || !self.is_held {
            renderer.release();
        }
        if self.is_held { renderer.hold(size) } else { Ok(()) }
    }
}

impl Clock {
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// Whether the picture keeps changing for as long as the clock is not paused.
    pub fn runs(&self) -> bool {
        self.pace.follows_time || self.pace.evolves || self.animates || self.fixed_step.is_some()
    }

    /// Notes that the picture no longer shows the camera, the parameters, the plan or the scene.
    pub fn invalidate(&mut self) {
        self.is_stale = true;
    }

    /// Whether the next frame follows the last one.
    pub fn advances(&self) -> bool {
        // A frame can be drawn again only if it was held, so pausing a simulation draws one more, which is.
        !self.is_paused || self.steps || (self.pace.evolves && self.held_delta.is_none())
    }

    pub fn is_due(&self) -> bool {
        let Pace { evolves, settling_frames, settling_seconds, .. } = self.pace;
        let is_settling = self.frames_since_change < settling_frames || self.seconds_since_change < settling_seconds;
        // A held frame is the same each time, so it has nothing to settle to.
        let is_restless = (is_settling && !evolves) || self.never_rests;
        self.is_stale || self.steps || (self.runs() && self.advances()) || is_restless
    }

    /// Notes that history has been reset, so the next frame is a first one.
    pub fn restart(&mut self) {
        (self.held_delta, self.is_stale) = (None, true);
    }

    pub fn step(&mut self) {
        (self.is_paused, self.steps) = (true, true);
    }

    /// [`Clock::step`] to a frame at this time.
    #[cfg(target_family = "wasm")]
    pub fn step_to(&mut self, seconds: f64) {
        self.step();
        self.seconds = seconds - f64::from(STEP);
    }

    pub fn seek(&mut self, seconds: f64) {
        (self.seconds, self.is_stale, self.last) = (seconds, true, None);
    }

    /// Makes the time from now until the next frame not count, as while the window is hidden.
    pub fn interrupt(&mut self) {
        self.last = None;
    }

    /// Stops asking for frames until the next change, as after one has failed.
    pub fn give_up(&mut self) {
        (self.is_stale, self.steps, self.last) = (false, false, None);
    }

    /// Moves on to a frame.
    pub fn tick(&mut self, now: Instant) -> Tick {
        let (advances, shows_change) = (self.advances(), self.is_stale);
        let moves = advances && (self.runs() || self.steps);
        let elapsed = self.last.map(|last| (now - last).as_secs_f64());
        let step = self.fixed_step.or(self.steps.then_some(f64::from(STEP)));
        let measured = step.or(elapsed).map_or(STEP, |seconds| seconds as f32).min(LONGEST_STEP);
        let delta_time = self.held_delta.filter(|_| self.pace.evolves && !advances).unwrap_or(measured);
        if moves {
            self.seconds += step.or(elapsed).unwrap_or(0.0);
        }
        if shows_change || moves {
            self.frames_since_change = 0;
            self.seconds_since_change = 0.0;
        } else {
            self.frames_since_change = self.frames_since_change.saturating_add(1);
            self.seconds_since_change += delta_time;
        }
        let is_held = self.pace.evolves && self.is_paused;
        self.held_delta = is_held.then_some(delta_time);
        (self.is_stale, self.steps) = (false, false);
        self.last = (self.is_due() && !is_held).then_some(now);
        Tick { delta_time, advances, is_held, shows_change }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// How many frames, 20 ms apart, it draws before it rests.
    fn frames(clock: &mut Clock) -> u32 {
        let start = Instant::now();
        let drawn = (0..1000).take_while(|&frame| {
            clock.is_due().then(|| clock.tick(start + Duration::from_millis(20) * frame)).is_some()
        });
        drawn.count() as u32
    }

    fn changed(pace: Pace) -> Clock {
        Clock { pace, is_stale: true, ..Clock::default() }
    }

    #[test]
    fn a_picture_rests_once_it_has_settled() {
        assert_eq!(frames(&mut changed(Pace::default())), 1);
        assert_eq!(frames(&mut changed(Pace { settling_frames: 48, ..Pace::default() })), 49);
        assert_eq!(frames(&mut changed(Pace { settling_frames: 48, settling_seconds: 1.99, ..Pace::default() })), 101);
    }

    #[test]
    fn time_passes_only_while_it_plays() {
        let mut clock = changed(Pace { follows_time: true, settling_frames: 3, ..Pace::default() });
        assert_eq!(frames(&mut clock), 1000);
        assert!((clock.seconds() - 19.98).abs() < 1e-3);
        clock.is_paused = true;
        clock.seek(2.0);
        assert_eq!((frames(&mut clock), clock.seconds()), (4, 2.0));
        clock.step();
        assert_eq!((frames(&mut clock), clock.seconds()), (4, 2.0 + f64::from(STEP)));
    }

    #[test]
    fn a_paused_simulation_is_held_and_moves_only_by_steps() {
        let mut clock =
            Clock { is_paused: true, ..changed(Pace { evolves: true, settling_frames: 48, ..Pace::default() }) };
        let next = |clock: &mut Clock| {
            let Tick { delta_time, advances, is_held, .. } = clock.tick(Instant::now());
            assert!(is_held && delta_time == STEP && !clock.is_due());
            advances
        };
        assert!(next(&mut clock));
        clock.invalidate();
        assert!(!next(&mut clock));
        clock.step();
        assert!(next(&mut clock));
        assert_eq!(clock.seconds(), f64::from(STEP));
    }

    #[test]
    fn a_fixed_step_ignores_how_long_frames_take() {
        let mut clock = Clock { fixed_step: Some(0.04), ..changed(Pace::default()) };
        assert_eq!(frames(&mut clock), 1000);
        assert!((clock.seconds() - 40.0).abs() < 1e-9);
        assert_eq!(clock.tick(Instant::now() + Duration::from_secs(99)).delta_time, 0.04);
    }
}
