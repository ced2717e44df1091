//! Radiance HDR files.
//!
//! The `image` crate decodes the pixels, but accepts only one signature, orientation and colour space. So the header
//! is read here, and the crate is given a plain one in its place.

use std::io::Read;

use glam::{Mat3, Vec3};
use image::DynamicImage;
use image::codecs::hdr::HdrDecoder;
use image::metadata::Orientation;

use super::floats::Floats;
use super::{Decoding, damaged, explain, unsupported};
use crate::render::TargetFormat;
use crate::scene::Image;
use crate::source::Diagnostic;

pub(super) fn decode(decoding: &Decoding, mut bytes: &[u8]) -> Result<Image, Diagnostic> {
    let is_xyz = read_variables(&mut bytes)?;
    let layout = Layout::parse(&take_line(&mut bytes)?).ok_or_else(|| damaged("its header gives no size"))?;
    decoding.admit(layout.upright_size(), TargetFormat::Rgba32Float)?;

    let header = format!("#?RADIANCE\n\n-Y {} +X {}\n", layout.scanlines, layout.scanline_length);
    let decoder = HdrDecoder::new(header.as_bytes().chain(bytes)).map_err(explain)?;
    let mut pixels = DynamicImage::from_decoder(decoder).map_err(explain)?;
    pixels.apply_orientation(layout.orientation);
    let size = [pixels.width(), pixels.height()];
    let mut values = pixels.into_rgba32f().into_raw();
    if is_xyz {
        let to_rgb = xyz_to_rgb();
        for pixel in values.chunks_exact_mut(4) {
            (to_rgb * Vec3::from_slice(pixel)).write_to_slice(pixel);
        }
    }
    Ok(Floats { size, values }.exact(decoding.name))
}

/// Reads up to the header's blank line, and says whether the pixels are CIE XYZ rather than RGB.
///
/// `EXPOSURE` and `COLORCORR` record what has already been done to the pixels, so there is nothing to apply.
fn read_variables(bytes: &mut &[u8]) -> Result<bool, Diagnostic> {
    let mut is_xyz = false;
    loop {
        let line = take_line(bytes)?;
        match line.strip_prefix("FORMAT=").map(str::trim) {
            Some("32-bit_rle_rgbe") => is_xyz = false,
            Some("32-bit_rle_xyze") => is_xyz = true,
            Some(_) => return Err(unsupported("its FORMAT is neither RGBE nor XYZE")),
            None if line.is_empty() => return Ok(is_xyz),
            None => {}
        }
    }
}

fn take_line(bytes: &mut &[u8]) -> Result<String, Diagnostic> {
    let end = bytes.iter().position(|&byte| byte == b'\n').ok_or_else(|| damaged("its header does not end"))?;
    let line = String::from_utf8_lossy(bytes[..end].trim_ascii()).into_owned();
    *bytes = &bytes[end + 1..];
    Ok(line)
}

/// How the pixels lie in the file.
struct Layout {
    scanlines: u32,
    scanline_length: u32,
    /// What turns the picture upright, once each scanline has been made a row.
    orientation: Orientation,
}

impl Layout {
    /// Reads a line such as `-Y 512 +X 1024`. Its first axis runs from one scanline to the next, and its second along
    /// each. X grows to the right, and Y upwards.
    fn parse(line: &str) -> Option<Self> {
        let words: Vec<_> = line.split_whitespace().collect();
        let [across, scanlines, along, scanline_length] = words[..] else { return None };
        let orientation = match (across, along) {
            ("-Y", "+X") => Orientation::NoTransforms,
            ("-Y", "-X") => Orientation::FlipHorizontal,
            ("+Y", "+X") => Orientation::FlipVertical,
            ("+Y", "-X") => Orientation::Rotate180,
            ("+X", "-Y") => Orientation::Rotate90FlipH,
            ("-X", "-Y") => Orientation::Rotate90,
            ("+X", "+Y") => Orientation::Rotate270,
            ("-X", "+Y") => Orientation::Rotate270FlipH,
            _ => return None,
        };
        Some(Self { scanlines: scanlines.parse().ok()?, scanline_length: scanline_length.parse().ok()?, orientation })
    }

    fn upright_size(&self) -> [usize; 2] {
        use Orientation::{FlipHorizontal, FlipVertical, NoTransforms, Rotate180};
        let (count, length) = (self.scanlines as usize, self.scanline_length as usize);
        let scanlines_are_rows = matches!(self.orientation, NoTransforms | FlipHorizontal | FlipVertical | Rotate180);
        if scanlines_are_rows { [length, count] } else { [count, length] }
    }
}

/// Converts to sRGB's primaries. Radiance's white has equal X, Y and Z, and it stays white.
fn xyz_to_rgb() -> Mat3 {
    let primaries = Mat3::from_cols_array_2d(&[[0.64, 0.33, 0.03], [0.3, 0.6, 0.1], [0.15, 0.06, 0.79]]);
    let white = primaries.inverse() * Vec3::ONE;
    Mat3::from_diagonal(white.recip()) * primaries.inverse()
}
