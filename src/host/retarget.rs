//! Gives a finished plan another output format, since a built file cannot know its embedder's.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use crate::render::TargetFormat;
use crate::source::Diagnostic;
use crate::technique::{Capabilities, Plan, ResourceKind, Transfer, Work};

pub(super) fn output_format(plan: &Plan) -> Option<TargetFormat> {
    match plan.resources.first()?.kind {
        ResourceKind::Target { description, .. } => Some(description.format),
        _ => None,
    }
}

/// A plan that has the format already is left shared.
pub(super) fn retarget(plan: &mut Arc<Plan>, format: TargetFormat, device: &Capabilities) -> Result<(), Diagnostic> {
    if output_format(plan) == Some(format) {
        return Ok(());
    }
    let joined = joined_to_output(plan);
    let renders = device.formats.get(&format).is_some_and(|support| support.render);
    let stored = joined.iter().any(|&index| plan.resources[index].usages.storage);
    if !renders || stored || format.is_depth() || format.is_uint() {
        return Err(Diagnostic::error(format!("\"{}\" cannot draw to an output of format {format}", plan.name)));
    }
    // What changes format can no longer share memory with what does not.
    let mut allocations = HashMap::new();
    for (index, resource) in Arc::make_mut(plan).resources.iter_mut().enumerate() {
        let changes = joined.contains(&index);
        if changes && let ResourceKind::Target { description, .. } = &mut resource.kind {
            description.format = format;
        }
        let next = allocations.len();
        resource.allocation = *allocations.entry((resource.allocation, changes)).or_insert(next);
    }
    Ok(())
}

/// `output`, and all that copies and resolves need to have its format.
fn joined_to_output(plan: &Plan) -> BTreeSet<usize> {
    let around_passes = plan.passes.iter().flat_map(|pass| pass.before.iter().chain(&pass.after));
    let copies = plan.start.iter().chain(&plan.finish).chain(around_passes).filter_map(|transfer| match *transfer {
        Transfer::Copy { from, to, .. } => Some([from, to]),
        _ => None,
    });
    let colors = plan.passes.iter().flat_map(|pass| match &pass.work {
        Work::Raster(raster) => &raster.colors[..],
        _ => &[],
    });
    let resolves = colors.filter_map(|color| Some([color.target.resource, color.resolve?.resource]));
    let mut pairs: Vec<_> = copies.chain(resolves).collect();
    let mut joined = BTreeSet::from([0]);
    while let Some(index) = pairs.iter().position(|pair| pair.iter().any(|end| joined.contains(end))) {
        joined.extend(pairs.swap_remove(index));
    }
    joined
}
