//! The file that a recording grows in until it is whole.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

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
        // Renaming over a link would replace the link, and leave its file as it was.
        let destination = fs::canonicalize(destination).or_else(|_| std::path::absolute(destination))?;
        let folder = destination.parent().unwrap_or(&destination);
        fs::create_dir_all(folder)?;
        // A killed process leaves its draft behind, so the name is not hidden. `tempfile` would make the file private,
        // where `File::create_new` gives it the permissions of any new file.
        let mut builder = tempfile::Builder::new();
        let file = builder.prefix("jess-").suffix(".part").make_in(folder, |path| File::create_new(path))?;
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
        if let Ok(existing) = fs::metadata(&self.destination) {
            self.file.as_file().set_permissions(existing.permissions())?;
        }
        self.file.persist(&self.destination)?;
        Ok(())
    }
}

fn is_pipe_or_device(path: &Path) -> bool {
    path.exists() && !path.is_file()
}
