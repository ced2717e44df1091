//! What the markers need to know about shader values, and their refusals.

use mlua::{Error, FromLua, Lua, Result, Table, Value, Variadic};

use super::code::draft;
use crate::lua::binding::{Exports, describe, diagnose, fail_as, origin, raise};
use crate::lua::runtime::{Sites, state};
use crate::lua::shader::arena::{self, Arena};
use crate::lua::shader::convert::{self, Operand};
use crate::lua::shader::node::Node;
use crate::lua::shader::{compare, control, func, functions};
use crate::shader::{Constant, Expression, ExpressionId, ExpressionKind, Operation, Program, Scalar, Type};
use crate::source::{Code, Diagnostic, SourceOrigin};

const CONDITION: &str = "the GPU decides here";

/// The type of a variable. Luau knows it by name.
#[derive(Clone, Copy)]
pub(super) struct Kind {
    pub ty: Type,
    /// Whether it is a Float that holds only whole numbers.
    is_whole: bool,
}

impl Kind {
    pub fn mark(self, program: &mut Program, value: ExpressionId) -> Node {
        if self.is_whole {
            program.mark_whole(value, None);
        }
        Node(value)
    }
}

impl FromLua for Kind {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        let name = String::from_lua(value, lua)?;
        let ty = match name.as_str() {
            "Whole" | "Float" => Some(Type::FLOAT),
            "Bool" => Some(Type::BOOL),
            _ => state::<Arena>(lua).kinds.borrow().get(&name).copied(),
        };
        let ty = ty.ok_or_else(|| raise(Diagnostic::bug(format!("no value has had the type {name}"))))?;
        Ok(Self { ty, is_whole: name == "Whole" })
    }
}

/// An error that `pcall` does not hide.
pub(crate) fn refuse(lua: &Lua, diagnostic: Diagnostic) -> Error {
    state::<Arena>(lua).is_refused.set(true);
    raise(diagnostic)
}

/// The error for a shader value where Luau needs a plain one. `what` says what for, as in "to make a string".
pub(crate) fn refuse_in_luau(lua: &Lua, value: Node, what: &str, help: &str) -> Error {
    let ty = match value.ty(lua) {
        Ok(ty) => ty,
        Err(error) => return error,
    };
    let promoted = arena::promotion(lua, value.0);
    let subject = match (ty, &promoted) {
        (Type::BOOL, Some(_)) => "boolean".to_owned(),
        (_, Some(_)) => "number".to_owned(),
        _ => ty.to_string(),
    };
    let message = format!("Luau needs this {subject} {what}, but only the GPU knows it");
    let error = Diagnostic::error(Code::ShaderValue, message).with_help(help).at(origin(lua));
    refuse(lua, error.with_related(promoted, "it becomes a shader value here"))
}

fn marked(lua: &Lua, mark: Option<f64>) -> Option<SourceOrigin> {
    state::<Sites>(lua).origin_of(mark? as u64)
}

/// The type of a shader value that a variable could hold.
fn value_type(lua: &Lua, value: &Value) -> Result<Option<Type>> {
    Ok(Node::of(value).map(|node| node.ty(lua)).transpose()?.filter(|ty| ty.is_value()))
}

fn is_whole(lua: &Lua, value: &Value) -> bool {
    Node::of(value).is_some_and(|node| arena::read(lua, |program| program.is_whole(node.0)))
}

pub(super) fn export(native: &Exports) -> Result<()> {
    native.add_unchecked("kind", |lua, value: Value| {
        let Some(ty) = value_type(lua, &value)? else { return Ok(None) };
        state::<Arena>(lua).kinds.borrow_mut().insert(ty.to_string(), ty);
        Ok(Some(if is_whole(lua, &value) { "Whole".into() } else { ty.to_string() }))
    })?;
    native.add_unchecked("describe", |lua, value: Value| match Node::of(&value) {
        Some(node) => node.ty(lua).map(|ty| format!("{} {ty}", if ty == Type::INT { "an" } else { "a" })),
        None => Ok(describe(&value)),
    })?;
    native.add_unchecked("fits", fits)?;
    native.add_unchecked("isVisible", |lua, value: Value| {
        Ok(Node::of(&value).is_none_or(|node| arena::read(lua, |program| program.check_visible(node.0).is_ok())))
    })?;
    native.add_unchecked("isLoadTime", |lua, value: Value| {
        Ok(Node::of(&value).is_none_or(|node| arena::read(lua, |program| program.scope(node.0).is_none())))
    })?;
    native.add_unchecked("isBool", |lua, value: Value| Ok(value_type(lua, &value)? == Some(Type::BOOL)))?;
    native.add_unchecked("isScalar", |lua, value: Value| {
        Ok(matches!(value_type(lua, &value)?, Some(Type::FLOAT | Type::HALF | Type::INT | Type::UINT)))
    })?;
    native.add_unchecked("isWhole", |lua, value: Value| {
        let scalar = value_type(lua, &value)?.and_then(Type::scalar);
        Ok(matches!(scalar, Some(Scalar::Int | Scalar::UInt)) || is_whole(lua, &value))
    })?;
    // A `shader.var` has none here: it has no type of its own, and is changed in place.
    native.add_unchecked("hasParts", |lua, value: Value| {
        Ok(Node::of(&value)
            .is_some_and(|node| arena::read(lua, |program| program.ty(node.0)).and_then(Type::indexed).is_some()))
    })?;
    native.add_unchecked("withPart", |lua, (vector, key, value): (Node, Value, Value)| {
        vector.with_part(lua, &key, &value)
    })?;
    native.add_unchecked("truth", |lua, value: Value| compare::truth(lua, &value))?;
    native.add_unchecked("compare", compare::compare)?;
    native.add_unchecked("negate", |lua, Node(value)| {
        arena::push(lua, Expression::apply(Operation::BitNot, [value])).map(Node)
    })?;
    native.add_unchecked("whole", |lua, value: Node| whole(lua, value))?;
    native.add_unchecked("bound", bound)?;
    native.add_unchecked("convert", convert_to)?;
    native.add_unchecked("promote", |lua, (Node(value), sources): (Node, Variadic<Value>)| {
        if sources.iter().filter_map(Node::of).all(|source| arena::promotion(lua, source.0).is_some()) {
            state::<Arena>(lua).promoted.borrow_mut().entry(value).or_insert_with(|| origin(lua));
        }
        Ok(())
    })?;
    native.add_unchecked("promotedType", |lua, value: Value| {
        let is_promoted = Node::of(&value).is_some_and(|node| arena::promotion(lua, node.0).is_some());
        Ok(match if is_promoted { value_type(lua, &value)? } else { None } {
            Some(Type::FLOAT) => Some("number"),
            Some(Type::BOOL) => Some("boolean"),
            _ => None,
        })
    })?;
    native.add_unchecked("classOf", |_, table: Table| Ok(func::class_of(&table)))?;
    native
        .add_unchecked("copyMetatable", |_, (table, model): (Table, Table)| table.set_metatable(model.metatable()))?;
    export_refusals(native)
}

fn export_refusals(native: &Exports) -> Result<()> {
    type Refusal = (String, Option<String>, Option<f64>, Option<String>);
    native.add_unchecked("refuse", |lua, (message, help, related, label): Refusal| -> Result<()> {
        let mut error = Diagnostic::error(Code::ShaderValue, message).at(origin(lua));
        error.help = help;
        Err(refuse(lua, error.with_related(marked(lua, related), label.unwrap_or(CONDITION.into()))))
    })?;
    native.add_unchecked("isRefused", |lua, becomes: Option<bool>| {
        let arena = state::<Arena>(lua);
        Ok(arena.is_refused.replace(becomes.unwrap_or(arena.is_refused.get())))
    })?;
    native.add_unchecked("refuseKey", |lua, key: Value| match Node::of(&key) {
        Some(node) if node.ty(lua)?.is_value() => {
            Err(refuse_in_luau(lua, node, "to index a table", "make the table a shader.array, which counts from 0"))
        }
        _ => Ok(()),
    })?;
    native.add_unchecked("failUnder", |lua, (error, condition): (Value, Option<f64>)| {
        state::<Arena>(lua).is_refused.set(true);
        let Value::String(text) = error else { return Ok(()) };
        let error = diagnose(lua, &Error::runtime(text.to_string_lossy()));
        let label = "Luau runs every path of this while the script loads, whichever the GPU takes";
        let is_named = !error.related.is_empty();
        Err(raise(error.with_related(marked(lua, condition).filter(|_| !is_named), label)))
    })?;
    native.add_unchecked("undecided", |lua, (message, assigned, condition): (String, Option<f64>, Option<f64>)| {
        let value = draft(lua, |program, _, _| program.push_unknown())?;
        let help = "give it the same type on every path, and keep strings, functions and resources out of it";
        let error = Diagnostic::error(Code::ShaderValue, message).with_help(help);
        let error = error.with_related(marked(lua, assigned), "it is given a value here");
        let is_elsewhere = condition != assigned;
        let error = error.with_related(marked(lua, condition).filter(|_| is_elsewhere), CONDITION);
        state::<Arena>(lua).undecided.borrow_mut().insert(value, error);
        Ok(Node(value))
    })?;
    native.add_unchecked("loseResult", |lua, (what, result): (String, Value)| -> Result<()> {
        Err(control::lost_result(lua, &what, &result))
    })
}

/// Whether a variable of a kind can hold a value. `is_typed` says whether a shader value chose that kind.
fn fits(lua: &Lua, (value, kind, is_typed): (Operand, Kind, bool)) -> Result<bool> {
    let is_numeric = kind.ty.lanes().is_some_and(|(scalar, _)| scalar != Scalar::Bool);
    Ok(match value.finite(Some(kind.ty)) {
        Operand::Bool(_) => kind.ty == Type::BOOL,
        Operand::Number(number) => {
            let is_rounded = !is_typed && convert::needs_integer(number);
            is_numeric && !is_rounded && Constant::from_numbers(kind.ty, &[number]).is_some()
        }
        Operand::Node(node) => {
            arena::read(lua, |program| value.ty(program) == Some(kind.ty) || is_numeric && program.is_whole(node))
        }
    })
}

/// An integer, or a Float that has been rounded, as a value that acts as a whole Luau number does.
fn whole(lua: &Lua, value: Node) -> Result<Node> {
    let ty = value.ty(lua)?;
    arena::edit(lua, |program, origin| {
        let mut node = value.operand().node(program, Scalar::Float, &origin);
        let mut integer = None;
        if matches!(ty, Type::INT | Type::UINT) {
            integer = Some(node).filter(|_| ty == Type::INT);
            node = program.push_at(Expression::construct(Type::FLOAT, [node]), origin);
        }
        if program.ty(node) == Some(Type::FLOAT) {
            program.mark_whole(node, integer);
        }
        Node(node)
    })
}

/// A bound of a numeric `for`, as a number if it is constant, and otherwise as a Float.
fn bound(lua: &Lua, value: Value) -> Result<Value> {
    let (Some(node), Some(ty @ (Type::FLOAT | Type::HALF | Type::INT | Type::UINT))) =
        (Node::of(&value), value_type(lua, &value)?)
    else {
        let found = value_type(lua, &value)?.map_or_else(|| describe(&value), |ty| format!("a {ty}"));
        return Err(fail_as(lua, Code::ShaderType, format!("a bound of a for loop must be a number, not {found}")));
    };
    if let Some(constant) = arena::read(lua, |program| program.constant(node.0)) {
        return lua.pack(constant.numbers().sum::<f64>());
    }
    let scalar = if matches!(ty, Type::FLOAT | Type::HALF) { Scalar::Float } else { Scalar::Int };
    let node = functions::construct(lua, Type::Scalar(scalar), &[node.operand()])?;
    lua.pack(if scalar == Scalar::Float { node } else { whole(lua, node)? })
}

/// A shader value with components of another type. A number stays as it is.
fn convert_to(lua: &Lua, (value, name): (Value, String)) -> Result<Value> {
    let (Some(node), Some((from, width))) = (Node::of(&value), value_type(lua, &value)?.and_then(Type::lanes)) else {
        return Ok(value);
    };
    let scalar = match name.as_str() {
        "Int" => Scalar::Int,
        "UInt" => Scalar::UInt,
        "FloatOrHalf" if from == Scalar::Half => from,
        _ => Scalar::Float,
    };
    let is_variable = arena::read(lua, |program| program[node.0].kind == ExpressionKind::Variable);
    if from == Scalar::Bool || from == scalar && !is_variable {
        return Ok(value);
    }
    lua.pack(functions::construct(lua, Type::of(scalar, width), &[node.operand()])?)
}
