//! The `@jess/input` module.

use mlua::{Lua, Result, Table, Value};

use super::arena;
use super::node::Node;
use crate::lua::binding::{Exports, argument, origin, raise, seal_with};
use crate::shader::{Button, InputSemantic, Semantic};

pub(crate) fn input_module(lua: &Lua) -> Result<Table> {
    let exports = Exports::new(lua)?;
    exports.add("down", |lua, [name]: [Value; 1]| node(lua, InputSemantic::Down(button(lua, &name)?)))?;
    exports.add("pressed", |lua, [name]: [Value; 1]| node(lua, InputSemantic::Pressed(button(lua, &name)?)))?;
    seal_with(lua, "@jess/input", exports.table, &InputSemantic::FIELDS.map(InputSemantic::name), |lua, name| {
        let field = InputSemantic::FIELDS.into_iter().find(|field| field.name() == name);
        lua.pack(field.map(|field| node(lua, field)).transpose()?)
    })
}

fn node(lua: &Lua, input: InputSemantic) -> Result<Node> {
    arena::push(lua, Semantic::Input(input)).map(Node)
}

fn button(lua: &Lua, name: &Value) -> Result<Button> {
    let name: String = argument(lua, "the name of a button or key", name)?;
    name.parse::<Button>().map_err(|error| raise(error.at(origin(lua))))
}
