//! Asking for builds, and swapping them in whole or not at all.

use std::sync::OnceLock;
use std::time::Instant;

use super::{Current, Host};
use crate::gpu::{Gpu, Renderer};
use crate::host::reload::worker::{NewScene, Order, Outcome, Product, Ready};
use crate::load::settings::SettingNames;
use crate::source::Diagnostics;

/// A host that nobody asks for its events, or for what scripts print, keeps only this many.
const MOST_UNREAD: usize = 4096;

/// What became of a save, or of a change made while watching.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Reload {
    /// The next frame draws the new technique or scene.
    #[non_exhaustive]
    Loaded {
        /// The new revision.
        revision: u64,
        /// When the file's first event came, or the change was made.
        started: Instant,
        /// How many pipelines were new.
        pipelines_built: u64,
        /// The warnings of what was loaded.
        warnings: Diagnostics,
    },
    /// Frames go on as they were.
    Failed(Diagnostics),
}

impl Host {
    /// Watches every file that the technique and scene read or failed to find, and stops waiting for
    /// builds. `wake` runs on another thread when [`Host::poll`] may have something.
    pub fn watch(&mut self, wake: impl Fn() + Send + 'static) {
        self.watching = true;
        self.worker.send(Order::Watch(Box::new(wake)));
        if self.current.is_none() {
            self.order_build();
        }
    }

    /// Swaps in the next finished build, if there is one. It never blocks. Call it until it gives `None`.
    pub fn poll(&mut self) -> Option<Reload> {
        while self.events.is_empty()
            && let Some(outcome) = self.worker.take()
        {
            self.accept(outcome);
        }
        self.events.pop_front()
    }

    /// Whether a build is under way.
    pub fn is_building(&self) -> bool {
        self.worker.is_busy()
    }

    /// Reads the technique's files again, as if each had been saved.
    pub fn reload(&mut self) -> Result<(), Diagnostics> {
        self.worker.send(Order::Forget);
        self.rebuild()
    }

    /// Moves to another device, as after losing one. All but history survives.
    pub fn set_gpu(&mut self, gpu: &Gpu) -> Result<(), Diagnostics> {
        let scenes = self.worker.set_gpu(gpu);
        (self.renderer, self.scene_changed) = (Renderer::new(gpu), true);
        scenes.into_iter().for_each(|outcome| self.accept(outcome));
        // The files may be broken just now, and the last good technique should survive that too.
        if let Some(Current { loaded, .. }) = self.current.take() {
            let prepared = gpu.prepare(loaded.plan().clone(), loaded.images(), self.model().scene());
            prepared.and_then(|prepared| self.install(Ready { loaded, prepared, accepted: None })).ok();
        }
        self.rebuild()
    }

    /// Builds the recipe, and waits for it unless watching.
    pub(super) fn rebuild(&mut self) -> Result<(), Diagnostics> {
        self.order_build();
        if self.watching { Ok(()) } else { self.finish() }
    }

    pub(super) fn order_build(&mut self) {
        let mut recipe = self.recipe.clone();
        recipe.output = recipe.output.or(self.frame_format);
        // Measuring submits, which only this thread may do.
        recipe.compute = recipe.compute.or_else(|| Some(!recipe.plain && self.gpu().prefers_compute()));
        self.worker.send(Order::Build { recipe, strict: self.unchecked });
    }

    /// Waits for what was ordered and swaps it in. The result is the last build's.
    pub(super) fn finish(&mut self) -> Result<(), Diagnostics> {
        self.worker.finish();
        let known = self.events.len();
        while let Some(outcome) = self.worker.take() {
            self.accept(outcome);
        }
        let result = match self.events.iter().skip(known).next_back() {
            Some(Reload::Failed(errors)) => Err(errors.clone()),
            _ => Ok(()),
        };
        let kept = if self.watching { MOST_UNREAD } else { 0 };
        self.events.drain(..self.events.len().saturating_sub(kept));
        result
    }

    fn accept(&mut self, outcome: Outcome) {
        let Outcome { started, product, pipelines_built, printed, counters } = outcome;
        self.counters = counters;
        self.printed.drain(..self.printed.len().saturating_sub(MOST_UNREAD));
        self.printed.extend(printed);
        let (result, standing) = match product {
            Product::Technique(ready) => {
                let was_built = ready.is_ok();
                let result = ready.and_then(|ready| self.install(*ready));
                self.too_large = was_built && result.is_err();
                (result, &mut self.technique_errors)
            }
            Product::Scene(Ok(_)) if self.scene_is_given => return,
            // A warning alone is the watcher's, and holds for any scene.
            Product::Scene(Err(errors)) if self.scene_is_given && errors.has_errors() => return,
            Product::Scene(scene) => (scene.and_then(|scene| self.install_scene(*scene)), &mut self.scene_errors),
        };
        *standing = result.as_ref().err().cloned().unwrap_or_default();
        match result {
            Ok(_) if self.current.is_none() => {}
            Ok(warnings) => {
                self.revision += 1;
                self.events.push_back(Reload::Loaded { revision: self.revision, started, pipelines_built, warnings });
            }
            Err(errors) => self.events.push_back(Reload::Failed(errors)),
        }
    }

    /// Gives the warnings.
    fn install(&mut self, Ready { loaded, prepared, accepted }: Ready) -> Result<Diagnostics, Diagnostics> {
        self.upload_scene()?;
        self.renderer.install(&prepared, self.recipe.size)?;
        let names = SettingNames::of(&loaded);
        // The builder checks settings once, so a technique that was refused here must not lose them.
        if self.unchecked
            && accepted.is_none_or(|accepted| accepted == self.recipe.settings)
            && let Ok(settings) = names.resolve(&self.recipe.settings)
        {
            self.parameters.extend(settings.parameters);
            (self.recipe.settings, self.unchecked) = (settings.others, false);
        }
        let (warnings, fits) = (loaded.warnings().clone(), loaded.fits(self.recipe.size[1]));
        self.current = Some(Current { loaded, names, drawn: false, section: OnceLock::new() });
        if !fits {
            self.order_build();
        }
        Ok(warnings)
    }

    fn install_scene(&mut self, scene: NewScene) -> Result<Diagnostics, Diagnostics> {
        let before = self.stage.clone();
        match scene {
            NewScene::Opened(stage) => self.stage = stage,
            NewScene::Reloaded(model) => self.stage.replace_model(model),
        }
        self.scene_changed = true;
        self.upload_scene().inspect_err(|_| self.stage = before)?;
        Ok(self.model().warnings().iter().cloned().collect())
    }
}
