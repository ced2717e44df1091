//! Finds the folder entries that decide which file a path leads to.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

/// Links may form a loop, so no more than this many are followed.
const MOST_LINKS: usize = 40;

/// How many entries of a resolved path are watched, counting up from the file. A watch on macOS is on a name,
/// so it outlives a replaced parent, and one on the root would hear of every file on the disk.
const WATCHED_LEVELS: usize = if cfg!(target_os = "macos") { 2 } else { usize::MAX };

/// The entries on the way to a file: each link, each folder, and the file itself. The route of a file that
/// does not exist ends at the first entry that is missing.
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
        if let Ok(target) = reached.read_link() {
            entries.push(reached.clone());
            if entries.len() == MOST_LINKS {
                return entries;
            }
            reached.pop();
            after = target.join(after);
        } else if !matches!(component, Component::Prefix(_)) && !reached.exists() {
            break;
        }
        rest = after;
    }
    // Events spell a name as the disk does, which may be in another letter case than the script's.
    entries.push(reached.canonicalize().unwrap_or(reached));
    entries.iter().flat_map(|entry| entry.ancestors().take(WATCHED_LEVELS)).map(Path::to_owned).collect()
}
