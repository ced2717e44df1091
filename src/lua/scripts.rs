//! Where scripts come from, and what to build from them.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use super::Limits;
use super::require::files::absolute;
use super::syntax::chunk::ChunkCache;
use crate::plan::Capabilities;
use crate::render::TargetFormat;

/// Runs scripts from disk, from memory and from the built-in `@jess` modules.
///
/// Compiled modules are cached by their text, and clones share the cache, so a reload compiles only what changed.
#[derive(Clone, Default)]
pub struct Scripts {
    pub(super) limits: Limits,
    pub(super) memory: HashMap<PathBuf, Arc<str>>,
    pub(super) chunks: Arc<ChunkCache>,
    /// How many saves are waiting for the run to end. A slow run gives way to them.
    pub(crate) waiting_saves: Arc<AtomicUsize>,
}

impl Scripts {
    /// A runner with limits of the caller's choice.
    pub fn new(limits: Limits) -> Self {
        Self { limits, ..Self::default() }
    }

    /// Holds a script in memory. It stands in for any file at `path`, as an entry and for `require`.
    pub fn insert(&mut self, path: impl AsRef<Path>, text: impl Into<String>) {
        self.memory.insert(absolute(path.as_ref()), text.into().into());
    }
}

impl fmt::Debug for Scripts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scripts").field("limits", &self.limits).field("memory", &self.memory.keys()).finish()
    }
}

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
    /// What `graph:supports` answers from.
    pub capabilities: Capabilities,
    /// What `graph:viewportAtLeast` answers from.
    pub viewport_height: u32,
    /// The format of `graph.output`.
    pub output: TargetFormat,
    /// Folders outside its project that the script may read from.
    pub allow_read: Vec<PathBuf>,
}

impl Request {
    /// A request with no extensions or settings, for any device, 720 pixels tall, into `Bgra8UnormSrgb`.
    pub fn new(entry: impl Into<PathBuf>) -> Self {
        Self {
            entry: entry.into(),
            extensions: Vec::new(),
            settings: Vec::new(),
            capabilities: Capabilities::default(),
            viewport_height: 720,
            output: TargetFormat::Bgra8UnormSrgb,
            allow_read: Vec::new(),
        }
    }
}
