//! Works out from a plan whether its picture changes when nothing else does.
//!
//! A shader does not show whether its feedback converges, so that is judged by who wrote it. The built-in
//! effects all converge. An author's own passes are taken to run for ever, as the Game of Life and a
//! path tracer should. The one exception is history in a jittered plan, which is taken to be temporal
//! anti-aliasing.

use std::collections::BTreeSet;

use crate::plan::{Input, Plan, PlanPass};
use crate::render::{LoadOp, Residency};
use crate::shader::wgsl::BindingKind;
use crate::shader::{Formula, Semantic};

/// If each frame replaces a tenth of the picture, this many leave under a hundredth of the old one.
const CONVERGING_FRAMES: u32 = 48;
/// This is long enough for automatic exposure to adapt.
const ADAPTING_SECONDS: f32 = 4.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Pace {
    /// The picture depends on the clock.
    pub follows_time: bool,
    pub follows_mouse: bool,
    /// Each frame carries the last one further, with no end.
    pub evolves: bool,
    /// How many frames have to follow the one that shows a change.
    pub settling_frames: u32,
    /// For how long frames have to follow the one that shows a change.
    pub settling_seconds: f32,
}

impl Pace {
    pub fn of(plan: &Plan) -> Self {
        let mut pace = Self::default();
        plan.passes.iter().for_each(|pass| pace.add_pass(plan, pass));
        if let Some(jitter) = &plan.jitter {
            pace.add(&jitter.semantics().collect(), true, true);
        }
        // History that is only captured still needs a frame to fill it.
        if plan.resources.iter().any(|resource| resource.residency == Residency::History) {
            pace.settle(1);
        }
        pace
    }

    fn add_pass(&mut self, plan: &Plan, pass: &PlanPass) {
        let is_builtin = pass.origin.as_ref().is_some_and(|origin| origin.file.name.starts_with("@jess/"));
        let accumulates = is_builtin || plan.jitter.is_some();
        self.add(&semantics(pass), is_builtin, accumulates);
        let is = |residency, resource: usize| plan.resources[resource].residency == residency;
        if bound(pass).any(|(resource, _)| is(Residency::History, resource)) {
            self.feed_back(accumulates);
        }
        if !pass.once && continued(pass).any(|resource| is(Residency::Persistent, resource)) {
            self.feed_back(is_builtin);
        }
    }

    /// Takes account of what a program reads. `converges` says whether feedback through time comes to rest, and
    /// `accumulates` says the same of feedback through the frame's index.
    fn add(&mut self, semantics: &BTreeSet<Semantic>, converges: bool, accumulates: bool) {
        for semantic in semantics {
            match semantic {
                Semantic::Time => self.follows_time = true,
                Semantic::Mouse => self.follows_mouse = true,
                Semantic::DeltaTime if converges => self.settling_seconds = ADAPTING_SECONDS,
                Semantic::DeltaTime | Semantic::StillFrames => self.feed_back(converges),
                Semantic::FrameIndex => self.feed_back(accumulates),
                Semantic::PreviousModel | Semantic::PreviousViewProjection => self.settle(1),
                _ => {}
            }
        }
    }

    fn feed_back(&mut self, converges: bool) {
        if converges { self.settle(CONVERGING_FRAMES) } else { self.evolves = true }
    }

    fn settle(&mut self, frames: u32) {
        self.settling_frames = self.settling_frames.max(frames);
    }
}

fn semantics(pass: &PlanPass) -> BTreeSet<Semantic> {
    let members = pass.shader.module.bindings.iter().flat_map(|binding| match &binding.kind {
        BindingKind::Uniforms(block) => &block.members[..],
        _ => &[],
    });
    let camera = pass.camera.as_ref();
    let formulas = camera.into_iter().flat_map(|camera| [&camera.view, &camera.projection]);
    members.filter_map(|member| member.semantic).chain(formulas.flat_map(Formula::semantics)).collect()
}

/// The resources that a pass's program binds, and whether it stores to each.
fn bound(pass: &PlanPass) -> impl Iterator<Item = (usize, bool)> {
    pass.shader.inputs.iter().zip(&pass.shader.module.bindings).filter_map(|(input, binding)| {
        let stores =
            matches!(binding.kind, BindingKind::StorageTexture { .. } | BindingKind::Buffer { writes: true, .. });
        if let Input::Resource(bound) = input { Some((bound.resource, stores)) } else { None }
    })
}

/// The resources whose old contents a pass keeps, and writes on top of.
fn continued(pass: &PlanPass) -> impl Iterator<Item = usize> {
    let loaded = pass.colors.iter().filter(|color| color.load == Some(LoadOp::Load)).map(|color| color.target.resource);
    bound(pass).filter_map(|(resource, stores)| stores.then_some(resource)).chain(loaded)
}
