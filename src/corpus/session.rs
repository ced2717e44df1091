//! What a case's script and its runner both see.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use mlua::Function;

use super::Runner;
use super::golden::Goldens;
use crate::source::{Code, Diagnostic, SourceOrigin};

/// Building and drawing are off a script's clock, so a test that draws without end needs a limit of its own.
const DRAWING_LIMIT: Duration = Duration::from_secs(300);

pub(super) struct Session {
    pub runner: Runner,
    pub path: PathBuf,
    pub goldens: Goldens,
    /// Why the test now running has been skipped.
    pub skipped: RefCell<Option<String>>,
    /// Whether that skip is a failure, as one for want of a GPU may be.
    pub skip_fails: Cell<bool>,
    /// False while a top level runs only so that a filter can find its unit tests.
    pub is_selected: Cell<bool>,
    started: Cell<Instant>,
    /// `None` once the top level has ended.
    units: RefCell<Option<Vec<Unit>>>,
}

pub(super) struct Unit {
    pub name: String,
    pub body: Function,
    pub origin: SourceOrigin,
}

impl Session {
    pub fn new(runner: &Runner, path: &Path) -> Self {
        let (goldens, skipped, skip_fails, is_selected) = Default::default();
        let (started, units) = (Cell::new(Instant::now()), RefCell::new(Some(Vec::new())));
        Self {
            runner: runner.clone(),
            path: path.to_owned(),
            goldens,
            skipped,
            skip_fails,
            is_selected,
            started,
            units,
        }
    }

    pub fn restart(&self, is_selected: bool) {
        self.started.set(Instant::now());
        self.is_selected.set(is_selected);
    }

    pub fn within_time(&self) -> Result<(), Diagnostic> {
        if self.started.get().elapsed() <= DRAWING_LIMIT {
            return Ok(());
        }
        Err(Diagnostic::error(
            Code::SizeLimit,
            format!("the test ran past its limit of {} s of building and drawing", DRAWING_LIMIT.as_secs()),
        ))
    }

    pub fn add_unit(&self, unit: Unit) -> Result<(), Diagnostic> {
        let mut units = self.units.borrow_mut();
        let units = units
            .as_mut()
            .ok_or_else(|| Diagnostic::error(Code::BadTest, "test.case cannot be called from within a test"))?;
        if let Some(first) = units.iter().find(|known| known.name == unit.name) {
            let error =
                Diagnostic::error(Code::DuplicateName, format!("there is already a test named \"{}\"", unit.name));
            return Err(error.with_related(first.origin.clone(), "it is declared here"));
        }
        units.push(unit);
        Ok(())
    }

    /// The unit tests, after which no more can be added.
    pub fn close(&self) -> Vec<Unit> {
        self.units.take().unwrap_or_default()
    }
}
