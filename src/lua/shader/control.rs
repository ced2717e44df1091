//! Variables, and the control flow that runs on the GPU.

use mlua::{Function, IntoLuaMulti, Lua, MultiValue, Result, Value};

use super::arena::{self, ControlBody};
use super::convert::{self, Operand};
use super::node::Node;
use crate::lua::binding::{Exports, argument, call, origin, raise};
use crate::shader::{Expression, ExpressionKind, Scalar};
use crate::source::{Code, Diagnostic};

pub(super) fn export(exports: &Exports) -> Result<()> {
    let statements =
        [ExpressionKind::Break, ExpressionKind::Continue, ExpressionKind::Discard, ExpressionKind::Barrier];
    for statement in statements {
        exports.add(&statement.name(), move |lua, []| arena::push(lua, statement.clone()).map(drop))?;
    }
    exports.add("writeDepth", |lua, [depth]| {
        let depth = convert::node(lua, &depth, Scalar::Float, "the depth")?;
        arena::push(lua, Expression::new(ExpressionKind::WriteDepth, [depth])).map(drop)
    })?;
    exports.add("var", |lua, [first]| {
        convert::refuse_rounding(lua, Operand::of(&first).as_slice())?;
        let first = convert::node(lua, &first, Scalar::Float, "a variable's first value")?;
        arena::push(lua, Expression::new(ExpressionKind::Variable, [first])).map(Node)
    })?;
    exports.add("when", when)?;
    exports.add("loop", repeat)
}

fn when(lua: &Lua, [condition, body, otherwise]: [Value; 3]) -> Result<()> {
    let condition = convert::node(lua, &condition, Scalar::Float, "the condition of when")?;
    let body: Function = argument(lua, "the body of when", &body)?;
    let otherwise: Option<Function> = argument(lua, "the second body of when", &otherwise)?;
    arena::nested(lua, Some(ControlBody::begin(lua)), || {
        arena::edit(lua, |program, origin| program.begin_when(condition, origin))?;
        fill(lua, "when", &body, ())?;
        if let Some(otherwise) = &otherwise {
            arena::edit(lua, |program, _| program.otherwise())?;
            fill(lua, "when", otherwise, ())?;
        }
        Ok(())
    })
}

/// `shader.loop`.
fn repeat(lua: &Lua, [count, body]: [Value; 2]) -> Result<()> {
    let count = convert::node(lua, &count, Scalar::Int, "the count of loop")?;
    let body: Function = argument(lua, "the body of loop", &body)?;
    arena::nested(lua, Some(ControlBody::begin(lua)), || {
        let counter = arena::edit(lua, |program, origin| program.begin_loop(count, origin))?;
        fill(lua, "loop", &body, Node(counter))
    })
}

/// Runs the body of a `when` or `loop`. A value that it returned would be lost, so that is an error.
fn fill(lua: &Lua, what: &str, body: &Function, arguments: impl IntoLuaMulti) -> Result<()> {
    let results: MultiValue = call(lua, body, arguments)?;
    let Some(result) = results.iter().find(|result| !result.is_nil()) else { return Ok(()) };
    let made = match Operand::of(result) {
        Some(Operand::Node(node)) => arena::read(lua, |program| program.origin(node).cloned()),
        _ => None,
    };
    let message = format!(
        "the body of {what} returns a value, which would be lost: set a shader.var in it, or use shader.select"
    );
    Err(raise(
        Diagnostic::error(Code::WrongReturn, message).at(origin(lua)).with_related(made, "the value is made here"),
    ))
}
