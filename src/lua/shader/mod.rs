//! The `@jess/shader` module, and `@jess/input`, whose exports are shader values too.
//!
//! All the shader values of a run are nodes of one arena. Each program is a copy of the nodes that its stages reach.

mod access;
mod arena;
mod assertion;
mod assign;
mod buffer;
mod compare;
mod control;
mod convert;
mod declare;
mod flow;
mod func;
mod functions;
mod input;
mod lines;
mod look;
mod node;
mod operators;
mod scene;
mod stages;
mod subgroup;
mod texture;
mod value;

use mlua::{Function, Lua, Result, Table};

pub(crate) use access::{ShaderResource, add_resource_methods, resource_methods};
pub(crate) use convert::{constant, element, exact_type, formula};
pub(crate) use declare::{COMPARES, is_linear};
#[cfg(feature = "cli")]
pub(crate) use flow::recovering;
pub(crate) use flow::{apart, happens_once, note_module};
pub(crate) use input::input_module;
#[cfg(feature = "cli")]
pub(crate) use lines::counted_modules;
pub(crate) use look::{look, vertex_inputs};
pub(crate) use scene::scene_rows;
pub(crate) use stages::{program, program_from_stages, program_origin, program_value};

use super::binding::{Exports, seal_with};
use crate::shader::Semantic;

/// Gives a VM the arena for its shader values. The VM must have its budget by then.
pub(crate) fn install_arena(lua: &Lua) {
    arena::Arena::install(lua);
}

/// Makes the module, and lets Luau's control flow take its values. `raw_pcall` is `pcall` as it was before the sandbox.
pub(crate) fn module(lua: &Lua, raw_pcall: Function) -> Result<Table> {
    value::install(lua)?;
    lines::install(lua)?;
    let exports = Exports::new(lua)?;
    functions::export(&exports)?;
    subgroup::export(&exports)?;
    declare::export(&exports)?;
    access::export(&exports)?;
    control::export(&exports)?;
    exports.add("scene", scene::table)?;
    exports.add("func", func::func)?;
    exports.add("program", stages::raster)?;
    exports.add("compute", stages::compute)?;
    flow::install(lua, &exports.table, raw_pcall)?;
    let semantics: Vec<_> = Semantic::ALL.iter().map(|semantic| semantic.name()).collect();
    seal_with(lua, "@jess/shader", exports.table, &semantics, |lua, name| {
        let node = Semantic::from_name(name).map(|semantic| arena::push(lua, semantic)).transpose()?;
        lua.pack(node.map(node::Node))
    })
}
