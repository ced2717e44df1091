//! The loop behind `--watch`, and the record of which files each script's result came from.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant, SystemTime};

use super::{Failure, Outcome, search};
use crate::host::Watcher;
use crate::source::scope::MARKERS;
use crate::source::{Code, Diagnostic, ReadScope, Severity};

/// Each folder takes one of the system's watches, and is listed again after every save.
const MOST_FOLDERS: usize = 20_000;

/// Saves this close together make one round, as when an editor saves every open file or git changes branch.
const QUIET: Duration = Duration::from_millis(40);
/// A round starts after this long even if the saves go on.
const LONGEST_WAIT: Duration = Duration::from_secs(1);

/// What a command keeps up to date.
pub trait Job {
    /// A new, renamed or deleted file matters if it has one of these extensions and lies in a searched folder.
    const EXTENSIONS: &'static [&'static str];

    /// Searches again, and redoes what is new or what the saved files reach. It is often called with nothing to do,
    /// and must then print nothing, write nothing and return false.
    fn update(&mut self, saved: &BTreeSet<PathBuf>) -> Result<bool, Failure>;

    /// Ends what an update has printed. Its files are watched by then, so whoever sees this may save at once.
    fn end_round(&self) -> Outcome;

    /// The files that its results came from.
    fn files(&self) -> BTreeSet<PathBuf>;
}

/// Updates a job now and after each save. `paths` are what the command was given. It returns only for an error.
pub fn run<J: Job>(paths: &[PathBuf], job: &mut J) -> Outcome {
    let fatal = |warning| Diagnostic { severity: Severity::Error, ..warning };
    let (sender, saves) = mpsc::channel();
    let mut watcher = Watcher::new(move |save| drop(sender.send(save.files))).map_err(fatal)?;
    let mut saved = BTreeSet::new();
    loop {
        // The folders are watched before the job searches them, so that no new file goes unseen.
        let folders = searched_folders(paths)?;
        watcher.watch_listings(&folders, J::EXTENSIONS).map_err(fatal)?;
        let started = SystemTime::now();
        let has_worked = job.update(&saved)?;

        let mut files = job.files();
        files.extend(paths.iter().cloned());
        watcher.watch(&files, None, started).map_err(fatal)?;
        if has_worked {
            job.end_round()?;
        }
        // A folder that was made meanwhile has no watch yet, so there is no waiting for it.
        saved = if searched_folders(paths)? == folders { wait(&saves)? } else { BTreeSet::new() };
    }
}

fn searched_folders(paths: &[PathBuf]) -> Result<BTreeSet<PathBuf>, Diagnostic> {
    let entries = paths.iter().filter(|path| path.is_dir()).flat_map(|path| search::walk(path)).flatten();
    let folders = entries.filter(|entry| entry.depth() == 0 || entry.file_type().is_dir());
    let folders: Vec<_> = folders.map(walkdir::DirEntry::into_path).take(MOST_FOLDERS + 1).collect();
    if folders.len() > MOST_FOLDERS {
        let error = Diagnostic::error(Code::CannotWatch, format!("cannot watch more than {MOST_FOLDERS} folders"));
        return Err(error.with_help("name the folders that hold your scripts"));
    }
    Ok(folders.into_iter().collect())
}

/// Blocks until something is saved.
fn wait(saves: &Receiver<BTreeSet<PathBuf>>) -> Result<BTreeSet<PathBuf>, Diagnostic> {
    let mut saved = saves.recv().map_err(|_| Diagnostic::bug("the watcher stopped"))?;
    let first = Instant::now();
    while first.elapsed() < LONGEST_WAIT
        && let Ok(more) = saves.recv_timeout(QUIET)
    {
        saved.extend(more);
    }
    Ok(saved)
}

/// The latest result of each script.
pub struct Results<T>(BTreeMap<PathBuf, Entry<T>>);

struct Entry<T> {
    result: T,
    files: BTreeSet<PathBuf>,
    /// What the script was allowed to read. A new or deleted `.luaurc` changes that, though no script has read it.
    project: ReadScope,
}

impl<T> Default for Results<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T> Results<T> {
    /// `files` are those that the script read, or looked for in vain.
    pub fn insert(&mut self, script: &Path, mut files: BTreeSet<PathBuf>, result: T) {
        files.insert(script.to_owned());
        self.0.insert(script.to_owned(), Entry { result, files, project: project(script) });
    }

    pub fn get(&self, script: &Path) -> Option<&T> {
        self.0.get(script).map(|entry| &entry.result)
    }

    /// Forgets the results of all other scripts, and says whether there were any.
    pub fn keep_only(&mut self, scripts: &[PathBuf]) -> bool {
        let (scripts, count) = (BTreeSet::from_iter(scripts), self.0.len());
        self.0.retain(|script, _| scripts.contains(script));
        self.0.len() < count
    }

    /// Whether a script has no result, or one that the saved files may have changed.
    pub fn is_stale(&self, script: &Path, saved: &BTreeSet<PathBuf>) -> bool {
        self.0.get(script).is_none_or(|entry| !entry.files.is_disjoint(saved) || entry.project != project(script))
    }

    /// Every file that [`Self::is_stale`] needs to hear of.
    pub fn files(&self) -> BTreeSet<PathBuf> {
        let scripts: Vec<_> = self.0.keys().filter_map(|script| std::path::absolute(script).ok()).collect();
        let folders: BTreeSet<_> = scripts.iter().flat_map(|script| script.ancestors().skip(1)).collect();
        let markers = folders.into_iter().flat_map(|folder| MARKERS.map(|marker| folder.join(marker)));
        self.0.values().flat_map(|entry| entry.files.iter().cloned()).chain(markers).collect()
    }
}

fn project(script: &Path) -> ReadScope {
    let mut scope = ReadScope::default();
    scope.allow_project_of(script);
    scope
}
