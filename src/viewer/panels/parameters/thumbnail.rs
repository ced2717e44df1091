//! Small pictures of what fills a texture slot.

use std::sync::{Arc, Weak};

use egui::{Color32, ColorImage, Rect, Rgba, Sense, StrokeKind, TextureHandle, TextureOptions, Ui, Vec2, pos2, vec2};

use super::slots::Filling;
use super::theme;
use crate::render::TargetFormat;
use crate::scene::Image;

/// In points.
const SIDE: f32 = 45.0;
/// The most pixels on a side, which is enough for a display of twice the density.
const MOST_PIXELS: usize = 96;
/// Each pixel is the mean of this many texels across, by as many down. So a huge image costs no more than a small one.
const SAMPLES: usize = 3;

#[derive(Default)]
pub(super) struct Thumbnails(Vec<(Weak<Image>, TextureHandle)>);

impl Thumbnails {
    pub fn show(&mut self, ui: &mut Ui, filling: &Filling) -> egui::Response {
        let (rect, response) = ui.allocate_exact_size(Vec2::splat(SIDE), Sense::click());
        ui.painter().rect_filled(rect, 0, theme::CANVAS);
        match *filling {
            _ if !ui.is_rect_visible(rect) => {}
            Filling::Image(_, image) => {
                let texture = self.of(ui, image);
                let size = texture.resolution_vec2() * SIDE / texture.resolution_vec2().max_elem();
                let (place, whole) = (Rect::from_center_size(rect.center(), size), [pos2(0.0, 0.0), pos2(1.0, 1.0)]);
                ui.painter().image(texture.id(), place, whole.into(), Color32::WHITE);
            }
            Filling::Solid(color) => _ = ui.painter().rect_filled(rect, 0, shown(color)),
            Filling::Checker => {
                for square in (0..25u8).step_by(2) {
                    let corner = rect.min + vec2((square % 5).into(), (square / 5).into()) * SIDE / 5.0;
                    ui.painter().rect_filled(Rect::from_min_size(corner, Vec2::splat(SIDE / 5.0)), 0, theme::FAINT);
                }
            }
            Filling::Target(_) | Filling::Unused => {}
        }
        ui.painter().rect_stroke(rect, 0, (1.0, theme::LINE), StrokeKind::Inside);
        response
    }

    fn of(&mut self, ui: &Ui, image: &Arc<Image>) -> TextureHandle {
        self.0.retain(|(known, _)| known.strong_count() > 0);
        if let Some((_, texture)) = self.0.iter().find(|(known, _)| known.as_ptr() == Arc::as_ptr(image)) {
            return texture.clone();
        }
        let texture = ui.ctx().load_texture(&image.name, reduced(image), TextureOptions::LINEAR);
        self.0.push((Arc::downgrade(image), texture.clone()));
        texture
    }
}

/// The image as a shader would draw it to the output, so that its colour space shows.
fn reduced(image: &Image) -> ColorImage {
    let [width, height] = image.size.map(|side| side as usize);
    let size = [width, height].map(|side| (side * MOST_PIXELS).div_ceil(width.max(height)));
    let pixel = |index: usize| {
        let mut mean = [0.0; 4];
        for sample in 0..SAMPLES * SAMPLES {
            let x = (index % size[0] * SAMPLES + sample % SAMPLES) * width / (size[0] * SAMPLES);
            let y = (index / size[0] * SAMPLES + sample / SAMPLES) * height / (size[1] * SAMPLES);
            for (channel, mean) in mean.iter_mut().enumerate() {
                *mean += value(image, (y * width + x) * 4 + channel) / (SAMPLES * SAMPLES) as f32;
            }
        }
        shown(mean)
    };
    ColorImage::new(size, (0..size[0] * size[1]).map(pixel).collect())
}

/// One channel of one texel, as linear light.
fn value(image: &Image, index: usize) -> f32 {
    match image.format {
        TargetFormat::Rgba32Float => f32::from_ne_bytes(image.bytes.as_chunks().0[index]),
        TargetFormat::Rgba16Float => half::f16::from_ne_bytes(image.bytes.as_chunks().0[index]).to_f32(),
        TargetFormat::Rgba8UnormSrgb if index % 4 != 3 => egui::ecolor::linear_f32_from_gamma_u8(image.bytes[index]),
        _ => f32::from(image.bytes[index]) / 255.0,
    }
}

fn shown(color: [f32; 4]) -> Color32 {
    let [red, green, blue, alpha] = color.map(|channel| channel.clamp(0.0, 1.0));
    Rgba::from_rgba_unmultiplied(red, green, blue, alpha).into()
}
