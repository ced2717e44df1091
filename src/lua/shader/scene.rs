//! `shader.scene`, which declares the tables that `@jess/scene` is written on.

use mlua::{Lua, Result, Value};

use super::arena;
use super::node::Node;
use crate::lua::binding::{argument, choice, fail};
use crate::plan::scene::{SCENE_TABLES, SceneTable};
use crate::render::SceneRows;
use crate::shader::Tag;

/// The name goes into dumps, labels and WGSL.
const LONGEST_NAME: usize = 1024;

pub(super) fn table(lua: &Lua, [table, name]: [Value; 2]) -> Result<Node> {
    let positions: Vec<_> = SCENE_TABLES.iter().enumerate().map(|(position, (name, _))| (*name, position)).collect();
    let table = match SCENE_TABLES[choice(lua, "the table of scene", &table, &positions)?].1.clone() {
        table if name.is_nil() => table,
        SceneTable::Rows(rows) => SceneTable::Named(rows, read_name(lua, &name)?),
        _ => return Err(fail(lua, "only objects, materials and lights have names")),
    };
    arena::declare(lua, table.declaration()).map(Node)
}

fn read_name(lua: &Lua, name: &Value) -> Result<String> {
    let name: String = argument(lua, "the name to find", name)?;
    if !(1..=LONGEST_NAME).contains(&name.len()) {
        return Err(fail(
            lua,
            format!("the name to find must have from 1 to {LONGEST_NAME} bytes, not {}", name.len()),
        ));
    }
    Ok(name)
}

/// Which of the scene's lists a value is, if it is one.
pub(crate) fn scene_rows(lua: &Lua, value: &Value) -> Option<SceneRows> {
    let Node(node) = Node::of(value)?;
    arena::read(lua, |program| {
        let declaration = program.declared(node).filter(|declaration| declaration.tag == Some(Tag::Scene))?;
        match SceneTable::from_name(&declaration.name)? {
            SceneTable::Rows(rows) => Some(rows),
            _ => None,
        }
    })
}
