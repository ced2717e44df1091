//! Image files.
//!
//! A file's contents choose its decoder, whatever its name says. An image of 8 bits a channel keeps its bytes. A
//! deeper one becomes linear floats, and [`floats`] chooses their width.

mod floats;
mod integers;
mod jpeg;
mod ktx;
mod openexr;
mod radiance;

use std::fmt::Display;
use std::path::Path;

use image::{ImageError, ImageFormat};

use super::Image;
use super::files::read_file;
use crate::render::TargetFormat;
use crate::source::{Code, Diagnostic};

const FORMATS: &str = "PNG, JPEG, WebP, TGA, KTX2, HDR or EXR";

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
    /// The format of an 8-bit image in this space.
    pub(super) fn format(self) -> TargetFormat {
        match self {
            Self::Srgb => TargetFormat::Rgba8UnormSrgb,
            Self::Linear => TargetFormat::Rgba8Unorm,
        }
    }
}

impl Image {
    /// The usual endings, in lower case, of the files that [`Image::load`] reads.
    pub const EXTENSIONS: &[&str] = &["png", "jpg", "jpeg", "webp", "tga", "ktx2", "hdr", "exr"];

    /// Reads a file, and decodes it as [`Image::decode`] does.
    pub fn load(path: &Path, space: ColorSpace, max_size: u32) -> Result<Self, Diagnostic> {
        Self::decode(&path.display().to_string(), &read_file(path)?, space, max_size)
    }

    /// Decodes a PNG, JPEG, WebP, TGA, KTX2, HDR or EXR file of at most `max_size` pixels a side, and turns it upright.
    ///
    /// More than 8 bits a channel give linear floats: `Rgba16Float` if that holds every value exactly, and
    /// `Rgba32Float` otherwise. NaN becomes zero, and an infinity becomes as bright as the brightest finite value.
    pub fn decode(name: &str, bytes: &[u8], space: ColorSpace, max_size: u32) -> Result<Self, Diagnostic> {
        Decoding { name, space, max_size, is_in_model: false, reserve: &|_| Ok(()) }.decode(bytes)
    }

    /// Wraps rows of red, green, blue and alpha bytes, top row first.
    pub fn from_rgba8(name: &str, size: [u32; 2], space: ColorSpace, bytes: Vec<u8>) -> Result<Self, Diagnostic> {
        let [width, height] = size;
        if bytes.is_empty() || bytes.len() as u128 != u128::from(width) * u128::from(height) * 4 {
            let message = format!("{name}: {} bytes do not make a {width}x{height} RGBA image", bytes.len());
            return Err(Diagnostic::error(Code::Image, message));
        }
        Ok(Self { name: name.to_owned(), size, format: space.format(), bytes })
    }
}

/// How one image is to be decoded.
pub(super) struct Decoding<'a> {
    /// What messages call the image.
    pub name: &'a str,
    pub space: ColorSpace,
    pub max_size: u32,
    /// Whether a material uses the image. Its EXIF orientation is then ignored, and 16-bit colours become half floats.
    pub is_in_model: bool,
    /// Is asked for the image's memory, in bytes, before that is allocated.
    pub reserve: &'a dyn Fn(usize) -> Result<(), Diagnostic>,
}

impl Decoding<'_> {
    pub fn decode(&self, bytes: &[u8]) -> Result<Image, Diagnostic> {
        let by_format = |format| match format {
            ImageFormat::Hdr => radiance::decode(self, bytes),
            ImageFormat::OpenExr => openexr::decode(self, bytes),
            ImageFormat::Jpeg => jpeg::check(bytes).and_then(|()| integers::decode(self, format, bytes)),
            _ => integers::decode(self, format, bytes),
        };
        let is_ktx2 = bytes.starts_with(b"\xABKTX 2");
        let decoded = if is_ktx2 { ktx::decode(self, bytes) } else { format_of(bytes).and_then(by_format) };
        decoded.map_err(|mut error| {
            error.message = format!("{}: {}", self.name, error.message);
            error
        })
    }

    /// Checks the size that a header gives against the limit.
    fn check_size(&self, [width, height]: [usize; 2]) -> Result<(), Diagnostic> {
        let limit = self.max_size as usize;
        if width.min(height) == 0 {
            return Err(damaged(format!("its size is {width}x{height}")));
        }
        if width.max(height) > limit {
            let message = format!("the image is {width}x{height}, and the limit is 1 to {limit} pixels a side");
            return Err(Diagnostic::error(Code::SizeLimit, message));
        }
        Ok(())
    }

    /// Checks an image's size, and reserves its memory.
    fn admit(&self, [width, height]: [usize; 2], format: TargetFormat) -> Result<(), Diagnostic> {
        self.check_size([width, height])?;
        (self.reserve)(width.saturating_mul(height).saturating_mul(format.bytes() as usize))
    }
}

fn format_of(bytes: &[u8]) -> Result<ImageFormat, Diagnostic> {
    use ImageFormat::{Hdr, Jpeg, OpenExr, Png, Tga, WebP};
    let other = |kind: &str| {
        Diagnostic::error(Code::Image, format!("{kind} images are not supported")).with_help(format!("use {FORMATS}"))
    };
    match image::guess_format(bytes) {
        Ok(format @ (Png | Jpeg | WebP | OpenExr)) => Ok(format),
        // The name of the program that wrote an HDR follows these two letters.
        _ if bytes.starts_with(b"#?") => Ok(Hdr),
        _ if has_tga_header(bytes) => Ok(Tga),
        _ if bytes.starts_with(b"\xABKTX") => Err(other("KTX 1")),
        _ if bytes.is_empty() => Err(Diagnostic::error(Code::Image, "the file is empty")),
        Ok(format) => Err(other(&format!("{format:?}").to_uppercase())),
        Err(_) => Err(Diagnostic::error(Code::Image, format!("not a {FORMATS} image"))),
    }
}

/// A TGA has no signature, so it is known by a palette flag, a kind and a pixel depth that the format defines.
fn has_tga_header(bytes: &[u8]) -> bool {
    let Some(header) = bytes.first_chunk::<18>() else { return false };
    let (has_palette, kind, depth) = (header[1], header[2], header[16]);
    matches!((has_palette, kind), (1, 1 | 9) | (0 | 1, 2 | 3 | 10 | 11)) && matches!(depth, 8 | 15 | 16 | 24 | 32)
}

fn damaged(cause: impl Display) -> Diagnostic {
    Diagnostic::error(Code::Image, format!("the image is damaged or cut short ({cause})"))
}

/// The error for a file that may well be valid.
fn unsupported(cause: impl Display) -> Diagnostic {
    Diagnostic::error(Code::Image, format!("this form of image is not supported ({cause})"))
}

fn explain(error: ImageError) -> Diagnostic {
    match error {
        ImageError::Unsupported(_) | ImageError::Limits(_) => unsupported(error),
        _ => damaged(error),
    }
}
