//! Draws any texture into the window: the picture itself, or a resource seen through a lens.

use std::collections::HashMap;

use egui::{Rect, Vec2};

use crate::gpu::Gpu;
use crate::render::{Part, TargetFormat};

/// How a texture's numbers become colours.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Lens {
    /// Which of R, G, B and A show. One alone shows as grey. With others, alpha blends them over a checkerboard.
    pub channels: [bool; 4],
    /// The values that are black and white.
    pub range: [f32; 2],
    /// Whether the values are linear light, which the screen needs as sRGB.
    pub is_light: bool,
    pub marks_nan: bool,
}

impl Default for Lens {
    fn default() -> Self {
        Self { channels: [true, true, true, false], range: [0.0, 1.0], is_light: true, marks_nan: true }
    }
}

impl Lens {
    pub fn for_format(format: TargetFormat) -> Self {
        let channels = [0, 1, 2, 3].map(|channel| channel < format.channels().min(3));
        Self { channels, is_light: format.channels() >= 3 && !format.is_uint(), ..Self::default() }
    }
}

/// One mip of one layer of a texture.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Slice {
    pub texture: wgpu::Texture,
    pub part: Part,
}

impl Slice {
    pub fn size(&self) -> [u32; 2] {
        let size = self.texture.size().mip_level_size(self.part.mip.unwrap_or(0), self.texture.dimension());
        [size.width, size.height]
    }

    fn kind(&self) -> Kind {
        let is_uint = self.texture.format().sample_type(None, None) == Some(wgpu::TextureSampleType::Uint);
        let is_volume = self.texture.dimension() == wgpu::TextureDimension::D3;
        Kind { is_uint, is_volume, is_multisampled: self.texture.sample_count() > 1 }
    }

    fn view(&self) -> wgpu::TextureView {
        let (kind, is_depth) = (self.kind(), self.texture.format().has_depth_aspect());
        self.texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(kind.dimension()),
            usage: Some(wgpu::TextureUsages::TEXTURE_BINDING),
            aspect: if is_depth { wgpu::TextureAspect::DepthOnly } else { wgpu::TextureAspect::All },
            base_mip_level: self.part.mip.unwrap_or(0),
            mip_level_count: Some(1),
            base_array_layer: self.part.layer.filter(|_| !kind.is_volume).unwrap_or(0),
            array_layer_count: Some(1),
            ..Default::default()
        })
    }
}

impl From<wgpu::Texture> for Slice {
    fn from(texture: wgpu::Texture) -> Self {
        Self { texture, part: Part::default() }
    }
}

/// A texture, and where in the window to draw it. The rectangles are in the window's pixels.
pub(super) struct Shown {
    pub slice: Slice,
    pub lens: Lens,
    pub placement: Rect,
    pub clip: Rect,
}

/// What decides the type of a texture's binding.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Kind {
    is_uint: bool,
    is_volume: bool,
    is_multisampled: bool,
}

impl Kind {
    fn dimension(self) -> wgpu::TextureViewDimension {
        if self.is_volume { wgpu::TextureViewDimension::D3 } else { wgpu::TextureViewDimension::D2 }
    }

    fn wgsl(self) -> String {
        let (shape, at) = match self {
            Self { is_volume: true, .. } => ("3d", "vec3u(texel, look.slice)"),
            Self { is_multisampled: true, .. } => ("multisampled_2d", "texel"),
            _ => ("2d", "texel"),
        };
        let scalar = if self.is_uint { "u32" } else { "f32" };
        format!(
            "@group(0) @binding(1) var source: texture_{shape}<{scalar}>;\n\
             fn load(texel: vec2u) -> vec4f {{ return vec4f(textureLoad(source, {at}, 0)); }}\n{}",
            include_str!("display.wgsl")
        )
    }

    fn layout(self) -> [wgpu::BindGroupLayoutEntry; 2] {
        use wgpu::{BindingType, BufferBindingType, TextureSampleType};
        let entry = |binding, visibility, ty| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
        let look =
            BindingType::Buffer { ty: BufferBindingType::Uniform, has_dynamic_offset: false, min_binding_size: None };
        let sample_type =
            if self.is_uint { TextureSampleType::Uint } else { TextureSampleType::Float { filterable: false } };
        let (view_dimension, multisampled) = (self.dimension(), self.is_multisampled);
        let source = BindingType::Texture { sample_type, view_dimension, multisampled };
        [entry(0, wgpu::ShaderStages::VERTEX, look), entry(1, wgpu::ShaderStages::FRAGMENT, source)]
    }
}

/// The uniforms of `display.wgsl`, laid out as its `Look` is.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Look {
    channels: [f32; 4],
    origin: [f32; 2],
    size: [f32; 2],
    range: [f32; 2],
    scale: f32,
    slice: u32,
    /// `is_light`, `marks_nan` and `window_encodes`, and one word of padding.
    flags: [u32; 4],
}

pub(super) struct Display {
    format: wgpu::TextureFormat,
    look: wgpu::Buffer,
    pipelines: HashMap<Kind, wgpu::RenderPipeline>,
    /// The slice that was drawn last, and its bind group.
    bound: Option<(Slice, wgpu::BindGroup)>,
}

impl Display {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let look = gpu.device().create_buffer(&wgpu::BufferDescriptor {
            label: Some("look"),
            size: size_of::<Look>() as u64,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        Self { format, look, pipelines: HashMap::new(), bound: None }
    }

    /// What shows where there is no texture.
    pub fn background(&self) -> wgpu::Color {
        let grey = if self.format.is_srgb() { 0.006 } else { 0.07 };
        wgpu::Color { r: grey, g: grey, b: grey, a: 1.0 }
    }

    pub fn draw(&mut self, gpu: &Gpu, pass: &mut wgpu::RenderPass<'_>, shown: &Shown, window: [u32; 2]) {
        let Shown { slice, lens, placement, clip } = shown;
        let Some([left, top, width, height]) = scissor(placement.intersect(*clip), window) else { return };
        let size = slice.size().map(|side| side as f32);
        let look = Look {
            channels: lens.channels.map(f32::from),
            origin: placement.min.into(),
            size,
            range: lens.range,
            scale: placement.width() / size[0],
            slice: slice.part.layer.unwrap_or(0),
            flags: [lens.is_light, lens.marks_nan, self.format.is_srgb(), false].map(u32::from),
        };
        gpu.queue().write_buffer(&self.look, 0, bytemuck::bytes_of(&look));
        let pipeline = self.pipelines.entry(slice.kind()).or_insert_with_key(|&kind| pipeline(gpu, kind, self.format));
        self.bound.take_if(|(bound, _)| bound != slice);
        let (_, group) = self.bound.get_or_insert_with(|| (slice.clone(), bind(gpu, pipeline, &self.look, slice)));
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &*group, &[]);
        pass.set_scissor_rect(left, top, width, height);
        pass.draw(0..3, 0..1);
    }
}

/// The left, top, width and height of the part of an area that lies in the window, if any does.
pub(super) fn scissor(area: Rect, window: [u32; 2]) -> Option<[u32; 4]> {
    let area = area.intersect(Rect::from_min_size(Default::default(), Vec2::from(window.map(|side| side as f32))));
    let [left, top, right, bottom] = [area.min.x, area.min.y, area.max.x, area.max.y].map(|at| at.round() as u32);
    (left < right && top < bottom).then(|| [left, top, right - left, bottom - top])
}

fn bind(gpu: &Gpu, pipeline: &wgpu::RenderPipeline, look: &wgpu::Buffer, slice: &Slice) -> wgpu::BindGroup {
    gpu.device().create_bind_group(&wgpu::BindGroupDescriptor {
        label: Some("display"),
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[
            wgpu::BindGroupEntry { binding: 0, resource: look.as_entire_binding() },
            wgpu::BindGroupEntry { binding: 1, resource: wgpu::BindingResource::TextureView(&slice.view()) },
        ],
    })
}

fn pipeline(gpu: &Gpu, kind: Kind, format: wgpu::TextureFormat) -> wgpu::RenderPipeline {
    let (device, label) = (gpu.device(), Some("display"));
    let group = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &kind.layout() });
    let layout = wgpu::PipelineLayoutDescriptor { label, bind_group_layouts: &[Some(&group)], ..Default::default() };
    cover_pipeline(gpu, &kind.wgsl(), Some(&device.create_pipeline_layout(&layout)), format)
}

/// A pipeline that draws one triangle over the window. Its WGSL may call the functions of `srgb.wgsl`.
pub(super) fn cover_pipeline(
    gpu: &Gpu,
    wgsl: &str,
    layout: Option<&wgpu::PipelineLayout>,
    format: wgpu::TextureFormat,
) -> wgpu::RenderPipeline {
    let (device, label) = (gpu.device(), Some("display"));
    let source = wgpu::ShaderSource::Wgsl([wgsl, include_str!("srgb.wgsl")].concat().into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label,
        layout,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(format.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}
