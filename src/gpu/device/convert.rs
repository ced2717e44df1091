//! The plan's plain enums, in wgpu's spelling.

use crate::plan::{Blend, BlendEquation, BlendFactor, BlendOperation, Stencil, StencilOp, Topology};
use crate::render::{ClearValue, LoadOp, StoreOp, TargetFormat};
use crate::shader::wgsl::Stages;
use crate::shader::{Compare, Dimension, Filter, Sampler, Wrap};

macro_rules! same_names {
    ($value:expr, $from:ident => $to:ty: $($name:ident)*) => {
        match $value { $($from::$name => <$to>::$name),* }
    };
}

/// wgpu's name for a format.
pub fn texture_format(format: TargetFormat) -> wgpu::TextureFormat {
    same_names!(format, TargetFormat => wgpu::TextureFormat:
        Rgba8Unorm Rgba8UnormSrgb Bgra8Unorm Bgra8UnormSrgb Rgb10a2Unorm R8Unorm Rg8Unorm R16Float Rg16Float
        Rgba16Float Rg11b10Ufloat R32Float Rg32Float Rgba32Float R32Uint Rg32Uint Rgba32Uint
        Depth24Plus Depth24PlusStencil8 Depth32Float)
}

/// Our name for one of wgpu's formats, if a target can have it.
pub fn target_format(format: wgpu::TextureFormat) -> Option<TargetFormat> {
    TargetFormat::ALL.iter().copied().find(|&known| texture_format(known) == format)
}

pub(crate) fn extent([width, height, depth_or_array_layers]: [u32; 3]) -> wgpu::Extent3d {
    wgpu::Extent3d { width, height, depth_or_array_layers }
}

pub(crate) fn compare(compare: Compare) -> wgpu::CompareFunction {
    same_names!(compare, Compare => wgpu::CompareFunction:
        Never Less Equal LessEqual Greater NotEqual GreaterEqual Always)
}

pub(crate) fn dimension(dimension: Dimension) -> wgpu::TextureViewDimension {
    same_names!(dimension, Dimension => wgpu::TextureViewDimension: D2 D2Array Cube D3)
}

/// A cube is stored to as an array of its faces.
pub(crate) fn storage_dimension(shape: Dimension) -> wgpu::TextureViewDimension {
    dimension(if shape == Dimension::Cube { Dimension::D2Array } else { shape })
}

pub(crate) fn stages(stages: Stages) -> wgpu::ShaderStages {
    let mut flags = wgpu::ShaderStages::NONE;
    flags.set(wgpu::ShaderStages::VERTEX, stages.vertex);
    flags.set(wgpu::ShaderStages::FRAGMENT, stages.fragment);
    flags.set(wgpu::ShaderStages::COMPUTE, stages.compute);
    flags
}

pub(crate) fn topology(topology: Topology) -> wgpu::PrimitiveTopology {
    match topology {
        Topology::Triangles => wgpu::PrimitiveTopology::TriangleList,
        Topology::TriangleStrip => wgpu::PrimitiveTopology::TriangleStrip,
        Topology::Lines => wgpu::PrimitiveTopology::LineList,
        Topology::LineStrip => wgpu::PrimitiveTopology::LineStrip,
        Topology::Points => wgpu::PrimitiveTopology::PointList,
    }
}

pub(crate) fn blend(blend: Blend) -> wgpu::BlendState {
    let (color, alpha) = blend.equations();
    wgpu::BlendState { color: blend_component(color), alpha: blend_component(alpha) }
}

fn blend_component(BlendEquation { source, destination, operation }: BlendEquation) -> wgpu::BlendComponent {
    let factor = |factor| match factor {
        // WebGPU refuses any other factor where it would be ignored.
        _ if !operation.has_factors() => wgpu::BlendFactor::One,
        BlendFactor::Zero => wgpu::BlendFactor::Zero,
        BlendFactor::One => wgpu::BlendFactor::One,
        BlendFactor::Source => wgpu::BlendFactor::Src,
        BlendFactor::OneMinusSource => wgpu::BlendFactor::OneMinusSrc,
        BlendFactor::SourceAlpha => wgpu::BlendFactor::SrcAlpha,
        BlendFactor::OneMinusSourceAlpha => wgpu::BlendFactor::OneMinusSrcAlpha,
        BlendFactor::Destination => wgpu::BlendFactor::Dst,
        BlendFactor::OneMinusDestination => wgpu::BlendFactor::OneMinusDst,
        BlendFactor::DestinationAlpha => wgpu::BlendFactor::DstAlpha,
        BlendFactor::OneMinusDestinationAlpha => wgpu::BlendFactor::OneMinusDstAlpha,
        BlendFactor::SourceAlphaSaturated => wgpu::BlendFactor::SrcAlphaSaturated,
    };
    wgpu::BlendComponent {
        src_factor: factor(source),
        dst_factor: factor(destination),
        operation: same_names!(operation, BlendOperation => wgpu::BlendOperation: Add Subtract ReverseSubtract Min Max),
    }
}

pub(crate) fn write_mask(mask: [bool; 4]) -> wgpu::ColorWrites {
    let channels =
        [wgpu::ColorWrites::RED, wgpu::ColorWrites::GREEN, wgpu::ColorWrites::BLUE, wgpu::ColorWrites::ALPHA];
    channels.into_iter().zip(mask).filter_map(|(channel, written)| written.then_some(channel)).collect()
}

pub(crate) fn stencil(stencil: Stencil) -> wgpu::StencilState {
    let operation = |operation| match operation {
        StencilOp::Keep => wgpu::StencilOperation::Keep,
        StencilOp::Zero => wgpu::StencilOperation::Zero,
        StencilOp::Replace => wgpu::StencilOperation::Replace,
        StencilOp::Invert => wgpu::StencilOperation::Invert,
        StencilOp::Increment => wgpu::StencilOperation::IncrementClamp,
        StencilOp::Decrement => wgpu::StencilOperation::DecrementClamp,
        StencilOp::IncrementWrap => wgpu::StencilOperation::IncrementWrap,
        StencilOp::DecrementWrap => wgpu::StencilOperation::DecrementWrap,
    };
    let face = wgpu::StencilFaceState {
        compare: compare(stencil.compare),
        fail_op: operation(stencil.fail),
        depth_fail_op: operation(stencil.depth_fail),
        pass_op: operation(stencil.pass),
    };
    let (read_mask, write_mask) = (stencil.read_mask.into(), stencil.write_mask.into());
    wgpu::StencilState { front: face, back: face, read_mask, write_mask }
}

/// A clear value as an attachment of any kind takes it. Depth is the red channel.
pub(crate) fn clear_color(value: ClearValue) -> wgpu::Color {
    let [r, g, b, a] = match value {
        ClearValue::Color(color) => color.map(f64::from),
        ClearValue::Uint(value) => [value.into(); 4],
        ClearValue::Depth(depth) => [depth.into(); 4],
    };
    wgpu::Color { r, g, b, a }
}

pub(crate) fn operations<V>(load: LoadOp, store: StoreOp, value: impl Fn(wgpu::Color) -> V) -> wgpu::Operations<V> {
    let load = match load {
        LoadOp::Clear(clear) => wgpu::LoadOp::Clear(value(clear_color(clear))),
        LoadOp::Load => wgpu::LoadOp::Load,
        // wgpu's own `DontCare` is unsafe.
        LoadOp::DontCare => wgpu::LoadOp::Clear(value(wgpu::Color::TRANSPARENT)),
    };
    wgpu::Operations { load, store: same_names!(store, StoreOp => wgpu::StoreOp: Store Discard) }
}

/// All that tells two samplers apart. A material's has more freedom than a program's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct SamplerState {
    /// Its filter is the one that magnifies.
    pub base: Sampler,
    pub minify: Filter,
    /// `None` uses mip 0 alone.
    pub mip: Option<Filter>,
}

impl From<Sampler> for SamplerState {
    fn from(base: Sampler) -> Self {
        Self { base, minify: base.filter, mip: Some(base.filter) }
    }
}

impl SamplerState {
    pub fn descriptor(self) -> wgpu::SamplerDescriptor<'static> {
        let filter = |filter| same_names!(filter, Filter => wgpu::FilterMode: Linear Nearest);
        let [address_mode_u, address_mode_v, address_mode_w] = self.base.wrap.map(|wrap| match wrap {
            Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
            Wrap::Repeat => wgpu::AddressMode::Repeat,
            Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        });
        let mip = self.mip.unwrap_or(Filter::Nearest);
        let trilinear = [self.base.filter, self.minify, mip] == [Filter::Linear; 3];
        wgpu::SamplerDescriptor {
            address_mode_u,
            address_mode_v,
            address_mode_w,
            mag_filter: filter(self.base.filter),
            min_filter: filter(self.minify),
            mipmap_filter: same_names!(mip, Filter => wgpu::MipmapFilterMode: Linear Nearest),
            // With no mips the limit is still above zero, or the minifying filter would never apply.
            lod_max_clamp: if self.mip.is_some() { 32.0 } else { 0.25 },
            compare: self.base.compare.map(compare),
            anisotropy_clamp: if trilinear { self.base.anisotropy.max(1) } else { 1 },
            ..Default::default()
        }
    }
}
