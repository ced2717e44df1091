//! What tests of several layers share.

use std::path::Path;

/// Compares `actual` with a file under `tests/`, or rewrites the file when `JESS_BLESS=1`.
#[track_caller]
pub fn golden(path: &str, actual: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(path);
    if std::env::var_os("JESS_BLESS").is_some_and(|value| value == "1") {
        std::fs::write(&path, actual).unwrap();
    }
    let expected = std::fs::read_to_string(&path).unwrap_or_default();
    assert!(actual == expected, "{} differs; the output is now:\n{actual}", path.display());
}
