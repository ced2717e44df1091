//! Reports where Floats stop being finite, anywhere in a pass, and traces an output back to there.

use std::collections::{BTreeSet, HashMap};

use super::replay::{Context, Watcher, bits, components, replay};
use super::{NOWHERE, Report, TALLY, WORDS};
use crate::shader::transform::Emitter;
use crate::shader::{
    Atomic, Constant, Declaration, Expression, ExpressionId, ExpressionKind, Operation, Program, Scalar, Semantic,
    Stage, Type,
};

const EXPONENT: u32 = 0x7f80_0000;

/// A pixel's number is its row times this, plus its column.
const PIXELS_A_ROW: u32 = 1 << 16;

/// What a mark in the report says of a node.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Mark {
    /// It was not finite, though its operands were.
    Fresh,
    /// It was not finite, and nor was an operand.
    Passed,
    /// It was not finite when it was output or stored.
    Left,
    /// It was output, and too large for its target.
    Overflowed,
}

/// Why a value is not finite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cause {
    /// Arithmetic on finite operands gave it.
    Computed,
    /// It is finite, but its target turns it into infinity.
    Overflow,
    /// It came that way from a texture, a buffer or the vertex stage.
    Read,
    /// Arithmetic gave it, but it never left the program.
    Absorbed,
}

/// The layout of a report on a whole pass.
///
/// Each mark is one element. Its tally is the number of the first pixel or thread that set it, with every bit
/// flipped, so that an atomic maximum keeps the first and zero means none. The first element's words hold how many
/// pixels or threads a row has.
pub(crate) struct FiniteWatch {
    marks: HashMap<(ExpressionId, Mark), u32>,
}

impl FiniteWatch {
    /// The program that reports to `buffer`. `limits` has the largest value that each output's target holds, where that is not a Float's.
    pub fn new(source: &Program, buffer: &Declaration, limits: &[Option<f32>]) -> (Program, Self) {
        let mut marker = Marker { source, buffer, limits, marks: HashMap::new(), is_bad: HashMap::new() };
        (replay(source, &mut marker), Self { marks: marker.marks })
    }

    /// Enough elements for every mark on every node.
    pub fn elements(source: &Program) -> u32 {
        source.len() as u32 * 4 + 1
    }

    /// The node most to blame, and the first pixel or thread at which it was.
    pub fn culprit(&self, source: &Program, report: &Report) -> Option<(Cause, ExpressionId, [u32; 2])> {
        let first =
            |id, mark| self.marks.get(&(id, mark)).map(|&index| report.tally(index)).filter(|&tally| tally != 0);
        let marked =
            |mark| self.marks.keys().filter(move |key| key.1 == mark && first(key.0, mark).is_some()).map(|key| key.0);
        let feeds = feeds(source);
        let (mut pending, mut behind_outputs): (Vec<_>, _) = (marked(Mark::Left).collect(), BTreeSet::new());
        while let Some(id) = pending.pop() {
            if first(id, Mark::Fresh).or(first(id, Mark::Passed)).is_some() && behind_outputs.insert(id) {
                pending.extend(feeds.get(&id).map_or(&source[id].operands[..], Vec::as_slice));
            }
        }
        let fresh = marked(Mark::Fresh).filter(|id| !feeds.contains_key(id)).filter_map(|id| {
            let cause = match (
                source[id].kind.is_arithmetic() || matches!(source[id].kind, ExpressionKind::Apply(_)),
                behind_outputs.contains(&id),
            ) {
                (true, true) => Cause::Computed,
                (true, false) => Cause::Absorbed,
                (false, true) => Cause::Read,
                (false, false) => return None,
            };
            Some((cause, id, Mark::Fresh))
        });
        let overflows = marked(Mark::Overflowed).map(|id| (Cause::Overflow, id, Mark::Overflowed));
        let (cause, id, mark) = fresh.chain(overflows).min_by_key(|&(cause, id, _)| (cause, id))?;
        let (number, row) = (!first(id, mark)?, report.words(0).next()?.max(1));
        Some((cause, id, [number % row, number / row]))
    }
}

/// Variables, arguments and results hand on values that are not their operands. This lists those values for each such
/// node.
fn feeds(program: &Program) -> HashMap<ExpressionId, Vec<ExpressionId>> {
    let live = program.live();
    // Variables by their node, and functions' arguments by their body and position.
    let mut given = HashMap::<_, Vec<_>>::new();
    for &id in &live {
        let Expression { kind, operands } = &program[id];
        match kind {
            ExpressionKind::Variable => given.entry((Some(id), 0)).or_default().push(operands[0]),
            ExpressionKind::Set => given.entry((Some(operands[0]), 0)).or_default().extend(operands.last()),
            ExpressionKind::Call => {
                let function = program.scope(operands[0]);
                operands[1..]
                    .iter()
                    .enumerate()
                    .for_each(|(position, &value)| given.entry((function, position)).or_default().push(value));
            }
            _ => {}
        }
    }
    let feed = |id: ExpressionId| {
        let operands = &program[id].operands;
        let values = match program[id].kind {
            ExpressionKind::Get => given.get(&(Some(operands[0]), 0))?.clone(),
            ExpressionKind::Argument(position) => given.get(&(program.scope(id), position))?.clone(),
            ExpressionKind::Result(position) => vec![program.finished(program[operands[0]].operands[0]).0[position]],
            _ => return None,
        };
        Some((id, values))
    };
    live.into_iter().filter_map(feed).collect()
}

struct Marker<'a> {
    source: &'a Program,
    buffer: &'a Declaration,
    limits: &'a [Option<f32>],
    marks: HashMap<(ExpressionId, Mark), u32>,
    /// For the copy of each value with Floats in it, the Bool that says whether any is not finite.
    is_bad: HashMap<ExpressionId, ExpressionId>,
}

impl Marker<'_> {
    fn index(&mut self, code: &mut Emitter, node: ExpressionId, mark: Mark) -> ExpressionId {
        let next = self.marks.len() as u32 + 1;
        code.literal(*self.marks.entry((node, mark)).or_insert(next))
    }

    fn set(&self, code: &mut Emitter, context: Context, condition: ExpressionId, index: ExpressionId) {
        let nowhere = code.literal(NOWHERE);
        let operands =
            [code.read(self.buffer), code.apply(Operation::Select, [condition, index, nowhere]), context.base];
        code.program.push(Expression::new(ExpressionKind::Atomic(Atomic::Max, TALLY), operands));
    }

    fn leaves(&mut self, code: &mut Emitter, context: Context, original: ExpressionId, copy: ExpressionId) {
        if let Some(&is_bad) = self.is_bad.get(&copy) {
            let index = self.index(code, original, Mark::Left);
            self.set(code, context, is_bad, index);
        }
    }
}

/// Whether a value has a NaN or an infinity. It tests bits, since a compiler may assume that Floats are finite.
fn is_bad(code: &mut Emitter, value: ExpressionId, ty: Type) -> Option<ExpressionId> {
    let parts = match ty.indexed() {
        _ if ty.lanes().is_some_and(|lanes| lanes.0.is_float()) => vec![value],
        Some((element, _)) if element.scalar().is_some_and(Scalar::is_float) => components(code, value),
        _ => return None,
    };
    let test = |part| {
        let bits = bits(code, part);
        let exponent = code.with(Operation::BitAnd, bits, EXPONENT);
        let is_full = code.with(Operation::Equal, exponent, EXPONENT);
        code.apply(Operation::Any, [is_full])
    };
    let tests = parts.into_iter().map(test).collect();
    any(code, tests)
}

fn any(code: &mut Emitter, tests: Vec<ExpressionId>) -> Option<ExpressionId> {
    tests.into_iter().reduce(|a, b| code.apply(Operation::BitOr, [a, b]))
}

impl Watcher for Marker<'_> {
    fn begin(&mut self, program: &mut Program, _: Stage) -> ExpressionId {
        let mut code = Emitter::new(program);
        let (place, row) = match self.source.has_stage(Stage::Compute) {
            true => (Semantic::GlobalId, code.value(Semantic::ThreadCount)),
            false => (Semantic::FragCoord, code.value(Constant::from_bits(Type::VEC3U, [PIXELS_A_ROW]))),
        };
        let (place, row) = (code.value(place), code.swizzle(row, "x"));
        let [x, y] = ["x", "y"].map(|axis| code.swizzle(place, axis)).map(|side| code.construct(Type::UINT, [side]));
        let operands = [code.read(self.buffer), code.literal(0u32), code.construct(Type::VEC4U, [row])];
        code.program.push(Expression::new(ExpressionKind::Store(WORDS), operands));
        let rows = code.apply(Operation::Multiply, [y, row]);
        let number = code.apply(Operation::Add, [rows, x]);
        code.apply(Operation::BitNot, [number])
    }

    fn follow(&mut self, program: &mut Program, context: Context, original: ExpressionId, copy: ExpressionId) {
        let source = self.source;
        let mut code = Emitter::new(program);
        if source[original].kind.is_effect() {
            let copies = code.program[copy].operands.to_vec();
            source[original]
                .operands
                .iter()
                .zip(copies)
                .for_each(|(&value, copy)| self.leaves(&mut code, context, value, copy));
        }
        let Some(ty) = source.ty(original).filter(|_| source.constant(original).is_none()) else { return };
        let Some(is_bad) = is_bad(&mut code, copy, ty) else { return };
        let operands =
            code.program[copy].operands.iter().filter_map(|operand| self.is_bad.get(operand).copied()).collect();
        let mut index = self.index(&mut code, original, Mark::Fresh);
        if let Some(was_given) = any(&mut code, operands) {
            let passed = self.index(&mut code, original, Mark::Passed);
            index = code.apply(Operation::Select, [was_given, passed, index]);
        }
        self.set(&mut code, context, is_bad, index);
        self.is_bad.insert(copy, is_bad);
    }

    fn finish(&mut self, program: &mut Program, context: Context, outputs: &[ExpressionId]) -> Option<ExpressionId> {
        let mut code = Emitter::new(program);
        for ((&original, &copy), limit) in self.source.results(Stage::Fragment).iter().zip(outputs).zip(self.limits) {
            self.leaves(&mut code, context, original, copy);
            if let Some(limit) = *limit {
                let size = code.apply(Operation::Abs, [copy]);
                let [over, finite] = [(Operation::Greater, limit), (Operation::LessEqual, f32::MAX)]
                    .map(|(test, bound)| code.with(test, size, bound));
                let overflows = code.apply(Operation::BitAnd, [over, finite]);
                let (overflows, index) =
                    (code.apply(Operation::Any, [overflows]), self.index(&mut code, original, Mark::Overflowed));
                self.set(&mut code, context, overflows, index);
            }
        }
        None
    }
}
