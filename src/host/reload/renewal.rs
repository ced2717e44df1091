//! Renews the watches on a thread of its own, while the builder compiles pipelines.
//!
//! Following the paths of a technique's files takes thousands of system calls, and no pipeline depends on them.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::thread::JoinHandle;
use std::time::SystemTime;

use super::watch::{Watcher, refusal};
use crate::source::Diagnostic;

/// A call of [`Watcher::watch`] that is under way.
pub(super) struct Renewal(JoinHandle<(Watcher, Result<(), Diagnostic>)>);

impl Renewal {
    pub fn start(
        mut watcher: Watcher,
        files: BTreeSet<PathBuf>,
        working_folder: Option<PathBuf>,
        read_at: SystemTime,
    ) -> Result<Self, Diagnostic> {
        let renew = move || {
            let watched = watcher.watch(&files, working_folder.as_deref(), read_at);
            (watcher, watched)
        };
        std::thread::Builder::new().name("jess watches".into()).spawn(renew).map(Self).map_err(refusal)
    }

    /// Waits until the files are watched, and puts the watcher in `home`.
    pub fn finish(self, home: &mut Option<Watcher>) -> Result<(), Diagnostic> {
        let (watcher, watched) = self.0.join().map_err(|_| refusal("the watcher stopped unexpectedly"))?;
        *home = Some(watcher);
        watched
    }
}
