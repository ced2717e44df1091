//! Image files.

use std::io::{self, Cursor};
use std::path::Path;

use half::f16;
use image::{ColorType, DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::Image;
use crate::render::TargetFormat;
use crate::source::{Code, Diagnostic};

/// What the numbers in an 8- or 16-bit image mean. Floating-point images are always linear.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum ColorSpace {
    /// Colours, as pictures are usually saved.
    #[default]
    Srgb,
    /// Data, or colours that need no decoding.
    Linear,
}

impl ColorSpace {
    pub(super) fn format(self) -> TargetFormat {
        match self {
            Self::Srgb => TargetFormat::Rgba8UnormSrgb,
            Self::Linear => TargetFormat::Rgba8Unorm,
        }
    }
}

impl Image {
    /// Reads a PNG, JPEG, HDR or EXR file, as [`Image::decode`] does.
    pub fn load(path: &Path, space: ColorSpace, max_size: u32) -> Result<Self, Diagnostic> {
        let bytes = read_file(path).map_err(|message| Diagnostic::error(Code::CannotRead, message))?;
        Self::decode(&path.display().to_string(), &bytes, space, max_size)
    }

    /// Decodes a PNG, JPEG, HDR or EXR file of at most `max_size` pixels a side.
    ///
    /// More than 8 bits a channel give linear half floats, clamped to their range, with zero for NaN.
    pub fn decode(name: &str, bytes: &[u8], space: ColorSpace, max_size: u32) -> Result<Self, Diagnostic> {
        decode(name, bytes, space, max_size, |_| Ok(()))
            .map_err(|cause| Diagnostic::error(Code::Image, format!("{name}: {cause}")))
    }

    /// Wraps rows of red, green, blue and alpha bytes, top row first.
    pub fn from_rgba8(name: &str, size: [u32; 2], space: ColorSpace, bytes: Vec<u8>) -> Result<Self, Diagnostic> {
        let [width, height] = size;
        if bytes.is_empty() || bytes.len() as u128 != u128::from(width) * u128::from(height) * 4 {
            let length = bytes.len();
            return Err(Diagnostic::error(
                Code::Image,
                format!("{name}: {length} bytes do not make a {width}x{height} RGBA image"),
            ));
        }
        Ok(Self { name: name.to_owned(), size, format: space.format(), bytes })
    }
}

/// Reads a whole file. Devices and pipes, which may never end, are refused.
pub(super) fn read_file(path: &Path) -> Result<Vec<u8>, String> {
    let read = |file: std::fs::Metadata| {
        if file.is_file() { std::fs::read(path) } else { Err(io::Error::other("not a file")) }
    };
    path.metadata().and_then(read).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => format!("cannot read {}: no such file", path.display()),
        _ => format!("cannot read {}: {error}", path.display()),
    })
}

/// `reserve` is asked for the image's bytes before they are allocated.
pub(super) fn decode(
    name: &str,
    bytes: &[u8],
    space: ColorSpace,
    max_size: u32,
    reserve: impl FnOnce(usize) -> Result<(), String>,
) -> Result<Image, String> {
    let damaged = |error: ImageError| format!("the image is damaged or cut short ({error})");
    let format = image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled);
    let format = format.ok_or("not a PNG, JPEG, HDR or EXR image")?;
    if format == ImageFormat::Jpeg && !jpeg_is_whole(bytes) {
        return Err("the image is damaged or cut short (the JPEG has no end marker)".to_owned());
    }
    let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    if width.max(height) > max_size || width.min(height) == 0 {
        return Err(format!("the image is {width}x{height}, and the limit is 1 to {max_size} pixels a side"));
    }
    let color = decoder.color_type();
    let deep = color.bytes_per_pixel() > color.channel_count();
    reserve((width as usize).saturating_mul(height as usize).saturating_mul(if deep { 8 } else { 4 }))?;
    let pixels = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    let (format, bytes) = if deep {
        (TargetFormat::Rgba16Float, linear_halves(pixels, space))
    } else {
        (space.format(), pixels.into_rgba8().into_raw())
    };
    Ok(Image { name: name.to_owned(), size: [width, height], format, bytes })
}

fn linear_halves(pixels: DynamicImage, space: ColorSpace) -> Vec<u8> {
    let encoded = space == ColorSpace::Srgb && !matches!(pixels.color(), ColorType::Rgb32F | ColorType::Rgba32F);
    let values = pixels.into_rgba32f().into_raw();
    let limit = f16::MAX.to_f32();
    let mut bytes = Vec::with_capacity(values.len() * 2);
    for (index, &value) in values.iter().enumerate() {
        let linear = if encoded && index % 4 != 3 { srgb_to_linear(value) } else { value };
        let finite = if linear.is_nan() { 0.0 } else { linear.clamp(-limit, limit) };
        bytes.extend_from_slice(&f16::from_f32(finite).to_le_bytes());
    }
    bytes
}

fn srgb_to_linear(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

/// The decoder fills a half-written JPEG with grey, so look for the end marker. The search starts at the first
/// scan, because a thumbnail in the header has an end marker of its own.
fn jpeg_is_whole(bytes: &[u8]) -> bool {
    let mut rest = &bytes[2..];
    loop {
        rest = match rest {
            [0xFF, 0xFF, ..] => &rest[1..],
            [0xFF, marker, high, low, ..] if *marker != 0xDA => {
                rest.get(2 + usize::from(u16::from_be_bytes([*high, *low]))..).unwrap_or_default()
            }
            _ => return rest.windows(2).rev().any(|pair| pair == [0xFF, 0xD9]),
        };
    }
}
