//! What passes between a host and the thread that builds for it.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use web_time::Instant;

use super::watch::Save;
use crate::gpu::Prepared;
use crate::host::scene_view::{SceneView, Staging};
use crate::load::{Counters, Loaded, Recipe};
use crate::plan::SceneFeatures;
use crate::scene::{Model, Progress, Scene};
use crate::source::{Diagnostic, Diagnostics};

/// What the host or the watcher asks of the builder.
pub(in crate::host) enum BuildRequest {
    Technique {
        recipe: Recipe,
        /// Makes a setting that names nothing an error. That holds until one build accepts the settings.
        checks_settings: bool,
    },
    /// Treats every file of the technique as changed.
    ForgetFiles,
    /// Gives the size of the viewport that later builds are for.
    Resize([u32; 2]),
    OpenScene(Staging),
    /// Gives a scene that comes from no file.
    UseScene(Scene),
    /// Gives what the scene uses, after the program has edited it.
    SceneFeatures(SceneFeatures),
    /// Starts watching files. The callback runs when a build starts and when it ends.
    Watch(Box<dyn Fn() + Send>),
    /// Keeps the process in the folder of this name, even when another folder takes its place.
    StayIn(PathBuf),
    ShowProgress(Box<dyn Fn(Progress) + Send + Sync>),
    Saved(Save),
    /// The builder drops this sender once every earlier request has its result.
    Finish(Sender<()>),
    Stop,
}

impl BuildRequest {
    /// Whether the host counts as building until this request is dealt with.
    pub fn may_build(&self) -> bool {
        matches!(self, Self::Technique { .. } | Self::OpenScene(_) | Self::Saved(_))
    }

    pub fn saves_script(&self) -> bool {
        let is_script = |file: &PathBuf| {
            let extension = file.extension().unwrap_or_default();
            ["jsl", "luau", "lua"].iter().any(|script| extension.eq_ignore_ascii_case(script))
        };
        matches!(self, Self::Saved(save) if save.files.iter().any(is_script))
    }
}

/// One thing that the builder made, with what it noted on the way.
pub(in crate::host) struct BuildResult {
    /// When the save or the request came.
    pub started: Instant,
    pub output: BuildOutput,
    pub pipelines_built: u64,
    /// The lines that scripts have printed since the result before this one.
    pub printed: Vec<String>,
    pub counters: Counters,
    /// Every file that the technique and the scene read, or looked for.
    pub files: BTreeSet<PathBuf>,
}

pub(in crate::host) enum BuildOutput {
    Technique(Result<Box<ReadyTechnique>, Diagnostics>),
    Scene(Result<Box<NewScene>, Diagnostics>),
    /// Why files cannot be watched, or `None` if they can be again. It is sent only when that changes.
    WatchWarning(Option<Diagnostic>),
}

/// A technique that needs only to be swapped in.
pub(in crate::host) struct ReadyTechnique {
    pub loaded: Loaded,
    pub prepared: Prepared,
    /// The settings that this build checked and accepted. It is `None` if the build checked none.
    pub accepted_settings: Option<Vec<(String, String)>>,
    /// The scene that goes with it, if the host's scene follows its technique. A host may drop a result, so this comes
    /// with every build, and the host takes it only if it shows another.
    pub scene: Option<Arc<SceneView>>,
}

pub(in crate::host) enum NewScene {
    /// A scene that is new to the host, with its camera.
    Opened(SceneView),
    /// A newer version of the host's scene. The host keeps its camera.
    Reloaded(Model),
}

impl NewScene {
    pub fn model(&self) -> &Model {
        match self {
            Self::Opened(view) => &view.model,
            Self::Reloaded(model) => model,
        }
    }
}
