//! The distinct colours of a frame.

use super::Rgb;

pub(super) struct Histogram {
    /// Each colour and how many pixels have it, in the order that they were first seen.
    colors: Vec<(Rgb, u32)>,
    /// For every possible colour, its position in `colors` plus one, or zero. Hashing each pixel would take longer
    /// than all the rest of the encoding, and only the pages of this table that are touched take memory.
    slots: Vec<u32>,
}

impl Histogram {
    pub fn new() -> Self {
        Self { colors: Vec::new(), slots: vec![0; 1 << 24] }
    }

    /// Forgets what it held, and counts these pixels.
    pub fn count(&mut self, pixels: impl Iterator<Item = Rgb>) {
        for (color, _) in self.colors.drain(..) {
            self.slots[key(color)] = 0;
        }
        for color in pixels {
            let slot = &mut self.slots[key(color)];
            if *slot == 0 {
                self.colors.push((color, 0));
                *slot = self.colors.len() as u32;
            }
            self.colors[*slot as usize - 1].1 += 1;
        }
    }

    pub fn colors(&self) -> &[(Rgb, u32)] {
        &self.colors
    }

    /// Where a colour that was counted is in [`Self::colors`].
    pub fn position(&self, color: Rgb) -> usize {
        self.slots[key(color)] as usize - 1
    }
}

fn key([red, green, blue]: Rgb) -> usize {
    (red as usize) << 16 | (green as usize) << 8 | blue as usize
}
