//! The least time from frame to frame, for displays whose presenting does not wait.

use std::time::{Duration, Instant};

/// The rate is asked for this often. Wayland gives a window no monitor until it has been drawn, and winit has no event
/// there for the window reaching one. Nor does any system send one when a monitor's rate is changed.
const ASK_EVERY: Duration = Duration::from_secs(1);

const USUAL_MILLIHERTZ: u32 = 60_000;
/// Virtual displays report rates below this, such as 0 and 1 Hz, which mean nothing.
const LEAST_MILLIHERTZ: u32 = 20_000;

/// The refresh rate of the window's monitor, as it was last seen.
#[derive(Default)]
pub(super) struct Refresh {
    /// When the monitor last answered, and its rate. It is `None` until one does.
    known: Option<(Instant, u32)>,
}

impl Refresh {
    /// Nine tenths of the display's period. Where presenting waits for the display, that wait then sets the pace.
    pub fn frame_interval(&mut self, now: Instant, ask_millihertz: impl FnOnce() -> Option<u32>) -> Duration {
        if self.known.is_none_or(|(at, _)| now.duration_since(at) >= ASK_EVERY) {
            self.known = ask_millihertz().map(|rate| (now, rate));
        }
        let rate = self.known.map(|(_, rate)| rate).filter(|&rate| rate >= LEAST_MILLIHERTZ);
        Duration::from_secs(900) / rate.unwrap_or(USUAL_MILLIHERTZ)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_follows_a_window_that_gets_its_monitor_late_and_moves_to_another() {
        let (mut refresh, start) = (Refresh::default(), Instant::now());
        for (milliseconds, millihertz, expected_microseconds) in [
            (0, None, 15_000),
            (15, Some(144_000), 6_250),
            (30, Some(30_000), 6_250),
            (1_015, Some(30_000), 30_000),
            (2_015, Some(0), 15_000),
        ] {
            let interval = refresh.frame_interval(start + Duration::from_millis(milliseconds), || millihertz);
            assert_eq!(interval, Duration::from_micros(expected_microseconds), "at {milliseconds} ms");
        }
    }
}
