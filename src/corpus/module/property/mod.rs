//! `test.forAll`, which runs a property on many inputs at once, and shrinks the first that fails.
//!
//! The property is traced and compiled once. Inputs are chosen on the CPU and reach it through a buffer, one for each
//! thread, so a round of shrinking only fills that buffer again.

mod arguments;
mod generator;
mod numbers;
mod sample;
mod shrink;
mod trial;

use mlua::{Function, Lua, Result, Value, Variadic};

use super::call::Call;
use crate::corpus::session::Session;
use crate::lua::binding::{self, Read, Spec, argument, fail, fail_as, nth, origin, raise};
use crate::lua::off_the_clock;
use crate::source::{Code, Diagnostic};
use arguments::{Arguments, Input};
use generator::Generator;
pub(super) use generator::export_generators;
use numbers::OnNumbers;
use trial::{Failure, Trial};

const NAME: &str = "test.forAll";
const KEYS: &[&str] =
    &["count", "seed", "compare", "tolerance", "allowNaN", "set", "size", "time", "eye", "lookAt", "fov"];

const DEFAULT_COUNT: u32 = 4096;
const MOST_INPUTS: u32 = 1 << 18;
const MOST_SHRINKING_DISPATCHES: usize = 64;

/// What a call of `test.forAll` asks for.
struct Property {
    arguments: Arguments,
    body: Function,
    count: u32,
    seed: u32,
    allows_nan: bool,
    /// What the results must agree with. Without it, they must be true.
    on_numbers: Option<OnNumbers>,
}

pub(super) fn for_all(lua: &Lua, session: &Session, given: Variadic<Value>) -> Result<Value> {
    if Generator::read(nth(&given, 1)).is_some() || nth(&given, 0).is_function() && !nth(&given, 1).is_function() {
        let error = Diagnostic::error(Code::Argument, "test.forAll takes its generators, and then a function");
        let help = "put several in a list, as in test.forAll({ test.float(), test.bool() }, function(x, flag) ... end)";
        return Err(raise(error.at(origin(lua)).with_help(help)));
    }
    let [inputs, body, options] = binding::arguments(lua, NAME, given)?;
    let property = Property::read(lua, &inputs, &body, &options)?;
    let mut trial = Trial::new(Call::new(lua, session, NAME, &options, KEYS)?, &property)?;
    let sample = |number| sample::sample(&property.arguments, property.seed, number);
    let inputs: Vec<_> = off_the_clock(lua, || (0..property.count).map(sample).collect());
    let Some(first) = trial.begin(&inputs)? else { return Ok(Value::Nil) };

    let (number, original) = (first.position + 1, first.input.clone());
    let least = shrink(lua, &mut trial, &property.arguments, first)?;
    let mut help = format!("input {number} of {} was the first to fail, with seed {}", property.count, property.seed);
    if least.input != original {
        help += &format!(". Before shrinking, it was {}", property.arguments.text(&original));
    }
    let mut error = trial.explain(&least)?;
    error.help = Some(error.help.map_or(help.clone(), |advice| format!("{help}\n{advice}")));
    Err(raise(error))
}

/// Moves to the boldest simpler input that still fails, until there is none.
fn shrink(lua: &Lua, trial: &mut Trial, arguments: &Arguments, mut least: Failure) -> Result<Failure> {
    let simpler = |input: &Input| off_the_clock(lua, || shrink::simpler_inputs(arguments, input));
    let mut untried = simpler(&least.input);
    for _ in 0..MOST_SHRINKING_DISPATCHES {
        if untried.is_empty() {
            break;
        }
        let batch: Vec<_> = untried.drain(..untried.len().min(trial.threads() as usize)).collect();
        if let Some(failure) = trial.first_failure(&batch)? {
            untried = simpler(&failure.input);
            least = failure;
        }
    }
    Ok(least)
}

impl Property {
    fn read(lua: &Lua, inputs: &Value, body: &Value, options: &Value) -> Result<Self> {
        let arguments = Arguments::read(lua, inputs)?;
        let body: Function = argument(lua, "the property that test.forAll runs", body)?;
        let spec = Spec::new(lua, NAME, options, KEYS)?;
        let count = spec.get("count")?.unwrap_or(DEFAULT_COUNT);
        if count == 0 {
            return Err(fail(lua, format!("{} must be above zero", spec.label("count"))));
        }
        if count > MOST_INPUTS {
            let message = format!("{} is {count}, past the limit of {MOST_INPUTS}", spec.label("count"));
            return Err(fail_as(lua, Code::SizeLimit, message));
        }
        let (seed, allows_nan) = (spec.get("seed")?.unwrap_or(0), spec.get("allowNaN")?.unwrap_or(false));
        let on_numbers = OnNumbers::read(lua, &spec, &arguments, &body)?;
        Ok(Self { arguments, body, count, seed, allows_nan, on_numbers })
    }
}
