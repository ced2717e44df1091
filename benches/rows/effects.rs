//! GPU time for `bloom` and `blur` at 4K, against the fastest way to read their input and write the output once.

use jess::gpu::Gpu;
use jess::render::TargetFormat;

use crate::Outcome;
use crate::measure::{self, Subject, Target};
use crate::ours::Script;
use crate::peers::one_pass;

const UNCHANGED: &str = "fn shade(color: vec4f, uv: vec2f) -> vec4f { return color; }\n";

pub fn run(gpu: &Gpu) -> Outcome {
    let size @ [width, height] = if measure::is_software(gpu) { [960, 540] } else { [3840, 2160] };
    let mut script = Script::new(gpu, include_str!("../scripts/effects.jsl"));
    script.options.storage_output = true;
    let load = |script: Script| script.load(gpu, size, &Default::default());
    let checked = |effect: &str| -> Outcome<_> {
        let script = script.clone().with("effect", effect);
        let mut ours = load(script.clone())?;
        measure::check_pictures(gpu, &mut [&mut ours, &mut load(script.with("perPixel", true).plain())?], 0)?;
        Ok(ours)
    };
    // Encoding sRGB is no part of one read and one write, so the peer's output is linear.
    let [a, b, c] = &mut one_pass::forms(gpu, UNCHANGED, size, TargetFormat::Rgba8Unorm)?;
    measure::check_pictures(gpu, &mut [&mut *a, &mut *b, &mut *c], 0)?;

    let subjects: [&mut dyn Subject; 5] = [&mut checked("bloom")?, &mut checked("blur")?, a, b, c];
    let [bloom, blur, copies @ ..] = measure::interleaved::<5>(|subject, _| measure::gpu_time(gpu, subjects[subject]))?;
    let copy = ("the best of those", one_pass::fastest(&format!("one read and one write at {width}x{height}"), copies));
    measure::report("bloom", bloom, copy, Target::AtMost(8.0));
    measure::report("blur", blur, copy, Target::AtMost(5.0));
    Ok(())
}
