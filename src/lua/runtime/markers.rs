//! Gives a VM the markers that rewritten code calls. `markers.luau` defines them.

use std::rc::Rc;

use mlua::{Function, Lua, Result};

use super::budget::charge;
use super::internal::Internal;
use super::module::Module;
use super::sites::{FRAME_BYTES, Sites};
use super::state::state;

static MARKERS: Internal = Internal::new(include_str!("markers.luau"));

pub(crate) struct Markers {
    /// Makes a module's `_jess_enter`.
    make_enter: Function,
}

impl Markers {
    /// Defines the markers as globals.
    pub fn install(lua: &Lua) -> Result<()> {
        let make_enter = MARKERS.load(lua)?.call((state::<Sites>(lua).shared(), lua.globals()))?;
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
        environment.raw_set("_jess_globals", environment)?;
        environment.raw_set("_jess_enter", self.make_enter.call::<Function>(open_frame)?)
    }
}
