//! Fits a plan to the scene's size, and puts the scene's tables behind its resources.

use std::sync::Arc;

use crate::gpu::device::Device;
use crate::gpu::memory::allocation::Allocation;
use crate::gpu::memory::images::ImageCache;
use crate::gpu::scene::GpuScene;
use crate::gpu::scene::tables::RowCounts;
use crate::plan::{Input, Plan};
use crate::render::Residency;
use crate::source::Diagnostic;

pub(crate) struct Tables {
    /// The positions of the plan's resources that are tables.
    resources: Vec<usize>,
    /// The scene's counts, if some size in the plan follows them.
    counts: Option<RowCounts>,
}

impl Tables {
    pub fn new(plan: &Plan, scene: &GpuScene) -> Self {
        let resources = (0..plan.resources.len()).filter(|&it| plan.resources[it].residency == Residency::Scene);
        Self { resources: resources.collect(), counts: plan.follows_scene().then(|| scene.row_counts()) }
    }

    /// The plan, with the sizes that follow the scene set.
    pub fn sized(&self, plan: &Arc<Plan>) -> Arc<Plan> {
        self.counts.map_or_else(|| plan.clone(), |counts| Arc::new(plan.sized_for(|rows| counts.of(rows))))
    }

    /// Whether those sizes are still right for a scene.
    pub fn fit(&self, scene: &GpuScene) -> bool {
        self.counts.is_none_or(|counts| counts == scene.row_counts())
    }

    /// Brings the tables up to date for one frame, and gives the passes that bind one that now lives elsewhere.
    pub fn supply(
        &self,
        device: &Device,
        images: &ImageCache,
        scene: &mut GpuScene,
        allocation: &mut Allocation,
    ) -> Result<Vec<usize>, Diagnostic> {
        let (plan, mut readers) = (allocation.plan.clone(), Vec::new());
        scene.fill_tables(device, images, self.resources.iter().map(|&resource| &plan.resources[resource]))?;
        for &resource in &self.resources {
            let memory = scene.table(&plan.resources[resource].name);
            if memory.map(|memory| memory.id) != allocation.memory(resource).map(|memory| memory.id) {
                allocation.supply(device, resource, memory.cloned())?;
                let is_table = |input: &Input| matches!(input, Input::Resource(it) if it.resource == resource);
                readers.extend((0..plan.passes.len()).filter(|&pass| plan.passes[pass].binds(is_table)));
            }
        }
        Ok(readers)
    }
}
