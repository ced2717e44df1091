//! One recording, from its first frame to its file.

use std::path::{Path, PathBuf};

use super::draft::Draft;
use super::ffmpeg::{Ffmpeg, H264, VP9};
use super::format::{Format, refusal};
use super::gif_writer::GifWriter;
use super::{Failure, Rgb};
use crate::gpu::Pixels;
use crate::inspect::cannot_write;
use crate::source::Diagnostic;

/// The most pixels that a recording may have across or down.
const LONGEST_SIDE: u32 = 8192;

/// Writes frames of one size to a `.gif`, `.mp4` or `.webm` file, each for the same time.
///
/// Dropping it gives the recording up, and leaves any older file of that name as it was.
pub struct Recorder {
    path: PathBuf,
    size: [u32; 2],
    is_empty: bool,
    /// The encoder, or why it stopped. It is dropped before the draft, which ffmpeg holds open.
    encoder: Result<Encoder, Diagnostic>,
    draft: Draft,
}

enum Encoder {
    Gif(GifWriter),
    Video(Ffmpeg),
}

impl Recorder {
    /// Starts a recording in the format that the path's extension names.
    pub fn start(path: &Path, size: [u32; 2], fps: f64) -> Result<Self, Diagnostic> {
        let format = Format::check(path, fps)?;
        if size.iter().any(|side| !(1..=LONGEST_SIDE).contains(side)) {
            let [width, height] = size;
            return Err(refusal(path, format!("each side must be 1 to {LONGEST_SIDE} pixels, not {width}x{height}")));
        }
        let draft = Draft::new(path).map_err(|error| cannot_write(path, &error))?;
        let encoder = match format {
            Format::Gif => GifWriter::start(draft.path(), size, fps).map(Encoder::Gif),
            Format::Mp4 => Ffmpeg::start(draft.path(), H264, size, fps).map(Encoder::Video),
            Format::Webm => Ffmpeg::start(draft.path(), VP9, size, fps).map(Encoder::Video),
        };
        let encoder = encoder.map_err(|error| refusal(path, error))?;
        Ok(Self { path: path.to_owned(), size, is_empty: true, encoder: Ok(encoder), draft })
    }

    /// Adds a frame as a screen would show it, with no alpha. It waits while the encoder is behind.
    ///
    /// A frame of another size is refused, and the recording can go on. Any other error ends it.
    pub fn push(&mut self, pixels: &Pixels) -> Result<(), Diagnostic> {
        if pixels.size != self.size {
            let ([width, height], [new_width, new_height]) = (self.size, pixels.size);
            return Err(refusal(
                &self.path,
                format!("it is {width}x{height}, but a frame is {new_width}x{new_height}"),
            ));
        }
        let encoder = self.encoder.as_mut().map_err(|error| error.clone())?;
        let frame = pixels.to_rgba8().as_chunks().0.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect();
        if let Err(error) = encoder.push(frame) {
            let error = refusal(&self.path, error);
            self.encoder = Err(error.clone());
            return Err(error);
        }
        self.is_empty = false;
        Ok(())
    }

    /// Waits for the encoder, and puts the file in place.
    pub fn finish(self) -> Result<(), Diagnostic> {
        let encoder = self.encoder?;
        if self.is_empty {
            return Err(refusal(&self.path, "it has no frames"));
        }
        encoder.finish().map_err(|error| refusal(&self.path, error))?;
        self.draft.publish().map_err(|error| cannot_write(&self.path, &error))
    }
}

impl Encoder {
    fn push(&mut self, frame: Vec<Rgb>) -> Result<(), Failure> {
        match self {
            Self::Gif(gif) => gif.push(frame),
            Self::Video(ffmpeg) => ffmpeg.push(&frame),
        }
    }

    fn finish(self) -> Result<(), Failure> {
        match self {
            Self::Gif(gif) => gif.finish(),
            Self::Video(ffmpeg) => ffmpeg.finish(),
        }
    }
}
