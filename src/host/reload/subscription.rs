//! Chooses the folders whose events the system is asked for.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::source::scope::{MARKERS, holds_home};

/// What a watch on a folder hears of.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    /// The folder's own entries, as on Linux and Windows.
    Entries,
    /// All that lies below it, and the renaming of any folder above it. macOS has only this kind. A process may have
    /// few of them: with the default limit on open files, `notify` allows 21.
    Tree,
}

impl Reach {
    pub const NATIVE: Self = if cfg!(target_os = "macos") { Self::Tree } else { Self::Entries };

    /// The folders to watch, so as to hear of these folder entries and of the listings of these folders.
    pub fn folders(self, entries: &BTreeSet<PathBuf>, listings: &BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
        let mut folders = listings.clone();
        if self == Self::Entries {
            folders.extend(entries.iter().flat_map(|entry| entry.ancestors().skip(1)).map(Path::to_owned));
            return folders;
        }
        folders.extend(entries.iter().filter_map(|entry| tree_of(entry)).map(Path::to_owned));
        let is_outermost = |folder: &&PathBuf| !folder.ancestors().skip(1).any(|above| folders.contains(above));
        folders.iter().filter(is_outermost).cloned().collect()
    }
}

/// The tree to watch for an entry, unless the entry matters too little to hear of a large part of the disk for it.
fn tree_of(entry: &Path) -> Option<&Path> {
    let parent = entry.parent()?;
    let is_marker = entry.file_name().is_some_and(|name| MARKERS.iter().any(|marker| name == *marker));
    if is_marker || entry.is_symlink() {
        // A project's markers are looked for in every folder up to the root, and `/tmp` is a link on macOS.
        return (entry.symlink_metadata().is_ok() && !holds_home(parent)).then_some(parent);
    }
    Some(if entry.is_dir() { entry } else { parent })
}

#[cfg(test)]
mod tests {
    use super::super::route::route;
    use super::*;
    use crate::source::scope::resolve;

    /// The folders that are watched for some files, below a scratch folder. Any outside it keeps its whole path.
    fn watched(reach: Reach, files: &[&str], listings: &[&str]) -> Vec<PathBuf> {
        let scratch = tempfile::tempdir().unwrap();
        let top = resolve(scratch.path());
        for file in ["work/app/.luaurc", "work/app/src/main.jsl", "work/app/src/deep/a.luau", "work/library/b.luau"] {
            std::fs::create_dir_all(top.join(file).parent().unwrap()).unwrap();
            std::fs::write(top.join(file), "").unwrap();
        }
        let entries = files.iter().flat_map(|file| route(&top.join(file), None)).collect();
        let folders = reach.folders(&entries, &listings.iter().map(|folder| top.join(folder)).collect());
        folders.iter().map(|folder| folder.strip_prefix(&top).unwrap_or(folder).to_owned()).collect()
    }

    #[test]
    fn trees_are_the_outermost_folders_that_hold_a_file() {
        let (main, deep, library) = ("work/app/src/main.jsl", "work/app/src/deep/a.luau", "work/library/b.luau");
        let trees = |files: &[&str], listings: &[&str]| watched(Reach::Tree, files, listings);
        assert_eq!(trees(&[main, deep], &[]), [Path::new("work/app/src")]);
        assert_eq!(trees(&[main, library], &[]), ["work/app/src", "work/library"].map(Path::new));
        assert_eq!(trees(&[main, "work/app/missing/c.luau"], &[]), [Path::new("work/app")]);
        assert_eq!(trees(&["work/app"], &["work/app", "work/app/src", "work/app/src/deep"]), [Path::new("work/app")]);
    }

    #[test]
    fn only_a_marker_that_exists_widens_a_tree() {
        let files = ["work/app/src/main.jsl", "work/app/.luaurc", "work/.luaurc", ".git", "/.config.luau"];
        assert_eq!(watched(Reach::Tree, &files, &[]), [Path::new("work/app")]);
    }

    #[test]
    fn entries_take_a_watch_on_every_folder_above() {
        let folders = watched(Reach::Entries, &["work/library/b.luau"], &["work/app"]);
        let (above, below): (Vec<_>, Vec<_>) = folders.iter().partition(|folder| folder.is_absolute());
        assert_eq!(below, ["", "work", "work/app", "work/library"].map(Path::new));
        assert_eq!(above[0].parent(), None);
    }
}
