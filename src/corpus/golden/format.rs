//! The bytes of each kind of golden, and the mark which shows that `jess test` wrote them.
//!
//! Users commit these files, so a mark must be recognised by every later release.

use std::io::Cursor;

use exr::meta::MetaData;
use exr::meta::attribute::AttributeValue;
use exr::prelude::{Image, SpecificChannels, Text, Vec2, WritableImage};

use super::adapter::printable;
use crate::gpu::Pixels;
use crate::render::TargetFormat;

/// A PNG has a text chunk with this keyword, an EXR has it as its `comments`, and a text starts with it as a comment.
const MARK: &str = "jess golden";
/// What the mark means, for whoever opens the file.
const MEANING: &str = "`jess test --bless` may replace this file";

/// The keyword of a PNG's text chunk, or the name of an EXR's attribute, that says what drew the picture.
const STAMP: &str = "jess adapter";

/// A kind of file that `jess test` writes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    /// What `jess wgsl` prints.
    Wgsl,
    /// What `jess graph` prints.
    Graph,
    /// A picture whose values lie from 0 to 1.
    Png,
    /// Any other picture.
    Exr,
}

impl Format {
    /// The goldens that a returned technique or program can have. Its output has 8 bits, so it needs no EXR.
    pub const BESIDE_TECHNIQUES: [Self; 3] = [Self::Wgsl, Self::Graph, Self::Png];

    pub fn extension(self) -> &'static str {
        match self {
            Self::Wgsl => "wgsl",
            Self::Graph => "graph",
            Self::Png => "png",
            Self::Exr => "exr",
        }
    }

    pub(super) fn is_marked(self, bytes: &[u8]) -> bool {
        match self {
            Self::Wgsl | Self::Graph => normalized(bytes).starts_with(&self.comment()),
            Self::Png => png::Decoder::new(Cursor::new(bytes))
                .read_info()
                .is_ok_and(|png| png.info().uncompressed_latin1_text.iter().any(|chunk| chunk.keyword == MARK)),
            Self::Exr => MetaData::read_from_buffered(bytes, false).is_ok_and(|exr| {
                exr.headers.iter().any(|header| header.own_attributes.comments == Some(Text::from(MARK)))
            }),
        }
    }

    /// Whether a file with no mark has the form of a golden from jess 0.1, which marked none. This decides
    /// only whether the file is compared. It is never reason enough to replace one.
    pub(super) fn could_be_unmarked_golden(self, bytes: &[u8]) -> bool {
        let has = |piece| normalized(bytes).contains(piece);
        match self {
            // In that release, every fragment stage with a colour had the first, and every compute stage the second.
            Self::Wgsl => has("\n    output.color0 = ") || has(" var<uniform> semantics: Semantics;\n"),
            Self::Graph => has("\nresources\n    "),
            // A file that is no image at all is nobody's texture. It is compared, so that the damage is reported.
            Self::Png => image::guess_format(bytes).is_err() || has_unmarked_png_header(bytes),
            Self::Exr => false,
        }
    }

    /// A text golden: the mark, and then the text.
    pub(super) fn encode_text(self, text: &str) -> Vec<u8> {
        format!("{}: {MEANING}\n{text}", self.comment()).into_bytes()
    }

    /// The text of a golden, without its mark.
    pub(super) fn decode_text(self, bytes: &[u8]) -> String {
        let text = normalized(bytes);
        match text.split_once('\n') {
            Some((first, rest)) if first.starts_with(&self.comment()) => rest.to_owned(),
            _ => text,
        }
    }

    /// A marked PNG or EXR. Both keep alpha.
    pub(super) fn encode_picture(self, pixels: &Pixels) -> Vec<u8> {
        self.encode_stamped(pixels, None)
    }

    /// The same, with the stamp of the adapter that drew it.
    pub(super) fn encode_stamped(self, pixels: &Pixels, stamp: Option<&str>) -> Vec<u8> {
        if self == Self::Exr {
            encode_exr(pixels, stamp).expect("any picture fits an EXR in memory")
        } else {
            encode_png(pixels, stamp).expect("any picture fits a PNG in memory")
        }
    }

    pub(super) fn decode_stamp(self, bytes: &[u8]) -> Option<String> {
        if self == Self::Exr {
            let exr = MetaData::read_from_buffered(bytes, false).ok()?;
            let stamp = exr.headers.first()?.own_attributes.other.get(&Text::from(STAMP))?.to_text().ok()?;
            return Some(printable(&stamp.to_string()));
        }
        let png = png::Decoder::new(Cursor::new(bytes)).read_info().ok()?;
        let chunk = png.info().uncompressed_latin1_text.iter().find(|chunk| chunk.keyword == STAMP)?;
        Some(printable(&chunk.text))
    }

    pub(super) fn decode_picture(self, bytes: &[u8]) -> image::ImageResult<Pixels> {
        let picture = image::load_from_memory(bytes)?;
        let size = [picture.width(), picture.height()];
        Ok(if self == Self::Exr {
            let bytes = picture.into_rgba32f().iter().flat_map(|channel| channel.to_le_bytes()).collect();
            Pixels { size, format: TargetFormat::Rgba32Float, bytes }
        } else {
            Pixels { size, format: TargetFormat::Rgba8UnormSrgb, bytes: picture.into_rgba8().into_raw() }
        })
    }

    /// How the first line of a marked text starts.
    fn comment(self) -> String {
        format!("{} {MARK}", if self == Self::Wgsl { "//" } else { "#" })
    }
}

/// Text without the differences that editors and git make: line endings, a byte-order mark and blank lines at the end.
pub(super) fn normalized(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.trim_end().replace("\r\n", "\n") + "\n"
}

/// jess 0.1 wrote 8-bit RGBA, with no chunk between the header and the pixels, and at zlib's fastest setting.
/// Paint programs and exporters add chunks or compress harder.
fn has_unmarked_png_header(bytes: &[u8]) -> bool {
    let is_rgba8 = bytes.get(24..26) == Some(&[8, 6]);
    is_rgba8 && bytes.get(37..43) == Some(b"IDAT\x78\x01")
}

fn encode_png(pixels: &Pixels, stamp: Option<&str>) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, pixels.size[0], pixels.size[1]);
    encoder.set_color(png::ColorType::Rgba);
    encoder.add_text_chunk(MARK.into(), MEANING.into())?;
    if let Some(stamp) = stamp {
        encoder.add_text_chunk(STAMP.into(), stamp.into())?;
    }
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels.to_rgba8())?;
    writer.finish()?;
    Ok(bytes)
}

fn encode_exr(pixels: &Pixels, stamp: Option<&str>) -> exr::error::Result<Vec<u8>> {
    let [width, height] = pixels.size.map(|side| side as usize);
    let values: Vec<_> = pixels.values().map(|pixel| pixel.map(|channel| channel as f32)).collect();
    let channels = SpecificChannels::rgba(|Vec2(x, y)| <(f32, f32, f32, f32)>::from(values[y * width + x]));
    let mut image = Image::from_channels((width, height), channels);
    image.layer_data.attributes.comments = Some(Text::from(MARK));
    image.layer_data.attributes.other.extend(stamp.map(|stamp| (STAMP.into(), AttributeValue::Text(stamp.into()))));
    let mut bytes = Cursor::new(Vec::new());
    image.write().to_buffered(&mut bytes)?;
    Ok(bytes.into_inner())
}
