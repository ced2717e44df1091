//! A file beside a case, and whether `jess test` may replace it. Every write and removal goes through here.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::format::Format;
use crate::gpu::Pixels;
use crate::inspect::write_atomically;
use crate::source::{Code, Diagnostic, ReadScope};

/// A larger file is not read, and counts as the user's own.
const LARGEST_BYTES: u64 = 256 << 20;

/// What lies at a path where a golden could.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Standing {
    Missing,
    /// `jess test` wrote it.
    Marked,
    /// It has no mark, but has the form of a golden from before there were marks.
    Unmarked,
    /// It is the user's own, such as a texture or a hand-written shader.
    Foreign,
}

pub(crate) struct Stored {
    pub path: PathBuf,
    pub format: Format,
    /// For a link, this describes the file that it leads to.
    pub standing: Standing,
    pub is_link: bool,
    bytes: Vec<u8>,
}

impl Stored {
    /// Reads the file beside `case` whose name ends in `suffix` and the format's extension, such as `glow.half.png`.
    /// A link is read through only if it stays within `scope`, since a failure shows what it read.
    pub(super) fn read(case: &Path, suffix: &str, format: Format, scope: &ReadScope) -> Result<Self, Diagnostic> {
        let path = Self::path(case, suffix, format);
        let is_link = path.is_symlink();
        if is_link {
            scope.check(&path)?;
        }
        let (standing, bytes) = match contents(&path) {
            Ok(Some(bytes)) if format.is_marked(&bytes) => (Standing::Marked, bytes),
            Ok(Some(bytes)) if format.could_be_unmarked_golden(&bytes) => (Standing::Unmarked, bytes),
            Ok(bytes) => (Standing::Foreign, bytes.unwrap_or_default()),
            Err(error) if error.kind() == ErrorKind::NotFound && !is_link => (Standing::Missing, Vec::new()),
            Err(error) => return Err(unreadable(&path, error)),
        };
        Ok(Self { path, format, standing, is_link, bytes })
    }

    pub(super) fn path(case: &Path, suffix: &str, format: Format) -> PathBuf {
        case.with_extension(format!("{suffix}{}", format.extension()))
    }

    pub fn picture(&self) -> Result<Pixels, Diagnostic> {
        self.format.decode_picture(&self.bytes).map_err(|error| unreadable(&self.path, error))
    }

    /// What drew the picture, if it says.
    pub(super) fn stamp(&self) -> Option<String> {
        self.format.decode_stamp(&self.bytes)
    }

    pub(super) fn text(&self) -> String {
        self.format.decode_text(&self.bytes)
    }

    pub(super) fn is_replaceable(&self) -> bool {
        !self.is_link && matches!(self.standing, Standing::Missing | Standing::Marked)
    }

    /// Writes the file, unless that would destroy something of the user's.
    pub(super) fn replace(&self, bytes: &[u8]) -> Result<(), Diagnostic> {
        if self.is_replaceable() {
            return write_atomically(&self.path, bytes);
        }
        let reason = if self.is_link { "it is a link" } else { "jess test has not marked it as its own" };
        Err(Diagnostic::error(Code::WouldOverwrite, format!("cannot replace {}: {reason}", self.path.display())))
    }

    /// Adds the mark, and keeps the text or the pixels.
    pub(super) fn mark(&mut self) -> Result<(), Diagnostic> {
        let bytes = match self.format {
            Format::Wgsl | Format::Graph => self.format.encode_text(&self.text()),
            Format::Png | Format::Exr => self.format.encode_picture(&self.picture()?),
        };
        self.standing = Standing::Marked;
        self.replace(&bytes)
    }

    /// Removes the file if `jess test` wrote it, and says whether it is gone.
    pub(super) fn remove(&self) -> bool {
        self.is_replaceable() && self.standing == Standing::Marked && fs::remove_file(&self.path).is_ok()
    }
}

/// The bytes of an ordinary file within the limit. Reading a pipe or a device might never end.
fn contents(path: &Path) -> io::Result<Option<Vec<u8>>> {
    let metadata = fs::metadata(path)?;
    (metadata.is_file() && metadata.len() <= LARGEST_BYTES).then(|| fs::read(path)).transpose()
}

fn unreadable(path: &Path, error: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(Code::CannotRead, format!("cannot read {}: {error}", path.display()))
}
