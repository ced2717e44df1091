//! Compares pictures with their goldens.
//!
//! Blessing leaves a golden that passes as it is, so that another driver's rounding is never committed.

use super::adapter::Adapter;
use super::failure;
use super::format::Format;
use super::ledger::{Event, Goldens};
use super::stored::{Standing, Stored};
use crate::corpus::compare::{Comparison, clamped, fits_png, widened};
use crate::gpu::Pixels;
use crate::source::{Code, Diagnostic, ReadScope};

/// The size at which `--add png` draws, unless it is given another.
pub(crate) const DEFAULT_SIZE: [u32; 2] = [256, 144];

pub(super) const FAILURE_SUFFIXES: [&str; 2] = ["actual.", "diff."];

/// A picture to compare with a golden.
#[derive(Clone, Copy)]
pub(crate) struct Drawn<'a> {
    pub pixels: &'a Pixels,
    pub adapter: &'a Adapter,
    /// How many steps any channel may be off.
    pub tolerance: u8,
}

impl Drawn<'_> {
    fn encoded(&self, format: Format) -> Vec<u8> {
        format.encode_stamped(self.pixels, Some(&self.adapter.stamp))
    }
}

/// How a picture differs from its golden.
pub(super) struct Mismatch {
    message: String,
    /// A picture of the differences, if the two have one size.
    highlighted: Option<Pixels>,
}

impl Goldens {
    /// Compares a technique's output with the PNG beside its file. A missing golden is written, so pass one only
    /// if `--add` asks for it.
    pub fn check_output(&self, golden: Stored, actual: &Drawn, scope: &ReadScope) -> Result<(), Diagnostic> {
        let [mut golden] = self.choose_family([golden], actual, scope)?;
        if golden.standing == Standing::Missing {
            return self.write(&golden, &actual.encoded(golden.format));
        }
        let mismatch = compare(&golden, actual);
        // No script names this file. So if it differs, only the size that `--add png` gives shows it to be a golden.
        if mismatch.is_none() || actual.pixels.size == DEFAULT_SIZE {
            self.adopt_if_asked(&mut golden)?;
        }
        self.conclude(&golden, actual, mismatch)
    }

    /// Compares an image with the golden that `test.golden` names, which is the EXR if a PNG would clamp it.
    pub fn check_image(&self, png: Stored, exr: Stored, actual: &Drawn, scope: &ReadScope) -> Result<(), Diagnostic> {
        let [mut png, exr] = self.choose_family([png, exr], actual, scope)?;
        let needs_exr = !fits_png(actual.pixels);
        if exr.standing == Standing::Marked || needs_exr && png.standing == Standing::Missing {
            self.ignore_replaced(&png);
            return self.conclude(&exr, actual, compare(&exr, actual));
        }
        if needs_exr {
            return self.check_against_narrow(&png, &exr, actual);
        }
        let mismatch = compare(&png, actual);
        if mismatch.is_none() || png.standing == Standing::Unmarked {
            self.adopt_if_asked(&mut png)?;
        }
        self.conclude(&png, actual, mismatch)
    }

    /// Checks an image that needs an EXR, when its golden is still a PNG. Blessing moves it to the EXR.
    fn check_against_narrow(&self, png: &Stored, exr: &Stored, actual: &Drawn) -> Result<(), Diagnostic> {
        // A marked PNG held all of its picture. An unmarked one was clamped, so it can only be compared that way.
        let was_clamped = png.standing != Standing::Marked;
        let pixels = if was_clamped { &clamped(actual.pixels) } else { actual.pixels };
        let mismatch = compare(png, &Drawn { pixels, ..*actual });
        if self.bless && !self.is_settled(png) && (was_clamped || mismatch.is_some()) {
            self.write(exr, &actual.encoded(Format::Exr))?;
            if png.remove() {
                self.record(Event::Removed, png);
            } else {
                self.ignore_replaced(png);
            }
            return Ok(());
        }
        if was_clamped {
            let message = format!("{} cannot show a change above 1 or below 0", png.path.display());
            let help = format!("run again with --bless, which keeps this golden as {}", exr.path.display());
            self.warnings.borrow_mut().push(Diagnostic::warning(Code::Golden, message).with_help(help));
        }
        self.conclude(png, actual, mismatch)
    }

    fn ignore_replaced(&self, png: &Stored) {
        if png.standing != Standing::Missing {
            self.record(Event::Ignored("the golden is the EXR of that name"), png);
        }
    }

    /// Passes, blesses, or fails and leaves pictures to look at.
    fn conclude(&self, golden: &Stored, actual: &Drawn, mismatch: Option<Mismatch>) -> Result<(), Diagnostic> {
        let Some(Mismatch { message, highlighted }) = mismatch else {
            self.settle(golden);
            return Ok(());
        };
        if self.may_bless(golden) {
            return self.write(golden, &actual.encoded(golden.format));
        }
        self.differences.keep_golden_picture(golden, actual.pixels, highlighted.as_ref());
        let pictures = std::iter::once(actual.pixels).chain(&highlighted);
        let saved = failure::save(&golden.path, FAILURE_SUFFIXES.into_iter().zip(pictures));
        let mut help = format!("{saved}; {}", self.advice(golden));
        let other_family = golden.stamp().filter(|stamp| !actual.adapter.is_family_of(stamp));
        if let Some(stamp) = other_family.filter(|_| highlighted.is_some()) {
            let family = actual.adapter.family;
            help += &format!(
                ". Another adapter drew the golden ({stamp}). If only that explains it, --bless-family keeps a second \
                 golden for {family}"
            );
        }
        Err(Diagnostic::error(Code::Golden, message).with_help(help))
    }
}

/// The adapter and driver that drew a golden are held to it more closely than any other.
pub(super) fn compare(golden: &Stored, drawn: &Drawn) -> Option<Mismatch> {
    let (name, actual) = (golden.path.display(), drawn.pixels);
    let message = match golden.picture() {
        _ if golden.standing == Standing::Missing => format!("there is no golden {name} yet"),
        Err(error) => error.message,
        Ok(expected) if expected.size != actual.size => {
            let [actual, expected] = [actual.size, expected.size].map(|[width, height]| format!("{width}x{height}"));
            format!("the picture is {actual}, but {name} is {expected}")
        }
        Ok(expected) => {
            let [expected, actual] = match golden.format {
                Format::Exr => [&expected, actual].map(|pixels| widened(pixels, actual.format.is_uint())),
                _ => [expected, actual.clone()],
            };
            let comparison = Comparison::new(&expected, &actual, drawn.tolerance);
            let message = format!("the picture differs from {name} {}", comparison.mismatch()?);
            if golden.stamp().as_ref() != Some(&drawn.adapter.stamp) && comparison.is_explained_by_drivers() {
                return None;
            }
            return Some(Mismatch { message, highlighted: Some(comparison.highlighted()) });
        }
    };
    Some(Mismatch { message, highlighted: None })
}
