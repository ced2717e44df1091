//! Time from a script's text to WGSL, in a new VM with nothing cached.

use std::time::Instant;

use jess::gpu::Gpu;
use jess::render::TargetFormat;

use crate::Outcome;
use crate::measure::{self, Subject, Target};
use crate::ours::Script;
use crate::peers::three;

pub fn run(gpu: &Gpu) -> Outcome {
    let script =
        Script { output: TargetFormat::Rgba8Unorm, ..Script::new(gpu, include_str!("../scripts/lowering.jsl")) };
    let mut drawn = script.load(gpu, [64, 64], &Default::default())?;
    measure::cpu_time(gpu, &mut drawn, 0)?;

    let mut times = Vec::new();
    for operations in [1000, 10_000, 200_000] {
        let script = script.clone().with("operations", operations);
        let [time] = measure::interleaved(|_, _| {
            let started = Instant::now();
            let plan = script.compile(gpu)?;
            let (time, steps) =
                (measure::elapsed(started), plan.passes[0].shader.module.source.matches("abs(").count());
            if steps == operations / 4 { Ok(time) } else { Err("the WGSL lacks some operations".into()) }
        })?;
        times.push((operations, time));
    }
    if let Some((name, time)) = three::run(include_str!("../peers/three/lowering.mjs"), &drawn.picture()?)? {
        measure::report("1000 operations", times[0].1, (&name, time), Target::Faster(10.0));
    }
    measure::report_growth("operations", &times);
    Ok(())
}
