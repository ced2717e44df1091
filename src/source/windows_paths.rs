//! The forms that a path has only on Windows. On other systems these functions change nothing and find nothing.
//!
//! The rules themselves work on text, so that every system can test them.

use std::io;
use std::path::{Path, PathBuf};

/// [`Path::canonicalize`], but it gives `C:\work` where that gives `\\?\C:\work`.
///
/// People and other programs do not expect the second form, and it equals no path that they write. The standard
/// library puts the prefix back by itself when a path is too long to open without it.
pub(crate) fn canonicalize(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().map(plain)
}

/// A path without its `\\?\` prefix, if it can be written so.
pub(crate) fn plain(path: PathBuf) -> PathBuf {
    let text = path.to_str().filter(|_| cfg!(windows));
    text.and_then(without_verbatim_prefix).map_or(path, PathBuf::from)
}

/// The network share or the device that a path lies on, in lower case. Nothing is asked of the disk or the network.
pub(crate) fn share(path: &Path) -> Option<String> {
    if cfg!(windows) { share_of(&std::path::absolute(path).ok()?.to_string_lossy()) } else { None }
}

fn without_verbatim_prefix(path: &str) -> Option<String> {
    let rest = path.strip_prefix(r"\\?\")?;
    if let Some(share) = rest.strip_prefix(r"UNC\") {
        return Some(format!(r"\\{share}"));
    }
    matches!(rest.as_bytes(), [drive, b':', b'\\', ..] if drive.is_ascii_alphabetic()).then(|| rest.to_owned())
}

fn share_of(absolute: &str) -> Option<String> {
    let path = without_verbatim_prefix(absolute).unwrap_or_else(|| absolute.to_owned());
    let parts: Vec<_> = path.strip_prefix(r"\\")?.split('\\').take(2).collect();
    Some(parts.join(r"\").to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_drive_and_a_share_lose_the_prefix_and_a_volume_keeps_it() {
        for (path, expected) in [
            (r"\\?\C:\work\a.jsl", Some(r"C:\work\a.jsl")),
            (r"\\?\d:\", Some(r"d:\")),
            (r"\\?\UNC\server\art\a.png", Some(r"\\server\art\a.png")),
            (r"\\?\Volume{1234}\a.png", None),
            (r"\\?\C:", None),
            (r"C:\work", None),
        ] {
            assert_eq!(without_verbatim_prefix(path).as_deref(), expected, "{path}");
        }
    }

    #[test]
    fn a_share_has_one_name_and_a_drive_has_none() {
        for (path, expected) in [
            (r"\\Server\Art\a.png", Some(r"server\art")),
            (r"\\?\UNC\server\art\deep\a.png", Some(r"server\art")),
            (r"\\server\other", Some(r"server\other")),
            (r"\\.\CON", Some(r".\con")),
            (r"\\?\GLOBALROOT\Device", Some(r"?\globalroot")),
            (r"\\?\C:\work", None),
            (r"C:\work", None),
        ] {
            assert_eq!(share_of(path).as_deref(), expected, "{path}");
        }
    }
}
