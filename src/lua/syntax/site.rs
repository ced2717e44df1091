//! What the rewrite learns about a module, for use while it runs.

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use super::position::Position;

/// A call, operator, index or loop in a module.
#[derive(Debug)]
pub(crate) struct Site {
    pub position: Position,
    /// The bytes of the whole operation.
    pub extent: Range<usize>,
    /// The lines on which Luau may report a failure of this operation.
    pub lines: RangeInclusive<u32>,
    /// The variable or field that takes its result.
    pub variable: Option<Arc<str>>,
    /// The index of the innermost region that holds it.
    pub region: Option<usize>,
}

/// A function, or a loop that is in no other loop of its function.
pub(crate) struct Region {
    /// The byte at which it starts.
    pub start: usize,
    pub lines: RangeInclusive<u32>,
    /// Whether it has been compiled without its markers.
    pub is_quick: bool,
}

/// A module's variables, for explaining a misspelt one.
#[derive(Default)]
pub(crate) struct Variables {
    pub locals: BTreeSet<String>,
    pub global_reads: Vec<GlobalRead>,
}

/// A place where a module reads a global.
pub(crate) struct GlobalRead {
    pub name: String,
    /// The byte at which it is read.
    pub at: usize,
    /// The index of the function that reads it.
    pub function: u32,
}
