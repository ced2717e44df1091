//! `graph:iterate`: a step that is declared again and again, each time on what the one before it made.
//!
//! Each step gets resources of its own. The graph lets those take turns in two pieces of memory, so no step has to
//! name a version, and none sees what an earlier one left behind.

use std::rc::Rc;

use mlua::{Function, Lua, Result, Value};

use super::build::Build;
use super::compose;
use crate::lua::binding::{Read, Spec, call, describe, fail, origin, raise};
use crate::lua::limits::count_text;
use crate::lua::runtime::{Budget, state};
use crate::source::{Code, Diagnostic, SourceOrigin};
use crate::technique::{BufferSpec, Declared, Handle, TargetSpec};

/// The most resources that one iteration carries.
const MOST_RESOURCES: usize = 64;

/// Where a resource lies in what a script gives or gets.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    /// The value is one resource, and no table.
    Only,
    Position(u32),
    Name(String),
}

/// The resources that pass from one step to the next, sorted by key.
type State = Vec<(Key, Handle)>;

pub(super) fn iterate(lua: &Lua, build: &Rc<Build>, [name, spec, _]: [Value; 3]) -> Result<Value> {
    let name = build.full_name(lua, "an iteration", &name)?;
    let subject = format!("iteration \"{name}\"");
    let spec = Spec::new(lua, &subject, &spec, &["count", "from", "into", "step"])?;
    let (count, step) = (read_count(lua, &spec)?, spec.require::<Function>("step")?);
    let from = read_state(lua, build, &spec.label("from"), &spec.require("from")?)?;
    let into = match spec.given("into") {
        Some(into) => read_part_of(lua, build, &spec.label("into"), &into, &from)?,
        None => State::new(),
    };
    if count == 0 && !into.is_empty() {
        return Err(fail(lua, format!("{subject} has a count of 0, so no step would write its \"into\"")));
    }

    let iteration = Iteration { lua, build, subject: &subject, step, origin: origin(lua) };
    let last = compose::within_scope(lua, build, &name, || {
        (1..=count).try_fold(from, |current, number| {
            let into = if number == count { &into[..] } else { &[] };
            compose::within_step(build, number, || iteration.declare_step(&current, into, number))
        })
    })?;
    to_lua(lua, build, &last)
}

struct Iteration<'a> {
    lua: &'a Lua,
    build: &'a Rc<Build>,
    subject: &'a str,
    step: Function,
    /// Where the script called `graph:iterate`. A step moves the current site.
    origin: SourceOrigin,
}

impl Iteration<'_> {
    /// Gives what the step has written. It writes `into`, and a new resource for each key that `into` lacks.
    fn declare_step(&self, current: &State, into: &[(Key, Handle)], number: u32) -> Result<State> {
        let (lua, build) = (self.lua, self.build);
        let mut next = current.clone();
        for (key, handle) in &mut next {
            *handle = find(into, key).map_or_else(|| self.declare_like(key, *handle), Ok)?;
        }
        let arguments = (to_lua(lua, build, current)?, to_lua(lua, build, &next)?, number);
        let returned: Value = call(lua, &self.step, arguments)?;
        if returned.is_nil() {
            return Ok(next);
        }
        let what = format!("what the step of {} returns", self.subject);
        let returned = read_part_of(lua, build, &what, &returned, &next)?;
        if returned.iter().any(|(key, handle)| find(into, key).is_some_and(|wanted| wanted != *handle)) {
            let message = format!("the last step of {} returns another resource than its \"into\"", self.subject);
            let error = Diagnostic::error(Code::WrongReturn, message).with_help("write to the step's second argument");
            return Err(raise(error.at(self.origin.clone())));
        }
        for (key, handle) in &mut next {
            *handle = find(&returned, key).unwrap_or(*handle);
        }
        Ok(next)
    }

    /// Declares what one step writes in the place of `like`.
    fn declare_like(&self, key: &Key, like: Handle) -> Result<Handle> {
        let (lua, build) = (self.lua, self.build);
        let name = match key {
            Key::Only => "next".to_owned(),
            Key::Position(position) => format!("next{position}"),
            Key::Name(name) => name.clone(),
        };
        let (name, origin) = (build.full_name(lua, "a resource", &lua.pack(name)?)?, Some(self.origin.clone()));
        let mut technique = build.technique.borrow_mut();
        let declared = match (technique.resource(like).kind.clone(), technique.description(like)) {
            _ if let Some(like) = technique.buffer(like) => {
                let spec = BufferSpec { alias_class: like.alias_class, ..BufferSpec::new(like.element, like.count) };
                technique.add_buffer(&name, spec, origin)
            }
            (Declared::Target(like), Some(description)) => {
                let spec =
                    TargetSpec { clear: like.clear, alias_class: like.alias_class, ..TargetSpec::new(description) };
                if description.format.is_depth() {
                    technique.add_depth_target(&name, spec, origin)
                } else {
                    technique.add_target(&name, spec, origin)
                }
            }
            _ => Err(Diagnostic::bug("an iteration carries what is no target or buffer")),
        };
        let handle = declared.map_err(raise)?;
        // A step may return a result of its own instead.
        technique.allow_unused(handle);
        Ok(handle)
    }
}

fn find(state: &[(Key, Handle)], key: &Key) -> Option<Handle> {
    state.iter().find(|entry| entry.0 == *key).map(|entry| entry.1)
}

fn read_count(lua: &Lua, spec: &Spec) -> Result<u32> {
    let (count, limit) = (spec.require::<u32>("count")?, state::<Budget>(lua).limits.passes);
    if count as usize > limit {
        let (what, limit) = (spec.label("count"), count_text(limit));
        return Err(fail(lua, format!("{what} is {count}, but a technique has at most {limit} passes")));
    }
    Ok(count)
}

/// Reads one target or buffer, or a table of them.
fn read_state(lua: &Lua, build: &Build, what: &str, value: &Value) -> Result<State> {
    let resource = |value: &Value| {
        let handle = build.handle(lua, what, "a target, a buffer or a table of them", value)?;
        match build.technique.borrow().resource(handle).kind {
            Declared::Target(_) | Declared::Buffer(_) => Ok(handle),
            _ => Err(fail(lua, format!("{what} must be a target or a buffer: draw the image to a target first"))),
        }
    };
    let Some(table) = value.as_table() else { return Ok(vec![(Key::Only, resource(value)?)]) };
    let mut entries = State::new();
    for pair in table.pairs::<Value, Value>().take(MOST_RESOURCES + 1) {
        let (key, value) = pair?;
        let read = String::read(&key).filter(|name| !name.is_empty()).map(Key::Name);
        let read = read.or_else(|| u32::read(&key).map(Key::Position));
        let key = read.ok_or_else(|| fail(lua, format!("a key of {what} must be a name, not {}", describe(&key))))?;
        entries.push((key, resource(&value)?));
    }
    if !(1..=MOST_RESOURCES).contains(&entries.len()) {
        return Err(fail(lua, format!("{what} must hold from 1 to {MOST_RESOURCES} resources")));
    }
    entries.sort_by(|first, second| first.0.cmp(&second.0));
    Ok(entries)
}

/// Reads resources that stand for some of `whole`.
fn read_part_of(lua: &Lua, build: &Build, what: &str, value: &Value, whole: &State) -> Result<State> {
    let part = read_state(lua, build, what, value)?;
    let is_buffer = |handle| build.technique.borrow().description(handle).is_none();
    for (key, handle) in &part {
        let fault = match (find(whole, key), key) {
            (Some(known), _) if is_buffer(known) == is_buffer(*handle) => continue,
            (Some(_), _) if is_buffer(*handle) => "has a buffer where \"from\" has a target".to_owned(),
            (Some(_), _) => "has a target where \"from\" has a buffer".to_owned(),
            (None, Key::Only) => "must be a table, as \"from\" is".to_owned(),
            (None, _) if whole[0].0 == Key::Only => "must be one resource, as \"from\" is".to_owned(),
            (None, Key::Position(position)) => format!("has an item {position}, but \"from\" has none"),
            (None, Key::Name(name)) => format!("has \"{name}\", but \"from\" does not"),
        };
        return Err(fail(lua, format!("{what} {fault}")));
    }
    Ok(part)
}

fn to_lua(lua: &Lua, build: &Rc<Build>, state: &State) -> Result<Value> {
    let table = lua.create_table()?;
    for (key, handle) in state {
        let resource = build.wrap(lua, *handle)?;
        match key {
            Key::Only => return Ok(Value::UserData(resource)),
            Key::Position(position) => table.raw_set(*position, resource)?,
            Key::Name(name) => table.raw_set(name.as_str(), resource)?,
        }
    }
    Ok(Value::Table(table))
}
