//! Records the commands of a frame. It creates nothing and cannot fail.

use super::command::{Action, Command, Numbered};
use super::running::Running;
use super::timing::{Queries, TimedFrame};
use crate::gpu::device::Batches;
use crate::gpu::pipeline::{Pipeline, numbered};
use crate::gpu::scene::{Drawn, GpuScene, MeshPass};

/// WebGPU allows no more colour attachments than this.
const MOST_COLORS: usize = 8;

impl Running {
    pub fn encode(&self, batches: &mut Batches<'_>, scene: &GpuScene, mut timed: Option<&mut TimedFrame>) -> Drawn {
        let (plan, mut drawn) = (self.prepared.plan(), Drawn::default());
        self.transfers.encode(batches, "start", &plan.start, &self.allocation);
        let has_work =
            |&(index, command): &Numbered| self.runs[index] && !(command.only_draws && self.lists.is_empty(index));
        let mut commands = self.commands().filter(has_work).peekable();
        while let Some((index, command)) = commands.next() {
            drawn += match &mut timed {
                // Timestamps belong to wgpu's passes, so a timed frame gives each pass its own.
                Some(timed) => timed.pass(index, |queries| self.encode_pass(batches, (index, command), scene, queries)),
                None if commands.peek().is_some_and(|next| can_join(command, next.1)) => {
                    self.encode_joined(batches, (index, command), |last| {
                        commands.next_if(|next| can_join(last, next.1))
                    });
                    Drawn::default()
                }
                None => self.encode_pass(batches, (index, command), scene, None),
            };
        }
        self.transfers.encode(batches, "finish", &plan.finish, &self.allocation);
        drawn
    }

    /// Records consecutive dispatches in one wgpu pass, since most of wgpu's cost is for each pass and not for each
    /// dispatch.
    fn encode_joined<'a>(
        &self,
        batches: &mut Batches<'_>,
        first: Numbered<'a>,
        mut after: impl FnMut(&Command) -> Option<Numbered<'a>>,
    ) {
        self.transfer_before(batches, first);
        let (mut pass, mut last) = (batches.for_pass().begin_compute_pass(&Default::default()), first);
        for next in std::iter::successors(Some(first), |last| after(last.1)) {
            pass.push_debug_group(&next.1.label);
            dispatch(&mut pass, next.1);
            pass.pop_debug_group();
            last = next;
        }
        drop(pass);
        self.transfer_after(batches, last);
    }

    pub fn encode_pass(
        &self,
        batches: &mut Batches<'_>,
        numbered @ (_, command): Numbered<'_>,
        scene: &GpuScene,
        queries: Option<Queries<'_>>,
    ) -> Drawn {
        self.transfer_before(batches, numbered);
        let drawn = if command.is_compute() {
            let timestamp_writes = queries.map(Queries::for_compute);
            let descriptor = wgpu::ComputePassDescriptor { label: Some(&command.label), timestamp_writes };
            dispatch(&mut batches.for_pass().begin_compute_pass(&descriptor), command);
            Drawn::default()
        } else {
            self.lists.encode_visibility(batches, numbered.0);
            self.draw(&mut begin(batches.for_pass(), command, queries), numbered, scene)
        };
        self.transfer_after(batches, numbered);
        drawn
    }

    fn transfer_before(&self, batches: &mut Batches<'_>, (index, command): Numbered<'_>) {
        if command.transfers[0] {
            self.transfers.encode(
                batches,
                &command.label,
                &self.prepared.plan().passes[index].before,
                &self.allocation,
            );
        }
    }

    fn transfer_after(&self, batches: &mut Batches<'_>, (index, command): Numbered<'_>) {
        if command.transfers[1] {
            self.transfers.encode(batches, &command.label, &self.prepared.plan().passes[index].after, &self.allocation);
        }
    }

    fn draw(&self, pass: &mut wgpu::RenderPass<'_>, (index, command): Numbered<'_>, scene: &GpuScene) -> Drawn {
        if let Some(reference) = command.stencil_reference {
            pass.set_stencil_reference(reference);
        }
        if let Some(Pipeline::Raster(pipeline)) = &command.pipeline {
            pass.set_pipeline(pipeline);
        }
        numbered(Some(&command.groups)).for_each(|(number, group)| pass.set_bind_group(number, group, &[]));
        if let Some(indices) = &command.indices {
            pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
        }
        let is_indexed = command.indices.is_some();
        match &command.action {
            &Action::Draw { vertices, instances } if is_indexed => pass.draw_indexed(0..vertices, 0, 0..instances),
            Action::DrawIndirect(counts) if is_indexed => pass.draw_indexed_indirect(counts, 0),
            &Action::Draw { vertices, instances } => pass.draw(0..vertices, 0..instances),
            Action::DrawIndirect(counts) => pass.draw_indirect(counts, 0),
            _ => {
                let (prepared, groups) = (&self.prepared.0.passes[index], &self.groups[index]);
                let model = self.prepared.plan().passes[index].model;
                let scene = model.map_or(scene, |model| &self.models[model].scene);
                return self.lists.draw(
                    pass,
                    index,
                    &MeshPass {
                        pipelines: &prepared.pipelines,
                        needs: &prepared.needs,
                        groups,
                        scene,
                        mirrored_camera: self.mirrored[index],
                    },
                );
            }
        }
        Drawn::default()
    }
}

fn begin<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    command: &Command,
    queries: Option<Queries<'_>>,
) -> wgpu::RenderPass<'a> {
    let mut colors = [const { None }; MOST_COLORS];
    colors.iter_mut().zip(&command.colors).for_each(|(slot, color)| *slot = Some(color.attachment()));
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(&command.label),
        color_attachments: &colors[..command.colors.len().min(MOST_COLORS)],
        depth_stencil_attachment: command.depth.as_ref().map(|depth| depth.attachment()),
        timestamp_writes: queries.map(Queries::for_raster),
        ..Default::default()
    })
}

fn dispatch(pass: &mut wgpu::ComputePass<'_>, command: &Command) {
    if let Some(Pipeline::Compute(pipeline)) = &command.pipeline {
        pass.set_pipeline(pipeline);
    }
    numbered(Some(&command.groups)).for_each(|(number, group)| pass.set_bind_group(number, group, &[]));
    match &command.action {
        &Action::Dispatch([x, y, z]) => pass.dispatch_workgroups(x, y, z),
        Action::DispatchIndirect(counts) => pass.dispatch_workgroups_indirect(counts, 0),
        _ => {}
    }
}

pub(super) fn can_join(first: &Command, second: &Command) -> bool {
    first.is_compute() && second.is_compute() && !first.transfers[1] && !second.transfers[0]
}
