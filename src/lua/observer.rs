//! What a tool learns of a run besides its result, and how it stops one. The language server is such a tool.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use super::question::ScriptOption;
use crate::shader::{Constant, Type};
use crate::technique::Technique;

/// How many values of one type a spot keeps.
const MOST_ALIKE: usize = 9;
/// How many values a spot keeps in all.
const MOST_VALUES: usize = 64;
/// How many of the techniques that a file of tests declares are kept.
const MOST_TECHNIQUES: usize = 16;

/// Follows the runs of one entry file.
#[derive(Default)]
pub struct Observer {
    /// Once this is set, the script stops at its next interrupt.
    pub cancelled: Arc<AtomicBool>,
    /// The module whose values are noted, with its links resolved. Without one, no module runs any slower.
    pub watched: Option<PathBuf>,
    notes: Mutex<Notes>,
}

/// What an observer has learnt.
#[derive(Default)]
pub struct Notes {
    /// The files that were read, or looked for and not found, as they were just before that.
    pub files: BTreeMap<PathBuf, Option<Stamp>>,
    /// Whether `@jess/test` was required where no test runner supplies it.
    pub wants_tests: bool,
    /// Whether a technique looked for targets or passes before it had declared a pass, as an extension does.
    pub looks_for_others: bool,
    /// Whether a technique intercepted a target.
    pub intercepts: bool,
    /// The spots of the watched module.
    pub spots: Vec<Spot>,
    /// The distinct values at each spot.
    pub values: Vec<Vec<Seen>>,
    /// Those values with their spots, oldest first, so that they can be forgotten when code is rolled back. One that
    /// is to stay whatever happens has become `None`.
    order: Vec<Option<(usize, Seen)>>,
    /// While a module is watched, each technique as far as it was declared, with its options.
    pub techniques: Vec<(Technique, Vec<ScriptOption>)>,
}

/// What tells one state of a file from the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp(Option<SystemTime>, u64);

impl Stamp {
    /// A missing file has none.
    pub fn of(path: &Path) -> Option<Self> {
        let file = path.metadata().ok().filter(|file| file.is_file())?;
        Some(Self(file.modified().ok(), file.len()))
    }
}

/// A place in the watched module whose values are noted.
#[derive(Clone, Debug)]
pub struct Spot {
    pub kind: SpotKind,
    /// The bytes of the name, expression or loop.
    pub bytes: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpotKind {
    /// The name of a new local or parameter. The statement or header that declares it ends at this byte.
    Declaration(usize),
    /// A variable that is read or assigned to, a field, an element, a call or a parenthesis.
    Value,
    /// Arithmetic or a comparison, whose operator starts at this byte.
    Operator(usize),
    /// The condition of an `if`, `elseif`, `while` or `until`.
    Condition,
    Loop,
}

/// A value at a spot.
#[derive(Clone, Debug, PartialEq)]
pub enum Seen {
    /// A shader value, and the constant that it is, if it is one.
    Shader(Type, Option<Constant>),
    /// A number, boolean or string, as Luau source.
    Plain(String),
    /// A target, image or buffer, by its full name.
    Resource(String),
    /// The fields of a table that hold shader values, sorted by name.
    Fields(Vec<(String, Type)>),
    Other,
}

impl Observer {
    pub fn new(cancelled: Arc<AtomicBool>, watched: Option<PathBuf>) -> Self {
        Self { cancelled, watched, notes: Mutex::default() }
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    pub fn notes(&self) -> MutexGuard<'_, Notes> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Notes {
    pub fn depend_on(&mut self, path: &Path) {
        self.files.entry(path.to_owned()).or_insert_with(|| Stamp::of(path));
    }

    pub(super) fn set_spots(&mut self, spots: &[Spot]) {
        self.spots = spots.to_vec();
        self.values.resize(spots.len(), Vec::new());
    }

    pub(super) fn see(&mut self, spot: usize, value: Seen) {
        let Some(known) = self.values.get_mut(spot) else { return };
        let is_alike = |other: &&Seen| match (other, &value) {
            (Seen::Shader(a, Some(_)), Seen::Shader(b, Some(_))) => a == b,
            (Seen::Plain(_), Seen::Plain(_)) => true,
            _ => false,
        };
        if known.len() < MOST_VALUES && !known.contains(&value) && known.iter().filter(is_alike).count() < MOST_ALIKE {
            known.push(value.clone());
            self.order.push(Some((spot, value)));
        }
    }

    pub(super) fn count_values(&self) -> usize {
        self.order.len()
    }

    /// Forgets all values but the first `count`.
    pub(super) fn truncate_values(&mut self, count: usize) {
        for (spot, value) in self.order.drain(count.min(self.order.len())..).flatten() {
            self.values[spot].retain(|known| *known != value);
        }
    }

    /// Makes sure that the values after the first `count` are never forgotten.
    pub(super) fn keep_values(&mut self, count: usize) {
        self.order.iter_mut().skip(count).for_each(|entry| *entry = None);
    }

    pub(super) fn add_technique(&mut self, technique: &Technique, options: Vec<ScriptOption>) {
        if self.techniques.len() < MOST_TECHNIQUES {
            self.techniques.push((technique.clone(), options));
        }
    }
}
