//! Tells a changed picture from one that was only rounded or filtered differently.
//!
//! Even one driver may draw two forms of a shader differently: by a step or two in any channel, and in which side of
//! an edge a pixel's centre falls on. The first is allowed everywhere. The second is allowed for a few pixels, and only
//! where each picture has the other's colour beside that pixel. `drivers` has what more two drivers may disagree on.
//!
//! Channels are measured in steps. From 0 to 1, those are the 255 steps of a PNG. The scale carries on
//! past both ends, so that a change which a PNG would clamp away still counts.

mod drivers;
#[cfg(test)]
mod tests;

use image::{Rgba, Rgba32FImage, RgbaImage};

use crate::gpu::Pixels;
use crate::render::TargetFormat;

/// How many steps a channel may be off.
pub(super) const ROUNDING: u8 = 2;

/// At most one pixel in this many may cross an edge.
const PIXELS_FOR_EACH_CROSSING: usize = 1000;

/// The slopes of the sRGB curve at 0 and at 1, in steps. The scale leaves each end at the same slope,
/// and is logarithmic from there, so a step above 1 is about 0.9% of the value.
const SLOPE_AT_ZERO: f64 = 255.0 * 12.92;
const SLOPE_AT_ONE: f64 = 255.0 * 1.055 / 2.4;

/// Further from any float than a tolerance can reach.
const NAN_STEPS: f64 = 1e6;

/// Two pictures of one size.
pub(super) struct Comparison<'a> {
    expected: Side<'a>,
    actual: Side<'a>,
    tolerance: f32,
    /// The pixels that differ by more than the tolerance.
    different: Vec<(u32, u32)>,
}

/// One of the two pictures.
struct Side<'a> {
    pixels: &'a Pixels,
    steps: Rgba32FImage,
}

impl<'a> Comparison<'a> {
    pub fn new(expected: &'a Pixels, actual: &'a Pixels, tolerance: u8) -> Self {
        let [expected, actual] = [expected, actual].map(|pixels| Side { pixels, steps: steps(pixels) });
        let tolerance = f32::from(tolerance);
        let places = expected.steps.enumerate_pixels().map(|(x, y, _)| (x, y));
        let different = places.filter(|&at| distance(expected.steps[at], actual.steps[at]) > tolerance).collect();
        Self { expected, actual, tolerance, different }
    }

    /// The part of the picture that differs, from 0 to 1.
    pub fn fraction(&self) -> f64 {
        self.different.len() as f64 / self.expected.steps.pixels().len() as f64
    }

    /// Whether the differences are of the kinds that two drivers make. Integers are never filtered, and a tolerance
    /// below the default asks for more than two drivers can give.
    pub fn is_explained_by_drivers(&self) -> bool {
        let (expected, actual) = (&self.expected.steps, &self.actual.steps);
        !self.actual.pixels.format.is_uint()
            && self.tolerance >= f32::from(ROUNDING)
            && drivers::could_differ_so(expected, actual, self.tolerance, self.allowed_crossings())
    }

    /// The second bound keeps a long edge that has moved from passing in a large picture.
    fn allowed_crossings(&self) -> usize {
        let [width, height] = self.expected.pixels.size.map(|side| side as usize);
        (width * height / PIXELS_FOR_EACH_CROSSING).min(width.min(height) / 8)
    }

    /// How the pictures differ, unless rounding could account for it.
    pub fn mismatch(&self) -> Option<String> {
        let [width, height] = self.expected.pixels.size;
        let (count, total) = (self.different.len(), width as usize * height as usize);
        if count <= self.allowed_crossings() && self.different.iter().all(|&at| self.crosses_edge(at)) {
            return None;
        }
        // `max_by` keeps the last of equals, and the message should name the first.
        let (x, y) = *self.different.iter().rev().max_by(|&&a, &&b| self.distance(a).total_cmp(&self.distance(b)))?;
        let sides = [&self.actual, &self.expected];
        let as_bytes = sides.iter().all(|side| side.steps[(x, y)].0.iter().all(is_byte));
        let [actual, expected] = sides.map(|side| match side.pixels.get(x, y) {
            Some(values) if !as_bytes => format!("{:?}", values.map(|value| value as f32)),
            _ => format!("{:?}", side.steps[(x, y)].0.map(|steps| steps as u8)),
        });
        Some(format!("in {count} of {total} pixels, most at {x},{y}: {actual} for {expected}"))
    }

    /// The expected picture in dim grey, with the differences in red, brighter where they are larger.
    pub fn highlighted(&self) -> Pixels {
        let [width, height] = self.expected.pixels.size;
        let mut picture = RgbaImage::from_fn(width, height, |x, y| {
            let [red, green, blue, _] = self.expected.steps[(x, y)].0.map(|steps| steps as u8 / 12);
            let grey = red + green + blue;
            Rgba([grey, grey, grey, 255])
        });
        for &at in &self.different {
            picture[at] = Rgba([(140.0 + 2.0 * self.distance(at)) as u8, 0, 0, 255]);
        }
        Pixels { size: [width, height], format: TargetFormat::Rgba8UnormSrgb, bytes: picture.into_raw() }
    }

    fn distance(&self, at: (u32, u32)) -> f32 {
        distance(self.expected.steps[at], self.actual.steps[at])
    }

    fn crosses_edge(&self, at: (u32, u32)) -> bool {
        let (expected, actual) = (&self.expected.steps, &self.actual.steps);
        self.is_among_neighbours(expected[at], actual, at) && self.is_among_neighbours(actual[at], expected, at)
    }

    /// Whether each channel of a colour lies within the range that a picture has around a pixel.
    fn is_among_neighbours(&self, color: Rgba<f32>, picture: &Rgba32FImage, (x, y): (u32, u32)) -> bool {
        let around = (y.saturating_sub(1)..=y + 1).flat_map(|y| (x.saturating_sub(1)..=x + 1).map(move |x| (x, y)));
        let neighbours: Vec<_> = around.filter_map(|(x, y)| picture.get_pixel_checked(x, y)).collect();
        (0..4).all(|channel| {
            neighbours.iter().any(|other| other[channel] >= color[channel] - self.tolerance)
                && neighbours.iter().any(|other| other[channel] <= color[channel] + self.tolerance)
        })
    }
}

/// Whether a PNG can hold the pixels with none of them clamped.
pub(super) fn fits_png(pixels: &Pixels) -> bool {
    steps(pixels).iter().all(is_byte)
}

/// The column and row of the first pixel that holds a NaN or an infinity.
pub(super) fn first_non_finite(pixels: &Pixels) -> Option<[usize; 2]> {
    let index = pixels.values().position(|pixel| pixel.iter().any(|channel| !channel.is_finite()))?;
    let width = pixels.size[0] as usize;
    Some([index % width, index / width])
}

/// The pixels as a PNG would give them back.
pub(super) fn clamped(pixels: &Pixels) -> Pixels {
    Pixels { size: pixels.size, format: TargetFormat::Rgba8UnormSrgb, bytes: pixels.to_rgba8() }
}

/// The pixels with four channels of 32 bits, as an EXR holds them. Integers are compared one step to a unit,
/// so they keep an integer format.
pub(super) fn widened(pixels: &Pixels, as_integers: bool) -> Pixels {
    let channels = pixels.values().flatten().map(|value| value as f32);
    let (format, bytes) = if as_integers {
        (TargetFormat::Rgba32Uint, channels.flat_map(|value| (value as u32).to_le_bytes()).collect())
    } else {
        (TargetFormat::Rgba32Float, channels.flat_map(f32::to_le_bytes).collect())
    };
    Pixels { size: pixels.size, format, bytes }
}

/// Every channel in steps: its byte in a PNG, plus whatever that byte lost to clamping.
fn steps(pixels: &Pixels) -> Rgba32FImage {
    let (format, [width, height]) = (pixels.format, pixels.size);
    let mut steps: Vec<_> = pixels.to_rgba8().into_iter().map(f32::from).collect();
    let has_byte_channels = format.bytes() == format.channels();
    if !has_byte_channels {
        for (index, value) in pixels.values().flatten().enumerate() {
            steps[index] += clamped_steps(value, format.is_uint(), index % 4 == 3).round() as f32;
        }
    }
    Rgba32FImage::from_raw(width, height, steps).expect("pixels fill their size")
}

/// How many steps a value lies outside the range of a PNG. Below it, the result is negative.
fn clamped_steps(value: f64, is_integer: bool, is_alpha: bool) -> f64 {
    let value = value.clamp(f32::MIN.into(), f32::MAX.into());
    if is_integer {
        let largest = if is_alpha { 1.0 } else { 255.0 };
        (value - largest).max(0.0)
    } else if value.is_nan() {
        NAN_STEPS
    } else if value < 0.0 {
        -SLOPE_AT_ONE * (-value * SLOPE_AT_ZERO / SLOPE_AT_ONE).ln_1p()
    } else {
        SLOPE_AT_ONE * value.max(1.0).ln()
    }
}

fn is_byte(steps: &f32) -> bool {
    (0.0..=255.0).contains(steps)
}

/// The largest difference in any channel.
fn distance(Rgba(first): Rgba<f32>, Rgba(second): Rgba<f32>) -> f32 {
    first.iter().zip(second).map(|(first, second)| (first - second).abs()).fold(0.0, f32::max)
}
