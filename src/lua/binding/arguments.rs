//! Refuses the extra arguments that Luau would drop in silence.

use mlua::{Lua, Result, Value, Variadic};

use crate::lua::runtime::{origin, raise};
use crate::source::{Code, Diagnostic};

/// The first `N` arguments of a call to `callee`. Those that are missing are nil, and any further one is an error.
pub(crate) fn arguments<const N: usize>(lua: &Lua, callee: &str, given: Variadic<Value>) -> Result<[Value; N]> {
    at_most(lua, callee, N, &given)?;
    let mut given = given.into_iter();
    Ok(std::array::from_fn(|_| given.next().unwrap_or_default()))
}

/// Refuses a call with more than `most` arguments. Nils at the end do not count, so a wrapper may pass them on.
pub(crate) fn at_most(lua: &Lua, callee: &str, most: usize, given: &[Value]) -> Result<()> {
    let count = given.iter().rposition(|value| !value.is_nil()).map_or(0, |last| last + 1);
    if count <= most {
        return Ok(());
    }
    let takes = match most {
        0 => "no arguments".to_owned(),
        1 => "only 1 argument".to_owned(),
        _ => format!("at most {most} arguments"),
    };
    let error = Diagnostic::error(Code::Argument, format!("{callee} takes {takes}, but was given {count}"));
    let help = "join a vector's parts with its constructor, and put a call that has several results in parentheses";
    Err(raise(if most == 0 { error } else { error.with_help(help) }.at(origin(lua))))
}

/// The argument at a position from 0, or nil if the call has none there.
pub(crate) fn nth(given: &[Value], position: usize) -> &Value {
    given.get(position).unwrap_or(const { &Value::Nil })
}
