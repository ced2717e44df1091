//! GPU time at 1080p with no fusion or aliasing, so that only the generated WGSL can differ.

use jess::gpu::{Gpu, wgpu};
use jess::scene::Mesh;

use super::FULL_HD;
use crate::Outcome;
use crate::measure::{self, Subject, Target};
use crate::ours::Script;
use crate::peers::instancing::Instancing;
use crate::peers::passes::{Input, Passes};

const BLOOM_LEVELS: usize = 5;

pub fn run(gpu: &Gpu) -> Outcome {
    let mut bloom =
        Script::new(gpu, include_str!("../scripts/bloom.jsl")).plain().load(gpu, FULL_HD, &Default::default())?;
    compare(gpu, "bloom", [&mut bloom, &mut bloom_by_hand(gpu)?])?;

    let scene = super::objects::grid(Mesh::sphere(64), 16);
    let mut lit = Script::new(gpu, include_str!("../scripts/lit.jsl")).plain().load(gpu, FULL_HD, &scene)?;
    let mut lit_by_hand = Instancing::new(gpu, &scene, FULL_HD, lit.view);
    compare(gpu, "lit mesh", [&mut lit, &mut lit_by_hand])
}

fn compare(gpu: &Gpu, work: &str, mut subjects: [&mut dyn Subject; 2]) -> Outcome {
    measure::check_pictures(gpu, &mut subjects, 0)?;
    let [ours, by_hand] = measure::interleaved(|subject, _| measure::gpu_time(gpu, subjects[subject]))?;
    measure::report(work, ours, ("hand-written", by_hand), Target::AtMost(1.05));
    Ok(())
}

fn bloom_by_hand(gpu: &Gpu) -> Outcome<Passes> {
    let mut passes = Passes::new(gpu, include_str!("../peers/wgsl/bloom.wgsl"));
    let level = |passes: &Passes, level: usize| {
        let size = FULL_HD.map(|side| (f64::from(side) / f64::from(1 << level)).round() as u32);
        passes.target(size, wgpu::TextureFormat::Rgba16Float)
    };
    let levels: Vec<_> = (0..=BLOOM_LEVELS).map(|index| level(&passes, index)).collect();
    passes.add("scene", &[], &levels[0]);
    passes.bake()?;
    for pair in levels.windows(2) {
        passes.add("down", &[Input::Source(&pair[0]), Input::Sampler], &pair[1]);
    }
    let mut glow = levels[BLOOM_LEVELS].clone();
    for index in (1..BLOOM_LEVELS).rev() {
        let target = level(&passes, index);
        passes.add("up", &[Input::Source(&levels[index]), Input::Second(&glow), Input::Sampler], &target);
        glow = target;
    }
    let output = passes.target(FULL_HD, crate::peers::OUTPUT);
    passes.add("combine", &[Input::Source(&levels[0]), Input::Second(&glow), Input::Sampler], &output);
    Ok(passes)
}
