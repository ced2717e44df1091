//! Gives a finished plan another output format, since a built file cannot know its embedder's.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use crate::plan::{Capabilities, Plan, PlanResource, ResourceKind, Transfer};
use crate::render::TargetFormat;
use crate::source::{Code, Diagnostic};

/// What passes draw to in place of an output that they also read.
const STAND_IN: &str = "output:drawn";

pub(crate) fn output_format(plan: &Plan) -> Option<TargetFormat> {
    format_of(plan.resources.first()?)
}

/// A plan that has the format already is left shared.
pub(crate) fn retarget(plan: &mut Arc<Plan>, format: TargetFormat, device: &Capabilities) -> Result<(), Diagnostic> {
    let old = output_format(plan);
    if old == Some(format) {
        return Ok(());
    }
    let support =
        device.formats.get(&format).filter(|support| support.render && !format.is_depth() && !format.is_uint());
    let refusal =
        Diagnostic::error(Code::Import, format!("\"{}\" cannot draw to an output of format {format}", plan.name));
    let (support, plan) = (support.ok_or_else(|| refusal.clone())?, Arc::make_mut(plan));
    // Left as it was, the stand-in would round and clamp as the old output did.
    let is_stand_in = |resource: &PlanResource| resource.name == STAND_IN && format_of(resource) == old;
    if let Some(stand_in) = plan.resources.iter().position(is_stand_in) {
        let is_full = support.filter && support.blend && format.channels() == 4;
        reformat(plan, stand_in, if is_full { format } else { TargetFormat::Rgba16Float });
    }
    if reformat(plan, 0, format) { Ok(()) } else { Err(refusal) }
}

fn format_of(resource: &PlanResource) -> Option<TargetFormat> {
    resource.kind.target().map(|target| target.format)
}

/// Does nothing, and says so, if a program stores to the target: its WGSL names the format.
fn reformat(plan: &mut Plan, target: usize, format: TargetFormat) -> bool {
    let joined = joined_to(plan, target);
    if joined.iter().any(|&index| plan.resources[index].usages.storage) {
        return false;
    }
    // What changes format can no longer share memory with what does not.
    let mut allocations = HashMap::new();
    for (index, resource) in plan.resources.iter_mut().enumerate() {
        let changes = joined.contains(&index);
        if changes && let ResourceKind::Target { description, .. } = &mut resource.kind {
            description.format = format;
        }
        let next = allocations.len();
        resource.allocation = *allocations.entry((resource.allocation, changes)).or_insert(next);
    }
    true
}

/// A target, and all that copies and resolves need to have its format.
fn joined_to(plan: &Plan, target: usize) -> BTreeSet<usize> {
    let copies = plan.transfers().filter_map(|transfer| match *transfer {
        Transfer::Copy { from, to, .. } => Some([from, to]),
        _ => None,
    });
    let colors = plan.passes.iter().flat_map(|pass| &pass.colors);
    let resolves = colors.filter_map(|color| Some([color.target.resource, color.resolve?.resource]));
    let mut pairs: Vec<_> = copies.chain(resolves).collect();
    let mut joined = BTreeSet::from([target]);
    while let Some(index) = pairs.iter().position(|pair| pair.iter().any(|end| joined.contains(end))) {
        joined.extend(pairs.swap_remove(index));
    }
    joined
}
