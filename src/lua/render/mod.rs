//! The `@jess/render` module.

mod attachment;
mod buffer;
mod build;
mod compose;
mod definition;
mod graph;
mod handle;
mod pass;
mod questions;
mod raster;
mod target;

use mlua::{Lua, Result, Table, Value};

pub(super) use self::build::Build;
pub(super) use self::definition::TechniqueDefinition;
pub(super) use self::graph::include;
pub(super) use self::handle::reword_unknown_method;
use super::binding::{Spec, argument, origin, seal};

pub(super) fn module(lua: &Lua) -> Result<Table> {
    let technique = lua.create_function(|lua, (name, declare): (Value, Value)| {
        let name = argument(lua, "a technique's name", &name)?;
        Ok(TechniqueDefinition { name, declare: argument(lua, "a technique's body", &declare)?, origin: origin(lua) })
    })?;
    let exports = [("technique", technique), ("checkOptions", lua.create_function(check_options)?)];
    seal(lua, "@jess/render", lua.create_table_from(exports)?)
}

/// Gives a library written in Luau the check on unknown keys that the native modules have.
fn check_options(lua: &Lua, (subject, options, keys): (Value, Value, Value)) -> Result<Table> {
    let subject: String = argument(lua, "the subject of checkOptions", &subject)?;
    let keys: Vec<String> = argument(lua, "the keys of checkOptions", &keys)?;
    let spec = Spec::new(lua, &subject, &options, &keys.iter().map(String::as_str).collect::<Vec<_>>())?;
    spec.table().cloned().map_or_else(|| lua.create_table(), Ok)
}
