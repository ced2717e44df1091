//! Decides which `once` passes a frame has to run.
//!
//! A pass's *signature* hashes all that its result depends on: its program and state, its uniforms,
//! and the *stamps* of what it reads, where a stamp hashes the signatures of the writers so far.
//! A `once` pass runs when its signature was not among last frame's. Signatures hold no positions
//! in the plan, so they carry across a reload.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::models::PreparedModel;
use super::uniforms::UniformBuffer;
use crate::gpu::device::unique;
use crate::gpu::memory::allocation::Allocation;
use crate::gpu::memory::images::GpuImage;
use crate::gpu::pipeline::{AttributeSource, StreamKey};
use crate::plan::{Input, Plan, PlanPass, ResourceKind, Transfer};
use crate::render::{LoadOp, Residency};
use crate::shader::wgsl::BindingKind;

/// The `once` passes of a plan, with the work that they depend on, in order.
#[derive(Default)]
pub(crate) struct OncePasses {
    steps: Vec<Step>,
    /// The lasting resources that every frame writes anew.
    changing: Vec<usize>,
}

#[derive(Default)]
struct Step {
    /// `None` for the transfers that start a frame.
    pass: Option<usize>,
    once: bool,
    draws_scene: bool,
    /// Whether it reads where the scene was in the frame before.
    reads_motion: bool,
    /// A hash of what is the same in every frame.
    content: u64,
    reads: Vec<usize>,
    writes: Vec<usize>,
    /// Those of its writes that build on what was there.
    continues: Vec<usize>,
}

/// What a frame's signatures depend on.
pub(crate) struct Inputs<'a> {
    pub plan: &'a Plan,
    pub allocation: &'a Allocation,
    pub uniforms: &'a UniformBuffer,
    pub viewport: [u32; 2],
    pub scene_revision: u64,
    /// The revision that the frame before drew, or this one's if there was none.
    pub previous_scene_revision: u64,
}

impl OncePasses {
    pub fn new(plan: &Plan, images: &[Arc<GpuImage>], models: &[PreparedModel]) -> Self {
        if !plan.passes.iter().any(|pass| pass.once) {
            return Self::default();
        }
        let passes =
            plan.passes.iter().enumerate().map(|(index, pass)| Step::of_pass(plan, index, pass, images, models));
        let mut steps: Vec<_> = std::iter::once(Step::of_transfers(plan, &plan.start)).chain(passes).collect();
        let finish = Step::of_transfers(plan, &plan.finish);
        let (mut once_writers, mut is_rewritten) = (vec![0; plan.resources.len()], vec![false; plan.resources.len()]);
        for step in steps.iter().chain([&finish]) {
            for &resource in &step.writes {
                once_writers[resource] += usize::from(step.once);
                is_rewritten[resource] |= !step.once;
            }
        }
        // An edit that takes one of a resource's writers away leaves that writer's work in it, so the others run again.
        for step in steps.iter_mut().filter(|step| step.once) {
            let company: Vec<_> =
                step.writes.iter().map(|&resource| (once_writers[resource], is_rewritten[resource])).collect();
            step.mix(company);
        }
        let lasts = |resource: usize| plan.resources[resource].residency != Residency::Transient;
        let changing =
            (0..plan.resources.len()).filter(|&resource| is_rewritten[resource] && lasts(resource)).collect();
        keep_relevant(&mut steps, plan.resources.len());
        Self { steps, changing }
    }

    /// Sets `runs` for each `once` pass. `done` holds last frame's signatures, and takes this one's.
    pub fn schedule(&self, inputs: &Inputs<'_>, done: &mut HashSet<u64>, runs: &mut [bool]) {
        let signatures = self.signatures(inputs);
        let mut is_stale = false;
        for (step, signature) in self.steps.iter().zip(&signatures) {
            if let (true, Some(pass)) = (step.once, step.pass) {
                runs[pass] = !done.contains(signature);
                is_stale |= runs[pass];
            }
        }
        if is_stale {
            while self.spread(runs) {}
        }
        done.clear();
        done.extend(self.steps.iter().zip(signatures).filter(|(step, _)| step.once).map(|(_, signature)| signature));
    }

    fn signatures(&self, inputs: &Inputs<'_>) -> Vec<u64> {
        if self.steps.is_empty() {
            return Vec::new();
        }
        let resources = 0..inputs.plan.resources.len();
        let mut stamps: Vec<_> = resources.map(|resource| inputs.first_stamp(resource)).collect();
        self.changing.iter().for_each(|&resource| stamps[resource] = unique());
        // The same as the stamps, but of the `once` passes alone. A seed must not follow the simulation that it seeds.
        let mut baked = vec![0u64; stamps.len()];
        let mut signatures = Vec::with_capacity(self.steps.len());
        for step in &self.steps {
            let mut hasher = DefaultHasher::new();
            inputs.hash_own_inputs(step, &mut hasher);
            step.reads.iter().for_each(|&resource| hasher.write_u64(stamps[resource]));
            if step.once {
                step.writes.iter().for_each(|&resource| hasher.write_u64(baked[resource]));
            } else {
                step.continues.iter().for_each(|&resource| hasher.write_u64(stamps[resource]));
            }
            let signature = hasher.finish();
            for &resource in &step.writes {
                stamps[resource] = stamps[resource].rotate_left(7) ^ signature;
                if step.once {
                    baked[resource] = baked[resource].rotate_left(7) ^ signature;
                }
            }
            signatures.push(signature);
        }
        signatures
    }

    /// Only a resource's last version persists. So if a pass that runs reads or continues an earlier version, every
    /// `once` pass that writes that resource has to run too. This marks those passes, and says whether it marked any.
    pub fn spread(&self, runs: &mut [bool]) -> bool {
        let once = || self.steps.iter().filter(|step| step.once).filter_map(|step| Some((step, step.pass?)));
        let (mut rewritten, mut read) = (HashSet::<usize>::new(), HashSet::<usize>::new());
        for (step, pass) in once() {
            if runs[pass] {
                read.extend(&step.reads);
            }
            rewritten.extend(step.writes.iter().filter(|resource| runs[pass] || read.contains(resource)));
        }
        let touched = once().filter(|(step, _)| step.writes.iter().any(|resource| rewritten.contains(resource)));
        let added: Vec<_> = touched.map(|(_, pass)| pass).filter(|&pass| !runs[pass]).collect();
        added.iter().for_each(|&pass| runs[pass] = true);
        !added.is_empty()
    }
}

impl Inputs<'_> {
    /// What a resource holds before the frame's first pass.
    fn first_stamp(&self, resource: usize) -> u64 {
        match self.plan.resources[resource].residency {
            // The objects' table also has the matrices of the frame before.
            Residency::Scene => self.scene_revision ^ self.previous_scene_revision.rotate_left(32),
            // Nothing says whether a caller's texture has changed, so it counts as changed.
            _ if self.allocation.is_supplied(resource) => unique(),
            Residency::Transient => 0,
            // Other data or another clear value gets other memory.
            _ => self.allocation.memory(resource).map_or(0, |memory| memory.id),
        }
    }

    /// Hashes all that a step depends on, apart from the contents of resources.
    fn hash_own_inputs(&self, step: &Step, hasher: &mut DefaultHasher) {
        step.content.hash(hasher);
        step.draws_scene.then_some(self.scene_revision).hash(hasher);
        step.reads_motion.then_some(self.previous_scene_revision).hash(hasher);
        step.pass.into_iter().flat_map(|pass| self.uniforms.contents(pass)).for_each(|block| hasher.write(block));
        for &resource in &step.writes {
            let planned = &self.plan.resources[resource];
            match (planned.residency, &planned.kind) {
                (Residency::Transient, ResourceKind::Target { description, .. }) => {
                    (description, description.extent(self.viewport, 0)).hash(hasher)
                }
                (Residency::Transient, ResourceKind::Buffer { description, .. }) => {
                    description.bytes(self.viewport).hash(hasher)
                }
                _ => self.allocation.memory(resource).map(|memory| memory.id).hash(hasher),
            }
        }
    }
}

/// Drops the steps that no `once` pass depends on.
fn keep_relevant(steps: &mut Vec<Step>, resources: usize) {
    let mut is_needed = vec![false; resources];
    steps.reverse();
    steps.retain(|step| {
        let is_relevant = step.once || step.writes.iter().any(|&resource| is_needed[resource]);
        if is_relevant {
            step.reads.iter().chain(&step.continues).for_each(|&resource| is_needed[resource] = true);
        }
        is_relevant
    });
    steps.reverse();
}

impl Step {
    fn of_transfers(plan: &Plan, transfers: &[Transfer]) -> Self {
        let mut step = Self::default();
        step.add_transfers(plan, transfers);
        step
    }

    fn of_pass(plan: &Plan, index: usize, pass: &PlanPass, images: &[Arc<GpuImage>], models: &[PreparedModel]) -> Self {
        let mut step = Self { pass: Some(index), once: pass.once, ..Self::of_transfers(plan, &pass.before) };
        for shader in pass.shaders() {
            step.mix(&shader.module.source);
            for (binding, input) in shader.bindings() {
                step.add_input(&binding.kind, input, images);
            }
        }
        step.add_work(pass);
        // The plan that ran last is alive while this one is made, so a new model never has the address of its model.
        step.mix(pass.model.map(|model| Arc::as_ptr(&models[model].source)));
        step.add_transfers(plan, &pass.after);
        step
    }

    fn add_input(&mut self, kind: &BindingKind, input: &Input, images: &[Arc<GpuImage>]) {
        match input {
            Input::Resource(it) => {
                if kind.is_stored_to() {
                    self.writes.push(it.resource);
                    self.continues.push(it.resource);
                } else {
                    self.reads.push(it.resource);
                }
                self.mix(it.part);
            }
            Input::Image(image) => self.mix(images[*image].id),
            other => self.mix(other),
        }
    }

    fn add_work(&mut self, pass: &PlanPass) {
        let module = &pass.shader.module;
        self.draws_scene = pass.work.draw_set().is_some() && pass.model.is_none();
        let reads_previous_position =
            module.attributes.iter().any(|input| StreamKey::of(input).source == AttributeSource::PreviousPosition);
        self.reads_motion = self.draws_scene && (module.reads_previous_model || reads_previous_position);
        self.reads.extend(pass.counts.into_iter().chain(pass.indices));
        self.mix((pass.work, pass.state, &pass.filter, pass.instances));
        for attached in pass.attachments() {
            if attached.load.is_some() { &mut self.writes } else { &mut self.reads }.push(attached.target.resource);
            self.continues.extend((attached.load == Some(LoadOp::Load)).then_some(attached.target.resource));
            self.writes.extend(attached.resolve.map(|resolved| resolved.resource));
            self.mix((attached.target.part, attached.load, attached.blend, attached.write_mask));
        }
    }

    fn add_transfers(&mut self, plan: &Plan, transfers: &[Transfer]) {
        for transfer in transfers {
            match *transfer {
                Transfer::Clear { target, value } => {
                    self.writes.push(target.resource);
                    self.mix((target.part, value));
                }
                Transfer::Fill { buffer } => {
                    self.writes.push(buffer);
                    if let ResourceKind::Buffer { data, .. } = &plan.resources[buffer].kind {
                        self.mix(data);
                    }
                }
                Transfer::Copy { from, to, part } => {
                    self.reads.extend(Some(from).filter(|from| !self.writes.contains(from)));
                    self.writes.push(to);
                    self.mix(part);
                }
            }
        }
    }

    fn mix(&mut self, value: impl Hash) {
        let mut hasher = DefaultHasher::new();
        (self.content, value).hash(&mut hasher);
        self.content = hasher.finish();
    }
}
