//! OpenEXR files.
//!
//! A file has one or more parts, and each part has named channels. A name such as `diffuse.R` puts its channel in a
//! layer. One layer is chosen as the picture, and the other parts and the smaller mips are never decompressed.

use std::collections::BTreeMap;
use std::io::Cursor;

use exr::block::lines::LineRef;
use exr::block::reader::{ChunksReader, Reader};
use exr::math::Vec2;
use exr::meta::attribute::SampleType;
use exr::meta::header::Header;
use half::f16;

use super::floats::Floats;
use super::{Decoding, damaged, unsupported};
use crate::render::TargetFormat;
use crate::scene::Image;
use crate::source::Diagnostic;

/// What renderers call the layer that holds the finished picture, in lower case.
const MAIN_LAYERS: [&str; 3] = ["combined", "beauty", "rgba"];

pub(super) fn decode(decoding: &Decoding, bytes: &[u8]) -> Result<Image, Diagnostic> {
    let reader = Reader::read_from_buffered(Cursor::new(bytes), false).map_err(explain)?;
    let layer = Layer::choose(reader.headers())?;
    let header = reader.headers()[layer.part].clone();
    let size = header.shared_attributes.display_window.size;
    decoding.admit([size.width(), size.height()], TargetFormat::Rgba32Float)?;
    decoding.check_size([header.layer_size.width(), header.layer_size.height()])?;

    let empty = [0.0, 0.0, 0.0, if layer.sources[3].is_some() { 0.0 } else { 1.0 }];
    let mut pixels = vec![empty; size.area()];
    let is_wanted = |block: exr::block::BlockIndex| block.layer == layer.part && block.level == Vec2(0, 0);
    let chunks = reader.filter_chunks(false, |_, _, block| is_wanted(block)).map_err(explain)?;
    for block in chunks.sequential_decompressor(false) {
        let block = block.map_err(explain)?;
        if !is_wanted(block.index) {
            return Err(damaged("its table of blocks is wrong"));
        }
        for line in block.lines(&header.channels) {
            layer.paste(&header, line, &mut pixels);
        }
    }
    let size = [size.width() as u32, size.height() as u32];
    Ok(Floats { size, values: pixels.into_flattened() }.exact(decoding.name))
}

/// The channels that make a picture.
struct Layer {
    part: usize,
    /// The channels of the part that give red, green, blue and alpha.
    sources: [Option<usize>; 4],
}

impl Layer {
    /// Prefers colour to anything else. Among equals, the first unnamed layer wins, then a main one, then the first.
    fn choose(parts: &[Header]) -> Result<Self, Diagnostic> {
        let mut candidates = Vec::new();
        for (part, header) in parts.iter().enumerate() {
            let part_name = header.own_attributes.layer_name.as_ref().map(ToString::to_string).unwrap_or_default();
            for (name, channels) in layers(header) {
                let Some((kind, sources)) = sources(&channels) else { continue };
                let full_name = format!("{}.{name}", part_name.to_lowercase());
                let is_main = full_name.split('.').any(|word| MAIN_LAYERS.contains(&word));
                let is_unnamed = full_name == ".";
                candidates.push(((kind, !is_unnamed, !is_main), Self { part, sources }));
            }
        }
        let best = candidates.into_iter().min_by_key(|(order, _)| *order);
        best.map(|(_, layer)| layer).ok_or_else(|| unsupported("none of its layers is RGB, grey, XYZ or UV"))
    }

    /// Copies one row of one channel from the part's data window into the display window, which crops it.
    fn paste(&self, header: &Header, line: LineRef, pixels: &mut [[f32; 4]]) {
        let (display, data) = (header.shared_attributes.display_window, header.own_attributes.layer_position);
        let left = i64::from(data.x()) - i64::from(display.position.x()) + line.location.position.x() as i64;
        let top = i64::from(data.y()) - i64::from(display.position.y()) + line.location.position.y() as i64;
        let row = usize::try_from(top).ok().and_then(|top| pixels.chunks_exact_mut(display.size.width()).nth(top));
        let Some(row) = row else { return };
        let (cropped, blank) = ((-left).max(0) as usize, left.max(0) as usize);

        let channel = line.location.channel;
        for component in (0..4).filter(|&component| self.sources[component] == Some(channel)) {
            let samples = samples(line.value, header.channels.list[channel].sample_type);
            for (pixel, sample) in row.iter_mut().skip(blank).zip(samples.into_iter().skip(cropped)) {
                pixel[component] = sample;
            }
        }
    }
}

/// The position of each channel of a part, by the name of its layer and then by its own. Both are in lower case.
fn layers(header: &Header) -> BTreeMap<String, BTreeMap<String, usize>> {
    let mut layers = BTreeMap::<_, BTreeMap<_, _>>::new();
    for (position, channel) in header.channels.list.iter().enumerate() {
        let name = channel.name.to_string().to_lowercase();
        let (layer, name) = name.rsplit_once('.').unwrap_or(("", &name));
        layers.entry(layer.to_owned()).or_default().insert(name.to_owned(), position);
    }
    layers
}

/// What a layer holds. The earlier kinds are the likelier to be the picture.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Color,
    Grey,
    Data,
}

/// The channels for red, green, blue and alpha, if a layer can be shown.
fn sources(channels: &BTreeMap<String, usize>) -> Option<(Kind, [Option<usize>; 4])> {
    let find = |names: &[&str]| names.iter().find_map(|&name| channels.get(name).copied());
    let count = |found: &[Option<usize>]| found.iter().flatten().count();
    // The luminance of a file that keeps its colours as chroma would pass for a grey picture.
    if find(&["ry", "by"]).is_some() {
        return None;
    }
    let alpha = find(&["a", "alpha"]);
    let color = [find(&["r", "red"]), find(&["g", "green"]), find(&["b", "blue"])];
    let vector = [find(&["x", "u"]), find(&["y", "v"]), find(&["z", "w"])];
    let others: Vec<_> = channels.values().copied().filter(|&channel| Some(channel) != alpha).collect();

    let (kind, [red, green, blue]) = match (find(&["y"]), &others[..]) {
        _ if count(&color) > 1 => (Kind::Color, color),
        _ if count(&vector[..2]) == 2 => (Kind::Data, vector),
        (Some(luminance), _) => (Kind::Grey, [Some(luminance); 3]),
        (None, &[only]) => (Kind::Data, [Some(only); 3]),
        (None, []) => (Kind::Data, [alpha; 3]),
        _ => return None,
    };
    Some((kind, [red, green, blue, alpha]))
}

fn samples(bytes: &[u8], kind: SampleType) -> Vec<f32> {
    match kind {
        SampleType::F16 => bytes.as_chunks().0.iter().map(|&pair| f16::from_ne_bytes(pair).to_f32()).collect(),
        SampleType::F32 => bytes.as_chunks().0.iter().map(|&word| f32::from_ne_bytes(word)).collect(),
        SampleType::U32 => bytes.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word) as f32).collect(),
    }
}

fn explain(error: exr::error::Error) -> Diagnostic {
    match error {
        exr::error::Error::NotSupported(cause) => unsupported(cause),
        _ => damaged(error),
    }
}
