//! The arena that holds a run's shader values. It grows only through [`edit`], which counts it against the limits.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use mlua::{Error, Lua, Result};

use super::flow::refuse;
use super::lines::Lines;
use crate::lua::binding::{charge, fail_as, raise, report};
use crate::lua::runtime::{Budget, Progress, Quick, Sites, need_markers, state};
use crate::shader::{Declaration, Draft, Expression, ExpressionId, Program, QuickMap, Type, ValidationErrorKind};
use crate::source::{Code, Diagnostic, Severity, SourceOrigin};

/// What a node takes in Rust, with its operands and origin.
pub(super) const NODE_BYTES: usize = 192;

pub(super) struct Arena {
    pub program: RefCell<Program>,
    /// Where the nodes belong that were made for an earlier point.
    pub draft: RefCell<Draft>,
    /// What the script had reported and printed at each of the draft's points.
    pub progress: RefCell<Vec<Progress>>,
    /// The nodes that stand for what could not be merged, each with the error for using it.
    pub undecided: RefCell<QuickMap<ExpressionId, Diagnostic>>,
    /// The nodes that stand for a Luau number or boolean, each with where the GPU took that over.
    pub promoted: RefCell<QuickMap<ExpressionId, SourceOrigin>>,
    /// The types that the markers know, by name.
    pub kinds: RefCell<HashMap<String, Type>>,
    /// Whether the error that is being thrown is one that `pcall` must not hide.
    pub is_refused: Cell<bool>,
    /// How many bodies were open when the running module began. Its top level is in no stage of its own.
    pub outer_depth: Cell<usize>,
    /// What coverage has counted.
    pub lines: RefCell<Lines>,
    /// Within `shader.withoutPixel`, the function that stands for `discard`.
    pub on_discard: RefCell<Option<mlua::Function>>,
    /// For each name, the nodes that read a declaration of that name.
    leaves: RefCell<HashMap<String, Vec<ExpressionId>>>,
    /// Every operation needs the sites and the budget. Looking them up in the VM would take longer than the operation.
    sites: Rc<Sites>,
    budget: Rc<Budget>,
    quick: Rc<Quick>,
}

impl Arena {
    pub fn install(lua: &Lua) {
        let (draft, progress, undecided, promoted, kinds, is_refused, outer_depth, leaves) = Default::default();
        lua.set_app_data(Rc::new(Self {
            program: Program::arena().into(),
            draft,
            progress,
            undecided,
            promoted,
            kinds,
            is_refused,
            outer_depth,
            lines: RefCell::default(),
            on_discard: RefCell::default(),
            leaves,
            sites: state(lua),
            budget: state(lua),
            quick: state(lua),
        }));
    }

    /// Whether the running module is building a stage or a func.
    pub fn is_in_stage(&self) -> bool {
        self.program.borrow().depth() > self.outer_depth.get()
    }

    /// Whether the body of `shader.withoutPixel` is running.
    pub fn lacks_pixel(&self) -> bool {
        self.on_discard.borrow().is_some()
    }

    fn charge(&self, lua: &Lua, nodes: usize) -> Result<()> {
        self.budget.charge_expressions(lua, nodes)?;
        self.budget.charge(lua, nodes * NODE_BYTES)
    }

    /// The error for using a node, if it stands for what could not be merged.
    fn refusal_of(&self, node: ExpressionId) -> Option<Diagnostic> {
        let (mut refusal, origin) = (self.undecided.borrow().get(&node)?.clone(), self.sites.origin());
        refusal.related.retain(|related| related.origin != origin);
        Some(refusal.at(origin))
    }

    /// The same for the first such operand of the nodes past the first `count`.
    fn reads_undecided(&self, program: &Program, count: usize) -> Option<Diagnostic> {
        let wrong = (count..program.len()).map(ExpressionId::in_arena).filter(|&node| program.ty(node).is_none());
        wrong.flat_map(|node| program[node].operands.iter()).find_map(|&operand| self.refusal_of(operand))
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
    if arena.quick.has_regions() && program.depth() == arena.outer_depth.get() && arena.sites.is_under_quick(lua) {
        need_markers(lua)?;
    }
    let before = program.len();
    let result = change(&mut program, Some(arena.sites.origin()));
    if let Some(refusal) = arena.reads_undecided(&program, before) {
        return Err(refuse(lua, refusal));
    }
    for mistake in program.mistakes_since(before) {
        // A statement outside any stage can never be part of a program, so it is an error at once.
        if matches!(mistake.kind, ValidationErrorKind::OutsideStage { .. }) {
            return Err(raise(mistake.clone().into()));
        }
        report(lua, Diagnostic { severity: Severity::Warning, ..mistake.clone().into() });
    }
    arena.charge(lua, program.len() - before).map(|()| result)
}

/// Like [`edit`], for nodes whose mistakes matter only if a program turns out to use them.
pub(super) fn edit_quietly<T>(lua: &Lua, change: impl FnOnce(&mut Program, Option<SourceOrigin>) -> T) -> Result<T> {
    let arena = state::<Arena>(lua);
    let mut program = arena.program.borrow_mut();
    let before = program.len();
    let result = change(&mut program, Some(arena.sites.origin()));
    arena.charge(lua, program.len() - before).map(|()| result)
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
    check_decided(lua, node)?;
    read(lua, |program| program.ty(node).ok_or_else(|| blame(lua, program, node)))
}

/// Refuses a node that stands for what could not be merged.
pub(super) fn check_decided(lua: &Lua, node: ExpressionId) -> Result<()> {
    state::<Arena>(lua).refusal_of(node).map_or(Ok(()), |refusal| Err(refuse(lua, refusal)))
}

/// Where the GPU took over the Luau number that a node stands for, or that it is computed from alone.
pub(super) fn promotion(lua: &Lua, node: ExpressionId) -> Option<SourceOrigin> {
    const MOST_STEPS: usize = 64;
    let arena = state::<Arena>(lua);
    let (program, promoted) = (arena.program.borrow(), arena.promoted.borrow());
    let (mut pending, mut found) = (vec![node], None);
    for _ in 0..MOST_STEPS {
        let Some(node) = pending.pop() else { break };
        match promoted.get(&node) {
            Some(origin) => found = found.or(Some(origin)),
            None if program.constant(node).is_some() => {}
            None if program[node].kind.is_arithmetic() => pending.extend(program[node].operands.iter()),
            None => return None,
        }
    }
    found.cloned()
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
pub(super) fn nested<T>(lua: &Lua, fill: impl FnOnce() -> Result<T>) -> Result<T> {
    let arena = state::<Arena>(lua);
    let depth = arena.program.borrow().depth();
    let result = fill();
    arena.program.borrow_mut().abandon(depth);
    result
}
