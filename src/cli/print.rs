//! Results go to stdout and all else to stderr. Neither panics when its reader has gone.

use std::fmt::Display;
use std::io::{self, Write};

use super::Outcome;
use crate::source::{Code, Diagnostic, Report};

/// A closed pipe is no failure: the command still writes its files and gives its own status.
pub fn line(text: impl Display) -> Outcome {
    match io::stdout().write_all(format!("{text}\n").as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Diagnostic::error(Code::CannotWrite, format!("cannot write the output: {error}")).into())
        }
        _ => Ok(()),
    }
}

/// Colours are stripped unless stderr is a terminal that wants them.
pub fn note(text: impl Display) {
    anstream::stderr().write_all(format!("{text}\n").as_bytes()).ok();
}

pub fn diagnostics(diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        let text = Report::Colored.format(diagnostic);
        note(format_args!("{text}{}", if text.contains('\n') { "\n" } else { "" }));
    }
}

/// `1 error`, `2 errors`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
