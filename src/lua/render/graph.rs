//! The `graph` that a technique's function receives.

use std::rc::Rc;

use mlua::{IntoLua, Lua, MetaMethod, MultiValue, Result, UserData, UserDataFields, UserDataMethods, Value};

use super::build::Build;
use super::definition::TechniqueDefinition;
use super::{buffer, compose, pass, questions, target};
use crate::lua::binding::{argument, call, fail, raise, unknown_name, with_prefix};
use crate::source::{Code, Diagnostic};

struct Graph(Rc<Build>);

/// A method, given its first three arguments.
type Method = fn(&Lua, &Rc<Build>, [Value; 3]) -> Result<Value>;

const METHODS: &[(&str, Method)] = &[
    ("target", target::color),
    ("depthTarget", target::depth),
    ("import", target::import),
    ("image", target::image),
    ("buffer", buffer::declare),
    ("mesh", pass::mesh),
    ("fullscreen", pass::fullscreen),
    ("draw", pass::draw),
    ("compute", pass::compute),
    ("include", include_method),
    ("find", compose::find),
    ("findPass", compose::find_pass),
    ("targets", compose::targets),
    ("passes", compose::passes),
    ("intercept", compose::intercept),
    ("setProgram", compose::set_program),
    ("jitter", compose::jitter),
    ("option", questions::option),
    ("supports", questions::supports),
    ("viewportAtLeast", questions::viewport_at_least),
];

impl UserData for Graph {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "graph");
        fields.add_field_method_get("output", |lua, this| this.0.declare(lua, |technique| Ok(technique.output())));
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        for &(name, method) in METHODS {
            methods.add_method(name, move |lua, this, arguments: (Value, Value, Value)| {
                method(lua, &this.0, arguments.into())
            });
        }
        methods.add_method("scope", |lua, this, (name, body): (Value, Value)| -> Result<MultiValue> {
            compose::scope(lua, &this.0, &name, &body)
        });
        methods.add_meta_method(MetaMethod::Index, |lua, _, key: Value| -> Result<()> {
            Err(unknown_name(lua, "a graph", &key, METHODS.iter().map(|(name, _)| *name).chain(["scope", "output"])))
        });
        methods.add_meta_method(MetaMethod::NewIndex, |lua, _, ()| -> Result<()> {
            Err(fail(lua, "a graph cannot be changed by assignment: draw to its output with color = graph.output"))
        });
        methods.add_meta_method(MetaMethod::ToString, |lua, this, ()| {
            format!("graph of \"{}\"", this.0.technique.borrow().name()).into_lua(lua)
        });
    }
}

/// Runs a technique's function in the current scope.
pub(crate) fn include(lua: &Lua, build: &Rc<Build>, definition: &TechniqueDefinition) -> Result<()> {
    if build.including.borrow().iter().any(|outer| outer.declare == definition.declare) {
        let error = Diagnostic::error(Code::Argument, format!("technique \"{}\" includes itself", definition.name));
        return Err(raise(error.with_related(definition.origin.clone(), "it is declared here")));
    }
    build.including.borrow_mut().push(definition.clone());
    let scope = build.scope.borrow().clone();
    let result = with_prefix(lua, scope, || call(lua, &definition.declare, Graph(build.clone())));
    build.including.borrow_mut().pop();
    result
}

fn include_method(lua: &Lua, build: &Rc<Build>, [technique, ..]: [Value; 3]) -> Result<Value> {
    include(lua, build, &argument(lua, "what a graph includes", &technique)?)?;
    Ok(Value::Nil)
}
