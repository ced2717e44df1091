//! Encodes a video by piping raw frames to the user's ffmpeg.

use std::ffi::OsString;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use super::{Failure, Rgb};

pub(super) const H264: &str = "-c:v libx264 -crf 17 -movflags +faststart -f mp4";
pub(super) const VP9: &str = "-c:v libvpx-vp9 -crf 22 -b:v 0 -cpu-used 4 -row-mt 1 -f webm";

/// Left to itself, ffmpeg converts with BT.601 and says nothing, and players then guess BT.709. The pixels keep their
/// sRGB curve, so that is what the transfer tag says. Newer releases take the tags from the frames, and older ones
/// from the options, so both are set.
const COLORS: &str = "-vf scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd,format=yuv420p,\
    setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1 \
    -color_range tv -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1";

/// How much of ffmpeg's output a message quotes. Its first lines name the cause.
const QUOTED_BYTES: u64 = 1000;

/// Whether ffmpeg is on the `PATH`. It runs nothing, so it is quick.
pub fn has_ffmpeg() -> bool {
    let name = format!("ffmpeg{}", std::env::consts::EXE_SUFFIX);
    std::env::var_os("PATH").is_some_and(|path| std::env::split_paths(&path).any(|folder| folder.join(&name).is_file()))
}

/// A running ffmpeg. Dropping it ends the process.
pub(super) struct Ffmpeg {
    process: Child,
    /// What ffmpeg prints. A pipe would fill and stall it while we wait to write a frame.
    log: File,
    output: PathBuf,
    frame_width: usize,
    /// The frames' size, or a pixel more.
    video_size: [usize; 2],
}

impl Ffmpeg {
    /// `codec` is [`H264`] or [`VP9`].
    pub fn start(output: &Path, codec: &str, size: [u32; 2], fps: f64) -> Result<Self, Failure> {
        // Colour is stored for each two by two pixels. Given an odd side, x264 fails, and for VP9 ffmpeg tints the edge.
        let video_size = size.map(|side| side.next_multiple_of(2));
        let [width, height] = video_size;
        let input = format!("-f rawvideo -pixel_format rgb24 -video_size {width}x{height} -framerate {fps} -i pipe:0");
        // The prefix keeps ffmpeg from reading any part of the path as an option or a protocol.
        let mut url = OsString::from("file:");
        url.push(output);
        let log = tempfile::tempfile_in(output.parent().unwrap_or(output))?;

        let mut command = Command::new("ffmpeg");
        command.args(["-loglevel error -y", &input, COLORS, codec].iter().flat_map(|options| options.split(' ')));
        command.arg(url).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(log.try_clone()?);
        Ok(Self {
            process: command.spawn().map_err(|error| format!("ffmpeg cannot be run: {error}"))?,
            log,
            output: output.to_owned(),
            frame_width: size[0] as usize,
            video_size: video_size.map(|side| side as usize),
        })
    }

    pub fn push(&mut self, frame: &[Rgb]) -> Result<(), Failure> {
        let frame = self.padded(frame);
        match self.process.stdin.as_mut().map(|pipe| pipe.write_all(frame.as_flattened())) {
            Some(Ok(())) => Ok(()),
            _ => {
                self.wait()?;
                Err("ffmpeg stopped before the last frame".into())
            }
        }
    }

    pub fn finish(mut self) -> Result<(), Failure> {
        self.wait()?;
        if self.output.metadata()?.len() == 0 { Err("ffmpeg wrote nothing".into()) } else { Ok(()) }
    }

    /// The frame at the video's size, with its last column and row repeated to fill that.
    fn padded(&self, frame: &[Rgb]) -> Vec<Rgb> {
        let [width, height] = self.video_size;
        let mut padded = Vec::with_capacity(width * height);
        for row in frame.chunks_exact(self.frame_width) {
            padded.extend_from_slice(row);
            padded.extend(row.last().filter(|_| row.len() < width));
        }
        if padded.len() < width * height {
            padded.extend_from_within(padded.len() - width..);
        }
        padded
    }

    /// Closes ffmpeg's input and waits for it to end. If it fails, the error quotes what it printed.
    fn wait(&mut self) -> Result<(), Failure> {
        let status = self.process.wait()?;
        if status.success() {
            return Ok(());
        }
        let mut printed = Vec::new();
        self.log.rewind()?;
        (&self.log).take(QUOTED_BYTES).read_to_end(&mut printed)?;
        let printed = String::from_utf8_lossy(&printed);
        let lines: Vec<_> = printed.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        let quoted = if lines.is_empty() { "it printed nothing".to_owned() } else { lines.join("; ") };
        Err(format!("ffmpeg failed ({status}): {quoted}").into())
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        // Neither call does anything to a process that has been waited for.
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
