//! Keeps attachments the same size in a viewport too small for their mips.

use crate::plan::{ResourceKind, Threads};
use crate::render::{BufferCount, Residency, TargetSize};
use crate::source::{Code, Diagnostic, Diagnostics};
use crate::technique::declare::OUTPUT;
use crate::technique::frame::{Frame, Memory, StepWork};

/// A target never shrinks below what its mips need, so neither may those attached beside it.
pub(super) fn share_least_sizes(frame: &mut Frame, errors: &mut Diagnostics) {
    let mut neighbors = vec![Vec::new(); frame.memories.len()];
    for step in &frame.steps {
        for (a, b) in step.attachments().zip(step.attachments().skip(1)) {
            neighbors[a.at.memory].push(b.at.memory);
            neighbors[b.at.memory].push(a.at.memory);
        }
    }
    let targets = frame.memories.iter().enumerate().filter_map(|(memory, known)| Some((known.target()?, memory)));
    let mut pending: Vec<_> = targets.map(|(target, memory)| (target.mips, memory)).collect();
    // Most mips last, so that each target is raised once, straight to its final floor.
    pending.sort_unstable();
    while let Some((mips, memory)) = pending.pop() {
        for &neighbor in &neighbors[memory] {
            let known = &mut frame.memories[neighbor];
            let (is_hosts, origin) =
                (known.residency == Residency::Imported && neighbor != OUTPUT, known.origin.clone());
            let Some(target) = known.target_mut().filter(|target| matches!(target.size, TargetSize::Viewport(_)))
            else {
                continue;
            };
            if target.mips.max(target.neighbor_mips) < mips {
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

/// Gives the least size of a target to what counts its texels: a buffer, or a compute pass that runs
/// over the target or that buffer, which is its last slot.
pub(super) fn cover_least_sizes(Frame { memories, steps, .. }: &mut Frame) {
    let raised: Vec<_> =
        memories.iter().filter_map(Memory::target).filter(|it| it.neighbor_mips > 1).copied().collect();
    for memory in memories.iter_mut() {
        if let ResourceKind::Buffer { description, .. } = &mut memory.kind
            && let BufferCount::PerTexel { target, .. } = &mut description.count
        {
            // A count knows its target only by description, so it makes room for any that is alike.
            let alike =
                raised.iter().filter(|it| (it.format, it.size, it.mips) == (target.format, target.size, target.mips));
            target.neighbor_mips = alike.map(|it| it.neighbor_mips).max().unwrap_or(1);
        }
    }
    for step in steps {
        let over = step.slots.last().and_then(|over| over.location()).map(|over| &memories[over.memory].kind);
        match (&mut step.work, over) {
            (StepWork::Compute(Threads::Texels(extent, _)), Some(ResourceKind::Target { description, .. })) => {
                extent.neighbor_mips = description.neighbor_mips;
            }
            (StepWork::Compute(Threads::Elements(count)), Some(ResourceKind::Buffer { description, .. })) => {
                *count = *description;
            }
            _ => {}
        }
    }
}
