//! A renderer's state on its way to another device, where a changed copy of its plan draws one frame.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::Renderer;
use crate::gpu::handle::Gpu;
use crate::gpu::memory::allocation::Inherit;
use crate::gpu::memory::allocation::snapshot::AllocationSnapshot;
use crate::gpu::memory::saved::Route;
use crate::gpu::run::clock::Clock;
use crate::gpu::run::original::Original;
use crate::gpu::run::prepare::Prepared;
use crate::gpu::run::running::Running;
use crate::gpu::run::uniforms::UniformBuffer;
use crate::gpu::scene::snapshot::SceneSnapshot;
use crate::shader::Constant;
use crate::source::Diagnostics;

/// All that a frame starts from. It may go to another thread, and the renderer may go on.
pub(crate) struct Snapshot {
    gpu: Gpu,
    prepared: Prepared,
    size: [u32; 2],
    scene: SceneSnapshot,
    clock: Clock,
    parameters: BTreeMap<String, Constant>,
    same_parameters: bool,
    once_done: HashSet<u64>,
    /// The lasting resources, and the passes' own cameras. It is `None` after history has been reset.
    history: Option<(AllocationSnapshot, UniformBuffer)>,
}

impl Renderer {
    /// Whether a snapshot is of the frame that was drawn last, and not of the one after it.
    pub(crate) fn is_held(&self) -> bool {
        self.held.is_some()
    }

    /// What the held frame starts from, or else the next one. It submits copies, and does not wait for them.
    pub(crate) fn snapshot(&self) -> Result<Snapshot, Diagnostics> {
        let (device, running) = (&self.gpu.0.device, self.running()?);
        let plan = running.prepared.plan();
        let no_copies = HashMap::new();
        let (clock, once_done, copies) = match &self.held {
            Some(held) => (&held.clock, &held.once_done, &held.copies),
            None => (&self.clock, &self.once_done, &no_copies),
        };
        let history = (!self.forgets_history).then(|| {
            let mut cameras = UniformBuffer::new(device, plan, running.size);
            cameras.inherit_cameras(plan, &running.uniforms, plan);
            running.allocation.snapshot(device, copies).map(|memory| (memory, cameras))
        });
        Ok(Snapshot {
            gpu: self.gpu.clone(),
            prepared: running.prepared.clone(),
            size: running.size,
            scene: self.scene.snapshot(device)?,
            clock: clock.clone(),
            parameters: self.parameters.clone(),
            same_parameters: self.same_parameters,
            once_done: once_done.clone(),
            history: history.transpose()?,
        })
    }
}

impl Snapshot {
    /// A renderer on `gpu` in this state, whose next frame runs `prepared` at `size`. That frame runs the `once` passes
    /// that the snapshot's own plan would, those whose results are missing, and the one named `forced`.
    pub fn resume(
        &self,
        gpu: &Gpu,
        prepared: &Prepared,
        size: [u32; 2],
        forced: Option<&str>,
    ) -> Result<Renderer, Diagnostics> {
        let (device, plan) = (&gpu.0.device, self.prepared.plan());
        let route = Route { from: &self.gpu.0.device, to: device };
        let mut renderer = Renderer {
            scene: self.scene.restore(route)?,
            clock: self.clock.clone(),
            parameters: self.parameters.clone(),
            same_parameters: self.same_parameters,
            ..Renderer::new(gpu)
        };
        if size != self.size {
            renderer.clock.disturb();
        }
        let earlier = self.history.as_ref().map(|(memory, _)| memory.restore(route)).transpose()?;
        let inherit = earlier.as_ref().map_or(Inherit::Nothing, Inherit::Memory);
        let mut running = Running::new(device, prepared, size, &renderer.scene, inherit, &renderer.spare)?;
        if let (Some(allocation), Some((_, cameras))) = (earlier, &self.history) {
            let mut uniforms = UniformBuffer::new(device, plan, size);
            uniforms.inherit_cameras(plan, cameras, plan);
            running.uniforms.inherit_cameras(prepared.plan(), cameras, plan);
            let (once_done, forced) = (self.once_done.clone(), forced.map(str::to_owned));
            running.original =
                Some(Original { prepared: self.prepared.clone(), allocation, uniforms, once_done, forced });
        }
        renderer.scene.serve(&prepared.0.needs);
        renderer.running = Some(running);
        Ok(renderer)
    }
}
