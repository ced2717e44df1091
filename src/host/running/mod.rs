//! The [`Host`]: a technique, a scene and a renderer, kept in step.

mod draw;
mod set;
mod swap;

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, OnceLock};

pub use swap::Reload;

use super::Staging;
use super::reload::worker::{Order, Worker};
use crate::gpu::{Gpu, Renderer};
use crate::host::scene_view::Stage;
use crate::load::settings::SettingNames;
use crate::load::{Counters, Loaded, Recipe, built};
use crate::render::TargetFormat;
use crate::scene::{Model, OrbitCamera, Progress, Scene, View};
use crate::shader::Constant;
use crate::source::{Code, Diagnostic, Diagnostics};

/// Draws a technique over a scene, and swaps in a new one when its files or its options change.
///
/// Scripts, plans and pipelines are built on a thread of the host's own. Until [`Host::watch`] is
/// called, a change waits for its build, and is undone if that fails. After it, a change returns at
/// once, frames go on with the last good technique, and [`Host::poll`] swaps the result in.
///
/// ```no_run
/// use jess::gpu::Gpu;
/// use jess::host::{Frame, Host};
///
/// let mut host = Host::load(&Gpu::open()?, "glow.jsl")?;
/// host.set("exposure", 2)?;
/// host.render(&Frame::new([640, 360]))?;
/// let pixels = host.read_output()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Host {
    worker: Worker,
    renderer: Renderer,
    recipe: Recipe,
    /// Whether the recipe has settings that no build has accepted yet.
    unchecked: bool,
    /// The format of the latest frame's texture, for a recipe that leaves the output's open.
    frame_format: Option<TargetFormat>,
    current: Option<Current>,
    revision: u64,
    parameters: BTreeMap<String, Constant>,
    stage: Stage,
    /// Whether the renderer may be behind the stage.
    scene_changed: bool,
    /// Whether the program has set a scene since it last opened one. A file that was loading then is stale.
    scene_is_given: bool,
    watching: bool,
    /// The errors of the latest build of each, if it failed.
    technique_errors: Diagnostics,
    scene_errors: Diagnostics,
    /// Whether the latest technique failed only for the viewport's size.
    too_large: bool,
    events: VecDeque<Reload>,
    printed: Vec<String>,
    counters: Counters,
    steady_frames: u64,
}

/// The technique that frames draw.
struct Current {
    loaded: Loaded,
    names: SettingNames,
    /// Whether a frame has drawn it. The first one's look-up is the loader's to count.
    drawn: bool,
    section: OnceLock<Arc<[u8]>>,
}

impl Host {
    /// A host with the built-in scene, whose technique is built and ready to draw.
    pub fn load(gpu: &Gpu, recipe: impl Into<Recipe>) -> Result<Self, Diagnostics> {
        let mut host = Self::new(gpu, recipe);
        host.reload()?;
        Ok(host)
    }

    /// A host with the built-in scene, which builds nothing until it draws, watches or reloads.
    pub fn new(gpu: &Gpu, recipe: impl Into<Recipe>) -> Self {
        let (recipe, stage) = (recipe.into(), Stage::new(Model::builtin()));
        Self {
            worker: Worker::spawn(gpu, recipe.clone(), stage.model.scene().clone()),
            renderer: Renderer::new(gpu),
            recipe,
            unchecked: true,
            frame_format: None,
            current: None,
            revision: 0,
            parameters: BTreeMap::new(),
            stage,
            scene_changed: true,
            scene_is_given: false,
            watching: false,
            technique_errors: Diagnostics::default(),
            scene_errors: Diagnostics::default(),
            too_large: false,
            events: VecDeque::new(),
            printed: Vec::new(),
            counters: Counters::default(),
            steady_frames: 0,
        }
    }

    /// Loads a glTF file, or the built-in scene, and aims the camera. While watching, a save of any
    /// of its files loads it again, and keeps the camera, the animation and the selection.
    pub fn open_scene(&mut self, staging: Staging) -> Result<(), Diagnostics> {
        if self.watching && self.current.is_none() {
            // The technique may be ready first, and should not flash the built-in scene.
            *self.model_mut() = Scene::default().into();
        }
        self.scene_is_given = false;
        self.worker.send(Order::OpenScene(staging));
        if self.watching { Ok(()) } else { self.finish() }
    }

    /// Draws the program's own meshes, and frames them with the host's camera.
    pub fn set_scene(&mut self, scene: impl Into<Model>) {
        self.stage = Stage::new(scene.into());
        (self.scene_changed, self.scene_is_given, self.scene_errors) = (true, true, Diagnostics::default());
        self.worker.send(Order::UseScene(self.stage.model.scene().clone()));
    }

    /// Calls `report`, from other threads, as a scene's images and meshes are decoded.
    pub fn on_progress(&mut self, report: impl Fn(Progress) + Send + Sync + 'static) {
        self.worker.send(Order::ShowProgress(Box::new(report)));
    }

    /// The scene, with its hierarchy and animations.
    pub fn model(&self) -> &Model {
        &self.stage.model
    }

    /// The scene, to move or select things in. The next frame uploads what differs.
    pub fn model_mut(&mut self) -> &mut Model {
        self.scene_changed = true;
        &mut self.stage.model
    }

    /// The host's camera. If a camera of the file's was in use, this takes over from where it stands.
    pub fn camera_mut(&mut self) -> &mut OrbitCamera {
        self.stage.camera_mut()
    }

    /// What the host's camera sees in a viewport of this size.
    pub fn view(&self, size: [u32; 2]) -> View {
        self.stage.view(size)
    }

    /// The technique that frames draw, once one has loaded.
    pub fn loaded(&self) -> Option<&Loaded> {
        self.current.as_ref().map(|current| &current.loaded)
    }

    /// Zero until a technique has loaded. It rises with every swap of the technique or of the scene's
    /// file, and not with parameters.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The running technique as a built file, with the parameters' present values as their defaults.
    /// It is encoded once, until the revision or a parameter changes.
    pub fn section(&self) -> Result<Arc<[u8]>, Diagnostic> {
        let Current { loaded, section, .. } = self.current()?;
        Ok(section.get_or_init(|| built::encode(loaded, &self.parameters).into()).clone())
    }

    /// What is wrong now: the errors of the latest builds, or else the warnings of what is running.
    pub fn diagnostics(&self) -> Diagnostics {
        let errors: Diagnostics = self.technique_errors.iter().chain(&*self.scene_errors).cloned().collect();
        if errors.has_errors() {
            return errors;
        }
        let technique = self.loaded().map_or(&[][..], |loaded| loaded.warnings());
        errors.iter().chain(technique).chain(self.model().warnings()).cloned().collect()
    }

    /// The lines that scripts have printed since this was last called.
    pub fn take_printed(&mut self) -> Vec<String> {
        std::mem::take(&mut self.printed)
    }

    /// The totals so far. Each frame is one look-up of its plan, so all but a plan's first are hits.
    pub fn counters(&self) -> Counters {
        Counters { cache_hits: self.counters.cache_hits + self.steady_frames, ..self.counters }
    }

    /// The device.
    pub fn gpu(&self) -> &Gpu {
        self.renderer.gpu()
    }

    /// The renderer, for its textures, memory and timings.
    pub fn renderer(&self) -> &Renderer {
        &self.renderer
    }

    /// The renderer, to turn timing on or to submit with. Its plan and scene are the host's to set.
    pub fn renderer_mut(&mut self) -> &mut Renderer {
        &mut self.renderer
    }

    fn current(&self) -> Result<&Current, Diagnostic> {
        self.current.as_ref().ok_or_else(|| Diagnostic::error(Code::Usage, "no technique has loaded yet"))
    }
}

impl std::fmt::Debug for Host {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Host").field("recipe", &self.recipe).field("revision", &self.revision).finish_non_exhaustive()
    }
}
