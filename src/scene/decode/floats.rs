//! Stores the values of an image that has more than 8 bits a channel.

use half::f16;
use half::slice::HalfFloatSliceExt;

use crate::render::TargetFormat;
use crate::scene::Image;

/// Linear red, green, blue and alpha for each pixel, top row first.
pub(super) struct Floats {
    pub size: [u32; 2],
    pub values: Vec<f32>,
}

impl Floats {
    /// The image in the narrowest format that keeps every value.
    pub fn exact(mut self, name: &str) -> Image {
        self.make_finite();
        if self.values.chunks(4096).all(fit_in_halves) {
            return self.rounded_to_halves(name);
        }
        let bytes = bytemuck::cast_slice(&self.values).to_vec();
        Image { name: name.to_owned(), size: self.size, format: TargetFormat::Rgba32Float, bytes }
    }

    /// The image as half floats. Its values must lie in their range.
    pub fn rounded_to_halves(self, name: &str) -> Image {
        let bytes = bytemuck::cast_slice(&halves(&self.values)).to_vec();
        Image { name: name.to_owned(), size: self.size, format: TargetFormat::Rgba16Float, bytes }
    }

    /// One NaN or infinity would spread through the mips to the whole image.
    ///
    /// An infinity is usually a sun that overflowed a half float, so it becomes no less than the largest of those.
    fn make_finite(&mut self) {
        if self.values.iter().all(|value| value.is_finite()) {
            return;
        }
        let finite = self.values.iter().filter(|value| value.is_finite());
        let largest = finite.fold(f16::MAX.to_f32(), |largest, value| value.abs().max(largest));
        for value in &mut self.values {
            *value = if value.is_nan() { 0.0 } else { value.clamp(-largest, largest) };
        }
    }
}

fn halves(values: &[f32]) -> Vec<f16> {
    let mut halves = bytemuck::zeroed_vec(values.len());
    halves.convert_from_f32_slice(values);
    halves
}

fn fit_in_halves(values: &[f32]) -> bool {
    halves(values).to_f32_vec() == values
}
