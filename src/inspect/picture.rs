use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageFormat, Rgba32FImage, RgbaImage};

use super::write_atomically;
use crate::gpu::Pixels;
use crate::source::{Code, Diagnostic};

/// The format that a file's extension asks for.
pub(crate) fn picture_format(path: &Path) -> Result<ImageFormat, Diagnostic> {
    let known =
        ImageFormat::from_path(path).ok().filter(|format| matches!(format, ImageFormat::Png | ImageFormat::OpenExr));
    known.ok_or_else(|| {
        Diagnostic::error(Code::Usage, format!("cannot write {}: its name must end in .png or .exr", path.display()))
    })
}

/// Writes a PNG as a screen would show the pixels, or an EXR as a shader would load them.
pub(crate) fn save_picture(path: &Path, pixels: &Pixels) -> Result<(), Diagnostic> {
    let (format, [width, height]) = (picture_format(path)?, pixels.size);
    let picture = if format == ImageFormat::Png {
        RgbaImage::from_raw(width, height, pixels.to_rgba8()).map(DynamicImage::from)
    } else {
        let channels = pixels.values().flatten().map(|channel| channel as f32);
        Rgba32FImage::from_raw(width, height, channels.collect()).map(DynamicImage::from)
    };
    let mut bytes = Cursor::new(Vec::new());
    let encoded = picture.expect("pixels fill their size").write_to(&mut bytes, format);
    encoded
        .map_err(|error| Diagnostic::error(Code::CannotWrite, format!("cannot write {}: {error}", path.display())))?;
    write_atomically(path, bytes.get_ref())
}
