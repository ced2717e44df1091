//! File URIs. Editors encode one path in different ways, so URIs are never compared: their paths are.

use std::path::{Path, PathBuf};

use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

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
    let path = String::from_utf8(path).ok()?.replace('/', "\\");
    // A drive follows a slash, as in `/c:/shaders`.
    Some(if host.is_empty() { path.trim_start_matches('\\').into() } else { format!("\\\\{host}{path}").into() })
}

pub(super) fn from_path(path: &Path) -> Uri {
    if cfg!(unix) {
        return Uri(format!("file://{}", percent_encode(path.as_os_str().as_encoded_bytes(), ESCAPED)));
    }
    let path = path.to_string_lossy().replace("\\\\?\\UNC\\", "\\\\").replace("\\\\?\\", "").replace('\\', "/");
    let start = if path.starts_with("//") { "file:" } else { "file:///" };
    Uri(format!("{start}{}", percent_encode(path.as_bytes(), ESCAPED)))
}
