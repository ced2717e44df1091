//! Finds the scripts in the folders that a command is given.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::source::{Code, Diagnostic, Diagnostics};

/// The path itself or, for a folder, the `.jsl` files in it that are not hidden.
pub fn scripts(path: &Path, errors: &mut Diagnostics) -> Vec<PathBuf> {
    if !path.is_dir() {
        return vec![path.to_owned()];
    }
    let mut files = Vec::new();
    for entry in walk(path) {
        match entry.map(DirEntry::into_path) {
            Ok(file) if is_script(&file) && !file.is_dir() => files.push(file),
            Ok(_) => {}
            Err(error) => {
                errors.push(Diagnostic::error(Code::CannotRead, format!("cannot search {}: {error}", path.display())))
            }
        }
    }
    if files.is_empty() {
        errors.push(Diagnostic::error(Code::Usage, format!("there is no .jsl file in {}", path.display())));
    }
    files
}

/// A folder and everything below it that is not hidden, in the order of their names.
pub fn walk(folder: &Path) -> impl Iterator<Item = walkdir::Result<DirEntry>> + use<> {
    let is_shown = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_shown)
}

fn is_script(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jsl"))
}
