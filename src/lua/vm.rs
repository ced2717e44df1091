//! One sandboxed Luau state, and the thread that it runs on.

use std::any::type_name;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{OnceLock, mpsc};
use std::time::Duration;

use mlua::chunk::{ChunkMode, Compiler};
use mlua::{Function, Lua, Result, Table, Value};

use super::binding::{Prefix, seal};
use super::require::modules::Modules;
use super::runtime::budget::Budget;
use super::runtime::errors::Faults;
use super::runtime::sandbox::{self, Printed};
use super::runtime::sites::Sites;
use super::{Scripts, render, shader};
use crate::source::{Code, Diagnostic};

/// Parsing the deepest nesting that Luau allows takes most of this in a debug build. Untouched pages cost nothing.
const STACK_BYTES: usize = 256 << 20;

/// The name of our own Luau code in Luau's messages.
pub(super) const INTERNAL_CHUNK: &str = "[jess]";

const TICK: Duration = Duration::from_millis(10);
static TICKS: AtomicU32 = AtomicU32::new(0);

/// Runs `work` on a stack deep enough for a [`Vm`]. This thread keeps the time for it meanwhile.
pub(crate) fn with_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let (running, ended) = mpsc::channel::<()>();
        let builder = std::thread::Builder::new().name("jess script".into()).stack_size(STACK_BYTES);
        let thread = builder.spawn_scoped(scope, move || (work(), drop(running)).0);
        let thread = thread.expect("the system refused a thread for the script");
        while ended.recv_timeout(TICK) == Err(mpsc::RecvTimeoutError::Timeout) {
            TICKS.fetch_add(1, Ordering::Relaxed);
        }
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// A number that changes at least every [`TICK`] while a script runs, and is quicker to read than the clock.
pub(super) fn tick() -> u32 {
    TICKS.load(Ordering::Relaxed)
}

/// A fresh state with the native modules. It must live within [`with_stack`].
pub(crate) struct Vm(Lua);

impl Vm {
    /// `entry` names the script in the message if this fails.
    pub fn new(scripts: &Scripts, entry: &Path) -> std::result::Result<Self, Diagnostic> {
        let vm = Self(Lua::new());
        vm.install(scripts)
            .map_err(|error| Diagnostic::error(Code::Script, format!("cannot run {}: {error}", entry.display())))?;
        Ok(vm)
    }

    fn install(&self, scripts: &Scripts) -> Result<()> {
        let lua = self.lua();
        // Nothing made here is garbage, so collecting would only take time.
        lua.gc_stop();
        lua.set_app_data(Rc::new(Modules::new(scripts)));
        lua.set_app_data(Rc::<Faults>::default());
        lua.set_app_data(Rc::<Printed>::default());
        lua.set_app_data(Rc::<Prefix>::default());
        Sites::install(lua)?;
        Budget::install(lua, scripts)?;
        sandbox::install(lua)?;

        let natives = [("shader", shader::module(lua)?), ("render", render::module(lua)?)];
        for (name, exports) in &natives {
            self.register(&format!("@jess/{name}"), exports.clone());
        }
        let jess = seal(lua, "jess", lua.create_table_from(natives)?)?;
        lua.globals().raw_set("jess", jess)?;
        lua.gc_restart();
        state::<Budget>(lua).start_clock();
        lua.sandbox(true)
    }

    pub fn lua(&self) -> &Lua {
        &self.0
    }

    /// Adds a native module, such as `@jess/test`.
    pub fn register(&self, name: &str, exports: Table) {
        state::<Modules>(self.lua()).register(name, exports);
    }

    /// Runs a file, and gives what it returned.
    pub fn load(&self, path: &Path) -> Result<Value> {
        state::<Modules>(self.lua()).load_entry(self.lua(), path)
    }

    /// Every file read, or looked for and not found.
    pub fn paths(&self) -> BTreeSet<PathBuf> {
        state::<Modules>(self.lua()).files.looked_at.borrow().clone()
    }
}

/// A part of the VM's state. Sharing it out, rather than lending it, lets its user call back into Luau.
pub(super) fn state<T: 'static>(lua: &Lua) -> Rc<T> {
    lua.app_data_ref::<Rc<T>>().unwrap_or_else(|| panic!("a VM is made with its {}", type_name::<T>())).clone()
}

/// Luau of our own, which is compiled once for all VMs. It has no line numbers, so messages point at the script instead.
pub(super) struct Internal {
    text: &'static str,
    bytecode: OnceLock<Vec<u8>>,
}

impl Internal {
    pub const fn new(text: &'static str) -> Self {
        Self { text, bytecode: OnceLock::new() }
    }

    pub fn load(&self, lua: &Lua) -> Result<Function> {
        let compile = || Compiler::new().set_debug_level(0).compile(self.text).expect("our own Luau compiles");
        let bytecode = self.bytecode.get_or_init(compile);
        lua.load(&bytecode[..]).set_name(format!("={INTERNAL_CHUNK}")).set_mode(ChunkMode::Binary).into_function()
    }
}
