//! The contents of a texture or buffer, on their way to another device through the CPU.
//!
//! Saving submits copies and does not wait for them. Restoring waits, and submits only to the other device.

mod planes;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::{Memory, Object, Target};
use crate::gpu::device::{Device, convert};
use crate::render::Part;
use crate::source::{Code, Diagnostic};
use planes::Plane;

const SUBJECT: &str = "a copy of the frame's state";

/// The device that contents were saved on, and the one that they are restored on.
#[derive(Clone, Copy)]
pub(crate) struct Route<'a> {
    pub from: &'a Device,
    pub to: &'a Device,
}

pub(crate) enum Saved {
    Buffer(Download),
    /// A target's texture, and then those of its tail.
    Target(Vec<SavedTexture>),
}

pub(crate) enum SavedTexture {
    Bands(Vec<Band>),
    /// Depth and multisampled textures cannot be copied from a buffer, so they are drawn.
    Planes(Vec<Plane>),
}

/// A buffer that the CPU can read once the GPU has filled it.
pub(crate) struct Download {
    buffer: wgpu::Buffer,
    is_mapped: Arc<OnceLock<bool>>,
}

/// Some rows of one mip of one layer.
pub(crate) struct Band {
    mip_level: u32,
    origin: wgpu::Origin3d,
    size: wgpu::Extent3d,
    layout: wgpu::TexelCopyBufferLayout,
    download: Download,
}

impl Saved {
    pub fn new(device: &Device, memory: &Memory) -> Result<Self, Diagnostic> {
        device.run(SUBJECT, |encoder| match &memory.object {
            Object::Buffer(buffer) => Self::Buffer(Download::of_buffer(device, encoder, buffer, buffer.size())),
            Object::Texture(target) => {
                let holders = target.holders(Part::default());
                Self::Target(holders.map(|(holder, _)| SavedTexture::new(device, encoder, holder)).collect())
            }
        })
    }

    /// Fills memory that is described as the saved memory was.
    pub fn restore(&self, route: Route<'_>, memory: &Memory) -> Result<(), Diagnostic> {
        route.to.guard(SUBJECT, || match (self, &memory.object) {
            (Self::Buffer(download), Object::Buffer(buffer)) => download.restore(route, buffer),
            (Self::Target(saved), Object::Texture(target)) => {
                let mut pairs = saved.iter().zip(target.holders(Part::default()));
                pairs.try_for_each(|(saved, (holder, _))| saved.restore(route, holder))
            }
            _ => Err(Diagnostic::bug("saved contents do not fit their memory")),
        })?
    }
}

impl SavedTexture {
    fn new(device: &Device, encoder: &mut wgpu::CommandEncoder, target: &Target) -> Self {
        if target.format.has_depth_aspect() || target.texture.sample_count() > 1 {
            Self::Planes(planes::save(device, encoder, target))
        } else {
            Self::Bands(save_bands(device, encoder, &target.texture))
        }
    }

    fn restore(&self, route: Route<'_>, target: &Target) -> Result<(), Diagnostic> {
        match self {
            Self::Bands(bands) => restore_bands(route, bands, &target.texture),
            Self::Planes(planes) => planes::restore(route, planes, target),
        }
    }
}

impl Download {
    /// `fill` records what fills the buffer.
    fn new(
        device: &Device,
        encoder: &mut wgpu::CommandEncoder,
        size: u64,
        fill: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Self {
        let buffer = device.create_buffer(SUBJECT, size, wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
        fill(encoder, &buffer);
        let is_mapped = Arc::new(OnceLock::new());
        let outcome = is_mapped.clone();
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |mapped| _ = outcome.set(mapped.is_ok()));
        Self { buffer, is_mapped }
    }

    /// The first `size` bytes of a buffer.
    pub fn of_buffer(device: &Device, encoder: &mut wgpu::CommandEncoder, source: &wgpu::Buffer, size: u64) -> Self {
        Self::new(device, encoder, size, |encoder, buffer| encoder.copy_buffer_to_buffer(source, 0, buffer, 0, size))
    }

    pub fn restore(&self, route: Route<'_>, buffer: &wgpu::Buffer) -> Result<(), Diagnostic> {
        self.bytes(route.from).map(|bytes| route.to.write_buffer(buffer, 0, &bytes))
    }

    fn bytes(&self, device: &Device) -> Result<wgpu::BufferView, Diagnostic> {
        // A poll that waits would hold a lock which the thread that draws needs in order to submit.
        device.poll(wgpu::PollType::Poll)?;
        while self.is_mapped.get().is_none() {
            std::thread::sleep(Duration::from_millis(1));
            device.poll(wgpu::PollType::Poll)?;
        }
        let view = (self.is_mapped.get() == Some(&true)).then(|| self.buffer.get_mapped_range(..).ok());
        view.flatten().ok_or_else(|| Diagnostic::error(Code::DeviceLost, "the GPU did not hand back its memory"))
    }
}

fn save_bands(device: &Device, encoder: &mut wgpu::CommandEncoder, texture: &wgpu::Texture) -> Vec<Band> {
    let texel_bytes = texture.format().block_copy_size(None).unwrap_or_default();
    let mut bands = Vec::new();
    for mip_level in 0..texture.mip_level_count() {
        let whole = texture.size().mip_level_size(mip_level, texture.dimension());
        let row = (whole.width * texel_bytes).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row), ..Default::default() };
        // The largest textures do not fit in the largest buffer.
        let most_rows = (device.capabilities.buffer_bytes / u64::from(row)).clamp(1, whole.height.into()) as u32;
        for z in 0..whole.depth_or_array_layers {
            for y in (0..whole.height).step_by(most_rows as usize) {
                let origin = wgpu::Origin3d { x: 0, y, z };
                let size = convert::extent([whole.width, most_rows.min(whole.height - y), 1]);
                let source = wgpu::TexelCopyTextureInfo { mip_level, origin, ..texture.as_image_copy() };
                let bytes = u64::from(row) * u64::from(size.height);
                let download = Download::new(device, encoder, bytes, |encoder, buffer| {
                    encoder.copy_texture_to_buffer(source, wgpu::TexelCopyBufferInfo { buffer, layout }, size);
                });
                bands.push(Band { mip_level, origin, size, layout, download });
            }
        }
    }
    bands
}

fn restore_bands(route: Route<'_>, bands: &[Band], texture: &wgpu::Texture) -> Result<(), Diagnostic> {
    for &Band { mip_level, origin, size, layout, ref download } in bands {
        let destination = wgpu::TexelCopyTextureInfo { mip_level, origin, ..texture.as_image_copy() };
        route.to.queue.write_texture(destination, &download.bytes(route.from)?, layout, size);
    }
    Ok(())
}
