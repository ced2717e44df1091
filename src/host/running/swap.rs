//! Asking for builds, and swapping them in whole or not at all.

use std::path::PathBuf;
use std::sync::OnceLock;

use web_time::Instant;

use super::state::{LastBuild, Mode, SceneSource, SceneUpload, SettingsCheck};
use super::{Current, Host};
use crate::gpu::{Gpu, Renderer};
use crate::host::reload::{BuildOutput, BuildRequest, BuildResult, NewScene, ReadyTechnique, prepare};
use crate::load::settings::SettingNames;
use crate::source::Diagnostics;

/// The most events, and the most printed lines, that a host keeps for a program that does not take them.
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
    /// The build failed, and frames go on with the last good technique and scene.
    Failed(Diagnostics),
}

impl Host {
    /// Watches every file that the technique and scene read or failed to find, and stops waiting for
    /// builds. `wake` runs on another thread when a build starts, and when [`Host::poll`] may have something.
    pub fn watch(&mut self, wake: impl Fn() + Send + 'static) {
        if !self.state.is_watching() {
            self.state.mode = Mode::Watching { warning: None };
        }
        self.worker.send(BuildRequest::Watch(Box::new(wake)));
        if self.current.is_none() {
            self.request_build();
        }
    }

    /// Makes the folder of this name the process's working folder before each build. Relative paths then
    /// go on working after the folder, or one above it, has been replaced by another.
    pub(crate) fn stay_in(&mut self, folder: PathBuf) {
        self.worker.send(BuildRequest::StayIn(folder));
    }

    /// Swaps in the next finished build, if there is one. It never blocks. Call it until it gives `None`.
    pub fn poll(&mut self) -> Option<Reload> {
        while self.events.is_empty()
            && let Some(result) = self.worker.take_result()
        {
            self.accept(result);
        }
        self.events.pop_front()
    }

    /// Whether a build is under way.
    #[doc(hidden)]
    pub fn is_building(&self) -> bool {
        self.worker.is_busy()
    }

    /// Reads the technique's files again, as if each had been saved.
    #[doc(hidden)]
    pub fn reload(&mut self) -> Result<(), Diagnostics> {
        self.worker.send(BuildRequest::ForgetFiles);
        self.rebuild()
    }

    /// Moves to another device, as after losing one. Everything but history survives.
    pub fn set_gpu(&mut self, gpu: &Gpu) -> Result<(), Diagnostics> {
        let waiting = self.worker.set_gpu(gpu);
        self.renderer = Renderer::new(gpu);
        self.state.scene_upload = SceneUpload::Needed;
        waiting.into_iter().for_each(|result| self.accept(result));
        // The files may be broken just now, so the last good technique moves over before they are built again.
        // If the new device cannot run it, the build below reports why.
        if let Some(Current { loaded, .. }) = self.current.take()
            && let Ok(prepared) = prepare(gpu, &loaded, self.model().scene_to_draw())
        {
            self.install(ReadyTechnique { loaded, prepared, accepted_settings: None, scene: None }).ok();
        }
        self.rebuild()
    }

    /// Builds the recipe. It waits for the result, unless the host is watching.
    pub(crate) fn rebuild(&mut self) -> Result<(), Diagnostics> {
        self.request_build();
        if self.state.is_watching() { Ok(()) } else { self.finish() }
    }

    pub(super) fn request_build(&mut self) {
        let mut recipe = self.recipe.clone();
        recipe.output = recipe.output.or(self.frame_format);
        // The adapter is measured here, since measuring submits work and only the drawing thread may do that.
        recipe.compute = recipe.compute.or_else(|| Some(!recipe.plain && self.gpu().prefers_compute()));
        let checks_settings = self.state.settings == SettingsCheck::Pending;
        self.worker.send(BuildRequest::Technique { recipe, checks_settings });
    }

    /// Waits for every build that was requested, and swaps each in. It fails if the last of them did.
    pub(super) fn finish(&mut self) -> Result<(), Diagnostics> {
        self.worker.finish();
        let earlier_events = self.events.len();
        while let Some(result) = self.worker.take_result() {
            self.accept(result);
        }
        let result = match self.events.iter().skip(earlier_events).next_back() {
            Some(Reload::Failed(errors)) => Err(errors.clone()),
            _ => Ok(()),
        };
        let kept = if self.state.is_watching() { MOST_UNREAD } else { 0 };
        self.events.drain(..self.events.len().saturating_sub(kept));
        result
    }

    /// Swaps in what was built, and queues the event that tells of it.
    fn accept(&mut self, result: BuildResult) {
        let BuildResult { started, output, pipelines_built, printed, counters, files } = result;
        self.counters = counters;
        self.files = files;
        self.printed.drain(..self.printed.len().saturating_sub(MOST_UNREAD));
        self.printed.extend(printed);
        let swapped = match output {
            BuildOutput::Technique(ready) => self.accept_technique(ready),
            BuildOutput::Scene(_) if matches!(self.state.scene_source, SceneSource::Given) => return,
            BuildOutput::Scene(scene) => self.accept_scene(scene),
            BuildOutput::WatchWarning(warning) => {
                self.events.extend(warning.clone().map(|warning| Reload::Failed(warning.into())));
                self.state.mode = Mode::Watching { warning };
                return;
            }
        };
        match swapped {
            // A scene that arrives before any technique shows nothing yet, so it is no revision.
            Ok(_) if self.current.is_none() => {}
            Ok(warnings) => {
                self.revision += 1;
                self.events.push_back(Reload::Loaded { revision: self.revision, started, pipelines_built, warnings });
            }
            Err(errors) => self.events.push_back(Reload::Failed(errors)),
        }
    }

    /// Returns the warnings of the technique if it was swapped in, and otherwise the errors.
    fn accept_technique(
        &mut self,
        built: Result<Box<ReadyTechnique>, Diagnostics>,
    ) -> Result<Diagnostics, Diagnostics> {
        let ready = built.inspect_err(|errors| self.state.last_build = LastBuild::Failed(errors.clone()))?;
        let installed = self.install_with_scene(*ready);
        self.state.last_build = match &installed {
            Ok(_) => LastBuild::Good,
            Err(errors) => LastBuild::TooLarge(errors.clone()),
        };
        installed
    }

    /// Returns the warnings of the scene if it was swapped in, and otherwise the errors.
    fn accept_scene(&mut self, loaded: Result<Box<NewScene>, Diagnostics>) -> Result<Diagnostics, Diagnostics> {
        let installed = loaded.and_then(|scene| self.install_scene(*scene));
        self.state.scene_source = SceneSource::Opened { errors: installed.clone().err().unwrap_or_default() };
        installed
    }

    /// [`Host::install`], with the scene that the technique brings, if the host is not showing that already.
    fn install_with_scene(&mut self, ready: ReadyTechnique) -> Result<Diagnostics, Diagnostics> {
        let is_given = matches!(self.state.scene_source, SceneSource::Given);
        let Some(view) = ready.scene.as_deref().filter(|view| !is_given && view.carried != self.scene.carried) else {
            return self.install(ready);
        };
        let before = std::mem::replace(&mut self.scene, view.clone());
        // A program may have aimed the camera before the first build.
        if self.current.is_none() && !self.state.is_watching() && before.carried.is_none() && before.has_moved() {
            *self.scene.camera_mut() = before.standing_camera();
        }
        self.state.scene_upload = SceneUpload::Needed;
        let mut warnings = self.install(ready).inspect_err(|_| {
            self.scene = before;
            self.state.scene_upload = SceneUpload::Needed;
        })?;
        self.state.scene_source = SceneSource::default();
        warnings.extend(self.model().warnings().iter().cloned());
        Ok(warnings)
    }

    /// Makes a technique the one that frames draw, and returns its warnings.
    fn install(&mut self, ready: ReadyTechnique) -> Result<Diagnostics, Diagnostics> {
        let ReadyTechnique { loaded, prepared, accepted_settings, .. } = ready;
        self.note_features();
        self.upload_scene()?;
        if self.loaded().is_some_and(|running| running.differs_only_in_captures(&loaded)) {
            self.renderer.install_equivalent(&prepared, self.recipe.size)?;
        } else {
            self.renderer.install(&prepared, self.recipe.size)?;
        }
        let names = SettingNames::of(&loaded);
        self.accept_settings(&names, accepted_settings);
        let mut warnings = loaded.warnings().clone();
        warnings.extend(prepared.warnings().clone());
        let suits = self.suits(&loaded);
        self.current =
            Some(Current { loaded, names, warnings: warnings.clone(), is_drawn: false, section: OnceLock::new() });
        // The viewport may have been resized during the build, or the scene edited.
        if !suits {
            self.worker.send(BuildRequest::SceneFeatures(self.features));
            self.request_build();
        }
        warnings.extend(self.scene_warnings());
        Ok(warnings)
    }

    fn install_scene(&mut self, scene: NewScene) -> Result<Diagnostics, Diagnostics> {
        let before = self.scene.clone();
        match scene {
            NewScene::Opened(view) => self.scene = view,
            NewScene::Reloaded(model) => self.scene.replace_model(model),
        }
        self.state.scene_upload = SceneUpload::Needed;
        self.upload_scene().inspect_err(|_| self.scene = before)?;
        self.forget_section();
        // If the technique does not suit the scene, the builder's next result is one that does. It is told the features
        // again, since those of an edit to the old scene may have reached it after it read this one.
        self.features = self.model().scene_to_draw().features();
        self.worker.send(BuildRequest::SceneFeatures(self.features));
        Ok(self.model().warnings().iter().cloned().chain(self.scene_warnings()).collect())
    }
}
