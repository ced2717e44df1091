//! Reads which objects a mesh pass draws, and declares the models that it may draw in place of the scene.

use std::rc::Rc;
use std::sync::Arc;

use mlua::{IntoLua, Lua, MetaMethod, Result, Table, UserData, UserDataFields, UserDataMethods, Value};

use super::build::Build;
use crate::lua::binding::{Spec, argument, charge, origin, raise, unknown_name, wrong_value};
use crate::lua::require::Modules;
use crate::lua::runtime::state;
use crate::plan::{DrawSet, ModelSource, ObjectFilter, ObjectNames};
use crate::technique::PassSpec;

const DRAW_SETS: &[(&str, DrawSet)] =
    &[("opaque", DrawSet::Opaque), ("blend", DrawSet::Blend), ("selected", DrawSet::Selected), ("all", DrawSet::All)];

const DRAW_KEYS: &[&str] = &["nodes", "materials", "except", "kind", "transmissive"];
const NAME_KEYS: &[&str] = &["nodes", "materials"];

struct ModelHandle(Arc<ModelSource>);

impl UserData for ModelHandle {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "model");
        fields.add_field_method_get("name", |_, this| Ok(this.0.name.clone()));
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method(MetaMethod::ToString, |_, this, ()| Ok(format!("model \"{}\"", this.0.name)));
        methods.add_meta_method(MetaMethod::Index, |lua, _, key: Value| -> Result<()> {
            Err(unknown_name(lua, "a model", &key, ["name"]))
        });
    }
}

pub(super) fn model(lua: &Lua, build: &Rc<Build>, [name, path, _]: [Value; 3]) -> Result<Value> {
    let name = build.full_name(lua, "a model", &name)?;
    let path: String = argument(lua, &format!("the path of model \"{name}\""), &path)?;
    let path = state::<Modules>(lua).data_file(lua, &path)?;
    let model = build.technique.borrow_mut().add_model(&name, path, Some(origin(lua))).map_err(raise)?;
    ModelHandle(model).into_lua(lua)
}

/// Reads a mesh pass's `model`, its `instances` and the names in its `draw` into `pass`.
pub(super) fn read_objects(lua: &Lua, spec: &Spec, pass: &mut PassSpec) -> Result<()> {
    let model = |value: Value| match value.as_userdata().and_then(|data| data.borrow::<ModelHandle>().ok()) {
        Some(model) => Ok(model.0.clone()),
        None => {
            let error = wrong_value(lua, spec.label("model"), "a model", &value);
            Err(raise(error.with_help("graph:model(name, path) declares one")))
        }
    };
    pass.model = spec.given("model").map(model).transpose()?;
    pass.instances = spec.get("instances")?;
    pass.filter = read_filter(lua, spec)?;
    Ok(())
}

/// Reads the kind of objects in `draw`, which is the name of one, or a table that narrows one.
pub(super) fn read_kind(lua: &Lua, pass: &Spec) -> Result<DrawSet> {
    let Some(table) = pass.given("draw").filter(Value::is_table) else {
        return Ok(pass.choice("draw", DRAW_SETS)?.unwrap_or_default());
    };
    let subject = pass.label("draw");
    let spec = Spec::new(lua, &subject, &table, DRAW_KEYS)?;
    // Whoever names a material wants it drawn, even if it is blended.
    let default = if includes(&spec) { DrawSet::All } else { DrawSet::Opaque };
    Ok(spec.choice("kind", DRAW_SETS)?.unwrap_or(default))
}

fn read_filter(lua: &Lua, pass: &Spec) -> Result<ObjectFilter> {
    let Some(table) = pass.given("draw").filter(Value::is_table) else { return Ok(ObjectFilter::default()) };
    let subject = pass.label("draw");
    let spec = Spec::new(lua, &subject, &table, DRAW_KEYS)?;
    Ok(ObjectFilter {
        include: includes(&spec).then(|| read_names(lua, &spec)).transpose()?,
        exclude: read_names(lua, &Spec::new(lua, &spec.label("except"), &spec.value("except"), NAME_KEYS)?)?,
        transmissive: spec.get("transmissive")?,
    })
}

fn includes(draw: &Spec) -> bool {
    NAME_KEYS.iter().any(|key| draw.given(key).is_some())
}

fn read_names(lua: &Lua, spec: &Spec) -> Result<ObjectNames> {
    let list = |key: &str| {
        let names: Vec<String> = match spec.given(key) {
            Some(Value::String(_)) => vec![spec.require(key)?],
            _ => spec.get(key)?.unwrap_or_default(),
        };
        charge(lua, names.iter().map(|name| size_of::<String>() + name.len()).sum()).map(|()| names)
    };
    Ok(ObjectNames { nodes: list("nodes")?, materials: list("materials")? })
}

/// A pass's `draw`, in the form that a script gives it.
pub(super) fn draw_value(lua: &Lua, set: DrawSet, filter: &ObjectFilter) -> Result<Value> {
    let kind = DRAW_SETS.iter().find(|(_, named)| *named == set).map(|(name, _)| *name);
    if filter.is_empty() {
        return kind.into_lua(lua);
    }
    let table = filter.include.as_ref().map_or_else(|| lua.create_table(), |names| names_table(lua, names))?;
    table.raw_set("kind", kind)?;
    table.raw_set("transmissive", filter.transmissive)?;
    table.raw_set("except", names_table(lua, &filter.exclude)?)?;
    Ok(Value::Table(table))
}

fn names_table(lua: &Lua, names: &ObjectNames) -> Result<Table> {
    lua.create_table_from([("nodes", names.nodes.clone()), ("materials", names.materials.clone())])
}
