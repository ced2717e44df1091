//! A list's draws as indirect commands, so that one call can draw any number of meshes.

use std::ops::Range;

use wgpu::util::DrawIndexedIndirectArgs as Command;
use wgpu::{BufferUsages, Features};

use super::GpuScene;
use super::growing::fit;
use crate::gpu::device::{Device, Platform};

/// Up to this many commands cost less to draw one by one than to upload.
const FEW: usize = 16;
/// The most commands that every device takes in one call.
const MOST_IN_A_CALL: usize = 65535;
/// The most objects in a command that a buffer of visibility thins out. One thread goes through them all.
const MOST_TO_SIFT: usize = 64;
/// The bytes ahead of the first command. `visibility.wgsl` has the layout.
const HEADER: usize = 8;

/// Some objects of one batch.
pub(super) struct Draw {
    pub batch: usize,
    pub instances: Range<u32>,
}

/// Consecutive commands that need the same pipeline and the same bind groups.
pub(super) struct Span {
    /// The first of their batches.
    pub batch: usize,
    pub commands: Range<usize>,
    pub objects: u64,
}

/// How a device draws from a buffer of commands.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Method {
    /// Many in a call, with their number in a buffer too. wgpu then does no work for each.
    Counted,
    /// Many in a call. wgpu prepares a check of each, but that is still far quicker than a draw.
    Many,
    /// One in a call, since a command has to start at instance 0.
    #[default]
    Single,
}

impl Method {
    fn of(features: Features, platform: Platform) -> Self {
        // DX12 starts `vertex_index` and `instance_index` at 0 in every draw. wgpu corrects them as it checks a command,
        // and it checks none that is counted.
        let can_count = !matches!(platform, Platform::Dx12 { .. });
        if !features.contains(Features::INDIRECT_FIRST_INSTANCE) {
            Self::Single
        } else if can_count && features.contains(Features::MULTI_DRAW_INDIRECT_COUNT) {
            Self::Counted
        } else {
            Self::Many
        }
    }
}

#[derive(Default)]
pub(super) struct Commands {
    pub list: Vec<Command>,
    pub spans: Vec<Span>,
    method: Method,
    /// Whether `buffer` holds `list`.
    is_uploaded: bool,
    buffer: Option<wgpu::Buffer>,
    /// The whole numbers from 0, which [`Method::Counted`] takes its counts from.
    numbers: Option<wgpu::Buffer>,
}

impl Commands {
    pub fn buffer(&self) -> Option<&wgpu::Buffer> {
        self.buffer.as_ref().filter(|_| self.is_uploaded)
    }

    /// If a buffer of visibility will thin them out, `sifted` is how many instances each object has.
    pub fn make(&mut self, device: &Device, scene: &GpuScene, draws: &[Draw], binds_each: bool, sifted: Option<usize>) {
        self.list.clear();
        self.spans.clear();
        let state = |draw: &Draw| {
            let batch = &scene.order.batches[draw.batch];
            (batch.variant, if binds_each { batch.material } else { batch.leader })
        };
        let mesh = |draw: &Draw| scene.order.batches[draw.batch].mesh;
        // A command holds whole objects, so that those which are kept still start at a multiple of their instances.
        let most = sifted.map_or(u32::MAX as usize, |copies| MOST_TO_SIFT.next_multiple_of(copies));
        for span in draws.chunk_by(|a, b| state(a) == state(b)) {
            let start = self.list.len();
            for run in span.chunk_by(|a, b| a.instances.end == b.instances.start && mesh(a) == mesh(b)) {
                let (place, end) = (&scene.streams.places[mesh(&run[0])], run[run.len() - 1].instances.end);
                self.list.extend((run[0].instances.start..end).step_by(most).map(|first_instance| Command {
                    index_count: place.indices.len() as u32,
                    instance_count: (end - first_instance).min(most as u32),
                    first_index: place.indices.start as u32,
                    base_vertex: place.vertices.start as i32,
                    first_instance,
                }));
            }
            let objects = span.iter().map(|draw| draw.instances.len() as u64).sum();
            self.spans.push(Span { batch: span[0].batch, commands: start..self.list.len(), objects });
        }
        self.method = Method::of(device.raw.features(), device.platform);
        self.is_uploaded = sifted.is_some() || (self.method != Method::Single && self.list.len() > FEW);
        if self.is_uploaded {
            // With room for any view of the scene, no move of the camera makes a new buffer.
            let order = &scene.order;
            let room = order.batches.len() + order.blended().len() + 2 * order.objects.len() / MOST_TO_SIFT + FEW;
            self.upload(device, room.max(self.list.len()).next_power_of_two());
        }
    }

    fn upload(&mut self, device: &Device, room: usize) {
        let usage = BufferUsages::INDIRECT | BufferUsages::COPY_DST;
        fit(&mut self.buffer, device, "commands", offset(room), usage | BufferUsages::STORAGE);
        let header = [self.list.len() as u32, u32::from(self.method != Method::Single)];
        let bytes = [bytemuck::cast_slice::<_, u8>(&header), bytemuck::cast_slice(&self.list)].concat();
        self.buffer.iter().for_each(|buffer| device.write_buffer(buffer, 0, &bytes));

        let most = room.min(MOST_IN_A_CALL) as u32;
        if self.method == Method::Counted && fit(&mut self.numbers, device, "counts", 4 * u64::from(most + 1), usage) {
            let numbers = Vec::from_iter(0..=most);
            self.numbers.iter().for_each(|buffer| device.write_buffer(buffer, 0, bytemuck::cast_slice(&numbers)));
        }
    }

    /// Draws some of the commands, and counts the calls that it took.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, commands: Range<usize>) -> usize {
        if let Some(buffer) = self.buffer().filter(|_| commands.len() > 1) {
            return self.draw_many(pass, commands, buffer);
        }
        for command in &self.list[commands.clone()] {
            let indices = command.first_index..command.first_index + command.index_count;
            let instances = command.first_instance..command.first_instance + command.instance_count;
            pass.draw_indexed(indices, command.base_vertex, instances);
        }
        commands.len()
    }

    /// The same, from what the GPU has `kept` of them. `instances` is the slot and buffer of the objects that it kept.
    pub fn draw_kept(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        commands: Range<usize>,
        kept: &wgpu::Buffer,
        instances: Option<(u32, &wgpu::Buffer)>,
    ) -> usize {
        let start_at = |pass: &mut wgpu::RenderPass<'_>, first: u32| {
            instances.inspect(|&(slot, buffer)| pass.set_vertex_buffer(slot, buffer.slice(4 * u64::from(first)..)));
        };
        if self.method != Method::Single {
            start_at(pass, 0);
            return self.draw_many(pass, commands, kept);
        }
        for command in commands.clone() {
            start_at(pass, self.list[command].first_instance);
            pass.draw_indexed_indirect(kept, offset(command));
        }
        commands.len()
    }

    fn draw_many(&self, pass: &mut wgpu::RenderPass<'_>, commands: Range<usize>, buffer: &wgpu::Buffer) -> usize {
        for first in commands.clone().step_by(MOST_IN_A_CALL) {
            let count = (commands.end - first).min(MOST_IN_A_CALL) as u32;
            match &self.numbers {
                Some(numbers) => {
                    pass.multi_draw_indexed_indirect_count(buffer, offset(first), numbers, 4 * u64::from(count), count)
                }
                None => pass.multi_draw_indexed_indirect(buffer, offset(first), count),
            }
        }
        commands.len().div_ceil(MOST_IN_A_CALL)
    }
}

fn offset(command: usize) -> u64 {
    (HEADER + command * size_of::<Command>()) as u64
}

#[cfg(test)]
mod tests {
    use super::{Features, Method, Platform};

    #[test]
    fn dx12_draws_only_commands_that_wgpu_corrects() {
        let platforms = [Platform::Plain, Platform::Dx12 { may_use_fxc: false }];
        assert_eq!(platforms.map(|platform| Method::of(Features::all(), platform)), [Method::Counted, Method::Many]);
    }
}
