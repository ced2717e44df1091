//! What the markers need to build branches, loops and variables.

use mlua::{Lua, Result, Value};

use super::values::{Kind, refuse};
use crate::lua::binding::{Exports, charge, origin};
use crate::lua::runtime::{Progress, Sites, need_markers, state};
use crate::lua::shader::arena::{self, Arena};
use crate::lua::shader::assertion;
use crate::lua::shader::convert::Operand;
use crate::lua::shader::node::Node;
use crate::shader::{
    Constant, Draft, Expression, ExpressionId, ExpressionKind, Operation, Point, Program, Scalar, Type,
};
use crate::source::{Code, Diagnostic, SourceOrigin};

/// About what Rust holds for a point.
const POINT_BYTES: usize = 64;

/// Changes the arena and its draft. A mistake is not reported here, since most of what is merged is never read.
pub(super) fn draft<T>(
    lua: &Lua,
    change: impl FnOnce(&mut Program, &mut Draft, Option<SourceOrigin>) -> T,
) -> Result<T> {
    let arena = state::<Arena>(lua);
    arena::edit_quietly(lua, |program, origin| change(program, &mut arena.draft.borrow_mut(), origin))
}

pub(super) fn export(native: &Exports) -> Result<()> {
    native.add_unchecked("point", |lua, ()| {
        charge(lua, POINT_BYTES)?;
        state::<Arena>(lua).progress.borrow_mut().push(Progress::now(lua));
        draft(lua, |program, draft, _| draft.point(program).0)
    })?;
    native.add_unchecked("close", |lua, point| draft(lua, |program, draft, _| draft.close(program, Point(point))))?;
    native.add_unchecked("hoist", |lua, point| draft(lua, |program, draft, _| draft.hoist(program, Point(point))))?;
    native.add_unchecked("rollBack", |lua, point: usize| {
        state::<Arena>(lua).progress.borrow()[point].go_back(lua);
        state::<Arena>(lua).lines.borrow_mut().roll_back(point);
        draft(lua, |program, draft, _| draft.roll_back(program, Point(point)))
    })?;
    native.add_unchecked("depth", |lua, ()| Ok(arena::read(lua, Program::depth)))?;
    native.add_unchecked("abandon", |lua, depth| draft(lua, |program, _, _| program.abandon(depth)))?;
    native.add_unchecked("needMarkers", |lua, ()| need_markers(lua))?;
    native.add_unchecked("isUnderQuick", |lua, ()| Ok(state::<Sites>(lua).is_under_quick(lua)))?;
    native.add_unchecked("room", |lua, ()| Ok(arena::read(lua, Program::room_to_nest)))?;
    native.add_unchecked("when", when)?;
    native.add_unchecked("otherwise", |lua, point| {
        draft(lua, |program, draft, _| {
            if program.depth() > 0 {
                draft.otherwise(program, Point(point));
            }
        })
    })?;
    native.add_unchecked("loop", |lua, count: Operand| {
        arena::edit(lua, |program, origin| {
            let count = count.node(program, Scalar::Int, &origin);
            Node(program.begin_loop(count, origin))
        })
    })?;
    native.add_unchecked("jump", |lua, continues: bool| {
        arena::push(lua, if continues { ExpressionKind::Continue } else { ExpressionKind::Break }).map(drop)
    })?;
    native.add_unchecked("canRead", |lua, (point, value): (usize, Operand)| {
        draft(lua, |program, draft, _| match value {
            Operand::Node(node) => is_fixed(program, value) && draft.can_read(program, Point(point), node),
            _ => true,
        })
    })?;
    native.add_unchecked("isNew", |lua, (point, value): (usize, Value)| {
        // Declaring a thing again gives the node that it had, so a declaration always counts as new.
        draft(lua, |program, draft, _| {
            Node::of(&value).is_none_or(|Node(node)| {
                program.declared(node).is_some() || !draft.can_read(program, Point(point), node)
            })
        })
    })?;
    native.add_unchecked("variable", variable)?;
    native.add_unchecked("set", |lua, (point, Node(variable), value): (usize, Node, Operand)| {
        draft(lua, |program, draft, origin| {
            let set = draft.revisit(program, Point(point), |program| {
                let ty = Operand::Node(variable).ty(program);
                let value = value.finite(ty).node_for(program, ty, &origin);
                program.push_at(Expression::new(ExpressionKind::Set, [variable, value]), origin)
            });
            draft.tie(variable, set);
        })
    })?;
    native.add_unchecked("get", |lua, (Node(variable), kind): (Node, Kind)| {
        draft(lua, |program, _, origin| {
            let value = program.push_at(Expression::new(ExpressionKind::Get, [variable]), origin);
            kind.mark(program, value)
        })
    })?;
    native.add_unchecked("select", select)?;
    assertion::export(native)
}

/// Opens a branch. Outside any stage there are no statements, so there a branch only chooses values.
fn when(lua: &Lua, (Node(condition), is_explicit): (Node, bool)) -> Result<()> {
    let arena = state::<Arena>(lua);
    arena::edit(lua, |program, origin| {
        if is_explicit || program.depth() > 0 {
            program.begin_when(condition, origin);
            if let Some(opener) = program.innermost().filter(|_| !is_explicit) {
                arena.draft.borrow_mut().make_optional(program, opener);
            }
        }
    })
}

/// Whether a value is the same whenever it is read, which a `shader.var` is not.
fn is_fixed(program: &Program, value: Operand) -> bool {
    !matches!(value, Operand::Node(node) if program[node].kind == ExpressionKind::Variable)
}

/// Declares a variable at a point. Without a first value it starts as zero.
fn variable(lua: &Lua, (point, kind, first, name): (usize, Kind, Option<Operand>, Value)) -> Result<Node> {
    if arena::read(lua, Program::depth) == 0 {
        let message = format!("choosing a {} by a Bool needs a variable, but this is outside any stage", kind.ty);
        return Err(refuse(lua, Diagnostic::error(Code::ShaderScope, message).at(origin(lua))));
    }
    let name = name.as_string().map(|name| name.to_string_lossy());
    draft(lua, |program, draft, origin| {
        draft.revisit(program, Point(point), |program| {
            let first = match first {
                Some(first) => first.finite(Some(kind.ty)).node_for(program, Some(kind.ty), &origin),
                None if kind.ty.shape().is_some() => program.push(Constant::zero(kind.ty)),
                None => program.push(Expression::construct(kind.ty, [])),
            };
            let origin = origin.map(|origin| origin.naming(name.as_deref().map(Into::into)));
            Node(program.push_at(Expression::new(ExpressionKind::Variable, [first]), origin))
        })
    })
}

/// Chooses between two values without a variable, if both can be read here.
fn select(lua: &Lua, (Node(condition), first, second, kind): (Node, Operand, Operand, Kind)) -> Result<Option<Node>> {
    draft(lua, |program, _, origin| {
        let is_ready = |value: Operand| {
            is_fixed(program, value) && !matches!(value, Operand::Node(node) if program.check_visible(node).is_err())
        };
        if !is_ready(first) || !is_ready(second) || kind.ty.lanes().is_none() {
            return None;
        }
        let (operation, operands) = match (first, second) {
            (Operand::Bool(true), Operand::Bool(false)) => return Some(Node(condition)),
            (Operand::Bool(false), Operand::Bool(true)) => (Operation::BitNot, vec![]),
            (_, Operand::Bool(false)) if kind.ty == Type::BOOL => (Operation::BitAnd, vec![first]),
            (Operand::Bool(true), _) if kind.ty == Type::BOOL => (Operation::BitOr, vec![second]),
            _ => (Operation::Select, vec![first, second]),
        };
        let values =
            operands.into_iter().map(|value| value.finite(Some(kind.ty)).node_for(program, Some(kind.ty), &origin));
        let operands: Vec<ExpressionId> = std::iter::once(condition).chain(values).collect();
        let chosen = program.push_at(Expression::apply(operation, operands), origin);
        Some(kind.mark(program, chosen))
    })
}
