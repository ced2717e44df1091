//! Rays a second at 1080p, beside a hand-written WGSL traversal of the same tree.

use jess::gpu::Gpu;
use jess::scene::{Model, Scene, Sphere};

use super::FULL_HD;
use crate::Outcome;
use crate::measure::{self, Subject, Target};
use crate::ours::Script;
use crate::peers::OUTPUT;
use crate::peers::passes::{Input, Passes};

/// `JESS_RAY_MODELS` lists glTF files as `PATH` lists folders. Without it, the built-in scene is traced.
pub fn run(gpu: &Gpu) -> Outcome {
    let Some(paths) = std::env::var_os("JESS_RAY_MODELS") else {
        return compare(gpu, "the built-in scene", Model::builtin().scene());
    };
    std::env::split_paths(&paths).try_for_each(|path| {
        compare(gpu, &path.file_stem().unwrap_or_default().to_string_lossy(), Model::load(&path)?.scene())
    })
}

fn compare(gpu: &Gpu, name: &str, scene: &Scene) -> Outcome {
    let size = if measure::is_software(gpu) { FULL_HD.map(|side| side / 8) } else { FULL_HD };
    for kind in ["camera", "scattered"] {
        let mut script = Script::new(gpu, include_str!("../scripts/rays.jsl")).with("rays", kind);
        let mut ours = script.clone().plain().load(gpu, size, scene)?;
        // With alpha masks, and as compute on a device where that is faster.
        script.options.storage_output = true;
        let mut by_default = script.with("alphaMasks", true).load(gpu, size, scene)?;
        measure::cpu_time(gpu, &mut ours, 0)?;
        let plan = ours.renderer.plan().ok_or("there is no plan")?;
        let tree = plan.resources.iter().position(|resource| resource.name == "scene.tree");
        let tree = tree.and_then(|tree| ours.renderer.buffer(tree)).ok_or("there is no tree")?;

        let Sphere { center, radius } = scene.bounds;
        let constants = format!("const CENTER = vec3f{:?};\nconst RADIUS = {radius:?}f;\n", <(_, _, _)>::from(center));
        let mut by_hand = Passes::new(gpu, &(constants + include_str!("../peers/wgsl/rays.wgsl")));
        by_hand.add(kind, &[Input::Storage(tree)], &by_hand.target(size, OUTPUT));

        let mut subjects: [&mut dyn Subject; 3] = [&mut ours, &mut by_hand, &mut by_default];
        measure::check_pictures(gpu, &mut subjects[..2], 0)?;
        let times = measure::interleaved::<3>(|subject, _| measure::gpu_time_over(gpu, subjects[subject], 1))?;
        measure::report(&format!("{name}, {kind} rays"), times[0], ("hand-written", times[1]), Target::AtMost(1.2));
        let [ours, by_hand, by_default] = times.map(|time| f64::from(size[0] * size[1]) / time / 1e3);
        println!("    million rays a second: {ours:.2}, hand-written {by_hand:.2}, by default {by_default:.2}");
    }
    Ok(())
}
