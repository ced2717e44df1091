//! What a script was told of the device and the viewport. A plan is right only where its answers hold.

use std::fmt;

use super::Capabilities;

/// A question that a script asked, with its answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Answer {
    /// `graph:supports`, of a feature.
    Supports(String, bool),
    /// `graph:viewportAtLeast`, of a height in pixels.
    ViewportAtLeast(u32, bool),
}

impl Answer {
    /// The same question, answered for a device and a viewport's height.
    pub fn asked_of(&self, capabilities: &Capabilities, viewport_height: u32) -> Self {
        match self {
            Self::Supports(feature, _) => Self::Supports(feature.clone(), capabilities.features.contains(feature)),
            &Self::ViewportAtLeast(height, _) => Self::ViewportAtLeast(height, viewport_height >= height),
        }
    }

    /// Whether a device and a viewport's height would get this answer.
    pub fn holds(&self, capabilities: &Capabilities, viewport_height: u32) -> bool {
        self.asked_of(capabilities, viewport_height) == *self
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Supports(feature, answer) => write!(f, "graph:supports(\"{feature}\") is {answer}"),
            Self::ViewportAtLeast(height, answer) => write!(f, "graph:viewportAtLeast({height}) is {answer}"),
        }
    }
}
