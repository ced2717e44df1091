//! The globals that scripts see. Luau's own libraries reach no file, process or network.

use std::cell::{Cell, RefCell};

use mlua::{Function, Lua, Result, Table, Value, Variadic};

use super::budget::{charge, refuse};
use super::errors::caught;
use super::internal::Internal;
use super::state::state;
use crate::source::{Code, Diagnostic};

static SANDBOX: Internal = Internal::new(include_str!("sandbox.luau"));

/// These would run code that has no markers, or change whose globals a function sees.
const REMOVED: [&str; 4] = ["loadstring", "getfenv", "setfenv", "require"];
const RANDOM_SEED: u32 = 1;
const MOST_PRINTED_LINES: usize = 1000;

/// The lines that the script has printed.
#[derive(Default)]
pub(crate) struct Printed {
    lines: RefCell<Vec<String>>,
    /// Whether `print` is turning its arguments into text.
    pub is_printing: Cell<bool>,
}

impl Printed {
    pub fn count(&self) -> usize {
        self.lines.borrow().len()
    }

    pub fn truncate(&self, count: usize) {
        self.lines.borrow_mut().truncate(count);
    }
}

/// Makes the standard globals safe. They stay writable until `Lua::sandbox` is called.
pub(crate) fn install_sandbox(lua: &Lua) -> Result<()> {
    let globals = lua.globals();
    for name in REMOVED {
        globals.raw_remove(name)?;
    }
    globals.raw_set("print", lua.create_function(print)?)?;
    reseed(lua)?;
    let refuse_call = lua.create_function(|lua, (name, limit): (String, String)| -> Result<()> {
        Err(refuse(
            lua,
            Diagnostic::error(Code::SizeLimit, format!("{name} was asked for more than its limit of {limit}")),
        ))
    })?;
    SANDBOX.load(lua)?.call((lua.create_function(caught)?, refuse_call, globals))
}

/// Seeds `math.random`, with the same seed for every run.
pub(crate) fn reseed(lua: &Lua) -> Result<()> {
    lua.globals().get::<Table>("math")?.get::<Function>("randomseed")?.call(RANDOM_SEED)
}

/// A script's `print`. Standard output is for a command's results, so the lines are kept for the host to show.
fn print(lua: &Lua, values: Variadic<Value>) -> Result<()> {
    let printed = state::<Printed>(lua);
    let count = printed.count();
    if count == MOST_PRINTED_LINES {
        printed.lines.borrow_mut().push(format!("(only the first {MOST_PRINTED_LINES} lines are shown)"));
    } else if count < MOST_PRINTED_LINES {
        let tostring: Function = lua.globals().get("tostring")?;
        let word = |value| {
            let word: mlua::LuaString = tostring.call(value)?;
            charge(lua, word.as_bytes().len()).map(|()| word.to_string_lossy())
        };
        let was_printing = printed.is_printing.replace(true);
        let words = values.into_iter().map(word).collect::<Result<Vec<_>>>();
        printed.is_printing.set(was_printing);
        printed.lines.borrow_mut().push(words?.join("\t"));
    }
    Ok(())
}

/// The lines printed since this was last called.
pub(crate) fn take_printed(lua: &Lua) -> Vec<String> {
    state::<Printed>(lua).lines.take()
}
