//! What a case may do to its goldens, and the record of what it did.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::difference::Differences;
use super::format::Format;
use super::stored::{Standing, Stored};
use crate::corpus::runner::Runner;
use crate::source::{Diagnostic, Diagnostics, ReadScope};

/// What happened to a file beside a case.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Event {
    Wrote,
    Adopted,
    Removed,
    /// It has a golden's name, but was not compared, for this reason.
    Ignored(&'static str),
}

/// The goldens of one case.
#[derive(Default)]
pub(crate) struct Goldens {
    pub(super) bless: bool,
    pub(super) blesses_family: bool,
    adopt: bool,
    /// What has happened since this was last taken.
    pub events: RefCell<Vec<(Event, PathBuf)>>,
    /// Warnings about the files themselves. They are kept apart from the script's, so no annotation has to expect them.
    pub warnings: RefCell<Diagnostics>,
    pub differences: Differences,
    /// Every path at which the case has looked for a golden, whether or not one was there.
    pub looked_at: RefCell<BTreeSet<PathBuf>>,
    /// The goldens that have passed or been written in this run. Blessing one of them again would break the test
    /// that it has just served, and the run would pass although the next cannot.
    settled: RefCell<BTreeSet<PathBuf>>,
}

impl Goldens {
    pub fn new(&Runner { bless, blesses_family, adopt, keeps_differences, .. }: &Runner) -> Self {
        Self { bless, blesses_family, adopt, differences: Differences::new(keeps_differences), ..Self::default() }
    }

    /// [`Stored::read`] for a golden. The file then counts as used, and saving it runs a watched case again.
    pub fn read(&self, case: &Path, suffix: &str, format: Format, scope: &ReadScope) -> Result<Stored, Diagnostic> {
        self.looked_at.borrow_mut().insert(Stored::path(case, suffix, format));
        Stored::read(case, suffix, format, scope)
    }

    pub fn record(&self, event: Event, file: &Stored) {
        self.events.borrow_mut().push((event, file.path.clone()));
    }

    pub(super) fn may_bless(&self, golden: &Stored) -> bool {
        self.bless && golden.is_replaceable() && !self.is_settled(golden)
    }

    pub(super) fn write(&self, golden: &Stored, bytes: &[u8]) -> Result<(), Diagnostic> {
        golden.replace(bytes)?;
        self.record(Event::Wrote, golden);
        self.settle(golden);
        Ok(())
    }

    pub(super) fn settle(&self, golden: &Stored) {
        self.settled.borrow_mut().insert(golden.path.clone());
    }

    /// Marks a file that the caller has found to be a golden, if `--adopt` was given.
    pub(super) fn adopt_if_asked(&self, golden: &mut Stored) -> Result<(), Diagnostic> {
        if self.adopt && !golden.is_link && golden.standing != Standing::Marked {
            golden.mark()?;
            self.record(Event::Adopted, golden);
        }
        Ok(())
    }

    /// What the user can do about a golden that differs.
    pub(super) fn advice(&self, golden: &Stored) -> String {
        let name = golden.path.display();
        match golden.standing {
            _ if self.is_settled(golden) => format!("{name} matches an earlier picture, so give this one another name"),
            _ if golden.is_link => format!("{name} is a link, and --bless follows none"),
            Standing::Missing => "to make the golden, run again with --bless".into(),
            Standing::Marked => "if the change is meant, run again with --bless".into(),
            Standing::Unmarked => format!(
                "--bless leaves {name} alone, since jess test has not marked it. If it is a golden from an earlier \
                 release, run again with --adopt, or delete it and make it anew. If it is your own file, rename it"
            ),
            Standing::Foreign => format!("--bless leaves {name} alone, since jess test did not write it"),
        }
    }

    pub(super) fn is_settled(&self, golden: &Stored) -> bool {
        self.settled.borrow().contains(&golden.path)
    }
}
