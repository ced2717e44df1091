//! The scene, and the camera that looks at it.

use std::path::PathBuf;

use glam::Vec3;

use crate::scene::{Model, ModelLoader, OrbitCamera, View};
use crate::source::{Diagnostic, Diagnostics};

/// A scene file and how to show it. The default is the built-in scene, framed.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Staging {
    /// A glTF or GLB file.
    pub path: Option<PathBuf>,
    /// The animation to play, by name or index.
    pub animation: Option<String>,
    /// The nodes to select, by name or index.
    pub select: Vec<String>,
    /// One of the file's cameras, by name or index.
    pub camera: Option<String>,
    /// Where the camera stands.
    pub eye: Option<Vec3>,
    /// The point that the camera looks at.
    pub look_at: Option<Vec3>,
    /// The camera's vertical field of view.
    pub fov_degrees: Option<f32>,
    /// Folders outside its project that the model may read from, as `--allow-read` names them.
    pub allow_read: Vec<PathBuf>,
}

impl Staging {
    /// A file with no animation playing, and a camera that frames it.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self { path: Some(path.into()), ..Self::default() }
    }

    /// The error or the warnings that opening it would give.
    pub(crate) fn check(&self) -> Diagnostics {
        match SceneView::load(self, ModelLoader::new(), &mut Vec::new()) {
            Ok(view) => view.model.warnings().iter().cloned().collect(),
            Err(error) => error.into(),
        }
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
}

impl SceneView {
    pub fn new(model: Model) -> Self {
        Self { orbit: OrbitCamera::framing(model.scene().bounds), model, file_camera: None }
    }

    pub fn load<'a>(
        staging: &'a Staging,
        loader: ModelLoader<'a>,
        paths: &mut Vec<PathBuf>,
    ) -> Result<Self, Diagnostic> {
        let mut model = staging.load_model(loader, paths)?;
        // An animation widens the bounds, so it is chosen before the camera frames them.
        model.play(staging.animation.as_deref())?;
        staging.select.iter().try_for_each(|node| model.select(node))?;
        if let Some(name) = &staging.camera {
            model.camera(name)?;
        }
        let mut view = Self { file_camera: staging.camera.clone(), ..Self::new(model) };
        if staging.eye.is_some() || staging.look_at.is_some() || staging.fov_degrees.is_some() {
            view.camera_mut().aim(staging.eye, staging.look_at, staging.fov_degrees)?;
        }
        Ok(view)
    }

    /// Takes a newer version of the same file. The animation and the selection stay, as far as it still has them.
    pub fn replace_model(&mut self, mut model: Model) {
        model.play(self.model.playing()).ok();
        for node in self.model.selection() {
            model.select(&node).ok();
        }
        self.model = model;
    }

    /// The orbit camera. If one of the model's cameras was in use, the orbit takes over from where that stands.
    pub fn camera_mut(&mut self) -> &mut OrbitCamera {
        if let Some(camera) = self.file_camera.take().and_then(|name| self.model.camera(&name).ok()) {
            self.orbit = camera.orbit(self.model.scene().bounds);
        }
        &mut self.orbit
    }

    pub fn view(&self, [width, height]: [u32; 2]) -> View {
        let aspect = width.max(1) as f32 / height.max(1) as f32;
        let bounds = self.model.scene().bounds;
        match self.file_camera.as_ref().and_then(|name| self.model.camera(name).ok()) {
            Some(camera) => camera.view(aspect, bounds),
            None => self.orbit.view(aspect, bounds),
        }
    }
}
