//! Makes a built file that draws what its script draws, on any device, at any size and with any scene.
//!
//! A script's questions form a tree, since one answer can lead to further questions. Each run follows one path
//! through it, and names the turns that it did not take. Later runs take those.
//!
//! The scene has too many features for that. A script that asks about it is built for the scene that is expected, and
//! again for the most that any scene may use. Those second plans are right for every scene that uses less.

use std::collections::VecDeque;

use super::built::{misfit, stored_plan};
use super::settings::{SettingNames, Settings};
use super::{Loaded, Loader, Recipe};
use crate::plan::file::{self, BuiltScene, Packing};
use crate::plan::{Answer, Capabilities, Circumstances, SceneFeatures};
use crate::source::{Code, Diagnostic, Diagnostics};

/// The most plans for one kind of scene. Six questions that do not depend on each other reach it.
const MOST_PLANS: usize = 64;

/// A technique, compiled for every set of answers that its script reaches.
pub(crate) struct Build {
    pub plans: Vec<Loaded>,
    /// The warnings of all its plans.
    pub warnings: Diagnostics,
}

impl Build {
    /// `expected` is what the likeliest scene uses, and `most` is all that any may use. The loader is left with the
    /// lines that were printed, and the paths that were read.
    pub fn new(
        loader: &mut Loader,
        recipe: &Recipe,
        expected: SceneFeatures,
        most: SceneFeatures,
    ) -> Result<Self, Diagnostics> {
        loader.scene = expected;
        let mut plans = Self::explore(loader, recipe)?;
        let warnings_of = |loaded: &Loaded| loaded.warnings().clone();
        let mut warnings: Diagnostics = plans.iter().flat_map(warnings_of).collect();
        if plans.iter().all(|loaded| loaded.fits_scene(most)) {
            return Ok(Self { plans, warnings });
        }
        loader.scene = most;
        let note = match most {
            SceneFeatures::ALL => "this happens where render.sceneUses is true of every feature",
            _ => "this happens where the scene plays an animation",
        };
        let general = Self::explore(loader, recipe).map_err(|errors| with_note(errors, note))?;
        // The source may be a built file that has no such plans. Its nearest ones are kept, which is no news.
        warnings.extend(general.iter().filter(|loaded| misfit(loaded).is_none()).flat_map(warnings_of));
        // A script may ask and then use nothing of the answer, as most that call `gltf.surface` do.
        if plans.iter().map(|loaded| loaded.plan().id).eq(general.iter().map(|loaded| loaded.plan().id)) {
            plans.clear();
        }
        plans.extend(general);
        Ok(Self { plans, warnings })
    }

    /// The plans for the loader's scene.
    fn explore(loader: &mut Loader, recipe: &Recipe) -> Result<Vec<Loaded>, Diagnostics> {
        let (mut plans, mut pending) = (Vec::<Loaded>::new(), VecDeque::from([Vec::new()]));
        while let Some(assumed) = pending.pop_front() {
            let Some((capabilities, height)) = least_setting(&assumed) else { continue };
            if plans.len() == MOST_PLANS {
                return Err(too_many(&plans[0]).into());
            }
            loader.capabilities = capabilities;
            let loaded = loader
                .load_leniently(&Recipe { size: [recipe.size[0], height], ..recipe.clone() })
                .map_err(|errors| explain(errors, &assumed))?;
            let mut taken = assumed;
            for answer in loaded.answers().iter().filter(|answer| !answer.is_of_scene()) {
                if !taken.contains(answer) {
                    pending.push_back([&taken[..], &[opposite(answer)]].concat());
                    taken.push(answer.clone());
                }
            }
            plans.push(loaded);
        }
        Ok(plans)
    }

    /// The file. The parameters among the settings replace the defaults, and each setting has to name something
    /// in at least one plan. A warning for each setting that was skipped comes with it.
    pub fn encode(&self, recipe: &Recipe, scene: Option<BuiltScene>) -> Result<(Vec<u8>, Diagnostics), Diagnostics> {
        let Settings { parameters, warnings, .. } = SettingNames::of_all(&self.plans).resolve(recipe)?;
        let plans = self.plans.iter().map(|loaded| stored_plan(loaded, &parameters));
        Ok((file::encode(plans.collect(), scene, Packing::Small)?, warnings))
    }
}

/// The least device and the lowest viewport that give some answers. It is `None` if no viewport does.
fn least_setting(answers: &[Answer]) -> Option<(Capabilities, u32)> {
    let (mut capabilities, mut height) = (Capabilities::default(), 1);
    for answer in answers {
        match answer {
            Answer::Supports(feature, true) => capabilities.add_feature(feature),
            Answer::ViewportAtLeast(least, true) => height = height.max(*least),
            _ => {}
        }
    }
    let least = Circumstances { capabilities: &capabilities, viewport_height: height, scene: SceneFeatures::NONE };
    answers.iter().all(|answer| answer.holds(least)).then_some((capabilities, height))
}

fn opposite(answer: &Answer) -> Answer {
    match answer {
        Answer::Supports(feature, answer) => Answer::Supports(feature.clone(), !answer),
        Answer::ViewportAtLeast(height, answer) => Answer::ViewportAtLeast(*height, !answer),
        Answer::SceneUses(feature, answer) => Answer::SceneUses(feature.clone(), !answer),
    }
}

/// Says which answers led to some errors, since the author's own device may give others.
fn explain(errors: Diagnostics, answers: &[Answer]) -> Diagnostics {
    if answers.is_empty() {
        return errors;
    }
    let answers: Vec<_> = answers.iter().map(Answer::to_string).collect();
    with_note(errors, &format!("this happens where {}", answers.join(" and ")))
}

fn with_note(errors: Diagnostics, note: &str) -> Diagnostics {
    errors
        .into_iter()
        .map(|mut error| {
            error.message = format!("{}\n{note}", error.message);
            error
        })
        .collect()
}

fn too_many(first: &Loaded) -> Diagnostic {
    let message = format!(
        "technique \"{}\" needs more than {MOST_PLANS} plans: one for each set of answers to graph:supports and graph:viewportAtLeast",
        first.plan().name
    );
    Diagnostic::error(Code::SizeLimit, message)
        .with_help("ask fewer questions, or ask each only where it matters, as in supports(a) and supports(b)")
}
