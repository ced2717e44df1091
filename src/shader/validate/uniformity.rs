//! Finds the derivatives, barriers and subgroup operations that not every pixel or thread reaches together.
//!
//! Each node stands for its value, and a node that opens a body for whether the body runs. A graph
//! says what each depends on, and whatever depends on a varying source varies. A variable counts as
//! one value wherever it is set, and a function as one body whoever calls it, so this refuses a
//! little more than WGSL does, never less.
//!
//! Subgroup operations are the exception. They need only their own subgroup to agree, which a condition such as
//! `subgroupAny(x)` makes sure of. Not every WGSL compiler sees that, so the lowering turns their check off.

use std::collections::HashSet;

use super::Report;
use crate::shader::hash::QuickMap;
use crate::shader::semantic::Supply;
use crate::shader::usage::Unit;
use crate::shader::{
    DeclarationKind, ExpressionId, ExpressionKind, Program, Semantic, Stage, Usage, ValidationErrorKind,
};

/// The threads within which a value may be the same.
#[derive(Clone, Copy, PartialEq)]
enum Within {
    /// A workgroup, or all the pixels of a draw.
    Group,
    Subgroup,
}

/// Everything that varies, with what made it do so.
type Causes = QuickMap<ExpressionId, Option<ExpressionId>>;

/// Returns the samples to take at level 0 instead.
pub fn check(report: &mut Report, usage: &Usage) -> HashSet<ExpressionId> {
    let program = report.program;
    if usage.has_subgroup_operation {
        check_subgroups(report, usage);
    }
    let needs_uniform = |id: &&ExpressionId| needs_uniform_control(&program[**id].kind) && program.ty(**id).is_some();
    let nested = |&(_, body): &(ExpressionId, ExpressionId)| program[body].kind != ExpressionKind::Stage;
    let in_unit = |unit: &Unit| {
        unit.nodes.iter().filter(needs_uniform).map(|&id| (id, body_of(program, unit, id))).collect::<Vec<_>>()
    };
    let demands: Vec<_> = usage.units.iter().flat_map(in_unit).filter(nested).collect();
    let mut settled = HashSet::new();
    if demands.is_empty() {
        return settled;
    }
    let causes = Dependencies::of(program, usage, Within::Group).spread();
    for (id, body) in demands {
        if !causes.contains_key(&body) || !settled.insert(id) {
            continue;
        }
        let kind = match &program[id].kind {
            ExpressionKind::Barrier | ExpressionKind::WorkgroupBarrier => ValidationErrorKind::VaryingBarrier,
            ExpressionKind::Texture(..) if !has_mips(program, program[id].operands[0]) => continue,
            ExpressionKind::Texture(..) => ValidationErrorKind::VaryingSample,
            other => ValidationErrorKind::VaryingDerivative { what: other.name() },
        };
        report.node(id, kind, outermost_varying(program, &causes, body));
    }
    settled
}

fn check_subgroups(report: &mut Report, usage: &Usage) {
    let program = report.program;
    let causes = Dependencies::of(program, usage, Within::Subgroup).spread();
    for unit in &usage.units {
        for &id in unit.nodes.iter().filter(|&&id| program.ty(id).is_some()) {
            let ExpressionKind::Subgroup(operation) = program[id].kind else { continue };
            let (body, what) = (body_of(program, unit, id), operation.name().to_owned());
            if causes.contains_key(&body) {
                let opener = outermost_varying(program, &causes, body);
                report.node(id, ValidationErrorKind::VaryingSubgroup { what }, opener);
            } else if operation.needs_uniform_lane() && causes.contains_key(&program[id].operands[1]) {
                report.node(id, ValidationErrorKind::VaryingShuffle { what }, None);
            }
        }
    }
}

/// The outermost body that varies is the one whose own condition, count or break does.
fn outermost_varying(program: &Program, causes: &Causes, body: ExpressionId) -> Option<ExpressionId> {
    std::iter::successors(Some(body), |body| causes[body].filter(|&cause| opens_body(&program[cause].kind))).last()
}

fn needs_uniform_control(kind: &ExpressionKind) -> bool {
    match kind {
        ExpressionKind::Apply(operation) => operation.is_derivative(),
        ExpressionKind::Texture(operation, arguments) => operation.needs_derivatives(arguments),
        _ => matches!(kind, ExpressionKind::Barrier | ExpressionKind::WorkgroupBarrier),
    }
}

fn opens_body(kind: &ExpressionKind) -> bool {
    matches!(
        kind,
        ExpressionKind::When | ExpressionKind::Otherwise | ExpressionKind::Loop | ExpressionKind::Function(..)
    )
}

fn has_mips(program: &Program, texture: ExpressionId) -> bool {
    program
        .declared(texture)
        .is_some_and(|texture| matches!(texture.kind, DeclarationKind::Texture { mipmapped: true, .. }))
}

/// The body that a node runs in: one made outside any stage runs at the top of its unit.
fn body_of(program: &Program, unit: &Unit, id: ExpressionId) -> ExpressionId {
    program.scope(id).or(program.scope(unit.finish)).unwrap_or(id)
}

#[derive(Default)]
struct Dependencies {
    /// Each cause, with one of the nodes that depend on it.
    edges: Vec<(ExpressionId, ExpressionId)>,
    sources: Vec<ExpressionId>,
    /// By function and position.
    arguments: QuickMap<(ExpressionId, usize), ExpressionId>,
}

impl Dependencies {
    fn of(program: &Program, usage: &Usage, within: Within) -> Self {
        let mut graph = Self::default();
        for unit in &usage.units {
            for &id in unit.nodes.iter().filter(|&&id| program.ty(id).is_some()) {
                graph.add(program, id, body_of(program, unit, id));
                let varies = match within {
                    Within::Group => varies(program, usage, unit, id),
                    Within::Subgroup => varies_within_subgroup(program, usage, unit, id),
                };
                if varies {
                    graph.sources.push(id);
                }
            }
        }
        graph
    }

    fn depend(&mut self, dependent: ExpressionId, on: impl IntoIterator<Item = ExpressionId>) {
        self.edges.extend(on.into_iter().map(|cause| (cause, dependent)));
    }

    fn add(&mut self, program: &Program, id: ExpressionId, body: ExpressionId) {
        let operands = &program[id].operands;
        let with_body = |first: usize| operands[first..].iter().copied().chain([body]);
        match program[id].kind {
            ExpressionKind::When | ExpressionKind::Otherwise | ExpressionKind::Loop | ExpressionKind::Variable => {
                self.depend(id, with_body(0))
            }
            ExpressionKind::Set => self.depend(operands[0], with_body(1)),
            ExpressionKind::Break | ExpressionKind::Continue => {
                if let Some(innermost) = program.scopes(id).find(|&scope| program[scope].kind == ExpressionKind::Loop) {
                    self.depend(innermost, [body]);
                }
            }
            ExpressionKind::Argument(position) => drop(self.arguments.insert((body, position), id)),
            ExpressionKind::Call => {
                let Some(function) = program.scope(operands[0]) else { return };
                self.depend(function, [body]);
                for (position, &value) in operands[1..].iter().enumerate() {
                    if let Some(&argument) = self.arguments.get(&(function, position)) {
                        self.depend(argument, [value]);
                    }
                }
            }
            ExpressionKind::Result(position) => {
                self.depend(id, [program.finished(program[operands[0]].operands[0]).0[position]])
            }
            // Whether the result of a subgroup operation varies does not depend on its operands.
            ExpressionKind::Finish { .. } | ExpressionKind::Subgroup(_) => {}
            _ => self.depend(id, operands.iter().copied()),
        }
    }

    fn spread(mut self) -> Causes {
        self.edges.sort_by_key(|(cause, _)| cause.index());
        let mut causes = Causes::with_capacity_and_hasher(self.edges.len() / 2, Default::default());
        causes.extend(self.sources.iter().map(|&source| (source, None)));
        while let Some(cause) = self.sources.pop() {
            let first = self.edges.partition_point(|edge| edge.0.index() < cause.index());
            for &(_, dependent) in self.edges[first..].iter().take_while(|edge| edge.0 == cause) {
                causes.entry(dependent).or_insert_with(|| {
                    self.sources.push(dependent);
                    Some(cause)
                });
            }
        }
        causes
    }
}

/// Whether a node varies whatever its operands are.
fn varies(program: &Program, usage: &Usage, unit: &Unit, id: ExpressionId) -> bool {
    let is_shared =
        |buffer| program.declared(buffer).is_some_and(|buffer| matches!(buffer.kind, DeclarationKind::Shared(..)));
    match &program[id].kind {
        // A function gets it through a private variable, which WGSL takes to vary.
        ExpressionKind::Semantic(Semantic::WorkgroupId) => unit.stage.is_none(),
        ExpressionKind::Semantic(Semantic::SubgroupSize | Semantic::NumSubgroups) => unit.stage != Some(Stage::Compute),
        ExpressionKind::Subgroup(_) => true,
        ExpressionKind::Semantic(semantic) => matches!(semantic.supply(), Supply::Builtin | Supply::Object),
        ExpressionKind::Declared(declaration) => {
            matches!(program[*declaration].kind, DeclarationKind::VertexInput(_) | DeclarationKind::Varying(_))
        }
        ExpressionKind::Load(_) if is_shared(program[id].operands[0]) => true,
        ExpressionKind::Load(_) | ExpressionKind::Atomic(..) | ExpressionKind::Texture(..)
            if usage.store_to(program, id).is_some() =>
        {
            !matches!(program[id].kind, ExpressionKind::Texture(crate::shader::TextureOperation::Size, _))
        }
        kind => needs_uniform_control(kind),
    }
}

/// The same, among the threads of one subgroup.
fn varies_within_subgroup(program: &Program, usage: &Usage, unit: &Unit, id: ExpressionId) -> bool {
    use Semantic::{NumSubgroups, SubgroupId, SubgroupSize, WorkgroupId};
    match &program[id].kind {
        ExpressionKind::Semantic(WorkgroupId | SubgroupId | SubgroupSize | NumSubgroups) => false,
        ExpressionKind::Subgroup(operation) => !operation.is_uniform(),
        // One draw may cover many materials, and one subgroup many triangles.
        ExpressionKind::Declared(declaration) if program[*declaration].per_draw => true,
        _ => varies(program, usage, unit, id),
    }
}
