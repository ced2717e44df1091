//! Notes each thread's first fault in a compute program, and explains why one of its Bools is false.
//!
//! A fault is a failed assertion, or a NaN that is about to be hidden. The report is a buffer of UInts that the
//! program has already. Each thread has a row in it, whose first word gets the fault. The values that an explanation
//! needs go after the last row.

use std::collections::{HashMap, HashSet};

use super::NOWHERE;
use super::replay::{Context, Watcher, bits, components, replay};
use crate::shader::transform::Emitter;
use crate::shader::{
    Check, Constant, Declaration, Expression, ExpressionId, ExpressionKind, Operation, Program, Scalar, Semantic,
    Stage, Type,
};

const MOST_RECORDS: usize = 128;
/// A word that says whether the node ran, and then up to four components.
const RECORD_WORDS: usize = 5;

const MAGNITUDE: u32 = 0x7fff_ffff;
const INFINITY: u32 = 0x7f80_0000;

pub(crate) struct Referee<'a> {
    pub source: &'a Program,
    pub report: &'a Declaration,
    /// How many words each thread's row has.
    pub stride: u32,
    pub threads: u32,
    /// Whether it is a fault for a NaN to reach an operation that could hide it.
    pub refuses_nan: bool,
}

/// The innermost part of a false Bool that is known to be at fault.
pub(crate) struct Blamed {
    pub node: ExpressionId,
    /// For a comparison: its left side, its symbol and its right side.
    pub comparison: Option<(Constant, &'static str, Constant)>,
}

impl Referee<'_> {
    /// How many words the report needs after its last row.
    pub const SPARE_WORDS: u32 = (MOST_RECORDS * RECORD_WORDS) as u32;

    /// The program that also notes faults. To explain a Bool, every thread must be given the same input.
    pub fn program(&self, explained: Option<ExpressionId>) -> Program {
        let records = explained.map(|condition| self.records(condition)).unwrap_or_default();
        replay(self.source, &mut Notes { referee: self, records })
    }

    /// The node at fault, from the first word of a thread's row.
    pub fn fault(&self, word: u32) -> Option<ExpressionId> {
        let index = word.checked_sub(1)? as usize;
        self.source.live().into_iter().find(|node| node.index() == index)
    }

    /// The Bools that the program stores in the report, in order.
    pub fn stored_conditions(&self) -> Vec<ExpressionId> {
        let source = self.source;
        let condition = |store: ExpressionId| {
            let [buffer, _, word] = source[store].operands[..] else { return None };
            let is_report = matches!(source[store].kind, ExpressionKind::Store(_))
                && source.declared(buffer).is_some_and(|buffer| buffer.name == self.report.name);
            let value = source[word].operands.first().copied().filter(|&value| source.ty(value) == Some(Type::BOOL));
            is_report.then_some(value.unwrap_or(word))
        };
        // The first store is to the word for the fault.
        source.live().into_iter().filter_map(condition).skip(1).collect()
    }

    /// Follows a false Bool down to its cause, through the report of the program that explains it.
    pub fn blame(&self, condition: ExpressionId, report: &[u32]) -> Blamed {
        let (source, records) = (self.source, self.records(condition));
        let record = |node: ExpressionId| {
            let words = report.get(self.record_start(*records.get(&node)?) as usize..)?.get(..RECORD_WORDS)?;
            (words[0] != 0).then_some(&words[1..])
        };
        let value = |node| {
            let recorded = || Some(Constant::from_bits(source.ty(node)?, record(node)?.iter().copied()));
            source.constant(node).or_else(recorded)
        };
        let is_false = |node: &ExpressionId| value(*node).is_some_and(|value| value.bits().contains(&0));
        let cause = |node: ExpressionId| {
            let operands = &source[node].operands;
            let cause = match source[node].kind {
                ExpressionKind::Apply(Operation::BitAnd | Operation::All) => operands.iter().copied().find(is_false),
                ExpressionKind::Apply(Operation::Select) => Some(operands[if is_false(&operands[0]) { 2 } else { 1 }]),
                ExpressionKind::Result(position) => Some(self.returned(node, position)),
                ExpressionKind::Get => {
                    let sets = self.sets(operands[0]);
                    match sets.iter().rfind(|&&set| record(set).is_some()) {
                        Some(&set) => source[set].operands.last().copied(),
                        // This is how `a and b` looks when `a` is false.
                        None => self.guard(*sets.first()?),
                    }
                }
                _ => None,
            };
            cause.filter(|cause| *cause < node && source.constant(*cause).is_none() && is_false(cause))
        };
        let node = std::iter::successors(Some(condition), |&node| cause(node)).last().unwrap_or(condition);
        let sides = |symbol| Some((value(source[node].operands[0])?, symbol, value(source[node].operands[1])?));
        Blamed { node, comparison: comparison_symbol(&source[node].kind).and_then(sides) }
    }

    /// The nodes whose values [`Self::blame`] may ask for, each with its number.
    fn records(&self, condition: ExpressionId) -> HashMap<ExpressionId, u32> {
        let source = self.source;
        let (mut nodes, mut seen, mut next) = (vec![condition], HashSet::from([condition]), 0);
        while let Some(&node) = nodes.get(next).filter(|_| nodes.len() < MOST_RECORDS) {
            next += 1;
            let Expression { kind, operands } = &source[node];
            let is_condition = source.ty(node).and_then(Type::scalar) == Some(Scalar::Bool);
            let parts = match kind {
                ExpressionKind::Set => operands.last().copied().into_iter().chain(self.guard(node)).collect(),
                ExpressionKind::Get if is_condition => self.sets(operands[0]),
                ExpressionKind::Result(position) if is_condition => vec![self.returned(node, *position)],
                ExpressionKind::Apply(_) if is_condition => operands.to_vec(),
                _ => Vec::new(),
            };
            nodes.extend(parts.into_iter().filter(|&part| seen.insert(part)));
        }
        nodes.into_iter().take(MOST_RECORDS).zip(0..).collect()
    }

    fn record_start(&self, number: u32) -> u32 {
        self.threads * self.stride + number * RECORD_WORDS as u32
    }

    fn sets(&self, variable: ExpressionId) -> Vec<ExpressionId> {
        let is_set = |&node: &ExpressionId| {
            self.source[node].kind == ExpressionKind::Set && self.source[node].operands[0] == variable
        };
        self.source.live().into_iter().filter(is_set).collect()
    }

    /// The node within a function that gives one of a call's results.
    fn returned(&self, result: ExpressionId, position: usize) -> ExpressionId {
        let call = self.source[result].operands[0];
        self.source.finished(self.source[call].operands[0]).0[position]
    }

    /// The condition of the `When` that a node lies directly in.
    fn guard(&self, node: ExpressionId) -> Option<ExpressionId> {
        let Expression { kind, operands } = &self.source[self.source.scope(node)?];
        (*kind == ExpressionKind::When).then(|| operands[0])
    }
}

/// How a script writes a comparison.
pub(crate) fn comparison_symbol(kind: &ExpressionKind) -> Option<&'static str> {
    Some(match kind {
        ExpressionKind::Apply(Operation::Less) => "<",
        ExpressionKind::Apply(Operation::LessEqual) => "<=",
        ExpressionKind::Apply(Operation::Greater) => ">",
        ExpressionKind::Apply(Operation::GreaterEqual) => ">=",
        ExpressionKind::Apply(Operation::Equal) => "==",
        ExpressionKind::Apply(Operation::NotEqual) => "~=",
        _ => return None,
    })
}

/// Whether a NaN among a node's operands may leave no trace in its result. Choosing among values hides nothing: what
/// is not chosen is not used.
fn may_hide_nan(kind: &ExpressionKind) -> bool {
    use Operation::{
        Abs, Add, Cross, Distance, Divide, Dot, Floor, Fract, Length, Mix, Multiply, Negate, Normalize, Select, Sqrt,
        Subtract,
    };
    match kind {
        ExpressionKind::Apply(operation) => !matches!(
            operation,
            Add | Subtract
                | Multiply
                | Divide
                | Negate
                | Abs
                | Floor
                | Fract
                | Sqrt
                | Mix
                | Select
                | Dot
                | Cross
                | Length
                | Distance
                | Normalize
        ),
        ExpressionKind::Construct(ty) => ty.scalar().is_some_and(|scalar| !scalar.is_float()),
        _ => false,
    }
}

/// A Bool for each part of a value that is Floats. It tests bits, since a compiler may assume that no Float is a NaN.
fn nan_tests(code: &mut Emitter, value: ExpressionId) -> Vec<ExpressionId> {
    let parts = match code.program.ty(value) {
        _ if code.program.constant(value).is_some() => Vec::new(),
        Some(Type::Matrix(_)) => components(code, value),
        Some(ty) if ty.scalar().is_some_and(Scalar::is_float) => vec![value],
        _ => Vec::new(),
    };
    let test = |part| {
        let bits = bits(code, part);
        let magnitude = code.with(Operation::BitAnd, bits, MAGNITUDE);
        let is_nan = code.with(Operation::Greater, magnitude, INFINITY);
        code.apply(Operation::Any, [is_nan])
    };
    parts.into_iter().map(test).collect()
}

/// Each lane of the context's `held` has the index of the first node at fault plus 1, or else 0. A Float holds that
/// exactly, since no program has 2^24 nodes.
struct Notes<'a> {
    referee: &'a Referee<'a>,
    records: HashMap<ExpressionId, u32>,
}

impl Notes<'_> {
    fn fault(code: &mut Emitter, context: Context) -> ExpressionId {
        let held = code.program.push(Expression::new(ExpressionKind::Get, [context.held]));
        code.swizzle(held, "x")
    }

    fn note(code: &mut Emitter, context: Context, is_fault: ExpressionId, node: ExpressionId) {
        let (earlier, this) = (Self::fault(code, context), code.literal(node.index() as f32 + 1.0));
        let is_clean = code.with(Operation::Equal, earlier, 0.0);
        let is_first = code.apply(Operation::BitAnd, [is_clean, is_fault]);
        let fault = code.apply(Operation::Select, [is_first, this, earlier]);
        let held = code.construct(Type::VEC4F, [fault]);
        code.program.push(Expression::new(ExpressionKind::Set, [context.held, held]));
    }

    fn store(&self, code: &mut Emitter, index: ExpressionId, word: ExpressionId) {
        let operands = [code.read(self.referee.report), index, word];
        code.program.push(Expression::new(ExpressionKind::Store(0), operands));
    }

    /// Records stop at the first fault, so that within a loop they show the turn in which it happened.
    fn record(&self, code: &mut Emitter, context: Context, number: u32, value: ExpressionId) {
        let mut words = vec![code.literal(1u32)];
        if code.program.ty(value).and_then(Type::lanes).is_some() {
            words.extend(components(code, value).into_iter().map(|part| bits(code, part)));
        }
        let fault = Self::fault(code, context);
        let is_clean = code.with(Operation::Equal, fault, 0.0);
        let [start, nowhere] = [self.referee.record_start(number), NOWHERE].map(|index| code.literal(index));
        let start = code.apply(Operation::Select, [is_clean, start, nowhere]);
        for (word, offset) in words.into_iter().zip(0u32..) {
            let index = code.with(Operation::Add, start, offset);
            self.store(code, index, word);
        }
    }
}

impl Watcher for Notes<'_> {
    fn begin(&mut self, program: &mut Program, _: Stage) -> ExpressionId {
        let mut code = Emitter::new(program);
        let id = code.value(Semantic::GlobalId);
        let thread = code.swizzle(id, "x");
        code.with(Operation::Multiply, thread, self.referee.stride)
    }

    fn follow(&mut self, program: &mut Program, context: Context, original: ExpressionId, copy: ExpressionId) {
        let mut code = Emitter::new(program);
        if let Some(&number) = self.records.get(&original) {
            self.record(&mut code, context, number, copy);
        }
        let kind = &self.referee.source[original].kind;
        if let ExpressionKind::Check(Check::Assert(_)) = kind {
            let fails = code.apply(Operation::BitNot, [copy]);
            Self::note(&mut code, context, fails, original);
        } else if self.referee.refuses_nan && may_hide_nan(kind) {
            let operands = code.program[copy].operands.to_vec();
            let tests: Vec<_> = operands.into_iter().flat_map(|operand| nan_tests(&mut code, operand)).collect();
            if let Some(has_nan) = tests.into_iter().reduce(|a, b| code.apply(Operation::BitOr, [a, b])) {
                Self::note(&mut code, context, has_nan, original);
            }
        }
    }

    fn finish(&mut self, program: &mut Program, context: Context, _: &[ExpressionId]) -> Option<ExpressionId> {
        let mut code = Emitter::new(program);
        let fault = Self::fault(&mut code, context);
        let word = code.construct(Type::UINT, [fault]);
        self.store(&mut code, context.base, word);
        None
    }
}
