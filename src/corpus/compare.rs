//! Tells a changed picture from one that another driver rounded differently.
//!
//! Drivers disagree in two ways: by a step or two in any channel, and on which side of an edge a
//! pixel's centre falls. The first is allowed everywhere. The second is allowed for a few pixels,
//! and only where each picture has the other's colour beside that pixel, which a lost line has not.

use image::{Rgba, RgbaImage};

use crate::gpu::Pixels;

/// How many of its 255 steps a channel may be off.
pub(super) const ROUNDING: u8 = 2;

/// At most one pixel in this many may cross an edge.
const PIXELS_FOR_EACH_CROSSING: usize = 1000;

/// Pixels as a PNG holds them.
pub(super) fn picture(pixels: &Pixels) -> RgbaImage {
    RgbaImage::from_raw(pixels.size[0], pixels.size[1], pixels.to_rgba8()).expect("pixels fill their size")
}

/// Two pictures of one size.
pub(super) struct Comparison<'a> {
    expected: &'a RgbaImage,
    actual: &'a RgbaImage,
    tolerance: u8,
    /// The pixels that differ by more than the tolerance.
    different: Vec<(u32, u32)>,
}

impl<'a> Comparison<'a> {
    pub fn new(expected: &'a RgbaImage, actual: &'a RgbaImage, tolerance: u8) -> Self {
        let pairs = expected.enumerate_pixels().zip(actual.pixels());
        let different = pairs.filter(|((.., expected), actual)| distance(expected, actual) > tolerance);
        Self { expected, actual, tolerance, different: different.map(|((x, y, _), _)| (x, y)).collect() }
    }

    /// The part of the picture that differs, from 0 to 1.
    pub fn fraction(&self) -> f64 {
        self.different.len() as f64 / self.expected.pixels().len() as f64
    }

    /// How the pictures differ, unless two drivers could account for it.
    pub fn mismatch(&self) -> Option<String> {
        let (total, (width, height)) = (self.expected.pixels().len(), self.expected.dimensions());
        // The second bound keeps a long edge that has moved from passing in a large picture.
        let crossings = (total / PIXELS_FOR_EACH_CROSSING).min(width.min(height) as usize / 8);
        if self.different.len() <= crossings && self.different.iter().all(|&pixel| self.crosses_edge(pixel)) {
            return None;
        }
        let worst = *self.different.iter().rev().max_by_key(|&&at| distance(&self.expected[at], &self.actual[at]))?;
        let ((x, y), Rgba(actual), Rgba(expected)) = (worst, self.actual[worst], self.expected[worst]);
        Some(format!("in {} of {total} pixels, most at {x},{y}: {actual:?} for {expected:?}", self.different.len()))
    }

    /// The expected picture in dim grey, with the differences in red, brighter where they are larger.
    pub fn highlighted(&self) -> RgbaImage {
        let mut picture = self.expected.clone();
        for Rgba(channels) in picture.pixels_mut() {
            let grey = channels[0] / 12 + channels[1] / 12 + channels[2] / 12;
            *channels = [grey, grey, grey, 255];
        }
        for &pixel in &self.different {
            let red = distance(&self.expected[pixel], &self.actual[pixel]).saturating_mul(2).saturating_add(140);
            picture[pixel] = Rgba([red, 0, 0, 255]);
        }
        picture
    }

    fn crosses_edge(&self, pixel: (u32, u32)) -> bool {
        self.is_among_neighbours(self.expected[pixel], self.actual, pixel)
            && self.is_among_neighbours(self.actual[pixel], self.expected, pixel)
    }

    /// Whether each channel of a colour lies within the range that a picture has around a pixel.
    fn is_among_neighbours(&self, color: Rgba<u8>, picture: &RgbaImage, (x, y): (u32, u32)) -> bool {
        let around = (y.saturating_sub(1)..=y + 1).flat_map(|y| (x.saturating_sub(1)..=x + 1).map(move |x| (x, y)));
        let neighbours: Vec<_> = around.filter_map(|(x, y)| picture.get_pixel_checked(x, y)).collect();
        (0..4).all(|channel| {
            let (low, high) =
                (color[channel].saturating_sub(self.tolerance), color[channel].saturating_add(self.tolerance));
            neighbours.iter().any(|other| other[channel] >= low)
                && neighbours.iter().any(|other| other[channel] <= high)
        })
    }
}

fn distance(first: &Rgba<u8>, second: &Rgba<u8>) -> u8 {
    first.0.iter().zip(second.0).map(|(first, second)| first.abs_diff(second)).fold(0, u8::max)
}
