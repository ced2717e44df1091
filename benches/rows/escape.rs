//! GPU time for a tight loop of up to 1,000 turns, against CUDA, and against the same WGSL with wgpu's checks.

use std::sync::Arc;

use jess::gpu::Gpu;
use jess::plan::Plan;

use crate::Outcome;
use crate::measure::{self, Target};
use crate::ours::{Ours, Script};
use crate::peers::cupy;

const MOST_TURNS: usize = 1000;
/// The points that are checked on the CPU lie this far apart. It is a prime, so that they fall in every column.
const CHECK_EVERY: usize = 251;

pub fn run(gpu: &Gpu) -> Outcome {
    let side = if measure::is_software(gpu) { 256 } else { 2048 };
    let script = Script::new(gpu, include_str!("../scripts/escape.jsl")).with("side", side);
    let load = || script.load(gpu, [1, 1], &Default::default());
    let mut subjects = [load()?, with_checks(gpu, load()?)?];
    let [turns, checked_turns] = subjects.each_mut().map(|subject| checked_total(gpu, subject, side));
    let (turns, _) = (turns?, checked_turns?);

    let [ours, checked] = measure::interleaved(|subject, _| measure::gpu_time(gpu, &mut subjects[subject]))?;
    let work = format!("{side}x{side} points");
    println!("  {work}: jess {ours:.3} ms, with wgpu's checks {checked:.3} ms: {:.2}x", ours / checked);
    if let Some((their_turns, cuda)) = cupy::run(gpu, include_str!("../peers/cuda/escape.py"), &side.to_string())? {
        if (turns / their_turns - 1.0).abs() > 1e-3 {
            return Err(format!("jess takes {turns} turns, and CUDA {their_turns}").into());
        }
        measure::report(&work, ours, ("CUDA", cuda), Target::AtMost(1.15));
    }
    Ok(())
}

/// The same plan as a built file would run it. Nothing is proven of a text that has been changed.
fn with_checks(gpu: &Gpu, mut subject: Ours) -> Outcome<Ours> {
    let mut plan = Plan::clone(subject.renderer.plan().ok_or("there is no plan")?);
    plan.passes.iter_mut().for_each(|pass| Arc::make_mut(&mut pass.shader.module).source.push('\n'));
    subject.renderer.install(&gpu.prepare(Arc::new(plan), &[], &Default::default())?, subject.size)?;
    Ok(subject)
}

/// Runs a subject, checks some of its points, and gives the turns of all of them together.
fn checked_total(gpu: &Gpu, subject: &mut Ours, side: usize) -> Outcome<f64> {
    measure::cpu_time(gpu, subject, 0)?;
    let plan = subject.renderer.plan().ok_or("there is no plan")?;
    let counts = plan.resources.iter().position(|resource| resource.name == "counts");
    let counts = counts.and_then(|counts| subject.renderer.buffer(counts)).ok_or("there are no counts")?;
    let counts: Vec<f32> = bytemuck::pod_collect_to_vec(&gpu.read_buffer(counts, ..)?);
    let points = (0..side * side).step_by(CHECK_EVERY);
    let (all, wrong) = (points.len(), points.filter(|&point| counts[point] != turns(point, side) as f32).count());
    // At the edge of the set, a GPU's fused arithmetic leads a point another way.
    if wrong > all / 50 {
        return Err(format!("the turns differ at {wrong} of {all} points").into());
    }
    Ok(counts.into_iter().map(f64::from).sum())
}

fn turns(point: usize, side: usize) -> usize {
    let [column, row] = [point % side, point / side].map(|place| place as f32 / (side / 2) as f32);
    let next = |&(x, y): &(f32, f32)| Some((x * x - y * y + (column - 1.5), 2.0 * x * y + (row - 1.0)));
    std::iter::successors(Some((0.0, 0.0)), next).take(MOST_TURNS).take_while(|(x, y)| x * x + y * y <= 4.0).count()
}
