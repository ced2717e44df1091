//! The `@jess/test` module.

mod assert;
mod fails;
mod image;
mod options;
mod subject;

use std::rc::Rc;

use mlua::{Lua, Result, Table, Value};

use super::session::{Session, Unit};
use crate::lua::binding::{argument, charge, origin, raise, seal};
use crate::source::{Code, Diagnostic};

/// An export, given its first four arguments.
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
        let function =
            move |lua: &Lua, arguments: (Value, Value, Value, Value)| export(lua, &session, arguments.into());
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
    Err(skip_because(session, argument(lua, "the reason for a skip", &reason)?))
}

/// The error that ends a test as skipped. Catching it does not make the test pass.
fn skip_because(session: &Session, reason: String) -> mlua::Error {
    session.skipped.replace(Some(reason.clone()));
    raise(Diagnostic::error(Code::TestFailed, reason))
}
