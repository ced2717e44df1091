use std::sync::Arc;

use super::lights::unread_lights;
use super::models::OwnModel;
use super::names::unmatched;
use super::settings::Textures;
use super::source::Declared;
#[cfg(feature = "lua")]
use crate::lua::{Question, ScriptOption};
use crate::plan::{Answer, Plan, SceneFeatures};
use crate::scene::{Image, Scene};
use crate::source::{Diagnostic, Diagnostics};
use crate::technique::{Capture, CompileOptions, Compiled, Technique};

/// A plan with its images, and the stages that led to it. Clones are cheap.
#[derive(Clone)]
pub struct Loaded {
    pub(crate) planned: Arc<Planned>,
    pub(crate) images: Arc<[Arc<Image>]>,
    pub(crate) models: Arc<[Arc<OwnModel>]>,
    /// What the technique's own models use. The script is told of these as if the scene used them.
    pub(crate) model_features: SceneFeatures,
    /// The plan's warnings, and one for each setting that was skipped.
    pub(crate) warnings: Arc<Diagnostics>,
}

/// What the plan cache holds. Its first three fields are its key.
pub(crate) struct Planned {
    pub declared: Arc<Declared>,
    pub textures: Textures,
    pub options: CompileOptions,
    /// The declared technique with those textures in place. A built file has none.
    pub compiled: Option<(Arc<Technique>, Compiled)>,
    pub plan: Arc<Plan>,
    pub warnings: Diagnostics,
}

impl Loaded {
    /// What a backend runs.
    pub fn plan(&self) -> &Arc<Plan> {
        &self.planned.plan
    }

    /// The plan's images, decoded, in its order.
    #[doc(hidden)]
    pub fn images(&self) -> &[Arc<Image>] {
        &self.images
    }

    /// The plan's models, decoded, in its order.
    pub(crate) fn model_scenes(&self) -> Vec<Arc<Scene>> {
        self.models.iter().map(|model| model.scene.clone()).collect()
    }

    /// The warnings for drawing `scene` with it: names that match no object, and lights that nothing reads.
    pub(crate) fn scene_warnings(&self, scene: &Scene) -> Vec<Diagnostic> {
        unmatched(self.plan(), None, scene).into_iter().chain(unread_lights(self.plan(), scene)).collect()
    }

    /// The technique as it was declared. A built file has none.
    #[doc(hidden)]
    pub fn technique(&self) -> Option<&Arc<Technique>> {
        self.planned.compiled.as_ref().map(|(technique, _)| technique)
    }

    /// The compiled graphs and the author's passes. A built file has none.
    #[doc(hidden)]
    pub fn compiled(&self) -> Option<&Compiled> {
        self.planned.compiled.as_ref().map(|(_, compiled)| compiled)
    }

    /// The captures that were asked for, in the order of the plan's own.
    #[doc(hidden)]
    pub fn captures(&self) -> &[Capture] {
        &self.planned.options.captures
    }

    /// What the script and the compiler warned of.
    pub fn warnings(&self) -> &Diagnostics {
        &self.warnings
    }

    /// The options that the script asked for, with the answers that it got.
    #[cfg(feature = "lua")]
    #[doc(hidden)]
    pub fn options(&self) -> impl Iterator<Item = &ScriptOption> {
        self.planned.declared.options()
    }

    /// Each parameter and then each option: its full name, its default as `--set` takes it, and its origin.
    #[cfg(feature = "viewer")]
    pub(crate) fn defaults(&self) -> impl Iterator<Item = (&str, String, Option<&crate::source::SourceOrigin>)> {
        let parameters =
            self.plan().parameters.iter().map(|it| (&*it.name, it.default.to_string(), it.origin.as_ref()));
        parameters.chain(self.options().map(|it| (&*it.name, it.default.to_string(), Some(&it.origin))))
    }

    /// Whether the two draw the same picture, and keep different resources for reading.
    pub(crate) fn differs_only_in_captures(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.planned.declared, &other.planned.declared)
            && self.planned.textures == other.planned.textures
            && self.captures() != other.captures()
    }

    /// What the script was told of the device, the viewport and the scene.
    pub(crate) fn answers(&self) -> &[Answer] {
        &self.planned.declared.answers
    }

    /// Whether the script would be told the same of a viewport this high.
    pub(crate) fn fits(&self, viewport_height: u32) -> bool {
        self.answers().iter().all(|answer| match *answer {
            Answer::ViewportAtLeast(height, answer) => answer == (viewport_height >= height),
            Answer::Supports(..) | Answer::SceneUses(..) => true,
        })
    }

    /// Whether the script would be told the same of a scene with these features.
    pub(crate) fn fits_scene(&self, features: SceneFeatures) -> bool {
        self.answers().iter().all(|answer| match answer {
            Answer::SceneUses(feature, answer) => (features | self.model_features).has(feature) == *answer,
            Answer::Supports(..) | Answer::ViewportAtLeast(..) => true,
        })
    }
}

#[cfg(feature = "lua")]
impl Declared {
    #[doc(hidden)]
    pub fn options(&self) -> impl Iterator<Item = &ScriptOption> {
        self.questions.iter().filter_map(|question| match question {
            Question::Option(option) => Some(option),
            _ => None,
        })
    }
}

impl std::fmt::Debug for Loaded {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Loaded").field("name", &self.plan().name).finish_non_exhaustive()
    }
}
