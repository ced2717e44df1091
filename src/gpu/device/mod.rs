//! The device, with what all that uses it shares: counters, samplers, errors and a few small pipelines.

pub(super) mod adapter;
mod batches;
mod capabilities;
pub(super) mod convert;
mod failure;
pub(super) mod measure;
mod platform;
pub(super) mod utility;

use std::collections::HashMap;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(crate) use self::batches::Batches;
pub(crate) use self::capabilities::shared_buffer_slots;
use self::convert::SamplerState;
use self::failure::Failures;
pub use self::platform::Platform;
use self::utility::Utilities;
use crate::plan::Capabilities;

const DEFAULT_MEMORY_LIMIT: u64 = 8 << 30;

/// A wgpu device. Everything is made through it, so that it is counted and its errors become diagnostics.
pub(crate) struct Device {
    pub adapter: wgpu::Adapter,
    pub raw: wgpu::Device,
    pub queue: wgpu::Queue,
    pub capabilities: Capabilities,
    pub platform: Platform,
    pub is_software: bool,
    /// Whether it is Mesa's software driver, whose faults are worked round.
    pub is_lavapipe: bool,
    /// Whether it is a lavapipe that compiles the values of uniforms into its shaders.
    pub inlines_uniforms: bool,
    pub uniform_alignment: usize,
    pub utilities: Utilities,
    /// The most bytes that one plan and scene may take.
    pub memory_limit: AtomicU64,
    /// Turns anisotropic filtering off.
    pub isotropic: AtomicBool,
    counters: Mutex<Counters>,
    samplers: Mutex<HashMap<SamplerState, wgpu::Sampler>>,
    failures: Arc<Failures>,
}

/// What a [`Gpu`](crate::gpu::Gpu) has made so far. A steady frame adds only to `bytes_uploaded`, and only if a
/// uniform that it reads has changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// Pipelines of plans. The backend's own, such as the one that makes mips, do not count.
    pub pipelines_built: u64,
    /// Textures of every kind.
    pub textures_created: u64,
    /// Buffers of every kind.
    pub buffers_created: u64,
    /// Bind groups.
    pub bind_groups_created: u64,
    /// Bytes written from the CPU to buffers and textures.
    pub bytes_uploaded: u64,
}

impl Device {
    pub fn new(adapter: wgpu::Adapter, raw: wgpu::Device, queue: wgpu::Queue) -> Self {
        Self {
            capabilities: capabilities::describe(&adapter, raw.features(), &raw.limits()),
            platform: Platform::of(&adapter),
            is_software: adapter.get_info().device_type == wgpu::DeviceType::Cpu,
            is_lavapipe: is_lavapipe(&adapter),
            inlines_uniforms: is_lavapipe(&adapter) && inlines_uniforms(&adapter.get_info().driver_info),
            uniform_alignment: raw.limits().min_uniform_buffer_offset_alignment as usize,
            adapter,
            raw,
            queue,
            utilities: Utilities::default(),
            memory_limit: DEFAULT_MEMORY_LIMIT.into(),
            isotropic: false.into(),
            counters: Mutex::default(),
            samplers: Mutex::default(),
            failures: Arc::default(),
        }
    }

    pub(crate) fn has_anisotropy(&self) -> bool {
        !self.is_software && !self.isotropic.load(Relaxed)
    }

    pub(crate) fn memory_limit(&self) -> u64 {
        self.memory_limit.load(Relaxed)
    }

    pub(crate) fn count(&self) -> MutexGuard<'_, Counters> {
        lock(&self.counters)
    }

    pub(crate) fn encoder(&self, label: &str) -> wgpu::CommandEncoder {
        self.raw.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) })
    }

    pub(crate) fn create_texture(&self, descriptor: &wgpu::TextureDescriptor<'_>) -> wgpu::Texture {
        self.count().textures_created += 1;
        self.raw.create_texture(descriptor)
    }

    pub(crate) fn create_buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.count().buffers_created += 1;
        self.raw.create_buffer(&wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false })
    }

    pub(crate) fn create_bind_group<'a>(
        &self,
        label: &str,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = (u32, wgpu::BindingResource<'a>)>,
    ) -> wgpu::BindGroup {
        self.count().bind_groups_created += 1;
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries: Vec<_> = resources.into_iter().map(entry).collect();
        self.raw.create_bind_group(&wgpu::BindGroupDescriptor { label: Some(label), layout, entries: &entries })
    }

    pub(crate) fn write_buffer(&self, buffer: &wgpu::Buffer, offset: u64, bytes: &[u8]) {
        if !bytes.is_empty() {
            self.count().bytes_uploaded += bytes.len() as u64;
            self.queue.write_buffer(buffer, offset, bytes);
        }
    }

    /// Has `fill` write the start of a buffer in place, which saves a copy.
    pub(crate) fn write_buffer_with(
        &self,
        buffer: &wgpu::Buffer,
        size: usize,
        fill: impl FnOnce(wgpu::WriteOnly<'_, [u8]>),
    ) {
        self.count().bytes_uploaded += size as u64;
        let view = wgpu::BufferSize::new(size as u64).and_then(|size| self.queue.write_buffer_with(buffer, 0, size));
        if let Some(mut view) = view {
            fill(view.slice(..));
        }
    }

    pub(crate) fn sampler(&self, state: SamplerState) -> wgpu::Sampler {
        lock(&self.samplers).entry(state).or_insert_with(|| self.raw.create_sampler(&state.descriptor())).clone()
    }
}

fn is_lavapipe(adapter: &wgpu::Adapter) -> bool {
    let info = adapter.get_info();
    info.backend == wgpu::Backend::Vulkan && info.name.starts_with("llvmpipe")
}

/// From Mesa 25, lavapipe leaves uniform buffers alone. `driver` starts like `Mesa 22.3.6`.
fn inlines_uniforms(driver: &str) -> bool {
    let major = driver.strip_prefix("Mesa ").and_then(|version| version.split('.').next()?.parse::<u32>().ok());
    major.is_none_or(|major| major < 25)
}

/// Every lock here guards a cache or a count, which a panic elsewhere leaves usable.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A number that no other call gives.
pub(crate) fn unique() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_lavapipe_that_is_known_to_be_new_gets_its_uniforms_as_they_are() {
        let drivers = ["Mesa 22.3.6 (LLVM 15.0.6)", "unknown", "Mesa 25.0.7-2 (LLVM 19.1.7)", "Mesa 26.2.3"];
        assert_eq!(drivers.map(super::inlines_uniforms), [true, true, false, false]);
    }
}
