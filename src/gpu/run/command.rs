//! A pass with its pipeline, views and buffers already looked up. The plan and its memory have left the processor's
//! caches by the next frame, so looking them up again would add a fifth to a frame's cost.

use crate::gpu::memory::allocation::Allocation;
use crate::gpu::memory::{Memory, Target};
use crate::gpu::pipeline::{Groups, Pipeline};
use crate::plan::{Attachment, PlanPass, ResourcePart, Work};
use crate::render::LoadOp;
use crate::source::Diagnostic;

pub(crate) struct Command {
    pub label: String,
    /// Whether it has transfers before it, and after it.
    pub transfers: [bool; 2],
    /// Whether its draws are all that it does: it has no transfers, and clears and resolves nothing.
    pub only_draws: bool,
    pub colors: Vec<Color>,
    pub depth: Option<Depth>,
    pub stencil_reference: Option<u32>,
    /// A mesh pass has none here, and no groups: they change from draw to draw.
    pub pipeline: Option<Pipeline>,
    pub groups: Groups,
    pub indices: Option<wgpu::Buffer>,
    pub action: Action,
}

/// A command, with its pass's position in the plan.
pub(crate) type Numbered<'a> = (usize, &'a Command);

pub(crate) struct Color {
    view: wgpu::TextureView,
    depth_slice: Option<u32>,
    resolve: Option<wgpu::TextureView>,
    ops: wgpu::Operations<wgpu::Color>,
}

pub(crate) struct Depth {
    view: wgpu::TextureView,
    depth_ops: Option<wgpu::Operations<f32>>,
    stencil_ops: Option<wgpu::Operations<u32>>,
}

pub(crate) enum Action {
    DrawMeshes,
    Draw { vertices: u32, instances: u32 },
    DrawIndirect(wgpu::Buffer),
    Dispatch([u32; 3]),
    DispatchIndirect(wgpu::Buffer),
}

impl Command {
    /// `pipeline` and `groups` are those of a pass that draws no meshes.
    pub fn new(
        pass: &PlanPass,
        allocation: &Allocation,
        pipeline: Option<&Pipeline>,
        groups: &[Groups],
    ) -> Result<Self, Diagnostic> {
        let missing =
            |what| Diagnostic::bug(format_args!("pass \"{}\" has no {what}", pass.name)).at(pass.origin.clone());
        let buffer = |resource: Option<usize>, what| {
            resource.and_then(|resource| allocation.memory(resource)?.buffer()).cloned().ok_or_else(|| missing(what))
        };
        let counts = || buffer(pass.counts, "buffer of counts");
        let indices = pass.indices.map(|_| buffer(pass.indices, "buffer of indices")).transpose()?;
        // An imported buffer may be longer than it was declared.
        let bytes = |resource: usize| allocation.plan.resources[resource].kind.storage().bytes(allocation.viewport);
        let most_vertices = pass.indices.and_then(|indices| u32::try_from(bytes(indices) / 4).ok());
        let action = match pass.work {
            Work::Mesh(_) => Action::DrawMeshes,
            Work::Fullscreen => Action::Draw { vertices: 3, instances: 1 },
            Work::Draw { vertices, instances, .. } => {
                Action::Draw { vertices: vertices.min(most_vertices.unwrap_or(vertices)), instances }
            }
            Work::DrawIndirect(_) => Action::DrawIndirect(counts()?),
            Work::Compute(_) => {
                Action::Dispatch(pass.workgroups(allocation.viewport).ok_or_else(|| missing("workgroup"))?)
            }
            Work::ComputeIndirect => Action::DispatchIndirect(counts()?),
        };
        let (pipeline, groups) = match action {
            Action::DrawMeshes => (None, Groups::default()),
            _ => (
                Some(pipeline.ok_or_else(|| missing("pipeline"))?.clone()),
                groups.first().ok_or_else(|| missing("bind groups"))?.clone(),
            ),
        };
        let target = |at: ResourcePart| {
            allocation.memory(at.resource).and_then(Memory::target).ok_or_else(|| missing("memory for a target"))
        };
        let color = |color: &Attachment<ResourcePart>| {
            let resolve =
                color.resolve.map(|into| target(into).map(|resolved| resolved.attachment(into.part).0.clone()));
            Ok(Color::new(color, target(color.target)?, resolve.transpose()?))
        };
        let continues = |it: &Attachment<_>| matches!(it.load, None | Some(LoadOp::Load)) && it.resolve.is_none();
        Ok(Self {
            only_draws: pass.before.is_empty() && pass.after.is_empty() && pass.attachments().all(continues),
            label: pass.name.clone(),
            transfers: [!pass.before.is_empty(), !pass.after.is_empty()],
            colors: pass.colors.iter().map(color).collect::<Result<_, Diagnostic>>()?,
            depth: pass.depth.map(|depth| target(depth.target).map(|memory| Depth::new(&depth, memory))).transpose()?,
            stencil_reference: pass.state.stencil.map(|stencil| stencil.reference.into()),
            pipeline,
            groups,
            indices,
            action,
        })
    }

    pub fn is_compute(&self) -> bool {
        matches!(self.action, Action::Dispatch(_) | Action::DispatchIndirect(_))
    }
}

impl Color {
    fn new(color: &Attachment<ResourcePart>, target: &Target, resolve: Option<wgpu::TextureView>) -> Self {
        let wgpu::RenderPassColorAttachment { view, depth_slice, ops, .. } =
            target.color_attachment(color.target.part, color.load.unwrap_or(LoadOp::Load), color.store);
        Self { view: view.clone(), depth_slice, resolve, ops }
    }

    pub fn attachment(&self) -> wgpu::RenderPassColorAttachment<'_> {
        let Self { ref view, depth_slice, ref resolve, ops } = *self;
        wgpu::RenderPassColorAttachment { view, depth_slice, resolve_target: resolve.as_ref(), ops }
    }
}

impl Depth {
    fn new(depth: &Attachment<ResourcePart>, target: &Target) -> Self {
        let wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops } =
            target.depth_attachment(depth.target.part, depth.load.map(|load| (load, depth.store)));
        Self { view: view.clone(), depth_ops, stencil_ops }
    }

    pub fn attachment(&self) -> wgpu::RenderPassDepthStencilAttachment<'_> {
        let Self { ref view, depth_ops, stencil_ops } = *self;
        wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops }
    }
}
