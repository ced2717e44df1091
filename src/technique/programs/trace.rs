//! Where each line of a pass's WGSL came from.

use super::{mesh, simplify};
use crate::shader::{Program, wgsl};
use crate::source::SourceOrigin;

/// Lowers a finished program again, as it was lowered to `module`. It is `None` if that gives another text.
pub(in crate::technique) fn line_origins(
    program: &Program,
    module: &wgsl::WgslModule,
    is_mesh: bool,
) -> Option<Vec<Option<SourceOrigin>>> {
    let material_table = module.bindings.iter().any(|it| matches!(it.kind, wgsl::BindingKind::MaterialTable(_)));
    let fold_workgroups = module.folds_workgroups;
    let traced = |is_jittered: bool, threads_fit_stores: bool| {
        let options = wgsl::Options { objects: is_mesh, material_table, fold_workgroups, threads_fit_stores };
        let mut program = program.clone();
        if is_jittered {
            mesh::add_jitter(&mut program);
        }
        simplify(&mut program).ok()?;
        let (text, nodes) = wgsl::trace(&program.validate().ok()?, &options);
        (text == module.source).then(|| nodes.into_iter().map(|node| program.origin(node?).cloned()).collect())
    };
    // The module does not say whether a mesh pass was jittered, nor what a compute pass was promised.
    traced(false, false).or_else(|| traced(is_mesh, module.stages.compute))
}
