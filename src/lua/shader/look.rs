//! What a tool may know of a shader value. Looking makes no node, and refuses nothing.

use mlua::{Lua, Table, Value};

use super::arena;
use super::node::Node;
use super::stages::INPUTS;
use crate::shader::{Constant, Type};

/// The type of a shader value, and the constant that it is, if it is one. A value that is wrong has neither.
pub(crate) fn look(lua: &Lua, value: &Value) -> Option<(Type, Option<Constant>)> {
    let node = Node::of(value)?;
    arena::read(lua, |program| Some((node.operand().ty(program)?, program.constant(node.0))))
}

/// The fields of a vertex function's argument, which makes each only when it is read. Of the tables that jess gives a
/// script, that alone is sealed and empty. Any other table has no such fields.
pub(crate) fn vertex_inputs(table: &Table) -> &'static [(&'static str, Type)] {
    if table.is_readonly() && table.is_empty() && table.metatable().is_some() { &INPUTS } else { &[] }
}
