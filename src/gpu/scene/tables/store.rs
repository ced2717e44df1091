//! The memory of one table, which is replaced when its size changes.

use wgpu::BufferUsages;

use crate::gpu::device::Device;
use crate::gpu::memory::{Bytes, Memory, MemoryRequest};
use crate::source::{Code, Diagnostic};

pub(super) struct Store {
    pub name: String,
    memory: Option<(MemoryRequest, Memory)>,
}

impl Store {
    pub fn new(name: &str) -> Self {
        Self { name: name.to_owned(), memory: None }
    }

    pub fn memory(&self) -> Option<&Memory> {
        self.memory.as_ref().map(|(_, memory)| memory)
    }

    /// A table's description, with the size that this memory has.
    #[cfg(feature = "viewer")]
    pub fn describe(&self, mut storage: crate::render::Storage) -> Option<crate::render::Storage> {
        use crate::render::{BufferCount, Storage, TargetShape, TargetSize};
        match (&mut storage, &self.memory.as_ref()?.0) {
            (Storage::Buffer(buffer), MemoryRequest::Buffer { size, .. }) => {
                buffer.count = BufferCount::Fixed((size / u64::from(buffer.stride)).try_into().ok()?);
            }
            (Storage::Target(target), MemoryRequest::Texture(texture)) => {
                target.size = TargetSize::Absolute(texture.size.width, texture.size.height);
                target.mips = texture.mip_level_count;
                if let TargetShape::Array(layers) = &mut target.shape {
                    *layers = texture.size.depth_or_array_layers;
                }
            }
            _ => return None,
        }
        Some(storage)
    }

    /// Makes it a buffer of this many bytes, and says whether that lost its contents.
    pub fn reserve_buffer(&mut self, device: &Device, size: u64) -> Result<bool, Diagnostic> {
        let (needed, limit) = (Bytes(size), Bytes(device.capabilities.buffer_bytes));
        if needed > limit {
            let message =
                format!("\"{}\" takes {needed} for this scene, and this device's limit is {limit}", self.name);
            return Err(Diagnostic::error(Code::DeviceLimit, message));
        }
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        self.reserve(device, MemoryRequest::Buffer { size, usage })
    }

    /// Makes it a buffer of just these bytes.
    pub fn set_buffer(&mut self, device: &Device, bytes: &[u8]) -> Result<(), Diagnostic> {
        self.reserve_buffer(device, bytes.len() as u64)?;
        self.write(device, 0, bytes);
        Ok(())
    }

    /// Writes part of a buffer, from the item at `first`.
    pub fn write<T: bytemuck::Pod>(&self, device: &Device, first: u32, items: &[T]) {
        if let Some(buffer) = self.memory().and_then(Memory::buffer) {
            device.write_buffer(buffer, u64::from(first) * size_of::<T>() as u64, bytemuck::cast_slice(items));
        }
    }

    /// Makes it a texture, and gives that.
    pub fn texture(
        &mut self,
        device: &Device,
        descriptor: wgpu::TextureDescriptor<'static>,
    ) -> Result<&wgpu::Texture, Diagnostic> {
        self.reserve(device, MemoryRequest::Texture(descriptor))?;
        let target = self.memory().and_then(Memory::target);
        target.map(|target| &target.texture).ok_or_else(|| Diagnostic::bug("a table's texture is missing"))
    }

    fn reserve(&mut self, device: &Device, request: MemoryRequest) -> Result<bool, Diagnostic> {
        if self.memory.as_ref().is_some_and(|(known, _)| *known == request) {
            return Ok(false);
        }
        let memory = device.guard(&self.name, || Memory::new(device, &self.name, &request))?;
        self.memory = Some((request, memory));
        Ok(true)
    }
}
