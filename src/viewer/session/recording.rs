//! Recording the picture. Frames are read back as they are drawn, and encoded on a thread of their own.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::Session;
use crate::gpu::Pixels;
use crate::record::Recorder;
use crate::render::Part;
use crate::source::Diagnostic;

/// How many frames may wait for the encoder. Past that the window waits too, so that none is dropped.
const WAITING_FRAMES: usize = 4;

#[derive(Default)]
pub struct Recording {
    /// It is `None` once the last frame has been sent.
    take: Option<Take>,
    /// The thread, which ends with the line to tell the user.
    encoder: Option<JoinHandle<String>>,
}

struct Take {
    frames: SyncSender<Pixels>,
    size: [u32; 2],
    step: Duration,
    count: u32,
    /// When the next frame is due, if time is to pass no faster than it will in the file.
    next: Instant,
}

impl Recording {
    pub fn is_on(&self) -> bool {
        self.take.is_some()
    }

    /// Whether the last recording is still being written.
    pub fn is_finishing(&self) -> bool {
        self.take.is_none() && self.encoder.is_some()
    }

    /// How long the recording is so far.
    pub fn length(&self) -> Option<Duration> {
        self.take.as_ref().map(|take| take.step * take.count)
    }

    pub(super) fn size(&self) -> Option<[u32; 2]> {
        self.take.as_ref().map(|take| take.size)
    }

    pub(super) fn is_ready(&self) -> bool {
        self.take.as_ref().is_none_or(|take| take.next <= Instant::now())
    }
}

impl Session {
    /// Starts to record to `path`, an empty file that was made to hold the name.
    pub fn start_recording(&mut self, path: PathBuf, frames_per_second: f64) {
        let size = self.full_size();
        let recorder = match Recorder::start(&path, size, frames_per_second) {
            Ok(recorder) => recorder,
            Err(error) => return self.note(give_up(&path, &error)),
        };
        let (frames, waiting) = mpsc::sync_channel(WAITING_FRAMES);
        let step = Duration::from_secs_f64(1.0 / frames_per_second);
        self.recording = Recording {
            take: Some(Take { frames, size, step, count: 0, next: Instant::now() }),
            encoder: Some(std::thread::spawn(move || encode(recorder, &waiting, &path))),
        };
        self.clock.fixed_step = Some(1.0 / frames_per_second);
    }

    pub fn stop_recording(&mut self) {
        self.recording.take = None;
        self.clock.fixed_step = None;
    }

    /// Tells of a recording that has been written, or that has failed.
    pub fn check_recording(&mut self) {
        if self.recording.encoder.as_ref().is_some_and(JoinHandle::is_finished) {
            self.finish_recording();
        }
    }

    /// Stops recording, and waits until the file is whole.
    pub fn finish_recording(&mut self) {
        self.stop_recording();
        if let Some(encoder) = self.recording.encoder.take() {
            let stopped = |_| Diagnostic::bug("the recording stopped unexpectedly").to_string();
            self.note(encoder.join().unwrap_or_else(stopped));
        }
    }

    pub(super) fn record_frame(&mut self) {
        let (Some(take), Some(picture)) = (&mut self.recording.take, &self.picture) else { return };
        let Ok(pixels) = self.host.gpu().read_texture(picture, Part::default()) else {
            self.note("stopped recording, since the picture could not be read".to_owned());
            return self.stop_recording();
        };
        take.count += 1;
        // A late frame may be followed by an early one, but time that was lost in a pause is not made up.
        take.next = (take.next + take.step).max(Instant::now() - take.step);
        if take.frames.send(pixels).is_err() {
            self.finish_recording();
        }
    }
}

/// Writes frames until there are no more, and returns the line to tell the user.
fn encode(mut recorder: Recorder, frames: &Receiver<Pixels>, path: &Path) -> String {
    let mut count = 0;
    let pushed = frames.iter().try_for_each(|pixels| recorder.push(&pixels).map(|()| count += 1));
    // What was recorded before a fault is still worth having.
    match (recorder.finish(), pushed) {
        (Ok(()), Ok(())) => format!("saved {}, with {count} frames", path.display()),
        (Ok(()), Err(error)) => format!("saved {}, with {count} frames: {}", path.display(), error.message),
        (Err(_), Err(error)) | (Err(error), Ok(())) => give_up(path, &error),
    }
}

/// Removes the empty file that held the recording's name, and returns the line to tell the user.
fn give_up(path: &Path, error: &Diagnostic) -> String {
    if path.metadata().is_ok_and(|file| file.len() == 0) {
        std::fs::remove_file(path).ok();
    }
    error.to_string()
}
