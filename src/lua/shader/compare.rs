//! Luau's comparison operators and its test of truth, on shader values.

use mlua::{Lua, Result, Value};

use super::convert::Operand;
use super::flow::refuse;
use super::node::Node;
use super::{arena, functions};
use crate::lua::binding::{describe, mismatch, origin, raise};
use crate::shader::{Expression, Operation, Scalar, Type};
use crate::source::{Code, Diagnostic};

/// Whether a userdata is true: a boolean, or a Bool if only the GPU knows. Anything but a Bool is true by being there.
pub(super) fn truth(lua: &Lua, value: &Value) -> Result<Value> {
    let Some(node) = Node::of(value) else { return Ok(Value::Boolean(true)) };
    match node.ty(lua)? {
        Type::BOOL => match arena::read(lua, |program| program.constant(node.0)) {
            Some(known) => Ok(Value::Boolean(known == true.into())),
            None => {
                lua.pack(arena::edit(lua, |program, origin| Node(node.operand().node(program, Scalar::Bool, &origin)))?)
            }
        },
        ty @ Type::Vector(Scalar::Bool, _) => {
            let error = Diagnostic::error(Code::ShaderValue, format!("a condition must be one Bool, not a {ty}"));
            Err(refuse(lua, error.with_help("join its components with shader.all or shader.any").at(origin(lua))))
        }
        _ => Ok(Value::Boolean(true)),
    }
}

/// Compares two values of which one is a userdata. Gives nil for a comparison that is Luau's to decide.
pub(super) fn compare(lua: &Lua, (symbol, left, right): (String, Value, Value)) -> Result<Option<Node>> {
    let (operation, method) = match symbol.as_str() {
        "==" => (Operation::Equal, "eq"),
        "~=" => (Operation::NotEqual, "ne"),
        "<" => (Operation::Less, "lt"),
        "<=" => (Operation::LessEqual, "le"),
        ">" => (Operation::Greater, "gt"),
        _ => (Operation::GreaterEqual, "ge"),
    };
    if !left.is_light_userdata() && !right.is_light_userdata() {
        return Ok(None);
    }
    let is_equality = matches!(operation, Operation::Equal | Operation::NotEqual);
    let type_of = |value: &Value| match Operand::of(value) {
        Some(Operand::Node(node)) => Node(node).ty(lua).map(|ty| Some(ty).filter(|ty| ty.is_value())),
        Some(Operand::Bool(_)) => Ok(Some(Type::BOOL)),
        Some(Operand::Number(_)) => Ok(Some(Type::FLOAT)),
        None => Ok(None),
    };
    let types = [type_of(&left)?, type_of(&right)?];
    let [Some(first), Some(second)] = types else {
        let message = || format!("`{symbol}` cannot compare {} with {}", describe(&left), describe(&right));
        let odd = if types[0].is_none() { &left } else { &right };
        return if is_equality { Ok(None) } else { Err(raise(mismatch(lua, message(), odd))) };
    };
    // To Luau, no boolean equals a number.
    if is_equality && (first.scalar() == Some(Scalar::Bool)) != (second.scalar() == Some(Scalar::Bool)) {
        return Ok(None);
    }
    let vector = [first, second].into_iter().find(|ty| matches!(ty, Type::Vector(..)));
    if let Some(ty) = vector.filter(|_| !is_equality) {
        let error =
            Diagnostic::error(Code::ShaderValue, format!("`{symbol}` gives one Bool, so it cannot order a {ty}"));
        let help = format!("a:{method}(b) compares each component, and shader.all or shader.any joins the results");
        return Err(refuse(lua, error.with_help(help).at(origin(lua))));
    }
    let operands = Operand::read_all(lua, &[left, right], &symbol)?;
    arena::edit(lua, |program, origin| {
        let lanes = functions::apply(program, operation, &operands, &origin);
        let join = if operation == Operation::Equal { Operation::All } else { Operation::Any };
        Some(Node(if vector.is_some() { program.push_at(Expression::apply(join, [lanes]), origin) } else { lanes }))
    })
}
