//! The run's arena, and the one way in which it grows.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use mlua::{Error, Lua, Result};

use crate::lua::binding::{charge, fail, raise, report};
use crate::lua::runtime::{Budget, Sites, state};
use crate::shader::{Declaration, Expression, ExpressionId, Program, Type, ValidationErrorKind};
use crate::source::{Diagnostic, Severity, SourceOrigin};

/// What a node takes in Rust, with its operands and origin.
pub(super) const NODE_BYTES: usize = 192;

pub(super) struct Arena {
    pub program: RefCell<Program>,
    /// For each open body, its serial and origin if it is a `when` or `loop`.
    pub bodies: RefCell<Vec<Option<(u64, SourceOrigin)>>>,
    /// The type that each constructor stands for, by the function's address.
    pub constructors: RefCell<HashMap<usize, Type>>,
    /// The leaves that read declarations, by name.
    leaves: RefCell<HashMap<String, Vec<ExpressionId>>>,
    /// Every operation needs these, and asking the VM for them would take longer than the operation.
    sites: Rc<Sites>,
    budget: Rc<Budget>,
}

impl Arena {
    pub fn install(lua: &Lua) {
        let (program, (bodies, constructors, leaves)) = (Program::arena().into(), Default::default());
        lua.set_app_data(Rc::new(Self {
            program,
            bodies,
            constructors,
            leaves,
            sites: state(lua),
            budget: state(lua),
        }));
    }
}

pub(super) fn read<T>(lua: &Lua, look: impl FnOnce(&Program) -> T) -> T {
    look(&state::<Arena>(lua).program.borrow())
}

/// Changes the arena at the current site, within the limits. `change` must not call into Luau.
///
/// A new mistake is only a warning, until something that runs turns out to read it.
pub(super) fn edit<T>(lua: &Lua, change: impl FnOnce(&mut Program, Option<SourceOrigin>) -> T) -> Result<T> {
    let arena = state::<Arena>(lua);
    let mut program = arena.program.borrow_mut();
    let before = program.len();
    let result = change(&mut program, Some(arena.sites.origin(lua)));
    for mistake in program.mistakes_since(before) {
        // No program could ever read a statement outside its stages.
        if matches!(mistake.kind, ValidationErrorKind::OutsideStage { .. }) {
            return Err(raise(mistake.clone().into()));
        }
        report(lua, Diagnostic { severity: Severity::Warning, ..mistake.clone().into() });
    }
    arena.budget.charge_expressions(lua, program.len() - before)?;
    arena.budget.charge(lua, (program.len() - before) * NODE_BYTES)?;
    Ok(result)
}

pub(super) fn push(lua: &Lua, expression: impl Into<Expression>) -> Result<ExpressionId> {
    edit(lua, |program, origin| program.push_at(expression, origin))
}

/// The leaf that reads a declaration. Declaring the same thing again gives the same leaf.
pub(super) fn declare(lua: &Lua, declaration: Declaration) -> Result<ExpressionId> {
    let arena = state::<Arena>(lua);
    let is_same = |known: &Declaration| {
        (&known.kind, known.tag, known.per_draw) == (&declaration.kind, declaration.tag, declaration.per_draw)
    };
    let mut leaves = arena.leaves.borrow_mut();
    let namesakes = leaves.entry(declaration.name.clone()).or_default();
    if let Some(&leaf) =
        namesakes.iter().rfind(|&&leaf| read(lua, |program| program.declared(leaf).is_some_and(is_same)))
    {
        return Ok(leaf);
    }
    let leaf = declare_anew(lua, declaration)?;
    namesakes.push(leaf);
    Ok(leaf)
}

pub(super) fn declare_anew(lua: &Lua, mut declaration: Declaration) -> Result<ExpressionId> {
    charge(lua, size_of::<Declaration>() + 2 * declaration.name.len())?;
    edit(lua, |program, origin| {
        declaration.origin = declaration.origin.or(origin.clone());
        let declared = program.declare(declaration);
        program.push_at(declared, origin)
    })
}

/// A node's type, for when the script cannot go on without it. A wrong node's mistakes are then errors.
pub(super) fn type_of(lua: &Lua, node: ExpressionId) -> Result<Type> {
    read(lua, |program| program.ty(node).ok_or_else(|| blame(lua, program, node)))
}

fn blame(lua: &Lua, program: &Program, node: ExpressionId) -> Error {
    let mistakes: Vec<Diagnostic> = program.mistakes_behind(node).map(|mistake| mistake.clone().into()).collect();
    mistakes.iter().for_each(|mistake| report(lua, mistake.clone()));
    mistakes.into_iter().next().map_or_else(|| fail(lua, "this value comes from one that is wrong"), raise)
}

/// Runs `fill`, which opens bodies and closes them again unless the script fails in between.
pub(super) fn nested<T>(lua: &Lua, body: Option<(u64, SourceOrigin)>, fill: impl FnOnce() -> Result<T>) -> Result<T> {
    let arena = state::<Arena>(lua);
    let depth = arena.program.borrow().depth();
    arena.bodies.borrow_mut().push(body);
    let result = fill();
    arena.bodies.borrow_mut().pop();
    arena.program.borrow_mut().abandon(depth);
    result
}
