//! The options `mouse`, `press` and `input`.

use mlua::{Lua, Result, Table, Value};

use super::options::{numbers, one_or_more};
use crate::corpus::input::{InputStep, ScriptedInput};
use crate::lua::binding::{Spec, origin, raise};
use crate::shader::Button;

const STEP_KEYS: &[&str] = &["mouse", "press", "release", "wheel"];

/// The result has at least one frame.
pub(super) fn read_input(lua: &Lua, options: &Spec) -> Result<ScriptedInput> {
    let tables = options.get::<Vec<Table>>("input")?.unwrap_or_default();
    let mut steps = tables.into_iter().zip(1..).map(|(table, number)| {
        let subject = format!("step {number} in {}", options.label("input"));
        read_step(lua, &Spec::new(lua, &subject, &Value::Table(table), STEP_KEYS)?)
    });

    // The call's own `mouse` and `press` are part of the first step.
    let mut first = steps.next().transpose()?.unwrap_or_default();
    first.mouse = first.mouse.or(numbers(lua, options, "mouse")?);
    first.press.extend(buttons(lua, options, "press")?);

    let mut input = ScriptedInput::default();
    input.push(&first);
    for step in steps {
        input.push(&step?);
    }
    Ok(input)
}

fn read_step(lua: &Lua, step: &Spec) -> Result<InputStep> {
    Ok(InputStep {
        mouse: numbers(lua, step, "mouse")?,
        press: buttons(lua, step, "press")?,
        release: buttons(lua, step, "release")?,
        wheel: step.get("wheel")?.unwrap_or(0.0),
    })
}

fn buttons(lua: &Lua, spec: &Spec, key: &str) -> Result<Vec<Button>> {
    let button = |name: &String| name.parse::<Button>().map_err(|error| raise(error.at(origin(lua))));
    one_or_more(spec, key)?.iter().map(button).collect()
}
