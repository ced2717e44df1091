//! KTX2: Basis Universal's ETC1S and UASTC, and plain pixels, with or without Zstandard.
//!
//! Only the largest mip is read, since the renderer makes its own.

use std::borrow::Cow;

use basisu::{DecodeFlags, Transcoder};
use half::f16;
use ktx2::{Format, Header, KeyValueDataIterator, LevelIndex, SupercompressionScheme as Scheme};
use ruzstd::decoding::FrameDecoder;

use super::floats::Floats;
use super::{ColorSpace, Decoding, damaged, unsupported};
use crate::render::TargetFormat;
use crate::scene::Image;
use crate::source::Diagnostic;

// These constants and offsets are those of a data format descriptor, which says what a file's samples mean.
const MODEL: usize = 12;
const ETC1S: u8 = 163;
const UASTC: u8 = 166;
const TRANSFER: usize = 14;
const LINEAR: u8 = 1;
const CHANNEL_OF_SAMPLE: [usize; 2] = [31, 47];
const ETC1S_GREEN: u8 = 4;
const UASTC_RED_AND_GREEN: u8 = 5;

/// UASTC stores 4x4 pixels in this many bytes.
const BLOCK_BYTES: usize = 16;

pub(super) fn decode(decoding: &Decoding, bytes: &[u8]) -> Result<Image, Diagnostic> {
    let file = Container::open(bytes)?;
    let size = file.size();
    // A material knows what its map is for. Any other image is taken as sRGB only for want of knowing better.
    let is_linear = !decoding.is_in_model && file.descriptor.get(TRANSFER) == Some(&LINEAR);
    let format = if is_linear { ColorSpace::Linear } else { decoding.space }.format();
    let of_bytes = |mut pixels: Vec<u8>| {
        file.arrange(pixels.as_chunks_mut().0, u8::MAX, decoding);
        if decoding.is_in_model && file.has_green_in_alpha() {
            pixels.as_chunks_mut().0.iter_mut().for_each(complete_normal);
        }
        Image { name: decoding.name.to_owned(), size, format, bytes: pixels }
    };
    let admit = |format| decoding.admit(size.map(|side| side as usize), format);

    let Some(stored) = file.header.format else {
        admit(format)?;
        return file.transcode().map(of_bytes);
    };
    let Some((component, channels)) = layout(stored) else {
        return Err(unsupported(format!("a KTX2 of {stored:?}")));
    };
    admit(if component == Component::Byte { format } else { TargetFormat::Rgba32Float })?;
    let data = file.inflate(size[0] as usize * size[1] as usize * channels.len() * component.bytes())?;
    let shorts = || data.as_chunks().0.iter().map(|&bytes| u16::from_le_bytes(bytes));
    let mut pixels = match component {
        Component::Byte => return Ok(of_bytes(rgba(data.iter().copied(), channels, u8::MAX).into_flattened())),
        Component::Short => rgba(shorts().map(|value| f32::from(value) / 65535.0), channels, 1.0),
        Component::Half => rgba(shorts().map(|bits| f16::from_bits(bits).to_f32()), channels, 1.0),
        Component::Float => rgba(data.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)), channels, 1.0),
    };
    file.arrange(&mut pixels, 1.0, decoding);
    Ok(Floats { size, values: pixels.into_flattened() }.exact(decoding.name))
}

/// Gives blue the value that makes a unit normal. Encoders keep only the first two channels of a normal map, and no
/// other map that has only those reads its blue.
fn complete_normal(pixel: &mut [u8; 4]) {
    let [x, y] = [pixel[0], pixel[1]].map(|byte| f32::from(byte) / 127.5 - 1.0);
    let z = (1.0 - x * x - y * y).max(0.0).sqrt();
    pixel[2] = ((z + 1.0) * 127.5).round() as u8;
}

/// The parts of a file, each of which lies within it.
///
/// The `ktx2` crate's own reader panics on a damaged descriptor, so only its types are used.
struct Container<'a> {
    bytes: &'a [u8],
    header: Header,
    descriptor: &'a [u8],
    metadata: &'a [u8],
    /// The largest mip, as it is stored.
    level: &'a [u8],
}

impl<'a> Container<'a> {
    fn open(bytes: &'a [u8]) -> Result<Self, Diagnostic> {
        let cut_short = || damaged("its header is incomplete");
        let (header, rest) = bytes.split_first_chunk().ok_or_else(cut_short)?;
        let header = Header::from_bytes(header).map_err(damaged)?;
        let level = LevelIndex::from_bytes(rest.first_chunk().ok_or_else(cut_short)?);
        let shape = match header {
            Header { face_count: 2.., .. } => Some("a cube map"),
            Header { layer_count: 2.., .. } => Some("an array"),
            Header { pixel_depth: 2.., .. } => Some("a volume"),
            _ => None,
        };
        if let Some(shape) = shape {
            return Err(unsupported(format!("the KTX2 is {shape}, not one picture")));
        }
        let part = |what: &str, offset: u64, length: u64| {
            let end = offset.checked_add(length).filter(|&end| end <= bytes.len() as u64);
            let end = end.ok_or_else(|| damaged(format!("the file ends before its {what}")))?;
            Ok::<_, Diagnostic>(&bytes[offset as usize..end as usize])
        };
        let index = header.index;
        part("codebooks", index.sgd_byte_offset, index.sgd_byte_length)?;
        Ok(Self {
            bytes,
            header,
            descriptor: part("format", index.dfd_byte_offset.into(), index.dfd_byte_length.into())?,
            metadata: part("metadata", index.kvd_byte_offset.into(), index.kvd_byte_length.into())?,
            level: part("pixels", level.byte_offset, level.byte_length)?,
        })
    }

    /// A texture of one dimension has a height of 0.
    fn size(&self) -> [u32; 2] {
        [self.header.pixel_width, self.header.pixel_height.max(1)]
    }

    /// The largest mip without its supercompression. It must come to exactly `length` bytes.
    fn inflate(&self, length: usize) -> Result<Cow<'a, [u8]>, Diagnostic> {
        let data = match self.header.supercompression_scheme {
            None => Cow::Borrowed(self.level),
            Some(Scheme::Zstandard) => {
                let mut data = vec![0; length];
                let written = FrameDecoder::new().decode_all(self.level, &mut data);
                data.truncate(written.map_err(|_| damaged("its Zstandard data cannot be read"))?);
                Cow::Owned(data)
            }
            Some(other) => return Err(unsupported(format!("a KTX2 compressed by {other:?}"))),
        };
        if data.len() != length {
            return Err(damaged(format!("it has {} bytes of pixels where {length} are needed", data.len())));
        }
        Ok(data)
    }

    /// The red, green, blue and alpha bytes of a Basis Universal image.
    fn transcode(&self) -> Result<Vec<u8>, Diagnostic> {
        let bytes = match self.descriptor.get(MODEL) {
            Some(&ETC1S) => Cow::Borrowed(self.bytes),
            Some(&UASTC) => Cow::Owned(self.inflated_uastc()?),
            _ => return Err(unsupported("a KTX2 whose encoding is neither ETC1S nor UASTC")),
        };
        let transcoder =
            Transcoder::new(&bytes).map_err(|_| damaged("its Basis header or codebooks cannot be read"))?;
        if transcoder.is_video() {
            return Err(unsupported("the KTX2 is a video"));
        }
        let pixels = transcoder.transcode(0, basisu::TargetFormat::Rgba32, DecodeFlags::NONE);
        pixels.map_err(|_| damaged("its Basis data cannot be read"))
    }

    /// Basis keeps two channels as grey and alpha, so that neither spoils the other.
    fn has_green_in_alpha(&self) -> bool {
        let [first, second] = CHANNEL_OF_SAMPLE.map(|offset| self.descriptor.get(offset).map(|byte| byte & 15));
        match self.descriptor.get(MODEL) {
            Some(&ETC1S) => second == Some(ETC1S_GREEN),
            Some(&UASTC) => first == Some(UASTC_RED_AND_GREEN),
            _ => false,
        }
    }

    /// A KTX2 file of the largest mip alone, with no supercompression.
    fn inflated_uastc(&self) -> Result<Vec<u8>, Diagnostic> {
        let [across, down] = self.size().map(|side| side.div_ceil(4) as usize);
        let blocks = self.inflate(across * down * BLOCK_BYTES)?;
        let descriptor_offset = Header::LENGTH + LevelIndex::LENGTH;
        let index = ktx2::Index {
            dfd_byte_offset: descriptor_offset as u32,
            dfd_byte_length: self.descriptor.len() as u32,
            kvd_byte_offset: 0,
            kvd_byte_length: 0,
            sgd_byte_offset: 0,
            sgd_byte_length: 0,
        };
        let header = Header { level_count: 1, supercompression_scheme: None, index, ..self.header };
        let level = LevelIndex {
            byte_offset: (descriptor_offset + self.descriptor.len()) as u64,
            byte_length: blocks.len() as u64,
            uncompressed_byte_length: blocks.len() as u64,
        };
        Ok([&header.as_bytes()[..], &level.as_bytes(), self.descriptor, &blocks].concat())
    }

    /// Puts the channels in order, and turns the image upright. glTF allows a model's image no metadata about either.
    fn arrange<T: Copy + Default>(&self, pixels: &mut [[T; 4]], one: T, decoding: &Decoding) {
        let metadata = if decoding.is_in_model { &[] } else { self.metadata };
        let value = |key| KeyValueDataIterator::new(metadata).find(|&(it, _)| it == key).map(|(_, value)| value);
        let swizzle = value("KTXswizzle").and_then(<[u8]>::first_chunk::<4>);
        if let Some(swizzle) = swizzle.or(self.has_green_in_alpha().then_some(b"ra01")) {
            let sources = swizzle.map(|letter| b"rgba01".iter().position(|&known| known == letter).unwrap_or(4));
            for pixel in &mut *pixels {
                let [red, green, blue, alpha] = *pixel;
                *pixel = sources.map(|source| [red, green, blue, alpha, T::default(), one][source]);
            }
        }
        let orientation = value("KTXorientation").unwrap_or_default();
        let (runs_left, runs_up) = (orientation.first() == Some(&b'l'), orientation.get(1) == Some(&b'u'));
        // Reversing the whole image turns it over both ways.
        if runs_up {
            pixels.reverse();
        }
        if runs_left != runs_up {
            pixels.chunks_mut(self.size()[0] as usize).for_each(<[_]>::reverse);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Component {
    Byte,
    Short,
    Half,
    Float,
}

impl Component {
    fn bytes(self) -> usize {
        match self {
            Self::Byte => 1,
            Self::Short | Self::Half => 2,
            Self::Float => 4,
        }
    }
}

/// The type of a plain format's components, and the position in RGBA of each.
fn layout(format: Format) -> Option<(Component, &'static [usize])> {
    use Component::{Byte, Float, Half, Short};
    Some(match format {
        Format::R8_UNORM | Format::R8_SRGB => (Byte, &[0]),
        Format::R8G8_UNORM | Format::R8G8_SRGB => (Byte, &[0, 1]),
        Format::R8G8B8_UNORM | Format::R8G8B8_SRGB => (Byte, &[0, 1, 2]),
        Format::R8G8B8A8_UNORM | Format::R8G8B8A8_SRGB => (Byte, &[0, 1, 2, 3]),
        Format::B8G8R8_UNORM | Format::B8G8R8_SRGB => (Byte, &[2, 1, 0]),
        Format::B8G8R8A8_UNORM | Format::B8G8R8A8_SRGB => (Byte, &[2, 1, 0, 3]),
        Format::R16_UNORM => (Short, &[0]),
        Format::R16G16_UNORM => (Short, &[0, 1]),
        Format::R16G16B16_UNORM => (Short, &[0, 1, 2]),
        Format::R16G16B16A16_UNORM => (Short, &[0, 1, 2, 3]),
        Format::R16_SFLOAT => (Half, &[0]),
        Format::R16G16_SFLOAT => (Half, &[0, 1]),
        Format::R16G16B16_SFLOAT => (Half, &[0, 1, 2]),
        Format::R16G16B16A16_SFLOAT => (Half, &[0, 1, 2, 3]),
        Format::R32_SFLOAT => (Float, &[0]),
        Format::R32G32_SFLOAT => (Float, &[0, 1]),
        Format::R32G32B32_SFLOAT => (Float, &[0, 1, 2]),
        Format::R32G32B32A32_SFLOAT => (Float, &[0, 1, 2, 3]),
        _ => return None,
    })
}

/// Gathers components into opaque pixels. One channel alone is grey, as in the other kinds of image.
fn rgba<T: Copy + Default>(mut values: impl ExactSizeIterator<Item = T>, channels: &[usize], one: T) -> Vec<[T; 4]> {
    let mut pixels = vec![[T::default(), T::default(), T::default(), one]; values.len() / channels.len()];
    for pixel in &mut pixels {
        channels.iter().zip(&mut values).for_each(|(&channel, value)| pixel[channel] = value);
        if channels.len() == 1 {
            *pixel = [pixel[0], pixel[0], pixel[0], one];
        }
    }
    pixels
}
