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

/// Refuses a buffer, or workgroup memory, that a script has used as if it were a Luau list. `fault` follows its name.
pub(super) fn check_not_buffer(lua: &Lua, value: ExpressionId, fault: &str) -> Result<()> {
    let name = arena::read(lua, |program| {
        program.declared(value).filter(|declared| declared.element().is_some()).map(|declared| declared.name.clone())
    });
    let Some(name) = name else { return Ok(()) };
    // The table of lights has a blank row where there are none, so its size is not their number.
    let count = if name == "scene.lights" { "scene.lightCount()" } else { ":size()" };
    let message = format!("buffer \"{name}\" {fault}: {count} gives its length, and :load(index) an element, from 0");
    Err(fail_as(lua, Code::ShaderType, message))
}

fn field_named(lua: &Lua, element: &Element, name: &str) -> Result<usize> {
    let names = || element.fields().iter().map(|field| &field.name);
    names().position(|field| field == name).ok_or_else(|| {
        fail_as(lua, Code::UnknownName, format!("the element has no \"{name}\"{}", did_you_mean(name, names())))
    })
}

/// The arguments that end an access and say which part of an element it means: the name of a field, unless the element
/// is plain, and then an item, if that is an array. It gives the field, and the item's node.
fn part(
    lua: &Lua,
    element: &Element,
    access: &str,
    arguments: &[Value],
    first: usize,
) -> Result<(usize, Option<ExpressionId>)> {
    let (field, next) = if element.is_plain() {
        (0, first)
    } else {
        let name: String = argument(lua, &format!("the field of {access}, its last argument,"), nth(arguments, first))?;
        (field_named(lua, element, &name)?, first + 1)
    };
    let is_array = element.fields()[field].ty.items().is_some();
    at_most(lua, access, next + usize::from(is_array), arguments)?;
    let item = || convert::node(lua, nth(arguments, next), Scalar::Int, &format!("the item of {access}"));
    Ok((field, is_array.then(item).transpose()?))
}

/// Whether a load or store that has `count` arguments for a whole element means one item of an array.
fn names_item(element: &Element, arguments: &[Value], count: usize) -> bool {
    arguments.len() > count && element.fields().iter().any(|field| field.ty.items().is_some())
}

/// Loads a plain value, or a table of an element's fields. The GPU reads only the fields that the program uses.
pub(super) fn load(lua: &Lua, buffer: ExpressionId, element: &Element, arguments: &[Value]) -> Result<Value> {
    let index = convert::node(lua, nth(arguments, 0), Scalar::Int, "the index of load")?;
    if names_item(element, arguments, 1) {
        let (field, item) = part(lua, element, "load", arguments, 1)?;
        let operands: Vec<_> = [buffer, index].into_iter().chain(item).collect();
        return lua.pack(Node(arena::push(lua, Expression::new(ExpressionKind::Load(field), operands))?));
    }
    at_most(lua, "a buffer's load", 1, arguments)?;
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
    let index = convert::node(lua, nth(arguments, 0), Scalar::Int, "the index of store")?;
    let store = |field: usize, item: Option<ExpressionId>, value: &Value| {
        let stored = &element.fields()[field];
        let value = Operand::read(lua, value, || "the value to store".into())?;
        arena::edit(lua, |program, origin| {
            let value = value.node_for(program, Some(item.map_or(stored.ty, |_| stored.item_type())), &origin);
            let operands: Vec<_> = [buffer, index, value].into_iter().chain(item).collect();
            program.push_at(Expression::new(ExpressionKind::Store(field), operands), origin);
        })
    };
    if names_item(element, arguments, 2) {
        let (field, item) = part(lua, element, "store", arguments, 2)?;
        return store(field, item, nth(arguments, 1)).map(|()| Value::Nil);
    }
    at_most(lua, "a buffer's store", 2, arguments)?;
    let entries = if element.is_plain() {
        vec![(String::new(), nth(arguments, 1).clone())]
    } else {
        convert::named_entries(lua, &argument(lua, "the element to store", nth(arguments, 1))?, "the element to store")?
    };
    for (name, value) in entries {
        store(field_named(lua, element, &name)?, None, &value)?;
    }
    Ok(Value::Nil)
}

/// The arguments are `(index, value, field?, item?)`, with `expected` before `value` for a compare-exchange.
pub(super) fn atomic(lua: &Lua, buffer: ExpressionId, update: Atomic, arguments: &[Value]) -> Result<Node> {
    let element = element_of(lua, buffer)
        .ok_or_else(|| fail_as(lua, Code::ShaderType, format!("only a buffer or shared memory has {update}")))?;
    let values = if update == Atomic::CompareExchange { 2 } else { 1 };
    let (field, item) = part(lua, &element, &update.to_string(), arguments, 1 + values)?;
    let mut operands =
        vec![buffer, convert::node(lua, nth(arguments, 0), Scalar::Int, &format!("the index of {update}"))?];
    for position in 1..=values {
        let scalar = element.fields()[field].item_type().scalar().unwrap_or(Scalar::Float);
        operands.push(convert::node(lua, nth(arguments, position), scalar, &format!("the value of {update}"))?);
    }
    operands.extend(item);
    arena::push(lua, Expression::new(ExpressionKind::Atomic(update, field), operands)).map(Node)
}
