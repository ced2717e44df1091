//! The files beside a case: goldens, and the pictures that a failure leaves.

use std::cell::RefCell;
use std::fs;
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};

use image::{ImageFormat, ImageReader, RgbaImage};
use similar::TextDiff;

use super::compare::{Comparison, ROUNDING};
use crate::inspect::write_atomically;
use crate::source::{Code, Diagnostic};

const DIFF_LINES_SHOWN: usize = 40;
const BLESS: &str = "if the change is meant, run again with --bless";

/// A kind of golden that a technique or a program may have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Golden {
    /// What `jess wgsl` prints.
    Wgsl,
    /// What `jess graph` prints.
    Graph,
    /// The first frame on the built-in scene.
    Png,
}

impl Golden {
    pub const ALL: [Self; 3] = [Self::Wgsl, Self::Graph, Self::Png];

    pub fn extension(self) -> &'static str {
        match self {
            Self::Wgsl => "wgsl",
            Self::Graph => "graph",
            Self::Png => "png",
        }
    }
}

/// Compares with goldens, or writes them.
#[derive(Default)]
pub(super) struct Goldens {
    /// The files written since this was last taken.
    pub written: RefCell<Vec<PathBuf>>,
}

impl Goldens {
    /// Line endings, a byte-order mark and blank lines at the end do not count.
    pub fn check_text(&self, path: &Path, actual: &str, bless: bool) -> Result<(), Diagnostic> {
        let normal = |text: &str| text.trim_end().replace("\r\n", "\n") + "\n";
        let expected = fs::read(path).map(|bytes| normal(&encoding_rs::UTF_8.decode(&bytes).0));
        let actual = normal(actual);
        match expected {
            Ok(expected) if expected == actual => Ok(()),
            _ if bless => self.write(path, actual.as_bytes()),
            Ok(expected) => {
                let help = format!("{BLESS}\n{}", difference(&expected, &actual));
                Err(Diagnostic::error(Code::Golden, format!("the output differs from {}", path.display()))
                    .with_help(help))
            }
            Err(error) => Err(Diagnostic::error(Code::CannotRead, format!("cannot read {}: {error}", path.display()))),
        }
    }

    /// Blessing leaves a golden that already passes as it is, so that another driver's rounding is never committed.
    pub fn check_picture(&self, path: &Path, actual: &RgbaImage, tolerance: u8, bless: bool) -> Result<(), Diagnostic> {
        let [actual_path, diff_path] = ["actual.png", "diff.png"].map(|suffix| path.with_extension(suffix));
        remove_stale([&actual_path, &diff_path]);
        let (name, expected) = (path.display(), read_picture(path));
        let mut highlighted = None;
        let message = match &expected {
            Ok(expected) if expected.dimensions() == actual.dimensions() => {
                let comparison = Comparison::new(expected, actual, tolerance);
                let Some(mismatch) = comparison.mismatch() else { return Ok(()) };
                highlighted = Some(comparison.highlighted());
                format!("the picture differs from {name} {mismatch}")
            }
            Ok(expected) => format!("the picture is {}, but {name} is {}", size_text(actual), size_text(expected)),
            Err(_) if !path.exists() => format!("there is no golden {name} yet"),
            Err(error) => format!("cannot read {name}: {error}"),
        };
        if bless {
            return self.write(path, &encode(actual));
        }
        write_atomically(&actual_path, &encode(actual))?;
        let help = match highlighted {
            Some(highlighted) => {
                write_atomically(&diff_path, &encode(&highlighted))?;
                format!("see {} and {}; {BLESS}", actual_path.display(), diff_path.display())
            }
            None => format!("see {}; to make that the golden, run again with --bless", actual_path.display()),
        };
        Err(Diagnostic::error(Code::Golden, message).with_help(help))
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
        write_atomically(path, bytes)?;
        self.written.borrow_mut().push(path.to_owned());
        Ok(())
    }
}

/// Holds an optimised picture to the plain one. A failure leaves both beside `case`.
pub(super) fn check_against_plain(case: &Path, optimized: &RgbaImage, plain: &RgbaImage) -> Result<(), Diagnostic> {
    let comparison = Comparison::new(plain, optimized, ROUNDING);
    let Some(mismatch) = comparison.mismatch() else { return Ok(()) };
    let paths = plain_paths(case);
    for (path, picture) in paths.iter().zip([optimized, plain, &comparison.highlighted()]) {
        write_atomically(path, &encode(picture))?;
    }
    let [optimized, plain, diff] = paths.each_ref().map(|path| path.display());
    Err(Diagnostic::error(Code::Internal, format!("the picture differs from the one that --plain draws {mismatch}"))
        .with_help(format!(
            "see {optimized}, {plain} and {diff}. Unless the picture depends on the order of threads or on \
         contents that a pass discards, this is a bug in jess"
        )))
}

/// Removes what [`check_against_plain`] left in an earlier run.
pub(super) fn forget_plain_failure(case: &Path) {
    remove_stale(&plain_paths(case));
}

fn plain_paths(case: &Path) -> [PathBuf; 3] {
    ["optimized.actual.png", "plain.actual.png", "plain.diff.png"].map(|suffix| case.with_extension(suffix))
}

/// A stale picture that cannot be removed misleads a little, but fails no test.
fn remove_stale<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) {
    paths.into_iter().for_each(|path| drop(fs::remove_file(path)));
}

fn read_picture(path: &Path) -> io::Result<RgbaImage> {
    Ok(ImageReader::open(path)?.decode().map_err(io::Error::other)?.into_rgba8())
}

fn encode(picture: &RgbaImage) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    picture.write_to(&mut bytes, ImageFormat::Png).expect("any RGBA picture fits a PNG in memory");
    bytes.into_inner()
}

fn size_text(picture: &RgbaImage) -> String {
    format!("{}x{}", picture.width(), picture.height())
}

fn difference(expected: &str, actual: &str) -> String {
    let diff = TextDiff::from_lines(expected, actual).unified_diff().context_radius(2).to_string();
    let mut lines: Vec<_> = diff.lines().map(str::to_owned).collect();
    if lines.len() > DIFF_LINES_SHOWN {
        let hidden = lines.drain(DIFF_LINES_SHOWN..).count();
        lines.push(format!("({hidden} more lines)"));
    }
    lines.join("\n")
}

/// No script can make the two pictures differ while the optimiser is right.
#[cfg(test)]
#[test]
fn a_picture_that_differs_from_the_plain_one_fails_and_leaves_both() {
    let folder = tempfile::tempdir().unwrap();
    let case = folder.path().join("glow.jsl");
    let [optimized, plain] = [9, 0].map(|red| RgbaImage::from_pixel(4, 4, image::Rgba([red, 0, 0, 255])));
    assert!(check_against_plain(&case, &plain, &plain).is_ok());

    let error = check_against_plain(&case, &optimized, &plain).unwrap_err();
    assert!(error.message.contains("--plain draws in 16 of 16 pixels"), "{error}");
    let [first, second, _] = plain_paths(&case).map(|path| read_picture(&path).unwrap());
    assert!(first == optimized && second == plain);
    forget_plain_failure(&case);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}
