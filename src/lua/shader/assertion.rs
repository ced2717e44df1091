//! `assert` on a Bool.

use mlua::{Lua, LuaString, Result};

use super::arena::{self, Arena};
use super::flow::refuse;
use super::node::Node;
use crate::lua::binding::{Exports, charge, origin};
use crate::lua::runtime::state;
use crate::lua::syntax::one_line;
use crate::shader::{Check, Program};
use crate::source::{Code, Diagnostic};

pub(super) fn export(native: &Exports) -> Result<()> {
    native.add_unchecked("assert", assert)?;
    native.add_unchecked("beginAssertion", |lua, ()| Ok(arena::read(lua, Program::len)))?;
    native.add_unchecked("endAssertion", |lua, count: usize| {
        let arena = state::<Arena>(lua);
        arena.draft.borrow_mut().close_assertion(&arena.program.borrow(), count);
        Ok(())
    })
}

fn assert(lua: &Lua, (Node(condition), message): (Node, Option<LuaString>)) -> Result<()> {
    let arena = state::<Arena>(lua);
    if !arena.is_in_stage() {
        let error = Diagnostic::error(Code::ShaderScope, "assert cannot check a Bool outside any stage");
        return Err(refuse(lua, error.at(origin(lua)).with_help("move it into a vertex, fragment or run function")));
    }
    let message = message.map(|message| one_line(&message.to_string_lossy()));
    charge(lua, message.as_ref().map_or(0, String::len))?;
    arena::edit(lua, |program, origin| {
        arena.draft.borrow_mut().check(program, Check::Assert(message.map(Into::into)), &[condition], origin);
    })
}
