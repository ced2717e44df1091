//! History, persistent resources and `once` passes, across frames, reloads, resizes and forks.

use super::rig::{Rig, ok};

/// Adds `step` to last frame's value, in a target so described.
fn counter(target: &str, step: u32) -> String {
    format!(
        r#"local count = graph:target("count", {{ {target} }})
        graph:fullscreen("count", {{ color = count, fragment = function(pixel) return count:previous():sample(pixel.uv) + {step} end }})
        graph:fullscreen("show", {{ color = graph.output, fragment = function(pixel) return count:sample(pixel.uv) end }})"#
    )
}

/// Two `once` passes that fill two mips, and a pass that scales the second by `gain`.
fn baked(gain: u32) -> String {
    format!(
        r#"local seed, unrelated = shader.parameter("seed", 1), shader.parameter("unrelated", 0)
        local table = graph:target("table", {{ size = {{ 4, 4 }}, mips = 2 }})
        graph:fullscreen("bake", {{ once = true, color = table:mip(0), fragment = function() return shader.vec4(seed) end }})
        graph:fullscreen("reduce", {{ once = true, color = table:mip(1), fragment = function(pixel) return table:mip(0):sample(pixel.uv) * 2 end }})
        graph:fullscreen("use", {{ fragment = function(pixel) return table:mip(1):sample(pixel.uv) * {gain} + unrelated end }})
        graph:fullscreen("show", {{ color = graph.output, fragment = function() return shader.vec4(1) end }})"#
    )
}

/// Draws a frame, and names the `once` passes that ran.
fn once_passes_run(rig: &mut Rig) -> Vec<String> {
    rig.renderer.set_timing(true);
    let plan = rig.draw().renderer.plan().unwrap().clone();
    let timings = rig.renderer.wait_for_timings().unwrap().passes.iter().zip(&plan.passes);
    timings.filter(|(timing, pass)| timing.ran && pass.once).map(|(timing, _)| timing.name.clone()).collect()
}

#[test]
fn history_survives_a_reload_unless_its_description_changes() {
    let Some(mut rig) = Rig::new() else { return };
    assert_eq!(rig.capture(&["count"]).load(&counter("", 1)).draw().draw().draw().value()[0], 3.0);
    assert_eq!(rig.load(&counter("", 10)).draw().value()[0], 13.0);
    assert_eq!(rig.load(&counter(r#"format = "R32Float""#, 10)).draw().value()[0], 10.0);
}

#[test]
fn history_restarts_when_it_is_resized_or_reset() {
    let Some(mut rig) = Rig::new() else { return };
    for (target, after_resize) in [("", 1.0), ("size = { 4, 4 }", 3.0)] {
        rig.capture(&["count"]).load(&counter(target, 1)).draw().draw();
        rig.size[0] += 1;
        assert_eq!(rig.draw().value()[0], after_resize);
        rig.renderer.reset_history();
        assert_eq!(rig.draw().value()[0], 1.0);
    }
}

#[test]
fn persistent_resources_start_once_and_keep_their_contents_when_their_usage_changes() {
    let Some(mut rig) = Rig::new() else { return };
    let body = |write: &str| {
        format!(
            r#"local total = graph:buffer("total", {{ element = shader.uint, count = 2, data = {{ 5 }}, persistent = true }})
            graph:compute("add", {{ over = {{ 1, 1, 1 }}, keep = true, run = function() total:atomicAdd(0, 1) end }})
            local paint = graph:target("paint", {{ format = "rgba16f", clear = {{ 100, 0, 0, 0 }}, persistent = true }})
            {write}
            graph:fullscreen("show", {{ color = graph.output, fragment = function() return shader.vec4(1) end }})"#
        )
    };
    let blend = r#"graph:fullscreen("paint", { color = paint, blend = "add", fragment = function() return shader.vec4(1) end })"#;
    let store = r#"graph:compute("paint", { over = { 1, 1, 1 }, run = function() paint:store(shader.ivec2(1, 1), shader.vec4(7)) end })"#;
    rig.capture(&["paint", "total"]).load(&body(blend)).draw().draw();
    rig.load(&body(store)).draw();
    assert_eq!([0, 1].map(|at| rig.captured(0).get(at, at).unwrap()[0]), [102.0, 7.0]);
    let total = rig.renderer.buffer(rig.renderer.plan().unwrap().captures[1].resource).unwrap();
    assert_eq!(rig.gpu.read_buffer(total, ..).unwrap(), [8, 0, 0, 0, 0, 0, 0, 0]);
    assert_eq!(rig.gpu.read_buffer(total, 3..100).unwrap(), [0; 5]);
}

#[test]
fn once_passes_run_again_only_when_what_they_read_changes() {
    let Some(mut rig) = Rig::new() else { return };
    let both = ["bake", "reduce"];
    assert_eq!(once_passes_run(rig.capture(&["use"]).load(&baked(1))), both);
    assert!(once_passes_run(&mut rig).is_empty());

    rig.parameters.insert("unrelated".into(), 1f32.into());
    (rig.time, rig.size) = (1.0, [8, 8]);
    assert!(once_passes_run(&mut rig).is_empty());
    assert!(once_passes_run(rig.load(&baked(10))).is_empty(), "an edit elsewhere leaves them alone");
    assert_eq!(rig.value()[0], 21.0);

    rig.parameters.insert("seed".into(), 3f32.into());
    assert_eq!(once_passes_run(&mut rig), both);
    assert_eq!(rig.value()[0], 61.0);
    rig.renderer.reset_history();
    assert_eq!(once_passes_run(&mut rig), both);
}

#[test]
fn a_once_pass_follows_an_ordinary_pass_that_it_reads() {
    let Some(mut rig) = Rig::new() else { return };
    rig.capture(&["copy"]).load(
        r#"local clock = graph:fullscreen("clock", { fragment = function() return shader.vec4(shader.time) end })
        graph:fullscreen("copy", { once = true, fragment = function(pixel) return clock:sample(pixel.uv.yx) end })
        graph:fullscreen("show", { color = graph.output, fragment = function() return shader.vec4(1) end })"#,
    );
    assert!(once_passes_run(rig.draw()).is_empty());
    rig.time = 2.0;
    assert_eq!((once_passes_run(&mut rig), rig.value()[0]), (vec!["copy".to_owned()], 2.0));
}

#[test]
fn a_once_pass_seeds_a_buffer_that_every_frame_goes_on_with() {
    let Some(mut rig) = Rig::new() else { return };
    rig.capture(&["read"]).load(
        r#"local state = graph:buffer("state", { element = shader.float, count = 1, persistent = true })
        graph:compute("seed", { once = true, over = state, run = function() state:store(0, 100) end })
        graph:compute("step", { over = state, run = function() state:store(0, state:load(0) + 1) end })
        graph:fullscreen("read", { fragment = function() return shader.vec4(state:load(0)) end })
        graph:fullscreen("show", { color = graph.output, fragment = function() return shader.vec4(1) end })"#,
    );
    assert_eq!(rig.draw().draw().draw().value()[0], 103.0);
}

#[test]
fn a_fork_goes_on_from_the_same_history_and_leaves_it_alone() {
    let Some(mut rig) = Rig::new() else { return };
    rig.capture(&["count"]).load(&counter("", 1)).draw().draw();
    let mut fork = Rig::on(rig.gpu.clone());
    fork.renderer = ok(rig.renderer.fork(&rig.prepare(&counter("", 10))));
    assert_eq!(fork.draw().draw().value()[0], 22.0);
    assert_eq!(rig.draw().value()[0], 3.0);
}
