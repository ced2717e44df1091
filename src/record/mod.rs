//! Writes frames as a GIF or a video.
//!
//! - Each frame is encoded as it comes, so memory does not grow with the length of a recording.
//! - Frames go to a draft beside the destination. Only a recording that finishes replaces what was there.

mod draft;
mod ffmpeg;
mod format;
mod gif_writer;
mod histogram;
mod palette;
mod recorder;

pub use ffmpeg::has_ffmpeg;
pub use format::{FRAME_RATES, Format};
pub use recorder::Recorder;

/// A pixel's red, green and blue, encoded as sRGB.
type Rgb = [u8; 3];

/// An encoder's failure, which the recorder turns into a diagnostic that names the file.
type Failure = Box<dyn std::error::Error>;
