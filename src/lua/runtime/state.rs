//! Looks up the parts of a VM's state.

use std::any::type_name;
use std::rc::Rc;

use mlua::Lua;

/// A part of the VM's state. The caller gets an `Rc`, not a borrow, so that it may call back into Luau meanwhile.
pub(crate) fn state<T: 'static>(lua: &Lua) -> Rc<T> {
    lua.app_data_ref::<Rc<T>>().unwrap_or_else(|| panic!("a VM is made with its {}", type_name::<T>())).clone()
}
