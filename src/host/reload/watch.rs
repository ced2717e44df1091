//! Notices saves, however an editor makes them.
//!
//! A watch on a file dies when an editor renames another over it, and a missing file cannot be
//! watched at all. So folders are watched, and their events are matched against the paths wanted.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use notify::event::{AccessKind, ModifyKind, RenameMode};
use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use web_time::Instant;

use super::route::route;
use super::subscription::Reach;
use crate::source::windows_paths::canonicalize;
use crate::source::{Code, Diagnostic};

/// A save ends after this long with no event, if its file was closed or renamed into place.
const AFTER_FINISHED: Duration = Duration::from_millis(2);
/// A save that seems half done ends after this long with no event. Only Linux says when a file is closed,
/// so elsewhere most saves end this way.
const AFTER_UNFINISHED: Duration = Duration::from_millis(if cfg!(target_os = "linux") { 100 } else { 30 });
/// A file that is written without pause is reported this often.
const LONGEST_SAVE: Duration = Duration::from_millis(500);

/// Files that changed together.
pub(crate) struct Save {
    /// The time of the first event.
    pub at: Instant,
    /// The files, spelled as they were given to [`Watcher::watch`], and the folders whose listings changed.
    pub files: BTreeSet<PathBuf>,
}

/// One event of a save.
struct Touch {
    save: Save,
    /// Whether such an event is usually the last of a save.
    finished: bool,
}

/// For each folder entry, by its [`key`], the files whose paths would lead elsewhere if it changed.
type Routes = BTreeMap<PathBuf, Vec<PathBuf>>;

/// The usual file systems of Windows and macOS ignore letter case, so a missing file may turn up in another.
fn key(entry: &Path) -> PathBuf {
    let ignores_case = cfg!(any(windows, target_os = "macos"));
    if ignores_case { entry.to_string_lossy().to_lowercase().into() } else { entry.to_owned() }
}

/// What the system's events are matched against.
#[derive(Default)]
struct Wanted {
    /// The files, the links on the way to them, and the first missing entry of each path that leads nowhere.
    entries: BTreeSet<PathBuf>,
    /// Those, and the folders above them.
    routes: Routes,
    /// The folders whose listings are watched, with their links resolved.
    listings: BTreeSet<PathBuf>,
    /// The extensions of the files that count in a listing.
    extensions: &'static [&'static str],
}

impl Wanted {
    /// The files and listings that an event on this folder entry may have changed.
    fn changed_by(&self, entry: &Path) -> BTreeSet<PathBuf> {
        let extension = entry.extension().unwrap_or_default();
        let counts = || {
            self.extensions.iter().any(|listed| extension.eq_ignore_ascii_case(listed))
                || self.listings.contains(entry)
                || entry.is_dir()
        };
        let listing = entry.parent().and_then(|folder| self.listings.get(folder)).filter(|_| counts());
        self.routes.get(&key(entry)).into_iter().flatten().chain(listing).cloned().collect()
    }
}

/// Calls back once for each save of any of a set of files.
pub(crate) struct Watcher {
    backend: RecommendedWatcher,
    wanted: Arc<Mutex<Wanted>>,
    folders: BTreeSet<PathBuf>,
    touches: Sender<Touch>,
}

impl Watcher {
    /// `saved` runs on another thread.
    pub fn new(saved: impl Fn(Save) + Send + 'static) -> Result<Self, Diagnostic> {
        let wanted = Arc::new(Mutex::default());
        let (touches, received) = mpsc::channel();
        // Opens are masked, or reading a file to reload it would start another reload.
        let config = Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let backend = RecommendedWatcher::new(filter(wanted.clone(), touches.clone()), config).map_err(refusal)?;
        let thread = std::thread::Builder::new().name("jess watcher".into());
        thread.spawn(move || debounce(&received, saved)).map_err(refusal)?;
        Ok(Self { backend, wanted, folders: BTreeSet::new(), touches })
    }

    /// Watches these files and no others. Neither they nor their folders need exist.
    ///
    /// The files were read at `read_at`. One that has changed since then counts as saved now, since no
    /// watch was there to report it.
    pub fn watch(
        &mut self,
        files: &BTreeSet<PathBuf>,
        working_folder: Option<&Path>,
        read_at: SystemTime,
    ) -> Result<(), Diagnostic> {
        // A tree's watch already hears when a folder above it is renamed, and the working folder may be the whole home.
        let working_folder = working_folder.filter(|_| Reach::NATIVE == Reach::Entries);
        let entries_by_file: Vec<_> = files.iter().map(|file| (file, route(file, working_folder))).collect();
        let mut routes = Routes::new();
        for (file, entries) in &entries_by_file {
            for entry in entries.iter().flat_map(|entry| entry.ancestors()) {
                routes.entry(key(entry)).or_default().push(file.to_path_buf());
            }
        }
        let entries = entries_by_file.iter().flat_map(|(_, entries)| entries).cloned().collect();
        let watched = self.want(|wanted| (wanted.entries, wanted.routes) = (entries, routes));

        let unseen = read_at..SystemTime::now();
        let mut missed = BTreeSet::new();
        for (file, entries) in entries_by_file {
            let was_written = file.metadata().and_then(|file| file.modified()).is_ok_and(|at| unseen.contains(&at));
            // A copy that is under way may have made a missing folder just before its parent was watched.
            if was_written || route(file, working_folder) != entries {
                missed.insert(file.clone());
            }
        }
        report(&self.touches, missed, true);
        watched
    }

    /// Also reports each of these folders when a folder in it, or a file with one of the extensions, comes, goes or
    /// is written.
    pub fn watch_listings(
        &mut self,
        folders: &BTreeSet<PathBuf>,
        extensions: &'static [&'static str],
    ) -> Result<(), Diagnostic> {
        let listings = folders.iter().filter_map(|folder| canonicalize(folder).ok()).collect();
        self.want(|wanted| (wanted.listings, wanted.extensions) = (listings, extensions))
    }

    /// Changes what is wanted, and watches the folders that it takes.
    fn want(&mut self, change: impl FnOnce(&mut Wanted)) -> Result<(), Diagnostic> {
        // The lock must be free again before the backend is called, since its thread may be waiting for it.
        let folders = {
            let mut wanted = self.wanted.lock().unwrap_or_else(PoisonError::into_inner);
            change(&mut wanted);
            Reach::NATIVE.folders(&wanted.entries, &wanted.listings)
        };
        for folder in self.folders.difference(&folders) {
            // A deleted folder has lost its watch already.
            self.backend.unwatch(folder).ok();
        }
        self.folders = folders;
        let mode = if Reach::NATIVE == Reach::Tree { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
        // A folder that was replaced needs a new watch, so every watch is asked for again. A folder that is
        // unreadable or gone is no error here: whatever reads a file in it reports that.
        for folder in &self.folders {
            match self.backend.watch(folder, mode) {
                Err(error) if matches!(error.kind, notify::ErrorKind::MaxFilesWatch) => return Err(refusal(error)),
                _ => {}
            }
        }
        Ok(())
    }
}

pub(super) fn refusal(error: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::warning(Code::CannotWatch, format!("cannot watch for saves: {error}"))
}

/// Turns the system's events into touches of the watched files.
fn filter(wanted: Arc<Mutex<Wanted>>, touches: Sender<Touch>) -> impl FnMut(notify::Result<Event>) {
    move |event| {
        let Ok(event) = event else { return };
        // Some systems say that a folder was modified when any file in it is.
        let is_edit = matches!(event.kind, EventKind::Modify(kind) if !matches!(kind, ModifyKind::Name(_)));
        if is_edit && event.paths.iter().all(|path| path.is_dir()) {
            return;
        }
        let wanted = wanted.lock().unwrap_or_else(PoisonError::into_inner);
        let files = if event.need_rescan() {
            wanted.routes.values().flatten().chain(&wanted.listings).cloned().collect()
        } else {
            // The last path of a rename is the new name. The old name gets an event of its own.
            event.paths.last().map(|path| wanted.changed_by(path)).unwrap_or_default()
        };
        report(&touches, files, ends_a_save(event.kind));
    }
}

fn ends_a_save(kind: EventKind) -> bool {
    match kind {
        EventKind::Access(AccessKind::Close(_)) => true,
        EventKind::Modify(ModifyKind::Name(RenameMode::To | RenameMode::Both)) => true,
        // On Linux this is a `touch`, or the last step of a copy. macOS also reports it when a file is emptied to be
        // written again, which is the first step of a save.
        EventKind::Modify(ModifyKind::Metadata(_)) => cfg!(target_os = "linux"),
        _ => false,
    }
}

fn report(touches: &Sender<Touch>, files: BTreeSet<PathBuf>, finished: bool) {
    if !files.is_empty() {
        touches.send(Touch { save: Save { at: Instant::now(), files }, finished }).ok();
    }
}

/// Joins touches that come close together into one save. It returns when the watcher is dropped.
fn debounce(touches: &Receiver<Touch>, saved: impl Fn(Save)) {
    while let Ok(Touch { mut save, mut finished }) = touches.recv() {
        while save.at.elapsed() < LONGEST_SAVE
            && let Ok(touch) = touches.recv_timeout(if finished { AFTER_FINISHED } else { AFTER_UNFINISHED })
        {
            save.files.extend(touch.save.files);
            finished = touch.finished;
        }
        saved(save);
    }
}
