//! Decides which entry files to run, and in what order.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::report::{Finding, Report};
use crate::lsp::documents::{Documents, Role};
use crate::lsp::job::Job;

/// How long a run has the machine to itself. After that the next one starts too, so that a script which never ends
/// holds up no other.
const HEAD_START: Duration = Duration::from_millis(300);
/// How many runs there may be at once, with those that were cancelled and have not stopped yet.
const MOST_RUNNING: usize = 4;

#[derive(Default)]
pub(in crate::lsp) struct Schedule {
    /// By key.
    entries: BTreeMap<PathBuf, Entry>,
    running: BTreeMap<u64, Running>,
    runs: u64,
    /// What the last search found.
    pub dependents: BTreeMap<PathBuf, Vec<PathBuf>>,
    last_changed: PathBuf,
    changed_at: Option<Instant>,
}

#[derive(Default)]
struct Entry {
    report: Option<Report>,
    is_fresh: bool,
    /// How long its last run took, or went on for until it was cancelled.
    took: Duration,
}

struct Running {
    entry: PathBuf,
    job: Job,
    started: Instant,
}

impl Entry {
    fn reaches(&self, key: &Path) -> bool {
        self.report.as_ref().is_some_and(|report| report.reached.contains(key))
    }
}

impl Schedule {
    /// Takes in that a document was opened, edited or closed.
    pub fn changed(&mut self, key: &Path) {
        self.entries.values_mut().filter(|entry| entry.reaches(key)).for_each(|entry| entry.is_fresh = false);
        // What a run reads is known only once it has ended.
        self.cancel_all();
        key.clone_into(&mut self.last_changed);
        self.changed_at = Some(Instant::now());
    }

    pub fn cancel_all(&self) {
        self.running.values().for_each(|running| running.job.cancel());
    }

    /// Looks for files that have changed on the disk, and gives whether there are any.
    pub fn look_at_disk(&mut self) -> bool {
        let is_outdated = |entry: &&mut Entry| entry.is_fresh && entry.report.as_ref().is_some_and(Report::is_outdated);
        let outdated: Vec<_> = self.entries.values_mut().filter(is_outdated).collect();
        let has_changes = !outdated.is_empty();
        outdated.into_iter().for_each(|entry| entry.is_fresh = false);
        has_changes
    }

    /// Adds the entry files that the open documents call for, and forgets the others.
    pub fn follow(&mut self, documents: &Documents) {
        self.dependents.retain(|key, _| documents.with_key(key).is_some());
        let own = documents.all().filter(|document| document.role == Role::Entry).map(|document| &document.key);
        let mut wanted: BTreeSet<_> = own.chain(self.dependents.values().flatten()).cloned().collect();
        let is_required = |key: &Path| wanted.iter().filter_map(|it| self.entries.get(it)).any(|it| it.reaches(key));
        let lone = documents.all().filter(|document| document.role == Role::Helper && !is_required(&document.key));
        let lone: Vec<_> = lone.map(|document| document.key.clone()).collect();
        wanted.extend(lone);
        self.entries.retain(|key, _| wanted.contains(key));
        self.running.values().filter(|it| !wanted.contains(&it.entry)).for_each(|running| running.job.cancel());
        for key in wanted {
            self.entries.entry(key).or_default();
        }
    }

    /// Chooses the entry file to run now, if there is one, and gives it with the number of that run. The files that
    /// bear on the last edit come first, and among those the quickest.
    pub fn start(&mut self, job: &Job) -> Option<(u64, PathBuf)> {
        let live = || self.running.values().filter(|running| !running.job.is_cancelled());
        if self.running.len() >= MOST_RUNNING || live().any(|running| running.started.elapsed() < HEAD_START) {
            return None;
        }
        let waiting = self.entries.iter().filter(|(key, entry)| !entry.is_fresh && live().all(|it| it.entry != **key));
        let order = |(key, entry): &(&PathBuf, &Entry)| {
            (!self.bears_on(key, &self.last_changed), **key != self.last_changed, entry.took)
        };
        let entry = waiting.min_by_key(order)?.0.clone();
        self.runs += 1;
        self.running.insert(self.runs, Running { entry: entry.clone(), job: job.clone(), started: Instant::now() });
        Some((self.runs, entry))
    }

    /// Takes the result of a run, which has none if it panicked.
    pub fn finish(&mut self, run: u64, report: Option<Report>) {
        let Some(Running { entry: key, job, started }) = self.running.remove(&run) else { return };
        let Some(entry) = self.entries.get_mut(&key) else { return };
        if job.is_cancelled() {
            entry.took = entry.took.max(started.elapsed());
        } else {
            let report = report.unwrap_or_else(|| Report::bug(&job, &key));
            *entry = Entry { report: Some(report), is_fresh: true, took: started.elapsed() };
        }
    }

    /// Whether an entry file is a document, or requires it, or may.
    fn bears_on(&self, entry: &Path, key: &Path) -> bool {
        entry == key
            || self.entries.get(entry).is_some_and(|entry| entry.reaches(key))
            || self.dependents.get(key).is_some_and(|entries| entries.iter().any(|it| it == entry))
    }

    /// The entry files through which a document runs: itself first, and then the quickest.
    pub fn entries_for(&self, key: &Path) -> Vec<PathBuf> {
        let runs_it = |(path, entry): &(&PathBuf, &Entry)| {
            if entry.is_fresh { entry.reaches(key) } else { self.bears_on(path, key) }
        };
        let mut entries: Vec<_> = self.entries.iter().filter(runs_it).collect();
        entries.sort_by_key(|(path, entry)| (*path != key, entry.took));
        entries.into_iter().map(|(path, _)| path.clone()).collect()
    }

    /// Whether every run that bears on a document has ended.
    pub fn has_checked(&self, key: &Path) -> bool {
        self.dependents.contains_key(key)
            && self.entries.iter().all(|(path, entry)| entry.is_fresh || !self.bears_on(path, key))
    }

    /// Whether the diagnostics for the last edit are being made, and should still have the machine to themselves.
    pub fn has_head_start(&self) -> bool {
        self.changed_at.is_some_and(|at| at.elapsed() < HEAD_START) && !self.is_idle()
    }

    pub fn is_idle(&self) -> bool {
        self.entries.values().all(|entry| entry.is_fresh)
    }

    /// The findings of the fresh reports, or else of the stale ones.
    pub(super) fn findings(&self, are_fresh: bool) -> impl Iterator<Item = &Finding> {
        let entries = self.entries.values().filter(move |entry| entry.is_fresh == are_fresh);
        entries.filter_map(|entry| entry.report.as_ref()).flat_map(|report| &report.findings)
    }
}
