//! `test.equal` and `test.near`.

use mlua::{Lua, Result, Table, Value};

use super::image::Image;
use crate::corpus::session::Session;
use crate::lua::binding::{Read, argument, describe, fail, origin, raise, within_time};
use crate::source::{Code, Diagnostic};

const DEFAULT_TOLERANCE: f64 = 1e-5;

/// How deep tables are compared. Without a limit, a table that holds itself would be compared for ever.
const DEEPEST: usize = 64;
const ITEMS_SHOWN: usize = 16;

const SHADER_VALUE_HELP: &str = "test.evaluate gives the numbers of a shader value. In shader code, use assert";

pub(super) fn equal(lua: &Lua, _: &Session, [actual, expected, what]: [Value; 3]) -> Result<Value> {
    Comparer { lua, tolerance: None }.check(&actual, &expected, &what)
}

pub(super) fn near(lua: &Lua, _: &Session, [actual, expected, tolerance, what]: [Value; 4]) -> Result<Value> {
    let tolerance = argument::<Option<f64>>(lua, "the tolerance", &tolerance)?.unwrap_or(DEFAULT_TOLERANCE);
    if !(0.0..f64::INFINITY).contains(&tolerance) {
        return Err(fail(lua, format!("the tolerance must be a finite number from 0 up, not {tolerance}")));
    }
    Comparer { lua, tolerance: Some(tolerance) }.check(&actual, &expected, &what)
}

struct Comparer<'a> {
    lua: &'a Lua,
    /// Only `test.near` has a tolerance. It compares only numbers, and lets one expected number stand for every item.
    tolerance: Option<f64>,
}

/// The first place where two values differ.
struct Difference {
    /// The keys that lead there, as in `[2].name`.
    path: String,
    actual: String,
    expected: String,
}

impl Comparer<'_> {
    fn check(&self, actual: &Value, expected: &Value, what: &Value) -> Result<Value> {
        let what = argument::<Option<String>>(self.lua, "the description of a check", what)?;
        let Some(difference) = self.compare(actual, expected, 0)? else { return Ok(Value::Nil) };
        let what = what.map_or(String::new(), |what| format!("{what}: "));
        let margin = self.tolerance.map_or(String::new(), |tolerance| format!(" within {}", number_text(tolerance)));
        let place = if difference.path.is_empty() { String::new() } else { format!(" at {}", difference.path) };
        let mut error = Diagnostic::error(
            Code::TestFailed,
            format!("{what}expected {}{margin}{place}, not {}", difference.expected, difference.actual),
        );
        if actual.is_table() && !difference.path.is_empty() {
            error = error.with_help(format!("  actual: {}\nexpected: {}", text(actual, 2), text(expected, 2)));
        } else if actual.is_light_userdata() {
            error = error.with_help(SHADER_VALUE_HELP);
        }
        Err(raise(error.at(origin(self.lua))))
    }

    fn compare(&self, actual: &Value, expected: &Value, depth: usize) -> Result<Option<Difference>> {
        let is_near = self.tolerance.is_some();
        if let (Value::Table(actual), Value::Table(expected)) = (actual, expected) {
            return self.compare_tables(actual, expected, depth);
        }
        if let (Some(actual), Some(expected)) = (Image::read(actual), Image::read(expected)) {
            return Ok(self.compare_images(&actual, &expected));
        }
        if let Value::Table(items) = actual
            && is_near
            && !items.is_empty()
            && f64::read(expected).is_some()
        {
            return self.first_difference(items, depth, |_, item| Ok((item, expected.clone())));
        }
        if is_near && !actual.is_nil() && !expected.is_nil() {
            self.refuse_unless_numeric(actual)?;
            self.refuse_unless_numeric(expected)?;
        }
        let is_same = match (f64::read(actual), f64::read(expected)) {
            (Some(actual), Some(expected)) => self.is_close(actual, expected),
            _ => !is_near && actual == expected,
        };
        Ok((!is_same).then(|| Difference { path: String::new(), actual: text(actual, 1), expected: text(expected, 1) }))
    }

    fn refuse_unless_numeric(&self, value: &Value) -> Result<()> {
        if value.is_table() || f64::read(value).is_some() || Image::read(value).is_some() {
            return Ok(());
        }
        let error = Diagnostic::error(
            Code::Argument,
            format!("test.near compares numbers, lists and images, not {}", describe(value)),
        );
        Err(raise(if value.is_light_userdata() { error.with_help(SHADER_VALUE_HELP) } else { error }))
    }

    /// A NaN matches only a NaN, and an infinity only itself.
    fn is_close(&self, actual: f64, expected: f64) -> bool {
        actual == expected
            || (actual - expected).abs() <= self.tolerance.unwrap_or(0.0)
            || actual.is_nan() && expected.is_nan()
    }

    fn compare_tables(&self, actual: &Table, expected: &Table, depth: usize) -> Result<Option<Difference>> {
        if actual == expected && self.tolerance.is_none() {
            return Ok(None);
        }
        let wrong = self.first_difference(expected, depth, |key, wanted| Ok((actual.raw_get(key)?, wanted)))?;
        if wrong.is_some() {
            return Ok(wrong);
        }
        let mut entries = actual.pairs::<Value, Value>().flatten();
        let extra = entries.find(|(key, _)| expected.raw_get::<Value>(key).is_ok_and(|wanted| wanted.is_nil()));
        Ok(extra.map(|(key, value)| Difference {
            path: key_text(&key),
            actual: text(&value, 1),
            expected: "nil".into(),
        }))
    }

    /// Goes through a table until two values differ. `pair` turns each key and value into an actual and an expected value.
    fn first_difference(
        &self,
        table: &Table,
        depth: usize,
        pair: impl Fn(&Value, Value) -> Result<(Value, Value)>,
    ) -> Result<Option<Difference>> {
        within_time(self.lua)?;
        if depth == DEEPEST {
            return Err(fail(self.lua, format!("cannot compare tables nested more than {DEEPEST} deep")));
        }
        for entry in table.pairs::<Value, Value>() {
            let (key, value) = entry?;
            let (actual, expected) = pair(&key, value)?;
            if let Some(difference) = self.compare(&actual, &expected, depth + 1)? {
                return Ok(Some(Difference { path: key_text(&key) + &difference.path, ..difference }));
            }
        }
        Ok(None)
    }

    fn compare_images(&self, Image(actual): &Image, Image(expected): &Image) -> Option<Difference> {
        if actual.size != expected.size {
            let [actual, expected] =
                [actual.size, expected.size].map(|[width, height]| format!("a {width}x{height} image"));
            return Some(Difference { path: String::new(), actual, expected });
        }
        let differs = |(_, (actual, expected)): &(usize, ([f64; 4], [f64; 4]))| {
            actual.iter().zip(expected).any(|(&actual, &expected)| !self.is_close(actual, expected))
        };
        let (index, pixels) = actual.values().zip(expected.values()).enumerate().find(differs)?;
        let width = actual.size[0] as usize;
        let [actual, expected] =
            <[_; 2]>::from(pixels).map(|pixel| format!("{{ {} }}", pixel.map(number_text).join(", ")));
        Some(Difference { path: format!("pixel {},{}", index % width, index / width), actual, expected })
    }
}

fn key_text(key: &Value) -> String {
    String::read(key).map_or_else(|| format!("[{}]", text(key, 0)), |name| format!(".{name}"))
}

/// A value as a script would write it, with tables opened to a depth.
fn text(value: &Value, depth: usize) -> String {
    match (value, f64::read(value), String::read(value)) {
        (_, Some(number), _) => number_text(number),
        (.., Some(string)) => format!("{string:?}"),
        (Value::Table(table), ..) if table.is_empty() => "{}".into(),
        (Value::Table(table), ..) if depth > 0 => {
            let entry = |((key, value), position): ((Value, Value), u32)| match String::read(&key) {
                _ if position as usize > ITEMS_SHOWN => "...".into(),
                Some(name) => format!("{name} = {}", text(&value, depth - 1)),
                None if u32::read(&key) == Some(position) => text(&value, depth - 1),
                None => format!("{} = {}", key_text(&key), text(&value, depth - 1)),
            };
            let entries: Vec<_> = table.pairs().flatten().zip(1..).take(ITEMS_SHOWN + 1).map(entry).collect();
            format!("{{ {} }}", entries.join(", "))
        }
        _ => describe(value),
    }
}

/// A number as text. One that fits 32 bits has likely come from the GPU, and gets only the digits that those bits hold.
pub(super) fn number_text(number: f64) -> String {
    let is_single = number.fract() != 0.0 && f64::from(number as f32) == number;
    let text = if is_single { format!("{:?}", number as f32) } else { format!("{number:?}") };
    text.strip_suffix(".0").unwrap_or(&text).to_owned()
}
