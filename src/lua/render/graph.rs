//! The `graph` that a technique's function receives.

use std::rc::Rc;

use mlua::{IntoLua, Lua, MetaMethod, MultiValue, Result, UserData, UserDataFields, UserDataMethods, Value, Variadic};

use super::build::Build;
use super::definition::TechniqueDefinition;
use super::{buffer, compose, iterate, objects, pass, questions, target};
use crate::lua::binding::{argument, arguments, at_most, call, fail, raise, unknown_name, with_prefix};
use crate::lua::require::Modules;
use crate::lua::runtime::state;
use crate::lua::shader::happens_once;
use crate::source::{Code, Diagnostic};

struct Graph(Rc<Build>);

/// A method, given its first three arguments.
type Method = fn(&Lua, &Rc<Build>, [Value; 3]) -> Result<Value>;

/// Each method's name, the most arguments that it takes, and its function.
const METHODS: &[(&str, usize, Method)] = &[
    ("target", 2, target::color),
    ("depthTarget", 2, target::depth),
    ("import", 2, target::import),
    ("image", 3, target::image),
    ("model", 2, objects::model),
    ("buffer", 2, buffer::declare),
    ("importBuffer", 2, buffer::import),
    ("mesh", 2, pass::mesh),
    ("fullscreen", 2, pass::fullscreen),
    ("draw", 2, pass::draw),
    ("compute", 2, pass::compute),
    ("iterate", 2, iterate::iterate),
    ("include", 1, include_method),
    ("find", 1, compose::find),
    ("findPass", 1, compose::find_pass),
    ("targets", 0, compose::targets),
    ("passes", 0, compose::passes),
    ("intercept", 2, compose::intercept),
    ("setProgram", 2, compose::set_program),
    ("jitter", 1, compose::jitter),
    ("converges", 1, compose::converges),
    ("option", 3, questions::option),
    ("supports", 1, questions::supports),
    ("viewportAtLeast", 1, questions::viewport_at_least),
];

/// The methods that may be called any number of times, with the same result.
const QUESTIONS: [&str; 7] = ["find", "findPass", "targets", "passes", "option", "supports", "viewportAtLeast"];

/// The methods that work on what other techniques may have declared.
const LOOKUPS: [&str; 6] = ["find", "findPass", "targets", "passes", "intercept", "setProgram"];

impl UserData for Graph {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "graph");
        fields.add_field_method_get("output", |lua, this| this.0.declare(lua, |technique| Ok(technique.output())));
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        for &(name, most, method) in METHODS {
            methods.add_method(name, move |lua, this, given: Variadic<Value>| {
                at_most(lua, name, most, &given)?;
                if !QUESTIONS.contains(&name) {
                    happens_once(lua, name)?;
                }
                if LOOKUPS.contains(&name) {
                    note_lookup(lua, &this.0, name);
                }
                method(lua, &this.0, arguments(lua, name, given)?)
            });
        }
        methods.add_method("scope", |lua, this, given: Variadic<Value>| -> Result<MultiValue> {
            let [name, body] = arguments(lua, "scope", given)?;
            compose::scope(lua, &this.0, &name, &body)
        });
        methods.add_meta_method(MetaMethod::Index, |lua, _, key: Value| -> Result<()> {
            Err(unknown_name(lua, "a graph", &key, METHODS.iter().map(|(name, ..)| *name).chain(["scope", "output"])))
        });
        methods.add_meta_method(MetaMethod::NewIndex, |lua, _, ()| -> Result<()> {
            Err(fail(lua, "a graph cannot be changed by assignment: draw to its output with color = graph.output"))
        });
        methods.add_meta_method(MetaMethod::ToString, |lua, this, ()| {
            format!("graph of \"{}\"", this.0.technique.borrow().name()).into_lua(lua)
        });
    }
}

/// Tells an observer what shows a technique to be an extension.
fn note_lookup(lua: &Lua, build: &Build, method: &str) {
    if let Some(observer) = &state::<Modules>(lua).files.scripts.observer {
        let mut notes = observer.notes();
        notes.looks_for_others |= build.passes.get() == 0;
        notes.intercepts |= method == "intercept";
    }
}

/// Runs a technique's function in the current scope.
pub(crate) fn include(lua: &Lua, build: &Rc<Build>, definition: &TechniqueDefinition) -> Result<()> {
    if build.including.borrow().iter().any(|outer| outer.declare == definition.declare) {
        let error = Diagnostic::error(Code::Argument, format!("technique \"{}\" includes itself", definition.name));
        return Err(raise(error.with_related(definition.origin.clone(), "it is declared here")));
    }
    build.including.borrow_mut().push(definition.clone());
    let scope = build.settings_scope.borrow().clone();
    let result = with_prefix(lua, scope, || call(lua, &definition.declare, Graph(build.clone())));
    build.including.borrow_mut().pop();
    result
}

fn include_method(lua: &Lua, build: &Rc<Build>, [technique, ..]: [Value; 3]) -> Result<Value> {
    include(lua, build, &argument(lua, "what a graph includes", &technique)?)?;
    Ok(Value::Nil)
}
