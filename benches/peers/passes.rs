//! Hand-written fullscreen passes, with everything created ahead of the frame.

use jess::gpu::{Gpu, Pixels, wgpu};

use crate::Outcome;
use crate::measure::Subject;

/// What a fragment stage reads, which is also where `wgsl/cover.wgsl` binds it.
#[derive(Clone, Copy)]
pub enum Input<'a> {
    Source(&'a wgpu::TextureView),
    Second(&'a wgpu::TextureView),
    Sampler,
    Time,
    /// At binding 4, which the fragments declare.
    Storage(&'a wgpu::Buffer),
}

pub struct Passes {
    gpu: Gpu,
    module: wgpu::ShaderModule,
    sampler: wgpu::Sampler,
    time: wgpu::Buffer,
    is_animated: bool,
    passes: Vec<(Stage, Option<wgpu::BindGroup>, wgpu::TextureView)>,
}

enum Stage {
    Fragment(wgpu::RenderPipeline),
    /// With its workgroups across and down.
    Compute(wgpu::ComputePipeline, [u32; 2]),
}

impl Passes {
    pub fn new(gpu: &Gpu, fragments: &str) -> Self {
        let linear = wgpu::FilterMode::Linear;
        let sampler = wgpu::SamplerDescriptor { mag_filter: linear, min_filter: linear, ..Default::default() };
        Self {
            gpu: gpu.clone(),
            module: super::module(gpu, &[include_str!("wgsl/cover.wgsl"), fragments].concat()),
            sampler: gpu.device().create_sampler(&sampler),
            time: super::buffer(gpu, &[0; 16], wgpu::BufferUsages::UNIFORM),
            is_animated: false,
            passes: Vec::new(),
        }
    }

    pub fn target(&self, size: [u32; 2], format: wgpu::TextureFormat) -> wgpu::TextureView {
        super::texture(&self.gpu, size, format)
    }

    pub fn add(&mut self, fragment: &str, inputs: &[Input<'_>], target: &wgpu::TextureView) {
        let targets = [Some(target.texture().format().into())];
        let pipeline =
            self.gpu.device().create_render_pipeline(&super::describe_pipeline(&self.module, fragment, &targets));
        let resources = inputs.iter().map(|input| match input {
            Input::Source(view) => (0, wgpu::BindingResource::TextureView(view)),
            Input::Second(view) => (1, wgpu::BindingResource::TextureView(view)),
            Input::Sampler => (2, wgpu::BindingResource::Sampler(&self.sampler)),
            Input::Storage(buffer) => (4, buffer.as_entire_binding()),
            Input::Time => (3, self.time.as_entire_binding()),
        });
        let group = (!inputs.is_empty()).then(|| super::group(&self.gpu, &pipeline, 0, resources.collect()));
        self.is_animated |= inputs.iter().any(|input| matches!(input, Input::Time));
        self.passes.push((Stage::Fragment(pipeline), group, target.clone()));
    }

    /// Adds a compute pass that reads `source`, and stores to a new `Rgba8Unorm` target of its size at binding 4. Each
    /// workgroup covers `tile` pixels.
    pub fn add_compute(&mut self, entry: &str, source: &wgpu::TextureView, tile: [u32; 2]) {
        let (device, size) = (self.gpu.device(), source.texture().size());
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &self.module,
            entry_point: Some(entry),
            compilation_options: Default::default(),
            cache: None,
        });
        let usage = wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::COPY_SRC;
        let target = super::texture_for(&self.gpu, [size.width, size.height], wgpu::TextureFormat::Rgba8Unorm, usage);
        let entries = &[(0, source), (4, &target)].map(|(binding, view)| wgpu::BindGroupEntry {
            binding,
            resource: wgpu::BindingResource::TextureView(view),
        });
        let layout = &pipeline.get_bind_group_layout(0);
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });
        let workgroups = [size.width.div_ceil(tile[0]), size.height.div_ceil(tile[1])];
        self.passes.push((Stage::Compute(pipeline, workgroups), Some(group), target));
    }

    /// Runs the passes so far, and leaves them out of the frames that follow.
    pub fn bake(&mut self) -> Outcome {
        crate::measure::cpu_time(&self.gpu.clone(), self, 0)?;
        self.passes.clear();
        Ok(())
    }
}

impl Subject for Passes {
    fn record(&mut self, encoder: &mut wgpu::CommandEncoder, frame: usize) -> Outcome {
        if self.is_animated {
            self.gpu.queue().write_buffer(&self.time, 0, &crate::ours::time(frame).to_le_bytes());
        }
        for (stage, group, target) in &self.passes {
            match stage {
                Stage::Fragment(pipeline) => {
                    let color_attachments = &[super::cleared(target)];
                    let mut pass = encoder
                        .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
                    pass.set_pipeline(pipeline);
                    group.iter().for_each(|group| pass.set_bind_group(0, group, &[]));
                    pass.draw(0..3, 0..1);
                }
                &Stage::Compute(ref pipeline, [across, down]) => {
                    let mut pass = encoder.begin_compute_pass(&Default::default());
                    pass.set_pipeline(pipeline);
                    pass.set_bind_group(0, group, &[]);
                    pass.dispatch_workgroups(across, down, 1);
                }
            }
        }
        Ok(())
    }

    fn picture(&self) -> Outcome<Pixels> {
        let (.., target) = self.passes.last().ok_or("there are no passes")?;
        Ok(self.gpu.read_texture(target.texture(), Default::default())?)
    }
}
