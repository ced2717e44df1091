//! GPU time for four per-pixel passes at 1080p, against the fastest of some shaders that were fused by hand.

use jess::gpu::Gpu;
use jess::render::TargetFormat;

use super::FULL_HD;
use crate::Outcome;
use crate::measure::{self, Subject, Target};
use crate::ours::Script;
use crate::peers::one_pass;

pub fn run(gpu: &Gpu) -> Outcome {
    // A frame takes microseconds on a GPU, so the cost of waiting needs many to hide among.
    let frames = if measure::is_software(gpu) { 1 } else { 256 };
    for output in [TargetFormat::Bgra8UnormSrgb, TargetFormat::Rgba8Unorm] {
        let mut script = Script { output, ..Script::new(gpu, include_str!("../scripts/fusion.jsl")) };
        script.options.storage_output = true;
        let mut fused = script.load(gpu, FULL_HD, &Default::default())?;
        let [a, b, c] = &mut one_pass::forms(gpu, include_str!("../peers/wgsl/fusion.wgsl"), FULL_HD, output)?;
        let mut subjects: [&mut dyn Subject; 4] = [&mut fused, a, b, c];
        measure::check_pictures(gpu, &mut subjects, 0)?;
        let [ours, by_hand @ ..] =
            measure::interleaved::<4>(|subject, _| measure::gpu_time_over(gpu, subjects[subject], frames))?;
        let best = one_pass::fastest("fused by hand", by_hand);
        measure::report(&format!("to {output}"), ours, ("the best of those", best), Target::AtMost(1.05));
    }
    Ok(())
}
