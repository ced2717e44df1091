//! The file that a recording grows in until it is whole.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::inspect::{draft_beside, is_pipe_or_device, put_in_place};

/// Dropping it deletes the file, and leaves the destination as it was.
pub(super) struct Draft {
    file: NamedTempFile,
    destination: PathBuf,
}

impl Draft {
    /// Makes an empty draft, and the destination's folder if that is missing.
    pub fn new(destination: &Path) -> io::Result<Self> {
        if destination.is_dir() {
            return Err(io::Error::other("it is a folder"));
        }
        if is_pipe_or_device(destination) {
            return Ok(Self { file: NamedTempFile::new()?, destination: destination.to_owned() });
        }
        // A killed process leaves its draft behind, so the name is not hidden.
        let (file, destination) = draft_beside(destination, tempfile::Builder::new().prefix("jess-").suffix(".part"))?;
        Ok(Self { file, destination })
    }

    /// Where the draft is, as an absolute path.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// Puts the draft in the destination's place.
    pub fn publish(self) -> io::Result<()> {
        if is_pipe_or_device(&self.destination) {
            return io::copy(&mut File::open(self.path())?, &mut File::create(&self.destination)?).map(drop);
        }
        put_in_place(self.file, &self.destination)
    }
}
