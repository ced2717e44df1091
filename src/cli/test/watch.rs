//! `jess test --watch`

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::conclude;
use super::reports::Reports;
use super::suite::Suite;
use crate::cli::watch::{self, Job};
use crate::cli::{Failure, Outcome, print};
use crate::corpus::{CaseResult, Event, is_failure_picture};
use crate::source::Diagnostics;
use crate::source::scope::resolve;

pub(super) fn run(suite: Suite, reports: Reports) -> Outcome {
    let paths = suite.paths.clone();
    watch::run(&paths, &mut Tester { suite, reports, own: OwnWrites::default(), last: None })
}

struct Tester {
    suite: Suite,
    reports: Reports,
    own: OwnWrites,
    last: Option<Round>,
}

/// What is remembered of the last round that printed anything.
struct Round {
    search_errors: Diagnostics,
    unused_goldens: Vec<PathBuf>,
    /// Whether it ran only for files that the round before had written.
    was_echo: bool,
}

impl Job for Tester {
    const EXTENSIONS: &'static [&'static str] = &["jsl", "png", "exr", "wgsl", "graph"];

    fn update(&mut self, saved: &BTreeSet<PathBuf>) -> Result<bool, Failure> {
        let mut search_errors = Diagnostics::default();
        let cases = self.suite.own_share(self.suite.find_cases(&mut search_errors));
        let has_lost_cases = self.suite.results.keep_only(&cases);
        let (stale, was_echo) = self.stale_cases(&cases, saved);
        let is_known = |last: &Round| {
            last.search_errors == search_errors && last.unused_goldens == self.suite.summary(&cases).unused_goldens
        };
        if stale.is_empty() && !has_lost_cases && self.last.as_ref().is_some_and(is_known) {
            return Ok(false);
        }

        print::note(format_args!("[watch] running {} of {}", stale.len(), print::count(cases.len(), "case")));
        print::diagnostics(&search_errors);
        self.suite.run(&stale, |result| self.own.note_goldens(result))?;
        let summary = self.suite.summary(&cases);
        // The next save may mend whatever went wrong, so the watch goes on.
        if let Err(Failure::Unreported(errors)) = conclude(&self.suite, &summary, &self.reports) {
            print::diagnostics(&errors);
        }
        self.reports.paths().for_each(|path| self.own.note(&path));
        self.last = Some(Round { search_errors, unused_goldens: summary.unused_goldens, was_echo });
        Ok(true)
    }

    fn end_round(&self) -> Outcome {
        print::note("[watch] waiting for a save");
        Ok(())
    }

    fn files(&self) -> BTreeSet<PathBuf> {
        self.suite.results.files()
    }
}

impl Tester {
    /// The cases to run, and whether that is only for files that this command wrote.
    ///
    /// A case may sample a golden that another has just blessed, so it has to run again. What that round writes in its
    /// turn starts no other, or two such cases could keep each other running.
    fn stale_cases(&mut self, cases: &[PathBuf], saved: &BTreeSet<PathBuf>) -> (Vec<PathBuf>, bool) {
        let (own, users): (BTreeSet<_>, BTreeSet<_>) = saved.iter().cloned().partition(|file| self.own.claim(file));
        let results = &self.suite.results;
        let may_echo = self.last.as_ref().is_some_and(|last| !last.was_echo);
        let reads_own = |case: &Path| may_echo && results.get(case).is_some_and(|case| !case.files.is_disjoint(&own));
        let (mut stale, mut is_echo) = (Vec::new(), true);
        for case in cases {
            let is_reached = results.is_stale(case, &users);
            is_echo &= !is_reached;
            if is_reached || reads_own(case) {
                stale.push(case.clone());
            }
        }
        (stale, is_echo)
    }
}

/// How each file was left that this command has written or removed, by its resolved path.
#[derive(Default)]
struct OwnWrites(BTreeMap<PathBuf, Stamp>);

/// A file's length and the time of its last change, or `None` if it is missing.
type Stamp = Option<(u64, SystemTime)>;

impl OwnWrites {
    fn note_goldens(&mut self, result: &CaseResult) {
        let events = result.verdicts.iter().flat_map(|verdict| &verdict.events);
        events.filter(|(event, _)| !matches!(event, Event::Ignored(_))).for_each(|(_, path)| self.note(path));
    }

    fn note(&mut self, file: &Path) {
        self.0.insert(resolve(file), stamp(file));
    }

    /// Whether a file is as this command left it. One that is not belongs to the user from then on.
    fn claim(&mut self, file: &Path) -> bool {
        let resolved = resolve(file);
        let is_own = self.0.get(&resolved) == Some(&stamp(file));
        if !is_own {
            self.0.remove(&resolved);
        }
        is_own || is_failure_picture(file)
    }
}

fn stamp(file: &Path) -> Stamp {
    let metadata = file.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}
