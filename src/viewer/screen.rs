//! The window's surface, and all else that goes when a device is lost.

use std::sync::Arc;
use std::time::Duration;

use wgpu::{CurrentSurfaceTexture, SurfaceTexture, TextureFormat};
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::blend::{Blended, Blender};
use super::display::{Display, Shown};
use super::gui::{Gui, Painted};
use crate::gpu::Gpu;
use crate::source::{Code, Diagnostic};

/// The formats that the window may have, best first. egui blends correctly only in one that is not sRGB.
const FORMATS: [TextureFormat; 5] = [
    TextureFormat::Bgra8Unorm,
    TextureFormat::Rgba8Unorm,
    TextureFormat::Rgb10a2Unorm,
    TextureFormat::Bgra8UnormSrgb,
    TextureFormat::Rgba8UnormSrgb,
];

/// What is drawn under the panels.
pub(super) enum Backdrop {
    /// Any texture, texel by texel.
    Texture(Shown),
    Pictures(Blended),
}

pub(super) struct Screen {
    pub gui: Gui,
    display: Display,
    /// It is made when it is first needed.
    blender: Option<Blender>,
    /// It is `None` from when it is lost until the next frame makes another.
    surface: Option<wgpu::Surface<'static>>,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
    /// How many tries in a row have given no frame.
    misses: u32,
    gpu: Gpu,
    instance: wgpu::Instance,
    window: Arc<Window>,
}

/// What a surface needs before the next frame.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Repair {
    Nothing,
    Configure,
    Recreate,
}

/// What to do about one try to acquire a frame.
#[derive(Debug)]
struct Decision {
    /// A frame to draw, or how long to wait before the next try.
    frame: Result<SurfaceTexture, Duration>,
    repair: Repair,
}

fn decide(acquired: CurrentSurfaceTexture, misses: u32) -> Decision {
    // The first retry comes at once, which suits a resize. Later ones wait longer, so that a lasting fault does not spin.
    let backoff = Err(Duration::from_millis(8) * ((1 << misses.min(7)) - 1));
    let (frame, repair) = match acquired {
        CurrentSurfaceTexture::Success(frame) => (Ok(frame), Repair::Nothing),
        CurrentSurfaceTexture::Suboptimal(frame) => (Ok(frame), Repair::Configure),
        CurrentSurfaceTexture::Timeout => (backoff, Repair::Nothing),
        // Not every platform sends an event when the window is uncovered, so this keeps asking.
        CurrentSurfaceTexture::Occluded => (Err(Duration::from_millis(500)), Repair::Nothing),
        CurrentSurfaceTexture::Outdated => (backoff, Repair::Configure),
        CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => (backoff, Repair::Recreate),
    };
    Decision { frame, repair }
}

impl Screen {
    pub fn open(event_loop: &ActiveEventLoop, window: &Arc<Window>) -> Result<Self, Diagnostic> {
        let handle = Box::new(event_loop.owned_display_handle());
        let descriptor = wgpu::InstanceDescriptor::new_with_display_handle_from_env(handle);
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor { backends: Gpu::backends(), ..descriptor });
        // With no driver, both of these fail. The adapter's error is reported first, since it says what to install.
        let surface = create_surface(&instance, window);
        let gpu = Gpu::open_with(&instance, surface.as_ref().ok())?;
        let surface = surface?;
        let formats = surface.get_capabilities(gpu.adapter()).formats;
        let format = FORMATS.into_iter().find(|format| formats.contains(format));
        let (defaults, format) = surface
            .get_default_config(gpu.adapter(), 1, 1)
            .zip(format)
            .ok_or_else(|| cannot_draw("it has no sRGB format"))?;
        Ok(Self {
            gui: Gui::new(&gpu, window, format),
            display: Display::new(&gpu, format),
            blender: None,
            surface: Some(surface),
            configuration: wgpu::SurfaceConfiguration { format, present_mode: wgpu::PresentMode::Fifo, ..defaults },
            is_configured: false,
            misses: 0,
            gpu,
            instance,
            window: window.clone(),
        })
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The window's size, as far as the device can draw it.
    pub fn size(&self) -> [u32; 2] {
        <[u32; 2]>::from(self.window.inner_size()).map(|side| side.clamp(1, self.gpu.capabilities().texture_size))
    }

    /// A frame to draw, or how long to wait before asking again.
    pub fn acquire(&mut self) -> Result<Result<SurfaceTexture, Duration>, Diagnostic> {
        let surface = self.surface.take().map_or_else(|| create_surface(&self.instance, &self.window), Ok)?;
        let size = self.size();
        // The window may change or close between any two calls. This scope catches the error that follows, which
        // would otherwise be blamed on the technique's next frame.
        let scope = self.gpu.device().push_error_scope(wgpu::ErrorFilter::Validation);
        if !self.is_configured || size != [self.configuration.width, self.configuration.height] {
            [self.configuration.width, self.configuration.height] = size;
            surface.configure(self.gpu.device(), &self.configuration);
        }
        let refused = pollster::block_on(scope.pop()).is_some() || self.gpu.lost().is_some();
        let acquired = if refused { CurrentSurfaceTexture::Lost } else { surface.get_current_texture() };
        let Decision { frame, repair } = decide(acquired, self.misses);
        self.misses = if frame.is_ok() { 0 } else { self.misses.saturating_add(1) };
        self.is_configured = repair == Repair::Nothing;
        self.surface = (repair != Repair::Recreate).then_some(surface);
        Ok(frame)
    }

    pub fn present(&mut self, frame: SurfaceTexture, backdrop: Option<Backdrop>, painted: Painted) {
        let mut encoder = self.gpu.device().create_command_encoder(&Default::default());
        let view = frame.texture.create_view(&Default::default());
        let size = [frame.texture.width(), frame.texture.height()];
        let uploads = self.gui.upload(&self.gpu, &mut encoder, &painted, size);
        let attachment = wgpu::RenderPassColorAttachment {
            view: &view,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: wgpu::LoadOp::Clear(self.display.background()), store: wgpu::StoreOp::Store },
        };
        let color_attachments = &[Some(attachment)];
        let descriptor = wgpu::RenderPassDescriptor { label: Some("window"), color_attachments, ..Default::default() };
        let mut pass = encoder.begin_render_pass(&descriptor).forget_lifetime();
        match backdrop {
            Some(Backdrop::Texture(shown)) => self.display.draw(&self.gpu, &mut pass, &shown, size),
            Some(Backdrop::Pictures(blended)) => {
                let blender = self.blender.get_or_insert_with(|| Blender::new(&self.gpu, self.configuration.format));
                blender.draw(&self.gpu, &mut pass, &blended, size);
            }
            None => {}
        }
        self.gui.draw(&mut pass, &painted, size);
        drop(pass);
        self.gpu.queue().submit(uploads.into_iter().chain([encoder.finish()]));
        self.gui.release(painted);
        self.window.pre_present_notify();
        self.gpu.queue().present(frame);
    }
}

fn create_surface(instance: &wgpu::Instance, window: &Arc<Window>) -> Result<wgpu::Surface<'static>, Diagnostic> {
    instance.create_surface(window.clone()).map_err(cannot_draw)
}

fn cannot_draw(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(Code::Window, format!("cannot draw to the window: {cause}"))
        .with_help("`jess render FILE -o picture.png` works without one")
}

#[cfg(test)]
mod tests {
    use super::CurrentSurfaceTexture::{Lost, Occluded, Outdated, Timeout, Validation};
    use super::*;

    #[test]
    fn each_miss_gets_its_repair_and_a_prompt_retry() {
        let repairs = [
            (Timeout, Repair::Nothing),
            (Outdated, Repair::Configure),
            (Lost, Repair::Recreate),
            (Validation, Repair::Recreate),
        ];
        for (acquired, repair) in repairs {
            let decision = decide(acquired, 0);
            assert_eq!((decision.frame.err(), decision.repair), (Some(Duration::ZERO), repair));
        }
    }

    #[test]
    fn no_miss_spins_or_gives_up() {
        let patient = Duration::from_millis(250)..Duration::from_secs(2);
        assert!(patient.contains(&decide(Occluded, 0).frame.unwrap_err()));
        for misses in [6, 100, u32::MAX] {
            for acquired in [Timeout, Occluded, Outdated, Lost, Validation] {
                assert!(patient.contains(&decide(acquired, misses).frame.unwrap_err()));
            }
        }
    }
}
