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
        let forms = |masks: bool| {
            let shade = format!("const MASKS = {masks};\n{}", include_str!("../peers/wgsl/fusion.wgsl"));
            one_pass::forms(gpu, &shade, FULL_HD, output)
        };
        let ([a, b, c], [d, e, f]) = (&mut forms(false)?, &mut forms(true)?);
        let mut subjects: [&mut dyn Subject; 7] = [&mut fused, a, b, c, d, e, f];
        measure::check_pictures(gpu, &mut subjects, 0)?;
        let [ours, a, b, c, masking @ ..] =
            measure::interleaved::<7>(|subject, _| measure::gpu_time_over(gpu, subjects[subject], frames))?;
        let best = one_pass::fastest("fused by hand", [a, b, c]);
        measure::report(&format!("to {output}"), ours, ("the best of those", best), Target::AtMost(1.05));
        let least = one_pass::fastest("by hand, masking the low bits", masking);
        println!("  the least that rounding can cost: {:.2}x", least / best);
    }
    Ok(())
}
