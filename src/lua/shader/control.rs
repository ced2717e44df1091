//! Variables, and the control flow that runs on the GPU.

use mlua::{Error, Function, Lua, MultiValue, Result, Value};

use super::convert::{self, Operand};
use super::node::Node;
use super::{arena, flow, func};
use crate::lua::binding::{Exports, argument, call, origin, raise};
use crate::lua::runtime::state;
use crate::shader::{Expression, ExpressionKind, Scalar, ValidationErrorKind};
use crate::source::{Code, Diagnostic};

pub(super) fn export(exports: &Exports) -> Result<()> {
    for statement in [ExpressionKind::Break, ExpressionKind::Continue] {
        exports.add(&statement.name(), move |lua, []| leave_loop(lua, &statement))?;
    }
    exports.add("discard", |lua, []| discard(lua))?;
    exports.add("withoutPixel", without_pixel)?;
    exports.add("barrier", |lua, []| arena::push(lua, ExpressionKind::Barrier).map(drop))?;
    exports.add("workgroupBarrier", |lua, []| arena::push(lua, ExpressionKind::WorkgroupBarrier).map(drop))?;
    exports.add("writeDepth", |lua, [depth]| {
        let depth = convert::node(lua, &depth, Scalar::Float, "the depth")?;
        arena::push(lua, Expression::new(ExpressionKind::WriteDepth, [depth])).map(drop)
    })?;
    exports.add("var", |lua, [first]| variable(lua, &first, 0))?;
    exports.add("when", when)?;
    exports.add("loop", repeat)
}

/// `shader.var`. For a table, it gives a like table that has a variable for each number and shader value.
fn variable(lua: &Lua, first: &Value, depth: usize) -> Result<Value> {
    if let Some(table) = first.as_table().filter(|_| depth < func::DEEPEST_TABLE) {
        let variables = lua.create_table()?;
        for (name, field) in convert::named_entries(lua, table, "a variable's table")? {
            let is_variable = field.is_table() || Operand::of(&field).is_some();
            variables.raw_set(name, if is_variable { variable(lua, &field, depth + 1)? } else { field })?;
        }
        variables.set_metatable(table.metatable())?;
        return lua.pack(flow::young(lua, variables)?);
    }
    convert::refuse_rounding(lua, Operand::of(first).as_slice())?;
    let first = convert::node(lua, first, Scalar::Float, "a variable's first value")?;
    lua.pack(Node(arena::push(lua, Expression::new(ExpressionKind::Variable, [first]))?))
}

fn discard(lua: &Lua) -> Result<()> {
    let arena = state::<arena::Arena>(lua);
    // The stand-in is away while it runs, so that a `discard` of its own is a real one.
    let Some(stand_in) = arena.on_discard.take() else {
        arena.lines.borrow_mut().follows_discard = true;
        return arena::push(lua, ExpressionKind::Discard).map(drop);
    };
    let called: Result<MultiValue> = call(lua, &stand_in, ());
    arena.on_discard.replace(Some(stand_in));
    called.map(drop)
}

/// `shader.withoutPixel`, which runs code that was written for a fragment where there is none, as at a ray's hit.
fn without_pixel(lua: &Lua, [body, on_discard]: [Value; 2]) -> Result<MultiValue> {
    let body: Function = argument(lua, "the body of withoutPixel", &body)?;
    let on_discard: Function = argument(lua, "the second argument of withoutPixel", &on_discard)?;
    let arena = state::<arena::Arena>(lua);
    let outer = arena.on_discard.replace(Some(on_discard));
    let results = call(lua, &body, ());
    arena.on_discard.replace(outer);
    results
}

fn when(lua: &Lua, [condition, body, otherwise]: [Value; 3]) -> Result<()> {
    let condition = convert::node(lua, &condition, Scalar::Float, "the condition of when")?;
    let body: Function = argument(lua, "the body of when", &body)?;
    let otherwise: Option<Function> = argument(lua, "the second body of when", &otherwise)?;
    flow::run(lua, "when", (Node(condition), body, otherwise))
}

/// `shader.loop`.
fn repeat(lua: &Lua, [count, body]: [Value; 2]) -> Result<()> {
    let count = convert::node(lua, &count, Scalar::Int, "the count of loop")?;
    let body: Function = argument(lua, "the body of loop", &body)?;
    flow::run(lua, "loop", (Node(count), body))
}

/// `shader.breakLoop` or `shader.continueLoop`.
fn leave_loop(lua: &Lua, statement: &ExpressionKind) -> Result<()> {
    if flow::run(lua, "leaveExplicit", *statement == ExpressionKind::Continue)? {
        return Ok(());
    }
    arena::edit(lua, |program, origin| {
        let mistake = program.poison(ValidationErrorKind::OutsideLoop { what: statement.name() }, origin);
        program.note_statement(mistake);
    })
}

/// The error for the body of a `when` or `loop` that returns a value.
pub(super) fn lost_result(lua: &Lua, what: &str, result: &Value) -> Error {
    let made = Node::of(result).and_then(|node| arena::read(lua, |program| program.origin(node.0).cloned()));
    let message = format!(
        "the body of {what} returns a value, which would be lost: set a shader.var in it, or use shader.select"
    );
    raise(Diagnostic::error(Code::WrongReturn, message).at(origin(lua)).with_related(made, "the value is made here"))
}
