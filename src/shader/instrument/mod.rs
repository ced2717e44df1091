//! Copies of a program that also report what they compute, for the probe and for tests.
//!
//! Each reports through a buffer of [`element`]s. A store out of range does nothing, so a report
//! that is not wanted goes to [`NOWHERE`], and no control flow is added that could change which
//! derivatives are legal.

mod assertions;
mod finite;
mod reached;
#[cfg(feature = "cli")]
mod referee;
mod replay;
mod values;

pub(crate) use assertions::{AssertionWatch, LINE, line_value};
pub(crate) use finite::{Cause, FiniteWatch};
pub(crate) use reached::ReachWatch;
#[cfg(feature = "cli")]
pub(crate) use referee::{Referee, comparison_symbol};
pub(crate) use values::{Record, Recorded, ValueWatch, picture, pixel_parameter};

use super::{Element, Type};

/// An index past the end of any buffer, even with an offset added.
const NOWHERE: u32 = 1 << 30;

/// The fields of an element.
const TALLY: usize = 0;
const WORDS: usize = 1;

/// What the report's buffer holds.
pub(crate) fn element() -> Element {
    Element::structure([("tally".into(), Type::UINT), ("words".into(), Type::VEC4U)])
        .expect("a buffer can hold both fields")
}

/// A report, read back.
pub(crate) struct Report<'a>(pub &'a [u8]);

impl Report<'_> {
    fn word(&self, position: usize) -> u32 {
        self.0.as_chunks().0.get(position).copied().map_or(0, u32::from_le_bytes)
    }

    fn tally(&self, index: u32) -> u32 {
        self.word(index as usize * 8)
    }

    /// The words of the elements from `index` on.
    fn words(&self, index: u32) -> impl Iterator<Item = u32> {
        (index as usize..).flat_map(move |index| (4..8).map(move |word| self.word(index * 8 + word)))
    }
}
