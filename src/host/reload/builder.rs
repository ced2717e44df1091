//! What the building thread does: gathers orders and saves, then builds once for all of them.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender};
use std::time::{Instant, SystemTime};

use super::watch::{Save, Watcher};
use super::worker::{Inbox, Lease, NewScene, Order, Outcome, Product, Ready};
use crate::gpu::Gpu;
use crate::host::Staging;
use crate::host::scene_view::Stage;
use crate::load::{Loaded, Loader, Recipe};
use crate::plan::Capabilities;
use crate::scene::{ModelLoader, Progress, Scene};
use crate::source::{Code, Diagnostic, Diagnostics};

pub(super) struct Builder {
    lease: Lease,
    inbox: Inbox,
    outcomes: Sender<Outcome>,
    capabilities: Capabilities,
    loader: Loader,
    recipe: Recipe,
    strict: bool,
    /// The last good technique and scene. A change to either needs pipelines for both.
    loaded: Option<Loaded>,
    scene: Scene,
    scene_file: SceneFile,
    /// When the earliest read began whose files are not watched yet.
    read: Option<SystemTime>,
    watcher: Option<Watcher>,
    wake: Option<Box<dyn Fn() + Send>>,
    progress: Box<dyn Fn(Progress) + Send + Sync>,
}

#[derive(Default)]
struct SceneFile {
    staging: Staging,
    paths: Vec<PathBuf>,
    /// Whether the host has had it, and so has a camera and a selection to keep.
    opened: bool,
}

/// What a run of orders asks for. Each build has the time of its first cause.
#[derive(Default)]
struct Batch {
    technique: Option<Instant>,
    scene: Option<Instant>,
    new_scene: Option<Staging>,
    rewatch: bool,
    orders: usize,
    waiting: Vec<Sender<()>>,
    stop: bool,
}

impl Builder {
    pub fn new(
        capabilities: Capabilities,
        recipe: Recipe,
        scene: Scene,
        lease: Lease,
        inbox: Inbox,
        outcomes: Sender<Outcome>,
    ) -> Self {
        Self {
            lease,
            inbox,
            outcomes,
            loader: Loader::new(capabilities.clone()),
            capabilities,
            recipe,
            strict: true,
            loaded: None,
            scene,
            scene_file: SceneFile::default(),
            read: None,
            watcher: None,
            wake: None,
            progress: Box::new(|_| ()),
        }
    }

    pub fn serve(mut self, orders: &Receiver<Order>) {
        let mut batch = Batch::default();
        while let Ok(first) = orders.recv() {
            std::iter::once(first).chain(orders.try_iter()).for_each(|order| self.note(order, &mut batch));
            if batch.stop {
                return;
            }
            batch = self.build(batch);
        }
    }

    fn note(&mut self, order: Order, batch: &mut Batch) {
        self.inbox.received(&order);
        batch.orders += usize::from(order.builds());
        match order {
            Order::Build { recipe, strict } => {
                (self.recipe, self.strict) = (recipe, strict);
                batch.technique.get_or_insert_with(Instant::now);
            }
            Order::Forget => self.loader.forget(),
            Order::Resize(size) => self.recipe.size = size,
            Order::OpenScene(staging) => (batch.scene, batch.new_scene) = (Some(Instant::now()), Some(staging)),
            Order::UseScene(scene) => {
                batch.rewatch |= !std::mem::take(&mut self.scene_file).paths.is_empty();
                (self.scene, batch.scene, batch.new_scene) = (scene, None, None);
            }
            Order::Watch(wake) => (self.wake, batch.rewatch) = (Some(wake), true),
            Order::ShowProgress(progress) => self.progress = progress,
            Order::Saved(save) => self.note_save(&save, batch),
            Order::Finish(token) => batch.waiting.push(token),
            Order::Stop => batch.stop = true,
        }
    }

    fn note_save(&mut self, save: &Save, batch: &mut Batch) {
        let changed = |path: &Path| save.files.contains(path);
        if self.loader.paths().into_iter().any(changed) {
            self.loader.forget_changed(changed);
            batch.technique.get_or_insert(save.at);
        }
        if self.scene_file.paths.iter().any(|path| changed(path)) {
            batch.scene.get_or_insert(save.at);
        }
    }

    /// Gives what is left for the next batch.
    fn build(&mut self, batch: Batch) -> Batch {
        let builds = batch.scene.is_some() || batch.technique.is_some();
        if builds {
            self.read.get_or_insert_with(SystemTime::now);
        }
        let scene = batch.scene.map(|started| (started, guarded(|| self.load_scene(batch.new_scene))));
        let mut technique = batch.technique.map(|started| (started, guarded(|| self.load_technique())));
        // The errors of a script that has been saved again since are out of date.
        let superseded = technique.take_if(|(_, loaded)| loaded.is_err() && self.inbox.has_waiting_save());
        // Watching comes first, so that whoever sees an outcome may save at once.
        let unwatched = if builds || batch.rewatch { self.watch().err() } else { None };
        if let Some(warning) = unwatched {
            self.send(Instant::now(), 0, Product::Scene(Err(warning.into())));
        }
        let lease = self.lease.clone();
        if builds && let Some(gpu) = &*lease.lock() {
            let replaced = matches!(technique, Some((_, Ok(_))));
            scene.into_iter().for_each(|(started, scene)| self.deliver_scene(gpu, started, scene, replaced));
            technique.into_iter().for_each(|(started, loaded)| self.deliver_technique(gpu, started, loaded));
        }
        if superseded.is_some() {
            return Batch {
                technique: batch.technique,
                orders: batch.orders,
                waiting: batch.waiting,
                ..Batch::default()
            };
        }
        self.inbox.finished(batch.orders);
        if let Some(wake) = self.wake.as_ref().filter(|_| batch.orders > 0 || batch.rewatch) {
            wake();
        }
        Batch::default()
    }

    fn load_technique(&mut self) -> Result<Loaded, Diagnostics> {
        if let Some(gpu) = self.lease.lock().as_ref().filter(|gpu| *gpu.capabilities() != self.capabilities) {
            self.capabilities = gpu.capabilities().clone();
            self.loader = Loader::new(self.capabilities.clone());
        }
        self.loader.waiting_saves.clone_from(&self.inbox.waiting_saves);
        if self.strict { self.loader.load(&self.recipe) } else { self.loader.load_leniently(&self.recipe) }
    }

    /// A file that fails to open is remembered only if a save could mend it.
    fn load_scene(&mut self, new: Option<Staging>) -> Result<NewScene, Diagnostics> {
        let loader = ModelLoader::new().max_image_size(self.capabilities.texture_size).on_progress(&*self.progress);
        let opened = self.scene_file.opened && new.is_none();
        let (staging, mut paths) = (new.unwrap_or_else(|| self.scene_file.staging.clone()), Vec::new());
        let scene = match &staging.path {
            Some(path) if opened => loader.load(path, &mut paths).map(NewScene::Reloaded),
            _ => Stage::load(&staging, &loader, &mut paths).map(NewScene::Opened),
        };
        if scene.is_ok() || self.wake.is_some() {
            self.scene_file = SceneFile { staging, paths, opened: opened || scene.is_ok() };
        }
        Ok(scene?)
    }

    fn deliver_scene(&mut self, gpu: &Gpu, started: Instant, scene: Result<NewScene, Diagnostics>, replaced: bool) {
        let mut pipelines_built = 0;
        if let Ok(NewScene::Opened(Stage { model, .. }) | NewScene::Reloaded(model)) = &scene {
            self.scene = model.scene().clone();
            // New materials may need new pipelines, which the first frame would otherwise wait for.
            if let Some(loaded) = self.loaded.as_ref().filter(|_| !replaced) {
                let prepared = guarded(|| gpu.prepare(loaded.plan().clone(), loaded.images(), &self.scene));
                pipelines_built = prepared.map_or(0, |prepared| prepared.pipelines_built());
            }
        }
        self.send(started, pipelines_built, Product::Scene(scene.map(Box::new)));
    }

    fn deliver_technique(&mut self, gpu: &Gpu, started: Instant, loaded: Result<Loaded, Diagnostics>) {
        let ready = loaded.and_then(|loaded| {
            let prepared = guarded(|| gpu.prepare(loaded.plan().clone(), loaded.images(), &self.scene))?;
            let accepted = std::mem::take(&mut self.strict).then(|| self.recipe.settings.clone());
            self.loaded = Some(loaded.clone());
            Ok(Box::new(Ready { loaded, prepared, accepted }))
        });
        let pipelines_built = ready.as_ref().map_or(0, |ready| ready.prepared.pipelines_built());
        self.send(started, pipelines_built, Product::Technique(ready));
    }

    fn send(&mut self, started: Instant, pipelines_built: u64, product: Product) {
        let (printed, counters) = (self.loader.take_printed(), self.loader.counters());
        self.outcomes.send(Outcome { started, product, pipelines_built, printed, counters }).ok();
    }

    fn watch(&mut self) -> Result<(), Diagnostic> {
        if self.wake.is_some() && self.watcher.is_none() {
            let inbox = self.inbox.clone();
            self.watcher = Some(Watcher::new(move |save| inbox.send(Order::Saved(save)))?);
        }
        let Some(watcher) = &mut self.watcher else { return Ok(()) };
        let mut files: BTreeSet<_> = self.loader.paths();
        files.extend(self.scene_file.paths.iter().map(PathBuf::as_path));
        watcher.watch(files, self.read.take().unwrap_or_else(SystemTime::now))
    }
}

/// A bug of ours in one build must not take the last good picture with it.
fn guarded<T>(build: impl FnOnce() -> Result<T, Diagnostics>) -> Result<T, Diagnostics> {
    let bug = || Diagnostic::error(Code::Internal, "the build stopped unexpectedly: this is a bug in jess").into();
    catch_unwind(AssertUnwindSafe(build)).unwrap_or_else(|_| Err(bug()))
}
