//! Counts the statements that run, for coverage. Nothing here runs unless the modules were compiled to count their lines.
//!
//! Luau runs every arm of a GPU branch, so there its own running of a statement says nothing. Such a statement gets a
//! mark in the program instead, and counts if a draw reaches that mark.

#![cfg_attr(not(feature = "cli"), allow(dead_code))]

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use mlua::{Lua, Result, Table, Value};

use super::arena::Arena;
use super::node::Node;
use crate::lua::runtime::{Internal, Module, Sites, state};
use crate::shader::{Check, Expression, ExpressionId, Function, Operation, Program};
use crate::source::SourceFile;

static COUNTER: Internal = Internal::new(include_str!("lines.luau"));

/// A module's position in [`Lines::modules`], and a statement's number in that module, from 1.
type Statement = (usize, usize);

/// The conditions of some branches, each with whether this is its first arm.
type Path = Vec<(ExpressionId, bool)>;

#[derive(Default)]
pub(super) struct Lines {
    /// Each module, and how often each of its statements has run while no frame was open.
    modules: Vec<(Rc<Module>, Table)>,
    /// How often a statement has run within a frame and under no GPU condition. The key starts with the number of
    /// points that the draft had by then, so that code which is rolled back can be forgotten.
    in_frames: BTreeMap<(usize, Statement), u64>,
    /// The statements of each mark, by its number.
    marks: Vec<BTreeSet<Statement>>,
    /// The newest mark in a stage: its node, its number, and how many points the draft had.
    last: Option<(ExpressionId, usize, usize)>,
    /// The marks of the branches that are outside any stage. A stage gets them if it reads what they choose.
    outside: BTreeMap<Path, usize>,
    /// Whether the stage that is being built may have dropped its fragment.
    pub follows_discard: bool,
}

/// What one module has run.
pub(crate) struct CountedModule {
    pub path: PathBuf,
    pub file: Arc<SourceFile>,
    pub statements: Vec<CountedStatement>,
}

pub(crate) struct CountedStatement {
    pub line: u32,
    pub hits: u64,
    /// Whether it was built into code that the GPU may leave out.
    pub is_on_gpu: bool,
}

/// Defines `_jess_count_lines`, with which a module that counts its lines starts.
pub(super) fn install(lua: &Lua) -> Result<()> {
    lua.globals().raw_set("_jess_count_lines", lua.create_function(|lua, ()| add_module(lua))?)
}

fn add_module(lua: &Lua) -> Result<()> {
    let Some(module) = state::<Sites>(lua).running_modules(lua).into_iter().next() else { return Ok(()) };
    let counts = lua.create_sequence_from(module.chunk.lines.iter().map(|_| 0))?;
    let arena = state::<Arena>(lua);
    let position = arena.lines.borrow().modules.len();
    arena.lines.borrow_mut().modules.push((module.clone(), counts.clone()));
    let count = lua.create_function(move |lua, (index, frames)| count_in_frame(lua, (position, index), &frames))?;
    let run: Table = lua.globals().get::<Table>("_jess_flow")?.raw_get("run")?;
    module.environment.raw_set("_jess_line", COUNTER.load(lua)?.call::<Value>((run, counts, count))?)
}

/// Marks count against none of the script's limits, since coverage must not make a test fail.
fn count_in_frame(lua: &Lua, statement: Statement, frames: &Table) -> Result<()> {
    let arena = state::<Arena>(lua);
    let is_in_stage = arena.is_in_stage();
    let path = if is_in_stage { Path::new() } else { path_of(frames)? };
    let (lines, program) = (&mut *arena.lines.borrow_mut(), &mut *arena.program.borrow_mut());
    let (points, next) = (arena.progress.borrow().len(), lines.marks.len());
    let mark = if !path.is_empty() {
        *lines.outside.entry(path).or_insert(next)
    } else if is_in_stage && (lines.follows_discard || program.is_conditional()) {
        let is_here = |&(node, _, then): &(ExpressionId, usize, usize)| {
            then == points && program.statements().last() == Some(&node) && program.scope(node) == program.innermost()
        };
        let last = lines.last.filter(is_here).unwrap_or_else(|| {
            (arena.draft.borrow_mut().check(program, Check::Reached(next as u32), &[], None), next, points)
        });
        lines.last.insert(last).1
    } else {
        // A module that a stage requires does not run again when that stage is rolled back.
        let points = if arena.outer_depth.get() == 0 { points } else { 0 };
        *lines.in_frames.entry((points, statement)).or_default() += 1;
        return Ok(());
    };
    lines.marks.resize_with(next.max(mark + 1), BTreeSet::new);
    lines.marks[mark].insert(statement);
    Ok(())
}

fn path_of(frames: &Table) -> Result<Path> {
    let mut path = Path::new();
    for frame in frames.sequence_values::<Table>() {
        let frame = frame?;
        if let Some(Node(condition)) = Node::of(&frame.raw_get("condition")?) {
            path.push((condition, !frame.raw_get::<bool>("isInSecond")?));
        }
    }
    Ok(path)
}

impl Lines {
    /// Forgets the statements that have run since a point, for code that is about to run again.
    pub fn roll_back(&mut self, point: usize) {
        self.in_frames.split_off(&(point + 1, (0, 0)));
    }

    pub fn note_call(&mut self, program: &Program, function: Function) {
        self.follows_discard |= !self.modules.is_empty() && program.can_discard(function);
    }
}

/// Gives the open stage the marks of the branches outside any stage whose conditions it reads.
pub(super) fn end_stage(lua: &Lua, results: impl IntoIterator<Item = ExpressionId>) {
    let arena = state::<Arena>(lua);
    let (lines, program) = (arena.lines.borrow(), &mut *arena.program.borrow_mut());
    if lines.outside.is_empty() {
        return;
    }
    let read = program.reach(results.into_iter().chain(program.statements().iter().copied()), true);
    for (path, &mark) in &lines.outside {
        if path.iter().any(|(condition, _)| read.binary_search(condition).is_err()) {
            continue;
        }
        let mut is_taken = program.push(Expression::literal(true));
        for &(condition, is_first) in path {
            let holds =
                if is_first { condition } else { program.push(Expression::apply(Operation::BitNot, [condition])) };
            is_taken = program.push(Expression::apply(Operation::BitAnd, [is_taken, holds]));
        }
        arena.draft.borrow_mut().check(program, Check::Reached(mark as u32), &[is_taken], None);
    }
}

/// What each module of a VM has run. `reached` says how many frames have reached each mark.
pub(crate) fn counted_modules(lua: &Lua, reached: &BTreeMap<u32, u64>) -> Vec<CountedModule> {
    let arena = state::<Arena>(lua);
    let lines = arena.lines.borrow();
    let counted = |(module, counts): &(Rc<Module>, Table)| {
        let statement =
            |(index, &line)| CountedStatement { line, hits: counts.raw_get(index).unwrap_or(0), is_on_gpu: false };
        let statements = (1usize..).zip(&module.chunk.lines).map(statement).collect();
        CountedModule { path: module.path.clone(), file: module.file.clone(), statements }
    };
    let mut modules: Vec<_> = lines.modules.iter().map(counted).collect();
    for (&(_, (module, index)), hits) in &lines.in_frames {
        modules[module].statements[index - 1].hits += hits;
    }
    for (number, mark) in (0..).zip(&lines.marks) {
        for &(module, index) in mark {
            let statement = &mut modules[module].statements[index - 1];
            statement.hits += reached.get(&number).unwrap_or(&0);
            statement.is_on_gpu = true;
        }
    }
    modules
}
