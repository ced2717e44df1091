//! The parameters of a resolved technique, which its passes share by name.

use std::collections::{HashMap, HashSet};

use super::resolved::{ResolvedPass, ResolvedTechnique};
use crate::plan::Parameter;
use crate::shader::wgsl::{BindGroup, BindingKind};
use crate::shader::{Declaration, DeclarationKind, Formula};
use crate::source::{Code, Diagnostic, Diagnostics};

/// Checks the parameters that a resolved technique reads against each other.
pub(super) fn check(resolved: &ResolvedTechnique, jitter: Option<&Formula>, errors: &mut Diagnostics) {
    errors.extend(conflicts(declarations(resolved.passes.iter(), jitter)));
}

/// An error for each parameter that differs in type or default from the first of its name.
pub(super) fn conflicts<'a>(declarations: impl Iterator<Item = &'a Declaration>) -> Diagnostics {
    let mut errors = Diagnostics::default();
    let mut known: HashMap<&str, Parameter> = HashMap::new();
    for declaration in declarations {
        let Some(second) = parameter(declaration) else { continue };
        let first = known.entry(&declaration.name).or_insert_with(|| second.clone());
        if first.default != second.default {
            let message = format!(
                "parameter \"{}\" is declared as both {:?} and {:?}",
                first.name, first.default, second.default
            );
            errors.push(
                Diagnostic::error(Code::DuplicateName, message)
                    .at(second.origin)
                    .with_related(first.origin.clone(), "first declared here"),
            );
        }
    }
    errors
}

/// Each parameter that some passes or the jitter read, once, in order of first appearance.
pub(super) fn collect<'a>(
    passes: impl Iterator<Item = &'a ResolvedPass>,
    jitter: Option<&'a Formula>,
) -> Vec<Parameter> {
    let mut seen = HashSet::new();
    declarations(passes, jitter).filter(|declaration| seen.insert(&declaration.name)).filter_map(parameter).collect()
}

fn declarations<'a>(
    passes: impl Iterator<Item = &'a ResolvedPass>,
    jitter: Option<&'a Formula>,
) -> impl Iterator<Item = &'a Declaration> {
    let of_pass = |pass: &'a ResolvedPass| {
        let bindings = pass.lowered.iter().flat_map(|lowered| &lowered.module.bindings);
        let members =
            bindings.filter(|binding| binding.group == BindGroup::Pass).flat_map(|binding| match &binding.kind {
                BindingKind::Uniforms(block) => &block.members[..],
                _ => &[],
            });
        let read: HashSet<_> = members.map(|member| &member.name).collect();
        let is_read = move |known: &&Declaration| {
            matches!(known.kind, DeclarationKind::Parameter { .. }) && !known.per_draw && read.contains(&known.name)
        };
        let cameras =
            pass.camera.iter().flat_map(|camera| camera.view.parameters().chain(camera.projection.parameters()));
        pass.program.declarations().map(|(_, declaration)| declaration).filter(is_read).chain(cameras)
    };
    passes.flat_map(of_pass).chain(jitter.into_iter().flat_map(Formula::parameters))
}

fn parameter(Declaration { name, kind, origin, .. }: &Declaration) -> Option<Parameter> {
    let &DeclarationKind::Parameter { default, min, max, color } = kind else { return None };
    Some(Parameter { name: name.clone(), default, min, max, color, origin: origin.clone() })
}
