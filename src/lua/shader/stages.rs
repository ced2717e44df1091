//! Runs a script's stage functions, and makes a program of what they built.

use std::sync::Arc;

use mlua::{Function, Lua, MetaMethod, MultiValue, Result, Table, UserData, UserDataFields, Value};

use super::convert::{self, Operand};
use super::node::Node;
use super::{arena, flow, lines};
use crate::lua::binding::{Read, Spec, argument, charge, describe, fail, fail_as, raise, report, seal_with};
use crate::lua::runtime::state;
use crate::shader::{
    Declaration, DeclarationId, DeclarationKind, ExpressionId, ExpressionKind, Program, Scalar, Semantic, Twin, Type,
    ValidationErrorKind,
};
use crate::source::{Code, Diagnostic, SourceOrigin, did_you_mean};

/// What a vertex function can read from its argument.
pub(super) const INPUTS: [(&str, Type); 7] = [
    ("position", Type::VEC3F),
    ("normal", Type::VEC3F),
    ("tangent", Type::VEC4F),
    ("uv", Type::VEC2F),
    ("uv1", Type::VEC2F),
    ("color", Type::VEC4F),
    ("previousPosition", Type::VEC3F),
];

pub(super) struct ProgramValue(Arc<Program>);

impl UserData for ProgramValue {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "program");
    }
}

/// The program that a value is, if it is one.
pub(crate) fn program(value: &Value) -> Option<Arc<Program>> {
    value.as_userdata()?.borrow_scoped(|built: &ProgramValue| built.0.clone()).ok()
}

/// Where the program that a value is was made.
pub(crate) fn program_origin(value: &Value) -> Option<SourceOrigin> {
    let program = program(value)?;
    program.origin(*program.live().last()?).cloned()
}

/// A program as a script holds it.
pub(crate) fn program_value(lua: &Lua, program: Arc<Program>) -> Result<Value> {
    lua.pack(ProgramValue(program))
}

pub(super) fn raster(lua: &Lua, [stages]: [Value; 1]) -> Result<ProgramValue> {
    from_spec(
        lua,
        &Spec::new(lua, "program", &stages, &["vertex", "fragment"])?,
        "program needs a vertex or a fragment function",
    )
}

pub(super) fn compute(lua: &Lua, [stages]: [Value; 1]) -> Result<ProgramValue> {
    from_spec(lua, &Spec::new(lua, "compute", &stages, &["workgroup", "run"])?, "compute needs a run function")
}

fn from_spec(lua: &Lua, spec: &Spec, if_empty: &str) -> Result<ProgramValue> {
    let program = spec.table().map(|stages| program_from_stages(lua, stages, [8, 8, 1])).transpose()?;
    program.flatten().map(ProgramValue).ok_or_else(|| fail(lua, if_empty))
}

/// The program of a table's `vertex` and `fragment`, or `run` and `workgroup`, if it has any.
pub(crate) fn program_from_stages(
    lua: &Lua,
    stages: &Table,
    default_workgroup: [u32; 3],
) -> Result<Option<Arc<Program>>> {
    let stage = |name| argument::<Option<Function>>(lua, &format!("\"{name}\""), &stages.raw_get(name)?);
    let (vertex, fragment, run) = (stage("vertex")?, stage("fragment")?, stage("run")?);
    if vertex.is_none() && fragment.is_none() && run.is_none() {
        return Ok(None);
    }
    // A stage function may itself build a program, by requiring a module that does.
    let outer = arena::edit(lua, |arena, _| arena.replace_stages(Default::default()))?;
    let built = (|| {
        let varyings = vertex.as_ref().map(|vertex| build_vertex(lua, vertex)).transpose()?;
        fragment.iter().try_for_each(|fragment| build_fragment(lua, fragment, varyings.as_deref()))?;
        run.iter().try_for_each(|run| {
            build_compute(lua, run, workgroup(lua, &stages.raw_get("workgroup")?, default_workgroup)?)
        })?;
        Ok::<_, mlua::Error>(arena::read(lua, |program| state::<arena::Arena>(lua).draft.borrow().compact(program)))
    })();
    arena::edit(lua, |arena, _| arena.replace_stages(outer))?;
    let program = built?;
    let asserting = program.twin(Twin::Asserting);
    charge(lua, (program.len() + asserting.map_or(0, |twin| twin.len())) * arena::NODE_BYTES)?;
    let mistakes = program.validate().err().or_else(|| asserting?.validate().err());
    mistakes.into_iter().flatten().for_each(|error| report(lua, error.into()));
    Ok(Some(Arc::new(program)))
}

/// Opens a stage in the arena while `build` runs.
fn in_stage<T>(lua: &Lua, build: impl FnOnce() -> Result<T>) -> Result<T> {
    let arena = state::<arena::Arena>(lua);
    let follows_discard = std::mem::take(&mut arena.lines.borrow_mut().follows_discard);
    let built = arena::nested(lua, || {
        arena::edit(lua, |program, origin| program.begin_stage(origin))?;
        build()
    });
    arena.lines.borrow_mut().follows_discard = follows_discard;
    built
}

/// Builds the vertex stage. Gives its varyings, each with its value.
fn build_vertex(lua: &Lua, vertex: &Function) -> Result<Vec<(DeclarationId, ExpressionId)>> {
    let inputs = seal_with(lua, "a vertex", lua.create_table()?, &INPUTS.map(|input| input.0), |lua, name| {
        let Some(&(_, ty)) = INPUTS.iter().find(|input| input.0 == name) else {
            return Err(raise(Diagnostic::bug(format!("the vertex input \"{name}\" has no type"))));
        };
        let input = arena::declare(lua, Declaration::new(name, DeclarationKind::VertexInput(ty)))?;
        // All reads of an input share one node. A copy is made, so that this read has its own origin.
        lua.pack(Node(arena::push(lua, arena::read(lua, |program| program[input].clone()))?))
    })?;
    in_stage(lua, || {
        let (position, varyings, rest): (Value, Value, MultiValue) = flow::run(lua, "stage", (vertex, inputs))?;
        if !rest.iter().all(Value::is_nil) {
            let message = "vertex returns more than a position and varyings: put all the varyings in one table";
            return Err(fail_as(lua, Code::WrongReturn, message));
        }
        let position = convert::node(lua, &position, Scalar::Float, "the clip position that vertex returns")?;
        let varyings: Option<Table> = argument(lua, "the varyings that vertex returns", &varyings)?;
        let entries = varyings.map(|varyings| convert::named_entries(lua, &varyings, "the varyings")).transpose()?;
        let varying = |(name, value): (String, Value)| {
            let value = Operand::read(lua, &value, || format!("varying \"{name}\""))?;
            convert::refuse_rounding(lua, &[value])?;
            if let Operand::Node(node) = value {
                arena::check_decided(lua, node)?;
            }
            arena::edit(lua, |program, origin| {
                let value = value.node(program, Scalar::Float, &origin);
                let kind = DeclarationKind::Varying(program.ty(value).unwrap_or(Type::FLOAT));
                (program.declare(Declaration::new(name, kind).at(program.origin(value).cloned().or(origin))), value)
            })
        };
        let varyings = entries.into_iter().flatten().map(varying).collect::<Result<Vec<_>>>()?;
        lines::end_stage(lua, varyings.iter().map(|varying| varying.1).chain([position]));
        arena::edit(lua, |program, _| program.set_vertex(position, &varyings))?;
        Ok(varyings)
    })
}

fn build_fragment(lua: &Lua, fragment: &Function, varyings: Option<&[(DeclarationId, ExpressionId)]>) -> Result<()> {
    in_stage(lua, || {
        let leaves = arena::edit(lua, |program, origin| match varyings {
            Some(varyings) => {
                let leaf = |&(varying, value): &(DeclarationId, ExpressionId)| {
                    let read = if program.ty(value).is_some() {
                        ExpressionKind::Declared(varying)
                    } else {
                        ExpressionKind::Poison
                    };
                    (program[varying].name.clone(), Node(program.push_any(read.into(), None)))
                };
                varyings.iter().map(leaf).collect()
            }
            None => {
                let uv = program.declare(Declaration::new("uv", DeclarationKind::Varying(Type::VEC2F)).at(origin));
                vec![("uv".to_owned(), Node(program.push(uv)))]
            }
        })?;
        let mut results: MultiValue = flow::run(lua, "stage", (fragment, pixel(lua, leaves)?))?;
        while results.back().is_some_and(Value::is_nil) {
            results.pop_back();
        }
        let color = |(index, result)| convert::node(lua, result, Scalar::Float, &format!("fragment output {index}"));
        let colors = results.iter().enumerate().map(color).collect::<Result<Vec<_>>>()?;
        lines::end_stage(lua, colors.iter().copied());
        arena::edit(lua, |program, _| program.set_fragment(&colors))
    })
}

/// The table of varyings that a fragment function gets.
fn pixel(lua: &Lua, varyings: Vec<(String, Node)>) -> Result<Table> {
    let missing = lua.create_function(|lua, (pixel, key): (Table, Value)| -> Result<()> {
        let name = String::read(&key).unwrap_or_else(|| describe(&key));
        let suggestion = did_you_mean(&name, pixel.pairs::<String, Value>().flatten().map(|entry| entry.0));
        Err(fail_as(
            lua,
            Code::ShaderInterface,
            format!("{}{suggestion}", ValidationErrorKind::VaryingNotWritten { name }),
        ))
    })?;
    let pixel = lua.create_table_from(varyings)?;
    pixel.set_metatable(Some(lua.create_table_from([("__index", missing)])?))?;
    Ok(pixel)
}

fn workgroup(lua: &Lua, sides: &Value, default: [u32; 3]) -> Result<[u32; 3]> {
    let sides = match u32::read(sides) {
        Some(side) => vec![side],
        None => argument::<Option<Vec<u32>>>(lua, "\"workgroup\"", sides)?.unwrap_or(default.into()),
    };
    if !(1..=3).contains(&sides.len()) {
        return Err(fail(lua, format!("\"workgroup\" has {} sides: expected 1 to 3", sides.len())));
    }
    Ok(std::array::from_fn(|axis| sides.get(axis).copied().unwrap_or(1)))
}

fn build_compute(lua: &Lua, run: &Function, workgroup: [u32; 3]) -> Result<()> {
    in_stage(lua, || {
        let results: MultiValue = flow::run(lua, "stage", (run, Node(arena::push(lua, Semantic::GlobalId)?)))?;
        if !results.iter().all(Value::is_nil) {
            return Err(fail_as(
                lua,
                Code::WrongReturn,
                "run returns a value, which would be lost: store it in a buffer or target",
            ));
        }
        lines::end_stage(lua, []);
        arena::edit(lua, |program, _| program.set_compute(workgroup))
    })
}
