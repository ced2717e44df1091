//! Diagnostics as Luau errors, and Luau errors as diagnostics.

use std::cell::RefCell;
use std::collections::VecDeque;

use mlua::{Error, IntoLua, Lua, Result, Value};

use crate::lua::render::reword_unknown_method;
use crate::lua::runtime::budget::{Budget, refuse_memory};
use crate::lua::runtime::sites::{Sites, origin};
use crate::lua::vm::{INTERNAL_CHUNK, state};
use crate::source::{Code, Diagnostic, Diagnostics};

/// More than anyone reads, and few enough that a loop of faults stays quick.
const MOST_REPORTS: usize = 256;
const REMEMBERED_CATCHES: usize = 8;
/// Luau nests at most 200 coroutines.
const MOST_POSITIONS: usize = 256;
const LONGEST_MESSAGE: usize = 4096;

#[derive(Default)]
pub(crate) struct Faults {
    reports: RefCell<Diagnostics>,
    /// The errors that the script caught last, by the text it saw, in case it throws one again.
    caught: RefCell<VecDeque<(String, Diagnostic)>>,
}

/// An error at the current site.
pub(crate) fn fail(lua: &Lua, message: impl Into<String>) -> Error {
    raise(Diagnostic::error(Code::Argument, message).at(origin(lua)))
}

/// A diagnostic as an error. Without an origin, it gets the current site's.
pub(crate) fn raise(diagnostic: Diagnostic) -> Error {
    Error::external(diagnostic)
}

/// Records a fault and lets the script go on.
pub(crate) fn report(lua: &Lua, diagnostic: Diagnostic) {
    let faults = state::<Faults>(lua);
    let mut reports = faults.reports.borrow_mut();
    if reports.len() < MOST_REPORTS || diagnostic.is_error() && !reports.has_errors() {
        reports.push(diagnostic.at(state::<Sites>(lua).current(lua)));
    }
}

/// The faults recorded since this was last called.
pub(crate) fn take_reports(lua: &Lua) -> Diagnostics {
    state::<Faults>(lua).reports.take()
}

/// The same, and then the error that ended the script, if one did.
pub(crate) fn take_faults(lua: &Lua, error: Option<Error>) -> Diagnostics {
    let last = error.map(|error| diagnose(lua, &error));
    take_reports(lua).into_iter().chain(last).collect()
}

/// What a failed call means. No script may have run since it failed.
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
    let sites = state::<Sites>(lua);
    let current = sites.current(lua);
    let mut diagnostic = diagnostic.at(current.clone());
    let is_about_nil = diagnostic.origin == current && diagnostic.message.split([' ', ',']).any(|word| word == "nil");
    if let Some(cause) = is_about_nil.then(|| sites.undefined_variable(lua)).flatten() {
        diagnostic.message += &format!(", because {cause}");
    }
    diagnostic
}

pub(crate) fn not_called_as_method(method: &str) -> String {
    format!("{method} is a method: call it with a colon, as in x:{method}(...)")
}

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
    let internal = message.strip_prefix(INTERNAL_CHUNK).and_then(|rest| rest.split_once(": "));
    match internal.map_or(message, |(_, rest)| rest) {
        "not enough memory" => diagnose(lua, &refuse_memory(lua)),
        // The last is Luau's when the stack is too full to report the others.
        "stack overflow" | "C stack overflow" | "error in error handling" => {
            // Luau names the header of the function that it could not enter, and the call is of more use.
            let error = Diagnostic::error(Code::Script, "stack overflow").at(sites.current(lua)).at(origin);
            error.with_help("look for a function that calls itself without end")
        }
        message if message.starts_with("table: 0x") => Diagnostic::error(Code::Script, "the script threw a table")
            .with_help("give error a string, or a table with __tostring"),
        message => Diagnostic::error(Code::Script, reword_unknown_method(message).unwrap_or_else(|| one_line(message)))
            .at(origin),
    }
}

/// A message from Luau, with nothing in it that would move a terminal's cursor.
pub(crate) fn one_line(message: &str) -> String {
    let message = &message[..message.floor_char_boundary(LONGEST_MESSAGE)];
    let visible = |letter: char| match letter {
        '\n' | '\t' => " ".to_owned(),
        _ if letter.is_control() => letter.escape_default().to_string(),
        _ => letter.to_string(),
    };
    message.chars().map(visible).collect()
}

/// What a script that catches `error` gets. Ours become text, like Luau's own; a limit is thrown on.
pub(crate) fn caught(lua: &Lua, error: Value) -> Result<Value> {
    let (seen, diagnostic, error) = match &error {
        Value::Error(inner) => {
            let diagnostic = diagnose(lua, inner);
            (diagnostic.to_string(), diagnostic.clone(), diagnostic.to_string().into_lua(lua)?)
        }
        Value::String(text) if text.as_bytes().len() <= LONGEST_MESSAGE => {
            let seen = text.to_string_lossy();
            let diagnostic = diagnose(lua, &Error::runtime(&seen));
            (seen, diagnostic, error)
        }
        _ => return Ok(error),
    };
    if let Some(refusal) = state::<Budget>(lua).refusal() {
        return Err(raise(refusal));
    }
    // A text with no position in it could as well come from somewhere else next time.
    if seen != diagnostic.message {
        let faults = state::<Faults>(lua);
        let mut caught = faults.caught.borrow_mut();
        caught.push_front((seen, diagnostic));
        caught.truncate(REMEMBERED_CATCHES);
    }
    Ok(error)
}
