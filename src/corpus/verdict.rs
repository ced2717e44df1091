//! The results of a case, and of each test in it.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use super::coverage::Coverage;
use super::golden::{Difference, Event};
use crate::source::{Diagnostic, Diagnostics};

/// All that came of running a case.
#[derive(Default)]
pub(crate) struct CaseResult {
    /// Those that the filters select.
    pub verdicts: Vec<Verdict>,
    /// The scripts, configuration files, images and models that it read, or looked for in vain.
    pub files: BTreeSet<PathBuf>,
    /// The paths at which it looked for goldens.
    pub goldens: BTreeSet<PathBuf>,
    /// It is empty unless the runner measures it.
    pub coverage: Coverage,
}

/// The result of a file, or of one test within it.
pub(crate) struct Verdict {
    /// The file's path as it was given, with `/` on every system.
    pub file: String,
    /// The unit test, if it is not the file itself.
    pub unit: Option<String>,
    /// Why it failed, and the warnings that no annotation expected.
    pub diagnostics: Diagnostics,
    /// Why it did not run to its end, if that was no fault of its own.
    pub skipped: Option<String>,
    /// What happened to the files beside its case.
    pub events: Vec<(Event, PathBuf)>,
    /// What differed, if the test failed and the runner keeps that.
    pub differences: Vec<Difference>,
    /// The lines that it printed.
    pub printed: Vec<String>,
    pub time: Duration,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    Passed,
    Failed,
    Skipped,
}

impl Verdict {
    /// A pass, until something is added to it.
    pub(super) fn new(file: &str, unit: Option<&str>) -> Self {
        Self {
            file: file.to_owned(),
            unit: unit.map(str::to_owned),
            diagnostics: Diagnostics::default(),
            skipped: None,
            events: Vec::new(),
            differences: Vec::new(),
            printed: Vec::new(),
            time: Duration::ZERO,
        }
    }

    pub(super) fn failure(file: &str, error: Diagnostic) -> Self {
        Self { diagnostics: error.into(), ..Self::new(file, None) }
    }

    pub(super) fn skip(file: &str, unit: &str, reason: String) -> Self {
        Self { skipped: Some(reason), ..Self::new(file, Some(unit)) }
    }

    /// Takes over the warnings, events, prints and time of an earlier verdict that passed and will not be shown.
    pub(super) fn absorb(&mut self, earlier: Self) {
        self.diagnostics.extend(earlier.diagnostics);
        self.events.splice(..0, earlier.events);
        self.printed.splice(..0, earlier.printed);
        self.time += earlier.time;
    }

    /// The name that is printed, and that `--filter` searches.
    pub fn name(&self) -> String {
        self.unit.as_ref().map_or_else(|| self.file.clone(), |unit| format!("{}: {unit}", self.file))
    }

    pub fn status(&self) -> Status {
        match self.skipped {
            _ if self.diagnostics.has_errors() => Status::Failed,
            Some(_) => Status::Skipped,
            None => Status::Passed,
        }
    }
}
