//! Clears, fills and copies.

use super::{Memory, Object, Target};
use crate::gpu::device::{Batches, Device, convert};
use crate::plan::target_data;
use crate::render::{ClearValue, LoadOp, Part, StoreOp, TargetDescription};

/// As much of `data` as a buffer holds. One that is sized by the viewport may be too short for all.
pub(crate) fn fitted<'a>(data: &'a [u8], buffer: &wgpu::Buffer) -> &'a [u8] {
    &data[..data.len().min(buffer.size() as usize) / 4 * 4]
}

pub(crate) fn fill(encoder: &mut wgpu::CommandEncoder, buffer: &wgpu::Buffer, data: Option<&wgpu::Buffer>) {
    let filled = data.map_or(0, wgpu::Buffer::size);
    if let Some(data) = data {
        encoder.copy_buffer_to_buffer(data, 0, buffer, 0, filled);
    }
    if filled < buffer.size() {
        encoder.clear_buffer(buffer, filled, None);
    }
}

/// Uploads a target's data, which fills whole mips from the first.
pub(crate) fn write_texels(device: &Device, target: &Target, description: &TargetDescription, mut data: &[u8]) {
    device.count().bytes_uploaded += data.len() as u64;
    for mip_level in 0..description.mips {
        let Some(bytes) = data.split_off(..target_data::mip_bytes(description, mip_level) as usize) else { break };
        let size = target.extent(mip_level);
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(size.width * description.format.bytes()),
            rows_per_image: Some(size.height),
        };
        let place = wgpu::TexelCopyTextureInfo { mip_level, ..target.texture.as_image_copy() };
        device.queue.write_texture(place, bytes, layout, size);
    }
}

pub(crate) fn is_zero(value: ClearValue) -> bool {
    convert::clear_color(value) == wgpu::Color::TRANSPARENT
}

pub(crate) fn clear(batches: &mut Batches<'_>, label: &str, target: &Target, part: Part, value: ClearValue) {
    target.holders(part).for_each(|(holder, part)| clear_texture(batches, label, holder, part, value));
}

/// How many passes [`clear`] takes.
pub(crate) fn passes_to_clear(target: &Target, part: Part) -> usize {
    let drawn = target.holders(part).filter(|(holder, _)| is_cleared_by_passes(holder));
    drawn.flat_map(|(holder, part)| holder.mips(part).map(move |mip| holder.layers(part, mip).len())).sum()
}

fn is_cleared_by_passes(target: &Target) -> bool {
    target.texture.usage().contains(wgpu::TextureUsages::RENDER_ATTACHMENT)
}

fn clear_texture(batches: &mut Batches<'_>, label: &str, target: &Target, part: Part, value: ClearValue) {
    if !is_cleared_by_passes(target) {
        let layer = part.layer.filter(|_| !target.is_volume());
        let range = wgpu::ImageSubresourceRange {
            aspect: wgpu::TextureAspect::All,
            base_mip_level: part.mip.unwrap_or(0),
            mip_level_count: part.mip.map(|_| 1),
            base_array_layer: layer.unwrap_or(0),
            array_layer_count: layer.map(|_| 1),
        };
        return batches.for_copies().clear_texture(&target.texture, &range);
    }
    let (load, store) = (LoadOp::Clear(value), StoreOp::Store);
    for mip in target.mips(part) {
        for layer in target.layers(part, mip) {
            let part = Part { mip: Some(mip), layer: Some(layer) };
            let is_depth = target.format.has_depth_aspect();
            let color = (!is_depth).then(|| Some(target.color_attachment(part, load, store)));
            batches.for_pass().begin_render_pass(&wgpu::RenderPassDescriptor {
                label: Some(label),
                color_attachments: color.as_slice(),
                depth_stencil_attachment: is_depth.then(|| target.depth_attachment(part, Some((load, store)))),
                ..Default::default()
            });
        }
    }
}

pub(crate) fn copy(encoder: &mut wgpu::CommandEncoder, from: &Memory, to: &Memory, part: Part) {
    match (&from.object, &to.object) {
        (Object::Buffer(from), Object::Buffer(to)) => {
            encoder.copy_buffer_to_buffer(from, 0, to, 0, from.size().min(to.size()))
        }
        (Object::Texture(from), Object::Texture(to)) if from.texture != to.texture => {
            for ((from, part), (to, _)) in from.holders(part).zip(to.holders(part)) {
                copy_texture(encoder, from, to, part);
            }
        }
        _ => {}
    }
}

fn copy_texture(encoder: &mut wgpu::CommandEncoder, from: &Target, to: &Target, part: Part) {
    for mip_level in from.mips(part) {
        let layers = from.layers(part, mip_level);
        // wgpu panics on one copy of layers that were last used in different ways. A volume's slices are used together.
        let at_a_time = if from.is_volume() { layers.len() } else { 1 };
        for z in layers.step_by(at_a_time.max(1)) {
            let origin = wgpu::Origin3d { x: 0, y: 0, z };
            let place = |texture| wgpu::TexelCopyTextureInfo { texture, mip_level, origin, aspect: Default::default() };
            let size = wgpu::Extent3d { depth_or_array_layers: at_a_time as u32, ..from.extent(mip_level) };
            encoder.copy_texture_to_texture(place(&from.texture), place(&to.texture), size);
        }
    }
}

impl Target {
    pub fn color_attachment(&self, part: Part, load: LoadOp, store: StoreOp) -> wgpu::RenderPassColorAttachment<'_> {
        let (view, depth_slice) = self.attachment(part);
        let ops = convert::operations(load, store, |color| color);
        wgpu::RenderPassColorAttachment { view, depth_slice, resolve_target: None, ops }
    }

    /// With no `ops` it is read-only.
    pub fn depth_attachment(
        &self,
        part: Part,
        ops: Option<(LoadOp, StoreOp)>,
    ) -> wgpu::RenderPassDepthStencilAttachment<'_> {
        let stencil_ops = ops.filter(|_| self.format.has_stencil_aspect());
        wgpu::RenderPassDepthStencilAttachment {
            view: self.attachment(part).0,
            depth_ops: ops
                .map(|(load, store)| convert::operations(load, store, |color| color.r.clamp(0.0, 1.0) as f32)),
            stencil_ops: stencil_ops.map(|(load, store)| convert::operations(load, store, |_| 0)),
        }
    }
}
