//! What a tool may know of a shader value. Looking makes no node, and refuses nothing.

use mlua::{Lua, Value};

use super::arena;
use super::node::Node;
use crate::shader::{Constant, Type};

/// The type of a shader value, and the constant that it is, if it is one. A value that is wrong has neither.
pub(crate) fn look(lua: &Lua, value: &Value) -> Option<(Type, Option<Constant>)> {
    let node = Node::of(value)?;
    arena::read(lua, |program| Some((node.operand().ty(program)?, program.constant(node.0))))
}
