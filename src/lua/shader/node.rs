//! A node of the arena, as Luau holds it.

use mlua::{FromLua, IntoLua, LightUserData, Lua, Result, Value};

use crate::shader::ExpressionId;

/// A shader value. To Luau it is a light userdata whose address is the node's index, so making one allocates nothing.
#[derive(Clone, Copy)]
pub(crate) struct Node(pub ExpressionId);

impl Node {
    pub fn of(value: &Value) -> Option<Self> {
        value.as_light_userdata().map(Self::from)
    }
}

impl FromLua for Node {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        LightUserData::from_lua(value, lua).map(Self::from)
    }
}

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
