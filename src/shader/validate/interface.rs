//! Checks what a program takes and gives: declarations, varyings and outputs.

use std::collections::HashSet;

use super::Report;
use crate::shader::ValidationErrorKind as Kind;
use crate::shader::hash::QuickMap;
use crate::shader::{Declaration, DeclarationKind, ExpressionId, Leaf, Scalar, Stage, Type, Usage};

pub fn check_declarations(report: &mut Report) {
    let mut seen = QuickMap::with_capacity_and_hasher(report.program.declarations.len(), Default::default());
    for (_, declaration) in report.program.declarations() {
        let Declaration { name, tag, per_draw, origin, .. } = declaration;
        let (kind, origin) = (declaration.noun(), origin.as_ref());
        if name.is_empty() {
            report.at(origin, Kind::EmptyName { kind }, None);
        } else if !matches!(declaration.kind, DeclarationKind::Shared(..))
            && let Some(first) = seen.insert((kind, name, per_draw, tag, tag.map(|_| declaration.ty())), origin)
        {
            report.at(origin, Kind::DuplicateName { kind, name: name.clone() }, first);
        }
        if let Some(expected) = unfit(declaration) {
            report.at(origin, Kind::DeclarationType { kind, name: name.clone(), ty: declaration.ty(), expected }, None);
        }
    }
}

/// What a declaration's type should have been.
fn unfit(declaration: &Declaration) -> Option<&'static str> {
    use crate::shader::{Dimension, SampleKind};
    let ty = declaration.ty();
    let (fits, expected) = match declaration.kind {
        DeclarationKind::Parameter { .. } | DeclarationKind::VertexInput(_) if ty.has_halves() => {
            (false, "a 32-bit type, which the shader can convert to Halves")
        }
        DeclarationKind::Parameter { .. } => {
            (ty.layout().is_some(), "a number, vector or matrix, since no uniform buffer can hold a Bool")
        }
        DeclarationKind::VertexInput(_) | DeclarationKind::Varying(_) => {
            (ty.lanes().is_some() && ty.layout().is_some(), "a Float, Int or UInt, or a vector of them")
        }
        DeclarationKind::Texture { ty, .. } => (
            (ty.kind, ty.dimension) != (SampleKind::Depth, Dimension::D3)
                && (!ty.multisampled || ty.dimension == Dimension::D2),
            "a 2D texture if multisampled, and no 3D depth",
        ),
        DeclarationKind::Shared(_, count) => (count > 0, "at least one element"),
        DeclarationKind::Sampler(_) | DeclarationKind::Buffer(_) => return None,
    };
    (!fits).then_some(expected)
}

pub fn check_stages(report: &mut Report, usage: &Usage) {
    let program = report.program;
    let finishes: Vec<_> = program.stages.finishes().collect();
    match finishes[..] {
        [] => report.at(None, Kind::NoStage, None),
        [_, .., (Stage::Compute, finish)] => report.node(finish, Kind::MixedStages, None),
        [(Stage::Compute, finish)] if program.stages.workgroup.contains(&0) => {
            report.node(finish, Kind::EmptyWorkgroup, None)
        }
        _ if !program.open.is_empty() => report.at(None, Kind::UnbalancedBody, None),
        _ => {}
    }
    if let Some(&position) = program.results(Stage::Vertex).first()
        && let Some(found) = program.ty(position).filter(|&found| found != Type::VEC4F)
    {
        blame(report, position, Stage::Vertex, Kind::PositionType { found });
    }
    for (index, &output) in program.results(Stage::Fragment).iter().enumerate() {
        // The narrower types suit targets with fewer channels, which only a technique can check.
        let fits = |ty: &Type| matches!(ty.lanes(), Some((Scalar::Float | Scalar::UInt, 1 | 2 | 4)));
        if let Some(found) = program.ty(output).filter(|found| !fits(found)) {
            blame(report, output, Stage::Fragment, Kind::OutputType { index, found });
        }
    }
    check_varyings(report, usage);
}

/// Reports a stage's result where it was made, or else at the stage.
fn blame(report: &mut Report, result: ExpressionId, stage: Stage, kind: Kind) {
    let program = report.program;
    let place = program.origin(result).or_else(|| program.origin(program.stages.finish(stage)?));
    report.at(place, kind, None);
}

fn check_varyings(report: &mut Report, usage: &Usage) {
    let program = report.program;
    let mut written = HashSet::new();
    for (id, value) in program.varyings() {
        let Some(Declaration { name, kind: DeclarationKind::Varying(expected), .. }) = program.declaration(id) else {
            blame(report, value, Stage::Vertex, Kind::ForeignDeclaration);
            continue;
        };
        if !written.insert(id) {
            blame(report, value, Stage::Vertex, Kind::VaryingWrittenTwice { name: name.clone() });
        } else if let Some(found) = program.ty(value).filter(|found| found != expected) {
            blame(report, value, Stage::Vertex, Kind::VaryingType { name: name.clone(), found, expected: *expected });
        }
    }
    for (&source, used) in usage.sources.iter().filter(|(_, used)| used.stages.fragment) {
        let Leaf::Declared(id) = source else { continue };
        let Declaration { name, kind: DeclarationKind::Varying(ty), origin, .. } = &program[id] else { continue };
        let is_fullscreen_uv = !program.has_stage(Stage::Vertex) && name == "uv" && *ty == Type::VEC2F;
        if !written.contains(&id) && !is_fullscreen_uv {
            let place = used.leaf.and_then(|leaf| program.origin(leaf)).or(origin.as_ref());
            report.at(place, Kind::VaryingNotWritten { name: name.clone() }, None);
        }
    }
}
