//! The scene, and the camera that looks at it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DVec3, Vec3};

use crate::gpu::Frame;
use crate::load::carried::Carried;
#[cfg(feature = "cli")]
use crate::plan::file::BuiltScene;
use crate::plan::file::Shot;
use crate::scene::{Model, ModelLoader, OrbitCamera, View, widen};
use crate::source::scope::resolve;
use crate::source::{Diagnostic, SourceOrigin};

/// The orbit camera's near plane may shrink to this share of itself, to keep clear of a surface.
const LEAST_ORBIT_NEAR: f32 = 1e-3;

/// A scene file and how to show it. The default is the built-in scene, framed.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Staging {
    /// A glTF or GLB file.
    pub path: Option<PathBuf>,
    /// The animation to play, by name or index.
    pub animation: Option<String>,
    /// The material variant to show, by name or index.
    pub variant: Option<String>,
    /// The nodes to select, by name or index.
    pub select: Vec<String>,
    /// The nodes to hide, by name or index.
    pub hide: Vec<String>,
    /// One of the file's cameras, by name or index.
    pub camera: Option<String>,
    /// Where the camera stands, in the file's coordinates. For more digits than this holds, use [`Staging::aimed`].
    pub eye: Option<Vec3>,
    /// The point that the camera looks at.
    pub look_at: Option<Vec3>,
    /// The camera's vertical field of view.
    pub fov_degrees: Option<f32>,
    /// Folders outside its project that the model may read from, as `--allow-read` names them.
    pub allow_read: Vec<PathBuf>,
    /// `eye` and `look_at` as they were given, where they had more digits than those hold.
    pub(crate) exact: [Option<DVec3>; 2],
    /// Where a preset gives the names above.
    pub(crate) origins: Vec<(String, SourceOrigin)>,
    pub(crate) inherits: Inherits,
}

/// The parts of a built file's own scene that lie under a staging. None counts without `model`, or with a `path`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Inherits {
    pub model: bool,
    /// The animation, the variant, and the selected and hidden nodes.
    pub names: bool,
    pub camera: bool,
}

impl Staging {
    /// A file with no animation playing, and a camera that frames it.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self { path: Some(path.into()), ..Self::default() }
    }

    /// The scene and the camera that the technique's built file carries, or else the built-in scene. This is what a
    /// new host shows. Any field that is then set overrides that part, and `path` overrides all of it.
    pub fn carried() -> Self {
        Self { inherits: Inherits { model: true, names: true, camera: true }, ..Self::default() }
    }

    /// The same with `eye` and `look_at` set from 64-bit points, as map coordinates need.
    #[must_use]
    pub fn aimed(self, eye: Option<DVec3>, look_at: Option<DVec3>) -> Self {
        let exact = [eye, look_at].map(|point| point.filter(|point| widen(point.as_vec3()) != *point));
        let [eye, look_at] = [eye, look_at].map(|point| point.map(|point| point.as_vec3()));
        Self { eye, look_at, exact, ..self }
    }

    /// `eye` and `look_at`, with all their digits.
    pub(crate) fn aim(&self) -> [Option<DVec3>; 2] {
        // A program may have set the field again since `aimed` did.
        let whole =
            |point: Vec3, exact: Option<DVec3>| exact.filter(|it| it.as_vec3() == point).unwrap_or(widen(point));
        [self.eye.map(|eye| whole(eye, self.exact[0])), self.look_at.map(|at| whole(at, self.exact[1]))]
    }

    /// Whether its scene is this file, however that is spelled. `None` is the built-in scene.
    pub(crate) fn shows(&self, path: Option<&Path>) -> bool {
        self.path.as_deref().map(resolve) == path.map(resolve)
    }

    /// Whether its model is whichever the technique carries.
    pub(crate) fn follows_technique(&self) -> bool {
        self.path.is_none() && self.inherits.model
    }

    /// Whether it shows the built-in scene with nothing chosen, for a technique that carries no scene.
    pub(crate) fn is_blank(&self) -> bool {
        *self == Self { inherits: self.inherits, allow_read: self.allow_read.clone(), ..Self::default() }
    }

    /// The same, with whatever it leaves unsaid taken from `under`. A named camera is taken as all of the camera.
    pub(crate) fn over(self, mut under: Self) -> Self {
        if self.camera.is_some() {
            under = under.with_camera_of(&Self::default());
        }
        let either = |own: Vec<String>, under| if own.is_empty() { under } else { own };
        let ([eye, look_at], [under_eye, under_look_at]) = (self.aim(), under.aim());
        let staging = Self {
            path: self.path.or(under.path),
            animation: self.animation.or(under.animation),
            variant: self.variant.or(under.variant),
            select: either(self.select, under.select),
            hide: either(self.hide, under.hide),
            camera: self.camera.or(under.camera),
            fov_degrees: self.fov_degrees.or(under.fov_degrees),
            origins: [self.origins, under.origins].concat(),
            ..self
        };
        staging.aimed(eye.or(under_eye), look_at.or(under_look_at))
    }

    pub(crate) fn with_camera_of(self, other: &Self) -> Self {
        let &Self { eye, look_at, exact, fov_degrees, .. } = other;
        Self { camera: other.camera.clone(), eye, look_at, exact, fov_degrees, ..self }
    }

    /// The same over the parts that it inherits of a built file's scene.
    fn over_carried(&self, carried: Option<&Carried>) -> Self {
        let shot = carried.map(|carried| carried.scene.shot.clone()).unwrap_or_default();
        let Shot { animation, variant, select, hide, camera, eye, look_at, fov_degrees } = shot;
        let mut under = Self::default();
        if self.inherits.camera {
            under = Self { camera, fov_degrees, ..under }.aimed(eye.map(DVec3::from), look_at.map(DVec3::from));
        }
        if self.inherits.names {
            under = Self { animation, variant, select, hide, ..under };
        }
        self.clone().over(under)
    }

    /// Runs `find` on one of its names, and places an error where a preset gives that name.
    fn look_up<T>(&self, name: &str, find: impl FnOnce(&str) -> Result<T, Diagnostic>) -> Result<T, Diagnostic> {
        let origin = || self.origins.iter().find(|(known, _)| known == name).map(|(_, origin)| origin.clone());
        find(name).map_err(|error| error.at(origin()))
    }

    /// The model as it would be shown by a technique that carries `carried`. `paths` gains each file that is read or
    /// missed.
    pub(crate) fn open(&self, carried: Option<Arc<Carried>>, paths: &mut Vec<PathBuf>) -> Result<Model, Diagnostic> {
        SceneView::load(self, carried, ModelLoader::new(), paths).map(|view| view.model)
    }

    /// [`Staging::open`], together with what a built file has to carry to show the same. For the built-in scene with
    /// nothing chosen, that is nothing.
    #[cfg(feature = "cli")]
    pub(crate) fn pack(
        &self,
        carried: Option<Arc<Carried>>,
        loader: ModelLoader,
        paths: &mut Vec<PathBuf>,
    ) -> Result<Option<(Model, BuiltScene)>, Diagnostic> {
        let carried = carried.filter(|_| self.follows_technique());
        let (model, files) = match (&self.path, &carried) {
            (Some(path), _) => {
                let (model, pack) = loader.allow_read(&self.allow_read).pack(path, None, paths)?;
                (model, Some(crate::scene::without_paths(&pack)))
            }
            (None, Some(carried)) => (carried.model(loader)?, carried.scene.model.clone()),
            (None, None) if self.is_blank() => return Ok(None),
            (None, None) => (Model::builtin(), None),
        };
        let whole = self.over_carried(carried.as_deref());
        let model = SceneView::stage(model, &whole)?.model;
        let [eye, look_at] = whole.aim().map(|point| point.map(Into::into));
        let Self { animation, variant, select, hide, camera, fov_degrees, .. } = whole;
        let shot = Shot { animation, variant, select, hide, camera, eye, look_at, fov_degrees };
        Ok(Some((model, BuiltScene { model: files, shot })))
    }

    /// Reads the model alone, at rest and with nothing selected. `paths` gains each file that is read or missed.
    pub(super) fn load_model<'a>(
        &'a self,
        loader: ModelLoader<'a>,
        paths: &mut Vec<PathBuf>,
    ) -> Result<Model, Diagnostic> {
        match &self.path {
            Some(path) => loader.allow_read(&self.allow_read).load(path, paths),
            None => Ok(Model::builtin()),
        }
    }
}

/// A model, and the camera that looks at it.
#[derive(Clone)]
pub(super) struct SceneView {
    pub model: Model,
    orbit: OrbitCamera,
    /// The name of one of the model's own cameras. While it is set, that camera is used instead of `orbit`.
    file_camera: Option<String>,
    /// The model's file, if it has one.
    path: Option<PathBuf>,
    allow_read: Vec<PathBuf>,
    /// The built file's scene that the model came from, if it came from one.
    pub carried: Option<Arc<Carried>>,
}

impl SceneView {
    pub fn new(model: Model) -> Self {
        let orbit = OrbitCamera::framing(model.scene_to_draw().bounds);
        Self { orbit, model, file_camera: None, path: None, allow_read: Vec::new(), carried: None }
    }

    /// `carried` is the technique's own scene, which is used only if the staging follows that.
    pub fn load<'a>(
        staging: &'a Staging,
        carried: Option<Arc<Carried>>,
        loader: ModelLoader<'a>,
        paths: &mut Vec<PathBuf>,
    ) -> Result<Self, Diagnostic> {
        let Some(carried) = carried.filter(|_| staging.follows_technique()) else {
            return Self::stage(staging.load_model(loader, paths)?, staging);
        };
        let view = Self::stage(carried.model(loader)?, &staging.over_carried(Some(&carried)))?;
        Ok(Self { carried: Some(carried), ..view })
    }

    /// The same model, shown in another way.
    pub fn restaged(&self, staging: &Staging) -> Result<Self, Diagnostic> {
        let mut model = self.model.clone();
        model.select_object(None);
        model.set_hidden_nodes(Default::default());
        let view = Self::stage(model, &staging.over_carried(self.carried.as_deref()))?;
        Ok(Self { path: self.path.clone(), allow_read: self.allow_read.clone(), carried: self.carried.clone(), ..view })
    }

    fn stage(mut model: Model, staging: &Staging) -> Result<Self, Diagnostic> {
        // An animation widens the bounds, so it is chosen before the camera frames them.
        match &staging.animation {
            Some(name) => staging.look_up(name, |name| model.play(Some(name)))?,
            None => model.play(None)?,
        }
        match &staging.variant {
            Some(name) => staging.look_up(name, |name| model.set_variant(Some(name)))?,
            None => model.set_variant(None)?,
        }
        staging.select.iter().try_for_each(|node| staging.look_up(node, |node| model.select(node)))?;
        staging.hide.iter().try_for_each(|node| staging.look_up(node, |node| model.hide(node)))?;
        if let Some(name) = &staging.camera {
            staging.look_up(name, |name| model.camera(name))?;
        }
        let Staging { camera: file_camera, path, allow_read, .. } = staging.clone();
        let mut view = Self { file_camera, path, allow_read, ..Self::new(model) };
        if staging.eye.is_some() || staging.look_at.is_some() || staging.fov_degrees.is_some() {
            let [eye, look_at] = staging.aim().map(|point| point.map(|it| view.model.scene_to_draw().to_world(it)));
            view.camera_mut().aim(eye, look_at, staging.fov_degrees)?;
        }
        Ok(view)
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Whether the orbit camera has left its first framing.
    pub fn has_moved(&self) -> bool {
        self.orbit != OrbitCamera::framing(self.model.scene_to_draw().bounds)
    }

    /// What would show the same in a viewport of this size.
    pub fn staging(&self, [width, height]: [u32; 2]) -> Staging {
        let camera = self.file_camera.clone().filter(|name| self.model.camera(name).is_ok());
        let has_moved = camera.is_none() && self.has_moved();
        let points = [self.orbit.eye(width.max(1) as f32 / height.max(1) as f32), self.orbit.target()];
        let [eye, look_at] = points.map(|point| has_moved.then(|| self.model.scene_to_draw().to_file(point)));
        let staging = Staging {
            path: self.path.clone(),
            animation: self.model.playing().map(str::to_owned),
            variant: self.model.variant().map(str::to_owned),
            select: self.model.selection(),
            hide: self.model.hidden(),
            camera,
            fov_degrees: has_moved.then(|| self.orbit.fov_degrees()),
            allow_read: self.allow_read.clone(),
            inherits: Inherits { model: self.carried.is_some(), ..Inherits::default() },
            ..Staging::default()
        };
        staging.aimed(eye, look_at)
    }

    /// Takes a newer version of the same file. The animation, the variant, the selection and the hidden nodes stay,
    /// as far as it still has them.
    pub fn replace_model(&mut self, mut model: Model) {
        model.play(self.model.playing()).ok();
        model.set_variant(self.model.variant()).ok();
        for node in self.model.selection() {
            model.select(&node).ok();
        }
        for node in self.model.hidden() {
            model.hide(&node).ok();
        }
        self.orbit.translate(model.scene_to_draw().to_world(self.model.scene_to_draw().origin));
        self.model = model;
    }

    /// The orbit camera. If one of the model's cameras was in use, the orbit takes over from where that stands.
    pub fn camera_mut(&mut self) -> &mut OrbitCamera {
        (self.orbit, self.file_camera) = (self.standing_camera(), None);
        &mut self.orbit
    }

    /// The orbit camera, or the one that would take over from the model's camera that is in use.
    pub fn standing_camera(&self) -> OrbitCamera {
        let camera = self.file_camera.as_ref().and_then(|name| self.model.camera(name).ok());
        camera.map_or(self.orbit, |camera| camera.orbit(self.model.scene_to_draw().bounds))
    }

    /// What the camera sees, before a renderer fits its planes.
    pub fn view(&self, size: [u32; 2]) -> View {
        self.view_and_least_near(size).0
    }

    /// A frame through the camera, for a viewport of some size.
    pub fn frame<'a>(&self, frame: &Frame<'a>, viewport: [u32; 2]) -> Frame<'a> {
        let (view, least_near) = self.view_and_least_near(viewport);
        Frame { view: Some(view), least_near: Some(least_near), ..*frame }
    }

    /// The ray through a point of the picture. It starts before anything that a frame shows.
    #[cfg(feature = "viewer")]
    pub fn ray(&self, size: [u32; 2], uv: glam::Vec2) -> crate::scene::Ray {
        let (view, least_near) = self.view_and_least_near(size);
        if least_near < view.near { view.with_near(least_near) } else { view }.ray(uv)
    }

    /// A file's near plane may be meant to cut the scene open, so only the orbit camera's can come closer.
    fn view_and_least_near(&self, [width, height]: [u32; 2]) -> (View, f32) {
        let aspect = width.max(1) as f32 / height.max(1) as f32;
        let bounds = self.model.scene_to_draw().bounds;
        let (view, share) = match self.file_camera.as_ref().and_then(|name| self.model.camera(name).ok()) {
            Some(camera) => (camera.view(aspect, bounds), 1.0),
            None => (self.orbit.view(aspect, bounds), LEAST_ORBIT_NEAR),
        };
        (view, view.near * share)
    }
}
