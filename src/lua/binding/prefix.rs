//! What the names of new parameters start with.

use std::cell::RefCell;

use mlua::Lua;

use crate::lua::runtime::state;

#[derive(Default)]
pub(crate) struct Prefix(RefCell<String>);

/// `stem/` at a module's top level, `scope/` within `graph:scope`, and otherwise nothing.
pub(crate) fn prefix(lua: &Lua) -> String {
    state::<Prefix>(lua).0.borrow().clone()
}

/// Sets the prefix while `work` runs.
pub(crate) fn with_prefix<T>(lua: &Lua, prefix: String, work: impl FnOnce() -> T) -> T {
    let current = state::<Prefix>(lua);
    let outer = current.0.replace(prefix);
    let result = work();
    current.0.replace(outer);
    result
}
