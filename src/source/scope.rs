//! Which files a script or model may name.
//!
//! Scripts and models get downloaded, so what they name is confined to their project. Files that the user names
//! in a flag or a Rust call are the user's own choice, and are not checked.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use super::windows_paths::{canonicalize, plain, share};
use super::{Code, Diagnostic};

/// A folder that holds one of these is the top of a project.
pub(crate) const MARKERS: [&str; 3] = [".luaurc", ".config.luau", ".git"];

/// Linux follows no more links than this in one path.
const MOST_LINKS: u32 = 40;

/// The folder of the user's home in which programs keep what they keep in dotfiles on Linux.
const SETTINGS_FOLDER: Option<&str> = cfg_select! {
    windows => Some("AppData"),
    target_os = "macos" => Some("Library"),
    _ => None,
};

/// The folders whose files may be read. The default has none.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ReadScope {
    folders: Vec<Folder>,
    /// The network shares that the folders lie on, both as they were named and as they resolve.
    shares: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq)]
struct Folder {
    /// Absolute, with its links resolved.
    path: PathBuf,
    /// Set for the project of a file that lies straight in the user's home, whose `.ssh` is no part of it.
    hides_dotfiles: bool,
}

impl ReadScope {
    /// Adds the project of a file: the nearest folder above it that has a marker, or else the file's own folder.
    pub fn allow_project_of(&mut self, file: &Path) {
        let file = std::path::absolute(file).unwrap_or_else(|_| file.to_owned());
        self.shares.extend(share(&file));
        let Some(folder) = file.parent().map(resolve) else { return };
        let is_marked = |folder: &&Path| MARKERS.iter().any(|marker| folder.join(marker).exists());
        // People keep their dotfiles in git. That does not make all that they download part of one project.
        let project = folder.ancestors().take_while(|folder| !holds_home(folder)).find(is_marked);
        let path = project.unwrap_or(&folder).to_owned();
        self.add(Folder { hides_dotfiles: holds_home(&path), path });
    }

    /// Adds a folder and all that is below it.
    pub fn allow(&mut self, folder: &Path) {
        self.shares.extend(share(folder));
        self.add(Folder { path: resolve(folder), hides_dotfiles: false });
    }

    fn add(&mut self, folder: Folder) {
        if !self.folders.contains(&folder) {
            self.shares.extend(share(&folder.path));
            self.folders.push(folder);
        }
    }

    /// Whether a path lies in one of the folders, once its links are followed. The file need not exist.
    pub fn contains(&self, path: &Path) -> bool {
        if self.is_on_other_share(path) {
            return false;
        }
        let path = resolve(path);
        self.folders.iter().any(|folder| folder.contains(&path))
    }

    /// Whether a path lies on a network share that none of the folders does. Nothing may be asked about such a path,
    /// not even whether it exists: Windows would connect to that machine, and try to log in as the user.
    pub fn is_on_other_share(&self, path: &Path) -> bool {
        share(path).is_some_and(|share| !self.shares.contains(&share))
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

impl Folder {
    fn contains(&self, path: &Path) -> bool {
        let Ok(below) = path.strip_prefix(&self.path) else { return false };
        let is_hidden =
            |name: &OsStr| name.as_encoded_bytes().starts_with(b".") && name != ".luaurc" && name != ".config.luau";
        !(self.hides_dotfiles && (below.iter().any(is_hidden) || is_in_settings(path)))
    }
}

/// Whether a resolved path lies in the user's `AppData` on Windows, or `Library` on macOS.
pub(crate) fn is_in_settings(path: &Path) -> bool {
    let folder = SETTINGS_FOLDER.and_then(|name| Some(std::env::home_dir()?.join(name)));
    folder.is_some_and(|folder| path.starts_with(resolve(&folder)))
}

/// Whether a folder is the user's home, a folder above that, or the root.
pub(crate) fn holds_home(folder: &Path) -> bool {
    let folder = resolve(folder);
    folder.parent().is_none() || std::env::home_dir().is_some_and(|home| resolve(&home).starts_with(&folder))
}

/// Where a path leads. Links are followed even to files that do not exist, so that the answer does not tell
/// whether they do. Below a part that is missing, the path is taken by its text.
pub(crate) fn resolve(path: &Path) -> PathBuf {
    let path = std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned());
    // The walk below asks the disk about every folder again at each step, so a path that exists is spared it.
    if let Ok(real) = canonicalize(&path) {
        return real;
    }
    let (mut resolved, mut links_left) = (PathBuf::new(), MOST_LINKS);
    follow(&mut resolved, &path, &mut links_left);
    resolved
}

/// Walks from `resolved`, which has no links in it, along `path`.
fn follow(resolved: &mut PathBuf, path: &Path, links_left: &mut u32) {
    let mut missing_parts = 0u32;
    for component in path.components() {
        match component {
            Component::CurDir => {}
            // A drive alone names its working folder, and not its root.
            Component::Prefix(_) => resolved.push(component),
            Component::ParentDir => {
                resolved.pop();
                missing_parts = missing_parts.saturating_sub(1);
            }
            Component::Normal(name) if missing_parts > 0 => {
                resolved.push(name);
                missing_parts += 1;
            }
            _ => {
                resolved.push(component);
                // Unlike reading links, this also settles the letter case where the file system ignores it.
                if let Ok(real) = canonicalize(resolved) {
                    *resolved = real;
                } else if let (Ok(target), 1..) = (resolved.read_link(), *links_left) {
                    *links_left -= 1;
                    resolved.pop();
                    follow(resolved, &plain(target), links_left);
                } else {
                    missing_parts = u32::from(matches!(component, Component::Normal(_)));
                }
            }
        }
    }
}
