//! Keeps attachments the same size in a viewport too small for their mips.

use crate::plan::{ResourceKind, Threads, Work};
use crate::render::{BufferCount, Residency};
use crate::source::{Code, Diagnostic, Diagnostics};
use crate::technique::declare::OUTPUT;
use crate::technique::resolved::{ResolvedResource, ResolvedTechnique};

/// A target never shrinks below what its mips need, so neither may those attached beside it.
pub(super) fn share_least_sizes(resolved: &mut ResolvedTechnique, errors: &mut Diagnostics) {
    let mut neighbors = vec![Vec::new(); resolved.resources.len()];
    for pass in &resolved.passes {
        for (a, b) in pass.attachments().zip(pass.attachments().skip(1)) {
            neighbors[a.target.resource].push(b.target.resource);
            neighbors[b.target.resource].push(a.target.resource);
        }
    }
    let targets =
        resolved.resources.iter().enumerate().filter_map(|(resource, known)| Some((known.target()?, resource)));
    let mut pending: Vec<_> = targets.map(|(target, resource)| (target.least_mips(), resource)).collect();
    // The target with the most mips is taken first, so each neighbour gets its final least size at once.
    pending.sort_unstable();
    while let Some((mips, resource)) = pending.pop() {
        for &neighbor in &neighbors[resource] {
            let known = &mut resolved.resources[neighbor];
            let (is_hosts, origin) =
                (known.residency == Residency::Imported && neighbor != OUTPUT, known.origin.clone());
            let Some(target) = known.target_mut().filter(|target| target.size.follows_viewport()) else {
                continue;
            };
            if target.least_mips().max(target.neighbor_mips) < mips {
                target.neighbor_mips = mips;
                pending.push((mips, neighbor));
                let message = || {
                    format!(
                        "import \"{}\" is attached beside a target with more mips, which a small viewport would leave larger than it",
                        known.name
                    )
                };
                errors.extend(is_hosts.then(|| Diagnostic::error(Code::Resource, message()).at(origin)));
            }
        }
    }
}

/// Passes a target's least size on to what counts its texels: a buffer with an element for each, or a compute pass
/// over the target or that buffer. What a compute pass runs over is its last slot.
pub(super) fn cover_least_sizes(ResolvedTechnique { resources, passes, .. }: &mut ResolvedTechnique) {
    let raised: Vec<_> =
        resources.iter().filter_map(ResolvedResource::target).filter(|it| it.neighbor_mips > 1).copied().collect();
    for resource in resources.iter_mut() {
        if let ResourceKind::Buffer { description, .. } = &mut resource.kind
            && let BufferCount::PerTexel { target, .. } = &mut description.count
        {
            // A buffer knows its target only by description, so it makes room for the largest target so described.
            let alike =
                raised.iter().filter(|it| (it.format, it.size, it.mips) == (target.format, target.size, target.mips));
            target.neighbor_mips = alike.map(|it| it.neighbor_mips).max().unwrap_or(1);
        }
    }
    for pass in passes {
        let over = pass.slots.last().and_then(|over| over.location()).map(|over| &resources[over.resource].kind);
        match (&mut pass.work, over) {
            (Some(Work::Compute(Threads::Texels(extent, _))), Some(ResourceKind::Target { description, .. })) => {
                extent.neighbor_mips = description.neighbor_mips;
            }
            (Some(Work::Compute(Threads::Elements(count))), Some(ResourceKind::Buffer { description, .. }))
                if matches!(count.count, BufferCount::PerTexel { .. }) =>
            {
                *count = *description;
            }
            _ => {}
        }
    }
}
