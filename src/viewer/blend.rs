//! Draws the technique's picture into the window where it has to be scaled, or shown with the pinned one.

use egui::Rect;

use super::display::{cover_pipeline, scissor};
use crate::gpu::Gpu;

/// How the pinned picture shows with the live one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Mix {
    /// The share of the width, from the left, that shows the pinned picture.
    pub split: f32,
    /// If it is not 0, the difference of the two shows instead, multiplied by this.
    pub gain: f32,
}

/// The pictures, and where in the window to draw them, in its pixels.
pub(super) struct Blended {
    /// The live picture and the pinned one.
    pub pictures: [wgpu::Texture; 2],
    pub mix: Mix,
    pub placement: Rect,
}

pub(super) struct Blender {
    window_encodes: bool,
    uniforms: wgpu::Buffer,
    sampler: wgpu::Sampler,
    pipeline: wgpu::RenderPipeline,
    /// The pictures that were drawn last, and their bind group.
    bound: Option<([wgpu::Texture; 2], wgpu::BindGroup)>,
}

impl Blender {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let (device, label) = (gpu.device(), Some("blend"));
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let size = size_of::<[f32; 8]>() as u64;
        let (mag_filter, min_filter) = (wgpu::FilterMode::Linear, wgpu::FilterMode::Linear);
        Self {
            window_encodes: format.is_srgb(),
            uniforms: device.create_buffer(&wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: false }),
            sampler: device.create_sampler(&wgpu::SamplerDescriptor { mag_filter, min_filter, ..Default::default() }),
            pipeline: cover_pipeline(gpu, include_str!("blend.wgsl"), None, format),
            bound: None,
        }
    }

    pub fn draw(&mut self, gpu: &Gpu, pass: &mut wgpu::RenderPass<'_>, blended: &Blended, window: [u32; 2]) {
        let Blended { pictures, mix, placement } = blended;
        let Some([left, top, width, height]) = scissor(*placement, window) else { return };
        let place = [placement.left(), placement.top(), placement.width(), placement.height()];
        let numbers = [mix.split, mix.gain, f32::from(self.window_encodes), 0.0];
        gpu.queue().write_buffer(&self.uniforms, 0, bytemuck::bytes_of(&[place, numbers]));
        let group = match self.bound.take() {
            Some((bound, group)) if bound == *pictures => group,
            _ => self.bind(gpu, pictures),
        };
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.set_scissor_rect(left, top, width, height);
        pass.draw(0..3, 0..1);
        self.bound = Some((pictures.clone(), group));
    }

    fn bind(&self, gpu: &Gpu, pictures: &[wgpu::Texture; 2]) -> wgpu::BindGroup {
        use wgpu::BindingResource::{Sampler, TextureView};
        let [live, pinned] = pictures.each_ref().map(|picture| picture.create_view(&Default::default()));
        let resources =
            [self.uniforms.as_entire_binding(), TextureView(&live), TextureView(&pinned), Sampler(&self.sampler)];
        let entries = (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
        gpu.device().create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("blend"),
            layout: &self.pipeline.get_bind_group_layout(0),
            entries: &entries.collect::<Vec<_>>(),
        })
    }
}
