//! Reports the first pixel, vertex or thread in which an assertion fails.
//!
//! A place has three coordinates, and an atomic holds only one. So each assertion keeps three minimums: of z, of y
//! where z is that of the [`LINE`], and of x where y is too. Drawing again with the line at the minimums found
//! so far settles one more coordinate.

use super::replay::{Context, Watcher, replay};
use super::{NOWHERE, Report, TALLY};
use crate::shader::transform::Emitter;
use crate::shader::{
    Atomic, Check, Constant, Declaration, Expression, ExpressionId, ExpressionKind, Operation, Program, Scalar,
    Semantic, Stage, Type,
};

/// The layout of a report on a pass's assertions.
///
/// It has three elements for each assertion in the vertex stage, and then as many for the other stage. Each tally is a
/// coordinate with every bit flipped, so that an atomic maximum keeps the least and zero means none.
pub(crate) struct AssertionWatch {
    assertions: Vec<ExpressionId>,
}

/// The parameter that holds the y and z of the line of places that a run searches along. Both start as 0.
pub(crate) const LINE: &str = "(probe) line";

const VEC2U: Type = Type::Vector(Scalar::UInt, 2);

pub(crate) fn line_value(line: [u32; 2]) -> Constant {
    Constant::from_bits(VEC2U, line)
}

impl AssertionWatch {
    pub fn new(source: &Program) -> Self {
        let is_assertion = |&id: &ExpressionId| matches!(source[id].kind, ExpressionKind::Check(Check::Assert(_)));
        Self { assertions: source.live().into_iter().filter(is_assertion).collect() }
    }

    pub fn elements(&self) -> u32 {
        self.assertions.len() as u32 * 6
    }

    /// The program that reports to `buffer`. `instance` is the y of a vertex's place. With none, the vertex stage is not
    /// watched.
    pub fn program(&self, source: &Program, buffer: &Declaration, instance: Option<Semantic>) -> Program {
        replay(source, &mut Checker { watch: self, buffer, instance })
    }

    /// The least coordinate on an axis at which an assertion failed in a stage, and that assertion.
    pub fn least(&self, report: &Report, stage: Stage, axis: usize) -> Option<(u32, ExpressionId)> {
        let tallies = (self.first_element(stage) + axis as u32..).step_by(3).map(|index| report.tally(index));
        tallies.zip(&self.assertions).filter(|(tally, _)| *tally != 0).map(|(tally, &id)| (!tally, id)).min()
    }

    fn first_element(&self, stage: Stage) -> u32 {
        if stage == Stage::Vertex { 0 } else { self.elements() / 2 }
    }
}

/// Its base is the place, and then the stage's first element. What it holds is 1 once an assertion has failed.
struct Checker<'a> {
    watch: &'a AssertionWatch,
    buffer: &'a Declaration,
    instance: Option<Semantic>,
}

impl Watcher for Checker<'_> {
    fn base_type(&self) -> Type {
        Type::VEC4U
    }

    fn watches_vertices(&self) -> bool {
        self.instance.is_some()
    }

    fn begin(&mut self, program: &mut Program, stage: Stage) -> ExpressionId {
        let mut code = Emitter::new(program);
        let [zero, first, nowhere] = [0, self.watch.first_element(stage), NOWHERE].map(|number| code.literal(number));
        match (stage, self.instance) {
            (Stage::Vertex, Some(instance)) => {
                let [x, y] = [Semantic::VertexIndex, instance].map(|semantic| code.value(semantic));
                code.construct(Type::VEC4U, [x, y, zero, first])
            }
            (Stage::Compute, _) => {
                // In a program with a barrier, the threads past the end of the dispatch run too.
                let [thread, is_wanted] = [Semantic::GlobalId, Semantic::InBounds].map(|semantic| code.value(semantic));
                let first = code.apply(Operation::Select, [is_wanted, first, nowhere]);
                code.construct(Type::VEC4U, [thread, first])
            }
            _ => {
                let position = code.value(Semantic::FragCoord);
                let position = code.swizzle(position, "xy");
                let pixel = code.construct(VEC2U, [position]);
                code.construct(Type::VEC4U, [pixel, zero, first])
            }
        }
    }

    fn follow(&mut self, program: &mut Program, context: Context, original: ExpressionId, holds: ExpressionId) {
        let Ok(position) = self.watch.assertions.binary_search(&original) else { return };
        let mut code = Emitter::new(program);
        // Luau would stop at its first failure, so those that follow from it are not reported.
        let held = code.value(Expression::new(ExpressionKind::Get, [context.held]));
        let has_failed = code.swizzle(held, "x");
        let has_failed = code.with(Operation::Greater, has_failed, 0.0);
        let is_quiet = code.apply(Operation::BitOr, [holds, has_failed]);
        let mut reports = code.apply(Operation::BitNot, [is_quiet]);

        let (line, nowhere) = (code.read(&Declaration::parameter(LINE, line_value([0, 0]))), code.literal(NOWHERE));
        let first = code.swizzle(context.base, "w");
        for (axis, letter, on_line) in [(2, "z", Some("y")), (1, "y", Some("x")), (0, "x", None)] {
            let (coordinate, index) =
                (code.swizzle(context.base, letter), code.with(Operation::Add, first, position as u32 * 3 + axis));
            let operands = [
                code.read(self.buffer),
                code.apply(Operation::Select, [reports, index, nowhere]),
                code.apply(Operation::BitNot, [coordinate]),
            ];
            code.program.push(Expression::new(ExpressionKind::Atomic(Atomic::Max, TALLY), operands));
            if let Some(letter) = on_line {
                let wanted = code.swizzle(line, letter);
                let is_on_line = code.apply(Operation::Equal, [coordinate, wanted]);
                reports = code.apply(Operation::BitAnd, [reports, is_on_line]);
            }
        }
        let failed = code.literal([1.0; 4]);
        let held = code.apply(Operation::Select, [holds, held, failed]);
        program.push(Expression::new(ExpressionKind::Set, [context.held, held]));
    }

    fn finish(&mut self, _: &mut Program, _: Context, _: &[ExpressionId]) -> Option<ExpressionId> {
        None
    }
}
