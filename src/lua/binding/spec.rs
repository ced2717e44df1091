//! Tables of options.

use mlua::{Lua, Result, Table, Value};

use super::read::{Read, argument, choice, describe};
use crate::lua::runtime::{fail, origin, raise};
use crate::source::{Code, Diagnostic, did_you_mean};

/// A table of options with no unknown key. A missing table is an empty one.
pub(crate) struct Spec<'a> {
    lua: &'a Lua,
    /// What the options are for, as in "sampler".
    subject: &'a str,
    table: Option<Table>,
    /// The table's entries. Most options are absent, and asking Luau for each would cost far more than looking here.
    given: Vec<(String, Value)>,
}

impl<'a> Spec<'a> {
    pub fn new(lua: &'a Lua, subject: &'a str, value: &Value, keys: &[&str]) -> Result<Self> {
        let table = match Option::<Table>::read(value) {
            Some(table) => table,
            None => argument(lua, &format!("the options of {subject}"), value)?,
        };
        let mut given = Vec::new();
        let entries = table.iter().flat_map(|table| table.pairs::<Value, Value>()).flatten();
        let unknown = entries.filter_map(|(key, value)| match String::read(&key) {
            Some(key) if keys.contains(&key.as_str()) => {
                given.push((key, value));
                None
            }
            Some(key) => Some(format!("{subject} has no option \"{key}\"{}", did_you_mean(&key, keys))),
            None => Some(format!("{subject} takes named options, but {} has no name", describe(&value))),
        });
        // A table's order is arbitrary, so take the first message by the alphabet, to give the same one every time.
        if let Some(message) = unknown.take(64).min() {
            let help = format!("the options are {}", keys.join(", "));
            return Err(raise(Diagnostic::error(Code::Argument, message).with_help(help).at(origin(lua))));
        }
        Ok(Self { lua, subject, table, given })
    }

    pub fn table(&self) -> Option<&Table> {
        self.table.as_ref()
    }

    pub fn value(&self, key: &str) -> Value {
        self.given(key).unwrap_or_default()
    }

    pub fn get<T: Read>(&self, key: &str) -> Result<Option<T>> {
        self.given(key).map(|value| argument(self.lua, &self.label(key), &value)).transpose()
    }

    pub fn require<T: Read>(&self, key: &str) -> Result<T> {
        self.get(key)?.ok_or_else(|| fail(self.lua, format!("{} needs \"{key}\"", self.subject)))
    }

    pub fn choice<T: Clone>(&self, key: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        self.given(key).map(|value| choice(self.lua, &self.label(key), &value, choices)).transpose()
    }

    /// The option's value, unless it is nil.
    pub fn given(&self, key: &str) -> Option<Value> {
        self.given.iter().find(|given| given.0 == key).map(|given| given.1.clone())
    }

    /// Refuses options that contradict each other.
    pub fn at_most_one_of(&self, keys: &[&str]) -> Result<()> {
        match keys.iter().filter(|key| self.given(key).is_some()).collect::<Vec<_>>()[..] {
            [first, second, ..] => {
                Err(fail(self.lua, format!("{} takes \"{first}\" or \"{second}\", not both", self.subject)))
            }
            _ => Ok(()),
        }
    }

    /// How a message names an option.
    pub fn label(&self, key: &str) -> String {
        format!("\"{key}\" of {}", self.subject)
    }
}
