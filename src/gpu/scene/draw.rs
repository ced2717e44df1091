//! Records the draws of a mesh pass, changing only the state that differs from one to the next.

use std::sync::OnceLock;

use super::lists::{Draw, DrawList};
use super::{DrawLists, GpuScene, ShaderNeeds};
use crate::gpu::pipeline::{Groups, Pipeline, numbered};
use crate::shader::wgsl::BindGroup;

/// What mesh passes drew, summed over the passes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Drawn {
    /// Draw calls.
    pub draws: u64,
    /// Objects that were not culled.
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
    /// Positions of the layout and the material, if the shader reads one.
    material: Option<(usize, usize)>,
    mesh: usize,
}

impl DrawLists {
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, index: usize, with: &MeshPass<'_>) -> Drawn {
        let mut drawn = Drawn::default();
        let (Some(list), Some(indices)) = (self.of_pass(index), with.scene.streams.index_buffer()) else {
            return drawn;
        };
        pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
        let mut last = None;
        // Where the shader reads no material, even batches that differ in theirs draw as one.
        for run in list.draws.chunk_by(|a, b| a.instances.end == b.instances.start && with.state(a) == with.state(b)) {
            let (state, instances) = (with.state(&run[0]), run[0].instances.start..run[run.len() - 1].instances.end);
            with.change(pass, list, last.replace(state), state);
            let place = &with.scene.streams.places[state.mesh];
            drawn += Drawn { draws: 1, objects: instances.len() as u64 };
            pass.draw_indexed(
                place.indices.start as u32..place.indices.end as u32,
                place.vertices.start as i32,
                instances,
            );
        }
        drawn
    }
}

impl MeshPass<'_> {
    fn state(&self, draw: &Draw) -> State {
        let batch = &self.scene.order.batches[draw.batch];
        let shader = batch.variant.shader();
        let material = self.needs[shader].material.map(|layout| (layout, batch.material));
        State { shader, pipeline: batch.variant.seen_through(self.mirrored_camera).index(), material, mesh: batch.mesh }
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
            let instances = list.instances.as_ref().filter(|_| needs.reads_objects);
            (0..)
                .zip(streams.chain(instances))
                .for_each(|(slot, buffer)| pass.set_vertex_buffer(slot, buffer.slice(..)));
        }
        if let Some((layout, material)) = to.material.filter(|_| from.and_then(|from| from.material) != to.material) {
            pass.set_bind_group(BindGroup::Material.number(), self.scene.groups[layout].get(material), &[]);
        }
    }
}
