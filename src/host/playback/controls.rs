//! The mouse and the keys on their way to the technique.
//!
//! A slow frame leaves time for a whole click, or for two. So events wait in a queue, and each frame takes only as
//! many as it can show. A shader then sees every press, with the button down for at least that frame.

use std::collections::VecDeque;

use super::clock::Clock;
use crate::gpu::Input;
use crate::plan::InputUse;
use crate::shader::Button;

/// Past this many waiting events, the oldest takes effect with no frame of its own, so that the technique never lags far behind.
const MOST_WAITING: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Action {
    /// The cursor is now at a pixel of the picture, and has moved by `delta` pixels to get there.
    Move {
        to: [f32; 2],
        delta: [f32; 2],
    },
    Press(Button),
    Release(Button),
    Wheel(f32),
}

#[derive(Default)]
pub(crate) struct Controls {
    /// What each of the plans that are drawn reads.
    pub uses: Vec<InputUse>,
    waiting: VecDeque<Action>,
    /// What the last frame was given.
    mouse: [f32; 2],
    input: Input,
}

impl Controls {
    /// Whether a button is the technique's. One that reads only where clicks land gets the left button.
    pub fn takes(&self, button: Button) -> bool {
        let reads_mouse_button = |used: &InputUse| Button::ALL.iter().any(|&it| it.is_mouse() && used.reads(it));
        let wants_clicks = |used: &InputUse| used.click_position && !reads_mouse_button(used);
        self.uses.iter().any(|used| used.reads(button) || (button == Button::MouseLeft && wants_clicks(used)))
    }

    pub fn takes_wheel(&self) -> bool {
        self.uses.iter().any(|used| used.wheel)
    }

    pub fn push(&mut self, action: Action) {
        match (self.waiting.back_mut(), action) {
            (Some(Action::Move { to: last, delta: sum }), Action::Move { to, delta }) => {
                (*last, *sum) = (to, add(*sum, delta));
            }
            (Some(Action::Wheel(sum)), Action::Wheel(notches)) => *sum += notches,
            _ => self.waiting.push_back(action),
        }
        if self.waiting.len() > MOST_WAITING {
            self.waiting.pop_front().into_iter().for_each(|oldest| self.apply(oldest));
        }
    }

    /// Whether the next frame would see something that the last did not.
    pub fn has_news(&self) -> bool {
        let reads_delta = self.uses.iter().any(|used| used.mouse_delta);
        let follows_cursor = reads_delta || self.uses.iter().any(|used| used.mouse);
        // What lasts for one frame has to be seen to end.
        let has_passing = (reads_delta && self.input.mouse_delta != [0.0; 2])
            || self.input.wheel != 0.0
            || Button::ALL.iter().any(|&button| self.input.is_pressed(button));
        has_passing || self.waiting.iter().any(|action| follows_cursor || !matches!(action, Action::Move { .. }))
    }

    /// Skips the waiting events while the clock stands. Otherwise it makes a frame due for them, if none would come.
    pub fn keep_up_with(&mut self, clock: &mut Clock) {
        if !clock.advances() {
            self.skip();
        } else if self.has_news() && !clock.runs() {
            clock.invalidate();
        }
    }

    /// The cursor and the input of the next frame.
    pub fn next_frame(&mut self) -> ([f32; 2], Input) {
        self.input.next_frame();
        let mut released = Vec::new();
        while let Some(&action) = self.waiting.front() {
            let has_moved = self.input.mouse_delta != [0.0; 2];
            let has_to_wait = match action {
                Action::Press(button) => released.contains(&button),
                // The end of a stroke is drawn with the button still down.
                Action::Release(button) => self.input.is_pressed(button) || (button.is_mouse() && has_moved),
                Action::Move { .. } | Action::Wheel(_) => false,
            };
            if has_to_wait {
                break;
            }
            if let Action::Release(button) = action {
                released.push(button);
            }
            self.waiting.pop_front();
            self.apply(action);
        }
        (self.mouse, self.input)
    }

    /// Takes every event without showing it to a frame, as while paused. What is held stays held, and a drag that
    /// is under way keeps its length for the next step.
    fn skip(&mut self) {
        self.input.next_frame();
        while let Some(action) = self.waiting.pop_front() {
            self.apply(action);
        }
        if Button::ALL.iter().any(|&button| button.is_mouse() && self.input.is_down(button)) {
            self.waiting.push_back(Action::Move { to: self.mouse, delta: self.input.mouse_delta });
        }
        self.input.next_frame();
    }

    fn apply(&mut self, action: Action) {
        match action {
            Action::Move { to, delta } => {
                self.mouse = to;
                self.input.mouse_delta = add(self.input.mouse_delta, delta);
            }
            Action::Press(button) => {
                if button.is_mouse() {
                    // The way to where a stroke starts is no part of the stroke.
                    (self.input.click_position, self.input.mouse_delta) = (self.mouse, [0.0; 2]);
                }
                self.input.press(button);
            }
            Action::Release(button) => self.input.release(button),
            Action::Wheel(notches) => self.input.wheel += notches,
        }
    }
}

fn add(a: [f32; 2], b: [f32; 2]) -> [f32; 2] {
    [a[0] + b[0], a[1] + b[1]]
}

#[cfg(test)]
mod tests {
    use super::Action::{Move, Press, Release};
    use super::*;

    fn given(actions: &[Action]) -> Controls {
        let mut controls = Controls::default();
        actions.iter().for_each(|&action| controls.push(action));
        controls
    }

    #[test]
    fn two_taps_within_one_frame_are_two_presses() {
        let mut controls = given(&[Press(Button::W), Release(Button::W), Press(Button::W), Release(Button::W)]);
        let frames = std::iter::from_fn(|| controls.has_news().then(|| controls.next_frame().1));
        let seen: Vec<_> = frames.map(|input| (input.is_down(Button::W), input.is_pressed(Button::W))).collect();
        assert_eq!(seen, [(true, true), (false, false), (true, true), (false, false)]);
    }

    #[test]
    fn a_drag_within_one_frame_is_one_stroke() {
        let left = Button::MouseLeft;
        let step = |x, by| Move { to: [x, 5.0], delta: [by, 0.0] };
        let mut controls = given(&[step(50.0, 50.0), Press(left), step(60.0, 10.0), step(80.0, 20.0), Release(left)]);
        let (mouse, input) = controls.next_frame();
        assert_eq!((mouse, input.click_position, input.mouse_delta), ([80.0, 5.0], [50.0, 5.0], [30.0, 0.0]));
        assert!(input.is_down(left) && !controls.next_frame().1.is_down(left));
    }

    #[test]
    fn a_step_sees_all_of_a_drag_that_was_made_while_paused() {
        let mut controls = given(&[Move { to: [9.0, 0.0], delta: [9.0, 0.0] }, Press(Button::MouseLeft)]);
        for _ in 0..2 {
            for _ in 0..3 {
                controls.skip();
                controls.push(Move { to: [9.0, 0.0], delta: [0.0, 5.0] });
            }
            assert_eq!(controls.next_frame().1.mouse_delta, [0.0, 15.0]);
        }
    }

    #[test]
    fn the_queue_is_bounded_and_ends_in_the_right_state() {
        let mut controls = given(&[Press(Button::A), Release(Button::A)].repeat(1000));
        controls.push(Press(Button::B));
        assert_eq!(controls.waiting.len(), MOST_WAITING);
        controls.skip();
        let (_, input) = controls.next_frame();
        assert!(!input.is_down(Button::A) && input.is_down(Button::B) && !input.is_pressed(Button::B));
    }
}
