//! What all runs share: their limits, the scripts held in memory, and compiled modules.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use super::paths::absolute;
use crate::lua::limits::Limits;
use crate::lua::observer::Observer;
use crate::lua::syntax::ChunkCache;

/// Runs scripts from disk, from memory and from the built-in `@jess` modules.
///
/// Compiled modules are cached by their text, and clones share the cache, so a reload compiles only what changed.
#[derive(Clone, Default)]
pub struct Scripts {
    pub(crate) limits: Limits,
    /// The texts of scripts that stand in for files, by absolute path.
    pub(super) memory: HashMap<PathBuf, Arc<str>>,
    /// The texts that an editor has not saved yet, by paths whose links are resolved. Unlike scripts in memory, they
    /// are files to a script, which may read only those in its scope.
    pub(crate) unsaved: HashMap<PathBuf, Arc<str>>,
    pub(crate) observer: Option<Arc<Observer>>,
    /// Whether modules count the statements that run, for coverage.
    pub(super) counts_lines: bool,
    pub(super) chunks: Arc<ChunkCache>,
    /// How many saves are waiting for the run to end. While there is one, a slow run is stopped.
    pub(crate) waiting_saves: Arc<AtomicUsize>,
}

impl Scripts {
    /// A runner with limits of the caller's choice.
    pub fn new(limits: Limits) -> Self {
        Self { limits, ..Self::default() }
    }

    /// The same runner, with modules that count their lines for coverage.
    #[cfg(feature = "cli")]
    pub(crate) fn counting_lines(self) -> Self {
        Self { counts_lines: true, ..self }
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
