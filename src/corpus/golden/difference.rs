//! Both sides of a failed comparison, kept for a report.

use std::cell::{Cell, RefCell};

use super::format::Format;
use super::stored::Stored;
use crate::corpus::compare::widened;
use crate::gpu::Pixels;

/// A case keeps no more pixels than this. Its later failures are reported in words alone.
const MOST_BYTES: usize = 512 << 20;

pub(crate) struct Difference {
    /// What the result was compared with, such as the path of a golden.
    pub name: String,
    pub sides: Sides,
}

pub(crate) enum Sides {
    Pictures(Pictures),
    Texts { expected: String, actual: String },
}

pub(crate) struct Pictures {
    /// A golden that is missing or damaged has no picture.
    pub expected: Option<Pixels>,
    pub actual: Pixels,
    /// Where the two differ, if they have one size.
    pub highlighted: Option<Pixels>,
}

/// The differences that a case has met.
#[derive(Default)]
pub(crate) struct Differences {
    is_wanted: bool,
    kept: RefCell<Vec<Difference>>,
    bytes: Cell<usize>,
}

impl Differences {
    pub(super) fn new(is_wanted: bool) -> Self {
        Self { is_wanted, ..Self::default() }
    }

    /// Those met since this was last called.
    pub fn take(&self) -> Vec<Difference> {
        self.kept.take()
    }

    pub(super) fn keep_golden_picture(&self, golden: &Stored, actual: &Pixels, highlighted: Option<&Pixels>) {
        // An EXR holds four floats a pixel whatever was drawn, so the two look alike only once they have one format.
        let as_compared = |pixels: &Pixels| match golden.format {
            Format::Exr => widened(pixels, actual.format.is_uint()),
            _ => pixels.clone(),
        };
        self.keep_pictures(&golden.path.to_string_lossy(), || Pictures {
            expected: golden.picture().ok().as_ref().map(as_compared),
            actual: as_compared(actual),
            highlighted: highlighted.cloned(),
        });
    }

    pub(super) fn keep_pictures(&self, name: &str, pictures: impl FnOnce() -> Pictures) {
        if !self.is_wanted || self.bytes.get() > MOST_BYTES {
            return;
        }
        let pictures = pictures();
        let all = pictures.expected.iter().chain([&pictures.actual]).chain(&pictures.highlighted);
        self.bytes.set(self.bytes.get() + all.map(|pixels| pixels.bytes.len()).sum::<usize>());
        self.kept.borrow_mut().push(Difference { name: name.to_owned(), sides: Sides::Pictures(pictures) });
    }

    pub(super) fn keep_texts(&self, golden: &Stored, expected: String, actual: String) {
        if self.is_wanted {
            let name = golden.path.to_string_lossy().into_owned();
            self.kept.borrow_mut().push(Difference { name, sides: Sides::Texts { expected, actual } });
        }
    }
}
