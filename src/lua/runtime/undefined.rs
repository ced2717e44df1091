//! Explains a fault about nil by the misspelt variable behind it. To Luau, that is a global with no value.

use mlua::{Lua, Table, Value};

use crate::lua::require::modules::Module;
use crate::lua::syntax::rewrite::Site;
use crate::shader::Semantic;
use crate::source::did_you_mean;

/// Words on the first global that a function reads within a site and that has no value.
pub(crate) fn explain(lua: &Lua, module: &Module, function: u32, site: &Site) -> Option<String> {
    let names = &module.chunk.names;
    let reads = names.global_reads.iter().filter(|read| read.function == function && site.extent.contains(&read.at));
    let name = reads
        .map(|read| read.name.as_str())
        .find(|&name| module.environment.get(name).is_ok_and(|value: Value| value.is_nil()))?;
    let jess: Table = lua.globals().get("jess").ok()?;
    let advice = if jess.raw_get::<Value>(name).ok()?.is_table() {
        format!(": write local {name} = require(\"@jess/{name}\")")
    } else if !jess.raw_get::<Table>("shader").ok()?.raw_get::<Value>(name).ok()?.is_nil()
        || Semantic::from_name(name).is_some()
    {
        format!(": did you mean shader.{name}?")
    } else if names.locals.contains(name) {
        ": a local of that name is declared later, or in another block".to_owned()
    } else {
        let standard =
            ["assert", "error", "math", "pairs", "print", "require", "string", "table", "tonumber", "tostring"];
        did_you_mean(name, names.locals.iter().map(String::as_str).chain(standard))
    };
    Some(format!("\"{name}\" is not defined{advice}"))
}
