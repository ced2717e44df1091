//! What a script may use, and how messages spell those amounts.

use std::time::Duration;

/// What a script may use. A script that goes past a limit is refused, with an error that `pcall` cannot catch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The bytes of one source file.
    pub source_bytes: usize,
    /// The bytes of all the files that a run reads with `render.read`. More than 1 GiB counts as 1 GiB.
    pub data_bytes: usize,
    /// The CPU time that a run takes. Time spent waiting for a busy machine does not count.
    pub time: Duration,
    /// The bytes that a run holds, in Luau and in what it builds. Each byte of its data files allows four more.
    pub memory_bytes: usize,
    /// The shader expressions that a run makes.
    pub expressions: usize,
    /// The passes of a technique.
    pub passes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            source_bytes: 1 << 20,
            data_bytes: 1 << 30,
            time: Duration::from_secs(10),
            memory_bytes: 512 << 20,
            expressions: 1_000_000,
            passes: 4096,
        }
    }
}

/// A size as `512 MiB`, or in bytes where it is no whole number of MiB.
pub(super) fn size_text(bytes: usize) -> String {
    if bytes.is_multiple_of(1 << 20) { format!("{} MiB", bytes >> 20) } else { format!("{} bytes", count_text(bytes)) }
}

/// A count as `1,000,000`.
pub(super) fn count_text(count: usize) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", count_text(count / 1000), count % 1000) }
}
