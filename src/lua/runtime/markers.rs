//! Gives a VM the markers that rewritten code calls. `markers.luau` defines them.

use std::rc::Rc;

use mlua::{Function, Lua, Result, Value};

use super::budget::charge;
use super::internal::Internal;
use super::module::Module;
use super::sites::{FRAME_BYTES, Sites};
use super::state::state;
use crate::lua::syntax::Guard;

static MARKERS: Internal = Internal::new(include_str!("markers.luau"));

/// Checks a guard of a module. The first value is the one guarded. The second is the other operand of a comparison,
/// or the serial that goes with an assignment.
pub(crate) type CheckGuard = fn(&Lua, &Module, &Guard, Value, Value) -> Result<()>;

pub(crate) struct Markers {
    /// Makes a module's `_jess_enter`.
    make_enter: Function,
}

impl Markers {
    /// Defines the markers as globals.
    pub fn install(lua: &Lua, check: CheckGuard) -> Result<()> {
        let guard = lua.create_function(move |lua, (value, other): (Value, Value)| {
            let Some(running) = state::<Sites>(lua).running() else { return Ok(()) };
            let guard = running.site().and_then(|site| site.guard.as_ref());
            guard.map_or(Ok(()), |guard| check(lua, running.module(), guard, value, other))
        })?;
        let make_enter = MARKERS.load(lua)?.call((state::<Sites>(lua).shared(), guard, lua.globals()))?;
        lua.set_app_data(Rc::new(Self { make_enter }));
        Ok(())
    }

    /// Gives a new module's globals the marker with which its functions start.
    pub fn add_module(&self, lua: &Lua, module: &Rc<Module>) -> Result<()> {
        state::<Sites>(lua).add_module(module);
        let (environment, module) = (&module.environment, module.clone());
        let open_frame = lua.create_function(move |lua, function| {
            charge(lua, FRAME_BYTES)?;
            Ok(state::<Sites>(lua).open_frame(&module, function) as f64)
        })?;
        environment.raw_set("_jess_enter", self.make_enter.call::<Function>(open_frame)?)
    }
}
