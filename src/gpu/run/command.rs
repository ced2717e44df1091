//! A pass with everything looked up. The plan and its memory are spread wide, and by the next frame
//! they have left the processor's caches, so reading them again would add a fifth to a frame's cost.

use super::bind::Groups;
use super::pipelines::Pipeline;
use super::running::Running;
use crate::plan::{ColorTarget, Geometry, Raster, Threads, Work};

pub(super) struct Command {
    pub label: String,
    /// Whether it has transfers before it, and after it.
    pub transfers: [bool; 2],
    pub colors: Vec<Color>,
    pub depth: Option<Depth>,
    pub stencil_reference: Option<u32>,
    /// A mesh pass has none here, and no groups: they change from draw to draw.
    pub pipeline: Option<Pipeline>,
    pub groups: Groups,
    pub action: Action,
}

pub(super) struct Color {
    view: wgpu::TextureView,
    depth_slice: Option<u32>,
    resolve: Option<wgpu::TextureView>,
    ops: wgpu::Operations<wgpu::Color>,
}

pub(super) struct Depth {
    view: wgpu::TextureView,
    depth_ops: Option<wgpu::Operations<f32>>,
    stencil_ops: Option<wgpu::Operations<u32>>,
}

pub(super) enum Action {
    DrawMeshes,
    Draw { vertices: u32, instances: u32 },
    DrawIndirect(wgpu::Buffer),
    Dispatch([u32; 3]),
    DispatchIndirect(wgpu::Buffer),
}

impl Command {
    /// The pass must have its pipelines and its groups.
    pub fn new(running: &Running, index: usize) -> Self {
        let pass = &running.prepared.plan().passes[index];
        let buffer = |resource| running.buffer(resource).cloned();
        let (raster, action) = match &pass.work {
            Work::Raster(raster) => (
                Some(&**raster),
                match raster.geometry {
                    Geometry::Mesh { .. } => Action::DrawMeshes,
                    Geometry::Fullscreen => Action::Draw { vertices: 3, instances: 1 },
                    Geometry::Procedural { vertices, instances, .. } => Action::Draw { vertices, instances },
                    Geometry::Indirect { buffer: counts, .. } => {
                        buffer(counts).map_or(Action::Draw { vertices: 0, instances: 0 }, Action::DrawIndirect)
                    }
                },
            ),
            &Work::Compute(Threads::Indirect(counts)) => {
                (None, buffer(counts).map_or(Action::Dispatch([0; 3]), Action::DispatchIndirect))
            }
            Work::Compute(_) => (None, Action::Dispatch(pass.workgroups(running.size).unwrap_or_default())),
        };
        let is_one_draw = !matches!(action, Action::DrawMeshes);
        Self {
            label: pass.name.clone(),
            transfers: [!pass.before.is_empty(), !pass.after.is_empty()],
            colors: raster.iter().flat_map(|it| &it.colors).filter_map(|it| Color::new(running, it)).collect(),
            depth: raster.and_then(|raster| Depth::new(running, raster)),
            stencil_reference: raster.and_then(|raster| Some(raster.state.stencil?.reference.into())),
            pipeline: running.prepared.0.passes[index].pipelines[0].get().filter(|_| is_one_draw).cloned(),
            groups: running.groups[index].first().filter(|_| is_one_draw).cloned().unwrap_or_default(),
            action,
        }
    }

    pub fn is_compute(&self) -> bool {
        matches!(self.action, Action::Dispatch(_) | Action::DispatchIndirect(_))
    }
}

impl Color {
    fn new(running: &Running, color: &ColorTarget) -> Option<Self> {
        let wgpu::RenderPassColorAttachment { view, depth_slice, ops, .. } =
            running.target(color.target.resource)?.color_attachment(color.target.part, color.load, color.store);
        let resolve = color.resolve.and_then(|into| Some(running.target(into.resource)?.attachment(into.part).0));
        Some(Self { view: view.clone(), depth_slice, resolve: resolve.cloned(), ops })
    }

    pub fn attachment(&self) -> wgpu::RenderPassColorAttachment<'_> {
        let Self { ref view, depth_slice, ref resolve, ops } = *self;
        wgpu::RenderPassColorAttachment { view, depth_slice, resolve_target: resolve.as_ref(), ops }
    }
}

impl Depth {
    fn new(running: &Running, raster: &Raster) -> Option<Self> {
        let depth = raster.depth?;
        let wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops } =
            running.target(depth.target.resource)?.depth_attachment(depth.target.part, depth.ops);
        Some(Self { view: view.clone(), depth_ops, stencil_ops })
    }

    pub fn attachment(&self) -> wgpu::RenderPassDepthStencilAttachment<'_> {
        let Self { ref view, depth_ops, stencil_ops } = *self;
        wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops }
    }
}
