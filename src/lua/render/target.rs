//! Declares targets and images.

use std::rc::Rc;

use mlua::{Lua, Result, Value};

use super::attachment::clear_value;
use super::build::Build;
use super::texels;
use crate::lua::binding::{Spec, argument, fail, fail_as, origin, raise};
use crate::lua::require::Modules;
use crate::lua::runtime::state;
use crate::lua::shader;
use crate::render::{TargetDescription, TargetFormat, TargetShape, TargetSize, Usage};
use crate::source::{Code, Diagnostic, did_you_mean};
use crate::technique::{Declared, TargetSpec};

const DESCRIPTION_KEYS: &[&str] =
    &["format", "scale", "size", "tile", "like", "mips", "layers", "cube", "samples", "clear"];

pub(super) fn color(lua: &Lua, build: &Rc<Build>, [name, spec, _]: [Value; 3]) -> Result<Value> {
    let (name, spec) = owned(lua, build, &name, &spec, TargetFormat::Rgba16Float)?;
    build.declare(lua, |technique| technique.add_target(&name, spec, Some(origin(lua)))).map(Value::UserData)
}

pub(super) fn depth(lua: &Lua, build: &Rc<Build>, [name, spec, _]: [Value; 3]) -> Result<Value> {
    let (name, spec) = owned(lua, build, &name, &spec, TargetFormat::Depth32Float)?;
    build.declare(lua, |technique| technique.add_depth_target(&name, spec, Some(origin(lua)))).map(Value::UserData)
}

/// Reads the name and spec of a target that is not imported.
fn owned(lua: &Lua, build: &Build, name: &Value, spec: &Value, format: TargetFormat) -> Result<(String, TargetSpec)> {
    let name = build.full_name(lua, "a target", name)?;
    let subject = format!("target \"{name}\"");
    let spec = Spec::new(lua, &subject, spec, &[DESCRIPTION_KEYS, &["data", "persistent", "aliasClass"]].concat())?;
    let mut target = read_target(lua, build, &spec, format)?;
    if let Some(data) = spec.given("data") {
        target.data = texels::read(lua, &spec.label("data"), &data, target.description.format)?.into();
    }
    Ok((name, target))
}

pub(super) fn import(lua: &Lua, build: &Rc<Build>, [name, spec, _]: [Value; 3]) -> Result<Value> {
    let name = build.full_name(lua, "an import", &name)?;
    let subject = format!("import \"{name}\"");
    if spec.as_table().is_some_and(|spec| spec.contains_key("element").unwrap_or(false)) {
        return Err(fail(lua, format!("{subject} has an \"element\", but is a target: use graph:importBuffer")));
    }
    let spec = Spec::new(lua, &subject, &spec, &[DESCRIPTION_KEYS, &["initialUsage", "finalUsage"]].concat())?;
    let usages: Vec<_> = Usage::ALL.iter().map(|&usage| (usage.name(), usage)).collect();
    let mut target = read_target(lua, build, &spec, TargetFormat::Rgba16Float)?;
    target.initial_usage = spec.choice("initialUsage", &usages)?;
    target.final_usage = spec.choice("finalUsage", &usages)?;
    build.declare(lua, |technique| technique.add_import(&name, target, Some(origin(lua)))).map(Value::UserData)
}

pub(super) fn image(lua: &Lua, build: &Rc<Build>, [name, path, spec]: [Value; 3]) -> Result<Value> {
    let name = build.full_name(lua, "an image", &name)?;
    let subject = format!("image \"{name}\"");
    let path: String = argument(lua, &format!("the path of {subject}"), &path)?;
    let spec = Spec::new(lua, &subject, &spec, &["colorSpace"])?;
    let srgb = !shader::is_linear(&spec)?;
    let path = state::<Modules>(lua).data_file(lua, &path)?;
    build.declare(lua, |technique| technique.add_image(&name, path, srgb, Some(origin(lua)))).map(Value::UserData)
}

/// Reads whichever of a target's keys the spec allows. `format` is the default.
pub(super) fn read_target(lua: &Lua, build: &Build, spec: &Spec, format: TargetFormat) -> Result<TargetSpec> {
    let mut description = read_like(lua, build, spec, format)?;
    if let Some(name) = spec.get::<String>("format")? {
        description.format = read_format(&name)?;
    }
    read_extent(lua, spec, &mut description)?;
    description = read_mips(spec, description)?;
    description.samples = spec.get("samples")?.unwrap_or(description.samples);

    let mut target = TargetSpec::new(description);
    let clear = |value| clear_value(lua, &spec.label("clear"), &value, description.format);
    target.clears = spec.value("clear") != Value::Boolean(false);
    target.clear = spec.given("clear").filter(|_| target.clears).map(clear).transpose()?;
    target.persistent = spec.get("persistent")?.unwrap_or(false);
    target.alias_class = spec.get("aliasClass")?;
    Ok(target)
}

/// The description to start from: that of the `like` target, if there is one. Between colour and depth, the format
/// is not copied.
fn read_like(lua: &Lua, build: &Build, spec: &Spec, format: TargetFormat) -> Result<TargetDescription> {
    let Some(like) = spec.given("like") else { return Ok(TargetDescription::new(format, TargetSize::Viewport(1.0))) };
    let like = build.handle(lua, &spec.label("like"), "a target", &like)?;
    let technique = build.technique.borrow();
    let Some(mut description) = technique.description(like) else {
        let noun = if matches!(technique.resource(like).kind, Declared::Buffer(_)) { "a buffer" } else { "an image" };
        return Err(fail(lua, format!("{} must be a target, not {noun}", spec.label("like"))));
    };
    if description.format.is_depth() != format.is_depth() {
        description.format = format;
    }
    Ok(description)
}

/// A full chain that comes from `like` stays full, whatever the new size.
fn read_mips(spec: &Spec, description: TargetDescription) -> Result<TargetDescription> {
    match spec.given("mips") {
        Some(Value::String(_)) => spec.choice("mips", &[("full", ())]).map(|_| description.with_full_mips()),
        Some(_) => spec.require("mips").map(|mips| description.with_mips(mips)),
        None if description.full_mips => Ok(description.with_full_mips()),
        None => Ok(description),
    }
}

fn read_format(name: &str) -> Result<TargetFormat> {
    TargetFormat::from_name(name).ok_or_else(|| {
        let names: Vec<_> = TargetFormat::ALL.iter().map(TargetFormat::to_string).collect();
        let error = Diagnostic::error(
            Code::UnknownName,
            format!("no format is named \"{name}\"{}", did_you_mean(name, &names)),
        );
        raise(error.with_help(format!("the formats are {}", names.join(", "))))
    })
}

fn read_extent(lua: &Lua, spec: &Spec, description: &mut TargetDescription) -> Result<()> {
    spec.at_most_one_of(&["scale", "size"])?;
    if let Some(scale) = spec.get("scale")? {
        let inherited_tile = match description.size {
            TargetSize::Tiles(_, tile) | TargetSize::Mip(_, tile, _) if spec.given("tile").is_none() => tile,
            _ => 1,
        };
        description.size = TargetSize::Viewport(scale).in_tiles(inherited_tile);
    }
    let mut shapes = Vec::from_iter(spec.get("layers")?.map(TargetShape::Array));
    match spec.get::<Vec<u32>>("size")?.as_deref() {
        None => {}
        Some(&[width, height, ref depth @ ..]) if depth.len() <= 1 => {
            description.size = TargetSize::Absolute(width, height);
            shapes.extend(depth.iter().copied().map(TargetShape::Volume));
        }
        Some(_) => return Err(fail(lua, format!("{} must be {{ width, height, depth? }}", spec.label("size")))),
    }
    match spec.get("tile")? {
        Some(0) => return Err(fail(lua, format!("{} must be at least 1 pixel", spec.label("tile")))),
        tile => description.size = description.size.in_tiles(tile.unwrap_or(1)),
    }
    match spec.get("cube")? {
        Some(true) => shapes.push(TargetShape::Cube),
        Some(false) if description.shape == TargetShape::Cube => description.shape = TargetShape::Flat,
        _ => {}
    }
    description.shape = match shapes[..] {
        [] => description.shape,
        [shape] => shape,
        _ => {
            return Err(fail_as(
                lua,
                Code::Resource,
                "a target has \"layers\", is a \"cube\" or has a depth in its \"size\", but only one",
            ));
        }
    };
    Ok(())
}
