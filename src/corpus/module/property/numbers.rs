//! Compares what the GPU answers with what a function gives on Luau's numbers.

use mlua::{Function, Lua, MultiValue, Result, Value};

use super::arguments::{Arguments, Input, value_text};
use crate::corpus::module::assert::number_text;
use crate::lua::binding::{
    Read, Spec, call, describe, diagnose, fail, fail_as, raise, report, take_reports, within_time, wrong_value,
};
use crate::lua::{recovering, shader};
use crate::shader::{Scalar, Type};
use crate::source::{Code, Diagnostic};

const DEFAULT_TOLERANCE: f64 = 1e-4;
/// The share by which an argument is moved, to learn what rounding could do. It is two to four of a Float's last places.
const NUDGE: f64 = 2.0 * f32::EPSILON as f64;

pub(super) struct OnNumbers {
    function: Function,
    tolerance: f64,
}

/// What the GPU gave for one input: each result's type and value.
pub(super) type Answers = [(Scalar, f64)];

impl OnNumbers {
    /// Reads the options `compare` and `tolerance`.
    pub fn read(lua: &Lua, spec: &Spec, arguments: &Arguments, property: &Function) -> Result<Option<Self>> {
        let function = match spec.value("compare") {
            Value::Nil | Value::Boolean(false) if spec.given("tolerance").is_none() => return Ok(None),
            Value::Nil | Value::Boolean(false) => {
                return Err(fail(lua, format!("{} has no meaning without \"compare\"", spec.label("tolerance"))));
            }
            Value::Boolean(true) => property.clone(),
            Value::Function(reference) => reference,
            other => return Err(raise(wrong_value(lua, spec.label("compare"), "true or a function", &other))),
        };
        if let Some(vector) = arguments.generators.iter().find(|generator| generator.ranges.len() > 1) {
            return Err(fail(lua, format!("{} takes only scalar inputs, not a {}", spec.label("compare"), vector.ty)));
        }
        let tolerance = spec.get("tolerance")?.unwrap_or(DEFAULT_TOLERANCE);
        if !(0.0..f64::INFINITY).contains(&tolerance) {
            return Err(fail(lua, format!("the tolerance must be a finite number from 0 up, not {tolerance}")));
        }
        Ok(Some(Self { function, tolerance }))
    }

    /// Why the answers are wrong, if they are. The message continues "for this input, ...".
    pub fn disagreement(
        &self,
        lua: &Lua,
        arguments: &Arguments,
        input: &Input,
        answers: &Answers,
    ) -> Result<Option<Diagnostic>> {
        let expected = match self.run(lua, arguments, input, answers.len())? {
            Ok(expected) => expected,
            Err(thrown) => {
                let message = format!("the function fails on numbers: {}", thrown.message);
                return Ok(Some(Diagnostic { message, ..thrown }));
            }
        };
        for (position, (&(scalar, answer), &wanted)) in answers.iter().zip(&expected).enumerate() {
            if self.is_within(scalar, answer, [wanted; 2])
                || self.is_within(scalar, answer, self.reach(lua, arguments, input, &expected, position)?)
            {
                continue;
            }
            let ty = Type::Scalar(scalar);
            let which = if answers.len() > 1 { format!(" as result {}", position + 1) } else { String::new() };
            let wanted = if scalar == Scalar::Bool { value_text(ty, &[wanted]) } else { number_text(wanted) };
            let message = format!("the GPU gives {}{which}, but numbers give {wanted}", value_text(ty, &[answer]));
            let error = Diagnostic::error(Code::TestFailed, message);
            let help = format!("the tolerance is {}, and grows with results above 1", self.tolerance);
            return Ok(Some(if scalar == Scalar::Float { error.with_help(help) } else { error }));
        }
        Ok(None)
    }

    fn is_within(&self, scalar: Scalar, answer: f64, [low, high]: [f64; 2]) -> bool {
        if scalar != Scalar::Float {
            return (low..=high).contains(&answer);
        }
        let margin = |end: f64| if end.is_finite() { self.tolerance * end.abs().max(1.0) } else { 0.0 };
        let [low, high] = [low - margin(low), high + margin(high)].map(|end| f64::from(end as f32));
        (low..=high).contains(&answer) || answer.is_nan() && low.is_nan()
    }

    /// The least and greatest that one result becomes, as each Float argument moves by its rounding error. Next to a
    /// step, as in `floor(x * 10)`, 32 bits may rightly land on the other side.
    fn reach(
        &self,
        lua: &Lua,
        arguments: &Arguments,
        input: &Input,
        expected: &[f64],
        position: usize,
    ) -> Result<[f64; 2]> {
        let [mut low, mut high] = [expected[position]; 2];
        let floats = arguments.ranges().enumerate().filter(|(_, range)| range.scalar == Scalar::Float);
        for (lane, _) in floats.filter(|_| self.tolerance > 0.0 && expected[position].is_finite()) {
            for factor in [1.0 - NUDGE, 1.0 + NUDGE] {
                let mut nudged = input.clone();
                nudged[lane] *= factor;
                if let Ok(results) = self.run(lua, arguments, &nudged, expected.len())?
                    && results[position].is_finite()
                {
                    (low, high) = (low.min(results[position]), high.max(results[position]));
                }
            }
        }
        Ok([low, high])
    }

    /// The function's results, or what it threw.
    fn run(
        &self,
        lua: &Lua,
        arguments: &Arguments,
        input: &Input,
        count: usize,
    ) -> Result<std::result::Result<Vec<f64>, Diagnostic>> {
        let values = arguments.plain_values(lua, input)?;
        let numbers = || -> Result<Vec<f64>> {
            call::<MultiValue>(lua, &self.function, values)?.iter().map(|result| number(lua, result)).collect()
        };
        // What is reported for an input that is only tried on the way must not reach the test.
        let earlier = take_reports(lua);
        let outcome = recovering(lua, numbers).map_err(|error| diagnose(lua, &error));
        take_reports(lua);
        earlier.into_iter().for_each(|fault| report(lua, fault));
        // A limit is no fault of this input.
        within_time(lua)?;
        if let Some(found) = outcome.as_ref().ok().map(Vec::len).filter(|&found| found != count) {
            let message = format!("the number of results is {count} on the GPU, but {found} on numbers");
            return Err(fail_as(lua, Code::WrongReturn, message));
        }
        Ok(outcome)
    }
}

/// The functions of `@jess/shader` give constants when they are called on numbers.
fn number(lua: &Lua, result: &Value) -> Result<f64> {
    let numbers: Vec<_> = match result {
        Value::Boolean(_) | Value::LightUserData(_) => shader::constant(lua, result, None)?.numbers().collect(),
        _ => f64::read(result).into_iter().collect(),
    };
    match numbers[..] {
        [number] => Ok(number),
        _ => Err(fail_as(lua, Code::WrongReturn, format!("it returns {}, which is no scalar", describe(result)))),
    }
}
