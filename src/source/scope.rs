//! Which files a script or model may name.
//!
//! Scripts and models get downloaded, so what they name is confined to their project. Files that the user names
//! in a flag or a Rust call are the user's own choice, and are not checked.

use std::path::{Component, Path, PathBuf};

use super::{Code, Diagnostic};

/// A folder that holds one of these is the top of a project.
const MARKERS: [&str; 3] = [".luaurc", ".config.luau", ".git"];

/// The folders whose files may be read. The default has none.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ReadScope {
    /// Each is absolute, with its links resolved.
    folders: Vec<PathBuf>,
}

impl ReadScope {
    /// Adds the project of a file: the nearest folder above it that has a marker, or else the file's own folder.
    pub fn allow_project_of(&mut self, file: &Path) {
        let file = std::path::absolute(file).unwrap_or_else(|_| file.to_owned());
        let Some(folder) = file.parent().map(resolve) else { return };
        let is_marked = |folder: &&Path| MARKERS.iter().any(|marker| folder.join(marker).exists());
        // People keep their dotfiles in git. That does not make all that they download part of one project.
        let project = folder.ancestors().take_while(|folder| !holds_home(folder)).find(is_marked);
        self.allow(project.unwrap_or(&folder));
    }

    /// Adds a folder and all that is below it.
    pub fn allow(&mut self, folder: &Path) {
        let folder = resolve(folder);
        if !self.folders.contains(&folder) {
            self.folders.push(folder);
        }
    }

    /// Whether a path lies in one of the folders, once its links are followed. The file need not exist.
    pub fn contains(&self, path: &Path) -> bool {
        let path = resolve(path);
        self.folders.iter().any(|folder| path.starts_with(folder))
    }

    /// Refuses a path outside the folders. The message is the same whether or not the file exists.
    pub fn check(&self, path: &Path) -> Result<(), Diagnostic> {
        if self.contains(path) {
            return Ok(());
        }
        let message = format!("cannot read {}: it is outside the project", path.display());
        Err(Diagnostic::error(Code::OutsideProject, message)
            .with_help("move the file into the project, or name its folder with --allow-read DIR"))
    }
}

/// Whether a folder is the user's home, a folder above that, or the root.
pub(crate) fn holds_home(folder: &Path) -> bool {
    let folder = resolve(folder);
    folder.parent().is_none() || std::env::home_dir().is_some_and(|home| resolve(&home).starts_with(&folder))
}

/// Where a path leads. Links are followed as far as the path exists, and the rest is taken by its text.
pub(crate) fn resolve(path: &Path) -> PathBuf {
    let path = std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned());
    let mut resolved = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(component);
            resolved = resolved.canonicalize().unwrap_or(resolved);
        }
    }
    resolved
}
