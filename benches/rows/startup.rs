//! What it costs to find out whether fullscreen passes should run as compute.

use std::time::Instant;

use jess::gpu::Gpu;

use crate::{Outcome, measure};

pub fn run(gpu: &Gpu) -> Outcome {
    let started = Instant::now();
    let stage = if gpu.prefers_compute() { "compute" } else { "fragments" };
    println!("  fullscreen passes run as {stage}, which took {:.1} ms to decide", measure::elapsed(started));
    Ok(())
}
