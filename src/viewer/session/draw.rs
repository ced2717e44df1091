//! Drawing the technique's next frame into the picture.

use std::time::{Duration, Instant};

use super::sizing::Leeway;
use super::{PICTURE_FORMAT, Session};
use crate::gpu::{Frame, Gpu, texture_format};
use crate::host::playback::Tick;
use crate::source::Diagnostics;

impl Session {
    pub fn is_due(&self) -> bool {
        let has_input = self.controls.has_news() && self.clock.advances();
        self.is_open() && self.has_technique() && self.failure.is_empty() && (self.clock.is_due() || has_input)
    }

    /// Draws a frame for a viewport of this size if one is due, and says whether it tried.
    pub fn draw(&mut self, viewport: [u32; 2]) -> bool {
        let (full, size) = self.choose_size(viewport);
        if full != viewport && self.told_viewport.replace(viewport) != Some(viewport) && self.clock.pace.has_sized_state
        {
            let [width, height] = full;
            self.notify(format!("Kept at {width}x{height} so that it goes on. R starts it again at the new size."));
        }
        if self.last_frame.size != size {
            self.last_frame.size = size;
            self.invalidate();
        }
        self.clock.animates = self.host.model().playing().is_some();
        self.controls.keep_up_with(&mut self.clock);
        if !self.is_due() || !self.recording.is_ready() {
            return false;
        }
        let tick = self.clock.tick(Instant::now());
        self.last_frame = Frame { delta_time: tick.delta_time, ..self.last_frame.at(self.clock.seconds() as f32) };
        // A frame that is drawn again keeps its input, so that nothing moves while the viewer is paused.
        if tick.advances {
            self.pointed = self.controls.next_frame();
        }
        self.point_at(size[0] as f32 / full[0] as f32);
        self.drawn_camera = Some(self.host.view([1, 1]));
        match self.render(full, tick) {
            Ok(()) => {}
            // The window notices a lost device by itself, and reports it then.
            Err(_) if self.host.gpu().lost().is_some() => {}
            Err(errors) => self.fail(errors),
        }
        true
    }

    /// Notes how long the window took over a redraw in which a frame was drawn.
    pub fn note_cost(&mut self, cost: Duration) {
        let is_first_of_plan = std::mem::replace(&mut self.costed_revision, self.drawn_revision) != self.drawn_revision;
        self.sizing.note_frame(cost, is_first_of_plan);
    }

    /// Says whether the user is dragging something, and so would rather have quick frames than sharp ones.
    pub fn set_moving(&mut self, is_moving: bool) {
        self.sizing.is_moving = is_moving && !self.recording.is_on();
    }

    /// Whether the picture is smaller than it will be at rest.
    pub fn is_reduced(&self) -> bool {
        self.sizing.is_reduced()
    }

    /// The size of the picture at rest.
    pub fn full_size(&self) -> [u32; 2] {
        self.sizing.full().unwrap_or(self.last_frame.size)
    }

    fn choose_size(&mut self, viewport: [u32; 2]) -> ([u32; 2], [u32; 2]) {
        let viewport = viewport.map(|side| side.clamp(1, self.host.gpu().capabilities().texture_size));
        let pace = self.clock.pace;
        let restarts = pace.restarts_with_camera() && self.drawn_camera != Some(self.host.view([1, 1]));
        let leeway = Leeway { resizes: !pace.has_sized_state || restarts, reduces: !pace.has_state || restarts };
        match self.recording.size() {
            Some(size) => self.sizing.choose(size, Leeway { resizes: true, reduces: false }),
            None => self.sizing.choose(viewport, leeway),
        }
    }

    /// Gives the frame the cursor and the input, for a picture that is reduced by `scale`.
    fn point_at(&mut self, scale: f32) {
        let (mouse, mut input) = self.pointed;
        let scaled = |pixel: [f32; 2]| pixel.map(|along| along * scale);
        (input.click_position, input.mouse_delta) = (scaled(input.click_position), scaled(input.mouse_delta));
        (self.last_frame.mouse, self.last_frame.input) = (scaled(mouse), input);
    }

    fn render(&mut self, full: [u32; 2], tick: Tick) -> Result<(), Diagnostics> {
        let frame = self.last_frame;
        let picture = fitting_picture(self.host.gpu(), self.picture.as_ref(), frame.size);
        tick.ready(self.host.renderer_mut(), frame.size)?;
        self.host.render_reduced(&Frame { output: Some(&picture), ..frame }, full)?;
        self.picture = Some(picture);
        self.frames += 1;
        self.drawn_revision = self.host.revision();
        let compared = self.comparison.as_mut().map(|comparison| comparison.draw(&mut self.host, &frame, full, tick));
        if let (Some(Err(errors)), None) = (compared, self.host.gpu().lost()) {
            self.drop_comparison(&errors);
        }
        if tick.advances {
            self.record_frame();
        }
        Ok(())
    }
}

/// The last picture if it has this size, and otherwise a new one.
pub(super) fn fitting_picture(gpu: &Gpu, last: Option<&wgpu::Texture>, [width, height]: [u32; 2]) -> wgpu::Texture {
    use wgpu::TextureUsages as Usages;
    let fitting = last.filter(|picture| (picture.width(), picture.height()) == (width, height));
    fitting.cloned().unwrap_or_else(|| {
        gpu.device().create_texture(&wgpu::TextureDescriptor {
            label: Some("output"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: texture_format(PICTURE_FORMAT),
            usage: Usages::RENDER_ATTACHMENT | Usages::TEXTURE_BINDING | Usages::COPY_SRC | Usages::COPY_DST,
            view_formats: &[],
        })
    })
}
