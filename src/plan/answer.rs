//! What a script was told of the device, the viewport and the scene. A plan is right only where its answers hold.

use std::fmt;

use super::{Capabilities, SceneFeatures};

/// A question that a script asked, with its answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Answer {
    /// `graph:supports`, of a feature.
    Supports(String, bool),
    /// `graph:viewportAtLeast`, of a height in pixels.
    ViewportAtLeast(u32, bool),
    /// `render.sceneUses`, of a feature.
    SceneUses(String, bool),
}

/// What the questions are answered from.
#[derive(Clone, Copy)]
pub(crate) struct Circumstances<'a> {
    pub capabilities: &'a Capabilities,
    pub viewport_height: u32,
    pub scene: SceneFeatures,
}

impl Answer {
    /// The same question, answered anew.
    pub fn asked_in(&self, Circumstances { capabilities, viewport_height, scene }: Circumstances) -> Self {
        match self {
            Self::Supports(feature, _) => Self::Supports(feature.clone(), capabilities.features.contains(feature)),
            &Self::ViewportAtLeast(height, _) => Self::ViewportAtLeast(height, viewport_height >= height),
            Self::SceneUses(feature, _) => Self::SceneUses(feature.clone(), scene.has(feature)),
        }
    }

    /// Whether the question would get this answer.
    pub fn holds(&self, circumstances: Circumstances) -> bool {
        self.asked_in(circumstances) == *self
    }

    /// Whether a plan that got this answer draws the right picture. One that expects more of the scene is only slower.
    pub fn allows(&self, circumstances: Circumstances) -> bool {
        matches!(self, Self::SceneUses(_, true)) || self.holds(circumstances)
    }

    pub fn is_of_scene(&self) -> bool {
        matches!(self, Self::SceneUses(..))
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Supports(feature, answer) => write!(f, "graph:supports(\"{feature}\") is {answer}"),
            Self::ViewportAtLeast(height, answer) => write!(f, "graph:viewportAtLeast({height}) is {answer}"),
            Self::SceneUses(feature, answer) => write!(f, "render.sceneUses(\"{feature}\") is {answer}"),
        }
    }
}
