//! A buffer that is replaced when its contents outgrow it.

use crate::gpu::device::Device;
use crate::gpu::memory::Bytes;
use crate::source::{Code, Diagnostic};

/// Enough for one element of anything, so that an empty scene still has buffers to bind.
const LEAST_BYTES: u64 = 256;

#[derive(Default)]
pub(super) struct GrowingBuffer(Option<wgpu::Buffer>);

impl GrowingBuffer {
    pub fn get(&self) -> Option<&wgpu::Buffer> {
        self.0.as_ref()
    }

    /// Makes room for `bytes`, and says whether that lost the contents. A buffer that is replaced
    /// gets room to grow, and one that is mostly empty shrinks.
    pub fn reserve(
        &mut self,
        device: &Device,
        label: &str,
        bytes: u64,
        usage: wgpu::BufferUsages,
    ) -> Result<bool, Diagnostic> {
        let needed = bytes.max(LEAST_BYTES);
        if self.get().is_some_and(|buffer| (needed..=needed * 8).contains(&buffer.size())) {
            return Ok(false);
        }
        // Only a part of a vertex buffer is ever bound as storage.
        let is_storage = usage.contains(wgpu::BufferUsages::STORAGE) && !usage.contains(wgpu::BufferUsages::VERTEX);
        let limit = if is_storage { device.capabilities.buffer_bytes } else { device.raw.limits().max_buffer_size };
        if needed > limit {
            let (needed, limit) = (Bytes(needed), Bytes(limit));
            return Err(Diagnostic::error(
                Code::DeviceLimit,
                format!("{label} take {needed}, and this device's limit is {limit}"),
            ));
        }
        let size = if self.0.is_some() { needed + needed / 2 } else { needed }.min(limit) / 4 * 4;
        self.0 = Some(device.guard(label, || device.create_buffer(label, size, usage | wgpu::BufferUsages::COPY_DST))?);
        Ok(true)
    }

    pub fn write(&self, device: &Device, offset: u64, bytes: &[u8]) {
        self.0.iter().for_each(|buffer| device.write_buffer(buffer, offset, bytes));
    }
}

/// Puts a buffer of just this size in a slot, unless it has one, and says whether the buffer is new.
pub(super) fn fit(
    slot: &mut Option<wgpu::Buffer>,
    device: &Device,
    label: &str,
    size: u64,
    usage: wgpu::BufferUsages,
) -> bool {
    let is_new = slot.as_ref().is_none_or(|buffer| buffer.size() != size);
    if is_new {
        *slot = Some(device.create_buffer(label, size, usage));
    }
    is_new
}
