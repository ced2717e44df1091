//! One hand-written pass from the scene to an 8-bit output, in each form that is the fastest on some device.

use jess::gpu::{Gpu, texture_format, wgpu};
use jess::render::TargetFormat;

use super::passes::{Input, Passes};
use crate::Outcome;

/// The forms, in the order that [`forms`] gives them.
const NAMES: [&str; 3] = ["a fragment", "compute", "compute, four pixels a thread"];

/// `shade` is WGSL that defines `fn shade(color: vec4f, uv: vec2f) -> vec4f`. The compute forms encode an sRGB output
/// themselves, and leave it in a linear texture.
pub fn forms(gpu: &Gpu, shade: &str, size: [u32; 2], output: TargetFormat) -> Outcome<[Passes; 3]> {
    let constants = format!("const SIZE = vec2u({}, {});\nconst IS_SRGB = {};\n", size[0], size[1], output.is_srgb());
    let source = [&constants, shade, include_str!("wgsl/one_pass.wgsl")].concat();
    let form = |compute: Option<(&str, [u32; 2])>| -> Outcome<Passes> {
        let mut passes = Passes::new(gpu, &source);
        let scene = passes.target(size, wgpu::TextureFormat::Rgba16Float);
        passes.add("scene", &[], &scene);
        passes.bake()?;
        match compute {
            Some((entry, tile)) => passes.add_compute(entry, &scene, tile),
            None => passes.add("drawn", &[Input::Source(&scene)], &passes.target(size, texture_format(output))),
        }
        Ok(passes)
    };
    Ok([form(None)?, form(Some(("one_pixel", [16, 16])))?, form(Some(("four_pixels", [8, 64])))?])
}

/// Prints the time of each form, and gives the least.
pub fn fastest(work: &str, times: [f64; 3]) -> f64 {
    let each: Vec<_> = NAMES.iter().zip(times).map(|(name, time)| format!("{time:.4} ms as {name}")).collect();
    println!("  {work}: {}", each.join("; "));
    times.into_iter().fold(f64::INFINITY, f64::min)
}
