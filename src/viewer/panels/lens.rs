//! The controls that turn a texture's numbers into colours, and the value under the cursor.

use egui::{Align2, Button, DragValue, RichText, Ui};
use wgpu::util::DeviceExt;

use super::viewport::{Magnified, Viewport};
use super::{overlay, theme};
use crate::gpu::{Gpu, Pixels, texture_format};
use crate::render::TargetFormat;
use crate::viewer::display::{Lens, Slice};
use crate::viewer::session::Session;

/// Fitting a range looks at about this many texels.
const FIT_SAMPLES: usize = 100_000;

/// Shows the controls, and returns whether the user asked for the range to be fitted.
pub(super) fn show_controls(ui: &mut Ui, lens: &mut Lens, channels: usize) -> bool {
    theme::row(ui, "Channels", |ui| {
        for (index, name) in ["R", "G", "B", "A"].into_iter().enumerate().take(channels) {
            let response = ui.add(Button::new(name).selected(lens.channels[index]).min_size(egui::vec2(26.0, 0.0)));
            if response.secondary_clicked() {
                lens.channels = std::array::from_fn(|other| other == index);
            } else if response.on_hover_text("Right-click to show it alone").clicked() {
                lens.channels[index] ^= true;
            }
        }
    });
    let fits = theme::row(ui, "Range", |ui| {
        let speed = (lens.range[1] - lens.range[0]).abs().max(1e-6) / 200.0;
        for (end, help) in lens.range.iter_mut().zip(["The value that is black", "The value that is white"]) {
            let field = DragValue::new(end).speed(speed).custom_formatter(|value, _| theme::number(value));
            ui.add_sized([70.0, 20.0], field).on_hover_text(help);
        }
        let fits = ui.button("Fit").on_hover_text("From the lowest value to the highest").clicked();
        if ui.button("0 to 1").clicked() {
            lens.range = [0.0, 1.0];
        }
        fits
    });
    theme::row(ui, "Show", |ui| {
        ui.checkbox(&mut lens.is_light, "as sRGB").on_hover_text("Treat the values as linear light, as output does");
        ui.checkbox(&mut lens.marks_nan, "NaN and infinity").on_hover_text("NaN is magenta, and infinity is cyan");
    });
    fits
}

/// Sets the range to that of the finite values in the channels that show.
pub(super) fn fit(session: &Session, lens: &mut Lens, slice: &Slice) {
    if let Ok(pixels) = session.host.gpu().read_texture(&slice.texture, slice.part) {
        fit_pixels(lens, &pixels);
    }
}

pub(super) fn fit_pixels(lens: &mut Lens, pixels: &Pixels) {
    let [width, height] = pixels.size;
    let step = (width as usize * height as usize / FIT_SAMPLES).isqrt().max(1);
    let texels = (0..height).step_by(step).flat_map(|y| (0..width).step_by(step).map(move |x| (x, y)));
    fit_texels(lens, texels.filter_map(|(x, y)| pixels.get(x, y)), pixels.format.is_depth());
}

pub(super) fn fit_texels(lens: &mut Lens, texels: impl Iterator<Item = [f64; 4]>, is_depth: bool) {
    let values = texels.flat_map(|texel| texel.into_iter().zip(lens.channels));
    // A depth of 1 is the cleared background. Counting it would leave no contrast for the scene.
    let counts = |value: f64| value.is_finite() && !(is_depth && value == 1.0);
    let finite = values.filter_map(|(value, is_shown)| (is_shown && counts(value)).then_some(value as f32));
    lens.range = match finite.fold([f32::MAX, f32::MIN], |[low, high], value| [low.min(value), high.max(value)]) {
        [low, high] if low < high => [low, high],
        [only, high] if only == high => [only.min(0.0), only.max(1.0)],
        _ => [0.0, 1.0],
    };
}

/// Makes a texture that the viewport can show, and whose values can be read.
pub(super) fn upload(gpu: &Gpu, [width, height]: [u32; 2], format: TargetFormat, bytes: &[u8]) -> wgpu::Texture {
    let descriptor = wgpu::TextureDescriptor {
        label: Some("shown"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: texture_format(format),
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    };
    gpu.device().create_texture_with_data(gpu.queue(), &descriptor, Default::default(), bytes)
}

/// The value under the cursor. It is read again only for another texel or frame.
#[derive(Default)]
pub(super) struct Readout {
    /// The texture, the texel and the frame that `text` was read for.
    source: Option<(Slice, [u32; 2], u64)>,
    text: String,
}

impl Readout {
    pub fn show(&mut self, ui: &Ui, session: &Session, viewport: &Viewport, magnified: &Magnified, channels: usize) {
        let Some(texel @ [x, y]) = magnified.hovered else { return };
        let source = Some((magnified.slice.clone(), texel, session.frames()));
        if source != self.source {
            let value = session.host.gpu().read_pixel(&magnified.slice.texture, magnified.slice.part, texel);
            let exact = |number: f64| {
                if number.fract() == 0.0 && number.abs() < 5e9 {
                    number.to_string()
                } else {
                    format!("{:?}", number as f32)
                }
            };
            let text = value.map(|value| value.into_iter().take(channels).map(exact).collect::<Vec<_>>().join("  "));
            (self.source, self.text) = (source, format!("{x},{y}: {}", text.unwrap_or_else(|error| error.message)));
        }
        overlay::float(ui.ctx(), "readout", viewport.rect(), Align2::LEFT_BOTTOM, |ui| {
            ui.add(egui::Label::new(RichText::new(&self.text).monospace()).extend());
        });
    }

    pub fn text(&self) -> &str {
        &self.text
    }
}
