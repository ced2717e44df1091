//! The `graph` that a technique's function receives.

use std::rc::Rc;

use mlua::{IntoLua, Lua, MetaMethod, MultiValue, Result, UserData, UserDataFields, UserDataMethods, Value};

use super::{Build, buffer, compose, pass, questions, target};
use crate::lua::binding::{fail, unknown_name};

pub(super) struct Graph(pub Rc<Build>);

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
    ("include", compose::include),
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
