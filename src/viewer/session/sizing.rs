//! How large a frame is. That is the viewport's size, with two exceptions.
//!
//! A simulation keeps its size, since another would start it again. And a slow picture is drawn smaller while the
//! user drags something.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// A frame that takes longer than this is drawn smaller during a drag.
const SLOW: Duration = Duration::from_millis(50);
/// What a smaller frame should take.
const SMOOTH: Duration = Duration::from_millis(33);
const LARGEST_DIVISOR: u32 = 6;
/// Tiling window managers resize a window just after it opens. For this long, even a simulation follows.
const OPENING: Duration = Duration::from_secs(1);

pub(super) struct Sizing {
    /// Whether the user is dragging something, as of the latest layout.
    pub is_moving: bool,
    /// The size of a frame that is not reduced. With `None`, the next frame takes the viewport's.
    full: Option<[u32; 2]>,
    divisor: u32,
    first_frame: Option<Instant>,
    /// What the last two full frames took. Going by the quicker means that one hitch reduces nothing.
    costs: VecDeque<Duration>,
}

/// What the technique can bear in the next frame.
#[derive(Clone, Copy)]
pub(super) struct Leeway {
    pub resizes: bool,
    pub reduces: bool,
}

impl Default for Sizing {
    fn default() -> Self {
        Self { is_moving: false, full: None, divisor: 1, first_frame: None, costs: VecDeque::new() }
    }
}

impl Sizing {
    /// The full size of the next frame, and the size to draw it at.
    pub fn choose(&mut self, viewport: [u32; 2], leeway: Leeway) -> ([u32; 2], [u32; 2]) {
        let is_opening = self.first_frame.is_none_or(|drawn| drawn.elapsed() < OPENING);
        let full = *self.full.insert(self.full.filter(|_| !leeway.resizes && !is_opening).unwrap_or(viewport));
        if !self.is_moving {
            self.divisor = 1;
        } else if leeway.reduces && self.divisor == 1 {
            // It then stays for the whole drag, since each new size allocates every target again.
            self.divisor = self.costs.iter().min().map_or(1, |&cost| divisor_for(cost));
        }
        (full, full.map(|side| side.div_ceil(self.divisor)))
    }

    /// The size of a frame that is not reduced.
    pub fn full(&self) -> Option<[u32; 2]> {
        self.full
    }

    pub fn is_reduced(&self) -> bool {
        self.divisor > 1
    }

    /// Lets the next frame take the viewport's size, whatever it holds.
    pub fn follow_viewport(&mut self) {
        self.full = None;
    }

    /// Notes what a frame took. The first of a plan says nothing, since the driver may have compiled shaders in it.
    pub fn note_frame(&mut self, cost: Duration, is_first_of_plan: bool) {
        self.first_frame.get_or_insert_with(Instant::now);
        if is_first_of_plan {
            self.costs.clear();
        } else if !self.is_reduced() {
            self.costs.push_front(cost);
            self.costs.truncate(2);
        }
    }
}

/// What to divide each side by, if a frame's cost follows its number of pixels.
fn divisor_for(cost: Duration) -> u32 {
    if cost <= SLOW { 1 } else { (cost.div_duration_f32(SMOOTH).sqrt().ceil() as u32).min(LARGEST_DIVISOR) }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FREE: Leeway = Leeway { resizes: true, reduces: true };

    fn dragged_after(milliseconds: &[u64], leeway: Leeway) -> [u32; 2] {
        let mut sizing = Sizing { is_moving: true, ..Sizing::default() };
        for (index, &cost) in milliseconds.iter().enumerate() {
            sizing.note_frame(Duration::from_millis(cost), index == 0);
        }
        sizing.choose([1200, 600], leeway).1
    }

    #[test]
    fn only_frames_that_stay_slow_are_reduced() {
        assert_eq!(dragged_after(&[900], FREE), [1200, 600]);
        assert_eq!(dragged_after(&[900, 16, 300], FREE), [1200, 600]);
        assert_eq!(dragged_after(&[900, 280, 300], FREE), [400, 200]);
        assert_eq!(dragged_after(&[900, 60_000], FREE), [200, 100]);
        assert_eq!(dragged_after(&[900, 300], Leeway { reduces: false, ..FREE }), [1200, 600]);
    }
}
