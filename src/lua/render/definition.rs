//! A technique as a script holds it, before it is declared.

use mlua::{Function, MetaMethod, Result, UserData, UserDataFields, UserDataMethods, Value};

use crate::lua::binding::{Read, fail, unknown_name};
use crate::source::SourceOrigin;

/// What `render.technique` gives: a name, and the function that declares the rest.
#[derive(Clone)]
pub(crate) struct TechniqueDefinition {
    pub name: String,
    pub(super) declare: Function,
    pub origin: SourceOrigin,
}

impl UserData for TechniqueDefinition {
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

impl Read for TechniqueDefinition {
    fn expected() -> String {
        "a technique".into()
    }

    fn read(value: &Value) -> Option<Self> {
        value.as_userdata()?.borrow::<Self>().ok().map(|definition| definition.clone())
    }
}
