use std::path::PathBuf;

use clap::Args;

use super::shared::{self, ClockFlags, SceneFlags, SlowBar, TechniqueFlags};
use super::stats::{Samples, Stats};
use super::{Outcome, print};
use crate::host::Host;

const FRAMES: u32 = 30;

#[derive(Args)]
pub struct Arguments {
    /// The technique. It is drawn 30 times unless --frames says otherwise
    file: PathBuf,
    /// Also write the figures as JSON
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
    #[command(flatten)]
    clock: ClockFlags,
    #[command(flatten)]
    technique: TechniqueFlags,
    #[command(flatten)]
    scene: SceneFlags,
}

pub fn run(mut arguments: Arguments) -> Outcome {
    arguments.clock.frames.get_or_insert(FRAMES);
    let mut host = shared::open_host(arguments.technique.headless_recipe(arguments.file), &arguments.scene)?;
    let (mut stats, bar) = (Stats::start(&mut host), SlowBar::new("measuring"));
    let frames = arguments.clock.frames(host.recipe().size);
    let count = frames.len();
    for frame in frames {
        host.render(&frame)?;
        host.gpu().wait()?;
        stats.note_frame(&mut host);
        bar.show(stats.frames, count);
    }
    drop(bar);
    print::line([heading(&host, &stats), times(&stats), memory(&host)].join("\n\n"))?;
    Ok(arguments.stats.map_or(Ok(()), |path| stats.write(&path, &host))?)
}

fn heading(host: &Host, stats: &Stats) -> String {
    let name = host.loaded().map_or("", |loaded| &loaded.plan().name);
    let ([width, height], adapter) = (host.recipe().size, host.gpu().adapter().get_info().name);
    format!("{name} at {width}x{height} on {adapter}, medians of {}", print::count(stats.frames, "frame"))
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
    let rested = (pass.runs() < frames).then(|| format!("ran in {}", print::count(pass.runs(), "frame")));
    fused.into_iter().chain(rested).collect::<Vec<_>>().join("; ")
}

fn memory(host: &Host) -> String {
    let (memory, drawn) = (host.renderer().memory(), host.renderer().drawn());
    let [transient, unaliased, total] = [memory.transient_bytes, memory.transient_bytes_unaliased, memory.total_bytes]
        .map(|bytes| format!("{:.2} MB", bytes as f64 / 1e6));
    let [objects, draws] =
        [(drawn.objects as usize, "object"), (drawn.draws as usize, "draw")].map(|(n, noun)| print::count(n, noun));
    format!(
        "transient memory  {transient} ({unaliased} without aliasing)\nall memory        {total}\nmeshes            {objects} in {draws}"
    )
}
