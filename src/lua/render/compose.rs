//! The methods with which a technique looks at and changes what others have declared.

use std::rc::Rc;

use mlua::{Function, IntoLua, Lua, MultiValue, Result, Table, Value};

use super::blend::blend_value;
use super::build::{Build, DECLARATION_BYTES};
use super::objects::draw_value;
use super::pass::program_argument;
use super::raster::DEPTH_MODES;
use crate::lua::binding::{argument, call, charge, origin, raise, with_prefix};
use crate::lua::shader;
use crate::shader::Type;
use crate::source::{Code, Diagnostic, did_you_mean};
use crate::technique::{Handle, Pass, PassWork};

pub(super) fn scope(lua: &Lua, build: &Build, name: &Value, body: &Value) -> Result<MultiValue> {
    let name = build.full_name(lua, "a scope", name)?;
    let body: Function = argument(lua, "the body of a scope", body)?;
    within_scope(lua, build, &name, || call(lua, &body, ()))
}

/// Does `work` in a new scope, given by its full name.
pub(super) fn within_scope<T>(lua: &Lua, build: &Build, name: &str, work: impl FnOnce() -> T) -> T {
    let scope = format!("{}/", unused_scope(build, name));
    let settings = build.setting_name(&scope);
    let outer = (build.scope.replace(scope), build.settings_scope.replace(settings.clone()));
    let result = with_prefix(lua, settings, work);
    build.scope.replace(outer.0);
    build.settings_scope.replace(outer.1);
    result
}

/// Does `work` in the scope of one step of an iteration. All the steps share their parameters and options.
pub(super) fn within_step<T>(build: &Build, number: u32, work: impl FnOnce() -> T) -> T {
    let outer = build.scope.replace_with(|outer| format!("{outer}{number}/"));
    let result = work();
    build.scope.replace(outer);
    result
}

/// A scope's name, made unique: `name` the first time, and then `name2`, `name3` and so on.
fn unused_scope(build: &Build, name: &str) -> String {
    let mut uses = build.scopes.borrow_mut();
    let mut candidate = name.to_owned();
    while uses.contains_key(&candidate) {
        let count = uses.entry(name.to_owned()).and_modify(|count| *count += 1).or_default();
        candidate = format!("{name}{count}");
    }
    uses.insert(candidate.clone(), 1);
    candidate
}

pub(super) fn find(lua: &Lua, build: &Rc<Build>, [name, ..]: [Value; 3]) -> Result<Value> {
    let name = build.reference(lua, "the name to find", &name)?;
    let found = build.technique.borrow().find(&name);
    found.map(|handle| build.wrap(lua, handle)).transpose()?.into_lua(lua)
}

pub(super) fn find_pass(lua: &Lua, build: &Rc<Build>, [name, ..]: [Value; 3]) -> Result<Value> {
    let name = build.reference(lua, "the name to find", &name)?;
    build.technique.borrow().find_pass(&name).map(|pass| pass_table(lua, build, pass)).transpose()?.into_lua(lua)
}

pub(super) fn targets(lua: &Lua, build: &Rc<Build>, _: [Value; 3]) -> Result<Value> {
    let technique = build.technique.borrow();
    technique.targets().map(|handle| build.wrap(lua, handle)).collect::<Result<Vec<_>>>()?.into_lua(lua)
}

pub(super) fn passes(lua: &Lua, build: &Rc<Build>, _: [Value; 3]) -> Result<Value> {
    let technique = build.technique.borrow();
    technique.passes().into_iter().map(|pass| pass_table(lua, build, pass)).collect::<Result<Vec<_>>>()?.into_lua(lua)
}

/// The table that describes a pass to a script. It is frozen, since a change to it would not change the pass.
fn pass_table(lua: &Lua, build: &Rc<Build>, Pass { name, spec, .. }: &Pass) -> Result<Table> {
    fn name_of<T: PartialEq>(names: &[(&'static str, T)], value: Option<T>) -> Option<&'static str> {
        names.iter().find(|(_, named)| Some(named) == value.as_ref()).map(|(name, _)| *name)
    }
    let colors = spec.colors.iter().map(|color| build.wrap(lua, color.target)).collect::<Result<Vec<_>>>()?;
    let drawn = if let PassWork::Mesh(drawn) = spec.work { Some(drawn) } else { None };
    let table = lua.create_table()?;
    table.raw_set("name", name.as_str())?;
    table.raw_set("kind", spec.work.name())?;
    table.raw_set("program", shader::program_value(lua, spec.program.clone())?)?;
    table.raw_set("color", colors.first())?;
    table.raw_set("colors", colors)?;
    table.raw_set("depth", spec.depth.map(|depth| build.wrap(lua, depth.target)).transpose()?)?;
    table.raw_set("depthMode", name_of(DEPTH_MODES, spec.depth.map(|_| spec.state.depth_write)))?;
    let blend = spec.colors.first().and_then(|color| color.blend);
    table.raw_set("blend", blend.map(|blend| blend_value(lua, blend)).transpose()?)?;
    table.raw_set("draw", drawn.map(|set| draw_value(lua, set, &spec.filter)).transpose()?)?;
    table.raw_set("hasCamera", spec.camera.is_some())?;
    table.set_readonly(true);
    Ok(table)
}

pub(super) fn intercept(lua: &Lua, build: &Rc<Build>, [target, splice, _]: [Value; 3]) -> Result<Value> {
    charge(lua, DECLARATION_BYTES)?;
    let target = named_target(lua, build, &target)?;
    let splice: Function = argument(lua, "the body of an intercept", &splice)?;
    let current = build.declare(lua, |technique| technique.intercepted(target))?;
    let replacement: Value = call(lua, &splice, current)?;
    let handle = build.handle(lua, "what an intercept returns", "a target", &replacement)?;
    build.technique.borrow_mut().intercept(target, handle, Some(origin(lua))).map_err(raise)?;
    Ok(replacement)
}

/// A target given by its handle or its name.
fn named_target(lua: &Lua, build: &Build, target: &Value) -> Result<Handle> {
    if let Some(handle) = build.try_handle(lua, target)? {
        return Ok(handle);
    }
    let reference = build.reference(lua, "the name to intercept", target)?;
    let technique = build.technique.borrow();
    technique.find(&reference).ok_or_else(|| {
        let names: Vec<_> = technique.targets().map(|target| technique.resource(target).name.as_str()).collect();
        let message = format!("no target is named \"{}\"{}", reference.name, did_you_mean(&reference.name, &names));
        raise(
            Diagnostic::error(Code::UnknownName, message)
                .with_help(format!("the targets so far are {}", names.join(", "))),
        )
    })
}

pub(super) fn set_program(lua: &Lua, build: &Rc<Build>, [pass, program, _]: [Value; 3]) -> Result<Value> {
    let pass = build.reference(lua, "the pass of setProgram", &pass)?;
    let program = program_argument(lua, "the program of setProgram", &program)?;
    charge(lua, DECLARATION_BYTES + pass.name.len() + pass.scope.len())?;
    build.technique.borrow_mut().set_program(pass, program);
    Ok(Value::Nil)
}

pub(super) fn converges(lua: &Lua, build: &Rc<Build>, [frames, ..]: [Value; 3]) -> Result<Value> {
    let frames = argument(lua, "the number of frames", &frames)?;
    build.technique.borrow_mut().converges(frames).map_err(raise)?;
    Ok(Value::Nil)
}

pub(super) fn jitter(lua: &Lua, build: &Rc<Build>, [pixels, ..]: [Value; 3]) -> Result<Value> {
    let pixels = shader::formula(lua, &pixels, Some(Type::VEC2F))?;
    build.technique.borrow_mut().set_jitter(pixels, Some(origin(lua))).map_err(raise)?;
    Ok(Value::Nil)
}
