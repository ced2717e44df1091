//! File URIs. Editors encode one path in different ways, so URIs are never compared: their paths are.

use std::path::{Path, PathBuf};

use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

use crate::source::windows_paths::plain;

/// What VS Code escapes in a path.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The absolute path that a `file:` URI names.
pub(super) fn to_path(uri: &Uri) -> Option<PathBuf> {
    let (_, rest) = uri.0.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file"))?;
    let (host, path) = match rest.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find('/')?),
        None => ("", rest),
    };
    let host = if host.eq_ignore_ascii_case("localhost") { "" } else { host };
    native_path(host, percent_decode_str(path).collect()).filter(|path| path.is_absolute())
}

#[cfg(unix)]
fn native_path(host: &str, path: Vec<u8>) -> Option<PathBuf> {
    use std::os::unix::ffi::OsStringExt;
    host.is_empty().then(|| std::ffi::OsString::from_vec(path).into())
}

#[cfg(not(unix))]
fn native_path(host: &str, path: Vec<u8>) -> Option<PathBuf> {
    Some(windows_path(host, &String::from_utf8(path).ok()?).into())
}

#[cfg(any(not(unix), test))]
fn windows_path(host: &str, path: &str) -> String {
    let path = path.replace('/', r"\");
    if !host.is_empty() {
        return format!(r"\\{host}{path}");
    }
    // A drive follows a slash, as in `/c:/shaders`. Some editors put a share in the path, as in `file:////server/art`.
    let is_share = path.starts_with(r"\\");
    if is_share { format!(r"\\{}", path.trim_start_matches('\\')) } else { path.trim_start_matches('\\').to_owned() }
}

pub(super) fn from_path(path: &Path) -> Uri {
    if cfg!(unix) {
        return Uri(format!("file://{}", percent_encode(path.as_os_str().as_encoded_bytes(), ESCAPED)));
    }
    Uri(windows_uri(&plain(path.to_owned()).to_string_lossy()))
}

fn windows_uri(path: &str) -> String {
    let path = path.replace('\\', "/");
    let start = if path.starts_with("//") { "file:" } else { "file:///" };
    format!("{start}{}", percent_encode(path.as_bytes(), ESCAPED))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drives_and_shares_are_read_and_written() {
        assert_eq!(windows_path("", "/c:/my shaders/a.jsl"), r"c:\my shaders\a.jsl");
        for (host, path) in [("server", "/art/a.jsl"), ("", "//server/art/a.jsl"), ("", "///server/art/a.jsl")] {
            assert_eq!(windows_path(host, path), r"\\server\art\a.jsl");
        }
        assert_eq!(windows_uri(r"C:\my shaders\a.jsl"), "file:///C%3A/my%20shaders/a.jsl");
        assert_eq!(windows_uri(r"\\server\art\a.jsl"), "file://server/art/a.jsl");
    }
}
