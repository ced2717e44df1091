//! CPU time to record and submit 24 small fullscreen passes.

use jess::gpu::{Gpu, wgpu};
use jess::render::TargetFormat;

use crate::Outcome;
use crate::measure::{self, Subject, Target};
use crate::ours::Script;
use crate::peers::passes::{Input, Passes};
use crate::peers::three;

const PASSES: usize = 24;
const SIZE: [u32; 2] = [64, 64];

pub fn run(gpu: &Gpu) -> Outcome {
    let script = Script { output: TargetFormat::Rgba8Unorm, ..Script::new(gpu, include_str!("../scripts/frame.jsl")) };
    let (mut usual, mut plain) =
        (script.load(gpu, SIZE, &Default::default())?, script.plain().load(gpu, SIZE, &Default::default())?);
    let mut subjects: [&mut dyn Subject; 3] = [&mut usual, &mut plain, &mut by_hand(gpu)];
    let picture = measure::check_pictures(gpu, &mut subjects, 0)?;
    let [usual, plain, by_hand] =
        measure::interleaved(|subject, frame| measure::cpu_time(gpu, subjects[subject], frame))?;
    measure::report("24 passes", usual, ("hand-written", by_hand), Target::AtMost(1.1));
    measure::report("24 passes, plain", plain, ("hand-written", by_hand), Target::AtMost(1.1));
    if let Some((name, time)) = three::run(include_str!("../peers/three/frame.mjs"), &picture)? {
        measure::report("24 passes", usual, (&name, time), Target::Faster(10.0));
    }
    Ok(())
}

fn by_hand(gpu: &Gpu) -> Passes {
    let entry = |step: usize| {
        let red = step as f64 / PASSES as f64;
        format!("@fragment fn step{step}(pixel: Pixel) -> @location(0) vec4f {{ return drift(pixel, {red}); }}\n")
    };
    let steps: String = (1..PASSES).map(entry).collect();
    let mut passes = Passes::new(gpu, &[include_str!("../peers/wgsl/frame.wgsl"), &steps].concat());
    let halves = [(); 2].map(|()| passes.target(SIZE, wgpu::TextureFormat::Rgba16Float));
    let output = passes.target(SIZE, wgpu::TextureFormat::Rgba8Unorm);
    passes.add("start", &[Input::Time], &halves[0]);
    for step in 1..PASSES {
        let target = if step == PASSES - 1 { &output } else { &halves[step % 2] };
        passes.add(&format!("step{step}"), &[Input::Source(&halves[(step - 1) % 2]), Input::Sampler], target);
    }
    passes
}
