use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use crate::source::{Code, Diagnostic};

/// Replaces a file whole or not at all, so that a failure loses nothing and a watcher never reads
/// half of it. Missing folders are made.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    replace(path, bytes)
        .map_err(|error| Diagnostic::error(Code::CannotWrite, format!("cannot write {}: {error}", path.display())))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        // A pipe or a device is written to, never replaced.
        return fs::write(path, bytes);
    }
    // Links are resolved first. Renaming over a link would replace the link, and leave its file as it was.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    // `tempfile` would make the file private. `File::create_new` gives it the permissions of any new file.
    let mut file = tempfile::Builder::new().prefix(".jess").make_in(folder, |path| File::create_new(path))?;
    file.write_all(bytes)?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.persist(&path)?;
    Ok(())
}
