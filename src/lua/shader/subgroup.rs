//! The subgroup and quad functions.

use mlua::{Lua, Result, Value, Variadic};

use super::arena;
use super::convert::{self, Operand};
use super::node::Node;
use crate::lua::binding::{Exports, at_most};
use crate::shader::{Expression, ExpressionKind, Scalar, Semantic, Subgroup};

pub(super) fn export(exports: &Exports) -> Result<()> {
    for &operation in Subgroup::ALL {
        exports.add_unchecked(operation.name(), move |lua, given: Variadic<Value>| call(lua, operation, &given))?;
    }
    Ok(())
}

fn call(lua: &Lua, operation: Subgroup, arguments: &[Value]) -> Result<Node> {
    let operands = if operation == Subgroup::Elect {
        at_most(lua, operation.name(), 0, arguments)?;
        vec![Operand::Node(arena::push(lua, Semantic::SubgroupInvocationId)?)]
    } else {
        Operand::read_all(lua, arguments, operation.name())?.to_vec()
    };
    if operation.literal_scalar() == Scalar::Float {
        convert::refuse_rounding(lua, operands.get(..1).unwrap_or_default())?;
    }
    arena::edit(lua, |program, origin| {
        let node = |(position, operand): (usize, &Operand)| {
            operand.node(program, if position == 0 { operation.literal_scalar() } else { Scalar::UInt }, &origin)
        };
        let nodes: Vec<_> = operands.iter().enumerate().map(node).collect();
        Node(program.push_at(Expression::new(ExpressionKind::Subgroup(operation), nodes), origin))
    })
}
