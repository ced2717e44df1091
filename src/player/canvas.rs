//! The canvas, with the device that draws on it.

use std::sync::Arc;

use wgpu::web_sys::HtmlCanvasElement;

use crate::gpu::{Gpu, target_format};
use crate::render::TargetFormat;
use crate::source::{Code, Diagnostic, Diagnostics};

/// The most frames that may wait for the GPU. More would only make a slow technique answer late.
const MOST_UNFINISHED: usize = 2;

pub(super) struct Canvas {
    gpu: Gpu,
    surface: wgpu::Surface<'static>,
    /// A canvas's own format is never sRGB, so frames draw through a view that is.
    own_format: wgpu::TextureFormat,
    format: TargetFormat,
    /// It is `None` until the first frame.
    size: Option<[u32; 2]>,
    /// Each frame holds a clone of this until the GPU has finished it.
    unfinished: Arc<()>,
}

impl Canvas {
    pub async fn open(element: HtmlCanvasElement) -> Result<Self, Diagnostic> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let power_preference = wgpu::PowerPreference::HighPerformance;
        let adapter = instance.request_adapter(&wgpu::RequestAdapterOptions { power_preference, ..Default::default() });
        let adapter = adapter.await.map_err(|_| {
            Diagnostic::error(Code::NoAdapter, "this browser has WebGPU, but offers no GPU to run it on")
                .with_help("turn on hardware acceleration in its settings, or update the graphics driver")
        })?;
        let surface = instance.create_surface(wgpu::SurfaceTarget::Canvas(element)).map_err(refusal)?;
        // The first is the one that the browser can show without a copy.
        let formats = surface.get_capabilities(&adapter).formats.into_iter();
        let mut formats = formats.filter_map(|own| Some((own, target_format(own.add_srgb_suffix())?)));
        let (own_format, format) = formats.next().ok_or_else(|| refusal("it has no format that jess knows"))?;
        let gpu = Gpu::request(adapter).await?;
        Ok(Self { gpu, surface, own_format, format, size: None, unfinished: Arc::default() })
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    pub fn format(&self) -> TargetFormat {
        self.format
    }

    pub fn size(&self) -> Option<[u32; 2]> {
        self.size
    }

    /// The nearest size of the same shape that the device can draw.
    pub fn fit(&self, size: [u32; 2]) -> [u32; 2] {
        let most = u64::from(self.gpu.capabilities().texture_size);
        let longest = u64::from(size[0].max(size[1])).max(most);
        size.map(|side| (u64::from(side) * most / longest).max(1) as u32)
    }

    pub fn is_busy(&self) -> bool {
        Arc::strong_count(&self.unfinished) > 1
    }

    /// Whether the next frame should wait for the GPU to catch up.
    pub fn is_behind(&self) -> bool {
        Arc::strong_count(&self.unfinished) > MOST_UNFINISHED
    }

    /// Shows what `render` draws into a texture of this size.
    pub fn draw(
        &mut self,
        size: [u32; 2],
        render: impl FnOnce(&wgpu::Texture) -> Result<(), Diagnostics>,
    ) -> Result<(), Diagnostics> {
        if self.size.replace(size) != Some(size) {
            self.configure(size);
        }
        let wgpu::CurrentSurfaceTexture::Success(output) = self.surface.get_current_texture() else {
            return Err(refusal("it gave no texture").into());
        };
        render(&output.texture)?;
        self.gpu.queue().present(output);
        let unfinished = Arc::clone(&self.unfinished);
        self.gpu.queue().on_submitted_work_done(move || drop(unfinished));
        Ok(())
    }

    fn configure(&self, [width, height]: [u32; 2]) {
        let configuration = wgpu::SurfaceConfiguration {
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
            format: self.own_format,
            color_space: wgpu::SurfaceColorSpace::Srgb,
            width,
            height,
            present_mode: wgpu::PresentMode::Fifo,
            desired_maximum_frame_latency: MOST_UNFINISHED as u32,
            alpha_mode: wgpu::CompositeAlphaMode::Opaque,
            view_formats: vec![self.own_format.add_srgb_suffix()],
        };
        self.surface.configure(self.gpu.device(), &configuration);
    }
}

/// The browser would keep the device's memory until it collects garbage, and the next file may need it at once.
impl Drop for Canvas {
    fn drop(&mut self) {
        self.gpu.device().destroy();
    }
}

fn refusal(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(Code::NoAdapter, format!("the browser cannot show WebGPU on this page's canvas: {cause}"))
}
