//! Peers that turn one buffer of UInts into another.

use jess::gpu::{Gpu, Pixels, wgpu};

use crate::Outcome;
use crate::measure::{self, Subject};

type Record = Box<dyn FnMut(&mut wgpu::CommandEncoder, &wgpu::Buffer, &wgpu::Buffer) -> Outcome>;

pub struct BufferWork {
    input: wgpu::Buffer,
    output: wgpu::Buffer,
    record: Record,
}

impl BufferWork {
    fn new(gpu: &Gpu, words: &[u32], record: Record) -> Self {
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
        let input = super::buffer(gpu, bytemuck::cast_slice(words), usage);
        let output = super::buffer(gpu, &vec![0; size_of_val(words)], usage);
        Self { input, output, record }
    }

    /// A copy of 16 bytes in each thread. On an NVIDIA H200 the driver's own copy is several times slower.
    pub fn copy(gpu: &Gpu, words: &[u32]) -> Self {
        let device = gpu.device().clone();
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &super::module(gpu, include_str!("wgsl/copy.wgsl")),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let (layout, workgroups) = (pipeline.get_bind_group_layout(0), (words.len() as u32).div_ceil(4 * 256));
        let mut group = None;
        let record: Record = Box::new(move |encoder, from, to| {
            let group = group.get_or_insert_with(|| {
                let entries = &[(0, from), (1, to)]
                    .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() });
                device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &layout, entries })
            });
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &*group, &[]);
            pass.dispatch_workgroups(workgroups, 1, 1);
            Ok(())
        });
        Self::new(gpu, words, record)
    }

    /// The sort of the crate `lampshade`, with the kernels that it chooses for the adapter.
    #[cfg(feature = "lampshade")]
    pub fn lampshade(gpu: &Gpu, words: &[u32]) -> Option<Self> {
        let mut sorter = lampshade::Sorter::new_for_adapter(gpu.device(), gpu.queue(), &gpu.adapter().get_info());
        let count = words.len() as u32;
        Some(Self::new(
            gpu,
            words,
            Box::new(move |encoder, from, to| Ok(sorter.record_sort(encoder, from, to, count)?)),
        ))
    }

    #[cfg(not(feature = "lampshade"))]
    pub fn lampshade(_: &Gpu, _: &[u32]) -> Option<Self> {
        None
    }

    /// Runs it once, and reads what it wrote.
    pub fn result(&mut self, gpu: &Gpu) -> Outcome<Vec<u32>> {
        measure::cpu_time(gpu, self, 0)?;
        Ok(bytemuck::pod_collect_to_vec(&gpu.read_buffer(&self.output, ..)?))
    }
}

impl Subject for BufferWork {
    fn record(&mut self, encoder: &mut wgpu::CommandEncoder, _: usize) -> Outcome {
        (self.record)(encoder, &self.input, &self.output)
    }

    fn picture(&self) -> Outcome<Pixels> {
        Err("work on buffers has no picture".into())
    }
}
