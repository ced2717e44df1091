//! Results go to stdout and all else to stderr. Neither panics when its reader has gone.
//!
//! Names, messages and paths come from scripts, which get downloaded. So nothing is printed that a
//! terminal would obey, apart from the colours of our own diagnostics.

use std::fmt::Display;
use std::io::{self, Write};

use super::Outcome;
use crate::source::{Code, Diagnostic, Report};

/// Prints a result. A closed pipe is no failure: the command still writes its files and gives its own status.
pub fn line(text: impl Display) -> Outcome {
    match io::stdout().write_all(printable(&format!("{text}\n")).as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Diagnostic::error(Code::CannotWrite, format!("cannot write the output: {error}")).into())
        }
        _ => Ok(()),
    }
}

/// Prints a line that is no result, such as progress or what a script printed.
pub fn note(text: impl Display) {
    to_stderr(&printable(&format!("{text}\n")));
}

/// Prints diagnostics with their source lines, in colour if stderr is a terminal that wants it.
pub fn diagnostics(diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        let plain = Report::Human.format(diagnostic);
        let shown = printable(&plain);
        // Once colours are in the text, they cannot be told from a script's escape codes. So a diagnostic
        // that holds any goes without colour.
        let text = if shown == plain { Report::Colored.format(diagnostic) } else { shown };
        let ending = if text.contains('\n') { "\n\n" } else { "\n" };
        to_stderr(&(text + ending));
    }
}

/// Spells out the characters that a terminal would obey or that XML forbids, and keeps newlines and tabs.
/// The spelling is JSON's, as in `\u001b`, so a JSON document keeps its meaning.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.replace("\r\n", "\n").chars() {
        let is_control = letter.is_control() && !matches!(letter, '\n' | '\t');
        if is_control || matches!(letter, '\u{fffe}' | '\u{ffff}') {
            shown += &format!("\\u{:04x}", u32::from(letter));
        } else {
            shown.push(letter);
        }
    }
    shown
}

/// `1 error`, `2 errors`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn to_stderr(text: &str) {
    anstream::stderr().write_all(text.as_bytes()).ok();
}
