//! The backend's own small pipelines, each built when it is first needed.

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock};

use super::convert::SamplerState;
use super::{Device, lock};
use crate::shader::Sampler;

/// A way to fill one texture from another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Filler {
    /// Texel for texel, taking sample 0 of a multisampled source.
    Copy { multisampled: bool },
    /// The next mip of a source whose sides are both even.
    HalveEven,
    /// The next mip of any source.
    HalveOdd,
    /// The same, with each colour weighted by its alpha.
    HalveByAlpha,
    /// The whole source over the whole target, through a sampler. A target of one channel gets the alpha.
    Stretch,
}

#[derive(Default)]
pub(crate) struct Utilities {
    fillers: Mutex<HashMap<(Filler, wgpu::TextureFormat), wgpu::RenderPipeline>>,
    pub place_objects: OnceLock<wgpu::ComputePipeline>,
    pub deform_meshes: OnceLock<wgpu::ComputePipeline>,
    pub keep_visible: OnceLock<wgpu::ComputePipeline>,
}

/// A [`Filler`] with its source bound.
pub(crate) struct Fill {
    pipeline: wgpu::RenderPipeline,
    source: wgpu::BindGroup,
    /// The instance that is drawn, from which a stretch learns how many copies to make.
    instance: u32,
}

impl Fill {
    pub fn new(device: &Device, filler: Filler, source: &wgpu::TextureView, format: wgpu::TextureFormat) -> Self {
        Self::sampling(device, filler, source, (filler == Filler::HalveEven).then(|| Sampler::default().into()), format)
    }

    /// A [`Filler::Stretch`] that makes so many copies across and down, each at most 32768.
    pub fn stretching(
        device: &Device,
        source: &wgpu::TextureView,
        sampler: SamplerState,
        [across, down]: [u32; 2],
        format: wgpu::TextureFormat,
    ) -> Self {
        Self {
            instance: (across << 16) | down,
            ..Self::sampling(device, Filler::Stretch, source, Some(sampler), format)
        }
    }

    fn sampling(
        device: &Device,
        filler: Filler,
        source: &wgpu::TextureView,
        sampler: Option<SamplerState>,
        format: wgpu::TextureFormat,
    ) -> Self {
        let mut fillers = lock(&device.utilities.fillers);
        let pipeline = fillers.entry((filler, format)).or_insert_with(|| filler.pipeline(device, format)).clone();
        let sampler = sampler.map(|state| device.sampler(state));
        let resources = std::iter::once((0, wgpu::BindingResource::TextureView(source)))
            .chain(sampler.as_ref().map(|sampler| (1, wgpu::BindingResource::Sampler(sampler))));
        Self {
            source: device.create_bind_group("fill", &pipeline.get_bind_group_layout(0), resources),
            pipeline,
            instance: 0,
        }
    }

    pub fn draw(&self, encoder: &mut wgpu::CommandEncoder, label: &str, target: &wgpu::TextureView) {
        let mut pass = begin_pass(encoder, label, target);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.source, &[]);
        pass.draw(0..3, self.instance..self.instance + 1);
    }
}

impl Filler {
    fn pipeline(self, device: &Device, format: wgpu::TextureFormat) -> wgpu::RenderPipeline {
        let (entry, texture, mips) = match self {
            Self::Copy { multisampled: false } => ("copy", "texture_2d", ""),
            Self::Copy { multisampled: true } => ("copy", "texture_multisampled_2d", ""),
            Self::HalveEven => ("halve_even", "texture_2d", include_str!("mips.wgsl")),
            Self::HalveOdd => ("halve_odd", "texture_2d", include_str!("mips.wgsl")),
            Self::HalveByAlpha => ("halve_by_alpha", "texture_2d", include_str!("mips.wgsl")),
            Self::Stretch => {
                let entry = if format.components() == 1 { "alpha" } else { "color" };
                return covering_pipeline(device, &module(device, include_str!("stretch.wgsl")), entry, format);
            }
        };
        let scalar = if format.sample_type(None, None) == Some(wgpu::TextureSampleType::Uint) { "u32" } else { "f32" };
        let common = include_str!("utility.wgsl");
        let source = format!("alias Source = {texture}<{scalar}>;\nalias Texel = vec4<{scalar}>;\n{common}{mips}");
        covering_pipeline(device, &module(device, &source), entry, format)
    }
}

pub(crate) fn module(device: &Device, source: &str) -> wgpu::ShaderModule {
    let source = wgpu::ShaderSource::Wgsl(source.into());
    device.raw.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("jess"), source })
}

/// A pipeline that runs the fragment stage `entry` after the module's vertex stage.
pub(crate) fn covering_pipeline(
    device: &Device,
    module: &wgpu::ShaderModule,
    entry: &str,
    format: wgpu::TextureFormat,
) -> wgpu::RenderPipeline {
    device.raw.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(entry),
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(entry),
            compilation_options: Default::default(),
            targets: &[Some(format.into())],
        }),
        multiview_mask: None,
        cache: None,
    })
}

pub(crate) fn compute_pipeline(device: &Device, module: &wgpu::ShaderModule, entry: &str) -> wgpu::ComputePipeline {
    device.raw.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some(entry),
        layout: None,
        module,
        entry_point: Some(entry),
        compilation_options: Default::default(),
        cache: None,
    })
}

/// Begins a pass that clears one colour target.
pub(crate) fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    label: &str,
    view: &wgpu::TextureView,
) -> wgpu::RenderPass<'a> {
    let color =
        wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(label),
        color_attachments: &[Some(color)],
        ..Default::default()
    })
}

/// A texture with one mip, layer and sample.
pub(crate) fn flat_texture(
    label: &str,
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureDescriptor<'_> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size: super::convert::extent([width, height, 1]),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}

/// A 2D view of one mip of one layer.
pub(crate) fn flat_view(mip: u32, layer: u32) -> wgpu::TextureViewDescriptor<'static> {
    wgpu::TextureViewDescriptor {
        dimension: Some(wgpu::TextureViewDimension::D2),
        base_mip_level: mip,
        mip_level_count: Some(1),
        base_array_layer: layer,
        array_layer_count: Some(1),
        ..Default::default()
    }
}
