//! Reports which of coverage's marks any pixel, vertex or thread reaches.

use super::replay::{Context, Watcher, replay};
use super::{NOWHERE, Report, TALLY};
use crate::shader::transform::Emitter;
use crate::shader::{Check, Declaration, Expression, ExpressionId, ExpressionKind, Operation, Program, Stage};

/// The layout of a report on a pass's marks. Each has one element, whose tally is 1 if it was reached.
pub(crate) struct ReachWatch {
    /// Each mark's node and number.
    marks: Vec<(ExpressionId, u32)>,
}

impl ReachWatch {
    pub fn new(source: &Program) -> Self {
        let mark = |id: ExpressionId| match source[id].kind {
            ExpressionKind::Check(Check::Reached(number)) => Some((id, number)),
            _ => None,
        };
        Self { marks: source.live().into_iter().filter_map(mark).collect() }
    }

    pub fn elements(&self) -> u32 {
        self.marks.len() as u32
    }

    /// The program that reports to `buffer`.
    pub fn program(&self, source: &Program, buffer: &Declaration, watches_vertices: bool) -> Program {
        replay(source, &mut Marker { watch: self, source, buffer, watches_vertices })
    }

    /// The numbers of the marks that were reached.
    pub fn reached(&self, report: &Report) -> impl Iterator<Item = u32> {
        (0..).zip(&self.marks).filter(|(index, _)| report.tally(*index) != 0).map(|(_, mark)| mark.1)
    }
}

struct Marker<'a> {
    watch: &'a ReachWatch,
    source: &'a Program,
    buffer: &'a Declaration,
    watches_vertices: bool,
}

impl Watcher for Marker<'_> {
    fn watches_vertices(&self) -> bool {
        self.watches_vertices
    }

    fn begin(&mut self, program: &mut Program, _: Stage) -> ExpressionId {
        program.push(Expression::literal(0u32))
    }

    fn follow(&mut self, program: &mut Program, _: Context, original: ExpressionId, copy: ExpressionId) {
        let Ok(position) = self.watch.marks.binary_search_by_key(&original, |mark| mark.0) else { return };
        let mut code = Emitter::new(program);
        let [mut index, nowhere, one] = [position as u32, NOWHERE, 1].map(|number| code.literal(number));
        if !self.source[original].operands.is_empty() {
            index = code.apply(Operation::Select, [copy, index, nowhere]);
        }
        let operands = [code.read(self.buffer), index, one];
        program.push(Expression::new(ExpressionKind::Store(TALLY), operands));
    }

    fn finish(&mut self, _: &mut Program, _: Context, _: &[ExpressionId]) -> Option<ExpressionId> {
        None
    }
}
