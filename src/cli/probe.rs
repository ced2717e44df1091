//! `jess probe`: explains one pixel, finds where a NaN is made, and checks assertions.

use std::path::PathBuf;

use clap::Args;

use super::frames::FrameFlags;
use super::outputs::OutputGuard;
use super::progress::Activity;
use super::shared::{self, SceneFlags, TechniqueFlags};
use super::{Failure, Outcome, print};
use crate::host::{Frame, Host};
use crate::inspect::probe::{Assertions, FailedAssertion, Query};
use crate::source::{Code, Diagnostic, Diagnostics, Report};

#[derive(Args)]
pub struct Arguments {
    /// The technique
    file: PathBuf,
    /// Print each expression's value at this pixel of the pass's target, in the last frame
    #[arg(long, value_name = "X,Y", value_parser = shared::pixel, required_unless_present_any = ["nan", "assert"])]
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
    /// Only check each `assert` on a Bool, in all of the frames, as the other two searches also do
    #[arg(long, conflicts_with_all = ["pixel", "pass", "iteration", "nan"])]
    assert: bool,
    #[command(flatten)]
    clock: FrameFlags,
    #[command(flatten)]
    technique: TechniqueFlags,
    #[command(flatten)]
    scene: SceneFlags,
}

pub fn run(arguments: Arguments) -> Outcome {
    // With neither of the others, clap has made sure that `--assert` was given.
    let Arguments { file, pixel, pass, iteration, nan, assert: _, clock, technique, scene } = arguments;
    let mut host = shared::open_host(technique.recipe(file)?, &scene, &mut OutputGuard::default())?;
    let frames = clock.frames(host.recipe().size);
    let activity = Activity::start("probing");
    let text = match pixel {
        Some(pixel) => Some(explain_pixel(&mut host, frames, pass, iteration, pixel)?),
        None if nan => Some(find_nan(&mut host, frames)?),
        None => None,
    };
    let Assertions { has_any, failure, warnings } = check_assertions(&mut host, &clock)?;
    drop(activity);
    print::diagnostics(&warnings);
    let failure = failure.map(|failure| describe_failure(&failure, clock.count()));
    print::line(match (text, failure) {
        (Some(text), Some(failure)) => format!("{text}\n\n{failure}"),
        (Some(text), None) | (None, Some(text)) => text,
        (None, None) if has_any => "no assertion fails".to_owned(),
        (None, None) => "no pass that runs has an assert on a Bool".to_owned(),
    })
}

fn check_assertions(host: &mut Host, clock: &FrameFlags) -> Result<Assertions, Diagnostics> {
    let (loaded, size) = (host.probed()?.clone(), host.recipe().size);
    host.check_assertions(&loaded, clock.count(), &|host, index| {
        host.render(&clock.frame(size, index))?;
        Ok(host.gpu().wait()?)
    })
}

fn describe_failure(failure: &FailedAssertion, frames: u32) -> String {
    let mut error = failure.diagnostic("");
    if let Some((_, [x, y])) = failure.pixel() {
        error = error.with_help(format!("probe pixel {x},{y} of that pass to see the values around it"));
    }
    let when = if frames > 1 { format!("\nin frame {}", failure.frame) } else { String::new() };
    format!("{}{when}", Report::Human.format(&error).trim_end())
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
