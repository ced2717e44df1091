//! Builds a program's stages again, and lets a watcher add to it as it goes.

use std::collections::HashMap;

use crate::shader::transform::Emitter;
use crate::shader::usage::Unit;
use crate::shader::{
    Check, Expression, ExpressionId, ExpressionKind, Function, Importer, Operation, Program, Scalar, Stage, Type,
};

/// What a watcher has at every point, in functions too.
#[derive(Clone, Copy)]
pub struct Context {
    /// What `Watcher::begin` gave.
    pub base: ExpressionId,
    /// A UInt: `OUTSIDE_LOOPS`, or the innermost loop's counter plus `FIRST_ITERATION`.
    pub iteration: ExpressionId,
    /// A Vec4f variable, zero at first.
    pub held: ExpressionId,
}

pub const OUTSIDE_LOOPS: u32 = 1;
pub const FIRST_ITERATION: u32 = 2;

pub trait Watcher {
    /// The type of what `begin` gives.
    fn base_type(&self) -> Type {
        Type::UINT
    }

    /// Whether it sees the vertex stage too, and stores from there. Not every device allows that.
    fn watches_vertices(&self) -> bool {
        false
    }

    fn begin(&mut self, program: &mut Program, stage: Stage) -> ExpressionId;

    /// Follows `copy`, the copy of the node `original`. A check has no copy, so it gets that of its Bool, or else the base.
    fn follow(&mut self, program: &mut Program, context: Context, original: ExpressionId, copy: ExpressionId);

    /// May add an output to the stage's own.
    fn finish(&mut self, program: &mut Program, context: Context, outputs: &[ExpressionId]) -> Option<ExpressionId>;
}

/// The units that every watcher sees. A vertex stage that is not watched is copied as it is.
pub fn watched_units(source: &Program) -> Vec<Unit> {
    source.usage().units.iter().filter(|unit| unit.stages.fragment || unit.stages.compute).cloned().collect()
}

pub fn replay(source: &Program, watcher: &mut dyn Watcher) -> Program {
    let mut this = Replay { source, into: Program::new(), importer: Importer::new(source), functions: HashMap::new() };
    let units = if watcher.watches_vertices() { source.usage().units.clone() } else { watched_units(source) };
    this.into.stages.vertex_may_store = watcher.watches_vertices();
    if let Some(vertex) = source.stages.finish(Stage::Vertex).filter(|_| !watcher.watches_vertices()) {
        source.reach([vertex], true).into_iter().for_each(|id| _ = this.importer.copy(&mut this.into, id));
        this.into.stages.set_finish(Stage::Vertex, Some(this.importer.copied(vertex)));
        this.into.stages.varyings =
            source.stages.varyings.iter().map(|&id| this.importer.declaration(&mut this.into, id)).collect();
    }
    for unit in units {
        match unit.stage {
            Some(stage) => this.stage(&unit, stage, watcher),
            None => this.function(&unit, watcher),
        }
    }
    this.into
}

struct Replay<'a> {
    source: &'a Program,
    into: Program,
    importer: Importer<'a>,
    /// By the original's `Finish`. Each takes the context as its last arguments, and returns what it holds.
    functions: HashMap<ExpressionId, Function>,
}

impl Replay<'_> {
    fn stage(&mut self, unit: &Unit, stage: Stage, watcher: &mut dyn Watcher) {
        self.into.begin_stage(None);
        let base = watcher.begin(&mut self.into, stage);
        let (iteration, zero) =
            (self.into.push(Expression::literal(OUTSIDE_LOOPS)), self.into.push(Expression::literal([0.0; 4])));
        let context =
            Context { base, iteration, held: self.into.push(Expression::new(ExpressionKind::Variable, [zero])) };
        let mut outputs = self.body(unit, &[], context, watcher);
        outputs.extend(watcher.finish(&mut self.into, context, &outputs));
        match stage {
            Stage::Vertex => {
                let varyings = self.source.stages.varyings.iter();
                let varyings = varyings.map(|&varying| self.importer.declaration(&mut self.into, varying));
                let varyings: Vec<_> = varyings.zip(outputs[1..].iter().copied()).collect();
                self.into.set_vertex(outputs[0], &varyings);
            }
            Stage::Fragment => self.into.set_fragment(&outputs),
            Stage::Compute => self.into.set_compute(self.source.stages.workgroup),
        }
    }

    fn function(&mut self, unit: &Unit, watcher: &mut dyn Watcher) {
        let source = self.source;
        let Some(ExpressionKind::Function(name, types)) = source.scope(unit.finish).map(|opener| &source[opener].kind)
        else {
            return;
        };
        let arguments = self.into.begin_function(
            name,
            &[types, &[watcher.base_type(), Type::UINT, Type::VEC4F][..]].concat(),
            None,
        );
        let [.., base, iteration, first] = arguments[..] else { return };
        let context =
            Context { base, iteration, held: self.into.push(Expression::new(ExpressionKind::Variable, [first])) };
        let mut results = self.body(unit, &arguments, context, watcher);
        results.push(self.into.push(Expression::new(ExpressionKind::Get, [context.held])));
        self.functions.insert(unit.finish, self.into.end_function(&results));
    }

    /// Returns the copies of the unit's results.
    fn body(
        &mut self,
        unit: &Unit,
        arguments: &[ExpressionId],
        outermost: Context,
        watcher: &mut dyn Watcher,
    ) -> Vec<ExpressionId> {
        let source = self.source;
        let mut copies = HashMap::new();
        let mut calls = HashMap::<_, Vec<_>>::new();
        let mut open: Vec<(ExpressionId, Context)> = Vec::new();
        for &id in &unit.nodes {
            let Expression { kind, operands } = &source[id];
            let home = if *kind == ExpressionKind::Otherwise { Some(operands[0]) } else { source.scope(id) };
            while open.pop_if(|body| Some(body.0) != home).is_some() {
                self.into.end();
            }
            let context = open.last().map_or(outermost, |body| body.1);
            let copied = |operands: &[ExpressionId]| operands.iter().map(|operand| copies[operand]).collect::<Vec<_>>();
            let origin = source.origin(id).cloned();
            let copy = match *kind {
                ExpressionKind::Stage | ExpressionKind::Function(..) | ExpressionKind::Check(Check::Call(_)) => {
                    continue;
                }
                ExpressionKind::Check(_) => copied(operands).pop().unwrap_or(context.base),
                ExpressionKind::Finish { results, .. } => return copied(&operands[..results]),
                ExpressionKind::When => {
                    self.into.begin_when(copies[&operands[0]], origin);
                    open.push((id, context));
                    continue;
                }
                ExpressionKind::Otherwise => {
                    self.into.otherwise();
                    open.pop();
                    open.push((id, context));
                    continue;
                }
                ExpressionKind::Loop => {
                    let counter = self.into.begin_loop(copies[&operands[0]], origin);
                    let mut code = Emitter::new(&mut self.into);
                    let unsigned = code.construct(Type::UINT, [counter]);
                    open.push((
                        id,
                        Context { iteration: code.with(Operation::Add, unsigned, FIRST_ITERATION), ..context },
                    ));
                    copies.insert(id, counter);
                    continue;
                }
                ExpressionKind::Call => {
                    calls.insert(id, self.call(operands[0], copied(&operands[1..]), context));
                    continue;
                }
                ExpressionKind::Get if source[operands[0]].kind == ExpressionKind::Loop => copies[&operands[0]],
                ExpressionKind::Result(position) => calls[&operands[0]][position],
                ExpressionKind::Argument(position) => arguments[position],
                ExpressionKind::Declared(declaration) => {
                    let declaration = self.importer.declaration(&mut self.into, declaration);
                    self.into.push_at(declaration, origin)
                }
                _ => self.into.push_at(Expression::new(kind.clone(), copied(operands)), origin),
            };
            copies.insert(id, copy);
            watcher.follow(&mut self.into, context, id, copy);
        }
        Vec::new()
    }

    fn call(&mut self, finish: ExpressionId, mut arguments: Vec<ExpressionId>, context: Context) -> Vec<ExpressionId> {
        arguments.extend([
            context.base,
            context.iteration,
            self.into.push(Expression::new(ExpressionKind::Get, [context.held])),
        ]);
        let mut results = self.into.call(self.functions[&finish], &arguments, None);
        let held = results.pop().into_iter();
        self.into
            .push(Expression::new(ExpressionKind::Set, [context.held].into_iter().chain(held).collect::<Vec<_>>()));
        results
    }
}

/// The scalars of a scalar, vector or matrix, column after column.
pub fn components(code: &mut Emitter, value: ExpressionId) -> Vec<ExpressionId> {
    let Some((_, length)) = code.program.ty(value).and_then(Type::indexed) else { return vec![value] };
    let part = |index: u32| {
        let index = code.literal(index);
        let part = code.value(Expression::new(ExpressionKind::Index, [value, index]));
        components(code, part)
    };
    (0..length).flat_map(part).collect()
}

/// The bits of a scalar or vector, as a [`Constant`](crate::shader::Constant) has them.
pub fn bits(code: &mut Emitter, value: ExpressionId) -> ExpressionId {
    let (scalar, width) = code.program.ty(value).and_then(Type::lanes).unwrap_or((Scalar::UInt, 1));
    let words = Type::of(Scalar::UInt, width);
    match scalar {
        Scalar::Bool | Scalar::UInt => code.construct(words, [value]),
        Scalar::Int | Scalar::Float => code.bitcast(words, value),
        Scalar::Half => {
            let float = code.construct(Type::of(Scalar::Float, width), [value]);
            code.bitcast(words, float)
        }
    }
}
