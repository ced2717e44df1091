//! Finds the folder entries that decide which file a path leads to.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use crate::source::windows_paths::{canonicalize, plain};

/// Links may form a loop, so no more than this many are followed.
const MOST_LINKS: usize = 40;

/// The entries on the way to a file: each link, and the file itself. The route of a file that does not exist ends at
/// the first entry that is missing. The folders above these entries decide where the path leads too.
///
/// The entries on the way to `working_folder` count too. The file may have been named by a relative path,
/// which leads elsewhere once another folder has that name.
pub(super) fn route(file: &Path, working_folder: Option<&Path>) -> BTreeSet<PathBuf> {
    let paths = std::path::absolute(file).into_iter().chain(working_folder.map(Path::to_owned));
    paths.flat_map(follow).collect()
}

/// Walks an absolute path one component at a time, as the system would.
fn follow(mut rest: PathBuf) -> Vec<PathBuf> {
    let mut entries = Vec::new();
    let mut reached = PathBuf::new();
    while let Some(component) = rest.components().next() {
        let mut after: PathBuf = rest.components().skip(1).collect();
        if component == Component::ParentDir {
            reached.pop();
        } else {
            reached.push(component);
        }
        // A drive alone names its working folder, and not its root.
        if matches!(component, Component::Prefix(_)) {
            rest = after;
            continue;
        }
        if let Ok(target) = reached.read_link() {
            entries.push(with_real_folder(&reached));
            if entries.len() == MOST_LINKS {
                return entries;
            }
            reached.pop();
            after = plain(target).join(after);
        } else if !reached.exists() {
            break;
        }
        rest = after;
    }
    // Events spell a name as the disk does, which may be in another letter case than the script's.
    entries.push(canonicalize(&reached).unwrap_or_else(|_| with_real_folder(&reached)));
    entries
}

/// A link or a missing entry, with its folder spelled as the disk does.
fn with_real_folder(entry: &Path) -> PathBuf {
    let folder = entry.parent().and_then(|folder| canonicalize(folder).ok());
    folder.zip(entry.file_name()).map_or_else(|| entry.to_owned(), |(folder, name)| folder.join(name))
}
