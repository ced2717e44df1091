//! Declares passes.

use std::rc::Rc;
use std::sync::Arc;

use mlua::{Lua, Result, Table, Value};

use super::build::{Build, DECLARATION_BYTES};
use super::objects::{read_kind, read_objects};
use super::raster::{self, read_raster};
use super::target::read_target;
use crate::lua::binding::{Spec, argument, charge, describe, fail, fail_as, origin, raise, wrong_value};
use crate::lua::limits::count_text;
use crate::lua::runtime::{Budget, refuse, state};
use crate::lua::shader;
use crate::plan::Topology;
use crate::render::{BufferCount, TargetFormat};
use crate::shader::{Element, Program, Type};
use crate::source::{Code, Diagnostic};
use crate::technique::{Attachment, Bind, Bound, BufferSpec, Handle, Over, PassSpec, PassWork};

const COMMON_KEYS: &[&str] = &["program", "bind", "before", "keep", "once"];

/// A fullscreen pass with no `color` gets a new target, which these keys describe.
const OWN_TARGET_KEYS: &[&str] = &["format", "scale", "size", "tile", "like"];

/// A mesh or draw pass with no attachment is as large as these keys say.
const AREA_KEYS: &[&str] = &["scale", "size", "tile", "like"];

const TOPOLOGIES: &[(&str, Topology)] = &[
    ("triangles", Topology::Triangles),
    ("triangleStrip", Topology::TriangleStrip),
    ("lines", Topology::Lines),
    ("lineStrip", Topology::LineStrip),
    ("points", Topology::Points),
];

pub(super) fn mesh(lua: &Lua, build: &Rc<Build>, arguments: [Value; 3]) -> Result<Value> {
    let keys = ["vertex", "draw", "model", "instances", "visible", "camera"];
    declare(lua, build, arguments, &[raster::KEYS, AREA_KEYS, &keys], |spec| read_kind(lua, spec).map(PassWork::Mesh))
}

pub(super) fn fullscreen(lua: &Lua, build: &Rc<Build>, arguments: [Value; 3]) -> Result<Value> {
    declare(lua, build, arguments, &[raster::KEYS, OWN_TARGET_KEYS], |spec| {
        OWN_TARGET_KEYS.iter().try_for_each(|key| spec.at_most_one_of(&["color", key]))?;
        Ok(PassWork::Fullscreen)
    })
}

pub(super) fn draw(lua: &Lua, build: &Rc<Build>, arguments: [Value; 3]) -> Result<Value> {
    let keys = ["vertex", "vertices", "indices", "instances", "topology", "indirect", "camera"];
    declare(lua, build, arguments, &[raster::KEYS, AREA_KEYS, &keys], |spec| {
        spec.at_most_one_of(&["indirect", "vertices"])?;
        spec.at_most_one_of(&["indirect", "instances"])?;
        let topology = spec.choice("topology", TOPOLOGIES)?.unwrap_or_default();
        Ok(match spec.given("indirect") {
            Some(buffer) => PassWork::DrawIndirect {
                topology,
                buffer: build.handle(lua, &spec.label("indirect"), "a buffer", &buffer)?,
            },
            None => PassWork::Draw {
                topology,
                vertices: match spec.given("indices") {
                    Some(_) => spec.get("vertices")?.unwrap_or(PassWork::EVERY_INDEX),
                    None => spec.require("vertices")?,
                },
                instances: spec.get("instances")?.unwrap_or(1),
            },
        })
    })
}

pub(super) fn compute(lua: &Lua, build: &Rc<Build>, arguments: [Value; 3]) -> Result<Value> {
    declare(lua, build, arguments, &[&["run", "workgroup", "over", "indirect"]], |spec| {
        spec.at_most_one_of(&["over", "indirect"])?;
        read_over(lua, build, spec).map(PassWork::Compute)
    })
}

fn read_over(lua: &Lua, build: &Build, spec: &Spec) -> Result<Over> {
    if let Some(buffer) = spec.given("indirect") {
        return build.handle(lua, &spec.label("indirect"), "a buffer", &buffer).map(Over::Indirect);
    }
    let (over, what) = (spec.require::<Value>("over")?, spec.label("over"));
    if !over.is_table() {
        return build.handle(lua, &what, "a target, a buffer or { x, y, z }", &over).map(Over::Resource);
    }
    match argument::<Vec<u32>>(lua, &what, &over)?[..] {
        [x] => Ok(Over::Threads([x, 1, 1])),
        [x, y] => Ok(Over::Threads([x, y, 1])),
        [x, y, z] => Ok(Over::Threads([x, y, z])),
        _ => Err(fail(lua, format!("{what} must count the threads on one, two or three axes"))),
    }
}

/// Declares a pass of any kind, and gives its first colour target.
fn declare(
    lua: &Lua,
    build: &Rc<Build>,
    [name, spec, _]: [Value; 3],
    keys: &[&[&str]],
    read_work: impl FnOnce(&Spec) -> Result<PassWork>,
) -> Result<Value> {
    let name = build.full_name(lua, "a pass", &name)?;
    count_pass(lua, build)?;
    let subject = format!("pass \"{name}\"");
    let spec = Spec::new(lua, &subject, &spec, &[COMMON_KEYS, &keys.concat()].concat())?;
    let work = read_work(&spec)?;

    let mut pass = PassSpec::new(work, read_program(lua, build, &subject, &spec, work)?, Some(origin(lua)));
    pass.bind = read_binds(lua, build, &spec)?;
    pass.before = spec.given("before").map(|other| build.reference(lua, &spec.label("before"), &other)).transpose()?;
    let visible = spec.given("visible").map(|buffer| build.handle(lua, &spec.label("visible"), "a buffer", &buffer));
    pass.visible = visible.transpose()?;
    pass.indices = spec.given("indices").map(|given| read_indices(lua, build, &name, &spec, &given)).transpose()?;
    if let PassWork::Mesh(_) = work {
        read_objects(lua, &spec, &mut pass)?;
    }
    pass.keep = spec.get("keep")?.unwrap_or(false);
    pass.once = spec.get("once")?.unwrap_or(false);
    if work == PassWork::Fullscreen && spec.given("color").is_none() {
        pass.colors.push(own_target(lua, build, &name, &spec)?);
    }
    read_raster(lua, build, &spec, &mut pass)?;
    if work != PassWork::Fullscreen {
        read_area(lua, build, &spec, &mut pass)?;
    }

    let first = pass.colors.first().map(|color| color.target);
    build.technique.borrow_mut().add_pass(&name, pass).map_err(raise)?;
    first.map_or(Ok(Value::Nil), |target| build.wrap(lua, target).map(Value::UserData))
}

fn count_pass(lua: &Lua, build: &Build) -> Result<()> {
    let limit = state::<Budget>(lua).limits.passes;
    build.passes.update(|passes| passes + 1);
    if build.passes.get() <= limit {
        return Ok(());
    }
    Err(refuse(
        lua,
        Diagnostic::error(Code::SizeLimit, format!("the technique ran past its limit of {} passes", count_text(limit))),
    ))
}

/// A list of numbers becomes a buffer that is named after its pass.
fn read_indices(lua: &Lua, build: &Build, pass: &str, spec: &Spec, given: &Value) -> Result<Handle> {
    if !given.is_table() {
        return build.handle(lua, &spec.label("indices"), "a buffer or a list of numbers", given);
    }
    let indices: Vec<u32> = spec.require("indices")?;
    if indices.is_empty() {
        return Err(fail(lua, format!("{} is an empty list", spec.label("indices"))));
    }
    charge(lua, DECLARATION_BYTES + size_of_val(&indices[..]))?;
    let element = Element::plain(Type::UINT).ok_or_else(|| raise(Diagnostic::bug("a buffer cannot hold UInts")))?;
    let mut buffer = BufferSpec::new(element, BufferCount::Fixed(indices.len() as u32));
    buffer.data = indices.into_iter().flat_map(u32::to_le_bytes).collect();
    build.technique.borrow_mut().add_buffer(&format!("{pass}/indices"), buffer, Some(origin(lua))).map_err(raise)
}

fn read_area(lua: &Lua, build: &Build, spec: &Spec, pass: &mut PassSpec) -> Result<()> {
    let Some(key) = AREA_KEYS.iter().find(|key| spec.given(key).is_some()) else { return Ok(()) };
    if !pass.colors.is_empty() || pass.depth.is_some() {
        let message = format!("{} is for a pass with no attachment: this one has its target's size", spec.label(key));
        return Err(fail_as(lua, Code::Pass, message));
    }
    pass.area = read_target(lua, build, spec, pass.area.format)?.description;
    Ok(())
}

fn own_target(lua: &Lua, build: &Build, name: &str, spec: &Spec) -> Result<Attachment> {
    let target = read_target(lua, build, spec, TargetFormat::Rgba16Float)?;
    build.technique.borrow_mut().add_target(name, target, Some(origin(lua))).map(Attachment::new).map_err(raise)
}

fn read_program(lua: &Lua, build: &Build, subject: &str, spec: &Spec, work: PassWork) -> Result<Arc<Program>> {
    ["vertex", "fragment", "run", "workgroup"].iter().try_for_each(|stage| spec.at_most_one_of(&["program", stage]))?;
    if let Some(program) = spec.given("program") {
        return program_argument(lua, &spec.label("program"), &program);
    }
    let workgroup = default_workgroup(build, work);
    let inline = spec.table().map(|stages| shader::program_from_stages(lua, stages, workgroup)).transpose()?;
    inline.flatten().ok_or_else(|| {
        let stages = match work {
            PassWork::Fullscreen => "\"fragment\"",
            PassWork::Compute(_) => "\"run\"",
            _ => "\"vertex\"",
        };
        fail_as(lua, Code::Pass, format!("{subject} needs a \"program\" or a {stages} function"))
    })
}

/// 64 threads in a row for a pass that runs along one axis, and otherwise a tile of 8 by 8.
fn default_workgroup(build: &Build, work: PassWork) -> [u32; 3] {
    match work {
        PassWork::Compute(Over::Resource(over)) if build.technique.borrow().description(over).is_none() => [64, 1, 1],
        PassWork::Compute(Over::Threads([_, 1, 1]) | Over::Indirect(_)) => [64, 1, 1],
        _ => [8, 8, 1],
    }
}

pub(super) fn program_argument(lua: &Lua, what: &str, value: &Value) -> Result<Arc<Program>> {
    shader::program(value).ok_or_else(|| {
        let error = wrong_value(lua, what, "a program", value);
        raise(error.with_help("shader.program and shader.compute make programs"))
    })
}

fn read_binds(lua: &Lua, build: &Build, spec: &Spec) -> Result<Vec<Bind>> {
    let Some(table) = spec.get::<Table>("bind")? else { return Ok(Vec::new()) };
    let mut named = Vec::new();
    for pair in table.pairs::<Value, Value>() {
        let (name, value) = pair?;
        let name: String = argument(lua, &format!("each key in {}", spec.label("bind")), &name)?;
        charge(lua, DECLARATION_BYTES + name.len())?;
        named.push((name, value));
    }
    named.sort_by(|(first, _), (second, _)| first.cmp(second));
    let bind = |(name, value): (String, Value)| {
        let value = match build.try_handle(lua, &value)? {
            Some(handle) => Bound::Resource(handle),
            None if value.is_string() || value.is_function() => {
                let (what, found) = (spec.label("bind"), describe(&value));
                let error = Diagnostic::error(
                    Code::Argument,
                    format!("\"{name}\" in {what} must be a resource or a value, not {found}"),
                );
                return Err(raise(error.with_help("graph:image declares a file, and graph:find looks a resource up")));
            }
            // The technique converts a constant to its parameter's type, which may be an integer one.
            None => Bound::Value(shader::formula(lua, &value, shader::exact_type(&value))?),
        };
        Ok(Bind::new(name, value, Some(origin(lua))))
    };
    named.into_iter().map(bind).collect()
}
