//! Tables in which a misspelt name is an error.

use mlua::{Lua, Result, Table, Value};

use super::read::{Read, describe, mismatch};
use crate::lua::runtime::{fail_as, raise};
use crate::source::{Code, did_you_mean};

/// Makes a table read-only. Reading a name that it lacks becomes an error, which suggests the nearest name.
pub(crate) fn seal(lua: &Lua, name: &str, exports: Table) -> Result<Table> {
    seal_with(lua, name, exports, &[], |_, _| Ok(Value::Nil))
}

/// Like [`seal`], with further names whose values `compute` makes each time they are read.
pub(crate) fn seal_with(
    lua: &Lua,
    name: &str,
    exports: Table,
    computed: &[&str],
    compute: impl Fn(&Lua, &str) -> Result<Value> + 'static,
) -> Result<Table> {
    let name = name.to_owned();
    let computed: Vec<String> = computed.iter().map(|&name| name.into()).collect();
    let index = lua.create_function(move |lua, (exports, key): (Table, Value)| {
        let bytes = key.as_string().map(|key| key.as_bytes());
        if let Some(name) = computed.iter().find(|name| bytes.as_deref() == Some(name.as_bytes())) {
            return compute(lua, name);
        }
        let stored = exports.pairs::<String, Value>().flatten().map(|(key, _)| key);
        Err(unknown_name(lua, &name, &key, stored.chain(computed.clone())))
    })?;
    let metatable = lua.create_table_from([("__index", index)])?;
    metatable.set_readonly(true);
    exports.set_metatable(Some(metatable))?;
    exports.set_readonly(true);
    Ok(exports)
}

/// The error for indexing `subject` with a key that is none of its `names`.
pub(crate) fn unknown_name<S: AsRef<str>>(
    lua: &Lua,
    subject: &str,
    key: &Value,
    names: impl IntoIterator<Item = S>,
) -> mlua::Error {
    match String::read(key) {
        Some(key) => {
            fail_as(lua, Code::UnknownName, format!("{subject} has no \"{key}\"{}", did_you_mean(&key, names)))
        }
        None => raise(mismatch(lua, format!("{subject} cannot be indexed with {}", describe(key)), key)),
    }
}
