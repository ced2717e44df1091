//! Pixels as a PNG or EXR file.

use std::io::Cursor;
use std::path::Path;

use exr::prelude::{Image, IntoSample, SpecificChannels, Vec2, WritableImage};
use image::ImageFormat;

use super::write_atomically;
use crate::gpu::Pixels;
use crate::source::{Code, Diagnostic};

/// What a PNG does with the alpha channel. An EXR always keeps it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PngAlpha {
    /// Every pixel is opaque, as in the window. Many shaders leave alpha at zero, or use it for other data.
    Opaque,
    Kept,
}

impl PngAlpha {
    pub fn kept_if(is_kept: bool) -> Self {
        if is_kept { Self::Kept } else { Self::Opaque }
    }
}

/// The format that a file's extension asks for.
pub(crate) fn picture_format(path: &Path) -> Result<ImageFormat, Diagnostic> {
    match ImageFormat::from_path(path) {
        Ok(format @ (ImageFormat::Png | ImageFormat::OpenExr)) => Ok(format),
        _ => {
            let message = format!("cannot write {}: its name must end in .png or .exr", path.display());
            Err(Diagnostic::error(Code::Usage, message))
        }
    }
}

/// Writes a PNG as a screen would show the pixels, or an EXR as a shader would load them.
pub(crate) fn save_picture(path: &Path, pixels: &Pixels, alpha: PngAlpha) -> Result<(), Diagnostic> {
    let encoded = match picture_format(path)? {
        ImageFormat::Png => encode_png(pixels, alpha),
        // A 32-bit float cannot hold every 32-bit integer, so integers get EXR's integer channels.
        _ if pixels.format.is_uint() => encode_exr(pixels, |channel| channel as u32),
        _ => encode_exr(pixels, |channel| channel as f32),
    };
    let failure = |error| Diagnostic::error(Code::CannotWrite, format!("cannot write {}: {error}", path.display()));
    write_atomically(path, &encoded.map_err(failure)?)
}

type Encoded = Result<Vec<u8>, Box<dyn std::error::Error>>;

fn encode_png(pixels: &Pixels, alpha: PngAlpha) -> Encoded {
    let mut channels = pixels.to_rgba8();
    if alpha == PngAlpha::Opaque {
        channels.chunks_exact_mut(4).for_each(|pixel| pixel[3] = u8::MAX);
    }
    let [width, height] = pixels.size;
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    // `jess test` takes a PNG with nothing between its header and its pixels for a golden of an earlier release.
    encoder.add_text_chunk("Software".into(), "jess".into())?;
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&channels)?;
    writer.finish()?;
    Ok(file)
}

fn encode_exr<Sample: IntoSample>(pixels: &Pixels, convert: impl Fn(f64) -> Sample) -> Encoded {
    let [width, height] = pixels.size.map(|side| side as usize);
    let samples: Vec<[Sample; 4]> = pixels.values().map(|pixel| pixel.map(&convert)).collect();
    let channels = SpecificChannels::rgba(|Vec2(x, y): Vec2<usize>| {
        let [red, green, blue, alpha] = samples[y * width + x];
        (red, green, blue, alpha)
    });
    let mut file = Cursor::new(Vec::new());
    Image::from_channels((width, height), channels).write().to_buffered(&mut file)?;
    Ok(file.into_inner())
}
