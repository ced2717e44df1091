//! What a program can read of the mouse and the keyboard.

use super::{Button, Type};

/// One value of `@jess/input`. It is the same for a whole frame.
///
/// Each button is a semantic of its own, so a lowering reports exactly the buttons that its live code reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum InputSemantic {
    /// How many pixels the cursor has moved since the frame before.
    MouseDelta,
    /// Where a mouse button last went down, in pixels from the top left.
    ClickPosition,
    /// How many notches the wheel has turned since the frame before. Up is positive.
    Wheel,
    /// Whether a button is held.
    Down(Button),
    /// Whether a button has gone down since the frame before.
    Pressed(Button),
}

impl InputSemantic {
    /// Those that name no button.
    pub const FIELDS: [Self; 3] = [Self::MouseDelta, Self::ClickPosition, Self::Wheel];

    /// How a script spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::MouseDelta => "mouseDelta",
            Self::ClickPosition => "clickPosition",
            Self::Wheel => "wheel",
            Self::Down(button) => button.down_call(),
            Self::Pressed(button) => button.pressed_call(),
        }
    }

    /// Its type.
    pub fn ty(self) -> Type {
        match self {
            Self::MouseDelta | Self::ClickPosition => Type::VEC2F,
            Self::Wheel => Type::FLOAT,
            Self::Down(_) | Self::Pressed(_) => Type::BOOL,
        }
    }
}
