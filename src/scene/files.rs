//! Reads the files of models and images.

use std::io;
use std::path::Path;

use crate::source::{Code, Diagnostic};

/// Reads a whole file. Devices and pipes, which may never end, are refused.
pub(super) fn read_file(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    let read = |file: std::fs::Metadata| {
        if file.is_file() { std::fs::read(path) } else { Err(io::Error::other("not a file")) }
    };
    path.metadata().and_then(read).map_err(|error| {
        let cause = if error.kind() == io::ErrorKind::NotFound { "no such file".to_owned() } else { error.to_string() };
        Diagnostic::error(Code::CannotRead, format!("cannot read {}: {cause}", path.display()))
    })
}
