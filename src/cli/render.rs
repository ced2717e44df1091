//! `jess render`: draws frames with no window, and writes or prints what they hold.

use std::path::{Path, PathBuf};

use clap::Args;

use super::frames::FrameFlags;
use super::outputs::OutputGuard;
use super::progress::Activity;
use super::settle::settle;
use super::shared::{self, SceneFlags, TechniqueFlags};
use super::stats::Stats;
use super::{Outcome, print};
use crate::gpu::Pixels;
use crate::host::Host;
use crate::inspect::{Contents, PngAlpha, parse_capture, picture_format, save_picture, write_atomically};
use crate::load::Recipe;
use crate::record::{Format, Recorder};
use crate::source::{Code, Diagnostic};
use crate::technique::Capture;

/// The names of this many numbered frames are checked before any is drawn. A later one is checked in its turn.
const CHECKED_AHEAD: usize = 10_000;

/// How long a recording is when `--frames` does not say.
const RECORDING_SECONDS: f64 = 3.0;

#[derive(Args)]
pub struct Arguments {
    /// The technique
    file: PathBuf,
    /// The PNG or EXR to write; with %04d in its name, every frame is written. Or the GIF, MP4 or WebM to record,
    /// which lasts 3 seconds unless --frames says otherwise
    #[arg(short, long, value_name = "OUT", required_unless_present_any = ["pixels", "stats"])]
    output: Option<PathBuf>,
    /// Keep the alpha channel in a PNG, which is otherwise opaque as the window is
    #[arg(long)]
    alpha: bool,
    /// Capture this target or buffer instead of the output; views follow it, as in 'bloom:mip(2)'
    #[arg(long, value_name = "NAME", value_parser = parse_capture)]
    target: Option<Capture>,
    /// Print this pixel of the last frame, as a shader would load it
    #[arg(long = "pixel", value_name = "X,Y", value_parser = shared::pixel)]
    pixels: Vec<[u32; 2]>,
    /// Write counters, memory and the time of each pass as JSON
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
    #[command(flatten)]
    clock: FrameFlags,
    #[command(flatten)]
    technique: TechniqueFlags,
    #[command(flatten)]
    scene: SceneFlags,
}

pub fn run(arguments: Arguments) -> Outcome {
    let Arguments { file, output, alpha, target, pixels, stats: stats_path, mut clock, technique, scene } = arguments;
    let alpha = PngAlpha::kept_if(alpha);
    let recording = output.as_deref().filter(|path| Format::of(path).is_some());
    let stills = output.as_deref().filter(|_| recording.is_none());
    let pattern = stills.filter(|path| numbered(path, 0).is_some());
    let last_frame_path = stills.filter(|_| pattern.is_none());

    // Only a captured buffer may have another kind of name. Whether the target is one shows once it has loaded.
    if let Some(path) = stills.filter(|_| target.is_none()) {
        check_picture_name(path)?;
    }
    if let Some(path) = recording {
        plan_recording(path, alpha, &mut clock)?;
    }
    let mut outputs = OutputGuard::default();
    if let Some(path) = last_frame_path.or(recording) {
        outputs.claim("--output", path)?;
    }
    if let Some(path) = &stats_path {
        outputs.claim_report("--stats", path)?;
    }
    let recipe = Recipe { captures: target.into_iter().collect(), ..technique.headless_recipe(file)? };
    let mut host = shared::open_host(recipe, &scene, &mut outputs)?;
    let frames = clock.frames(host.recipe().size);
    let count = frames.len();
    for path in (0..count.min(CHECKED_AHEAD)).map_while(|index| numbered(pattern?, index)) {
        outputs.check("--output", &path)?;
    }
    if let Some(path) = stills.filter(|_| host.captured_buffer().is_none()) {
        check_picture_name(path)?;
    }

    let mut stats = stats_path.map(|path| (path, Stats::start(&mut host)));
    let mut recorder = None;
    let activity = Activity::start(if recording.is_some() { "recording" } else { "rendering" });
    for (index, frame) in frames.enumerate() {
        activity.advance(index, count);
        let mut note_frame = |host: &mut Host| stats.iter_mut().for_each(|(_, stats)| stats.note_frame(host));
        shared::draw(&mut host, &frame)?;
        note_frame(&mut host);
        if clock.frames.is_none() {
            settle(&mut host, &frame, &activity, note_frame)?;
        }
        if let Some(path) = pattern.and_then(|pattern| numbered(pattern, index)) {
            outputs.check("--output", &path)?;
            host.read_contents()?.save(&path, alpha)?;
        }
        if let Some(path) = recording {
            let contents = host.read_contents()?;
            // A pixel that is outside the picture should be refused now, and not after a long recording.
            pixels.iter().try_for_each(|&pixel| contents.describe(pixel).map(drop))?;
            contents.record(&mut recorder, path, clock.fps())?;
        }
    }
    activity.advance(count, count);
    recorder.map(Recorder::finish).transpose()?;
    drop(activity);

    if last_frame_path.is_some() || !pixels.is_empty() {
        let contents = host.read_contents()?;
        // A pixel that is outside the picture is an error, so the pixels are looked up before anything is written.
        let lines = pixels.iter().map(|&pixel| contents.describe(pixel)).collect::<Result<Vec<_>, _>>()?;
        if let Some(path) = last_frame_path {
            contents.save(path, alpha)?;
        }
        lines.iter().try_for_each(print::line)?;
    }
    if let Some((path, stats)) = stats {
        stats.write(&path, &host)?;
    }
    Ok(())
}

fn check_picture_name(path: &Path) -> Result<(), Diagnostic> {
    let help = "to record every frame, end it in .gif, .mp4 or .webm";
    picture_format(path).map(drop).map_err(|error| error.with_help(help))
}

/// Gives the clock a recording's defaults, and refuses what cannot be recorded before any work is done.
fn plan_recording(path: &Path, alpha: PngAlpha, clock: &mut FrameFlags) -> Result<(), Diagnostic> {
    if alpha == PngAlpha::Kept {
        let message = format!("cannot record {}: a recording has no alpha channel", path.display());
        return Err(Diagnostic::error(Code::Usage, message).with_help("leave --alpha out, or write frames/%04d.png"));
    }
    let fastest = Format::of(path).map_or(f64::MAX, Format::fastest);
    let fps = clock.fps.unwrap_or(clock.fps().min(fastest));
    clock.fps = Some(fps);
    clock.frames.get_or_insert((RECORDING_SECONDS * fps).ceil() as u32);
    Format::check(path, fps).map(drop)
}

impl Contents {
    /// Adds a frame to the recording. The first frame starts it, since a captured target has a size of its own.
    fn record(&self, recorder: &mut Option<Recorder>, path: &Path, fps: f64) -> Result<(), Diagnostic> {
        let Self::Picture(pixels) = self else { return Err(not_a_picture(path)) };
        match recorder {
            Some(recorder) => recorder.push(pixels),
            None => recorder.insert(Recorder::start(path, pixels.size, fps)?).push(pixels),
        }
    }

    fn save(&self, path: &Path, alpha: PngAlpha) -> Result<(), Diagnostic> {
        match self {
            Self::Picture(pixels) => save_picture(path, pixels, alpha),
            Self::Buffer(..) if picture_format(path).is_ok() => Err(not_a_picture(path)),
            Self::Buffer(_, bytes) => write_atomically(path, bytes),
        }
    }

    /// The line that `--pixel` prints. A buffer counts as a picture with one row of elements.
    fn describe(&self, [x, y]: [u32; 2]) -> Result<String, Diagnostic> {
        let outside = |width: usize, height: u32| {
            Diagnostic::error(Code::Usage, format!("pixel {x},{y} is outside {width}x{height}"))
        };
        let words: Vec<_> = match self {
            Self::Picture(pixels @ Pixels { size, format, .. }) => {
                let channels = pixels.get(x, y).ok_or_else(|| outside(size[0] as usize, size[1]))?;
                let spell =
                    |&channel: &f64| if format.is_uint() { channel.to_string() } else { (channel as f32).to_string() };
                channels[..if format.is_depth() { 1 } else { 4 }].iter().map(spell).collect()
            }
            Self::Buffer(element, bytes) => {
                let mut elements = bytes.chunks_exact(element.stride() as usize);
                let count = elements.len();
                let bytes = elements.nth(x as usize).filter(|_| y == 0).ok_or_else(|| outside(count, 1))?;
                let values = element.fields().iter().flat_map(|field| field.read(bytes));
                values.map(|value| value.to_string().replace(',', " ")).collect()
            }
        };
        Ok(words.join(" "))
    }
}

fn not_a_picture(path: &Path) -> Diagnostic {
    let message = format!("cannot write {}: a buffer is not a picture", path.display());
    Diagnostic::error(Code::Usage, message).with_help("any other extension gets its bytes")
}

/// The pattern with a frame's number in place of the `%d` or `%0Nd` in its file name, if it has one.
fn numbered(pattern: &Path, index: usize) -> Option<PathBuf> {
    let name = pattern.file_name()?.to_str()?;
    name.match_indices('%').find_map(|(start, _)| {
        let (digits, rest) = name[start + 1..].split_once('d')?;
        let width = if digits.is_empty() { 0 } else { digits.strip_prefix('0')?.parse::<u8>().ok()?.into() };
        Some(pattern.with_file_name(format!("{}{index:0width$}{rest}", &name[..start])))
    })
}
