//! Loads, stores and atomics on buffers and workgroup memory.

use mlua::{Lua, Result, Value};

use super::convert::{self, Operand};
use super::node::Node;
use super::{arena, flow};
use crate::lua::binding::{argument, at_most, fail_as, nth, seal};
use crate::shader::{Atomic, Element, Expression, ExpressionId, ExpressionKind, Scalar};
use crate::source::{Code, did_you_mean};

/// The element of a buffer or of workgroup memory. Any other node has none.
pub(super) fn element_of(lua: &Lua, buffer: ExpressionId) -> Option<Element> {
    arena::read(lua, |program| program.declared(buffer)?.element().cloned())
}

fn field_named(lua: &Lua, element: &Element, name: &str) -> Result<usize> {
    let names = || element.fields().iter().map(|field| &field.name);
    names().position(|field| field == name).ok_or_else(|| {
        fail_as(lua, Code::UnknownName, format!("the element has no \"{name}\"{}", did_you_mean(name, names())))
    })
}

/// Loads a plain value, or a table of an element's fields. The GPU reads only the fields that the program uses.
pub(super) fn load(lua: &Lua, buffer: ExpressionId, element: &Element, arguments: &[Value]) -> Result<Value> {
    at_most(lua, "a buffer's load", 1, arguments)?;
    let index = convert::node(lua, nth(arguments, 0), Scalar::Int, "the index of load")?;
    let field = |field| arena::push(lua, Expression::new(ExpressionKind::Load(field), [buffer, index])).map(Node);
    if element.is_plain() {
        return lua.pack(field(0)?);
    }
    let fields =
        element.fields().iter().enumerate().map(|(position, named)| Ok((named.name.as_str(), field(position)?)));
    let fields = seal(lua, "the element", lua.create_table_from(fields.collect::<Result<Vec<_>>>()?)?)?;
    // The table is the script's own copy, which it may change and store again.
    fields.set_readonly(false);
    lua.pack(flow::young(lua, fields)?)
}

/// Stores a plain value, or those of an element's fields that a table has.
pub(super) fn store(lua: &Lua, buffer: ExpressionId, element: &Element, arguments: &[Value]) -> Result<Value> {
    at_most(lua, "a buffer's store", 2, arguments)?;
    let index = convert::node(lua, nth(arguments, 0), Scalar::Int, "the index of store")?;
    let entries = if element.is_plain() {
        vec![(String::new(), nth(arguments, 1).clone())]
    } else {
        convert::named_entries(lua, &argument(lua, "the element to store", nth(arguments, 1))?, "the element to store")?
    };
    for (name, value) in entries {
        let (field, value) =
            (field_named(lua, element, &name)?, Operand::read(lua, &value, || "the value to store".into())?);
        arena::edit(lua, |program, origin| {
            let value = value.node_for(program, Some(element.fields()[field].ty), &origin);
            program.push_at(Expression::new(ExpressionKind::Store(field), [buffer, index, value]), origin)
        })?;
    }
    Ok(Value::Nil)
}

/// The arguments are `(index, value, field?)`, or `(index, expected, value, field?)` for a compare-exchange.
pub(super) fn atomic(lua: &Lua, buffer: ExpressionId, update: Atomic, arguments: &[Value]) -> Result<Node> {
    let element = element_of(lua, buffer)
        .ok_or_else(|| fail_as(lua, Code::ShaderType, format!("only a buffer or shared memory has {update}")))?;
    let values = if update == Atomic::CompareExchange { 2 } else { 1 };
    at_most(lua, &update.to_string(), 1 + values + usize::from(!element.is_plain()), arguments)?;
    let name: String = if element.is_plain() {
        String::new()
    } else {
        argument(lua, &format!("the field of {update}, its last argument,"), nth(arguments, values + 1))?
    };
    let field = field_named(lua, &element, &name)?;
    let mut operands =
        vec![buffer, convert::node(lua, nth(arguments, 0), Scalar::Int, &format!("the index of {update}"))?];
    for position in 1..=values {
        let scalar = element.fields()[field].ty.scalar().unwrap_or(Scalar::Float);
        operands.push(convert::node(lua, nth(arguments, position), scalar, &format!("the value of {update}"))?);
    }
    arena::push(lua, Expression::new(ExpressionKind::Atomic(update, field), operands)).map(Node)
}
