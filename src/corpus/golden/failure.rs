//! The pictures that a failed comparison leaves for the user to look at, until the next run removes them.

use std::path::Path;

use super::format::Format;
use super::ledger::Goldens;
use super::stored::Stored;
use crate::corpus::compare::{Comparison, ROUNDING, fits_png};
use crate::gpu::Pixels;
use crate::source::{Code, Diagnostic, ReadScope};

/// The ends of the names of the optimised picture, the plain one and their difference.
const PLAIN_SUFFIXES: [&str; 3] = ["optimized.actual.", "plain.actual.", "plain.diff."];

/// Saves pictures beside a file, each under its suffix, and says in words where they are. A picture that
/// cannot be saved is only mentioned, so that the failure itself is still what gets reported.
pub(super) fn save<'a>(beside: &Path, pictures: impl IntoIterator<Item = (&'a str, &'a Pixels)>) -> String {
    let (mut saved, mut refusals) = (Vec::new(), Vec::new());
    for (suffix, pixels) in pictures {
        let format = if fits_png(pixels) { Format::Png } else { Format::Exr };
        let write = |file: Stored| file.replace(&format.encode_picture(pixels)).map(|()| file.path);
        match find(beside, suffix, format).and_then(write) {
            Ok(path) => saved.push(path.display().to_string()),
            Err(error) => refusals.push(error.message),
        }
    }
    let see = (!saved.is_empty()).then(|| format!("see {}", saved.join(" and ")));
    see.into_iter().chain(refusals).collect::<Vec<_>>().join("; ")
}

/// Removes what [`save`] left in an earlier run. A picture that cannot be removed fails no test.
pub(super) fn forget(beside: &Path, suffixes: &[&str]) {
    for suffix in suffixes {
        for file in [Format::Png, Format::Exr].map(|format| find(beside, suffix, format)).iter().flatten() {
            file.remove();
        }
    }
}

/// Whether a file has a name that [`save`] gives.
pub(crate) fn is_failure_picture(file: &Path) -> bool {
    let kind = Path::new(file.file_stem().unwrap_or_default()).extension().unwrap_or_default();
    let extension = file.extension().unwrap_or_default();
    (kind == "actual" || kind == "diff") && (extension == "png" || extension == "exr")
}

/// The scope decides only which message a link gets, since no link is ever written or removed.
fn find(beside: &Path, suffix: &str, format: Format) -> Result<Stored, Diagnostic> {
    let mut scope = ReadScope::default();
    scope.allow_project_of(beside);
    Stored::read(beside, suffix, format, &scope)
}

impl Goldens {
    /// Compares an optimised picture with the plain one. A failure leaves both beside `case`.
    pub fn check_against_plain(&self, case: &Path, optimized: &Pixels, plain: &Pixels) -> Result<(), Diagnostic> {
        let comparison = Comparison::new(plain, optimized, ROUNDING);
        let Some(mismatch) = comparison.mismatch() else { return Ok(()) };
        let highlighted = comparison.highlighted();
        let saved = save(case, PLAIN_SUFFIXES.into_iter().zip([optimized, plain, &highlighted]));
        self.differences.keep_pictures("the picture that --plain draws", Some(plain), optimized, Some(&highlighted));
        let message = format!("the picture differs from the one that --plain draws {mismatch}");
        Err(Diagnostic::error(Code::TestFailed, message).with_help(format!(
            "{saved}. Unless the picture depends on the order of threads or on contents that a pass discards, \
             this is a bug in jess"
        )))
    }
}

/// Removes what [`Goldens::check_against_plain`] left in an earlier run.
pub(crate) fn forget_plain_failure(case: &Path) {
    forget(case, &PLAIN_SUFFIXES);
}

/// This is no integration test because no script can make the two pictures differ while the optimiser is right.
#[cfg(test)]
#[test]
fn a_picture_that_differs_from_the_plain_one_fails_and_leaves_both() {
    let folder = tempfile::tempdir().unwrap();
    let case = folder.path().join("glow.jsl");
    let format = crate::render::TargetFormat::Rgba8UnormSrgb;
    let [optimized, plain] = [9, 0].map(|red| Pixels { size: [4, 4], format, bytes: [red, 0, 0, 255].repeat(16) });
    let goldens = Goldens::new(&crate::corpus::Runner { keeps_differences: true, ..Default::default() });
    assert!(goldens.check_against_plain(&case, &plain, &plain).is_ok());

    let error = goldens.check_against_plain(&case, &optimized, &plain).unwrap_err();
    assert!(error.message.contains("--plain draws in 16 of 16 pixels"), "{error}");
    let [first, second, _] = PLAIN_SUFFIXES.map(|suffix| find(&case, suffix, Format::Png).unwrap().picture().unwrap());
    assert!(first == optimized && second == plain);
    assert_eq!(goldens.differences.take().len(), 1);
    forget_plain_failure(&case);
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
}
