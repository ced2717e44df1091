//! Joins egui to the window and the device.

use std::time::Duration;

use egui::{ClippedPrimitive, Event, FullOutput, RawInput, TexturesDelta, Ui, ViewportId};
use egui_wgpu::{RendererOptions, ScreenDescriptor};
use winit::event::WindowEvent;
use winit::window::Window;

use super::panels::theme;
use crate::gpu::Gpu;

const DOUBLE_CLICK: Duration = Duration::from_millis(400);

pub(super) struct Gui {
    state: egui_winit::State,
    renderer: egui_wgpu::Renderer,
    /// How long the window was busy before each of the last few layouts. Two clicks are four events, and each may
    /// come in a layout of its own.
    delays: [Duration; 3],
}

/// One run of the panels, ready to draw.
pub(super) struct Painted {
    primitives: Vec<ClippedPrimitive>,
    textures: TexturesDelta,
    pixels_per_point: f32,
    /// How soon the panels will change with no input, as when a tooltip is about to show.
    pub repaint_after: Duration,
}

impl Painted {
    fn screen(&self, size_in_pixels: [u32; 2]) -> ScreenDescriptor {
        ScreenDescriptor { size_in_pixels, pixels_per_point: self.pixels_per_point }
    }
}

impl Gui {
    pub fn new(gpu: &Gpu, window: &Window, format: wgpu::TextureFormat) -> Self {
        let context = egui::Context::default();
        theme::install(&context);
        // A slow frame can come between a press and its release, and that is still a click.
        context.options_mut(|options| options.input_options.max_click_duration = f64::INFINITY);
        let (scale, largest) = (window.scale_factor() as f32, gpu.capabilities().texture_size as usize);
        let options = RendererOptions { dithering: false, ..Default::default() };
        Self {
            state: egui_winit::State::new(context, ViewportId::ROOT, window, Some(scale), None, Some(largest)),
            renderer: egui_wgpu::Renderer::new(gpu.device(), format, options),
            delays: Default::default(),
        }
    }

    /// Passes an event to egui, and returns whether it calls for a redraw.
    pub fn take_input(&mut self, window: &Window, event: &WindowEvent) -> bool {
        self.state.on_window_event(window, event).repaint
    }

    pub fn context(&self) -> &egui::Context {
        self.state.egui_ctx()
    }

    /// Takes what has happened since the last layout. The window has been too busy to listen for `delay` of that time.
    pub fn gather(&mut self, window: &Window, delay: Duration) -> RawInput {
        // Events carry no time of their own, so a slow frame between two clicks would keep them from being a double one.
        self.delays.rotate_left(1);
        self.delays[2] = delay;
        let allowed = DOUBLE_CLICK + self.delays.iter().sum::<Duration>();
        self.context().options_mut(|options| options.input_options.max_double_click_delay = allowed.as_secs_f64());
        self.state.take_egui_input(window)
    }

    /// Lays out the panels with `show`, and returns its last result with what there is to paint.
    pub fn run<T: Default>(
        &mut self,
        window: &Window,
        mut input: RawInput,
        mut show: impl FnMut(&mut Ui) -> T,
    ) -> (T, Painted) {
        let context = self.context().clone();
        let mut output = FullOutput::default();
        let mut result = T::default();
        // egui sees only where the mouse ends up in a pass. A slow technique leaves time for a whole drag
        // between two redraws, so each press and release gets a pass of its own.
        let events = std::mem::take(&mut input.events);
        let is_button = |event: &Event| matches!(event, Event::PointerButton { .. });
        let mut batches: Vec<_> = events.chunk_by(|a, b| !is_button(a) && !is_button(b)).collect();
        if batches.is_empty() {
            batches.push(&[]);
        }
        for batch in batches {
            output.append(context.run_ui(RawInput { events: batch.to_vec(), ..input.take() }, |ui| result = show(ui)));
        }
        self.state.handle_platform_output(window, output.platform_output);
        let painted = Painted {
            primitives: context.tessellate(output.shapes, output.pixels_per_point),
            textures: output.textures_delta,
            pixels_per_point: output.pixels_per_point,
            repaint_after: output.viewport_output.get(&ViewportId::ROOT).map_or(Duration::MAX, |it| it.repaint_delay),
        };
        (result, painted)
    }

    pub fn upload(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        painted: &Painted,
        size: [u32; 2],
    ) -> Vec<wgpu::CommandBuffer> {
        for (&id, changes) in &painted.textures.set {
            changes.iter().for_each(|change| self.renderer.update_texture(gpu.device(), gpu.queue(), id, change));
        }
        self.renderer.update_buffers(gpu.device(), gpu.queue(), encoder, &painted.primitives, &painted.screen(size))
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass<'static>, painted: &Painted, size: [u32; 2]) {
        self.renderer.render(pass, &painted.primitives, &painted.screen(size));
    }

    /// Frees what the panels no longer use, once their commands are submitted.
    pub fn release(&mut self, painted: Painted) {
        painted.textures.free.iter().for_each(|id| self.renderer.free_texture(id));
    }
}

/// egui asserts that changes to its textures are never dropped by accident.
impl Drop for Painted {
    fn drop(&mut self) {
        self.textures.clear();
    }
}
