//! Works out from a plan whether its picture changes when nothing else does.
//!
//! A shader does not show whether its feedback converges, so that is judged by who wrote it. The built-in
//! effects all converge. An author's own passes are taken to run for ever, as the Game of Life and a
//! path tracer should. The one exception is history in a jittered plan, which is taken to be temporal
//! anti-aliasing.

use std::collections::BTreeSet;

use crate::plan::scene::SceneTable;
use crate::plan::{Input, Plan, PlanPass, PlanResource, ResourceKind};
use crate::render::{BufferCount, LoadOp, Residency, SceneRows};
use crate::shader::wgsl::BindingKind;
use crate::shader::{Formula, Semantic};

/// If each frame replaces a tenth of the picture, this many leave under a hundredth of the old one.
const CONVERGING_FRAMES: u32 = 48;
/// This is long enough for automatic exposure to adapt.
const ADAPTING_SECONDS: f32 = 4.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Pace {
    /// The picture depends on the clock.
    pub follows_time: bool,
    /// Each frame carries the last one further, with no end.
    pub evolves: bool,
    /// It evolves in resources of its own, so a frame of another size would leave its mark on them.
    pub has_state: bool,
    /// Some of those resources follow the viewport, so another size would empty them.
    pub has_sized_state: bool,
    /// The author's passes read `stillFrames`.
    pub counts_still_frames: bool,
    pub follows_camera: bool,
    /// How many frames have to follow the one that shows a change.
    pub settling_frames: u32,
    /// For how long frames have to follow the one that shows a change.
    pub settling_seconds: f32,
}

impl Pace {
    /// The pace of some plans that are drawn together.
    pub fn of<'a>(plans: impl Iterator<Item = &'a Plan>) -> Self {
        let mut pace = Self::default();
        plans.for_each(|plan| pace.add_plan(plan));
        pace
    }

    /// Whether it accumulates a picture that starts again when the camera moves, as a path tracer does.
    pub fn restarts_with_camera(&self) -> bool {
        self.counts_still_frames && self.follows_camera
    }

    fn add_plan(&mut self, plan: &Plan) {
        plan.passes.iter().for_each(|pass| self.add_pass(plan, pass));
        if let Some(jitter) = &plan.jitter {
            self.add(&jitter.semantics().collect(), true, true);
        }
        self.settle(plan.converges - 1);
        // History that is only captured still needs a frame to fill it.
        if plan.resources.iter().any(|resource| resource.residency == Residency::History) {
            self.settle(1);
        }
        // The objects' previous matrices catch up in the frame after a move.
        if plan.resources.iter().any(|it| SceneTable::of(it) == Some(SceneTable::Rows(SceneRows::Objects))) {
            self.settle(1);
        }
    }

    fn add_pass(&mut self, plan: &Plan, pass: &PlanPass) {
        let is_builtin = pass.origin.as_ref().is_some_and(|origin| origin.file.name.starts_with("@jess/"));
        // The built-in path tracer is paced as an author's would be.
        let is_builtin = is_builtin && (plan.jitter.is_some() || plan.converges <= CONVERGING_FRAMES);
        let accumulates = is_builtin || plan.jitter.is_some();
        self.add(&semantics(pass), is_builtin, accumulates);
        for resource in bound(pass).map(|(resource, _)| &plan.resources[resource]) {
            if resource.residency == Residency::History {
                self.feed_back_through(resource, accumulates);
            }
        }
        for resource in continued(pass).map(|resource| &plan.resources[resource]) {
            if resource.residency == Residency::Persistent && !pass.once {
                self.feed_back_through(resource, is_builtin);
            }
        }
    }

    fn feed_back_through(&mut self, resource: &PlanResource, converges: bool) {
        self.feed_back(converges);
        if !converges {
            self.has_state = true;
            self.has_sized_state |= follows_viewport(resource);
        }
    }

    /// Takes account of what a program reads. `converges` says whether feedback through time comes to rest, and
    /// `accumulates` says the same of feedback through the frame's index.
    fn add(&mut self, semantics: &BTreeSet<Semantic>, converges: bool, accumulates: bool) {
        for semantic in semantics {
            match semantic {
                Semantic::Time => self.follows_time = true,
                Semantic::View | Semantic::ViewProjection | Semantic::InverseView | Semantic::CameraPosition => {
                    self.follows_camera = true
                }
                Semantic::DeltaTime if converges => self.settling_seconds = ADAPTING_SECONDS,
                Semantic::DeltaTime => self.feed_back(converges),
                Semantic::StillFrames => {
                    self.counts_still_frames |= !converges;
                    self.feed_back(converges);
                }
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

fn follows_viewport(resource: &PlanResource) -> bool {
    let size = match &resource.kind {
        ResourceKind::Target { description, .. } => description.size,
        ResourceKind::Buffer { description, .. } => match description.count {
            BufferCount::PerTexel { target, .. } => target.size,
            BufferCount::Fixed(_) | BufferCount::PerRow { .. } => return false,
        },
    };
    size.follows_viewport()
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
