//! Whether two different drivers could have drawn two pictures from one technique.
//!
//! Drivers choose mips a little differently, and a threshold such as FXAA's falls either way. Both only move colour
//! between neighbouring pixels. So such a difference is small beside the contrast that both pictures have there, and it
//! averages out over an area. A changed hue or a shifted shadow does not average out. A lost line or highlight leaves
//! its place with less contrast than the difference.
//!
//! The shares here were chosen from lavapipe's and NVIDIA's pictures. `tests.rs` holds them from both sides.

use std::collections::HashSet;

use image::Rgba32FImage;

/// Contrast is the range of a channel within this many pixels.
const REACH: usize = 2;

/// The share of the contrast by which any pixel may differ.
const PIXEL_SHARE: f32 = 1.0 / 4.0;

/// The width and height of a window, and the share of its mean contrast by which its mean may differ.
const WINDOWS: [([usize; 2], f64); 6] = [
    ([3, 3], 1.0 / 8.0),
    ([9, 1], 1.0 / 12.0),
    ([1, 9], 1.0 / 12.0),
    ([5, 5], 1.0 / 20.0),
    ([9, 9], 1.0 / 48.0),
    ([27, 27], 0.0),
];

/// The same for the mean size of the differences, which a blurred pattern changes although it keeps its mean colour.
const SIZE_WINDOW: ([usize; 2], f64) = ([27, 27], 1.0 / 32.0);

/// Both pictures are in steps. Up to `most_strays` pixels, alone or in pairs, may differ by all of the contrast.
pub(super) fn could_differ_so(
    expected: &Rgba32FImage,
    actual: &Rgba32FImage,
    tolerance: f32,
    most_strays: usize,
) -> bool {
    let mut strays = HashSet::new();
    for channel in 0..4 {
        let (expected, actual) = (Plane::of(expected, channel), Plane::of(actual, channel));
        let contrast = expected.contrast().combined(&actual.contrast(), f32::min);
        let mut difference = actual.combined(&expected, |actual, expected| actual - expected);
        for (index, (difference, contrast)) in difference.values.iter_mut().zip(&contrast.values).enumerate() {
            let allowed = tolerance + PIXEL_SHARE * contrast;
            if difference.abs() > allowed {
                strays.insert([index % expected.width, index / expected.width]);
            }
            if difference.abs() > tolerance + contrast || strays.len() > most_strays {
                return false;
            }
            *difference = difference.clamp(-allowed, allowed);
        }
        if !averages_out(&difference, &contrast, tolerance) {
            return false;
        }
    }
    strays.iter().all(|&stray| touching(stray, &strays) <= 1)
}

fn averages_out(difference: &Plane, contrast: &Plane, tolerance: f32) -> bool {
    let contrast = Sums::of(contrast, |value| value);
    let is_within = |sums: &Sums, (size, share): ([usize; 2], f64)| {
        let mut windows = sums.means(size).zip(contrast.means(size));
        windows.all(|(mean, contrast)| mean.abs() <= f64::from(tolerance) + share * contrast)
    };
    let signed = Sums::of(difference, |value| value);
    WINDOWS.into_iter().all(|window| is_within(&signed, window))
        && is_within(&Sums::of(difference, f32::abs), SIZE_WINDOW)
}

/// How many of the eight pixels round one of `pixels` are among them too.
fn touching([x, y]: [usize; 2], pixels: &HashSet<[usize; 2]>) -> usize {
    let around = (y.saturating_sub(1)..=y + 1).flat_map(|y| (x.saturating_sub(1)..=x + 1).map(move |x| [x, y]));
    around.filter(|pixel| pixels.contains(pixel)).count() - 1
}

/// One channel of a picture, row after row.
struct Plane {
    width: usize,
    values: Vec<f32>,
}

impl Plane {
    fn of(picture: &Rgba32FImage, channel: usize) -> Self {
        Self { width: picture.width() as usize, values: picture.pixels().map(|pixel| pixel[channel]).collect() }
    }

    fn combined(&self, other: &Self, combine: fn(f32, f32) -> f32) -> Self {
        let values = self.values.iter().zip(&other.values).map(|(&first, &second)| combine(first, second));
        Self { width: self.width, values: values.collect() }
    }

    fn contrast(&self) -> Self {
        let extreme = |choose| self.extreme_in_rows(choose).extreme_in_rows(choose);
        extreme(f32::max).combined(&extreme(f32::min), |largest, smallest| largest - smallest)
    }

    /// The extreme within reach along each row. The result is transposed, so a second call does the columns.
    fn extreme_in_rows(&self, choose: fn(f32, f32) -> f32) -> Self {
        let height = self.values.len() / self.width;
        let mut values = vec![0.0; self.values.len()];
        for (y, row) in self.values.chunks(self.width).enumerate() {
            for x in 0..self.width {
                let within_reach = &row[x.saturating_sub(REACH)..(x + REACH + 1).min(self.width)];
                values[x * height + y] = within_reach.iter().copied().fold(row[x], choose);
            }
        }
        Self { width: height, values }
    }
}

/// A summed-area table, with a row and a column of zeros before it.
struct Sums {
    size: [usize; 2],
    sums: Vec<f64>,
}

impl Sums {
    fn of(plane: &Plane, map: fn(f32) -> f32) -> Self {
        let stride = plane.width + 1;
        let mut sums = vec![0.0; stride];
        for row in plane.values.chunks(plane.width) {
            let mut in_row = 0.0;
            sums.push(0.0);
            for &value in row {
                in_row += f64::from(map(value));
                sums.push(sums[sums.len() - stride] + in_row);
            }
        }
        Self { size: [plane.width, plane.values.len() / plane.width], sums }
    }

    /// The mean of each window of this size. One that is larger than the picture shrinks to it.
    fn means(&self, window: [usize; 2]) -> impl Iterator<Item = f64> {
        let [columns, rows] = self.size;
        let (width, height) = (window[0].min(columns), window[1].min(rows));
        let at = move |x, y| self.sums[y * (columns + 1) + x];
        let corners = (0..=rows - height).flat_map(move |y| (0..=columns - width).map(move |x| (x, y)));
        corners.map(move |(x, y)| {
            let sum = at(x + width, y + height) - at(x, y + height) - at(x + width, y) + at(x, y);
            sum / (width * height) as f64
        })
    }
}
