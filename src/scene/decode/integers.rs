//! PNG, JPEG, WebP and TGA, whose channels are integers of up to 16 bits.

use std::io::Cursor;
use std::sync::LazyLock;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::floats::Floats;
use super::{ColorSpace, Decoding, explain};
use crate::render::TargetFormat;
use crate::render::srgb::decode_srgb;
use crate::scene::Image;
use crate::source::Diagnostic;

/// The light that each 16-bit sRGB value stands for.
static SRGB_TO_LINEAR: LazyLock<Vec<f32>> =
    LazyLock::new(|| (0..=u16::MAX).map(|value| decode_srgb(f64::from(value) / 65535.0) as f32).collect());

pub(super) fn decode(decoding: &Decoding, format: ImageFormat, bytes: &[u8]) -> Result<Image, Diagnostic> {
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(explain)?;
    let ((width, height), color) = (decoder.dimensions(), decoder.color_type());
    let stored_as = match (color.bytes_per_pixel() / color.channel_count(), decoding.space) {
        (1, space) => space.format(),
        // Half floats are finer than the eye in every shade, and a model may have dozens of large colour maps.
        (_, ColorSpace::Srgb) if decoding.is_in_model => TargetFormat::Rgba16Float,
        _ => TargetFormat::Rgba32Float,
    };
    decoding.admit([width as usize, height as usize], stored_as)?;

    // Metadata that cannot be read is no reason to lose the pixels.
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let mut pixels = DynamicImage::from_decoder(decoder).map_err(explain)?;
    if !decoding.is_in_model {
        pixels.apply_orientation(orientation);
    }
    if format == ImageFormat::Tga && has_padding_for_alpha(bytes, &pixels) {
        pixels = pixels.into_rgb8().into();
    }
    Ok(match stored_as {
        TargetFormat::Rgba16Float => linear(pixels, decoding.space).rounded_to_halves(decoding.name),
        TargetFormat::Rgba32Float => linear(pixels, decoding.space).exact(decoding.name),
        format => {
            let size = [pixels.width(), pixels.height()];
            Image { name: decoding.name.to_owned(), size, format, bytes: pixels.into_rgba8().into_raw() }
        }
    })
}

/// A 32-bit TGA may declare that it has no alpha. Some writers then pad each pixel with a zero, and others store
/// alpha all the same.
fn has_padding_for_alpha(tga: &[u8], pixels: &DynamicImage) -> bool {
    let alpha_bits = tga[17] & 0x0F;
    alpha_bits == 0 && pixels.as_rgba8().is_some_and(|pixels| pixels.pixels().all(|pixel| pixel[3] == 0))
}

fn linear(pixels: DynamicImage, space: ColorSpace) -> Floats {
    let size = [pixels.width(), pixels.height()];
    let fraction = |value: u16| f32::from(value) / 65535.0;
    let color = |value: u16| match space {
        ColorSpace::Srgb => SRGB_TO_LINEAR[usize::from(value)],
        ColorSpace::Linear => fraction(value),
    };
    let pixels = pixels.into_rgba16();
    let convert = |&[red, green, blue, alpha]: &[u16; 4]| [color(red), color(green), color(blue), fraction(alpha)];
    let values: Vec<_> = pixels.as_chunks().0.iter().map(convert).collect();
    Floats { size, values: values.into_flattened() }
}
