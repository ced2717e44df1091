//! The `@jess/test` module.

mod assert;
mod call;
mod fails;
mod image;
mod input;
mod options;
mod property;
mod subject;

use std::rc::Rc;

use mlua::{Lua, Result, Table, Value};

use super::session::{Session, Stop, Unit};
use crate::lua::binding::{Exports, argument, charge, origin, raise, seal};
use crate::source::{Code, Diagnostic};

pub(super) fn exports(lua: &Lua, session: &Rc<Session>) -> Result<Table> {
    let exports = Exports::new(lua)?;
    exports.add("case", with_session(session, case))?;
    exports.add("skip", with_session(session, skip))?;
    exports.add("equal", with_session(session, assert::equal))?;
    exports.add("near", with_session(session, assert::near))?;
    exports.add("fails", with_session(session, fails::fails))?;
    exports.add("build", with_session(session, subject::build))?;
    exports.add("evaluate", with_session(session, subject::evaluate))?;
    exports.add("render", with_session(session, subject::render))?;
    exports.add("read", with_session(session, subject::read))?;
    exports.add("golden", with_session(session, image::golden))?;
    let session = session.clone();
    exports.add_unchecked("forAll", move |lua, given| {
        session.uses_test_module.set(true);
        property::for_all(lua, &session, given)
    })?;
    property::export_generators(&exports)?;
    seal(lua, "@jess/test", exports.table)
}

/// Gives a function of the module its session, and notes there that the script has called one.
fn with_session<const N: usize>(
    session: &Rc<Session>,
    function: fn(&Lua, &Session, [Value; N]) -> Result<Value>,
) -> impl Fn(&Lua, [Value; N]) -> Result<Value> + use<N> {
    let session = session.clone();
    move |lua, arguments| {
        session.uses_test_module.set(true);
        function(lua, &session, arguments)
    }
}

fn case(lua: &Lua, session: &Session, [name, body]: [Value; 2]) -> Result<Value> {
    let name: String = argument(lua, "the name of a test", &name)?;
    charge(lua, size_of::<Unit>() + name.len())?;
    let unit = Unit { name, body: argument(lua, "the body of a test", &body)?, origin: origin(lua) };
    session.add_unit(unit).map(|()| Value::Nil).map_err(raise)
}

fn skip(lua: &Lua, session: &Session, [reason]: [Value; 1]) -> Result<Value> {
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
