//! A technique as a script holds it, before it is declared.

use std::collections::BTreeMap;

use mlua::{Function, Lua, MetaMethod, Result, Table, UserData, UserDataFields, UserDataMethods, Value};

use crate::lua::binding::{Read, argument, fail, origin, unknown_name};
use crate::source::SourceOrigin;

/// What `render.technique` gives: a name, and the function that declares the rest.
#[derive(Clone)]
pub(crate) struct TechniqueDefinition {
    pub name: String,
    pub(super) declare: Function,
    pub origin: SourceOrigin,
    /// What its author offers beside it, such as a function that makes variants of it.
    members: BTreeMap<String, Value>,
}

impl TechniqueDefinition {
    /// Reads the arguments of `render.technique`.
    pub(super) fn new(lua: &Lua, [name, declare, members]: [Value; 3]) -> Result<Self> {
        Ok(Self {
            name: argument(lua, "a technique's name", &name)?,
            declare: argument(lua, "a technique's body", &declare)?,
            origin: origin(lua),
            members: read_members(lua, &members)?,
        })
    }
}

fn read_members(lua: &Lua, given: &Value) -> Result<BTreeMap<String, Value>> {
    let mut members = BTreeMap::new();
    if given.is_nil() {
        return Ok(members);
    }
    let table: Table = argument(lua, "a technique's members", given)?;
    for pair in table.pairs::<Value, Value>() {
        let (key, value) = pair?;
        let key: String = argument(lua, "the name of a technique's member", &key)?;
        if key == "name" {
            return Err(fail(lua, "a technique's member cannot be called \"name\", which holds the technique's name"));
        }
        members.insert(key, value);
    }
    Ok(members)
}

impl UserData for TechniqueDefinition {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "technique");
        fields.add_field_method_get("name", |_, this| Ok(this.name.clone()));
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method(MetaMethod::ToString, |_, this, ()| Ok(format!("technique \"{}\"", this.name)));
        methods.add_meta_method(MetaMethod::Index, |lua, this, key: Value| {
            let names = this.members.keys().map(String::as_str).chain(["name"]);
            let member = String::read(&key).and_then(|key| this.members.get(&key));
            member.cloned().ok_or_else(|| unknown_name(lua, "a technique", &key, names))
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
