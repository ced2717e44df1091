//! Which `once` passes a changed copy of a plan has to run.
//!
//! A copy has other programs, so by their signatures all its `once` passes would run, and a seed would start its
//! simulation again. The plan that it was copied from decides instead.

use std::collections::HashSet;

use super::once;
use super::prepare::Prepared;
use super::semantics::Semantics;
use super::uniforms::UniformBuffer;
use crate::gpu::device::Device;
use crate::gpu::memory::allocation::Allocation;
use crate::plan::PlanPass;
use crate::render::Residency;

/// The plan that was copied, with all that its signatures depend on. Its pipelines may be another device's.
pub(crate) struct Original {
    pub prepared: Prepared,
    pub allocation: Allocation,
    pub uniforms: UniformBuffer,
    pub once_done: HashSet<u64>,
    /// A pass of the copy that runs even if it is a seed.
    pub forced: Option<String>,
}

impl Original {
    /// Sets `runs` for each `once` pass of the copy, whose own inputs are `copy`.
    pub fn schedule(&mut self, device: &Device, semantics: &Semantics<'_>, copy: &once::Inputs<'_>, runs: &mut [bool]) {
        let plan = &**self.prepared.plan();
        self.uniforms.update(device, plan, semantics, false);
        let inputs = once::Inputs { plan, allocation: &self.allocation, uniforms: &self.uniforms, ..*copy };
        let mut is_due = vec![true; plan.passes.len()];
        self.prepared.0.once.schedule(&inputs, &mut self.once_done, &mut is_due);
        let resting = plan.passes.iter().zip(is_due).filter(|(_, is_due)| !is_due);
        let resting: HashSet<_> = resting.flat_map(|(pass, _)| pass.fused.iter().chain([&pass.name])).collect();

        let saved = (0..plan.resources.len()).filter_map(|resource| self.allocation.memory(resource));
        let saved: HashSet<_> = saved.map(|memory| memory.id).collect();
        let is_inherited =
            |&resource: &usize| copy.allocation.memory(resource).is_some_and(|it| saved.contains(&it.id));
        let rewritten: HashSet<_> = copy.plan.passes.iter().filter(|pass| !pass.once).flat_map(writes).collect();
        for (pass, runs) in copy.plan.passes.iter().zip(runs).filter(|(pass, _)| pass.once) {
            let lasts = |&resource: &usize| copy.plan.resources[resource].residency != Residency::Transient;
            let is_seed = writes(pass).any(|resource| is_inherited(&resource) && rewritten.contains(&resource));
            let is_done = is_seed || writes(pass).filter(lasts).all(|resource| is_inherited(&resource));
            *runs = !is_done || !resting.contains(&pass.name) || self.forced.as_ref() == Some(&pass.name);
        }
    }
}

fn writes(pass: &PlanPass) -> impl Iterator<Item = usize> {
    pass.writes().chain(pass.before.iter().chain(&pass.after).map(|transfer| transfer.destination()))
}
