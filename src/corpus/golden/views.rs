//! Turns two compared pictures into PNGs that a browser can show.
//!
//! A browser clamps colours to 0..1 and hides the colour of a transparent pixel. Where that would hide something, there
//! is a further view that shows it.

use super::format::Format;
use crate::corpus::compare::fits_png;
use crate::gpu::Pixels;
use crate::render::TargetFormat;

/// One way to look at both pictures.
pub(crate) struct View {
    pub name: String,
    /// A golden that is missing or damaged has no picture.
    pub expected: Option<Png>,
    pub actual: Png,
}

pub(crate) struct Png {
    pub size: [u32; 2],
    pub bytes: Vec<u8>,
}

impl Png {
    pub(super) fn new(pixels: &Pixels) -> Self {
        Self { size: pixels.size, bytes: Format::Png.encode_picture(pixels) }
    }
}

/// The views worth having, with the one to show at first in front.
pub(super) fn views(expected: Option<&Pixels>, actual: &Pixels) -> Vec<View> {
    let both = || expected.into_iter().chain([actual]);
    let view = |name: String, show: &dyn Fn(&Pixels) -> Pixels| View {
        name,
        expected: expected.map(|pixels| Png::new(&show(pixels))),
        actual: Png::new(&show(actual)),
    };
    let is_clamped = !both().all(fits_png);
    let mut views = Vec::new();
    if is_clamped {
        let range = Range::of(both().flat_map(|pixels| pixels.values().flat_map(|[r, g, b, _]| [r, g, b])));
        views.push(view(format!("colour from {range}"), &|pixels| compressed(pixels, range)));
    }
    views.push(view(if is_clamped { "clamped" } else { "colour and alpha" }.into(), &Pixels::clone));
    let alphas = || both().flat_map(|pixels| pixels.values().map(|[.., alpha]| alpha));
    if alphas().any(|alpha| alpha != 1.0) {
        let range = Range::of(alphas());
        views.push(view("colour alone".into(), &opaque));
        views.push(view(format!("alpha from {range}"), &|pixels| alpha_as_grey(pixels, range)));
    }
    views
}

/// The least and the greatest of some values, widened to hold 0 and 1.
#[derive(Clone, Copy)]
struct Range {
    least: f64,
    greatest: f64,
}

impl Range {
    fn of(values: impl Iterator<Item = f64>) -> Self {
        values.filter(|value| value.is_finite()).fold(Self { least: 0.0, greatest: 1.0 }, |range, value| Self {
            least: range.least.min(value),
            greatest: range.greatest.max(value),
        })
    }
}

impl std::fmt::Display for Range {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [least, greatest] = [self.least, self.greatest].map(|value| ((value * 100.0).round() / 100.0) as f32);
        write!(f, "{least} to {greatest}")
    }
}

/// Fits a range of colours into 0..1. The scale is logarithmic, so that one bright pixel does not leave the rest black.
fn compressed(pixels: &Pixels, Range { least, greatest }: Range) -> Pixels {
    let fit = |value: f64| ((value - least).ln_1p() / (greatest - least).ln_1p()) as f32;
    let channels = pixels.values().flat_map(|[red, green, blue, _]| [fit(red), fit(green), fit(blue), 1.0]);
    Pixels {
        size: pixels.size,
        format: TargetFormat::Rgba32Float,
        bytes: channels.flat_map(f32::to_le_bytes).collect(),
    }
}

fn opaque(pixels: &Pixels) -> Pixels {
    let mut bytes = pixels.to_rgba8();
    bytes.iter_mut().skip(3).step_by(4).for_each(|alpha| *alpha = u8::MAX);
    Pixels { size: pixels.size, format: TargetFormat::Rgba8UnormSrgb, bytes }
}

fn alpha_as_grey(pixels: &Pixels, Range { least, greatest }: Range) -> Pixels {
    let greys = pixels.values().map(|[.., alpha]| ((alpha - least) / (greatest - least) * 255.0).round() as u8);
    let bytes = greys.flat_map(|grey| [grey, grey, grey, u8::MAX]).collect();
    Pixels { size: pixels.size, format: TargetFormat::Rgba8UnormSrgb, bytes }
}
