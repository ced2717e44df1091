//! Chooses the colours of one frame of a GIF, and dithers the others from them.

use color_quant::NeuQuant;
use rayon::prelude::*;

use super::Rgb;

/// A GIF's palette has 256 entries, and one is kept for transparency.
const MOST_COLORS: usize = 255;
/// NeuQuant chooses this many. It fits gradients well, but shifts flat colours and overlooks small highlights, so the
/// rest of the palette goes to the colours that it served worst.
const LEARNED_COLORS: usize = 224;
/// How many pixels NeuQuant learns from. It needs thousands even for a tiny picture.
const SAMPLES: usize = 20_000;
/// How many times the learned colours are moved to the middle of the samples that they stand for.
const REFINEMENTS: usize = 3;

/// The order in which the pixels of a 4x4 tile switch to a second colour. Unlike diffused error, such a pattern stays
/// put from frame to frame, and compresses well.
const BAYER: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];

/// Its colours are sorted by their green, which lets a search stop early.
pub(super) struct Palette(Vec<Rgb>);

/// Two entries of a palette that look like another colour when they are dithered.
pub(super) struct Mix {
    nearest: u8,
    other: u8,
    /// How many pixels in 16 take `other`.
    share: u8,
}

impl Palette {
    /// `counted` has each colour of the picture once, with how many pixels have it. If all fit, all are kept.
    pub fn choose(counted: &[(Rgb, u32)]) -> Self {
        if counted.len() <= MOST_COLORS {
            return Self::new(counted.iter().map(|&(color, _)| color).collect());
        }
        let samples = samples(counted);
        let learned = NeuQuant::new(1, LEARNED_COLORS, samples.as_flattened()).color_map_rgb();
        let mut palette = Self::new(learned.as_chunks().0.to_vec());
        for _ in 0..REFINEMENTS {
            palette = palette.refined(&samples);
        }
        palette.with_worst_served(counted)
    }

    fn new(mut colors: Vec<Rgb>) -> Self {
        colors.sort_by_key(|&[red, green, blue]| (green, red, blue));
        colors.dedup();
        Self(colors)
    }

    /// One step of k-means. NeuQuant starts from greys, and leaves some entries between those and the picture's
    /// colours, where they would show as specks. An entry that no sample is nearest to is dropped.
    fn refined(&self, samples: &[[u8; 4]]) -> Self {
        let mut groups = vec![([0; 3], 0); self.0.len()];
        for &[red, green, blue, _] in samples {
            let (sum, count) = &mut groups[self.nearest([red, green, blue])];
            *sum = [sum[0] + u32::from(red), sum[1] + u32::from(green), sum[2] + u32::from(blue)];
            *count += 1;
        }
        let mean = |(sum, count): ([u32; 3], u32)| sum.map(|channel| ((channel + count / 2) / count) as u8);
        Self::new(groups.into_iter().filter(|&(_, count)| count > 0).map(mean).collect())
    }

    /// Fills the palette up, each time with the colour whose pixels are furthest from it in all.
    fn with_worst_served(self, counted: &[(Rgb, u32)]) -> Self {
        let mut errors: Vec<_> =
            counted.par_iter().map(|&(color, _)| distance(color, self.0[self.nearest(color)])).collect();
        let mut colors = self.0;
        while colors.len() < MOST_COLORS {
            let loss = |&position: &usize| u64::from(errors[position]) * u64::from(counted[position].1);
            let Some(worst) = (0..counted.len()).max_by_key(loss) else { break };
            let added = counted[worst].0;
            for (error, &(color, _)) in errors.iter_mut().zip(counted) {
                *error = distance(color, added).min(*error);
            }
            colors.push(added);
        }
        Self::new(colors)
    }

    pub fn colors(&self) -> &[Rgb] {
        &self.0
    }

    /// The nearest entry, and as much of one on the colour's far side as makes up the difference. Looking
    /// further for that one would hide more of the banding, but the dither would show as specks.
    pub fn mix(&self, color: Rgb) -> Mix {
        let nearest = self.nearest(color);
        let error = difference(color, self.0[nearest]);
        let beyond =
            std::array::from_fn(|channel| (i32::from(color[channel]) + error[channel] * 3 / 2).clamp(0, 255) as u8);
        let other = self.nearest(beyond);
        let step = difference(self.0[other], self.0[nearest]);
        let share = 16.0 * dot(error, step) as f32 / dot(step, step).max(1) as f32;
        Mix { nearest: nearest as u8, other: other as u8, share: share.round() as u8 }
    }

    fn nearest(&self, color: Rgb) -> usize {
        let start = self.0.partition_point(|entry| entry[1] < color[1]);
        let (mut best, mut least) = (0, u32::MAX);
        // Returns false once green alone is too far off, as it then is for every entry further out.
        let mut consider = |position: usize| {
            let entry = self.0[position];
            let error = distance(color, entry);
            if error < least {
                (best, least) = (position, error);
            }
            u32::from(entry[1].abs_diff(color[1])).pow(2) < least
        };
        (start..self.0.len()).all(&mut consider);
        (0..start).rev().all(&mut consider);
        best
    }
}

impl Mix {
    /// The entry that the pixel at this place takes.
    pub fn index_at(&self, x: usize, y: usize) -> u8 {
        if BAYER[y % 4][x % 4] < self.share { self.other } else { self.nearest }
    }
}

/// Opaque pixels for NeuQuant to learn from. A colour's part of them goes by the square root of its count, so that a
/// plain background does not crowd out the subject.
fn samples(counted: &[(Rgb, u32)]) -> Vec<[u8; 4]> {
    let weight = |count: u32| f64::from(count).sqrt();
    let total: f64 = counted.iter().map(|&(_, count)| weight(count)).sum();
    let (mut samples, mut weight_so_far) = (Vec::with_capacity(SAMPLES), 0.0);
    for &([red, green, blue], count) in counted {
        weight_so_far += weight(count);
        samples.resize((weight_so_far / total * SAMPLES as f64) as usize, [red, green, blue, u8::MAX]);
    }
    samples
}

fn difference(to: Rgb, from: Rgb) -> [i32; 3] {
    [to[0] as i32 - from[0] as i32, to[1] as i32 - from[1] as i32, to[2] as i32 - from[2] as i32]
}

fn dot(first: [i32; 3], second: [i32; 3]) -> i32 {
    first[0] * second[0] + first[1] * second[1] + first[2] * second[2]
}

/// The square of the distance between two colours.
fn distance(first: Rgb, second: Rgb) -> u32 {
    let difference = difference(first, second);
    dot(difference, difference) as u32
}
