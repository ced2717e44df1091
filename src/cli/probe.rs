//! `jess probe`: explains one pixel, or finds where a NaN is made.

use std::path::PathBuf;

use clap::Args;

use super::frames::FrameFlags;
use super::outputs::OutputGuard;
use super::progress::Activity;
use super::shared::{self, SceneFlags, TechniqueFlags};
use super::{Failure, Outcome, print};
use crate::host::{Frame, Host};
use crate::inspect::probe::Query;
use crate::source::{Code, Diagnostic, Report};

#[derive(Args)]
pub struct Arguments {
    /// The technique
    file: PathBuf,
    /// Print each expression's value at this pixel of the pass's target, in the last frame
    #[arg(long, value_name = "X,Y", value_parser = shared::pixel, required_unless_present = "nan")]
    pixel: Option<[u32; 2]>,
    /// The pass to look into [default: the last that draws]
    #[arg(long, value_name = "NAME")]
    pass: Option<String>,
    /// The iteration of loops to show, from 0 [default: the last that ran]
    #[arg(long, value_name = "N")]
    iteration: Option<u32>,
    /// Name the expression that makes the first NaN or infinity, in any of the frames
    #[arg(long, conflicts_with_all = ["pixel", "pass", "iteration"])]
    nan: bool,
    #[command(flatten)]
    clock: FrameFlags,
    #[command(flatten)]
    technique: TechniqueFlags,
    #[command(flatten)]
    scene: SceneFlags,
}

pub fn run(arguments: Arguments) -> Outcome {
    // With no `--pixel`, clap has made sure that `--nan` was given.
    let Arguments { file, pixel, pass, iteration, nan: _, clock, technique, scene } = arguments;
    let mut host = shared::open_host(technique.recipe(file)?, &scene, &mut OutputGuard::default())?;
    let frames = clock.frames(host.recipe().size);
    let activity = Activity::start("probing");
    let text = match pixel {
        Some(pixel) => explain_pixel(&mut host, frames, pass, iteration, pixel)?,
        None => find_nan(&mut host, frames)?,
    };
    drop(activity);
    print::line(text)
}

/// Draws every frame but the last, and probes that one.
fn explain_pixel(
    host: &mut Host,
    mut frames: impl Iterator<Item = Frame<'static>>,
    pass: Option<String>,
    iteration: Option<u32>,
    pixel: [u32; 2],
) -> Result<String, Failure> {
    let mut last = frames.next().ok_or_else(|| Diagnostic::bug("there is no frame to probe"))?;
    for next in frames {
        shared::draw(host, &last)?;
        last = next;
    }
    let pass = match pass {
        Some(pass) => pass,
        None => {
            let nothing = || Diagnostic::error(Code::Capture, "there is no pass to probe: none has a fragment stage");
            host.probe_passes(last.size)?.pop().ok_or_else(nothing)?.name
        }
    };
    Ok(host.probe(&last, &Query { pass, iteration }, pixel)?.to_string())
}

fn find_nan(host: &mut Host, frames: impl ExactSizeIterator<Item = Frame<'static>>) -> Result<String, Failure> {
    let has_several_frames = frames.len() > 1;
    for (index, frame) in frames.enumerate() {
        if let Some(found) = host.find_nan(&frame)? {
            let report = Report::Human.format(&found.diagnostic);
            let when = if has_several_frames { format!("\nin frame {index}") } else { String::new() };
            return Ok(format!("{}{when}", report.trim_end()));
        }
        shared::draw(host, &frame)?;
    }
    Ok("no pass makes or reads a NaN or infinity".to_owned())
}
