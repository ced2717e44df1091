//! The scene, and the camera that looks at it.

use std::path::PathBuf;

use glam::Vec3;

use crate::scene::{Model, ModelLoader, OrbitCamera, View};
use crate::source::Diagnostic;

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
    /// What it looks at.
    pub look_at: Option<Vec3>,
    /// Its vertical field of view.
    pub fov_degrees: Option<f32>,
    /// Folders outside its project that the model may read from, as `--allow-read` names them.
    pub allow_read: Vec<PathBuf>,
}

impl Staging {
    /// A file at rest, framed.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self { path: Some(path.into()), ..Self::default() }
    }

    /// The error or the warnings that opening it would give.
    #[cfg(feature = "cli")]
    pub(crate) fn check(&self) -> crate::source::Diagnostics {
        let stage = Stage::load(self, &ModelLoader::new(), &mut Vec::new());
        stage.map_or_else(Into::into, |stage| stage.model.warnings().iter().cloned().collect())
    }
}

#[derive(Clone)]
pub(crate) struct Stage {
    pub model: Model,
    orbit: OrbitCamera,
    /// A camera of the file's, which animations move. It overrides the orbit.
    file_camera: Option<String>,
}

impl Stage {
    pub fn new(model: Model) -> Self {
        Self { orbit: OrbitCamera::framing(model.scene().bounds), model, file_camera: None }
    }

    pub fn load(staging: &Staging, loader: &ModelLoader, paths: &mut Vec<PathBuf>) -> Result<Self, Diagnostic> {
        let loader = loader.allow_read(&staging.allow_read);
        let mut model = staging.path.as_ref().map_or_else(|| Ok(Model::builtin()), |path| loader.load(path, paths))?;
        // An animation widens the bounds, so it comes before the framing.
        model.play(staging.animation.as_deref())?;
        staging.select.iter().try_for_each(|node| model.select(node))?;
        if let Some(name) = &staging.camera {
            model.camera(name)?;
        }
        let mut stage = Self { file_camera: staging.camera.clone(), ..Self::new(model) };
        if staging.eye.is_some() || staging.look_at.is_some() || staging.fov_degrees.is_some() {
            stage.camera_mut().aim(staging.eye, staging.look_at, staging.fov_degrees)?;
        }
        Ok(stage)
    }

    /// Takes a newer version of the same file. An animation or node that it has lost is let go.
    pub fn replace_model(&mut self, mut model: Model) {
        model.play(self.model.playing()).ok();
        for node in self.model.selection() {
            model.select(&node).ok();
        }
        self.model = model;
    }

    pub fn camera_mut(&mut self) -> &mut OrbitCamera {
        if let Some(camera) = self.file_camera.take().and_then(|name| self.model.camera(&name).ok()) {
            self.orbit = camera.orbit(self.model.scene().bounds);
        }
        &mut self.orbit
    }

    pub fn view(&self, [width, height]: [u32; 2]) -> View {
        let (aspect, bounds) = (width.max(1) as f32 / height.max(1) as f32, self.model.scene().bounds);
        match self.file_camera.as_ref().and_then(|name| self.model.camera(name).ok()) {
            Some(camera) => camera.view(aspect, bounds),
            None => self.orbit.view(aspect, bounds),
        }
    }
}
