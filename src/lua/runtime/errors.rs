//! Collects a script's faults, and turns Luau's errors into diagnostics.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use mlua::{Error, IntoLua, Lua, Result, Value};

use super::budget::{Budget, refuse_memory};
use super::internal::INTERNAL_CHUNK;
use super::quick::need_markers;
use super::raise::raise;
use super::sandbox::Printed;
use super::sites::Sites;
use super::state::state;
use super::undefined::explain_nil;
use crate::lua::observer::Observer;
use crate::lua::syntax::{LONGEST_MESSAGE, one_line};
use crate::source::{Code, Diagnostic, Diagnostics};

/// How many faults a run records. It is more than anyone reads, and few enough that a loop of faults stays quick.
const MOST_REPORTS: usize = 256;
/// How many of the errors that a script has caught are kept, in case it throws one again.
const REMEMBERED_CATCHES: usize = 8;
/// How many `file:line: ` a message can start with. Each coroutine adds one, and Luau nests at most 200 of those.
const MOST_POSITIONS: usize = 256;

/// Gives a better diagnostic for a message from Luau or mlua, if it knows one.
pub(crate) type Reword = fn(&str) -> Option<Diagnostic>;

pub(crate) struct Faults {
    reports: RefCell<Diagnostics>,
    /// The errors that the script caught last, each with the text that the script saw.
    caught: RefCell<VecDeque<(String, Diagnostic)>>,
    reword: Reword,
    observer: Option<Arc<Observer>>,
}

impl Faults {
    pub fn install(lua: &Lua, reword: Reword, observer: Option<Arc<Observer>>) {
        lua.set_app_data(Rc::new(Self { reports: RefCell::default(), caught: RefCell::default(), reword, observer }));
    }
}

/// How many faults a script has recorded, how many lines it has printed, and how many values an observer has noted.
#[derive(Clone, Copy)]
pub(crate) struct Progress(usize, usize, usize);

impl Progress {
    pub fn now(lua: &Lua) -> Self {
        let faults = state::<Faults>(lua);
        let values = faults.observer.as_ref().map_or(0, |observer| observer.notes().count_values());
        Self(faults.reports.borrow().len(), state::<Printed>(lua).count(), values)
    }

    /// Forgets the faults, lines and values since then. This is for code that is about to be run again.
    pub fn go_back(self, lua: &Lua) {
        let faults = state::<Faults>(lua);
        if faults.reports.borrow().len() > self.0 {
            faults.reports.replace(faults.reports.take().into_iter().take(self.0).collect());
        }
        state::<Printed>(lua).truncate(self.1);
        if let Some(observer) = &faults.observer {
            observer.notes().truncate_values(self.2);
        }
    }

    /// Keeps the values since then, even if the code round them is rolled back. This is for code that runs only once.
    pub fn keep_values(self, lua: &Lua) {
        if let Some(observer) = &state::<Faults>(lua).observer {
            observer.notes().keep_values(self.2);
        }
    }
}

/// Records a fault and lets the script go on.
pub(crate) fn report(lua: &Lua, diagnostic: Diagnostic) {
    let faults = state::<Faults>(lua);
    let mut reports = faults.reports.borrow_mut();
    if reports.len() < MOST_REPORTS || diagnostic.is_error() && !reports.has_errors() {
        reports.push(diagnostic.at(state::<Sites>(lua).current()));
    }
}

/// The faults recorded since this was last called.
pub(crate) fn take_reports(lua: &Lua) -> Diagnostics {
    state::<Faults>(lua).reports.take()
}

/// Like [`take_reports`], followed by the error that ended the script, if one did.
pub(crate) fn take_faults(lua: &Lua, error: Option<Error>) -> Diagnostics {
    let last = error.map(|error| diagnose(lua, &error));
    take_reports(lua).into_iter().chain(last).collect()
}

/// The diagnostic for a failed call. Call this before any more Luau runs, since it reads the last site.
pub(crate) fn diagnose(lua: &Lua, error: &Error) -> Diagnostic {
    if let Some(refusal) = state::<Budget>(lua).refusal() {
        return refusal;
    }
    let diagnostic = match error {
        Error::CallbackError { cause, .. } | Error::WithContext { cause, .. } => return diagnose(lua, cause),
        Error::BadArgument { to: Some(method), name: Some(name), .. } if name == "self" => {
            Diagnostic::error(Code::Argument, not_called_as_method(method.rsplit(['.', ':']).next().unwrap_or(method)))
        }
        Error::MemoryError(_) => diagnose(lua, &refuse_memory(lua)),
        Error::RuntimeError(text) => from_text(lua, text.split("\nstack traceback:").next().unwrap_or(text)),
        _ => error.downcast_ref().cloned().unwrap_or_else(|| Diagnostic::error(Code::Script, error.to_string())),
    };
    diagnostic.at(state::<Sites>(lua).current())
}

pub(crate) fn not_called_as_method(method: &str) -> String {
    format!("{method} is a method: call it with a colon, as in x:{method}(...)")
}

/// The diagnostic for an error that Luau or the script threw as a string.
fn from_text(lua: &Lua, text: &str) -> Diagnostic {
    let sites = state::<Sites>(lua);
    let (mut message, mut origin) = (text, None);
    // Each `error` and `coroutine.wrap` that passes a message on puts its own position in front.
    for _ in 0..MOST_POSITIONS {
        if let Some((_, caught)) = state::<Faults>(lua).caught.borrow().iter().find(|(seen, _)| seen == message) {
            return caught.clone();
        }
        let Some((position, rest)) = sites.strip_position(message) else { break };
        (message, origin) = (rest, Some(position));
    }
    match strip_internal(message).unwrap_or(message) {
        "not enough memory" => diagnose(lua, &refuse_memory(lua)),
        // Luau says "error in error handling" when the stack is too full to report its overflow.
        "stack overflow" | "C stack overflow" | "error in error handling" => {
            // Luau points at the header of the function that it could not enter. The call is of more use.
            let error = Diagnostic::error(Code::Script, "stack overflow").at(sites.current()).at(origin);
            error.with_help("look for a function that calls itself without end")
        }
        message if message.starts_with("table: 0x") => Diagnostic::error(Code::Script, "the script threw a table")
            .with_help("give error a string, or a table with __tostring"),
        message if let Some(reworded) = (state::<Faults>(lua).reword)(message) => reworded.at(origin),
        message => {
            // A metamethod that blames its caller names no script's line, since a marker ran it. It means the user's.
            let current = sites.current().map(|site| if origin.is_none() { site.in_script().clone() } else { site });
            let error = Diagnostic::error(Code::Script, one_line(message)).at(origin).at(current.clone());
            let is_about_nil = message.split([' ', ',']).any(|word| word == "nil");
            if is_about_nil && error.origin == current { explain_nil(lua, error) } else { error }
        }
    }
}

/// A message without its position, if that is in our own Luau.
fn strip_internal(message: &str) -> Option<&str> {
    Some(message.strip_prefix(INTERNAL_CHUNK)?.split_once(": ")?.1)
}

/// What a script that catches `error` gets. Our errors become strings, like Luau's own. The error for a limit is
/// thrown again instead.
pub(super) fn caught(lua: &Lua, error: Value) -> Result<Value> {
    let (seen, diagnostic, error) = match &error {
        Value::Error(inner) => {
            let diagnostic = diagnose(lua, inner);
            (diagnostic.to_string(), diagnostic.clone(), diagnostic.to_string().into_lua(lua)?)
        }
        Value::String(text) if text.as_bytes().len() <= LONGEST_MESSAGE => {
            let seen = text.to_string_lossy();
            let diagnostic = diagnose(lua, &Error::runtime(&seen));
            // Luau itself could not take a shader value. With markers, the operation might have succeeded.
            if seen.contains("shader value") {
                need_markers(lua)?;
            }
            // What failed in a marker did so for the script's own line.
            match (strip_internal(&seen), &diagnostic.origin) {
                (Some(rest), Some(origin)) => {
                    let seen = format!("{}:{}: {rest}", origin.file.name, origin.line);
                    (seen.clone(), diagnostic, seen.into_lua(lua)?)
                }
                _ => (seen, diagnostic, error),
            }
        }
        _ => return Ok(error),
    };
    if let Some(refusal) = state::<Budget>(lua).refusal() {
        return Err(raise(refusal));
    }
    // Only a text that starts with a position is remembered. A bare message could come from another place next time.
    if seen != diagnostic.message {
        let faults = state::<Faults>(lua);
        let mut caught = faults.caught.borrow_mut();
        caught.push_front((seen, diagnostic));
        caught.truncate(REMEMBERED_CATCHES);
    }
    Ok(error)
}
