//! Brings textures and buffers back to the CPU. Each call submits, and blocks until it is done.

use std::ops::{Bound, RangeBounds};

use wgpu::{BufferUsages, TextureUsages};

use super::{Pixels, Target};
use crate::gpu::device::convert::target_format;
use crate::gpu::device::utility::{Fill, Filler};
use crate::gpu::device::{Device, convert, utility};
use crate::render::{Part, TargetFormat};
use crate::source::{Code, Diagnostic};

const SUBJECT: &str = "a readback";

/// Reads one mip of one layer, or of one slice of a volume; `None` in `part` stands for 0.
/// Of a multisampled texture it reads sample 0.
pub(crate) fn read_texture(device: &Device, texture: &wgpu::Texture, part: Part) -> Result<Pixels, Diagnostic> {
    read_region(device, texture, part, [0, 0], part_size(texture, part)?)
}

/// Reads one pixel of what [`read_texture`] would, as [`Pixels::get`] gives it.
pub(crate) fn read_pixel(
    device: &Device,
    texture: &wgpu::Texture,
    part: Part,
    [x, y]: [u32; 2],
) -> Result<[f64; 4], Diagnostic> {
    let [width, height] = part_size(texture, part)?;
    if x >= width || y >= height {
        return Err(Diagnostic::error(Code::Usage, format!("pixel {x},{y} is outside the {width}x{height} target")));
    }
    Ok(read_region(device, texture, part, [x, y], [1, 1])?.get(0, 0).unwrap_or_default())
}

/// Reads a range of a buffer's bytes, or as much of the range as the buffer has.
pub(crate) fn read_buffer(
    device: &Device,
    buffer: &wgpu::Buffer,
    bytes: impl RangeBounds<u64>,
) -> Result<Vec<u8>, Diagnostic> {
    let end = match bytes.end_bound() {
        Bound::Included(last) => last.saturating_add(1),
        Bound::Excluded(end) => *end,
        Bound::Unbounded => u64::MAX,
    };
    let start = match bytes.start_bound() {
        Bound::Included(start) => *start,
        Bound::Excluded(before) => before.saturating_add(1),
        Bound::Unbounded => 0,
    };
    let end = end.min(buffer.size() / 4 * 4);
    if start >= end {
        return Ok(Vec::new());
    }
    // Copies move whole words.
    let (first, size) = (start / 4 * 4, end.next_multiple_of(4) - start / 4 * 4);
    let copy = |encoder: &mut wgpu::CommandEncoder, to: &wgpu::Buffer| {
        encoder.copy_buffer_to_buffer(buffer, first, to, 0, size)
    };
    download(device, size, copy, |words| words[(start - first) as usize..(end - first) as usize].to_vec())
}

fn read_region(
    device: &Device,
    texture: &wgpu::Texture,
    part: Part,
    [x, y]: [u32; 2],
    size: [u32; 2],
) -> Result<Pixels, Diagnostic> {
    let unknown =
        || Diagnostic::error(Code::Usage, format!("cannot read a texture whose format is {:?}", texture.format()));
    let format = target_format(texture.format()).ok_or_else(unknown)?;
    let format = if format.is_depth() { TargetFormat::Depth32Float } else { format };
    let (texture, Part { mip, layer }) = copyable(device, texture, part)?;
    let row = size[0] * format.bytes();
    let padded_row = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    // The largest textures do not fit in the largest buffer.
    let band = (device.capabilities.buffer_bytes / u64::from(padded_row)).clamp(1, size[1].into()) as u32;
    let mut bytes = Vec::with_capacity(row as usize * size[1] as usize);
    for top in (0..size[1]).step_by(band as usize) {
        let rows = band.min(size[1] - top);
        let origin = wgpu::Origin3d { x, y: y + top, z: layer.unwrap_or(0) };
        let source = wgpu::TexelCopyTextureInfo { mip_level: mip.unwrap_or(0), origin, ..texture.as_image_copy() };
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(padded_row), ..Default::default() };
        let copy = |encoder: &mut wgpu::CommandEncoder, buffer: &wgpu::Buffer| {
            let destination = wgpu::TexelCopyBufferInfo { buffer, layout };
            encoder.copy_texture_to_buffer(source, destination, convert::extent([size[0], rows, 1]));
        };
        download(device, u64::from(padded_row) * u64::from(rows), copy, |padded| {
            padded.chunks(padded_row as usize).for_each(|padded| bytes.extend_from_slice(&padded[..row as usize]));
        })?;
    }
    Ok(Pixels { size, format, bytes })
}

/// The part itself if it can be copied to a buffer, and otherwise a texture that it is drawn to.
fn copyable(device: &Device, texture: &wgpu::Texture, part: Part) -> Result<(wgpu::Texture, Part), Diagnostic> {
    let (is_depth, multisampled) = (texture.format().has_depth_aspect(), texture.sample_count() > 1);
    if texture.usage().contains(TextureUsages::COPY_SRC) && !is_depth && !multisampled {
        return Ok((texture.clone(), part));
    }
    if !texture.usage().contains(TextureUsages::TEXTURE_BINDING) || texture.dimension() != wgpu::TextureDimension::D2 {
        let usage = if is_depth || multisampled { "TEXTURE_BINDING" } else { "COPY_SRC" };
        return Err(Diagnostic::error(Code::Usage, format!("cannot read a texture that lacks the usage {usage}")));
    }
    let format = if is_depth { wgpu::TextureFormat::R32Float } else { texture.format() };
    let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
    let descriptor = utility::flat_texture(SUBJECT, part_size(texture, part)?, format, usage);
    let part = Part { mip: part.mip.or(Some(0)), layer: part.layer.or(Some(0)) };
    device.run(SUBJECT, |encoder| {
        let source = Target::new(texture.clone(), texture.format());
        let source = source.binding(part, wgpu::TextureViewDimension::D2, TextureUsages::TEXTURE_BINDING);
        let copy = device.create_texture(&descriptor);
        let fill = Fill::new(device, Filler::Copy { multisampled }, &source, format);
        fill.draw(encoder, SUBJECT, &copy.create_view(&Default::default()));
        (copy, Part::default())
    })
}

/// Has `copy` fill a new buffer, and hands its bytes to `read`.
fn download<T>(
    device: &Device,
    size: u64,
    copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    read: impl FnOnce(&[u8]) -> T,
) -> Result<T, Diagnostic> {
    let (sender, receiver) = std::sync::mpsc::channel();
    let buffer = device.run(SUBJECT, |encoder| {
        let buffer = device.create_buffer(SUBJECT, size, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        copy(encoder, &buffer);
        buffer
    })?;
    device.guard(SUBJECT, || buffer.map_async(wgpu::MapMode::Read, .., move |outcome| _ = sender.send(outcome)))?;
    device.wait()?;
    // Another thread's poll may be the one that runs the callback.
    let mapped = receiver.recv().ok().and_then(Result::ok).and_then(|()| buffer.get_mapped_range(..).ok());
    let failed =
        || device.lost().unwrap_or_else(|| Diagnostic::error(Code::DeviceLost, "the GPU did not hand back its memory"));
    mapped.map(|bytes| read(&bytes)).ok_or_else(failed)
}

fn part_size(texture: &wgpu::Texture, part: Part) -> Result<[u32; 2], Diagnostic> {
    let (mip, mips) = (part.mip.unwrap_or(0), texture.mip_level_count());
    if mip >= mips {
        return Err(Diagnostic::error(Code::Usage, format!("there is no mip {mip}: the last is {}", mips - 1)));
    }
    let size = texture.size().mip_level_size(mip, texture.dimension());
    match part.layer.filter(|&layer| layer >= size.depth_or_array_layers) {
        Some(layer) => Err(Diagnostic::error(
            Code::Usage,
            format!("there is no layer {layer}: the last is {}", size.depth_or_array_layers - 1),
        )),
        None => Ok([size.width, size.height]),
    }
}
