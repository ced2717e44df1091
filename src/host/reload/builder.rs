//! What the building thread does: it gathers requests and saves, then builds once for all of them.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};
use std::time::SystemTime;

use web_time::Instant;

use super::head_start::HeadStart;
use super::inbox::Inbox;
use super::messages::{BuildOutput, BuildRequest, BuildResult, NewScene, ReadyTechnique};
use super::prepare::prepare;
use super::renewal::Renewal;
use super::shared_device::SharedDevice;
use super::watch::{Save, Watcher};
use crate::gpu::Gpu;
use crate::host::scene_view::{SceneView, Staging};
use crate::load::carried::Carried;
use crate::load::{Loaded, Loader, Recipe};
use crate::plan::{Capabilities, SceneFeatures};
use crate::scene::{ModelLoader, Progress, Scene};
use crate::source::{Diagnostic, Diagnostics};

pub(super) struct Builder {
    device: SharedDevice,
    inbox: Inbox,
    results: Sender<BuildResult>,
    capabilities: Capabilities,
    loader: Loader,
    recipe: Recipe,
    /// Whether a setting that names nothing is an error in the next build.
    checks_settings: bool,
    /// The last good technique and scene. Pipelines depend on both, so a change to one needs the other.
    loaded: Option<Loaded>,
    scene: Scene,
    /// What the scene uses. The program's edits to the scene reach this, but not `scene`.
    features: SceneFeatures,
    /// Whether the latest build of the technique failed.
    has_failed: bool,
    scene_file: SceneFile,
    /// The files of the latest scene, if it failed to open and `scene_file` has not taken them.
    failed_scene_paths: Vec<PathBuf>,
    /// When files were first read that are not watched yet. One that was written after this counts as saved.
    unwatched_since: Option<SystemTime>,
    watcher: Option<Watcher>,
    /// The warning about watching that the host has now.
    watch_warning: Option<Diagnostic>,
    /// The name of the folder that the process is kept in, if it is kept in one.
    working_folder: Option<PathBuf>,
    /// It is `None` until the host watches.
    wake: Option<Box<dyn Fn() + Send>>,
    progress: Box<dyn Fn(Progress) + Send + Sync>,
}

#[derive(Default)]
struct SceneFile {
    staging: Staging,
    /// The model's file, and the buffers and textures that it names.
    paths: Vec<PathBuf>,
    /// Whether the host has shown this file, and so has a camera and a selection to keep.
    was_opened: bool,
    /// What the technique carried when the staging was last laid over that, whether or not it then opened.
    carried: Option<Arc<Carried>>,
    /// The scene that a change of technique brought. Any other reaches the host as a result of its own.
    followed: Option<Arc<SceneView>>,
}

/// What the requests that arrived together ask for.
#[derive(Default)]
struct Batch {
    /// When the technique was first asked for, if it was.
    technique: Option<Instant>,
    /// When the scene was first asked for, if it was.
    scene: Option<Instant>,
    /// A scene to open, in place of reloading the present one.
    new_scene: Option<Staging>,
    /// Whether the set of watched files has to be renewed, even if nothing is built.
    rewatches: bool,
    /// How many of the requests the inbox counts as unfinished builds.
    counted: usize,
    /// Dropping one of these releases a call of `Worker::finish`.
    waiting: Vec<Sender<()>>,
    stops: bool,
}

impl Builder {
    pub fn new(
        start: HeadStart,
        recipe: Recipe,
        device: SharedDevice,
        inbox: Inbox,
        results: Sender<BuildResult>,
    ) -> Self {
        let HeadStart { capabilities, loader, scene, opened } = start;
        let (was_opened, carried) = (opened.is_some(), scene.carried.clone());
        let (staging, paths) = opened.unwrap_or((Staging::carried(), Vec::new()));
        let scene_file = SceneFile { staging, paths, was_opened, carried, followed: None };
        let scene = scene.model.scene_to_draw().clone();
        Self {
            device,
            inbox,
            results,
            loader,
            capabilities,
            recipe,
            checks_settings: true,
            loaded: None,
            features: scene.features(),
            scene,
            has_failed: false,
            scene_file,
            failed_scene_paths: Vec::new(),
            unwatched_since: None,
            watcher: None,
            watch_warning: None,
            working_folder: None,
            wake: None,
            progress: Box::new(|_| ()),
        }
    }

    /// Answers requests until one says to stop, or until `wait` gives no more.
    pub fn serve(
        &mut self,
        requests: &Receiver<BuildRequest>,
        wait: fn(&Receiver<BuildRequest>) -> Option<BuildRequest>,
    ) {
        let mut batch = Batch::default();
        while let Some(first) = wait(requests) {
            for request in std::iter::once(first).chain(requests.try_iter()) {
                self.add_request(request, &mut batch);
            }
            if batch.stops {
                return;
            }
            batch = self.build(batch);
        }
    }

    fn add_request(&mut self, request: BuildRequest, batch: &mut Batch) {
        self.inbox.note_received(&request);
        batch.counted += usize::from(request.may_build());
        match request {
            BuildRequest::Technique { recipe, checks_settings } => {
                // What was laid over one file's scene means nothing for another's.
                if recipe.source != self.recipe.source && self.scene_file.staging.follows_technique() {
                    self.scene_file.staging = Staging::carried();
                }
                self.recipe = recipe;
                self.checks_settings = checks_settings;
                batch.technique.get_or_insert_with(Instant::now);
            }
            BuildRequest::ForgetFiles => self.loader.forget(),
            BuildRequest::Resize(size) => self.recipe.size = size,
            BuildRequest::OpenScene(staging) => {
                batch.scene = Some(Instant::now());
                batch.new_scene = Some(staging);
            }
            BuildRequest::UseScene(scene) => {
                batch.rewatches |= !self.scene_file.paths.is_empty();
                (batch.scene, batch.new_scene) = (None, None);
                self.scene_file = SceneFile::default();
                (self.features, self.scene) = (scene.features(), scene);
            }
            BuildRequest::SceneFeatures(features) => self.features = features,
            BuildRequest::Watch(wake) => {
                self.wake = Some(wake);
                batch.rewatches = true;
            }
            BuildRequest::StayIn(folder) => self.working_folder = Some(folder),
            BuildRequest::ShowProgress(progress) => self.progress = progress,
            BuildRequest::Saved(save) => self.add_save(&save, batch),
            BuildRequest::Finish(token) => batch.waiting.push(token),
            BuildRequest::Stop => batch.stops = true,
        }
    }

    fn add_save(&mut self, save: &Save, batch: &mut Batch) {
        let changed = |path: &Path| save.files.contains(path);
        if self.loader.paths().into_iter().any(changed) {
            self.loader.forget_changed(changed);
            batch.technique.get_or_insert(save.at);
        }
        if self.scene_file.paths.iter().any(|path| changed(path)) {
            batch.scene.get_or_insert(save.at);
        }
    }

    /// Builds what a batch asks for, and returns the part of it that has to be tried again with the next.
    fn build(&mut self, batch: Batch) -> Batch {
        let builds = batch.scene.is_some() || batch.technique.is_some();
        if builds {
            self.start_reading();
        }
        let scene = batch.scene.map(|started| (started, catch_panic(|| self.load_scene(batch.new_scene))));
        let new_scene = scene.as_ref().and_then(|(started, scene)| Some((*started, scene.as_ref().ok()?)));
        let outdated = new_scene.and_then(|(started, scene)| self.adopt(scene).then_some(started));
        let mut technique =
            batch.technique.or(outdated).map(|started| (started, catch_panic(|| self.load_technique())));
        // The errors of a script that has been saved again since are out of date.
        let superseded = technique.take_if(|(_, loaded)| loaded.is_err() && self.inbox.has_waiting_save());
        // The files are watched before any result is sent, so that whoever sees a result may save at once.
        let renewal = (self.wake.is_some() && (builds || batch.rewatches)).then(|| self.start_renewal());
        let device = self.device.clone();
        if builds && let Some(gpu) = &*device.lock() {
            let has_new_technique = matches!(technique, Some((_, Ok(_))));
            // Both are ready before either is sent, since the old technique may draw the new scene wrongly.
            let technique = technique.map(|(started, loaded)| (started, self.prepare_technique(gpu, loaded)));
            self.finish_renewal(renewal);
            if let Some((started, scene)) = scene {
                self.deliver_scene(gpu, started, scene, has_new_technique);
            }
            if let Some((started, ready)) = technique {
                let pipelines_built = ready.as_ref().map_or(0, |ready| ready.prepared.pipelines_built());
                self.send(started, pipelines_built, BuildOutput::Technique(ready));
            }
        } else {
            self.finish_renewal(renewal);
        }
        if superseded.is_some() {
            let Batch { technique, counted, waiting, .. } = batch;
            return Batch { technique, counted, waiting, ..Batch::default() };
        }
        self.inbox.note_finished(batch.counted);
        if batch.counted > 0 || batch.rewatches {
            self.wake_host();
        }
        Batch::default()
    }

    /// Takes a scene that has been read, and gives whether the technique has to be built again for it.
    fn adopt(&mut self, scene: &NewScene) -> bool {
        self.scene = scene.model().scene_to_draw().clone();
        let before = std::mem::replace(&mut self.features, self.scene.features());
        let is_unfit = self.loaded.as_ref().is_some_and(|loaded| !loaded.fits_scene(self.features));
        before != self.features && (is_unfit || self.has_failed)
    }

    fn start_reading(&mut self) {
        // A browser has neither files nor this clock.
        if cfg!(not(target_family = "wasm")) {
            self.unwatched_since.get_or_insert_with(SystemTime::now);
        }
        if let Some(folder) = &self.working_folder {
            // A process stays in the old folder when another takes its name, and relative paths would go on
            // leading there. While no folder has the name, the old one is the best that there is.
            std::env::set_current_dir(folder).ok();
        }
        // An idle window has to hear of a build that starts, so that it can say so if the build is slow.
        self.wake_host();
    }

    fn wake_host(&self) {
        if let Some(wake) = &self.wake {
            wake();
        }
    }

    fn load_technique(&mut self) -> Result<Loaded, Diagnostics> {
        if let Some(gpu) = self.device.lock().as_ref().filter(|gpu| *gpu.capabilities() != self.capabilities) {
            self.capabilities = gpu.capabilities().clone();
            self.loader = Loader::new(self.capabilities.clone());
        }
        self.follow_technique()?;
        self.loader.scene = self.features;
        self.loader.waiting_saves.clone_from(&self.inbox.waiting_saves);
        if self.checks_settings { self.loader.load(&self.recipe) } else { self.loader.load_leniently(&self.recipe) }
    }

    /// Takes the scene that the technique carries, if that has changed and the host has not chosen a scene of its own.
    fn follow_technique(&mut self) -> Result<(), Diagnostic> {
        if !self.scene_file.staging.follows_technique() {
            return Ok(());
        }
        let carried = self.loader.carried(&self.recipe)?;
        if carried != self.scene_file.carried {
            let view =
                SceneView::load(&self.scene_file.staging, carried.clone(), self.model_loader(), &mut Vec::new())?;
            self.scene = view.model.scene_to_draw().clone();
            self.features = self.scene.features();
            (self.scene_file.carried, self.scene_file.followed) = (carried, Some(Arc::new(view)));
        }
        Ok(())
    }

    fn model_loader(&self) -> ModelLoader<'_> {
        ModelLoader::new().max_image_size(self.capabilities.texture_size).on_progress(&*self.progress)
    }

    /// Opens a new scene, or with `None` reads the present one again.
    fn load_scene(&mut self, new: Option<Staging>) -> Result<NewScene, Diagnostics> {
        let is_reload = self.scene_file.was_opened && new.is_none();
        let staging = new.unwrap_or_else(|| self.scene_file.staging.clone());
        // A technique that cannot be read is reported by its own build.
        let carried = staging.follows_technique().then(|| self.loader.carried(&self.recipe).ok()?).flatten();
        let loader = self.model_loader();
        let mut paths = Vec::new();
        let scene = if is_reload {
            staging.load_model(loader, &mut paths).map(NewScene::Reloaded)
        } else {
            SceneView::load(&staging, carried.clone(), loader, &mut paths).map(NewScene::Opened)
        };
        // A file that fails to open is remembered only while watching, when a save could mend it.
        if scene.is_ok() || self.wake.is_some() {
            let was_opened = is_reload || scene.is_ok();
            self.scene_file = SceneFile { staging, paths, was_opened, carried, followed: None };
            self.failed_scene_paths.clear();
        } else {
            self.failed_scene_paths = paths;
        }
        Ok(scene?)
    }

    fn deliver_scene(
        &mut self,
        gpu: &Gpu,
        started: Instant,
        scene: Result<NewScene, Diagnostics>,
        has_new_technique: bool,
    ) {
        let mut pipelines_built = 0;
        // New materials may need new pipelines, which the first frame would otherwise wait for.
        // If building them fails, that frame tries again and reports the error.
        if let Some(loaded) = self.loaded.as_ref().filter(|_| scene.is_ok() && !has_new_technique) {
            let prepared = catch_panic(|| prepare(gpu, loaded, &self.scene));
            pipelines_built = prepared.map_or(0, |prepared| prepared.pipelines_built());
        }
        self.send(started, pipelines_built, BuildOutput::Scene(scene.map(Box::new)));
    }

    fn prepare_technique(
        &mut self,
        gpu: &Gpu,
        loaded: Result<Loaded, Diagnostics>,
    ) -> Result<Box<ReadyTechnique>, Diagnostics> {
        let ready = loaded.and_then(|loaded| {
            let prepared = catch_panic(|| prepare(gpu, &loaded, &self.scene))?;
            let accepted_settings = self.checks_settings.then(|| self.recipe.settings.clone());
            self.checks_settings = false;
            self.loaded = Some(loaded.clone());
            let scene = self.scene_file.followed.clone();
            Ok(Box::new(ReadyTechnique { loaded, prepared, accepted_settings, scene }))
        });
        self.has_failed = ready.is_err();
        ready
    }

    fn send(&mut self, started: Instant, pipelines_built: u64, output: BuildOutput) {
        let (printed, counters, files) = (self.loader.take_printed(), self.loader.counters(), self.files());
        self.results.send(BuildResult { started, output, pipelines_built, printed, counters, files }).ok();
    }

    fn files(&self) -> BTreeSet<PathBuf> {
        let technique = self.loader.paths().into_iter().map(Path::to_owned);
        technique.chain(self.scene_file.paths.iter().chain(&self.failed_scene_paths).cloned()).collect()
    }

    /// Starts to watch the files that the builds have read.
    fn start_renewal(&mut self) -> Result<Renewal, Diagnostic> {
        let inbox = self.inbox.clone();
        let watcher = match self.watcher.take() {
            Some(watcher) => watcher,
            None => Watcher::new(move |save| inbox.send(BuildRequest::Saved(save)))?,
        };
        let read_at = self.unwatched_since.take().unwrap_or_else(SystemTime::now);
        Renewal::start(watcher, self.files(), self.working_folder.clone(), read_at)
    }

    fn finish_renewal(&mut self, renewal: Option<Result<Renewal, Diagnostic>>) {
        let Some(renewal) = renewal else { return };
        let warning = renewal.and_then(|renewal| renewal.finish(&mut self.watcher)).err();
        if warning != self.watch_warning {
            self.watch_warning.clone_from(&warning);
            self.send(Instant::now(), 0, BuildOutput::WatchWarning(warning));
        }
    }
}

/// Turns a panic into an error, so that a bug in one build does not take the last good picture with it.
pub(super) fn catch_panic<T>(build: impl FnOnce() -> Result<T, Diagnostics>) -> Result<T, Diagnostics> {
    catch_unwind(AssertUnwindSafe(build))
        .unwrap_or_else(|_| Err(Diagnostic::bug("the build stopped unexpectedly").into()))
}
