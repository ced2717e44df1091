//! Both sides of a failed comparison, kept for a report.

use std::cell::{Cell, RefCell};

use super::format::Format;
use super::stored::Stored;
use super::views::{Png, View, views};
use crate::corpus::compare::widened;
use crate::gpu::Pixels;

/// Once a case has kept this many bytes of PNG, it keeps no more pictures.
const MOST_BYTES: usize = 128 << 20;

pub(crate) struct Difference {
    /// What the result was compared with, such as the path of a golden.
    pub name: String,
    pub sides: Sides,
}

pub(crate) enum Sides {
    Pictures(Pictures),
    Texts {
        expected: String,
        actual: String,
    },
    /// Pictures that there was no room to keep.
    Dropped,
}

pub(crate) struct Pictures {
    /// There is at least one.
    pub views: Vec<View>,
    /// Where the two differ, if they have one size.
    pub highlighted: Option<Png>,
}

impl Pictures {
    /// The size of all its PNGs.
    pub fn bytes(&self) -> usize {
        let viewed = self.views.iter().flat_map(|view| view.expected.iter().chain([&view.actual]));
        viewed.chain(&self.highlighted).map(|png| png.bytes.len()).sum()
    }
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
        if !self.is_wanted {
            return;
        }
        // An EXR holds four floats a pixel whatever was drawn, so the two look alike only once they have one format.
        let as_compared = |pixels: &Pixels| match golden.format {
            Format::Exr => widened(pixels, actual.format.is_uint()),
            _ => pixels.clone(),
        };
        let expected = golden.picture().ok().as_ref().map(as_compared);
        self.keep_pictures(&golden.path.to_string_lossy(), expected.as_ref(), &as_compared(actual), highlighted);
    }

    pub(super) fn keep_pictures(
        &self,
        name: &str,
        expected: Option<&Pixels>,
        actual: &Pixels,
        highlighted: Option<&Pixels>,
    ) {
        self.keep(name, || {
            if self.bytes.get() > MOST_BYTES {
                return Sides::Dropped;
            }
            let pictures = Pictures { views: views(expected, actual), highlighted: highlighted.map(Png::new) };
            self.bytes.set(self.bytes.get() + pictures.bytes());
            Sides::Pictures(pictures)
        });
    }

    pub(super) fn keep_texts(&self, golden: &Stored, expected: String, actual: String) {
        self.keep(&golden.path.to_string_lossy(), || Sides::Texts { expected, actual });
    }

    fn keep(&self, name: &str, sides: impl FnOnce() -> Sides) {
        if self.is_wanted {
            self.kept.borrow_mut().push(Difference { name: name.to_owned(), sides: sides() });
        }
    }
}
