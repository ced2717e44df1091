//! Answers what a technique asks, and records it.

use std::mem::discriminant;
use std::rc::Rc;

use mlua::{IntoLua, Lua, Result, Value};

use super::build::{Build, DECLARATION_BYTES};
use crate::lua::binding::{Read, argument, charge, fail, origin, raise, report};
use crate::lua::question::{OptionValue, Question, ScriptOption};
use crate::source::{Code, Diagnostic, did_you_mean};

/// The optional features that let a script do something more.
const FEATURES: &[&str] = &[
    "bgra8unorm-storage",
    "float32-blendable",
    "float32-filterable",
    "indirect-first-instance",
    "polygon-mode-line",
    "primitive-index",
    "rg11b10ufloat-renderable",
    "shader-f16",
    "subgroups",
    "vertex-writable-storage",
];

/// jess times passes with it. It changes nothing for a script, but the manual of 0.1 lets one ask.
const TIMING_FEATURE: &str = "timestamp-query";

/// The rest of WebGPU's optional features. No script can use them, so the answer is no on every device.
const UNUSABLE_FEATURES: &[&str] = &[
    "clip-distances",
    "core-features-and-limits",
    "depth-clip-control",
    "depth32float-stencil8",
    "dual-source-blending",
    "texture-component-swizzle",
    "texture-compression-astc",
    "texture-compression-astc-sliced-3d",
    "texture-compression-bc",
    "texture-compression-bc-sliced-3d",
    "texture-compression-etc2",
    "texture-formats-tier1",
    "texture-formats-tier2",
];

pub(super) fn option(lua: &Lua, build: &Rc<Build>, [name, default, choices]: [Value; 3]) -> Result<Value> {
    let name = build.setting_name(&build.full_name(lua, "an option", &name)?);
    let default: OptionValue = argument(lua, &format!("the default of option \"{name}\""), &default)?;
    let choices: Option<Vec<_>> = argument(lua, &format!("the choices of option \"{name}\""), &choices)?;
    if let Some(choices) = &choices {
        check_choices(lua, &name, &default, choices)?;
    }
    let (choices, value, origin) = (choices.unwrap_or_default(), default.clone(), origin(lua));
    let mut option = ScriptOption { name, default, choices, value, origin, taken_tails: Vec::new() };
    option.yield_tails_to(&build.option_names);
    let value = match earlier_answer(build, &option)? {
        Some(value) => value,
        None => answer(lua, build, option)?,
    };
    match value {
        OptionValue::Bool(value) => value.into_lua(lua),
        OptionValue::Number(value) => value.into_lua(lua),
        OptionValue::Text(value) => value.into_lua(lua),
    }
}

/// Gives a new option its value. If a setting does not fit, the error is reported but the script goes on, since the
/// setting may turn out to be for an option that is declared later.
fn answer(lua: &Lua, build: &Build, mut option: ScriptOption) -> Result<OptionValue> {
    charge(lua, option.choices.iter().map(|choice| size_of_val(choice) + choice.to_string().len()).sum())?;
    match option.answer(&build.request) {
        Ok(value) => option.value = value,
        Err(message) => {
            report(lua, Diagnostic::error(Code::Setting, message).at(option.setting_origin(&build.request)))
        }
    }
    let value = option.value.clone();
    record(lua, build, Question::Option(option)).map(|()| value)
}

fn check_choices(lua: &Lua, name: &str, default: &OptionValue, choices: &[OptionValue]) -> Result<()> {
    if let Some(odd) = choices.iter().find(|&choice| discriminant(choice) != discriminant(default)) {
        return Err(fail(lua, format!("option \"{name}\" has the choice {odd}, which is not of its default's type")));
    }
    if !choices.contains(default) {
        return Err(fail(lua, format!("option \"{name}\" has the default {default}, which is not among its choices")));
    }
    Ok(())
}

/// The value of an option that has been declared before. It must have the same default and choices each time.
fn earlier_answer(build: &Build, option: &ScriptOption) -> Result<Option<OptionValue>> {
    let questions = build.questions.borrow();
    match questions.iter().filter_map(Question::option).find(|first| first.name == option.name) {
        Some(first) if (&first.default, &first.choices) != (&option.default, &option.choices) => {
            let message = format!("option \"{}\" is declared again with another default or other choices", option.name);
            Err(raise(
                Diagnostic::error(Code::DuplicateName, message)
                    .with_related(first.origin.clone(), "first declared here"),
            ))
        }
        first => Ok(first.map(|first| first.value.clone())),
    }
}

pub(super) fn supports(lua: &Lua, build: &Rc<Build>, [feature, ..]: [Value; 3]) -> Result<Value> {
    let feature: String = argument(lua, "a feature", &feature)?;
    let help = || format!("the features are {}", FEATURES.join(", "));
    if UNUSABLE_FEATURES.contains(&feature.as_str()) {
        let message = format!("a script cannot use the feature \"{feature}\", so this is false on every device");
        report(lua, Diagnostic::warning(Code::UnknownName, message).with_help(help()));
        return Ok(Value::Boolean(false));
    }
    if !FEATURES.contains(&feature.as_str()) && feature != TIMING_FEATURE {
        let message = format!("no feature is named \"{feature}\"{}", did_you_mean(&feature, FEATURES));
        return Err(raise(Diagnostic::error(Code::UnknownName, message).with_help(help())));
    }
    let answer = build.request.capabilities.features.contains(&feature);
    record(lua, build, Question::Supports { feature, answer }).map(|()| Value::Boolean(answer))
}

pub(super) fn viewport_at_least(lua: &Lua, build: &Rc<Build>, [height, ..]: [Value; 3]) -> Result<Value> {
    let height = argument(lua, "a viewport's height", &height)?;
    let answer = build.request.viewport_height >= height;
    record(lua, build, Question::ViewportAtLeast { height, answer }).map(|()| Value::Boolean(answer))
}

fn record(lua: &Lua, build: &Build, question: Question) -> Result<()> {
    if !build.questions.borrow().contains(&question) {
        charge(lua, DECLARATION_BYTES)?;
        build.questions.borrow_mut().push(question);
    }
    Ok(())
}

impl Read for OptionValue {
    fn expected() -> String {
        "true, false, a finite number or a string".into()
    }

    fn read(value: &Value) -> Option<Self> {
        let number = f64::read(value).filter(|number| number.is_finite());
        bool::read(value).map(Self::Bool).or(number.map(Self::Number)).or_else(|| String::read(value).map(Self::Text))
    }
}
