//! Limits, bugs and lost devices are messages, and what was running goes on.

use std::sync::Arc;

use glam::Mat4;
use jess::gpu::Gpu;
use jess::plan::{Plan, Topology, Work};
use jess::scene::{ColorSpace, Image, Object};

use super::rig::{Rig, assert_near, ok};

const GREY: &str =
    r#"graph:fullscreen("grey", { color = graph.output, fragment = function() return shader.vec4(0.5) end })"#;

fn through(target: &str) -> String {
    format!(
        r#"local wide = graph:target("wide", {{ {target} }})
        graph:fullscreen("fill", {{ color = wide, fragment = function() return shader.vec4(1) end }})
        graph:fullscreen("show", {{ color = graph.output, fragment = function(pixel) return wide:sample(pixel.uv.yx) end }})"#
    )
}

#[test]
fn a_target_past_the_size_limit_is_named_and_the_old_plan_stays() {
    let Some(mut rig) = Rig::new() else { return };
    let before = rig.load(GREY).draw().output();
    let error = rig.renderer.install(&rig.prepare(&through("scale = 100")), [1000, 1]).unwrap_err();
    let limit = rig.gpu.capabilities().texture_size;
    assert_eq!(
        error[0].message,
        format!("target \"wide\" is 100000x100, and this device's limit is {limit} on a side")
    );
    assert_eq!(error[0].origin.as_ref().map(|origin| origin.line), Some(1));
    assert_eq!(rig.draw().output(), before);
}

#[test]
fn an_impossible_viewport_is_refused_and_the_next_frame_draws() {
    let Some(mut rig) = Rig::new() else { return };
    let before = rig.load(GREY).draw().output();
    for size in [[0, 4], [100_000, 1], [u32::MAX; 2]] {
        rig.size = size;
        assert!(rig.try_draw().unwrap_err()[0].message.starts_with(&format!("the output is {}x{}", size[0], size[1])));
    }
    rig.size = before.size;
    assert_eq!(rig.draw().output(), before);
}

#[test]
fn a_plan_past_the_memory_limit_is_refused_before_anything_is_allocated() {
    let Some(mut rig) = Rig::new() else { return };
    let prepared = rig.prepare(&through("size = { 512, 512 }"));
    rig.gpu.set_memory_limit(1 << 20);
    let error = rig.renderer.install(&prepared, rig.size).unwrap_err();
    let expected = r#"technique "test" and its scene need 2 MiB of GPU memory, and the limit is 1 MiB; the largest resource is "wide", at 2 MiB"#;
    assert_eq!((error[0].message.as_str(), error[0].origin.is_some()), (expected, true));
    assert_eq!(rig.gpu.counters().textures_created, 0);
    rig.gpu.set_memory_limit(3 << 20);
    ok(rig.renderer.install(&prepared, rig.size));
}

#[test]
fn an_image_past_the_size_limit_is_named() {
    let Some(rig) = Rig::new() else { return };
    let plan = rig.compile(
        r#"local strip = graph:image("strip", "./strip.png")
        graph:fullscreen("show", { color = graph.output, fragment = function(pixel) return strip:sample(pixel.uv) end })"#,
    );
    let image = Image::from_rgba8("strip.png", [100_000, 1], ColorSpace::Srgb, vec![0; 400_000]).unwrap();
    let error = rig.gpu.prepare(plan, &[image.into()], &rig.scene).unwrap_err();
    assert!(error.to_string().starts_with("test.jsl:1:"), "{error}");
    assert!(error[0].message.starts_with("image \"strip.png\" is 100000x1, and this device's limit is"), "{error}");
}

#[test]
fn an_object_with_no_such_mesh_is_refused() {
    let Some(mut rig) = Rig::new() else { return };
    rig.scene.objects.push(Object::new(3, 0, Mat4::IDENTITY));
    let error = rig.renderer.set_scene(&rig.scene).unwrap_err();
    assert_eq!(error.message, "object 0 of the scene uses mesh 3, but the scene has only 0");
}

#[test]
fn wgsl_that_wgpu_rejects_is_reported_as_a_bug_with_its_pass() {
    let Some(rig) = Rig::new() else { return };
    let mut plan = Plan::clone(&rig.compile(GREY));
    Arc::make_mut(&mut plan.passes[0].shader.module).source.push_str("not wgsl");
    let error = rig.gpu.prepare(plan.into(), &[], &rig.scene).unwrap_err();
    assert!(error[0].message.starts_with("wgpu rejected pass \"grey\", which is a bug in jess: "), "{error}");
    assert!(error[0].origin.is_some());
}

#[test]
fn a_command_that_wgpu_rejects_is_reported_as_a_bug_with_its_pass() {
    let Some(mut rig) = Rig::new() else { return };
    let mut plan = Plan::clone(&rig.compile(
        r#"local counts = graph:buffer("counts", { element = shader.uint, count = 4 })
        graph:compute("count", { over = counts, run = function(id) counts:store(id.x, 1) end })
        graph:fullscreen("show", { color = graph.output, fragment = function() return shader.vec4(shader.float(counts:load(0))) end })"#,
    ));
    let buffer = plan.resources.iter().position(|resource| resource.name == "counts").unwrap();
    (plan.passes[1].work, plan.passes[1].counts) = (Work::DrawIndirect(Topology::Triangles), Some(buffer));
    ok(rig.renderer.install(&ok(rig.gpu.prepare(plan.into(), &[], &rig.scene)), rig.size));
    let error = rig.try_draw().unwrap_err();
    assert!(error[0].message.starts_with("wgpu rejected pass \"show\", which is a bug in jess: "), "{error}");
    assert_near(rig.load(GREY).draw().output().get(0, 0).unwrap(), [0.5; 4], 0.01);
}

#[test]
fn a_lost_device_is_a_message_whatever_finds_it_and_another_takes_over() {
    let Some(mut shared) = Rig::new() else { return };
    let before = shared.load(GREY).draw().output();
    let uses: [fn(&mut Rig) -> String; 3] = [
        |rig| rig.try_draw().unwrap_err().to_string(),
        |rig| rig.renderer.read_output().unwrap_err().to_string(),
        |rig| rig.gpu.prepare(rig.compile(&through("")), &[], &rig.scene).unwrap_err()[0].message.clone(),
    ];
    // A frame on a wrapped device makes nothing, so there only the owner hears of the loss.
    for (index, use_it) in uses.iter().chain(&uses[1..]).enumerate() {
        let own = Gpu::open().unwrap();
        let wrapped = Gpu::wrap(own.adapter().clone(), own.device().clone(), own.queue().clone());
        let mut rig = Rig::on(if index < uses.len() { own } else { wrapped });
        assert_eq!((&rig.load(GREY).draw().output(), rig.gpu.lost()), (&before, None));
        rig.gpu.device().destroy();
        assert_eq!(use_it(&mut rig), "the GPU device was lost: it stopped answering", "case {index}");
        assert!(rig.gpu.lost().is_some());
    }
}

#[test]
fn more_memory_than_the_gpu_has_is_a_message_and_the_old_plan_stays() {
    let Some(shared) = Rig::new() else { return };
    // A device of its own, in case a driver takes this badly.
    let mut rig = Rig::on(Gpu::open().unwrap());
    let (side, layers) = (shared.gpu.capabilities().texture_size, shared.gpu.capabilities().layers);
    let before = rig.load(GREY).draw().output();
    let prepared = rig.prepare(&format!(
        r#"local vast = graph:target("vast", {{ format = "Rgba32Float", size = {{ {side}, {side} }}, layers = {layers} }})
        graph:fullscreen("fill", {{ color = vast:layer(0), keep = true, fragment = function() return shader.vec4(1) end }})
        {GREY}"#
    ));
    rig.gpu.set_memory_limit(u64::MAX);
    let error = rig.renderer.install(&prepared, rig.size).unwrap_err();
    assert_eq!(
        (error[0].message.as_str(), error[0].origin.is_some()),
        ("the GPU ran out of memory for \"vast\"", true)
    );
    assert_eq!(rig.draw().output(), before);
}
