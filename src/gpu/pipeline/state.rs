//! The fixed-function state of a pass that draws, as wgpu takes it.

use super::Variant;
use crate::gpu::device::convert;
use crate::gpu::device::convert::texture_format;
use crate::plan::{Attachment, Cull, Plan, PlanPass, ResourcePart, Topology, Work};
use crate::render::TargetDescription;

/// All of a render pipeline but its program.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct RasterKey {
    pub primitive: wgpu::PrimitiveState,
    pub depth: Option<wgpu::DepthStencilState>,
    pub multisample: wgpu::MultisampleState,
    pub colors: Vec<Option<wgpu::ColorTargetState>>,
}

impl RasterKey {
    /// The state of a pass that draws. Outside a mesh pass, all that matters of `variant` is whether it is mirrored.
    pub fn new(plan: &Plan, pass: &PlanPass, variant: Variant) -> Self {
        let described = |attached: &Attachment<ResourcePart>| plan.resources[attached.target.resource].kind.target();
        let primitive = primitive(pass, variant);
        let count = pass.attachments().find_map(described).map_or(1, |description| description.samples);
        let color = |color: &Attachment<ResourcePart>| {
            described(color).map(|description| wgpu::ColorTargetState {
                format: texture_format(description.format),
                blend: color.blend.map(convert::blend),
                write_mask: convert::write_mask(color.write_mask),
            })
        };
        Self {
            primitive,
            depth: pass.depth.as_ref().and_then(described).map(|target| depth(pass, target, primitive.topology)),
            multisample: wgpu::MultisampleState {
                count,
                mask: !0,
                alpha_to_coverage_enabled: pass.state.alpha_to_coverage && count > 1,
            },
            colors: pass.colors.iter().map(color).collect(),
        }
    }
}

fn primitive(pass: &PlanPass, variant: Variant) -> wgpu::PrimitiveState {
    let (topology, is_mesh) = match pass.work {
        Work::Mesh(_) => (variant.topology(), true),
        Work::Draw { topology, .. } | Work::DrawIndirect(topology) => (topology, false),
        _ => return wgpu::PrimitiveState::default(),
    };
    let is_indexed_strip = pass.indices.is_some() && convert::topology(topology).is_strip();
    let state = wgpu::PrimitiveState {
        topology: convert::topology(topology),
        strip_index_format: is_indexed_strip.then_some(wgpu::IndexFormat::Uint32),
        ..Default::default()
    };
    if !matches!(topology, Topology::Triangles | Topology::TriangleStrip) {
        return state;
    }
    wgpu::PrimitiveState {
        front_face: if variant.mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
        cull_mode: match pass.state.cull {
            Cull::Material => (is_mesh && !variant.double_sided).then_some(wgpu::Face::Back),
            Cull::Back => Some(wgpu::Face::Back),
            Cull::Front => Some(wgpu::Face::Front),
            Cull::None => None,
        },
        polygon_mode: if pass.state.wireframe { wgpu::PolygonMode::Line } else { wgpu::PolygonMode::Fill },
        ..state
    }
}

fn depth(pass: &PlanPass, target: &TargetDescription, topology: wgpu::PrimitiveTopology) -> wgpu::DepthStencilState {
    let state = &pass.state;
    let writable = pass.depth.is_some_and(|depth| depth.load.is_some());
    let bias = wgpu::DepthBiasState { constant: state.depth_bias, slope_scale: state.depth_slope_bias, clamp: 0.0 };
    wgpu::DepthStencilState {
        format: texture_format(target.format),
        depth_write_enabled: Some(state.depth_write && writable),
        depth_compare: Some(convert::compare(state.depth_compare)),
        stencil: state.stencil.filter(|_| target.format.has_stencil()).map(convert::stencil).unwrap_or_default(),
        // WebGPU has no bias for lines and points.
        bias: if topology.is_triangles() { bias } else { wgpu::DepthBiasState::default() },
    }
}
