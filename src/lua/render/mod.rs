//! The `@jess/render` module.

mod attachment;
mod buffer;
mod build;
mod compose;
mod graph;
mod handle;
mod pass;
mod questions;
mod raster;
mod target;

use mlua::{Function, Lua, MetaMethod, Result, Table, UserData, UserDataFields, UserDataMethods, Value};

pub(super) use self::build::Build;
pub(super) use self::handle::reword_unknown_method;
use super::binding::{Read, Spec, argument, fail, origin, seal, unknown_name};
use crate::source::SourceOrigin;

pub(super) fn module(lua: &Lua) -> Result<Table> {
    let technique = lua.create_function(|lua, (name, declare): (Value, Value)| {
        let name = argument(lua, "a technique's name", &name)?;
        Ok(Definition { name, declare: argument(lua, "a technique's body", &declare)?, origin: origin(lua) })
    })?;
    let exports = [("technique", technique), ("checkOptions", lua.create_function(check_options)?)];
    seal(lua, "@jess/render", lua.create_table_from(exports)?)
}

/// Gives a library written in Luau the check on unknown keys that the native modules have.
fn check_options(lua: &Lua, (subject, options, keys): (Value, Value, Value)) -> Result<Table> {
    let subject: String = argument(lua, "the subject of checkOptions", &subject)?;
    let keys: Vec<String> = argument(lua, "the keys of checkOptions", &keys)?;
    let spec = Spec::new(lua, &subject, &options, &keys.iter().map(String::as_str).collect::<Vec<_>>())?;
    spec.table().cloned().map_or_else(|| lua.create_table(), Ok)
}

/// What `render.technique` gives: a name, and the function that declares the rest.
#[derive(Clone)]
pub(super) struct Definition {
    pub name: String,
    declare: Function,
    pub origin: SourceOrigin,
}

impl UserData for Definition {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "technique");
        fields.add_field_method_get("name", |_, this| Ok(this.name.clone()));
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method(MetaMethod::ToString, |_, this, ()| Ok(format!("technique \"{}\"", this.name)));
        methods.add_meta_method(MetaMethod::Index, |lua, _, key: Value| -> Result<()> {
            Err(unknown_name(lua, "a technique", &key, ["name"]))
        });
        methods.add_meta_method(MetaMethod::Call, |lua, this, ()| -> Result<()> {
            Err(fail(lua, format!("technique \"{}\" cannot be called: pass it to graph:include", this.name)))
        });
    }
}

impl Read for Definition {
    fn expected() -> String {
        "a technique".into()
    }

    fn read(value: &Value) -> Option<Self> {
        value.as_userdata()?.borrow::<Self>().ok().map(|definition| definition.clone())
    }
}
