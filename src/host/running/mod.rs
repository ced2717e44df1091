//! The [`Host`]: a technique, a scene and a renderer, kept in step.

mod draw;
#[cfg(feature = "viewer")]
mod moment;
#[cfg(feature = "viewer")]
mod pin;
mod set;
mod state;
mod swap;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

#[cfg(feature = "viewer")]
pub(crate) use moment::Moment;
#[cfg(feature = "viewer")]
pub(crate) use pin::Pinned;
#[cfg(feature = "viewer")]
pub(crate) use set::Tuning;
pub use swap::Reload;

use self::state::{HostState, SceneSource, SceneUpload};
use super::reload::{BuildRequest, HeadStart, Worker};
use super::scene_view::{SceneView, Staging};
use crate::gpu::{Gpu, Renderer};
use crate::load::settings::SettingNames;
use crate::load::{Counters, Loaded, Recipe, built};
use crate::plan::{InputUse, SceneFeatures};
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
    state: HostState,
    /// The format of the latest frame's texture. It is used when the recipe names no output format.
    frame_format: Option<TargetFormat>,
    current: Option<Current>,
    revision: u64,
    /// The parameters that have been set, by their full names.
    parameters: BTreeMap<String, Constant>,
    scene: SceneView,
    /// What the scene used when it was last looked at.
    features: SceneFeatures,
    /// The file of the latest scene that was asked for. It may still be loading, or have failed to.
    wanted_scene: Option<PathBuf>,
    /// Every file that the latest build read, or looked for.
    files: BTreeSet<PathBuf>,
    events: VecDeque<Reload>,
    printed: Vec<String>,
    /// The loader's counters, as of the latest build.
    counters: Counters,
    /// How many frames drew a plan that an earlier frame had drawn. Each counts as a cache hit.
    steady_frames: u64,
}

/// The technique that frames draw.
struct Current {
    loaded: Loaded,
    names: SettingNames,
    /// What the script, the compiler and the device warned of.
    warnings: Diagnostics,
    /// Whether a frame has drawn it. The loader already counted the first frame's cache look-up, so only
    /// later frames are counted here.
    is_drawn: bool,
    /// The result of [`Host::section`], once that has been asked for.
    section: OnceLock<Result<Arc<[u8]>, Diagnostic>>,
}

impl Host {
    /// A host whose technique is built and ready to draw. It has the built-in scene, unless the technique is a built
    /// file that carries another.
    pub fn load(gpu: &Gpu, recipe: impl Into<Recipe>) -> Result<Self, Diagnostics> {
        let mut host = Self::new(gpu, recipe);
        host.reload()?;
        Ok(host)
    }

    /// A host that builds nothing until it draws, watches or reloads. Until then it has the built-in scene.
    pub fn new(gpu: &Gpu, recipe: impl Into<Recipe>) -> Self {
        Self::starting_from(gpu, recipe.into(), HeadStart::new(gpu.capabilities().clone()))
    }

    /// A host that goes on from what was loaded ahead of it.
    pub(crate) fn starting_from(gpu: &Gpu, recipe: Recipe, start: HeadStart) -> Self {
        let scene = start.scene.clone();
        let wanted_scene = start.opened.as_ref().and_then(|(staging, _)| staging.path.clone());
        Self {
            worker: Worker::spawn(gpu, recipe.clone(), start),
            renderer: Renderer::new(gpu),
            recipe,
            state: HostState::default(),
            frame_format: None,
            current: None,
            revision: 0,
            parameters: BTreeMap::new(),
            features: scene.model.scene_to_draw().features(),
            scene,
            wanted_scene,
            files: BTreeSet::new(),
            events: VecDeque::new(),
            printed: Vec::new(),
            counters: Counters::default(),
            steady_frames: 0,
        }
    }

    /// Loads a glTF file, the built-in scene or a built file's own, and aims the camera. While watching, a save of
    /// any of a glTF's files loads it again, and keeps the camera, the animation and the selection.
    pub fn open_scene(&mut self, staging: Staging) -> Result<(), Diagnostics> {
        if self.state.is_watching() && self.current.is_none() {
            // The technique may be ready before the scene. Until then it draws an empty one, not the built-in one.
            *self.model_mut() = Scene::default().into();
        }
        if matches!(self.state.scene_source, SceneSource::Given) {
            self.state.scene_source = SceneSource::default();
        }
        self.wanted_scene.clone_from(&staging.path);
        self.worker.send(BuildRequest::OpenScene(staging));
        if self.state.is_watching() { Ok(()) } else { self.finish() }
    }

    /// The scene and the camera as they stand now. A camera that still has its first framing is left unsaid.
    pub(crate) fn staging(&self) -> Staging {
        self.scene.staging(self.recipe.size)
    }

    /// [`Host::open_scene`], except that a scene which is open already is not read again.
    pub(crate) fn restage(&mut self, staging: Staging) -> Result<(), Diagnostics> {
        let is_settled = !self.has_scene_errors() && !matches!(self.state.scene_source, SceneSource::Given);
        let is_same_file = staging.shows(self.scene.path()) && staging.shows(self.wanted_scene.as_deref());
        if !(is_settled && is_same_file && staging.follows_technique() == self.scene.carried.is_some()) {
            return self.open_scene(staging);
        }
        self.scene = self.scene.restaged(&staging)?;
        self.state.scene_upload = SceneUpload::Needed;
        Ok(())
    }

    /// Whether the latest attempt to build the technique failed.
    #[cfg(feature = "viewer")]
    pub(crate) fn has_technique_errors(&self) -> bool {
        !matches!(self.state.last_build, state::LastBuild::Good)
    }

    /// Whether the latest attempt to read a scene failed.
    pub(crate) fn has_scene_errors(&self) -> bool {
        matches!(&self.state.scene_source, SceneSource::Opened { errors } if !errors.is_empty())
    }

    /// Draws the program's own meshes, and frames them with the host's camera.
    pub fn set_scene(&mut self, scene: impl Into<Model>) {
        self.scene = SceneView::new(scene.into());
        self.forget_section();
        self.state.scene_source = SceneSource::Given;
        self.state.scene_upload = SceneUpload::Needed;
        self.worker.send(BuildRequest::UseScene(self.scene.model.scene_to_draw().clone()));
    }

    /// Calls `report`, from other threads, as a scene's images and meshes are decoded.
    pub(crate) fn on_progress(&mut self, report: impl Fn(Progress) + Send + Sync + 'static) {
        self.worker.send(BuildRequest::ShowProgress(Box::new(report)));
    }

    /// The scene, with its hierarchy and animations.
    #[doc(hidden)]
    pub fn model(&self) -> &Model {
        &self.scene.model
    }

    /// The scene, to move or select things in. The next frame uploads what differs.
    ///
    /// A scene that a built file carries arrives with the technique, and replaces this one. To change that scene, make the
    /// host with [`Host::load`].
    pub fn model_mut(&mut self) -> &mut Model {
        self.state.scene_upload = SceneUpload::Needed;
        &mut self.scene.model
    }

    /// The host's camera. If a camera of the file's was in use, this takes over from where it stands.
    #[doc(hidden)]
    pub fn camera_mut(&mut self) -> &mut OrbitCamera {
        self.scene.camera_mut()
    }

    /// The camera as it stands, whether it is the host's own or one of the file's.
    #[cfg(feature = "viewer")]
    pub(crate) fn standing_camera(&self) -> OrbitCamera {
        self.scene.standing_camera()
    }

    /// What the host's camera sees in a viewport of this size.
    #[doc(hidden)]
    pub fn view(&self, size: [u32; 2]) -> View {
        self.scene.view(size)
    }

    /// The ray of the host's camera through a point of the picture, from (0, 0) at the top left to (1, 1).
    #[cfg(feature = "viewer")]
    pub(crate) fn ray(&self, size: [u32; 2], uv: glam::Vec2) -> crate::scene::Ray {
        self.scene.ray(size, uv)
    }

    /// Which inputs the running technique reads. Until one has loaded, that is none.
    pub fn input_use(&self) -> InputUse {
        self.loaded().map(|loaded| loaded.plan().input_use()).unwrap_or_default()
    }

    /// The technique that frames draw, once one has loaded.
    #[doc(hidden)]
    pub fn loaded(&self) -> Option<&Loaded> {
        self.current.as_ref().map(|current| &current.loaded)
    }

    /// The revision is zero until a technique has loaded. It rises with every swap of the technique or of the scene's
    /// file, and not with parameters.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The running technique as a built file, with the parameters' present values as their defaults.
    /// It is encoded once, until the revision or a parameter changes. It carries a scene only if the host is showing
    /// one that a built file carried, and then as that file had it.
    pub fn section(&self) -> Result<Arc<[u8]>, Diagnostic> {
        let Current { loaded, section, .. } = self.current()?;
        let scene = || self.scene.carried.as_ref().map(|carried| carried.scene.clone());
        section.get_or_init(|| built::encode(loaded, &self.parameters, scene()).map(Arc::from)).clone()
    }

    /// What is wrong now: the errors of the latest builds, or else the warnings of what is running.
    pub fn diagnostics(&self) -> Diagnostics {
        let faults = self.state.faults();
        if faults.has_errors() {
            return faults;
        }
        let technique = self.current.as_ref().map_or(&[][..], |current| &current.warnings);
        faults.iter().chain(technique).chain(self.model().warnings()).cloned().chain(self.scene_warnings()).collect()
    }

    /// The warnings that come of this technique and this scene together.
    fn scene_warnings(&self) -> Vec<Diagnostic> {
        self.loaded().map(|loaded| loaded.scene_warnings(self.model().scene_to_draw())).unwrap_or_default()
    }

    /// The lines that scripts have printed since this was last called.
    #[doc(hidden)]
    pub fn take_printed(&mut self) -> Vec<String> {
        std::mem::take(&mut self.printed)
    }

    /// How much work has been done so far. Every frame but the first of each plan counts as a cache hit.
    pub fn counters(&self) -> Counters {
        Counters { cache_hits: self.counters.cache_hits + self.steady_frames, ..self.counters }
    }

    /// The device.
    pub fn gpu(&self) -> &Gpu {
        self.renderer.gpu()
    }

    /// The renderer, for its textures, memory and timings.
    #[doc(hidden)]
    pub fn renderer(&self) -> &Renderer {
        &self.renderer
    }

    /// The renderer, as for [`Renderer::transforms_mut`]. Only the host may set its plan and its scene.
    pub fn renderer_mut(&mut self) -> &mut Renderer {
        &mut self.renderer
    }

    /// Every file that the technique and the scene read, or looked for, in the latest build.
    pub(crate) fn files(&self) -> &BTreeSet<PathBuf> {
        &self.files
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
