//! Errors that say where in the file they lie, and the warnings that some of them become.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::{Mutex, PoisonError};

use gltf::json::validation::Checked;

use crate::source::{Code, Diagnostic, Severity};

/// One broken buffer can spoil thousands of parts, so only this many warnings are listed.
const MAX_WARNINGS: usize = 20;

/// An error starts as a cause, and each caller puts the cause's place in front of it.
pub(super) type Result<T, E = Diagnostic> = std::result::Result<T, E>;

pub(super) fn invalid(cause: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Code::Model, cause)
}

pub(super) fn warning(message: String) -> Diagnostic {
    Diagnostic::warning(Code::ModelPart, message)
}

/// Puts a place in front of a fault's message.
pub(super) fn inside(place: impl Display, mut fault: Diagnostic) -> Diagnostic {
    fault.message = format!("{place}: {}", fault.message);
    fault
}

/// Says in which part of the file an error lies.
pub(super) trait Within {
    fn within(self, kind: &str, which: impl Display) -> Self;
}

impl<T> Within for Result<T> {
    fn within(self, kind: &str, which: impl Display) -> Self {
        self.map_err(|fault| inside(format_args!("{kind} {which}"), fault))
    }
}

/// Takes a constant that glTF defines.
pub(super) fn known<T: Copy>(value: &Checked<T>, field: &str) -> Result<T> {
    match value {
        Checked::Valid(value) => Ok(*value),
        Checked::Invalid => Err(invalid(format!("its {field} is not one that glTF defines"))),
    }
}

/// The parts that were left out. Threads add to it in any order, so it is kept sorted by message.
#[derive(Default)]
pub(super) struct Warnings(Mutex<BTreeMap<String, Diagnostic>>);

impl Warnings {
    /// Turns a fault into a warning. `outcome` says what happens to the picture, as in "drawn without it".
    pub fn add(&self, mut fault: Diagnostic, outcome: &str) {
        fault.severity = Severity::Warning;
        fault.message = format!("{}; {outcome}", fault.message);
        if fault.code != Code::OutsideProject {
            fault.code = Code::ModelPart;
        }
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(fault.message.clone(), fault);
    }

    /// Gives a part that the picture can do without, or else warns of its fault. Passing a limit is still an error.
    pub fn tolerate<T>(&self, part: Result<T>, outcome: &str) -> Result<Option<T>> {
        match part {
            Ok(part) => Ok(Some(part)),
            Err(fault) if fault.code == Code::SizeLimit => Err(fault),
            Err(fault) => {
                self.add(fault, outcome);
                Ok(None)
            }
        }
    }

    pub fn into_list(self) -> Vec<Diagnostic> {
        let all = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        let unlisted = all.len().saturating_sub(MAX_WARNINGS);
        let rest = (unlisted > 0).then(|| warning(format!("{unlisted} more warnings are not listed")));
        all.into_values().take(MAX_WARNINGS).chain(rest).collect()
    }
}
