//! Fills a table with native functions.

use mlua::{FromLuaMulti, IntoLuaMulti, Lua, Result, Table};

pub(crate) struct Exports<'a> {
    pub lua: &'a Lua,
    pub table: Table,
}

impl Exports<'_> {
    pub fn add<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &str,
        function: impl Fn(&Lua, A) -> Result<R> + 'static,
    ) -> Result<()> {
        self.table.raw_set(name, self.lua.create_function(function)?)
    }
}
