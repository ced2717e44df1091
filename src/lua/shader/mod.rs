//! The `@jess/shader` module.
//!
//! All the shader values of a run are nodes of one arena. Each program is a copy of the nodes that its stages reach.

mod access;
mod arena;
mod buffer;
mod control;
mod convert;
mod declare;
mod func;
mod functions;
mod guards;
mod node;
mod stages;
mod texture;
mod value;

use mlua::{Lua, Result, Table};

pub(crate) use access::{ShaderResource, add_resource_methods, resource_methods};
pub(crate) use convert::{constant, element, exact_type, formula};
pub(crate) use declare::{COMPARES, is_linear};
pub(crate) use guards::check_guard;
pub(crate) use stages::{program, program_from_stages, program_origin, program_value};

use super::binding::{Exports, seal_with};
use crate::shader::Semantic;

pub(crate) fn module(lua: &Lua) -> Result<Table> {
    arena::Arena::install(lua);
    value::install(lua)?;
    let exports = Exports::new(lua)?;
    functions::export(&exports)?;
    declare::export(&exports)?;
    access::export(&exports)?;
    control::export(&exports)?;
    exports.add("func", func::func)?;
    exports.add("program", stages::raster)?;
    exports.add("compute", stages::compute)?;
    let semantics: Vec<_> = Semantic::ALL.iter().map(|semantic| semantic.name()).collect();
    seal_with(lua, "@jess/shader", exports.table, &semantics, |lua, name| {
        let node = Semantic::from_name(name).map(|semantic| arena::push(lua, semantic)).transpose()?;
        lua.pack(node.map(node::Node))
    })
}
