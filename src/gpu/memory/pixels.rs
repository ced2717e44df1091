//! Texels on the CPU, and the numbers that they stand for.

use std::fmt;

use crate::render::TargetFormat;
use crate::render::srgb::{decode_srgb, encode_srgb};

/// One mip of one layer of a texture, as the GPU stores it.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pixels {
    /// Width and height.
    pub size: [u32; 2],
    /// How `bytes` are laid out. All depth is read back as `Depth32Float`.
    pub format: TargetFormat,
    /// The rows, top first, with no padding.
    pub bytes: Vec<u8>,
}

impl Pixels {
    /// A pixel as a shader would load it: in RGBA order, with sRGB decoded, and with missing
    /// channels from `(0, 0, 0, 1)`. It is `None` outside the picture.
    pub fn get(&self, x: u32, y: u32) -> Option<[f64; 4]> {
        let index = (x < self.size[0]).then(|| y as usize * self.size[0] as usize + x as usize)?;
        self.texels().nth(index).map(|texel| decode(self.format, texel))
    }

    /// Every pixel as [`Pixels::get`] gives it, row after row.
    pub fn values(&self) -> impl Iterator<Item = [f64; 4]> {
        self.texels().map(|texel| decode(self.format, texel))
    }

    /// Four bytes a pixel, for an image file. Eight-bit formats keep their bytes, integers are
    /// clamped to 255, and other colours are clamped and encoded as sRGB. One channel is grey.
    pub fn to_rgba8(&self) -> Vec<u8> {
        let format = self.format;
        let is_bytes = format.bytes() == format.channels();
        let color = |value: f64| {
            if format.is_uint() {
                value as u8
            } else if is_bytes || format.is_depth() {
                quantize(value)
            } else {
                quantize(encode_srgb(value))
            }
        };
        let pixel = |texel: &[u8]| {
            let [red, green, blue, alpha] = stored(format, texel);
            let [red, green, blue] =
                if format.channels() == 1 { [color(red); 3] } else { [red, green, blue].map(color) };
            [red, green, blue, quantize(alpha)]
        };
        self.texels().flat_map(pixel).collect()
    }

    fn texels(&self) -> std::slice::ChunksExact<'_, u8> {
        self.bytes.chunks_exact(self.format.bytes() as usize)
    }
}

impl fmt::Debug for Pixels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Pixels({}x{} {})", self.size[0], self.size[1], self.format)
    }
}

fn decode(format: TargetFormat, texel: &[u8]) -> [f64; 4] {
    let [red, green, blue, alpha] = stored(format, texel);
    let light = |value| if format.is_srgb() { decode_srgb(value) } else { value };
    [light(red), light(green), light(blue), alpha]
}

/// A texel's channels in RGBA order, with sRGB still encoded.
fn stored(format: TargetFormat, texel: &[u8]) -> [f64; 4] {
    use TargetFormat::*;
    let word = |index: usize| u32::from_le_bytes(texel.as_chunks().0[index]);
    let half = |bits: u16| half::f16::from_bits(bits).to_f64();
    let channel = |index: usize| match format {
        Rgba8Unorm | Rgba8UnormSrgb | R8Unorm | Rg8Unorm => f64::from(texel[index]) / 255.0,
        Bgra8Unorm | Bgra8UnormSrgb => f64::from(texel[[2, 1, 0, 3][index]]) / 255.0,
        Rgb10a2Unorm => f64::from(word(0) >> (10 * index) & 1023) / if index == 3 { 3.0 } else { 1023.0 },
        R16Float | Rg16Float | Rgba16Float => half(u16::from_le_bytes(texel.as_chunks().0[index])),
        // These are halves with no sign and a shorter mantissa.
        Rg11b10Ufloat => half((word(0) >> (11 * index) & 2047) as u16 * if index == 2 { 32 } else { 16 }),
        R32Uint | Rg32Uint | Rgba32Uint => word(index).into(),
        R32Float | Rg32Float | Rgba32Float | Depth24Plus | Depth24PlusStencil8 | Depth32Float => {
            f32::from_bits(word(index)).into()
        }
    };
    std::array::from_fn(|index| if index < format.channels() as usize { channel(index) } else { f64::from(index == 3) })
}

fn quantize(value: f64) -> u8 {
    (value * 255.0).round() as u8
}
