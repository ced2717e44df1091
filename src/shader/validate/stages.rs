//! Checks that each stage uses only what it has.

use std::collections::HashSet;

use super::Report;
use crate::shader::{
    DeclarationKind, ExpressionId, ExpressionKind, Program, Semantic, Stage, TextureArgument, TextureOperation, Usage,
    ValidationErrorKind,
};

pub fn check(report: &mut Report, usage: &Usage) {
    let program = report.program;
    let mut reported = HashSet::new();
    for unit in &usage.units {
        for &id in unit.nodes.iter().filter(|&&id| may_be_misplaced(&program[id].kind) && program.ty(id).is_some()) {
            let misplaced = unit.stages.iter().find_map(|stage| Some((stage, misplaced(program, usage, id, stage)?)));
            if let Some((stage, (what, advice))) = misplaced {
                if reported.insert(id) {
                    report.node(id, ValidationErrorKind::WrongStage { what, stage, advice }, None);
                }
            } else if let Some((name, store)) = samples_storage(program, usage, id)
                && reported.insert(id)
            {
                report.node(id, ValidationErrorKind::StoredAndSampled { name }, Some(store));
            }
        }
    }
}

fn may_be_misplaced(kind: &ExpressionKind) -> bool {
    !kind.is_arithmetic() && !matches!(kind, ExpressionKind::Literal(_))
}

/// What a node does that `stage` cannot, and what to do instead.
fn misplaced(program: &Program, usage: &Usage, id: ExpressionId, stage: Stage) -> Option<(String, &'static str)> {
    const ONLY_VERTEX: &str = "pass it through a varying";
    const ONLY_FRAGMENT: &str = "only the fragment stage has it";
    const ONLY_COMPUTE: &str = "only the compute stage has it";
    let kind = &program[id].kind;
    let (home, advice) = match kind {
        ExpressionKind::Declared(declaration) => match program[*declaration].kind {
            DeclarationKind::VertexInput(_) => (Stage::Vertex, ONLY_VERTEX),
            DeclarationKind::Varying(_) => (Stage::Fragment, ONLY_FRAGMENT),
            DeclarationKind::Shared(..) => (Stage::Compute, ONLY_COMPUTE),
            _ => return None,
        },
        ExpressionKind::Semantic(Semantic::VertexIndex | Semantic::InstanceIndex) => (Stage::Vertex, ONLY_VERTEX),
        ExpressionKind::Semantic(Semantic::FragCoord | Semantic::FrontFacing | Semantic::PrimitiveIndex)
        | ExpressionKind::Discard
        | ExpressionKind::WriteDepth => (Stage::Fragment, ONLY_FRAGMENT),
        ExpressionKind::Semantic(
            Semantic::GlobalId
            | Semantic::LocalId
            | Semantic::WorkgroupId
            | Semantic::InBounds
            | Semantic::SubgroupId
            | Semantic::NumSubgroups,
        )
        | ExpressionKind::Barrier
        | ExpressionKind::WorkgroupBarrier => (Stage::Compute, ONLY_COMPUTE),
        ExpressionKind::Semantic(Semantic::SubgroupSize | Semantic::SubgroupInvocationId)
        | ExpressionKind::Subgroup(_)
            if stage == Stage::Vertex =>
        {
            (Stage::Compute, "only the compute and fragment stages have subgroups")
        }
        ExpressionKind::Apply(operation) if operation.is_derivative() => {
            (Stage::Fragment, "only the fragment stage has derivatives")
        }
        ExpressionKind::Texture(operation, arguments) if operation.needs_derivatives(arguments) => {
            (Stage::Fragment, "only the fragment stage can choose a mip, so give one, as in sample(uv, { level = 0 })")
        }
        ExpressionKind::Texture(..)
        | ExpressionKind::Load(_)
        | ExpressionKind::Store(_)
        | ExpressionKind::Atomic(..)
        | ExpressionKind::Count
            if stage == Stage::Vertex && !program.stages.vertex_may_store && usage.store_to(program, id).is_some() =>
        {
            (Stage::Fragment, "that stage cannot use what its program stores to, so store in a compute pass")
        }
        _ => return None,
    };
    let what = || match program.declared(id) {
        Some(declaration) => format!("{} \"{}\" is read", declaration.noun(), declaration.name),
        None if kind.is_leaf() => format!("semantic {} is read", kind.name()),
        None => format!("{} is used", kind.name()),
    };
    (home != stage).then(|| (what(), advice))
}

/// The name of a storage texture that a node treats as a sampled one, and the store that makes it so.
fn samples_storage(program: &Program, usage: &Usage, id: ExpressionId) -> Option<(String, ExpressionId)> {
    let ExpressionKind::Texture(operation, arguments) = &program[id].kind else { return None };
    let store = usage.store_to(program, id)?;
    let needs_sampled =
        matches!(operation, TextureOperation::Sample | TextureOperation::Gather(_) | TextureOperation::Levels)
            || arguments.contains(&TextureArgument::Level);
    let source = program.source(program[id].operands[0]).filter(|_| needs_sampled)?;
    Some((program.source_name(source).to_owned(), store))
}
