//! One sandboxed Luau state.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use mlua::{Lua, Result, Table, Value};

use super::binding::{Prefix, seal};
use super::limits::size_text;
use super::require::{Modules, Scripts};
use super::runtime::{Budget, Faults, Markers, Printed, Quick, Sites, install_sandbox, state};
use super::{render, shader, watch};
use crate::source::{Code, Diagnostic};

/// A fresh state with the native modules. It must be made and dropped on a `script_thread`.
pub(crate) struct Vm(Lua);

/// A state that belongs to no run yet. It has all its functions, which are the same for every run.
pub(super) struct BlankVm(Result<Lua>);

impl BlankVm {
    pub fn open() -> Self {
        let lua = Lua::new();
        Self(define_globals(&lua).map(|()| lua))
    }

    /// Scripts may read in `allow_read`, as well as in their projects. If this fails, the message names `entry`.
    pub fn start(self, scripts: &Scripts, entry: &Path, allow_read: &[PathBuf]) -> std::result::Result<Vm, Diagnostic> {
        let started = self.0.map(Vm).and_then(|vm| vm.start(scripts, allow_read).map(|()| vm));
        started.map_err(|error| setup_failure(scripts, entry, &error))
    }
}

fn define_globals(lua: &Lua) -> Result<()> {
    // Nothing made here is garbage, so collecting would only take time.
    lua.gc_stop();
    Sites::install(lua)?;
    Markers::install(lua)?;
    let raw_pcall = lua.globals().get("pcall")?;
    install_sandbox(lua)?;
    let natives = [
        ("shader", shader::module(lua, raw_pcall)?),
        ("render", render::module(lua)?),
        ("input", shader::input_module(lua)?),
    ];
    lua.globals().raw_set("jess", seal(lua, "jess", lua.create_table_from(natives)?)?)
}

impl Vm {
    /// Opens a state and starts it, as [`BlankVm::start`] describes.
    #[cfg(any(feature = "cli", test))]
    pub fn new(scripts: &Scripts, entry: &Path, allow_read: &[PathBuf]) -> std::result::Result<Self, Diagnostic> {
        BlankVm::open().start(scripts, entry, allow_read)
    }

    fn start(&self, scripts: &Scripts, allow_read: &[PathBuf]) -> Result<()> {
        let lua = self.lua();
        lua.set_app_data(Rc::new(Modules::new(scripts, allow_read)));
        lua.set_app_data(Rc::<Printed>::default());
        lua.set_app_data(Rc::<Prefix>::default());
        Quick::install(lua);
        Budget::install(lua, scripts.limits, scripts.waiting_saves.clone(), scripts.observer.clone())?;
        Faults::install(lua, render::reword_unknown_method, scripts.observer.clone());
        shader::install_arena(lua);
        for native in lua.globals().raw_get::<Table>("jess")?.pairs::<String, Table>() {
            let (name, exports) = native?;
            self.register(&format!("@jess/{name}"), exports);
        }
        if let Some(observer) = scripts.observer.as_ref().filter(|observer| observer.watched.is_some()) {
            watch::install(lua, observer.clone())?;
        }
        lua.gc_restart();
        // Setting the VM up does not count as the script's time.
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

    /// The file that `require(request)` would run in the file `from`, if there is one.
    #[cfg(feature = "cli")]
    pub fn locate(&self, from: &Path, request: &str) -> Option<PathBuf> {
        state::<Modules>(self.lua()).locate(self.lua(), from, request)
    }

    /// Every file read, or looked for and not found.
    pub fn paths(&self) -> BTreeSet<PathBuf> {
        state::<Modules>(self.lua()).files.looked_at.borrow().clone()
    }
}

/// Setting a VM up fails only if its memory limit is too small even for that.
fn setup_failure(scripts: &Scripts, entry: &Path, error: &mlua::Error) -> Diagnostic {
    if !error.chain().any(|cause| matches!(cause.downcast_ref(), Some(mlua::Error::MemoryError(_)))) {
        return Diagnostic::bug(format!("cannot run {}: {error}", entry.display()));
    }
    let limit = size_text(scripts.limits.memory_bytes);
    Diagnostic::error(
        Code::MemoryLimit,
        format!("cannot run {}: its memory limit of {limit} is too small", entry.display()),
    )
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::lua::limits::Limits;
    use crate::lua::runtime::with_stack;

    /// A sleeping thread is to the clocks what one is that waits for a core.
    #[test]
    fn time_in_which_the_script_does_not_run_is_not_counted() {
        let limit = Duration::from_millis(250);
        let mut scripts = Scripts::new(Limits { time: limit, ..Limits::default() });
        scripts.insert("main.jsl", "for _ = 1, 10 do end return 7");
        let result = with_stack(|| {
            let vm = Vm::new(&scripts, "main.jsl".as_ref(), &[]).unwrap();
            std::thread::sleep(2 * limit);
            vm.load("main.jsl".as_ref()).map(|value| value.as_i32()).map_err(|error| error.to_string())
        });
        assert_eq!(result, Ok(Some(7)));
    }
}
