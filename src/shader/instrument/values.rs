//! Reports every value of the fragments at one pixel, or one value at every pixel.

use std::collections::BTreeMap;

use super::replay::{Context, FIRST_ITERATION, OUTSIDE_LOOPS, Watcher, bits, components, replay, watched_units};
use super::{NOWHERE, Report, TALLY, WORDS};
use crate::shader::transform::Emitter;
use crate::shader::{
    Atomic, Constant, Declaration, Expression, ExpressionId, ExpressionKind, Operation, Program, Semantic, Stage, Type,
};

/// The layout of a report on one pixel.
///
/// The first element's tally counts the fragments there. Each has a record of its own, in which
/// each value has a slot: a word that says when it was computed, and then its components.
pub(crate) struct ValueWatch {
    /// Each watched node's first element within a record, and its type.
    slots: BTreeMap<ExpressionId, (u32, Type)>,
    outputs: Vec<(u32, Type)>,
    /// The slot that a fragment fills last, unless it is discarded.
    end: u32,
}

/// A node that a fragment reached, its value, and the iteration of the loop that it was in.
pub(crate) type Recorded = (ExpressionId, Constant, Option<u32>);

/// What one fragment computed.
pub(crate) struct Record {
    pub values: Vec<Recorded>,
    /// Its colours, unless it was discarded.
    pub outputs: Option<Vec<Constant>>,
}

impl ValueWatch {
    /// Watches the values that have an origin.
    pub fn new(program: &Program) -> Self {
        let mut end = 0;
        let mut slot = |ty: Type| {
            end += (ty.components() as u32 + 1).div_ceil(4);
            (end - (ty.components() as u32 + 1).div_ceil(4), ty)
        };
        let nodes =
            watched_units(program).into_iter().flat_map(|unit| unit.nodes).filter(|&id| program.origin(id).is_some());
        let slots =
            nodes.filter_map(|id| Some((id, slot(program.ty(id).filter(|ty| ty.shape().is_some())?)))).collect();
        let outputs =
            program.results(Stage::Fragment).iter().filter_map(|&output| program.ty(output)).map(slot).collect();
        Self { slots, outputs, end }
    }

    /// The elements that this many fragments need.
    pub fn elements(&self, fragments: u32) -> u32 {
        1 + fragments * (self.end + 1)
    }

    /// The program that reports to `buffer`. Its extra Float output numbers its fragment from 1.
    pub fn program(&self, source: &Program, buffer: &Declaration, pixel: [u32; 2], iteration: Option<u32>) -> Program {
        replay(source, &mut Recorder { watch: self, buffer, pixel, iteration, number: None })
    }

    /// How many fragments there were at the pixel.
    pub fn fragments(&self, report: &Report) -> u32 {
        report.tally(0)
    }

    /// The record of a fragment, from 0.
    pub fn record(&self, report: &Report, fragment: u32) -> Record {
        let read = |(slot, ty): (u32, Type)| {
            let mut words = report.words(self.elements(fragment) + slot);
            let when = words.next().filter(|&when| when != 0)?;
            Some((Constant::from_bits(ty, words), when.checked_sub(FIRST_ITERATION)))
        };
        let values =
            self.slots.iter().filter_map(|(&id, &slot)| read(slot).map(|(value, iteration)| (id, value, iteration)));
        let outputs =
            read((self.end, Type::UINT)).map(|_| self.outputs.iter().filter_map(|&slot| Some(read(slot)?.0)).collect());
        Record { values: values.collect(), outputs }
    }
}

struct Recorder<'a> {
    watch: &'a ValueWatch,
    buffer: &'a Declaration,
    pixel: [u32; 2],
    iteration: Option<u32>,
    number: Option<ExpressionId>,
}

impl Recorder<'_> {
    fn store(&self, program: &mut Program, context: Context, slot: u32, value: ExpressionId) {
        let mut code = Emitter::new(program);
        let mut words = vec![context.iteration];
        for component in components(&mut code, value) {
            words.push(bits(&mut code, component));
        }
        words.resize(words.len().next_multiple_of(4), code.literal(0u32));
        let nowhere = code.literal(NOWHERE);
        let base = when_wanted(&mut code, context, self.iteration, context.base, nowhere);
        for (offset, &words) in (slot..).zip(words.as_chunks::<4>().0) {
            let operands =
                [code.read(self.buffer), code.with(Operation::Add, base, offset), code.construct(Type::VEC4U, words)];
            code.program.push(Expression::new(ExpressionKind::Store(WORDS), operands));
        }
    }
}

/// A parameter's default is no part of the WGSL, so the next pixel needs no new pipeline.
pub(crate) fn pixel_parameter(pixel: [u32; 2]) -> Declaration {
    Declaration::parameter("(probe) pixel", pixel.map(|side| side as f32))
}

/// `wanted`, except in the other iterations of a loop.
fn when_wanted(
    code: &mut Emitter,
    context: Context,
    iteration: Option<u32>,
    wanted: ExpressionId,
    otherwise: ExpressionId,
) -> ExpressionId {
    let Some(iteration) = iteration else { return wanted };
    let chosen = code.read(&Declaration::parameter("(probe) iteration", iteration.saturating_add(FIRST_ITERATION)));
    let tests =
        [code.literal(OUTSIDE_LOOPS), chosen].map(|when| code.apply(Operation::Equal, [context.iteration, when]));
    let is_wanted = code.apply(Operation::BitOr, tests);
    code.apply(Operation::Select, [is_wanted, wanted, otherwise])
}

impl Watcher for Recorder<'_> {
    fn begin(&mut self, program: &mut Program, _: Stage) -> ExpressionId {
        let mut code = Emitter::new(program);
        let position = code.value(Semantic::FragCoord);
        let position = code.swizzle(position, "xy");
        let position = code.apply(Operation::Floor, [position]);
        let pixel = code.read(&pixel_parameter(self.pixel));
        let is_here = code.apply(Operation::Equal, [position, pixel]);
        let is_here = code.apply(Operation::All, [is_here]);
        let [zero, one, nowhere] = [0, 1, NOWHERE].map(|number| code.literal(number));
        let operands = [code.read(self.buffer), code.apply(Operation::Select, [is_here, zero, nowhere]), one];
        let earlier = code.program.push(Expression::new(ExpressionKind::Atomic(Atomic::Add, TALLY), operands));
        self.number = Some(code.apply(Operation::Add, [earlier, one]));
        let base = code.with(Operation::Multiply, earlier, self.watch.end + 1);
        let base = code.apply(Operation::Add, [base, one]);
        code.apply(Operation::Select, [is_here, base, nowhere])
    }

    fn follow(&mut self, program: &mut Program, context: Context, original: ExpressionId, copy: ExpressionId) {
        if let Some(&(slot, _)) = self.watch.slots.get(&original) {
            self.store(program, context, slot, copy);
        }
    }

    fn finish(&mut self, program: &mut Program, context: Context, outputs: &[ExpressionId]) -> Option<ExpressionId> {
        for (&(slot, _), &output) in self.watch.outputs.iter().zip(outputs) {
            self.store(program, context, slot, output);
        }
        self.store(program, context, self.watch.end, context.base);
        Some(Emitter::new(program).construct(Type::FLOAT, [self.number?]))
    }
}

/// A program with an extra Vec4f output: the value of `node`, a scalar as grey.
pub(crate) fn picture(source: &Program, node: ExpressionId, iteration: Option<u32>) -> Program {
    replay(source, &mut Painter { node, iteration })
}

struct Painter {
    node: ExpressionId,
    iteration: Option<u32>,
}

impl Watcher for Painter {
    fn begin(&mut self, program: &mut Program, _: Stage) -> ExpressionId {
        program.push(Expression::literal(0u32))
    }

    fn follow(&mut self, program: &mut Program, context: Context, original: ExpressionId, copy: ExpressionId) {
        if original != self.node || program.ty(copy).and_then(Type::shape).is_none() {
            return;
        }
        let mut code = Emitter::new(program);
        let parts: Vec<_> =
            components(&mut code, copy).into_iter().map(|part| code.construct(Type::FLOAT, [part])).collect();
        let [zero, one] = [0.0, 1.0].map(|number: f32| code.literal(number));
        let missing = if let [grey] = parts[..] { [grey, grey, grey, one] } else { [zero, zero, zero, one] };
        let color = code.construct(
            Type::VEC4F,
            std::array::from_fn::<_, 4, _>(|channel| *parts.get(channel).unwrap_or(&missing[channel])),
        );
        let held = code.value(Expression::new(ExpressionKind::Get, [context.held]));
        let color = when_wanted(&mut code, context, self.iteration, color, held);
        program.push(Expression::new(ExpressionKind::Set, [context.held, color]));
    }

    fn finish(&mut self, program: &mut Program, context: Context, _: &[ExpressionId]) -> Option<ExpressionId> {
        Some(program.push(Expression::new(ExpressionKind::Get, [context.held])))
    }
}
