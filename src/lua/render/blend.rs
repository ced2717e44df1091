//! Reads how a pass blends, and gives that back to a script in the same form.

use mlua::{IntoLua, Lua, Result, Table, Value};

use crate::lua::binding::{Spec, fail};
use crate::plan::{Blend, BlendEquation, BlendFactor, BlendOperation};

const BLENDS: &[(&str, Blend)] = &[
    ("alpha", Blend::Alpha),
    ("premultiplied", Blend::Premultiplied),
    ("add", Blend::Add),
    ("multiply", Blend::Multiply),
    ("min", Blend::Min),
    ("max", Blend::Max),
];

const FACTORS: &[(&str, BlendFactor)] = &[
    ("zero", BlendFactor::Zero),
    ("one", BlendFactor::One),
    ("source", BlendFactor::Source),
    ("oneMinusSource", BlendFactor::OneMinusSource),
    ("sourceAlpha", BlendFactor::SourceAlpha),
    ("oneMinusSourceAlpha", BlendFactor::OneMinusSourceAlpha),
    ("destination", BlendFactor::Destination),
    ("oneMinusDestination", BlendFactor::OneMinusDestination),
    ("destinationAlpha", BlendFactor::DestinationAlpha),
    ("oneMinusDestinationAlpha", BlendFactor::OneMinusDestinationAlpha),
    ("sourceAlphaSaturated", BlendFactor::SourceAlphaSaturated),
];

const OPERATIONS: &[(&str, BlendOperation)] = &[
    ("add", BlendOperation::Add),
    ("subtract", BlendOperation::Subtract),
    ("reverseSubtract", BlendOperation::ReverseSubtract),
    ("min", BlendOperation::Min),
    ("max", BlendOperation::Max),
];

const EQUATION_KEYS: &[&str] = &["source", "destination", "operation"];

/// Reads the `blend` of a pass or an attachment: a name, or an equation that may have another for alpha.
pub(super) fn read_blend(lua: &Lua, owner: &Spec) -> Result<Option<Blend>> {
    let Some(table) = owner.given("blend").filter(Value::is_table) else { return owner.choice("blend", BLENDS) };
    let subject = owner.label("blend");
    let spec = Spec::new(lua, &subject, &table, &[EQUATION_KEYS, &["alpha"]].concat())?;
    let color = read_equation(lua, &spec)?;
    let alpha = match spec.given("alpha") {
        Some(alpha) => read_equation(lua, &Spec::new(lua, &spec.label("alpha"), &alpha, EQUATION_KEYS)?)?,
        None => color,
    };
    Ok(Some(Blend::Equations { color, alpha }))
}

fn read_equation(lua: &Lua, spec: &Spec) -> Result<BlendEquation> {
    let operation = spec.choice("operation", OPERATIONS)?.unwrap_or_default();
    let factor = |key| match spec.choice(key, FACTORS)?.unwrap_or_default() {
        factor if operation.has_factors() || factor == BlendFactor::One => Ok(factor),
        _ => Err(fail(lua, format!("{} must be \"one\", since min and max have no factors", spec.label(key)))),
    };
    Ok(BlendEquation { source: factor("source")?, destination: factor("destination")?, operation })
}

/// A blend as [`read_blend`] takes it.
pub(super) fn blend_value(lua: &Lua, blend: Blend) -> Result<Value> {
    let Blend::Equations { color, alpha } = blend else { return name_of(BLENDS, blend).into_lua(lua) };
    equation_table(lua, color, Some(equation_table(lua, alpha, None)?)).map(Value::Table)
}

fn equation_table(lua: &Lua, equation: BlendEquation, alpha: Option<Table>) -> Result<Table> {
    let table = lua.create_table()?;
    table.raw_set("source", name_of(FACTORS, equation.source))?;
    table.raw_set("destination", name_of(FACTORS, equation.destination))?;
    table.raw_set("operation", name_of(OPERATIONS, equation.operation))?;
    table.raw_set("alpha", alpha)?;
    table.set_readonly(true);
    Ok(table)
}

fn name_of<T: PartialEq>(names: &[(&'static str, T)], value: T) -> Option<&'static str> {
    names.iter().find(|(_, named)| *named == value).map(|(name, _)| *name)
}
