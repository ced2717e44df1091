//! The kinds of recording, and what each can hold.

use std::ops::RangeInclusive;
use std::path::Path;

use super::ffmpeg::has_ffmpeg;
use crate::source::{Code, Diagnostic};

/// The frames a second that a recording may have. WebM counts time in milliseconds.
pub const FRAME_RATES: RangeInclusive<f64> = 0.01..=1000.0;

/// A GIF counts time in hundredths of a second, and browsers stretch a delay of one hundredth to ten.
const FASTEST_GIF: f64 = 50.0;

/// A kind of recording.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// An animated GIF that loops.
    Gif,
    /// H.264, through ffmpeg.
    Mp4,
    /// VP9, through ffmpeg.
    Webm,
}

impl Format {
    /// The format that a file's extension asks for, in any letter case.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "gif" => Some(Self::Gif),
            "mp4" => Some(Self::Mp4),
            "webm" => Some(Self::Webm),
            _ => None,
        }
    }

    /// The most frames a second that it can show.
    pub fn fastest(self) -> f64 {
        if self == Self::Gif { FASTEST_GIF } else { *FRAME_RATES.end() }
    }

    /// The format of `path`, if this machine can record to it at that rate. It writes nothing.
    pub fn check(path: &Path, fps: f64) -> Result<Self, Diagnostic> {
        let format = Self::of(path).ok_or_else(|| refusal(path, "its name must end in .gif, .mp4 or .webm"))?;
        if !FRAME_RATES.contains(&fps) {
            let (slowest, fastest) = FRAME_RATES.into_inner();
            return Err(refusal(path, format!("the rate must be {slowest} to {fastest} frames a second, not {fps}")));
        }
        if fps > format.fastest() {
            let reason = format!("a GIF can show at most {FASTEST_GIF} frames a second, not {fps}");
            return Err(refusal(path, reason).with_help("lower the rate, or record to .mp4 or .webm"));
        }
        if format != Self::Gif && !has_ffmpeg() {
            let help = "install ffmpeg, as with `apt install ffmpeg`, `brew install ffmpeg` or `winget install ffmpeg`, \
                or record to .gif, which needs nothing";
            return Err(refusal(path, "a video needs ffmpeg, which is not on the PATH").with_help(help));
        }
        Ok(format)
    }
}

pub(super) fn refusal(path: &Path, reason: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(Code::Recording, format!("cannot record {}: {reason}", path.display()))
}
