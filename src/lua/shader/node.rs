//! A node of the arena, as Luau holds it.

use mlua::{IntoLua, LightUserData, Lua, Result, Value};

use crate::shader::ExpressionId;

/// A shader value. To Luau it is a light userdata whose address is the node's index, so making one allocates nothing.
#[derive(Clone, Copy)]
pub(super) struct Node(pub ExpressionId);

impl IntoLua for Node {
    fn into_lua(self, _: &Lua) -> Result<Value> {
        Ok(Value::LightUserData(LightUserData(std::ptr::without_provenance_mut(self.0.index()))))
    }
}

impl From<LightUserData> for Node {
    fn from(data: LightUserData) -> Self {
        Self(ExpressionId::in_arena(data.0.addr()))
    }
}
