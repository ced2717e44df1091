//! Luau's own control flow and assignments, on shader values.
//!
//! The rewrite puts a marker on every condition, loop, exit and assignment. While these meet only plain values, they
//! do what Luau does. When a condition is a Bool, both arms run, one after the other. A journal undoes the writes of
//! the first, and the places that differ at the end are merged.
//!
//! The markers are written in Luau, since they mostly handle Luau's tables and closures. Each file gets the table
//! `flow`, and adds to it what the later ones need. `code` and `values` give them what only Rust can do.

mod code;
mod values;

use std::rc::Rc;

use mlua::{FromLua, FromLuaMulti, Function, IntoLua, IntoLuaMulti, Lua, ObjectLike, Result, Table, Value};

use super::arena::Arena;
use crate::lua::binding::{Exports, call};
use crate::lua::runtime::{Internal, Sites, state};
pub(super) use values::{refuse, refuse_in_luau};

static PARTS: [Internal; 14] = [
    Internal::new(include_str!("journal.luau")),
    Internal::new(include_str!("caches.luau")),
    Internal::new(include_str!("aliases.luau")),
    Internal::new(include_str!("merge.luau")),
    Internal::new(include_str!("exits.luau")),
    Internal::new(include_str!("branches.luau")),
    Internal::new(include_str!("comparisons.luau")),
    Internal::new(include_str!("carry.luau")),
    Internal::new(include_str!("passes.luau")),
    Internal::new(include_str!("loops.luau")),
    Internal::new(include_str!("bodies.luau")),
    Internal::new(include_str!("places.luau")),
    Internal::new(include_str!("library.luau")),
    Internal::new(include_str!("math.luau")),
];

struct Flow(Table);

/// Defines the markers, and extends the standard library. `raw_pcall` is Luau's own, which hides nothing.
pub(super) fn install(lua: &Lua, shader: &Table, raw_pcall: Function) -> Result<()> {
    let native = Exports::new(lua)?;
    code::export(&native)?;
    values::export(&native)?;
    let flow = lua.create_table_from([("native", native.table), ("shader", shader.clone())])?;
    flow.raw_set("state", state::<Sites>(lua).shared())?;
    flow.raw_set("pcall", raw_pcall)?;
    let standard = standard_globals(lua)?;
    for part in &PARTS {
        part.load_in(lua, standard.clone())?.call::<()>((&flow, lua.globals()))?;
    }
    lua.set_app_data(Rc::new(Flow(flow)));
    Ok(())
}

/// A copy of the globals as they are now. The markers use these, and not the versions that they give to scripts.
fn standard_globals(lua: &Lua) -> Result<Table> {
    let clone: Function = lua.globals().get::<Table>("table")?.get("clone")?;
    let standard: Table = clone.call(lua.globals())?;
    for library in ["bit32", "buffer", "coroutine", "math", "string", "table"] {
        standard.raw_set(library, clone.call::<Table>(standard.raw_get::<Table>(library)?)?)?;
    }
    standard.set_safeenv(true);
    Ok(standard)
}

/// Calls a function of the table `flow`.
pub(super) fn run<R: FromLuaMulti>(lua: &Lua, name: &str, arguments: impl IntoLuaMulti) -> Result<R> {
    call(lua, &state::<Flow>(lua).0.raw_get(name)?, arguments)
}

/// Notes that a table or function which Rust has made for a script is new, so that a GPU body may change it freely.
pub(super) fn young<T: IntoLua + FromLua>(lua: &Lua, made: T) -> Result<T> {
    state::<Flow>(lua).0.call_function("young", made)
}

/// Notes what a module has returned. A cache may be filled with that, although it is not new.
pub(crate) fn note_module(lua: &Lua, result: &Value) -> Result<()> {
    run(lua, "noteModule", result)
}

/// Refuses a method of the graph where the GPU decides whether it runs.
pub(crate) fn happens_once(lua: &Lua, method: &str) -> Result<()> {
    run(lua, "happensOnce", method)
}

/// Runs scripts as if no GPU body were open, as a module's top level must run.
pub(crate) fn apart<T>(lua: &Lua, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let put_back: Function = run(lua, "setAside", ())?;
    let arena = state::<Arena>(lua);
    let was_refused = arena.is_refused.replace(false);
    let outer_depth = arena.outer_depth.replace(arena.program.borrow().depth());
    let result = work();
    arena.outer_depth.set(outer_depth);
    arena.is_refused.update(|is| was_refused || is && result.is_err());
    // This fails only past a limit, which every later call reports again.
    _ = put_back.call::<()>(());
    result
}

/// Runs scripts whose failure the caller expects and survives, even if that is a refusal.
#[cfg(feature = "cli")]
pub(crate) fn recovering<T>(lua: &Lua, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let recover: Function = run(lua, "recovery", ())?;
    let result = work();
    if result.is_err() {
        state::<Arena>(lua).is_refused.set(false);
        _ = recover.call::<()>(());
    }
    result
}
