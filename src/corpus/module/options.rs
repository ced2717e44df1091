//! The options of `test.render` and the functions like it, which mirror the flags of `jess render`.

use std::path::{Path, PathBuf};

use glam::DVec3;
use mlua::{Lua, Result, Table, Value};

use super::input::read_input;
use crate::corpus::draw::Shot;
use crate::corpus::session::Session;
use crate::host::Staging;
use crate::inspect::parse_capture;
use crate::lua::binding::{Read, Spec, argument, fail, origin, raise};
use crate::lua::{read_scope, shader};
use crate::technique::Capture;

pub(super) const BUILD_KEYS: &[&str] = &["size", "set", "with", "plain", "compute"];
pub(super) const DRAW_KEYS: &[&str] = &[
    "frames",
    "time",
    "mouse",
    "press",
    "input",
    "scene",
    "select",
    "animation",
    "variant",
    "camera",
    "eye",
    "lookAt",
    "fov",
];

/// Reads the options of one call. Those that the call does not take are absent from `spec`, and keep their defaults.
pub(super) fn read_shot(lua: &Lua, session: &Session, spec: &Spec) -> Result<Shot> {
    // The user may name any file in a flag, but these come from a script, so they must lie in its project.
    let confined = |text: String| {
        let path = beside_caller(lua, &text);
        read_scope(lua).check(&path).map(|()| path).map_err(raise)
    };
    let extension = |text: String| if text.starts_with("@jess/") { Ok(text.into()) } else { confined(text) };
    let mut shot = Shot::new(session);
    shot.recipe.size = numbers(lua, spec, "size")?.unwrap_or(Shot::SIZE);
    shot.input = read_input(lua, spec)?;
    shot.frames = spec.get("frames")?.unwrap_or(shot.input.frames());
    for (key, is_zero) in [("frames", shot.frames == 0), ("size", shot.recipe.size.contains(&0))] {
        if is_zero {
            return Err(fail(lua, format!("{} must be above zero", spec.label(key))));
        }
    }
    if shot.frames < shot.input.frames() {
        let (label, scripted, drawn) = (spec.label("input"), shot.input.frames(), shot.frames);
        return Err(fail(lua, format!("{label} has {scripted} frames, but \"frames\" is only {drawn}")));
    }
    shot.recipe.plain = spec.get("plain")?.unwrap_or(false);
    shot.compares_with_plain = spec.given("plain").is_none();
    shot.recipe.compute = spec.get("compute")?.or(shot.recipe.compute);
    shot.recipe.captures.extend(spec.get::<String>("target")?.map(|name| capture(lua, &name)).transpose()?);
    shot.extensions = one_or_more(spec, "with")?.into_iter().map(extension).collect::<Result<_>>()?;
    shot.settings = settings(lua, spec)?;
    shot.time = spec.get("time")?.unwrap_or(0.0);
    shot.staging = Staging {
        path: spec.get::<String>("scene")?.map(confined).transpose()?,
        animation: spec.get("animation")?,
        variant: spec.get("variant")?,
        select: one_or_more(spec, "select")?,
        camera: spec.get("camera")?,
        fov_degrees: spec.get("fov")?,
        ..Staging::default()
    }
    .aimed(numbers(lua, spec, "eye")?.map(DVec3::from_array), numbers(lua, spec, "lookAt")?.map(DVec3::from_array));
    Ok(shot)
}

pub(super) fn capture(lua: &Lua, name: &str) -> Result<Capture> {
    parse_capture(name).map_err(|reason| fail(lua, format!("cannot capture \"{name}\": {reason}")))
}

/// Resolves a path from the folder of the file now running. As in `graph:image`, a backslash counts as `/`.
pub(super) fn beside_caller(lua: &Lua, path: &str) -> PathBuf {
    let (caller, path) = (origin(lua), path.replace('\\', "/"));
    Path::new(&caller.file.name).with_file_name(path.strip_prefix("./").unwrap_or(&path))
}

pub(super) fn numbers<T: Read, const N: usize>(lua: &Lua, spec: &Spec, key: &str) -> Result<Option<[T; N]>> {
    let wrong = |given: Vec<T>| fail(lua, format!("{} must have {N} numbers, not {}", spec.label(key), given.len()));
    spec.get::<Vec<T>>(key)?.map(|given| given.try_into().map_err(wrong)).transpose()
}

/// An option that is one string or a list of them.
pub(super) fn one_or_more(spec: &Spec, key: &str) -> Result<Vec<String>> {
    String::read(&spec.value(key)).map_or_else(|| Ok(spec.get(key)?.unwrap_or_default()), |one| Ok(vec![one]))
}

/// Names and values as `--set` takes them.
fn settings(lua: &Lua, spec: &Spec) -> Result<Vec<(String, String)>> {
    let Some(table) = spec.get::<Table>("set")? else { return Ok(Vec::new()) };
    let setting = |entry: Result<(Value, Value)>| {
        let (name, value) = entry?;
        let name: String = argument(lua, &format!("each key in {}", spec.label("set")), &name)?;
        let text = match &value {
            Value::Table(items) if !items.is_empty() => {
                let items = argument::<Vec<Value>>(lua, &format!("\"{name}\""), &value)?;
                items.iter().map(|item| word(lua, item)).collect::<Result<Vec<_>>>()?.join(",")
            }
            _ => word(lua, &value)?,
        };
        Ok((name, text))
    };
    let mut settings = table.pairs().map(setting).collect::<Result<Vec<_>>>()?;
    settings.sort();
    Ok(settings)
}

/// One value or component, as it would be typed after `--set NAME=`.
fn word(lua: &Lua, value: &Value) -> Result<String> {
    let plain = String::read(value).or_else(|| f64::read(value).map(|number| number.to_string()));
    let plain = plain.or_else(|| value.as_boolean().map(|boolean| boolean.to_string()));
    plain.map_or_else(|| Ok(shader::constant(lua, value, None)?.to_string()), Ok)
}
