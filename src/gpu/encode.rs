//! Records the commands of a frame. It creates nothing and cannot fail.

use super::memory::{Memory, Target};
use super::pipelines::Pipeline;
use super::running::Running;
use super::scene::{Drawn, GpuScene, MeshPass};
use super::timing::{Queries, TimedFrame};
use crate::technique::{ColorTarget, Geometry, PlanPass, Raster, Threads, Work};

/// WebGPU allows no more colour attachments than this.
const MOST_COLORS: usize = 8;

impl Running {
    pub fn encode(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &GpuScene,
        mut timed: Option<&mut TimedFrame>,
    ) -> Drawn {
        let (plan, mut drawn) = (self.prepared.plan(), Drawn::default());
        self.transfers.encode(encoder, "start", &plan.start, &self.allocation);
        let passes: Vec<_> = (0..plan.passes.len()).filter(|&pass| self.runs[pass]).collect();
        // Timestamps belong to wgpu's passes, so a timed frame gives each pass its own.
        let joins = timed.is_none();
        for run in passes.chunk_by(|&a, &b| joins && can_join(&plan.passes[a], &plan.passes[b])) {
            match (run, &mut timed) {
                (&[pass], Some(timed)) => {
                    drawn += timed.pass(pass, |queries| self.encode_pass(encoder, pass, scene, queries))
                }
                (&[pass], None) => drawn += self.encode_pass(encoder, pass, scene, None),
                _ => self.encode_joined(encoder, run),
            }
        }
        self.transfers.encode(encoder, "finish", &plan.finish, &self.allocation);
        drawn
    }

    /// Most of wgpu's cost is for each of its passes, and one of those can hold many dispatches.
    fn encode_joined(&self, encoder: &mut wgpu::CommandEncoder, run: &[usize]) {
        let passes = &self.prepared.plan().passes;
        let (first, last) = (&passes[run[0]], &passes[run[run.len() - 1]]);
        self.transfers.encode(encoder, &first.name, &first.before, &self.allocation);
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for &index in run {
            pass.push_debug_group(&passes[index].name);
            self.dispatch(&mut pass, index);
            pass.pop_debug_group();
        }
        drop(pass);
        self.transfers.encode(encoder, &last.name, &last.after, &self.allocation);
    }

    pub fn encode_pass(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        index: usize,
        scene: &GpuScene,
        queries: Option<Queries<'_>>,
    ) -> Drawn {
        let pass = &self.prepared.plan().passes[index];
        self.transfers.encode(encoder, &pass.name, &pass.before, &self.allocation);
        let drawn = match &pass.work {
            Work::Raster(raster) => {
                self.draw(&mut self.begin(encoder, &pass.name, raster, queries), index, raster, scene)
            }
            Work::Compute(_) => {
                let timestamp_writes = queries.map(Queries::for_compute);
                let descriptor = wgpu::ComputePassDescriptor { label: Some(&pass.name), timestamp_writes };
                self.dispatch(&mut encoder.begin_compute_pass(&descriptor), index);
                Drawn::default()
            }
        };
        self.transfers.encode(encoder, &pass.name, &pass.after, &self.allocation);
        drawn
    }

    fn begin<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        label: &str,
        raster: &Raster,
        queries: Option<Queries<'_>>,
    ) -> wgpu::RenderPass<'a> {
        let color = |color: &ColorTarget| {
            let attachment =
                self.target(color.target.resource)?.color_attachment(color.target.part, color.load, color.store);
            let resolve_target =
                color.resolve.and_then(|into| Some(self.target(into.resource)?.attachment(into.part).0));
            Some(wgpu::RenderPassColorAttachment { resolve_target, ..attachment })
        };
        let colors: [_; MOST_COLORS] = std::array::from_fn(|index| raster.colors.get(index).and_then(color));
        let depth =
            raster.depth.and_then(|it| Some(self.target(it.target.resource)?.depth_attachment(it.target.part, it.ops)));
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(label),
            color_attachments: &colors[..raster.colors.len().min(MOST_COLORS)],
            depth_stencil_attachment: depth,
            timestamp_writes: queries.map(Queries::for_raster),
            ..Default::default()
        })
    }

    fn draw(&self, pass: &mut wgpu::RenderPass<'_>, index: usize, raster: &Raster, scene: &GpuScene) -> Drawn {
        let (prepared, groups) = (&self.prepared.0.passes[index], &self.groups[index]);
        if let Some(stencil) = raster.state.stencil {
            pass.set_stencil_reference(stencil.reference.into());
        }
        if let Geometry::Mesh { .. } = raster.geometry {
            return self.lists.draw(pass, index, &MeshPass { prepared, groups, scene });
        }
        if let Some(Pipeline::Raster(pipeline)) = prepared.pipelines[0].get() {
            pass.set_pipeline(pipeline);
        }
        for (number, group) in numbered(groups.first()) {
            pass.set_bind_group(number, group, &[]);
        }
        match raster.geometry {
            Geometry::Procedural { vertices, instances, .. } => pass.draw(0..vertices, 0..instances),
            Geometry::Indirect { buffer, .. } => {
                self.buffer(buffer).into_iter().for_each(|it| pass.draw_indirect(it, 0))
            }
            _ => pass.draw(0..3, 0..1),
        }
        Drawn::default()
    }

    fn dispatch(&self, pass: &mut wgpu::ComputePass<'_>, index: usize) {
        if let Some(Pipeline::Compute(pipeline)) = self.prepared.0.passes[index].pipelines[0].get() {
            pass.set_pipeline(pipeline);
        }
        for (number, group) in numbered(self.groups[index].first()) {
            pass.set_bind_group(number, group, &[]);
        }
        let planned = &self.prepared.plan().passes[index];
        if let Work::Compute(Threads::Indirect(buffer)) = planned.work {
            self.buffer(buffer).into_iter().for_each(|buffer| pass.dispatch_workgroups_indirect(buffer, 0));
        } else if let Some([x, y, z]) = planned.workgroups(self.size) {
            pass.dispatch_workgroups(x, y, z);
        }
    }

    pub fn target(&self, resource: usize) -> Option<&Target> {
        self.allocation.memory(resource).and_then(Memory::target)
    }

    pub fn buffer(&self, resource: usize) -> Option<&wgpu::Buffer> {
        self.allocation.memory(resource).and_then(Memory::buffer)
    }
}

fn can_join(first: &PlanPass, second: &PlanPass) -> bool {
    matches!((&first.work, &second.work), (Work::Compute(_), Work::Compute(_)))
        && first.after.is_empty()
        && second.before.is_empty()
}

/// The groups that a shader has, with their numbers.
pub(super) fn numbered(groups: Option<&super::bind::Groups>) -> impl Iterator<Item = (u32, &wgpu::BindGroup)> {
    (0..).zip(groups.into_iter().flatten()).filter_map(|(number, group)| Some((number, group.as_ref()?)))
}
