//! Takes Rust values from a script's, with no coercion, and says what is wrong in the author's words.

use std::fmt::Display;

use mlua::{Function, Lua, Result, Table, Value};

use super::list::not_a_list;
use crate::lua::limits::count_text;
use crate::lua::runtime::{explain_nil, origin, raise};
use crate::source::{Code, Diagnostic, did_you_mean};

/// Names and paths are copied into Rust many times over, so they are kept short.
pub(crate) const LONGEST_STRING: usize = 4096;
/// A list can hold one string many times at no cost to Luau, but Rust copies each item. So lists are bounded too.
const LONGEST_LIST: usize = 1 << 16;

/// A type that a script can give.
pub(crate) trait Read: Sized {
    /// What a script must give, as in "a string".
    fn expected() -> String;

    fn read(value: &Value) -> Option<Self>;

    /// What the script gave instead.
    fn found(value: &Value) -> String {
        describe(value)
    }
}

/// The fault that `what` is `value`, where it must be `expected`.
pub(crate) fn wrong_value(lua: &Lua, what: impl Display, expected: impl Display, value: &Value) -> Diagnostic {
    mismatch(lua, format!("{what} must be {expected}, not {}", describe(value)), value)
}

/// A fault about `value`. If that is nil, the message also names the undefined variable that it came from.
pub(crate) fn mismatch(lua: &Lua, message: String, value: &Value) -> Diagnostic {
    let fault = Diagnostic::error(Code::Argument, message).at(origin(lua));
    if value.is_nil() { explain_nil(lua, fault) } else { fault }
}

/// Reads a value. `what` names it in the message if it is wrong.
pub(crate) fn argument<T: Read>(lua: &Lua, what: &str, value: &Value) -> Result<T> {
    let message = || format!("{what} must be {}, not {}", T::expected(), T::found(value));
    T::read(value).ok_or_else(|| raise(mismatch(lua, message(), value)))
}

/// Reads one of a few strings.
pub(crate) fn choice<T: Clone>(lua: &Lua, what: &str, value: &Value, choices: &[(&str, T)]) -> Result<T> {
    let given = String::read(value);
    if let Some((_, chosen)) = choices.iter().find(|(name, _)| given.as_deref() == Some(name)) {
        return Ok(chosen.clone());
    }
    let mut names: Vec<_> = choices.iter().map(|(name, _)| format!("\"{name}\"")).collect();
    let last = names.pop().unwrap_or_default();
    let names = if names.is_empty() { last } else { format!("{} or {last}", names.join(", ")) };
    let (found, suggestion) = match given {
        Some(given) => (format!("\"{given}\""), did_you_mean(&given, choices.iter().map(|(name, _)| name))),
        None => (describe(value), String::new()),
    };
    Err(raise(mismatch(lua, format!("{what} must be {names}, not {found}{suggestion}"), value)))
}

/// Like [`describe`], for a place that takes a list among other things. It says why a table is no list.
pub(crate) fn describe_for_list(value: &Value) -> String {
    value.as_table().and_then(not_a_list).unwrap_or_else(|| describe(value))
}

/// A value as a message names it.
pub(crate) fn describe(value: &Value) -> String {
    let with_article = |noun: &str| {
        format!("{} {noun}", if noun.starts_with(['a', 'e', 'i', 'o', 'A', 'E', 'I', 'O']) { "an" } else { "a" })
    };
    match value {
        Value::Nil => "nil".into(),
        Value::Boolean(boolean) => boolean.to_string(),
        Value::Integer(number) => format!("the number {number}"),
        Value::Number(number) => format!("the number {number:?}"),
        Value::String(text) if text.as_bytes().len() <= 64 => format!("the string {:?}", text.to_string_lossy()),
        Value::String(text) if text.as_bytes().len() > LONGEST_STRING => {
            format!("a string longer than the limit of {} bytes", count_text(LONGEST_STRING))
        }
        Value::String(text) => format!("a string of {} bytes", text.as_bytes().len()),
        Value::LightUserData(_) => "a shader value".into(),
        Value::UserData(data) => {
            with_article(&data.type_name().map_or("userdata".into(), |name| name.to_string_lossy()))
        }
        other => with_article(other.type_name()),
    }
}

macro_rules! readable {
    ($($type:ty: $expected:literal, $read:expr;)*) => {$(
        impl Read for $type {
            fn expected() -> String {
                $expected.into()
            }

            fn read(value: &Value) -> Option<Self> {
                let read: fn(&Value) -> Option<Self> = $read;
                read(value)
            }
        }
    )*};
}

readable! {
    Value: "a value", |value| Some(value.clone());
    bool: "true or false", Value::as_boolean;
    f64: "a number", |value| value.as_number().or(value.as_integer().map(|number| number as f64));
    f32: "a finite number", |value| Some(f64::read(value)? as f32).filter(|number| number.is_finite());
    i32: "a whole number", whole;
    u32: "a whole number from 0 to 4294967295", whole;
    u8: "a whole number from 0 to 255", whole;
    Table: "a table", |value| value.as_table().cloned();
    Function: "a function", |value| value.as_function().cloned();
    String: "a string", |value| {
        value.as_string().filter(|text| text.as_bytes().len() <= LONGEST_STRING).map(|text| text.to_string_lossy())
    };
}

fn whole<T: TryFrom<i64>>(value: &Value) -> Option<T> {
    T::try_from(f64::read(value).filter(|number| number.fract() == 0.0)? as i64).ok()
}

impl<T: Read> Read for Option<T> {
    fn expected() -> String {
        T::expected()
    }

    fn read(value: &Value) -> Option<Self> {
        if value.is_nil() { Some(None) } else { T::read(value).map(Some) }
    }

    fn found(value: &Value) -> String {
        T::found(value)
    }
}

impl<T: Read> Read for Vec<T> {
    fn expected() -> String {
        format!("a list in which each item is {}", T::expected())
    }

    fn read(value: &Value) -> Option<Self> {
        let table = value.as_table().filter(|table| table.raw_len() <= LONGEST_LIST && not_a_list(table).is_none())?;
        table.sequence_values().map(|item| T::read(&item.ok()?)).collect()
    }

    fn found(value: &Value) -> String {
        let Some(table) = value.as_table() else { return describe(value) };
        if table.raw_len() > LONGEST_LIST {
            return format!("a list longer than the limit of {}", count_text(LONGEST_LIST));
        }
        let wrong_item = || table.sequence_values().flatten().find(|item| T::read(item).is_none());
        let holding_it = || Some(format!("a list that holds {}", T::found(&wrong_item()?)));
        not_a_list(table).or_else(holding_it).unwrap_or_else(|| describe(value))
    }
}
