//! The state that a case's script and its runner share while the case runs.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use mlua::Function;

use super::coverage::Reached;
use super::golden::Goldens;
use super::runner::Runner;
use crate::plan::SceneFeatures;
use crate::source::{Code, Diagnostic, Diagnostics, SourceOrigin};

/// A script's own time limit leaves out building and drawing, so a test that draws without end needs another.
const DRAWING_LIMIT: Duration = Duration::from_secs(300);

pub(super) struct Session {
    pub runner: Runner,
    /// The case's file.
    pub path: PathBuf,
    pub goldens: Goldens,
    /// The images, models and buffers that its techniques have read, or looked for in vain.
    pub files: RefCell<BTreeSet<PathBuf>>,
    /// What each scene file that it has drawn uses.
    pub scene_features: RefCell<BTreeMap<PathBuf, SceneFeatures>>,
    pub reached: RefCell<Reached>,
    /// What this device could not check in the test now running. No annotation expects these.
    pub warnings: RefCell<Diagnostics>,
    /// Why the test now running has ended early, if it has.
    pub stop: RefCell<Option<Stop>>,
    /// False while a top level runs only so that a filter can find its unit tests.
    pub is_selected: Cell<bool>,
    /// Whether the script has called any function of `@jess/test`.
    pub uses_test_module: Cell<bool>,
    /// When the test now running began.
    started: Cell<Instant>,
    /// The unit tests declared so far. It is `None` once the top level has ended.
    units: RefCell<Option<Vec<Unit>>>,
}

/// A test declared with `test.case`.
pub(super) struct Unit {
    pub name: String,
    pub body: Function,
    pub origin: SourceOrigin,
}

/// An end to a test that the script can neither catch nor expect.
pub(super) struct Stop {
    pub cause: Diagnostic,
    /// Whether the test counts as skipped. Otherwise it has failed.
    pub is_skip: bool,
}

impl Session {
    pub fn new(runner: &Runner, path: &Path) -> Self {
        Self {
            runner: runner.clone(),
            path: path.to_owned(),
            goldens: Goldens::new(runner),
            files: RefCell::default(),
            scene_features: RefCell::default(),
            reached: RefCell::default(),
            warnings: RefCell::default(),
            stop: RefCell::new(None),
            is_selected: Cell::new(false),
            uses_test_module: Cell::new(false),
            started: Cell::new(Instant::now()),
            units: RefCell::new(Some(Vec::new())),
        }
    }

    pub fn begin_test(&self, is_selected: bool) {
        self.started.set(Instant::now());
        self.is_selected.set(is_selected);
    }

    /// Runs work that has a limit of its own, and does not count as the test's time.
    pub fn off_the_clock(&self, work: impl FnOnce()) {
        let started = self.started.replace(Instant::now());
        work();
        self.started.update(|paused| started + paused.elapsed());
    }

    pub fn within_time(&self) -> Result<(), Diagnostic> {
        if self.started.get().elapsed() <= DRAWING_LIMIT {
            return Ok(());
        }
        let message = format!("the test ran past its limit of {} s of building and drawing", DRAWING_LIMIT.as_secs());
        Err(Diagnostic::error(Code::TimeLimit, message))
    }

    pub fn add_unit(&self, unit: Unit) -> Result<(), Diagnostic> {
        let mut units = self.units.borrow_mut();
        let Some(units) = units.as_mut() else {
            return Err(Diagnostic::error(Code::BadTest, "test.case cannot be called from within a test"));
        };
        if let Some(first) = units.iter().find(|known| known.name == unit.name) {
            let message = format!("there is already a test named \"{}\"", unit.name);
            let error = Diagnostic::error(Code::DuplicateName, message);
            return Err(error.with_related(first.origin.clone(), "it is declared here"));
        }
        units.push(unit);
        Ok(())
    }

    /// Takes the unit tests. No more can be added afterwards.
    pub fn take_units(&self) -> Vec<Unit> {
        self.units.take().unwrap_or_default()
    }
}
