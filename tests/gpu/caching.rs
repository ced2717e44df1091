//! What frames, parameters, resizes and reloads make anew, as the counters show it.

use glam::{Mat4, Vec3};
use jess::gpu::Counters;
use jess::scene::Model;

use super::rig::{Rig, assert_near, ok, view_from};

/// A mesh pass, a compute pass, history, a buffer with data, a parameter and an unbound slot.
const EVERYTHING: &str = r#"
    local scene = graph:mesh("opaque", {
        vertex = gltf.vertex,
        fragment = function(pixel) return gltf.surface(pixel).baseColor end,
        color = graph:target("scene"),
        depth = graph:depthTarget("depth"),
    })
    local counts = graph:buffer("counts", { element = shader.uint, count = 4, data = { 1, 2 } })
    graph:compute("count", { over = { 4, 1, 1 }, run = function(id) counts:atomicAdd(0, id.x) end })
    local trail = graph:target("trail")
    graph:fullscreen("trail", {
        color = trail,
        fragment = function(pixel) return scene:sample(pixel.uv) + trail:previous():sample(pixel.uv) * 0.5 end,
    })
    local gain, tint = shader.parameter("gain", 1), shader.texture("tint", { default = shader.vec4(1) })
    graph:fullscreen("show", {
        color = graph.output,
        fragment = function(pixel)
            return trail:sample(pixel.uv) * tint:sample(pixel.uv) * gain / shader.float(counts:load(0))
        end,
    })"#;

fn created(counters: Counters) -> [u64; 4] {
    [counters.pipelines_built, counters.textures_created, counters.buffers_created, counters.bind_groups_created]
}

/// Three passes that cannot fuse. The second multiplies by `factor`.
fn chain(first: &str, factor: f32) -> String {
    format!(
        r#"local a = graph:fullscreen("a", {{ {first}, fragment = function(pixel) return shader.vec4(pixel.uv, 0.5, 1) end }})
        local b = graph:fullscreen("b", {{ fragment = function(pixel) return a:sample(pixel.uv.yx) * {factor} end }})
        local c = graph:fullscreen("c", {{ fragment = function(pixel) return b:sample(1 - pixel.uv) + b:previous():sample(pixel.uv) end }})
        graph:fullscreen("show", {{ color = graph.output, fragment = function(pixel) return c:sample(pixel.uv * 0.9) end }})"#
    )
}

#[test]
fn a_steady_frame_creates_and_uploads_nothing() {
    let Some(mut rig) = Rig::new() else { return };
    rig.scene = Model::builtin().scene().clone();
    rig.load(EVERYTHING).draw();
    let first = rig.gpu.counters();
    assert!(created(first).iter().all(|&count| count > 0));
    for _ in 0..5 {
        rig.draw();
    }
    assert_eq!(rig.gpu.counters(), first);
}

#[test]
fn a_parameter_a_camera_and_a_moving_object_only_upload() {
    let Some(mut rig) = Rig::new() else { return };
    rig.scene = Model::builtin().scene().clone();
    let first = rig.load(EVERYTHING).draw().gpu.counters();
    rig.parameters.insert("gain".into(), 2f32.into());
    assert_eq!(rig.draw().gpu.counters().bytes_uploaded - first.bytes_uploaded, 16, "one block of one float");
    for step in 1..8 {
        rig.view = view_from(Vec3::X * step as f32 * 2.0);
        rig.scene.objects[0].transform *= Mat4::from_rotation_y(0.1);
        rig.draw();
    }
    assert_eq!(created(rig.gpu.counters()), created(first));
}

#[test]
fn a_reload_builds_only_the_pipeline_that_changed_and_no_texture() {
    let Some(mut rig) = Rig::new() else { return };
    let first = rig.load(&chain("scale = 1", 0.5)).draw().gpu.counters();
    assert_eq!(first.pipelines_built, 4);
    let edited = rig.prepare(&chain("scale = 1", 0.25));
    assert_eq!(edited.pipelines_built(), 1);
    ok(rig.renderer.install(&edited, rig.size));
    assert_eq!(rig.draw().gpu.counters().textures_created, first.textures_created);
    assert_eq!(rig.prepare(&chain("scale = 1", 0.5)).pipelines_built(), 0, "undoing the edit builds nothing");
}

#[test]
fn pipelines_that_no_plan_uses_are_dropped_in_the_end() {
    let Some(rig) = Rig::new() else { return };
    let flat = |value: u32| {
        format!(
            r#"graph:fullscreen("flat", {{ color = graph.output, fragment = function() return shader.vec4({value}) end }})"#
        )
    };
    let held = rig.prepare(&flat(0));
    (1..70).for_each(|value| drop(rig.prepare(&flat(value))));
    assert_eq!([0, 69, 1].map(|value| rig.prepare(&flat(value)).pipelines_built()), [0, 0, 1]);
    assert_eq!(held.pipelines_built(), 1);
}

#[test]
fn each_of_thirty_resizes_equals_a_fresh_start_and_builds_no_pipeline() {
    let Some(mut rig) = Rig::new() else { return };
    let prepared = rig.prepare(&chain("scale = 0.5", 0.5));
    ok(rig.renderer.install(&prepared, rig.size));
    let (built, memory) = (rig.draw().gpu.counters().pipelines_built, rig.renderer.memory());
    for step in 0..30 {
        rig.size = [[1, 1], [3000, 1], [17, 9], [40 + step, 20]][step as usize % 4];
        let mut fresh = Rig { size: rig.size, ..Rig::on(rig.gpu.clone()) };
        ok(fresh.renderer.install(&prepared, fresh.size));
        assert_eq!(rig.draw().output(), fresh.draw().output(), "at {:?}", rig.size);
    }
    rig.size = [32, 32];
    assert_eq!((rig.draw().gpu.counters().pipelines_built, rig.renderer.memory()), (built, memory));
}

#[test]
fn a_reload_that_changes_only_a_format_or_a_scale_equals_a_fresh_start() {
    let Some(mut rig) = Rig::new() else { return };
    let mut pictures = Vec::new();
    for first in [r#"format = "rgba16f""#, r#"format = "r8""#, r#"format = "r8", scale = 0.1"#] {
        rig.renderer.reset_history();
        pictures.push(rig.load(&chain(first, 0.5)).draw().output());
        assert_eq!(pictures.last(), Some(&Rig::on(rig.gpu.clone()).load(&chain(first, 0.5)).draw().output()));
    }
    assert!(pictures[0] != pictures[1] && pictures[1] != pictures[2]);
}

#[test]
fn an_alias_group_is_one_real_texture() {
    let Some(mut rig) = Rig::new() else { return };
    let body = r#"
        local last = graph:fullscreen("start", { fragment = function() return shader.vec4(1) end })
        for step = 1, 5 do
            local source = last
            last = graph:fullscreen(`step{step}`, { fragment = function(pixel) return source:sample(pixel.uv.yx) * 0.5 end })
        end
        graph:fullscreen("show", { color = graph.output, fragment = function(pixel) return last:sample(pixel.uv.yx) end })"#;
    let memory = rig.load(body).draw().renderer.memory();
    assert_eq!(rig.gpu.counters().textures_created, 3, "two that the six targets share, and the output");
    assert_eq!([memory.transient_bytes, memory.transient_bytes_unaliased], [2, 6].map(|targets| targets * 32 * 32 * 8));
    assert_eq!(memory.total_bytes, memory.transient_bytes + 32 * 32 * 4);
    assert_near(rig.output().get(5, 5).unwrap(), [1.0 / 32.0; 4], 0.002);
}

#[test]
fn a_plan_is_prepared_on_another_thread_while_this_one_draws() {
    let Some(mut rig) = Rig::new() else { return };
    let before = rig.load(&chain("scale = 1", 0.0)).draw().output();
    let (gpu, plan) = (rig.gpu.clone(), rig.compile(&chain("scale = 1", 0.5)));
    let preparing = std::thread::spawn(move || gpu.prepare(plan, &[], &Default::default()));
    assert_eq!(rig.draw().output(), before);
    ok(rig.renderer.install(&ok(preparing.join().unwrap()), rig.size));
    assert_ne!(rig.draw().output(), before);
}
