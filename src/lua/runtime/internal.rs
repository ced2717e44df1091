//! The parts of the runtime that are written in Luau.

use std::sync::OnceLock;

use mlua::chunk::{ChunkMode, Compiler};
use mlua::{Function, Lua, Result, Table};

/// The name of our own Luau code in Luau's messages.
pub(super) const INTERNAL_CHUNK: &str = "[jess]";

/// Luau of our own, which is compiled once for all VMs. It has no line numbers, so messages point at the script instead.
pub(crate) struct Internal {
    text: &'static str,
    bytecode: OnceLock<Vec<u8>>,
}

impl Internal {
    pub const fn new(text: &'static str) -> Self {
        Self { text, bytecode: OnceLock::new() }
    }

    pub fn load(&self, lua: &Lua) -> Result<Function> {
        self.load_in(lua, lua.globals())
    }

    /// The same, with other globals.
    pub fn load_in(&self, lua: &Lua, environment: Table) -> Result<Function> {
        let compile = || Compiler::new().set_debug_level(0).compile(self.text).expect("our own Luau compiles");
        let bytecode = self.bytecode.get_or_init(compile);
        lua.load(&bytecode[..])
            .set_name(format!("={INTERNAL_CHUNK}"))
            .set_mode(ChunkMode::Binary)
            .set_environment(environment)
            .into_function()
    }
}
