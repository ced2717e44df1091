use std::path::PathBuf;

use clap::Args;

use super::shared::{self, ClockFlags, SceneFlags, TechniqueFlags};
use super::{Outcome, print};
use crate::inspect::probe::Query;
use crate::source::Report;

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
    clock: ClockFlags,
    #[command(flatten)]
    technique: TechniqueFlags,
    #[command(flatten)]
    scene: SceneFlags,
}

pub fn run(arguments: Arguments) -> Outcome {
    let Arguments { file, pixel, pass, iteration, nan, clock, technique, scene } = arguments;
    let mut host = shared::open_host(technique.recipe(file), &scene)?;
    let frames = clock.frames(host.recipe().size);
    let last = frames.len() - 1;
    for (index, frame) in frames.enumerate() {
        if nan && let Some(found) = host.find_nan(&frame)? {
            let when = if last > 0 { format!("\nin frame {index}") } else { String::new() };
            return print::line(Report::Human.format(&found.diagnostic).trim_end().to_owned() + &when);
        }
        if let Some(pixel) = pixel.filter(|_| index == last) {
            let pass = pass.or_else(|| Some(host.probe_passes(frame.size).pop()?.0)).unwrap_or_default();
            return print::line(host.probe(&frame, &Query { pass, iteration }, pixel)?.to_string());
        }
        host.render(&frame)?;
    }
    print::line("no pass makes or reads a NaN or infinity")
}
