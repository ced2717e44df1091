//! The technique's time, and whether it is due another frame.

use std::time::Instant;

use super::pace::Pace;

/// The `deltaTime` of a single step, and of the first frame after a rest.
const STEP: f32 = 1.0 / 60.0;
/// A simulation may blow up on a longer `deltaTime`.
const LONGEST_STEP: f32 = 0.1;

#[derive(Debug, Default)]
pub(super) struct Clock {
    pub pace: Pace,
    /// Whether the scene plays an animation.
    pub animates: bool,
    /// Whether to draw even a picture that does not change.
    pub never_rests: bool,
    pub is_paused: bool,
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

impl Clock {
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// Whether the picture keeps changing for as long as the clock is not paused.
    pub fn runs(&self) -> bool {
        self.pace.follows_time || self.pace.evolves || self.animates
    }

    /// Notes that the picture no longer shows the camera, the parameters, the plan or the scene.
    pub fn invalidate(&mut self) {
        self.is_stale = true;
    }

    pub fn is_due(&self) -> bool {
        let Pace { evolves, settling_frames, settling_seconds, .. } = self.pace;
        let is_settling = self.frames_since_change < settling_frames || self.seconds_since_change < settling_seconds;
        // An extra frame would move a simulation on, so one never gets any.
        let is_restless = (is_settling || self.never_rests) && !evolves;
        self.is_stale || self.steps || (self.runs() && !self.is_paused) || is_restless
    }

    pub fn step(&mut self) {
        (self.is_paused, self.steps) = (true, true);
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

    /// Moves on to a frame, and gives its `deltaTime`.
    pub fn tick(&mut self, now: Instant) -> f32 {
        let elapsed = self.last.map(|last| (now - last).as_secs_f32());
        let steps = std::mem::take(&mut self.steps);
        let plays = self.runs() && !self.is_paused;
        let delta = if steps { STEP } else { elapsed.unwrap_or(STEP).min(LONGEST_STEP) };
        if steps {
            self.seconds += f64::from(STEP);
        } else if plays {
            self.seconds += f64::from(elapsed.unwrap_or(0.0));
        }
        if self.is_stale || steps || plays {
            self.frames_since_change = 0;
            self.seconds_since_change = 0.0;
        } else {
            self.frames_since_change = self.frames_since_change.saturating_add(1);
            self.seconds_since_change += delta;
        }
        self.is_stale = false;
        self.last = self.is_due().then_some(now);
        // Looking around a paused simulation must not move it.
        if self.pace.evolves && !steps && !plays { 0.0 } else { delta }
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
    fn a_paused_simulation_moves_only_by_steps() {
        let mut clock =
            Clock { is_paused: true, ..changed(Pace { evolves: true, settling_frames: 48, ..Pace::default() }) };
        assert_eq!((clock.tick(Instant::now()), clock.is_due()), (0.0, false));
        clock.step();
        assert_eq!((clock.tick(Instant::now()), clock.is_due()), (STEP, false));
    }
}
