//! Encodes a GIF, with a palette for each frame.
//!
//! A pixel that has not changed since the frame before is left transparent. So still parts of the picture do not
//! shimmer as the palette changes, take almost no space, and leave the whole palette to the parts that move.

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

use gif::{DisposalMethod, Encoder, Frame, Repeat};
use rayon::prelude::*;

use super::histogram::Histogram;
use super::palette::Palette;
use super::{Failure, Rgb};

pub(super) struct GifWriter {
    encoder: Encoder<BufWriter<File>>,
    size: [u16; 2],
    fps: f64,
    frames_written: u64,
    /// The last frame as it was given. It is empty before the first.
    previous: Vec<Rgb>,
    histogram: Histogram,
}

impl GifWriter {
    pub fn start(output: &Path, [width, height]: [u32; 2], fps: f64) -> Result<Self, Failure> {
        let size = [width.try_into()?, height.try_into()?];
        let mut encoder = Encoder::new(BufWriter::new(File::create(output)?), size[0], size[1], &[])?;
        encoder.set_repeat(Repeat::Infinite)?;
        Ok(Self { encoder, size, fps, frames_written: 0, previous: Vec::new(), histogram: Histogram::new() })
    }

    pub fn push(&mut self, frame: Vec<Rgb>) -> Result<(), Failure> {
        let [width, height] = self.size;
        let (previous, histogram) = (&self.previous, &mut self.histogram);
        let changed = |position: usize| Some(frame[position]).filter(|color| previous.get(position) != Some(color));
        histogram.count((0..frame.len()).filter_map(changed));
        let palette = Palette::choose(histogram.colors());
        let mixes: Vec<_> = histogram.colors().par_iter().map(|&(color, _)| palette.mix(color)).collect();

        let transparent = palette.colors().len() as u8;
        let index = |position: usize| {
            let (x, y) = (position % usize::from(width), position / usize::from(width));
            changed(position).map_or(transparent, |color| mixes[histogram.position(color)].index_at(x, y))
        };
        let indices: Vec<u8> = (0..frame.len()).into_par_iter().map(index).collect();
        self.encoder.write_frame(&Frame {
            delay: delay(self.frames_written, self.fps),
            dispose: DisposalMethod::Keep,
            transparent: (self.frames_written > 0).then_some(transparent),
            width,
            height,
            // The transparent index needs an entry too.
            palette: Some([palette.colors().as_flattened(), &[0; 3]].concat()),
            buffer: indices.into(),
            ..Frame::default()
        })?;
        self.frames_written += 1;
        self.previous = frame;
        Ok(())
    }

    pub fn finish(self) -> Result<(), Failure> {
        self.encoder.into_inner()?.into_inner()?;
        Ok(())
    }
}

/// How long a frame shows, in hundredths of a second. Its start and its end are rounded, so no error builds up.
fn delay(frame: u64, fps: f64) -> u16 {
    let start = |frame: u64| (frame as f64 * 100.0 / fps).round();
    (start(frame + 1) - start(frame)) as u16
}
