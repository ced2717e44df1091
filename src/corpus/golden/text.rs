//! Compares WGSL and graph dumps with their goldens.

use similar::TextDiff;

use super::format::normalized;
use super::ledger::Goldens;
use super::stored::{Standing, Stored};
use crate::source::{Code, Diagnostic};

const DIFF_LINES_SHOWN: usize = 40;

impl Goldens {
    /// Compares a text with its golden. A missing golden is written, so pass one only if `--add` asks for it.
    pub fn check_text(&self, mut golden: Stored, actual: &str) -> Result<(), Diagnostic> {
        let actual = normalized(actual.as_bytes());
        let bytes = golden.format.encode_text(&actual);
        if golden.standing == Standing::Missing {
            return self.write(&golden, &bytes);
        }
        self.adopt_if_asked(&mut golden)?;
        let expected = golden.text();
        if expected == actual {
            return Ok(());
        }
        if self.may_bless(&golden) {
            return self.write(&golden, &bytes);
        }
        let error = Diagnostic::error(Code::Golden, format!("the output differs from {}", golden.path.display()));
        let help = format!("{}\n{}", self.advice(&golden), difference(&expected, &actual));
        self.differences.keep_texts(&golden, expected, actual);
        Err(error.with_help(help))
    }
}

fn difference(expected: &str, actual: &str) -> String {
    let diff = TextDiff::from_lines(expected, actual).unified_diff().context_radius(2).to_string();
    let mut lines: Vec<_> = diff.lines().map(str::to_owned).collect();
    if lines.len() > DIFF_LINES_SHOWN {
        let hidden = lines.drain(DIFF_LINES_SHOWN..).count();
        lines.push(format!("({hidden} more lines)"));
    }
    lines.join("\n")
}
