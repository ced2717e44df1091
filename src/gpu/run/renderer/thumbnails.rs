//! Small pictures of what a frame's passes write, each taken before the next pass runs.

use std::collections::HashMap;

use wgpu::{TextureFormat, TextureUsages, TextureViewDimension};

use super::{Renderer, nothing_installed};
use crate::gpu::device::{Batches, Device, utility};
use crate::gpu::memory::{Pixels, Target};
use crate::gpu::run::frame::Frame;
use crate::gpu::run::running::Running;
use crate::plan::{Input, PlanPass, ResourcePart, Transfer};
use crate::render::{Part, TargetFormat};
use crate::source::{Diagnostic, Diagnostics};

const SUBJECT: &str = "a thumbnail";
/// The most texels on a side.
const SIDE: u32 = 160;
/// Targets that are written after this many get none.
const MOST_THUMBNAILS: usize = 256;

/// One target as one pass left it.
pub(crate) struct Thumbnail {
    pub pass: String,
    pub resource: String,
    /// The target's format. The pixels are floats, whatever this is.
    pub format: TargetFormat,
    pub pixels: Pixels,
}

impl Renderer {
    /// Draws a frame of the installed size, and waits for its thumbnails. The plan has to store every attachment.
    pub(crate) fn render_thumbnails(&mut self, frame: &Frame<'_>) -> Result<Vec<Thumbnail>, Diagnostics> {
        let (gpu, mut running) = (self.gpu.clone(), self.running.take().ok_or_else(nothing_installed)?);
        let device = &gpu.0.device;
        let taken = device.run(SUBJECT, |encoder| {
            running.get_ready(device, &gpu.0.images, frame, &mut self.scene, &mut self.placeholders)?;
            self.update(&mut running, frame)?;
            let mut batches = Batches::new(device, encoder);
            self.encode_scenes(&mut running, &mut batches, None);
            Ok::<_, Diagnostics>(self.encode_with_thumbnails(&running, &mut batches))
        })??;
        let plan = self.running.insert(running).prepared.plan();
        let read = |(pass, resource, texture): (usize, usize, wgpu::Texture)| {
            let resource = &plan.resources[resource];
            Ok::<_, Diagnostic>(Thumbnail {
                pass: plan.passes[pass].name.clone(),
                resource: resource.name.clone(),
                format: resource.kind.target().map_or(TargetFormat::Rgba32Float, |target| target.format),
                pixels: gpu.read_texture(&texture, Part::default())?,
            })
        };
        Ok(taken.into_iter().map(read).collect::<Result<_, _>>()?)
    }

    /// Returns each thumbnail's pass, resource and texture.
    fn encode_with_thumbnails(
        &self,
        running: &Running,
        batches: &mut Batches<'_>,
    ) -> Vec<(usize, usize, wgpu::Texture)> {
        let (plan, mut pipelines, mut taken) = (running.prepared.plan(), HashMap::new(), Vec::new());
        running.transfers.encode(batches, "start", &plan.start, &running.allocation);
        for (index, command) in running.commands() {
            if running.runs[index] {
                running.encode_pass(batches, (index, command), &self.scene, None);
            }
            for ResourcePart { resource, part } in written(&plan.passes[index]) {
                // What a resting `once` pass wrote is still there only if no later pass writes over it.
                let overlaps = |later: ResourcePart| later.resource == resource && later.part.overlaps(part);
                let is_gone = !running.runs[index] && plan.passes[index + 1..].iter().flat_map(written).any(overlaps);
                if let Some(target) = running.target(resource).filter(|_| !is_gone && taken.len() < MOST_THUMBNAILS) {
                    let small = shrink(&self.gpu.0.device, batches.for_pass(), &mut pipelines, target, part);
                    taken.push((index, resource, small));
                }
            }
        }
        taken
    }
}

fn written(pass: &PlanPass) -> impl Iterator<Item = ResourcePart> {
    let drawn = pass.attachments().filter(|attached| attached.load.is_some());
    let stored = pass.shader.bindings().filter_map(|(binding, input)| match input {
        Input::Resource(stored) if binding.kind.is_stored_to() => Some(*stored),
        _ => None,
    });
    let copied = pass.after.iter().filter_map(|transfer| match *transfer {
        Transfer::Copy { to, part, .. } => Some(ResourcePart { resource: to, part }),
        _ => None,
    });
    drawn.flat_map(|attached| std::iter::once(attached.target).chain(attached.resolve)).chain(stored).chain(copied)
}

/// Draws a small copy of a part's first mip and layer, or of a volume's middle slice.
fn shrink(
    device: &Device,
    encoder: &mut wgpu::CommandEncoder,
    pipelines: &mut HashMap<String, wgpu::RenderPipeline>,
    target: &Target,
    part: Part,
) -> wgpu::Texture {
    let (mip, format) = (part.mip.unwrap_or(0), TextureFormat::Rgba32Float);
    let extent = target.extent(mip);
    let longest = extent.width.max(extent.height).max(SIDE);
    let size = [extent.width, extent.height].map(|side| (side * SIDE / longest).max(1));
    let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
    let small = device.create_texture(&utility::flat_texture(SUBJECT, size, format, usage));

    let pipeline = pipelines.entry(declarations(target)).or_insert_with_key(|declarations| {
        let module = utility::module(device, &[declarations, include_str!("thumbnails.wgsl")].concat());
        utility::covering_pipeline(device, &module, "shrink", format)
    });
    let dimension = if target.is_volume() { TextureViewDimension::D3 } else { TextureViewDimension::D2 };
    let first = Part { mip: Some(mip), layer: part.layer.or(Some(0)) };
    let view = target.binding(first, dimension, TextureUsages::TEXTURE_BINDING);
    let resources = [(0, wgpu::BindingResource::TextureView(&view))];
    let slice = part.layer.unwrap_or(extent.depth_or_array_layers / 2);
    let mut pass = utility::begin_pass(encoder, SUBJECT, &small.create_view(&Default::default()));
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, &device.create_bind_group(SUBJECT, &pipeline.get_bind_group_layout(0), resources), &[]);
    pass.draw(0..3, slice..slice + 1);
    small
}

/// What `thumbnails.wgsl` needs in order to read a target.
fn declarations(target: &Target) -> String {
    let is_uint = target.format.sample_type(None, None) == Some(wgpu::TextureSampleType::Uint);
    let scalar = if is_uint { "u32" } else { "f32" };
    let (shape, at) = match target.texture.sample_count() {
        _ if target.is_volume() => ("3d", "vec3u(texel, slice)"),
        1 => ("2d", "texel"),
        _ => ("multisampled_2d", "texel"),
    };
    format!(
        "@group(0) @binding(0) var source: texture_{shape}<{scalar}>;\n\
         fn load(texel: vec2u, slice: u32) -> vec4f {{ return vec4f(textureLoad(source, {at}, 0)); }}\n"
    )
}
