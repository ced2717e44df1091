//! The `@jess/render` module.

mod attachment;
mod blend;
mod buffer;
mod build;
mod compose;
mod definition;
mod graph;
mod handle;
mod iterate;
mod objects;
mod pass;
mod questions;
mod raster;
mod scene_uses;
mod target;
mod texels;

use mlua::{Function, Lua, MultiValue, Result, Table, Value};

pub(super) use self::build::Build;
pub(super) use self::definition::TechniqueDefinition;
pub(super) use self::graph::include;
pub(super) use self::handle::{resource_name, reword_unknown_method};
pub(super) use self::scene_uses::SceneQuestions;
use super::binding::{Exports, Spec, argument, call, diagnose, fail, prefix, raise, seal, with_prefix};
use super::require::Modules;
use super::runtime::state;
use crate::source::Diagnostic;

pub(super) fn module(lua: &Lua) -> Result<Table> {
    let exports = Exports::new(lua)?;
    exports.add("technique", TechniqueDefinition::new)?;
    exports.add("keepScope", keep_scope)?;
    exports.add("checkOptions", check_options)?;
    SceneQuestions::install(lua);
    exports.add("sceneUses", scene_uses::scene_uses)?;
    exports.add("read", |lua, [path]| {
        let path: String = argument(lua, "the path to read", &path)?;
        if path.is_empty() {
            return Err(fail(lua, "the path to read must not be empty"));
        }
        state::<Modules>(lua).read_data(lua, &path)
    })?;
    seal(lua, "@jess/render", exports.table)
}

/// Gives a library written in Luau the check on unknown keys that the native modules have.
fn check_options(lua: &Lua, [subject, options, keys]: [Value; 3]) -> Result<Table> {
    let subject: String = argument(lua, "the subject of checkOptions", &subject)?;
    let keys: Vec<String> = argument(lua, "the keys of checkOptions", &keys)?;
    let spec = Spec::new(lua, &subject, &options, &keys.iter().map(String::as_str).collect::<Vec<_>>());
    let spec = spec.map_err(|error| {
        let fault = diagnose(lua, &error);
        raise(Diagnostic { origin: fault.origin.as_ref().map(|origin| origin.in_script().clone()), ..fault })
    })?;
    spec.table().cloned().map_or_else(|| lua.create_table(), Ok)
}

/// Wraps a function so that the parameters that it declares are named as they would be here, whoever calls it.
fn keep_scope(lua: &Lua, [function]: [Value; 1]) -> Result<Function> {
    let function: Function = argument(lua, "the argument of keepScope", &function)?;
    let kept = prefix(lua);
    lua.create_function(move |lua, arguments: MultiValue| -> Result<MultiValue> {
        with_prefix(lua, kept.clone(), || call(lua, &function, arguments))
    })
}
