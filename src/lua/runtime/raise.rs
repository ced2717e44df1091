//! Diagnostics as Luau errors.

use mlua::{Error, Lua};

use super::sites::origin;
use crate::source::{Code, Diagnostic};

/// The error for a wrong argument or option, at the current site.
pub(crate) fn fail(lua: &Lua, message: impl Into<String>) -> Error {
    fail_as(lua, Code::Argument, message)
}

/// An error of any kind, at the current site.
pub(crate) fn fail_as(lua: &Lua, code: Code, message: impl Into<String>) -> Error {
    raise(Diagnostic::error(code, message).at(origin(lua)))
}

/// A diagnostic as an error. If it has no origin, it gets the current site's when it is reported.
pub(crate) fn raise(diagnostic: Diagnostic) -> Error {
    Error::external(diagnostic)
}
