//! Time to compile a declared technique into a plan: ordering, aliasing, and each pass's WGSL.

use std::time::Instant;

use jess::gpu::Gpu;

use crate::ours::Script;
use crate::{Outcome, measure};

pub fn run(gpu: &Gpu) -> Outcome {
    let mut times = Vec::new();
    for passes in [64, 512, 4096] {
        let script = Script::new(gpu, include_str!("../scripts/frame.jsl")).with("passes", passes);
        let technique = script.run(gpu)?;
        let [time] = measure::interleaved(|_, _| {
            let started = Instant::now();
            let compiled = technique.compile(gpu.capabilities(), &script.options)?;
            let time = measure::elapsed(started);
            if compiled.plan.passes.len() >= passes { Ok(time) } else { Err("the plan lacks some passes".into()) }
        })?;
        times.push((passes, time));
    }
    measure::report_growth("passes", &times);
    Ok(())
}
