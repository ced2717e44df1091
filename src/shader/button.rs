//! The mouse buttons and keys that a program can read.

use std::fmt;
use std::str::FromStr;

use crate::source::{Code, Diagnostic, did_you_mean};

macro_rules! buttons {
    ($($variant:ident = $name:literal),* $(,)?) => {
        /// A mouse button or a key.
        ///
        /// Alt and Control are not among them, since the viewer keeps those for itself.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        #[allow(missing_docs)]
        pub enum Button { $($variant),* }

        impl Button {
            /// Every button: the mouse's three, and then the keys.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in scripts, flags and built files.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            /// How a script asks whether it is down.
            pub(super) fn down_call(self) -> &'static str {
                match self { $(Self::$variant => concat!("down(\"", $name, "\")")),* }
            }

            /// How a script asks whether it was pressed.
            pub(super) fn pressed_call(self) -> &'static str {
                match self { $(Self::$variant => concat!("pressed(\"", $name, "\")")),* }
            }
        }
    };
}

buttons! {
    MouseLeft = "MouseLeft", MouseRight = "MouseRight", MouseMiddle = "MouseMiddle",
    A = "A", B = "B", C = "C", D = "D", E = "E", F = "F", G = "G", H = "H", I = "I", J = "J", K = "K", L = "L", M = "M",
    N = "N", O = "O", P = "P", Q = "Q", R = "R", S = "S", T = "T", U = "U", V = "V", W = "W", X = "X", Y = "Y", Z = "Z",
    Num0 = "0", Num1 = "1", Num2 = "2", Num3 = "3", Num4 = "4",
    Num5 = "5", Num6 = "6", Num7 = "7", Num8 = "8", Num9 = "9",
    Space = "Space", Enter = "Enter", Escape = "Escape", Tab = "Tab", Backspace = "Backspace", Delete = "Delete",
    Insert = "Insert", Home = "Home", End = "End", PageUp = "PageUp", PageDown = "PageDown",
    ArrowUp = "ArrowUp", ArrowDown = "ArrowDown", ArrowLeft = "ArrowLeft", ArrowRight = "ArrowRight",
    F1 = "F1", F2 = "F2", F3 = "F3", F4 = "F4", F5 = "F5", F6 = "F6",
    F7 = "F7", F8 = "F8", F9 = "F9", F10 = "F10", F11 = "F11", F12 = "F12",
    Shift = "Shift",
    Minus = "Minus", Equals = "Equals", Comma = "Comma", Period = "Period", Slash = "Slash", Backslash = "Backslash",
    Semicolon = "Semicolon", Quote = "Quote", Backtick = "Backtick",
    OpenBracket = "OpenBracket", CloseBracket = "CloseBracket",
}

/// What other systems call a button, in lower case, where that is too far from our name to be found as a misspelling.
const OTHER_NAMES: &[(Button, &[&str])] = &[
    (Button::MouseLeft, &["leftmouse", "leftbutton", "leftclick", "lmb", "mouse", "click"]),
    (Button::MouseRight, &["rightmouse", "rightbutton", "rightclick", "rmb"]),
    (Button::MouseMiddle, &["middlemouse", "middlebutton", "middleclick", "mmb", "middle"]),
    (Button::ArrowUp, &["up", "uparrow"]),
    (Button::ArrowDown, &["down", "downarrow"]),
    (Button::ArrowLeft, &["left", "leftarrow"]),
    (Button::ArrowRight, &["right", "rightarrow"]),
    (Button::Space, &[" ", "spacebar"]),
    (Button::Enter, &["return"]),
    (Button::Escape, &["esc"]),
    (Button::Delete, &["del"]),
    (Button::PageUp, &["pgup"]),
    (Button::PageDown, &["pgdn"]),
    (Button::Shift, &["shiftleft", "shiftright", "leftshift", "rightshift"]),
    (Button::Minus, &["-"]),
    (Button::Equals, &["=", "+", "plus"]),
    (Button::Comma, &[","]),
    (Button::Period, &[".", "dot"]),
    (Button::Slash, &["/"]),
    (Button::Backslash, &["\\"]),
    (Button::Semicolon, &[";"]),
    (Button::Quote, &["'", "apostrophe"]),
    (Button::Backtick, &["`", "backquote", "grave"]),
    (Button::OpenBracket, &["[", "bracketleft", "leftbracket"]),
    (Button::CloseBracket, &["]", "bracketright", "rightbracket"]),
];

impl Button {
    /// Finds a button by its exact name. `str::parse` does the same, and explains a wrong name.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|button| button.name() == name)
    }

    /// Whether it is one of the mouse's.
    pub fn is_mouse(self) -> bool {
        matches!(self, Self::MouseLeft | Self::MouseRight | Self::MouseMiddle)
    }

    /// The button that another system, or another letter case, means by a name in lower case.
    fn meant_by(lower: &str) -> Option<Self> {
        let bare = ["key", "digit", "num"].iter().find_map(|prefix| lower.strip_prefix(prefix)).unwrap_or(lower);
        let listed = || OTHER_NAMES.iter().find(|(_, names)| names.contains(&bare)).map(|&(button, _)| button);
        Self::ALL.iter().copied().find(|button| button.name().eq_ignore_ascii_case(bare)).or_else(listed)
    }
}

impl FromStr for Button {
    type Err = Diagnostic;

    fn from_str(name: &str) -> Result<Self, Diagnostic> {
        Self::from_name(name).ok_or_else(|| {
            let help = "the names are MouseLeft, MouseRight, MouseMiddle, A to Z, 0 to 9, F1 to F12, ArrowUp, Space, \
                Shift, Comma and the like";
            let message = format!("no button or key is named \"{name:.64}\"{}", advice(name));
            Diagnostic::error(Code::UnknownName, message).with_help(help)
        })
    }
}

/// The end of the message about a wrong name.
fn advice(name: &str) -> String {
    let lower = name.to_lowercase().replace(['_', ' '], "");
    if ["alt", "control", "ctrl"].iter().any(|kept| lower.starts_with(kept) || lower.ends_with(kept)) {
        return ": the viewer keeps Alt and Control for its own keys and camera".into();
    }
    match Button::meant_by(&lower).or_else(|| Button::meant_by(name)) {
        Some(button) => format!(": did you mean \"{button}\"?"),
        // Any one character is a single edit from every letter, so only words are offered.
        None => did_you_mean(name, Button::ALL.iter().map(|button| button.name()).filter(|known| known.len() > 2)),
    }
}

impl fmt::Display for Button {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Some buttons, as one bit for each.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct ButtonSet(u128);

const _: () = assert!(Button::ALL.len() <= u128::BITS as usize);

impl ButtonSet {
    pub fn contains(self, button: Button) -> bool {
        self.0 >> button as u32 & 1 == 1
    }

    pub fn set(&mut self, button: Button, is_member: bool) {
        let bit = 1 << button as u32;
        self.0 = if is_member { self.0 | bit } else { self.0 & !bit };
    }

    /// The buttons that are in both sets.
    #[cfg(feature = "gpu")]
    pub fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    #[cfg(feature = "gpu")]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

impl fmt::Debug for ButtonSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(Button::ALL.iter().filter(|&&button| self.contains(button))).finish()
    }
}
