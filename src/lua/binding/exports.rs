//! Fills a table with native functions.

use mlua::{FromLuaMulti, IntoLuaMulti, Lua, Result, Table, Value, Variadic};

use super::arguments::arguments;

pub(crate) struct Exports<'a> {
    pub lua: &'a Lua,
    pub table: Table,
}

impl<'a> Exports<'a> {
    pub fn new(lua: &'a Lua) -> Result<Self> {
        Ok(Self { lua, table: lua.create_table()? })
    }

    /// Adds a function that takes up to `N` arguments, and refuses more.
    pub fn add<const N: usize, R: IntoLuaMulti>(
        &self,
        name: &str,
        function: impl Fn(&Lua, [Value; N]) -> Result<R> + 'static,
    ) -> Result<()> {
        let callee = name.to_owned();
        self.add_unchecked(name, move |lua, given: Variadic<Value>| function(lua, arguments(lua, &callee, given)?))
    }

    /// Adds a function that takes any number of arguments, or a metamethod, whose arguments Luau decides.
    pub fn add_unchecked<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &str,
        function: impl Fn(&Lua, A) -> Result<R> + 'static,
    ) -> Result<()> {
        self.table.raw_set(name, self.lua.create_function(function)?)
    }
}
