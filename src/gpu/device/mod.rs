//! The device, with what every plan on it shares.

use std::collections::HashMap;
use std::fmt;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::convert::SamplerState;
use super::failure::Failures;
use super::images::ImageCache;
use super::pipelines::ProgramCache;
use super::utility::Utilities;
use crate::plan::Capabilities;

const DEFAULT_MEMORY_LIMIT: u64 = 8 << 30;

/// A device and its caches. Clones share both, and may go to other threads.
#[derive(Clone)]
pub struct Gpu(pub(super) Arc<Shared>);

pub(super) struct Shared {
    adapter: wgpu::Adapter,
    device: wgpu::Device,
    queue: wgpu::Queue,
    capabilities: Capabilities,
    counters: Mutex<Counters>,
    memory_limit: AtomicU64,
    samplers: Mutex<HashMap<SamplerState, wgpu::Sampler>>,
    pub is_software: bool,
    isotropic: AtomicBool,
    pub uniform_alignment: usize,
    pub failures: Arc<Failures>,
    pub programs: Mutex<ProgramCache>,
    pub images: Mutex<ImageCache>,
    pub utilities: Utilities,
    pub prefers_compute: OnceLock<bool>,
}

/// What a [`Gpu`] has made so far. A steady frame adds only to `bytes_uploaded`, and only if a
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

impl Gpu {
    /// Uses a program's own device. Its error and device-lost handlers are left as they are.
    pub fn wrap(adapter: wgpu::Adapter, device: wgpu::Device, queue: wgpu::Queue) -> Self {
        Self(Arc::new(Shared {
            capabilities: super::capabilities::describe(&adapter, &device),
            is_software: adapter.get_info().device_type == wgpu::DeviceType::Cpu,
            uniform_alignment: device.limits().min_uniform_buffer_offset_alignment as usize,
            adapter,
            device,
            queue,
            counters: Mutex::default(),
            isotropic: false.into(),
            memory_limit: DEFAULT_MEMORY_LIMIT.into(),
            samplers: Mutex::default(),
            failures: Arc::default(),
            programs: Mutex::default(),
            images: Mutex::default(),
            utilities: Utilities::default(),
            prefers_compute: OnceLock::new(),
        }))
    }

    /// The adapter.
    pub fn adapter(&self) -> &wgpu::Adapter {
        &self.0.adapter
    }

    /// The device.
    pub fn device(&self) -> &wgpu::Device {
        &self.0.device
    }

    /// The queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.0.queue
    }

    /// What to compile a technique for.
    pub fn capabilities(&self) -> &Capabilities {
        &self.0.capabilities
    }

    /// What it has made so far.
    pub fn counters(&self) -> Counters {
        *self.count()
    }

    /// Changes the most memory that one plan and scene may take, which is 8 GiB at first.
    pub fn set_memory_limit(&self, bytes: u64) {
        self.0.memory_limit.store(bytes, Relaxed);
    }

    /// Filters materials as a software adapter does, so that one golden picture holds on both.
    #[cfg(feature = "cli")]
    pub(crate) fn without_anisotropy(self) -> Self {
        self.0.isotropic.store(true, Relaxed);
        self
    }

    pub(super) fn has_anisotropy(&self) -> bool {
        !self.0.is_software && !self.0.isotropic.load(Relaxed)
    }

    pub(super) fn memory_limit(&self) -> u64 {
        self.0.memory_limit.load(Relaxed)
    }

    pub(super) fn count(&self) -> MutexGuard<'_, Counters> {
        lock(&self.0.counters)
    }

    pub(super) fn encoder(&self, label: &str) -> wgpu::CommandEncoder {
        self.device().create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) })
    }

    pub(super) fn create_texture(&self, descriptor: &wgpu::TextureDescriptor<'_>) -> wgpu::Texture {
        self.count().textures_created += 1;
        self.device().create_texture(descriptor)
    }

    pub(super) fn create_buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.count().buffers_created += 1;
        self.device().create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    pub(super) fn create_bind_group<'a>(
        &self,
        label: &str,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = (u32, wgpu::BindingResource<'a>)>,
    ) -> wgpu::BindGroup {
        self.count().bind_groups_created += 1;
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries: Vec<_> = resources.into_iter().map(entry).collect();
        self.device().create_bind_group(&wgpu::BindGroupDescriptor { label: Some(label), layout, entries: &entries })
    }

    pub(super) fn write_buffer(&self, buffer: &wgpu::Buffer, offset: u64, bytes: &[u8]) {
        if !bytes.is_empty() {
            self.count().bytes_uploaded += bytes.len() as u64;
            self.queue().write_buffer(buffer, offset, bytes);
        }
    }

    /// Has `fill` write the start of a buffer in place, which saves a copy.
    pub(super) fn write_buffer_with(
        &self,
        buffer: &wgpu::Buffer,
        size: usize,
        fill: impl FnOnce(wgpu::WriteOnly<'_, [u8]>),
    ) {
        self.count().bytes_uploaded += size as u64;
        let view = wgpu::BufferSize::new(size as u64).and_then(|size| self.queue().write_buffer_with(buffer, 0, size));
        if let Some(mut view) = view {
            fill(view.slice(..));
        }
    }

    pub(super) fn sampler(&self, state: SamplerState) -> wgpu::Sampler {
        lock(&self.0.samplers).entry(state).or_insert_with(|| self.device().create_sampler(&state.descriptor())).clone()
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Gpu").field(&self.adapter().get_info().name).finish()
    }
}

/// Every lock here guards a cache or a count, which a panic elsewhere leaves usable.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A number that no other call gives.
pub(super) fn unique() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}
