//! Notes the values at the spots of a watched module.

use std::sync::Arc;

use mlua::{Lua, Result, Table, Value};

use super::binding::Read;
use super::observer::{Observer, Seen};
use super::render::resource_name;
use super::runtime::Internal;
use super::shader::{look, vertex_inputs};

static MARKERS: Internal = Internal::new(include_str!("watch.luau"));

/// How many entries of a table are looked at.
const MOST_FIELDS: usize = 64;
/// The bytes of the longest string or field name that is noted.
const LONGEST_TEXT: usize = 80;

/// Defines the markers as globals.
pub(super) fn install(lua: &Lua, observer: Arc<Observer>) -> Result<()> {
    let note = lua.create_function(move |lua, (spot, value): (usize, Value)| {
        // A shader value that is wrong says nothing of its spot. As `Other`, it would pass for a plain condition.
        if let Some(seen) = describe(lua, &value).or((!value.is_light_userdata()).then_some(Seen::Other)) {
            observer.notes().see(spot, seen);
        }
        Ok(())
    })?;
    MARKERS.load(lua)?.call((note, lua.globals()))
}

fn describe(lua: &Lua, value: &Value) -> Option<Seen> {
    match value {
        Value::LightUserData(_) => look(lua, value).map(|(ty, constant)| Seen::Shader(ty, constant)),
        Value::Boolean(boolean) => Some(Seen::Plain(boolean.to_string())),
        Value::String(_) => short_text(value).map(|text| Seen::Plain(format!("{text:?}"))),
        Value::UserData(_) => resource_name(value).map(Seen::Resource),
        Value::Table(table) => fields(lua, table),
        _ => f64::read(value).map(|number| Seen::Plain(number_text(number))),
    }
}

fn number_text(number: f64) -> String {
    let is_extreme = number != 0.0 && !(1e-6..1e16).contains(&number.abs());
    if is_extreme { format!("{number:e}") } else { number.to_string() }
}

fn short_text(value: &Value) -> Option<String> {
    value.as_string().filter(|text| text.as_bytes().len() <= LONGEST_TEXT).map(|text| text.to_string_lossy())
}

fn fields(lua: &Lua, table: &Table) -> Option<Seen> {
    let entries = table.pairs::<Value, Value>().take(MOST_FIELDS).flatten();
    let mut fields: Vec<_> =
        entries.filter_map(|(key, value)| Some((short_text(&key)?, look(lua, &value)?.0))).collect();
    fields.extend(vertex_inputs(table).iter().map(|&(name, ty)| (name.to_owned(), ty)));
    fields.sort_by(|first, second| first.0.cmp(&second.0));
    (!fields.is_empty()).then_some(Seen::Fields(fields))
}
