//! The arguments of a property: how a script lists them, and how a message shows their values.

use mlua::{IntoLua, Lua, MultiValue, Result, Value};

use super::generator::{Generator, Range};
use crate::corpus::module::assert::number_text;
use crate::lua::binding::{Read, describe, fail_as, mismatch, not_a_list, raise};
use crate::shader::{Scalar, Type};
use crate::source::Code;

const MOST_ARGUMENTS: usize = 16;

/// A value for each argument of a property, as all of their components in a row.
pub(super) type Input = Vec<f64>;

pub(super) struct Arguments {
    pub generators: Vec<Generator>,
    /// The generators' names, if the script gave names. The property then takes one table.
    pub names: Option<Vec<String>>,
}

impl Arguments {
    /// Reads one generator, a list of them, or a table of named ones.
    pub fn read(lua: &Lua, given: &Value) -> Result<Self> {
        let Some(table) = given.as_table() else {
            return Ok(Self { generators: vec![generator(lua, "the first argument", given)?], names: None });
        };
        let mut entries: Vec<(Value, Value)> = table.pairs().take(MOST_ARGUMENTS + 1).collect::<Result<_>>()?;
        if entries.is_empty() || entries.len() > MOST_ARGUMENTS {
            let code = if entries.is_empty() { Code::Argument } else { Code::SizeLimit };
            return Err(fail_as(lua, code, format!("test.forAll takes from 1 to {MOST_ARGUMENTS} generators")));
        }
        // A table's order is arbitrary, and the order decides which numbers each generator gets.
        entries.sort_by_key(|(key, _)| (u32::read(key), String::read(key)));
        let names: Option<Vec<_>> = entries.iter().map(|(key, _)| String::read(key)).collect();
        if let Some(found) = not_a_list(table).filter(|_| names.is_none()) {
            let message = format!("test.forAll takes a list of generators or a table of named ones, not {found}");
            return Err(raise(mismatch(lua, message, given)));
        }
        let generators = entries.iter().zip(1..).map(|((key, value), position)| {
            let what = String::read(key).map_or(format!("input {position}"), |name| format!("input \"{name}\""));
            generator(lua, &what, value)
        });
        Ok(Self { generators: generators.collect::<Result<_>>()?, names })
    }

    /// The range of each component of an input.
    pub fn ranges(&self) -> impl Iterator<Item = Range> {
        self.generators.iter().flat_map(|generator| generator.ranges.iter().copied())
    }

    /// Each generator, with the positions of its components in an input.
    pub fn spans(&self) -> impl Iterator<Item = (&Generator, std::ops::Range<usize>)> {
        self.generators.iter().scan(0, |end, generator| {
            let start = *end;
            *end += generator.ranges.len();
            Some((generator, start..*end))
        })
    }

    /// An input as the GPU reads it.
    pub fn words(&self, input: &Input) -> impl Iterator<Item = u32> {
        self.ranges().zip(input).map(|(range, &number)| range.scalar.encode(number))
    }

    /// An input of scalars, as the Luau numbers and booleans to call the property with.
    pub fn plain_values(&self, lua: &Lua, input: &Input) -> Result<MultiValue> {
        let values = self.ranges().zip(input).map(|(range, &number)| match range.scalar {
            Scalar::Bool => Value::Boolean(number != 0.0),
            _ => Value::Number(number),
        });
        let Some(names) = &self.names else { return Ok(values.collect()) };
        let table = lua.create_table_from(names.iter().map(String::as_str).zip(values))?;
        Ok(MultiValue::from_iter([table.into_lua(lua)?]))
    }

    /// An input as a message shows it: `1`, `(1, vec2(0, 2))`, or `x = 1, y = 2`.
    pub fn text(&self, input: &Input) -> String {
        let values: Vec<_> = self.spans().map(|(generator, span)| value_text(generator.ty, &input[span])).collect();
        match &self.names {
            Some(names) => {
                let named: Vec<_> = names.iter().zip(values).map(|(name, value)| format!("{name} = {value}")).collect();
                named.join(", ")
            }
            None if values.len() == 1 => values.concat(),
            None => format!("({})", values.join(", ")),
        }
    }
}

fn generator(lua: &Lua, what: &str, value: &Value) -> Result<Generator> {
    Generator::read(value).ok_or_else(|| {
        let message = format!("{what} of test.forAll must be a generator, not {}", describe(value));
        raise(mismatch(lua, message, value).with_help("make one with a call such as test.float(0, 1) or test.vec3()"))
    })
}

/// A scalar or vector, as a script would make it.
pub(super) fn value_text(ty: Type, components: &[f64]) -> String {
    let component = |&number: &f64| match ty.scalar() {
        Some(Scalar::Bool) => (number != 0.0).to_string(),
        Some(Scalar::Float) if number.fract() == 0.0 && number.abs() >= 1e16 => format!("{:?}", number as f32),
        _ => number_text(number),
    };
    let components = components.iter().map(component).collect::<Vec<_>>().join(", ");
    if matches!(ty, Type::Scalar(_)) { components } else { format!("{}({components})", ty.constructor()) }
}
