//! Writes coverage as an LCOV tracefile.

use std::path::{MAIN_SEPARATOR, Path};

use super::{Coverage, FileCoverage, real_path};

impl Coverage {
    /// The tracefile. A path under the folder `base` starts from there.
    pub fn lcov(&self, base: &Path) -> String {
        let base = real_path(base);
        let files = self.files.iter().filter(|(_, file)| !file.lines.is_empty());
        files.map(|(path, file)| record(path.strip_prefix(&base).unwrap_or(path), file)).collect()
    }
}

fn record(path: &Path, file: &FileCoverage) -> String {
    // The format has no escapes, and a line break in a name would start a record of its own.
    let name = path.to_string_lossy().replace(MAIN_SEPARATOR, "/").replace(['\n', '\r'], "\u{fffd}");
    let lines: String = file.lines.iter().map(|(number, line)| format!("DA:{number},{}\n", line.hits)).collect();
    let (covered, all) = file.totals();
    format!("TN:\nSF:{name}\n{lines}LF:{all}\nLH:{covered}\nend_of_record\n")
}
