//! Lets plain Luau that runs for long do so without its markers.
//!
//! Markers make arithmetic about ten times slower, and code that only builds tables has no use for them. So a run
//! watches for a long stretch in which no shader value is made. It then notes which loops and functions are busy, and
//! stops. The script runs again, with those regions quick: compiled almost as they were written. If a quick region
//! turns out to need its markers, for a shader value or for the column of an error, the script runs once more with them.
//!
//! Quick code means what marked code does because of two rules. It runs only while no frame is open and nothing has
//! been merged that it would have to respect (`flow/journal.luau`). And it checks every operand that Luau would use
//! without asking a metamethod, whatever that operand was computed from (`rewrite/regions.rs`).

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use mlua::{Error, Lua, Result};

use super::budget::refuse;
use super::sites::Sites;
use super::state::state;
use crate::source::{Code, Diagnostic, SourceOrigin};

/// How many of Luau's interrupts make a long stretch. Each call and each turn of a loop is one.
pub(super) const STRETCH: u32 = 1 << 20;
/// How many interrupts after such a stretch are watched.
pub(super) const WINDOW: u32 = 1 << 15;
/// How many times a script is run again with more regions quick.
const MOST_ROUNDS: usize = 8;

/// The quick regions of each module, by the byte at which they start.
type Regions = BTreeMap<PathBuf, BTreeSet<usize>>;

/// What the runs of one script have learnt so far.
#[derive(Default)]
pub(crate) struct QuickPlan {
    /// Each round holds the regions of those before it, and more.
    rounds: Vec<Regions>,
    is_settled: bool,
}

impl QuickPlan {
    /// Takes in how a run ended, and gives whether the script must run again. `failure` is where it failed, if it did.
    pub fn revise(&mut self, lua: &Lua, failure: Option<&SourceOrigin>) -> bool {
        let quick = state::<Quick>(lua);
        if let Some(regions) = quick.learnt.take() {
            self.rounds.push(regions);
            self.is_settled = self.rounds.len() == MOST_ROUNDS;
            return true;
        }
        let is_in_quick = |origin: &SourceOrigin| state::<Sites>(lua).is_quick(origin);
        self.is_settled = true;
        (quick.needs_markers.get() || failure.is_some_and(is_in_quick)) && self.rounds.pop().is_some()
    }

    /// Makes a new VM follow the plan. One that is given no plan keeps all its markers.
    pub fn apply(&self, lua: &Lua) {
        let quick = state::<Quick>(lua);
        quick.regions.replace(self.rounds.last().cloned().unwrap_or_default());
        quick.is_learning.set(!self.is_settled);
    }
}

#[derive(Default)]
pub(crate) struct Quick {
    regions: RefCell<Regions>,
    is_learning: Cell<bool>,
    /// The marks of the window so far, without repeats in a row.
    marks: RefCell<Vec<u64>>,
    /// The regions for the next run, if this one was stopped for that.
    learnt: RefCell<Option<Regions>>,
    needs_markers: Cell<bool>,
}

impl Quick {
    pub fn install(lua: &Lua) {
        lua.set_app_data(Rc::<Self>::default());
    }

    pub fn regions_of(&self, module: &Path) -> BTreeSet<usize> {
        self.regions.borrow().get(module).cloned().unwrap_or_default()
    }

    pub fn has_regions(&self) -> bool {
        !self.regions.borrow().is_empty()
    }

    /// Notes the mark at an interrupt. `seen` counts those of the window from 0. At its end, this may stop the run.
    pub(super) fn watch(&self, lua: &Lua, seen: u32) -> Result<()> {
        if !self.is_learning.get() {
            return Ok(());
        }
        let (sites, mut marks) = (state::<Sites>(lua), self.marks.borrow_mut());
        if seen == 0 {
            marks.clear();
        }
        if marks.last() != Some(&sites.mark()) {
            marks.push(sites.mark());
        }
        // Quick code leaves no marks, so with few of them there is little left to gain.
        if seen + 1 < WINDOW || marks.len() < WINDOW as usize / 64 {
            return Ok(());
        }
        let mut regions = self.regions.borrow().clone();
        for (module, start) in BTreeSet::from_iter(marks.drain(..)).into_iter().filter_map(|mark| sites.region(mark)) {
            regions.entry(module).or_default().insert(start);
        }
        if regions == *self.regions.borrow() {
            return Ok(());
        }
        self.learnt.replace(Some(regions));
        Err(run_again(lua))
    }
}

fn run_again(lua: &Lua) -> Error {
    refuse(lua, Diagnostic::error(Code::Superseded, "the script was stopped, to be run again"))
}

/// Stops a run that has quick regions, so that it is made again with their markers.
pub(crate) fn need_markers(lua: &Lua) -> Result<()> {
    let quick = state::<Quick>(lua);
    if !quick.has_regions() {
        return Ok(());
    }
    quick.needs_markers.set(true);
    Err(run_again(lua))
}
