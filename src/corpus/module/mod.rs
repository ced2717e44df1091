//! The `@jess/test` module.

mod assert;
mod fails;
mod image;
mod options;
mod subject;

use std::rc::Rc;

use mlua::{Lua, Result, Table, Value};

use super::session::{Session, Stop, Unit};
use crate::lua::binding::{argument, charge, origin, raise, seal};
use crate::source::{Code, Diagnostic};

/// A function of the module. It gets its first four arguments, with nil for those that are missing.
type Export = fn(&Lua, &Session, [Value; 4]) -> Result<Value>;

const EXPORTS: [(&str, Export); 10] = [
    ("case", case),
    ("skip", skip),
    ("equal", assert::equal),
    ("near", assert::near),
    ("fails", fails::fails),
    ("build", subject::build),
    ("evaluate", subject::evaluate),
    ("render", subject::render),
    ("read", subject::read),
    ("golden", image::golden),
];

pub(super) fn exports(lua: &Lua, session: &Rc<Session>) -> Result<Table> {
    let exports = lua.create_table()?;
    for (name, export) in EXPORTS {
        let session = session.clone();
        let function = move |lua: &Lua, arguments: (Value, Value, Value, Value)| {
            session.uses_test_module.set(true);
            export(lua, &session, arguments.into())
        };
        exports.raw_set(name, lua.create_function(function)?)?;
    }
    seal(lua, "@jess/test", exports)
}

fn case(lua: &Lua, session: &Session, [name, body, ..]: [Value; 4]) -> Result<Value> {
    let name: String = argument(lua, "the name of a test", &name)?;
    charge(lua, size_of::<Unit>() + name.len())?;
    let unit = Unit { name, body: argument(lua, "the body of a test", &body)?, origin: origin(lua) };
    session.add_unit(unit).map(|()| Value::Nil).map_err(raise)
}

fn skip(lua: &Lua, session: &Session, [reason, ..]: [Value; 4]) -> Result<Value> {
    let reason: String = argument(lua, "the reason for a skip", &reason)?;
    Err(stop(session, Stop { cause: Diagnostic::error(Code::TestFailed, reason), is_skip: true }))
}

/// The error that ends a test. The session remembers it, so that catching it does not make the test pass.
fn stop(session: &Session, stop: Stop) -> mlua::Error {
    // A script that has caught a failure cannot turn it into a skip either.
    let stop = session.stop.take().filter(|earlier| !earlier.is_skip).unwrap_or(stop);
    let error = raise(stop.cause.clone());
    session.stop.replace(Some(stop));
    error
}
