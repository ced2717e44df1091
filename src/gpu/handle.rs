//! The public face of a device: it wraps the device with the caches that every plan on it shares.

use std::fmt;
use std::ops::RangeBounds;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use super::device::{Counters, Device, Platform, adapter, measure};
use super::memory::images::ImageCache;
use super::memory::{Pixels, readback};
use super::pipeline::ProgramCache;
use crate::plan::Capabilities;
use crate::render::Part;
use crate::source::{Code, Diagnostic};

/// A device and its caches. Clones share both, and may go to other threads.
#[derive(Clone)]
pub struct Gpu(pub(super) Arc<Shared>);

pub(super) struct Shared {
    pub device: Device,
    pub programs: ProgramCache,
    pub images: ImageCache,
    prefers_compute: OnceLock<bool>,
}

impl Gpu {
    /// Opens a device with no window. wgpu's `WGPU_*` variables choose the adapter.
    pub fn open() -> Result<Self, Diagnostic> {
        Self::open_with(&adapter::headless_instance(), None)
    }

    /// [`Gpu::open`] on another thread, while this one does `work` for the device that is to come. A driver takes about as
    /// long as a technique takes to load. If `measures`, [`Gpu::prefers_compute`] is found out meanwhile too.
    #[cfg(feature = "cli")]
    pub(crate) fn open_during<T>(
        measures: bool,
        work: impl FnOnce(Capabilities) -> T,
    ) -> Result<(Self, T), Diagnostic> {
        let adapter = adapter::choose(&adapter::headless_instance(), None)?;
        let capabilities = adapter::foresee(&adapter);
        // The scope also waits after a panic, since a driver may crash if the process ends during a call.
        std::thread::scope(|scope| {
            let opening = scope.spawn(|| {
                let gpu = Self::new(adapter::open_device(adapter)?);
                if measures {
                    gpu.prefers_compute();
                }
                Ok::<_, Diagnostic>(gpu)
            });
            let done = work(capabilities);
            Ok((opening.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?, done))
        })
    }

    /// The backends to make an instance with: those that `WGPU_BACKEND` names, or else all but OpenGL.
    pub fn backends() -> wgpu::Backends {
        adapter::backends()
    }

    /// A warning if the adapter's backend is not supported.
    pub fn warning(&self) -> Option<Diagnostic> {
        let message = "OpenGL is unsupported: some techniques fail on it, and some draw wrong pixels";
        let warning = Diagnostic::warning(Code::AdapterChoice, message)
            .with_help("unset WGPU_BACKEND to use Vulkan, Metal or DX12");
        (self.adapter().get_info().backend == wgpu::Backend::Gl).then_some(warning)
    }

    /// Opens a device of `instance` that can present to `surface`, with the adapter's own limits.
    pub fn open_with(instance: &wgpu::Instance, surface: Option<&wgpu::Surface<'_>>) -> Result<Self, Diagnostic> {
        adapter::open(instance, surface).map(Self::new)
    }

    /// Opens a device without waiting, which a browser does not allow.
    #[cfg(all(feature = "player", target_family = "wasm"))]
    pub(crate) async fn request(adapter: wgpu::Adapter) -> Result<Self, Diagnostic> {
        adapter::request_device(adapter).await.map(Self::new)
    }

    /// Reports the loss of the device or, once, an error that the browser has found in earlier work.
    #[cfg(all(feature = "player", target_family = "wasm"))]
    pub(crate) fn check(&self) -> Result<(), Diagnostic> {
        self.lost().map_or_else(|| self.0.device.check_stray(), Err)
    }

    /// Opens a second device on this one's adapter, whose work never holds up this one's queue.
    #[cfg(feature = "viewer")]
    pub(crate) fn open_twin(&self) -> Result<Self, Diagnostic> {
        let twin = Self::new(adapter::open_twin(self.adapter())?);
        twin.set_memory_limit(self.0.device.memory_limit());
        Ok(twin)
    }

    /// Uses a program's own device. Its error and device-lost handlers are left as they are.
    pub fn wrap(adapter: wgpu::Adapter, device: wgpu::Device, queue: wgpu::Queue) -> Self {
        Self::new(Device::new(adapter, device, queue))
    }

    /// The same device with caches of its own, and with the workarounds of another platform, so that any adapter can
    /// test those.
    #[doc(hidden)]
    pub fn imitating(&self, platform: Platform) -> Self {
        let mut device = Device::new(self.adapter().clone(), self.device().clone(), self.queue().clone());
        device.platform = platform;
        Self::new(device)
    }

    fn new(device: Device) -> Self {
        let (programs, images) = (ProgramCache::default(), ImageCache::default());
        Self(Arc::new(Shared { device, programs, images, prefers_compute: OnceLock::new() }))
    }

    /// The adapter.
    pub fn adapter(&self) -> &wgpu::Adapter {
        &self.0.device.adapter
    }

    /// The device.
    pub fn device(&self) -> &wgpu::Device {
        &self.0.device.raw
    }

    /// The queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.0.device.queue
    }

    /// What to compile a technique for.
    pub fn capabilities(&self) -> &Capabilities {
        &self.0.device.capabilities
    }

    /// What it has made so far.
    pub fn counters(&self) -> Counters {
        *self.0.device.count()
    }

    /// Changes the most memory that one plan and scene may take, which is 8 GiB at first.
    pub fn set_memory_limit(&self, bytes: u64) {
        self.0.device.memory_limit.store(bytes, Relaxed);
    }

    /// Filters materials as a software adapter does, so that one golden picture holds on both.
    #[cfg(feature = "cli")]
    pub(crate) fn without_anisotropy(self) -> Self {
        self.0.device.isotropic.store(true, Relaxed);
        self
    }

    /// Why the device is lost, if it is. To go on, open another and prepare the plan again.
    /// The loss of a [wrapped](Self::wrap) device shows here only after a call has failed from it.
    pub fn lost(&self) -> Option<Diagnostic> {
        self.0.device.lost()
    }

    /// Blocks until all submitted work is done.
    pub fn wait(&self) -> Result<(), Diagnostic> {
        self.0.device.wait()
    }

    /// Whether fullscreen passes are clearly faster as compute on this adapter, as they are on
    /// GPUs with little raster hardware. The first call submits a short measurement and waits for it.
    #[doc(hidden)]
    pub fn prefers_compute(&self) -> bool {
        *self.0.prefers_compute.get_or_init(|| measure::prefers_compute(&self.0.device))
    }

    /// Reads one mip of one layer, or of one slice of a volume; `None` in `part` stands for 0.
    /// Of a multisampled texture it reads sample 0. Like the other reads, it submits and waits.
    #[doc(hidden)]
    pub fn read_texture(&self, texture: &wgpu::Texture, part: Part) -> Result<Pixels, Diagnostic> {
        readback::read_texture(&self.0.device, texture, part)
    }

    /// Reads one pixel of what [`Gpu::read_texture`] would, as [`Pixels::get`] gives it.
    #[doc(hidden)]
    pub fn read_pixel(&self, texture: &wgpu::Texture, part: Part, pixel: [u32; 2]) -> Result<[f64; 4], Diagnostic> {
        readback::read_pixel(&self.0.device, texture, part, pixel)
    }

    /// Reads a range of a buffer's bytes, or as much of the range as the buffer has.
    #[doc(hidden)]
    pub fn read_buffer(&self, buffer: &wgpu::Buffer, bytes: impl RangeBounds<u64>) -> Result<Vec<u8>, Diagnostic> {
        readback::read_buffer(&self.0.device, buffer, bytes)
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Gpu").field(&self.adapter().get_info().name).finish()
    }
}
