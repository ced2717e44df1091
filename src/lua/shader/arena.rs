//! The arena that holds a run's shader values. It grows only through [`edit`], which counts it against the limits.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use mlua::{Error, Lua, Result};

use crate::lua::binding::{begin_body, charge, fail_as, origin, raise, report};
use crate::lua::runtime::{Budget, Sites, state};
use crate::shader::{Declaration, Expression, ExpressionId, Program, Type, ValidationErrorKind};
use crate::source::{Code, Diagnostic, Severity, SourceOrigin};

/// What a node takes in Rust, with its operands and origin.
pub(super) const NODE_BYTES: usize = 192;

/// The body of a `when` or `loop`.
#[derive(Clone)]
pub(super) struct ControlBody {
    /// A body that begins later has a larger one.
    pub serial: u64,
    pub origin: SourceOrigin,
}

impl ControlBody {
    /// A body that begins now, at the current site.
    pub fn begin(lua: &Lua) -> Self {
        Self { serial: begin_body(lua), origin: origin(lua) }
    }
}

pub(super) struct Arena {
    pub program: RefCell<Program>,
    /// The bodies that are open, outermost first. A stage or a `shader.func` is `None`.
    pub bodies: RefCell<Vec<Option<ControlBody>>>,
    /// The type that each constructor stands for, by the function's address.
    pub constructors: RefCell<HashMap<usize, Type>>,
    /// For each name, the nodes that read a declaration of that name.
    leaves: RefCell<HashMap<String, Vec<ExpressionId>>>,
    /// Every operation needs the sites and the budget. Looking them up in the VM would take longer than the operation.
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
/// A new mistake is reported as a warning. It becomes an error if a program turns out to use the wrong value.
pub(super) fn edit<T>(lua: &Lua, change: impl FnOnce(&mut Program, Option<SourceOrigin>) -> T) -> Result<T> {
    let arena = state::<Arena>(lua);
    let mut program = arena.program.borrow_mut();
    let before = program.len();
    let result = change(&mut program, Some(arena.sites.origin(lua)));
    for mistake in program.mistakes_since(before) {
        // A statement outside any stage can never be part of a program, so it is an error at once.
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

/// The node that reads a declaration. Declaring the same thing again gives the same node.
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

/// Like [`declare`], but makes a new declaration even if an equal one exists.
pub(super) fn declare_anew(lua: &Lua, mut declaration: Declaration) -> Result<ExpressionId> {
    charge(lua, size_of::<Declaration>() + 2 * declaration.name.len())?;
    edit(lua, |program, origin| {
        declaration.origin = declaration.origin.or(origin.clone());
        let declared = program.declare(declaration);
        program.push_at(declared, origin)
    })
}

/// A node's type, for when the script cannot go on without it. A wrong node has none, so the mistakes that made it
/// wrong become errors.
pub(super) fn type_of(lua: &Lua, node: ExpressionId) -> Result<Type> {
    read(lua, |program| program.ty(node).ok_or_else(|| blame(lua, program, node)))
}

fn blame(lua: &Lua, program: &Program, node: ExpressionId) -> Error {
    let mistakes: Vec<Diagnostic> = program.mistakes_behind(node).map(|mistake| mistake.clone().into()).collect();
    mistakes.iter().for_each(|mistake| report(lua, mistake.clone()));
    mistakes
        .into_iter()
        .next()
        .map_or_else(|| fail_as(lua, Code::ShaderType, "this value comes from one that is wrong"), raise)
}

/// Runs `fill`, which opens a body in the arena. Afterwards that body is closed, even if the script failed within it.
pub(super) fn nested<T>(lua: &Lua, body: Option<ControlBody>, fill: impl FnOnce() -> Result<T>) -> Result<T> {
    let arena = state::<Arena>(lua);
    let depth = arena.program.borrow().depth();
    arena.bodies.borrow_mut().push(body);
    let result = fill();
    arena.bodies.borrow_mut().pop();
    arena.program.borrow_mut().abandon(depth);
    result
}
