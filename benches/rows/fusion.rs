//! GPU time for four per-pixel passes at 1080p, against four hand-written fragment passes.

use jess::gpu::{Gpu, texture_format, wgpu};
use jess::render::TargetFormat;

use super::FULL_HD;
use crate::Outcome;
use crate::measure::{self, Subject, Target};
use crate::ours::Script;
use crate::peers::passes::{Input, Passes};

pub fn run(gpu: &Gpu) -> Outcome {
    // No device stores to an sRGB texture, so compute reaches one through a copy.
    for output in [TargetFormat::Bgra8UnormSrgb, TargetFormat::Rgba8Unorm] {
        let load = |compute| {
            let mut script = Script { output, ..Script::new(gpu, include_str!("../scripts/fusion.jsl")) };
            (script.options.compute, script.options.storage_output) = (compute, true);
            script.load(gpu, FULL_HD, &Default::default())
        };
        let mut subjects: [&mut dyn Subject; 3] = [&mut load(false)?, &mut load(true)?, &mut by_hand(gpu, output)?];
        measure::check_pictures(gpu, &mut subjects, 0)?;
        let [fused, compute, by_hand] = measure::interleaved(|subject, _| measure::gpu_time(gpu, subjects[subject]))?;
        let (chosen, other, stage, gain) =
            if gpu.prefers_compute() { (compute, fused, "off", 10.0) } else { (fused, compute, "on", 2.5) };
        measure::report(&format!("to {output}"), chosen, ("hand-written", by_hand), Target::Faster(gain));
        println!("  the same with compute forced {stage}: {other:.3} ms, {:.1}x faster", by_hand / other);
    }
    Ok(())
}

fn by_hand(gpu: &Gpu, output: TargetFormat) -> Outcome<Passes> {
    let mut passes = Passes::new(gpu, include_str!("../peers/wgsl/fusion.wgsl"));
    let [scene, first, second] = [(); 3].map(|()| passes.target(FULL_HD, wgpu::TextureFormat::Rgba16Float));
    let output = passes.target(FULL_HD, texture_format(output));
    passes.add("scene", &[], &scene);
    passes.bake()?;
    passes.add("expose", &[Input::Source(&scene)], &first);
    passes.add("saturation", &[Input::Source(&first)], &second);
    passes.add("tonemap", &[Input::Source(&second)], &first);
    passes.add("vignette", &[Input::Source(&first)], &output);
    Ok(passes)
}
