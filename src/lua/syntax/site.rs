//! What the rewrite learns about a module, for use while it runs.

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};

use super::position::Position;

/// A call, operator, index or loop in a module.
#[derive(Debug)]
pub(crate) struct Site {
    pub position: Position,
    /// The bytes of the whole operation.
    pub extent: Range<usize>,
    /// The lines on which Luau may report a failure of this operation.
    pub lines: RangeInclusive<u32>,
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
