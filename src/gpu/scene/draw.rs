//! Records the draws of a mesh pass, changing only the state that differs from one to the next.

use std::sync::OnceLock;

use super::commands::Span;
use super::lists::DrawList;
use super::{DrawLists, GpuScene, ShaderNeeds};
use crate::gpu::pipeline::{Groups, Pipeline, numbered};
use crate::shader::wgsl::BindGroup;

/// What mesh passes drew, summed over the passes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Drawn {
    /// Draw calls. One may cover many meshes.
    pub draws: u64,
    /// Objects that were not culled, counting those that a buffer of visibility then hid.
    pub objects: u64,
}

impl std::ops::AddAssign for Drawn {
    fn add_assign(&mut self, other: Self) {
        self.draws += other.draws;
        self.objects += other.objects;
    }
}

/// What a mesh pass draws with.
pub(in crate::gpu) struct MeshPass<'a> {
    /// By the variant's index.
    pub pipelines: &'a [OnceLock<Pipeline>],
    /// For each of its two shaders, what that reads of the scene, and its groups.
    pub needs: &'a [ShaderNeeds],
    pub groups: &'a [Groups],
    pub scene: &'a GpuScene,
    pub mirrored_camera: bool,
}

/// All that a draw needs set.
#[derive(Clone, Copy, PartialEq)]
struct State {
    shader: usize,
    pipeline: usize,
    /// Positions of the layout and the group, if the shader reads a material.
    material: Option<(usize, usize)>,
}

impl DrawLists {
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, index: usize, with: &MeshPass<'_>) -> Drawn {
        let mut drawn = Drawn::default();
        let (Some(list), Some(indices)) = (self.of_pass(index), with.scene.streams.index_buffer()) else {
            return drawn;
        };
        pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
        let mut last = None;
        // Where the shader reads no texture, even spans that differ in theirs draw as one.
        for run in list.commands.spans.chunk_by(|a, b| with.state(a) == with.state(b)) {
            let (state, commands) = (with.state(&run[0]), run[0].commands.start..run[run.len() - 1].commands.end);
            with.change(pass, list, last.replace(state), state);
            let draws = match list.visibility.as_ref().and_then(|visibility| visibility.kept()) {
                Some((kept, instances)) => {
                    let slot = with.needs[state.shader].instance_slot();
                    list.commands.draw_kept(pass, commands, kept, slot.map(|slot| (slot, instances)))
                }
                None => list.commands.draw(pass, commands),
            };
            drawn += Drawn { draws: draws as u64, objects: run.iter().map(|span| span.objects).sum() };
        }
        drawn
    }
}

impl MeshPass<'_> {
    fn state(&self, span: &Span) -> State {
        let batch = &self.scene.order.batches[span.batch];
        let shader = batch.variant.shader();
        let material = self.needs[shader].material.map(|layout| (layout, self.scene.groups[layout].position(batch)));
        State { shader, pipeline: batch.variant.seen_through(self.mirrored_camera).index(), material }
    }

    fn change(&self, pass: &mut wgpu::RenderPass<'_>, list: &DrawList, from: Option<State>, to: State) {
        if from.map(|from| from.pipeline) != Some(to.pipeline)
            && let Some(Pipeline::Raster(pipeline)) = self.pipelines[to.pipeline].get()
        {
            pass.set_pipeline(pipeline);
        }
        if from.map(|from| from.shader) != Some(to.shader) {
            numbered(self.groups.get(to.shader)).for_each(|(number, group)| pass.set_bind_group(number, group, &[]));
            let needs = &self.needs[to.shader];
            let streams = needs.streams.iter().filter_map(|&stream| self.scene.streams.vertex_buffer(stream));
            let instances = needs.instance_slot().zip(list.instances.as_ref());
            (0..)
                .zip(streams)
                .chain(instances)
                .for_each(|(slot, buffer)| pass.set_vertex_buffer(slot, buffer.slice(..)));
        }
        if let Some((layout, group)) = to.material.filter(|_| from.and_then(|from| from.material) != to.material) {
            pass.set_bind_group(BindGroup::Material.number(), self.scene.groups[layout].get(group), &[]);
        }
    }
}
