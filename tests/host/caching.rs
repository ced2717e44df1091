//! The counters show what a change costs.

use jess::host::{Frame, Host, Loader};
use jess::technique::{Capabilities, Capture};

use super::fixtures::*;
use crate::gpu::device::gpu;
use crate::support::Project;

/// Shows 1 below a height of 32, and 2 from there, by way of a target that follows the viewport.
fn tiered() -> String {
    let declarations = r#"local tier = if graph:viewportAtLeast(32) then 2 else 1
local half = graph:fullscreen("half", { scale = 0.5, fragment = function() return shader.vec4(tier) end })"#;
    technique(declarations, "half:sample(pixel.uv).r")
}

#[test]
fn steady_frames_are_one_compile_and_then_hits() {
    let Some(gpu) = gpu() else { return };
    let mut host = Host::load(&gpu, in_memory(tiered())).unwrap();
    host.render(&Frame::new(SIZE)).unwrap();
    let first = gpu.counters();
    (1..420).for_each(|index| host.render(&Frame::new(SIZE).at(index as f32 / 60.0)).unwrap());
    let (counters, last) = (host.counters(), gpu.counters());
    assert_eq!((counters.compiles, counters.cache_hits, counters.script_runs), (1, 419, 1));
    let created =
        |c: jess::gpu::Counters| [c.pipelines_built, c.textures_created, c.buffers_created, c.bind_groups_created];
    assert_eq!(created(first), created(last));
}

#[test]
fn going_back_to_an_earlier_option_compiles_nothing() {
    let Some(gpu) = gpu() else { return };
    let mut host = Host::load(&gpu, in_memory(adjustable())).unwrap();
    host.set("boost", true).unwrap();
    assert_eq!(red(&mut host), 11.0);
    let pipelines = gpu.counters().pipelines_built;
    for (boost, expected) in [(false, 1.0), (true, 11.0)] {
        host.set("boost", boost).unwrap();
        assert_eq!(red(&mut host), expected);
    }
    assert_eq!((host.counters().compiles, host.counters().script_runs), (2, 2));
    assert_eq!((gpu.counters().pipelines_built, host.revision()), (pipelines, 4));
}

#[test]
fn a_parameter_change_builds_nothing() {
    let Some(gpu) = gpu() else { return };
    let mut host = Host::load(&gpu, in_memory(adjustable())).unwrap();
    assert_eq!(red(&mut host), 1.0);
    let before = gpu.counters();
    host.set_parameter("level", 3).unwrap();
    host.render(&Frame::new(SIZE)).unwrap();
    let after = gpu.counters();
    assert_eq!(red(&mut host), 3.0);
    assert_eq!(
        (after.pipelines_built, after.bind_groups_created),
        (before.pipelines_built, before.bind_groups_created)
    );
    assert_eq!((host.counters().compiles, host.revision()), (1, 1));
}

#[test]
fn a_resize_reallocates_and_compiles_only_across_a_height_that_was_asked_about() {
    let Some(gpu) = gpu() else { return };
    let mut host = Host::load(&gpu, in_memory(tiered())).unwrap();
    assert_eq!(red(&mut host), 1.0);
    let (bytes, pipelines) = (host.renderer().memory().transient_bytes, gpu.counters().pipelines_built);
    assert_eq!(red_at(&mut host, [16, 16]), 1.0);
    assert_eq!(host.renderer().memory().transient_bytes, 4 * bytes);
    assert_eq!((host.counters().compiles, gpu.counters().pipelines_built), (1, pipelines));
    assert_eq!([32, 31, 40].map(|height| red_at(&mut host, [16, height])), [2.0, 1.0, 2.0]);
    assert_eq!(host.counters().compiles, 2);
}

#[test]
fn a_resize_while_watching_arrives_through_poll() {
    let Some(gpu) = gpu() else { return };
    let mut watching = Watching::new(Host::load(&gpu, in_memory(tiered())).unwrap());
    assert_eq!(red_at(&mut watching.host, [8, 32]), 1.0);
    watching.next();
    assert_eq!(red_at(&mut watching.host, [8, 32]), 2.0);
}

#[test]
fn a_capture_compiles_but_runs_no_script() {
    let (mut loader, mut recipe) = (Loader::new(Capabilities::default()), in_memory(tiered()));
    loader.load(&recipe).unwrap();
    recipe.captures.push(Capture::new("half"));
    assert_eq!(loader.load(&recipe).unwrap().plan().captures.len(), 1);
    assert_eq!((loader.counters().script_runs, loader.counters().compiles), (1, 2));
}

#[test]
fn the_cache_keeps_the_sixteen_plans_last_used() {
    let mut loader = Loader::new(Capabilities::default());
    let mut recipe = in_memory(technique("", r#"graph:option("count", 0)"#));
    let mut compiles_after = |count: u32| {
        recipe.settings = vec![("count".into(), count.to_string())];
        loader.load(&recipe).unwrap();
        loader.counters().compiles
    };
    assert_eq!((0..16).map(&mut compiles_after).max(), Some(16));
    assert_eq!([0, 16, 0, 2, 1].map(compiles_after), [16, 17, 17, 17, 18]);
}

#[test]
fn a_loader_sees_a_changed_file_only_after_forgetting() {
    let (project, mut loader) = (Project::new(), Loader::new(Capabilities::default()));
    let recipe = recipe(project.write("main.jsl", pictured()));
    let mut red_after = |red: u8, forget: bool| {
        project.write("picture.png", png(red));
        if forget {
            loader.forget();
        }
        loader.load(&recipe).unwrap().images()[0].bytes[0]
    };
    assert_eq!([red_after(1, false), red_after(2, false), red_after(3, true)], [1, 1, 3]);
}
