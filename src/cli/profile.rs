//! `jess profile`: times each pass over several frames, and prints a table.

use std::path::PathBuf;

use clap::Args;

use super::frames::FrameFlags;
use super::outputs::OutputGuard;
use super::progress::Activity;
use super::shared::{self, SceneFlags, TechniqueFlags};
use super::stats::{Samples, Stats};
use super::{Outcome, print};
use crate::host::Host;
use crate::source::Diagnostic;

const DEFAULT_FRAMES: u32 = 30;

#[derive(Args)]
pub struct Arguments {
    /// The technique. It is drawn 30 times unless --frames says otherwise
    file: PathBuf,
    /// Also write the figures as JSON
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
    let Arguments { file, stats: stats_path, mut clock, technique, scene } = arguments;
    clock.frames.get_or_insert(DEFAULT_FRAMES);
    let mut outputs = OutputGuard::default();
    if let Some(path) = &stats_path {
        outputs.claim_report("--stats", path)?;
    }
    let mut host = shared::open_host(technique.headless_recipe(file)?, &scene, &mut outputs)?;
    let mut stats = Stats::start(&mut host);
    let frames = clock.frames(host.recipe().size);
    let count = frames.len();
    let activity = Activity::start("measuring");
    for frame in frames {
        activity.advance(stats.frames, count);
        shared::draw(&mut host, &frame)?;
        stats.note_frame(&mut host);
    }
    drop(activity);
    print::line([heading(&host, &stats)?, times(&stats), memory(&host)].join("\n\n"))?;
    if let Some(path) = stats_path {
        stats.write(&path, &host)?;
    }
    Ok(())
}

fn heading(host: &Host, stats: &Stats) -> Result<String, Diagnostic> {
    let name = &host.loaded().ok_or_else(|| Diagnostic::bug("frames were drawn with no technique"))?.plan().name;
    let [width, height] = host.recipe().size;
    let adapter = host.gpu().adapter().get_info().name;
    Ok(format!("{name} at {width}x{height} on {adapter}, medians of {}", print::count(stats.frames, "frame")))
}

fn times(stats: &Stats) -> String {
    let width = stats.passes.iter().map(|pass| pass.name.chars().count()).fold("frame".len(), usize::max);
    let row = |name: &str, samples: &Samples, remark: String| {
        let [cpu, gpu] = [samples.cpu_ms(), samples.gpu_ms()].map(|ms| ms.map_or("-".into(), |ms| format!("{ms:.3}")));
        format!("{name:width$}  {cpu:>9}  {gpu:>9}  {remark}").trim_end().to_owned()
    };
    let mut rows = vec![format!("{:width$}  {:>9}  {:>9}", "pass", "CPU ms", "GPU ms")];
    rows.extend(stats.passes.iter().map(|pass| row(&pass.name, pass, remark(pass, stats.frames))));
    let untimed = if stats.whole.gpu_ms().is_none() { "this adapter has no timestamp queries" } else { "" };
    rows.push(row("frame", &stats.whole, untimed.into()));
    rows.join("\n")
}

fn remark(pass: &Samples, frames: usize) -> String {
    let fused = (!pass.fused.is_empty()).then(|| format!("includes {}", pass.fused.join(", ")));
    let skipped = (pass.runs() < frames).then(|| format!("ran in {}", print::count(pass.runs(), "frame")));
    fused.into_iter().chain(skipped).collect::<Vec<_>>().join("; ")
}

fn memory(host: &Host) -> String {
    let (memory, drawn) = (host.renderer().memory(), host.renderer().drawn());
    let [transient, unaliased, total] = [memory.transient_bytes, memory.transient_bytes_unaliased, memory.total_bytes]
        .map(|bytes| format!("{:.2} MB", bytes as f64 / 1e6));
    let objects = print::count(drawn.objects as usize, "object");
    let draws = print::count(drawn.draws as usize, "draw");
    format!(
        "transient memory  {transient} ({unaliased} without aliasing)\nall memory        {total}\nmeshes            {objects} in {draws}"
    )
}
