use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile};

use crate::source::windows_paths::canonicalize;
use crate::source::{Code, Diagnostic};

/// Replaces a file whole or not at all, so that a failure loses nothing and a watcher never reads
/// half of it. Missing folders are made.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    replace(path, bytes).map_err(|error| cannot_write(path, &error))
}

pub(crate) fn cannot_write(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(Code::CannotWrite, format!("cannot write {}: {error}", path.display()))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if is_pipe_or_device(path) {
        return fs::write(path, bytes);
    }
    let (mut draft, destination) = draft_beside(path, Builder::new().prefix(".jess"))?;
    draft.write_all(bytes)?;
    put_in_place(draft, &destination)
}

/// Such a thing is written to, never replaced.
pub(crate) fn is_pipe_or_device(path: &Path) -> bool {
    path.exists() && !path.is_file()
}

/// Makes an empty file, named by `builder`, in the folder of the file that `path` leads to. It returns that file's
/// whole path too. Missing folders are made.
pub(crate) fn draft_beside(path: &Path, builder: &Builder) -> io::Result<(NamedTempFile, PathBuf)> {
    // Links are resolved first. Renaming over a link would replace the link, and leave its file as it was.
    let destination = canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = destination.parent().unwrap_or(&destination);
    fs::create_dir_all(folder)?;
    // `tempfile` would make the file private. `File::create_new` gives it the permissions of any new file.
    let draft = builder.make_in(folder, |path| File::create_new(path))?;
    Ok((draft, destination))
}

/// Renames a draft over its destination, and keeps the permissions of any file that was there.
pub(crate) fn put_in_place(mut draft: NamedTempFile, destination: &Path) -> io::Result<()> {
    if let Ok(existing) = fs::metadata(destination) {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    // On Windows, `persist` fails while any program has the destination open, and `rename` only if that one forbids it.
    fs::rename(draft.path(), destination)?;
    draft.disable_cleanup(true);
    Ok(())
}
