//! The `@jess/shader` module.

use mlua::{Lua, Result, Table, Value};

use crate::source::SourceOrigin;

pub(crate) fn module(lua: &Lua) -> Result<Table> {
    super::binding::seal(lua, "@jess/shader", lua.create_table()?)
}

pub(crate) fn guard_condition(_: &Lua, _: &Value, _: &str) -> Result<()> {
    Ok(())
}

pub(crate) fn guard_comparison(_: &Lua, _: &str, _: &Value, _: &Value) -> Result<()> {
    Ok(())
}

pub(crate) fn guard_assignment(_: &Lua, _: &Value, _: &str, _: SourceOrigin, _: u64) -> Result<()> {
    Ok(())
}
