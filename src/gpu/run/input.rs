//! The state of the mouse and the keyboard in one frame.

use crate::plan::InputUse;
use crate::shader::{Button, ButtonSet, Constant, InputSemantic};

/// What `@jess/input` gives in one frame. The cursor itself is [`Frame::mouse`](super::frame::Frame::mouse).
///
/// Keep one for as long as the window lives. Tell it of events as they come, copy it into each frame, and then call
/// [`Input::next_frame`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Input {
    /// How many pixels the cursor has moved since the frame before. Right and down are positive.
    pub mouse_delta: [f32; 2],
    /// Where a mouse button last went down, in pixels from the top left.
    pub click_position: [f32; 2],
    /// How many notches the wheel has turned since the frame before. Up is positive.
    pub wheel: f32,
    down: ButtonSet,
    pressed: ButtonSet,
}

impl Input {
    /// Puts a button down. It also counts as pressed unless it was down already, so a key's repeats are no presses.
    pub fn press(&mut self, button: Button) {
        if !self.is_down(button) {
            self.down.set(button, true);
            self.pressed.set(button, true);
        }
    }

    /// [`Input::press`] with the cursor at a position. If that is a click, it sets `click_position` too.
    pub fn press_at(&mut self, button: Button, cursor: [f32; 2]) {
        if button.is_mouse() && !self.is_down(button) {
            self.click_position = cursor;
        }
        self.press(button);
    }

    /// Lets a button go. If it went down in this frame it still counts as pressed, so a quick tap is not lost.
    pub fn release(&mut self, button: Button) {
        self.down.set(button, false);
    }

    /// Whether a button is held.
    pub fn is_down(&self, button: Button) -> bool {
        self.down.contains(button)
    }

    /// Whether a button has gone down since the frame before.
    pub fn is_pressed(&self, button: Button) -> bool {
        self.pressed.contains(button)
    }

    /// Forgets what lasts for one frame: the presses, `mouse_delta` and `wheel`.
    pub fn next_frame(&mut self) {
        *self = Self { down: self.down, click_position: self.click_position, ..Self::default() };
    }

    pub(super) fn value(&self, semantic: InputSemantic) -> Constant {
        match semantic {
            InputSemantic::MouseDelta => self.mouse_delta.into(),
            InputSemantic::ClickPosition => self.click_position.into(),
            InputSemantic::Wheel => self.wheel.into(),
            InputSemantic::Down(button) => self.is_down(button).into(),
            InputSemantic::Pressed(button) => self.is_pressed(button).into(),
        }
    }
}

/// As much of a frame's input as decides whether `stillFrames` starts again.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct SeenInput {
    /// What the plan does not read is left at its default.
    input: Input,
    /// The cursor, while it is dragged with a button that the plan reads. A cursor that only hovers does not count,
    /// since a technique may clear its canvas when `stillFrames` is 0 and paint on it at `shader.mouse`.
    drag: Option<[f32; 2]>,
}

impl SeenInput {
    pub fn new(used: &InputUse, input: &Input, mouse: [f32; 2]) -> Self {
        let input = Input {
            mouse_delta: if used.mouse_delta { input.mouse_delta } else { [0.0; 2] },
            click_position: if used.click_position { input.click_position } else { [0.0; 2] },
            wheel: if used.wheel { input.wheel } else { 0.0 },
            down: input.down.intersection(used.down),
            pressed: input.pressed.intersection(used.pressed),
        };
        Self { input, drag: (used.mouse && !input.down.is_empty()).then_some(mouse) }
    }

    /// Whether nothing has happened since the frame that saw `earlier`. A second equal turn of the wheel, move or
    /// press changes no value, but is something that happened.
    pub fn is_still_since(&self, earlier: &Self) -> bool {
        let Input { mouse_delta, wheel, pressed, .. } = self.input;
        self == earlier && mouse_delta == [0.0; 2] && wheel == 0.0 && pressed.is_empty()
    }
}
