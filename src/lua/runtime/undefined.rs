//! Finds the misspelt variable behind a fault about nil. To Luau, such a variable is a global with no value.

use mlua::{Lua, Table, Value};

use super::sites::Sites;
use super::state::state;
use crate::shader::Semantic;
use crate::source::{Diagnostic, did_you_mean};

/// Adds the cause to a fault about nil, if the running operation reads a variable that is not defined.
pub(crate) fn explain_nil(lua: &Lua, mut fault: Diagnostic) -> Diagnostic {
    if let Some(cause) = undefined_variable(lua) {
        fault.message += &format!(", because {cause}");
    }
    fault
}

/// Names the first global that the running operation reads and that has no value, and suggests what was meant.
fn undefined_variable(lua: &Lua) -> Option<String> {
    let running = state::<Sites>(lua).running()?;
    let (module, site) = (running.module(), running.site()?);
    let variables = &module.chunk.variables;
    let reads = variables
        .global_reads
        .iter()
        .filter(|read| read.function == running.function() && site.extent.contains(&read.at));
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
    } else if variables.locals.contains(name) {
        ": a local of that name is declared later, or in another block".to_owned()
    } else {
        let standard =
            ["assert", "error", "math", "pairs", "print", "require", "string", "table", "tonumber", "tostring"];
        did_you_mean(name, variables.locals.iter().map(String::as_str).chain(standard))
    };
    Some(format!("\"{name}\" is not defined{advice}"))
}
