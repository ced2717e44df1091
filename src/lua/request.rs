//! What to build from a script.

use std::path::PathBuf;

use crate::plan::{Capabilities, SceneFeatures};
use crate::render::TargetFormat;
use crate::source::SourceOrigin;

/// A technique to build, and the answers to what it may ask.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Request {
    /// A file, or a built-in such as `@jess/techniques/standard`.
    pub entry: PathBuf,
    /// Techniques to include after it, in order.
    pub extensions: Vec<PathBuf>,
    /// Names and values as `--set` takes them. An option takes the last one whose name is a tail of its own.
    pub settings: Vec<(String, String)>,
    /// Where each of the settings was written, for those that come from a file.
    pub(crate) setting_origins: Vec<Option<SourceOrigin>>,
    /// What `graph:supports` answers from.
    pub capabilities: Capabilities,
    /// What `graph:viewportAtLeast` answers from.
    pub viewport_height: u32,
    /// What `render.sceneUses` answers from.
    pub(crate) scene: SceneFeatures,
    /// The format of `graph.output`.
    pub output: TargetFormat,
    /// Folders outside its project that the script may read from.
    pub allow_read: Vec<PathBuf>,
}

impl Request {
    /// A request with no extensions or settings, for any device and a plain scene, 720 pixels tall, into `Bgra8UnormSrgb`.
    pub fn new(entry: impl Into<PathBuf>) -> Self {
        Self {
            entry: entry.into(),
            extensions: Vec::new(),
            settings: Vec::new(),
            setting_origins: Vec::new(),
            capabilities: Capabilities::default(),
            viewport_height: 720,
            scene: SceneFeatures::NONE,
            output: TargetFormat::Bgra8UnormSrgb,
            allow_read: Vec::new(),
        }
    }
}
