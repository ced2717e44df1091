//! Compares pictures with their goldens.
//!
//! Blessing leaves a golden that passes as it is, so that another driver's rounding is never committed.

use super::failure;
use super::format::Format;
use super::ledger::{Event, Goldens};
use super::stored::{Standing, Stored};
use crate::corpus::compare::{Comparison, ROUNDING, clamped, fits_png, widened};
use crate::gpu::Pixels;
use crate::source::{Code, Diagnostic};

/// The size at which `--add png` draws, unless it is given another.
pub(crate) const DEFAULT_SIZE: [u32; 2] = [256, 144];

const FAILURE_SUFFIXES: [&str; 2] = ["actual.", "diff."];

/// How a picture differs from its golden.
struct Mismatch {
    message: String,
    /// A picture of the differences, if the two have one size.
    highlighted: Option<Pixels>,
}

impl Goldens {
    /// Compares a technique's output with the PNG beside its file. A missing golden is written, so pass one only
    /// if `--add` asks for it.
    pub fn check_output(&self, mut golden: Stored, actual: &Pixels) -> Result<(), Diagnostic> {
        failure::forget(&golden.path, &FAILURE_SUFFIXES);
        if golden.standing == Standing::Missing {
            return self.write(&golden, &golden.format.encode_picture(actual));
        }
        let mismatch = compare(&golden, actual, ROUNDING);
        // No script names this file. So if it differs, only the size that `--add png` gives shows it to be a golden.
        if mismatch.is_none() || actual.size == DEFAULT_SIZE {
            self.adopt_if_asked(&mut golden)?;
        }
        self.conclude(&golden, actual, mismatch)
    }

    /// Compares an image with the golden that `test.golden` names, which is the EXR if a PNG would clamp it.
    pub fn check_image(&self, mut png: Stored, exr: Stored, actual: &Pixels, tolerance: u8) -> Result<(), Diagnostic> {
        failure::forget(&png.path, &FAILURE_SUFFIXES);
        let needs_exr = !fits_png(actual);
        if exr.standing == Standing::Marked || needs_exr && png.standing == Standing::Missing {
            self.ignore_replaced(&png);
            return self.conclude(&exr, actual, compare(&exr, actual, tolerance));
        }
        if needs_exr {
            return self.check_against_narrow(&png, &exr, actual, tolerance);
        }
        let mismatch = compare(&png, actual, tolerance);
        if mismatch.is_none() || png.standing == Standing::Unmarked {
            self.adopt_if_asked(&mut png)?;
        }
        self.conclude(&png, actual, mismatch)
    }

    /// Checks an image that needs an EXR, when its golden is still a PNG. Blessing moves it to the EXR.
    fn check_against_narrow(
        &self,
        png: &Stored,
        exr: &Stored,
        actual: &Pixels,
        tolerance: u8,
    ) -> Result<(), Diagnostic> {
        // A marked PNG held all of its picture. An unmarked one was clamped, so it can only be compared that way.
        let was_clamped = png.standing != Standing::Marked;
        let mismatch = compare(png, &if was_clamped { clamped(actual) } else { actual.clone() }, tolerance);
        if self.bless && !self.is_settled(png) && (was_clamped || mismatch.is_some()) {
            self.write(exr, &Format::Exr.encode_picture(actual))?;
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
    fn conclude(&self, golden: &Stored, actual: &Pixels, mismatch: Option<Mismatch>) -> Result<(), Diagnostic> {
        let Some(Mismatch { message, highlighted }) = mismatch else {
            self.settle(golden);
            return Ok(());
        };
        if self.may_bless(golden) {
            return self.write(golden, &golden.format.encode_picture(actual));
        }
        self.differences.keep_golden_picture(golden, actual, highlighted.as_ref());
        let pictures = std::iter::once(actual).chain(&highlighted);
        let saved = failure::save(&golden.path, FAILURE_SUFFIXES.into_iter().zip(pictures));
        Err(Diagnostic::error(Code::Golden, message).with_help(format!("{saved}; {}", self.advice(golden))))
    }
}

fn compare(golden: &Stored, actual: &Pixels, tolerance: u8) -> Option<Mismatch> {
    let name = golden.path.display();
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
            let comparison = Comparison::new(&expected, &actual, tolerance);
            let message = format!("the picture differs from {name} {}", comparison.mismatch()?);
            return Some(Mismatch { message, highlighted: Some(comparison.highlighted()) });
        }
    };
    Some(Mismatch { message, highlighted: None })
}
