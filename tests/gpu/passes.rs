//! Each kind of pass, attachment and fixed-function state, and their timing.

use jess::gpu::wgpu;
use jess::render::Part;

use super::rig::{Rig, assert_near};

/// Ends a technique whose result is captured.
pub const SHOW: &str = r#"
    graph:fullscreen("show", { color = graph.output, fragment = function() return shader.vec4(1) end })"#;

/// A vertex stage for three vertices that cover the lower left half, at depth `z`.
const HALF: &str = r#"
    local function half(z)
        return function()
            local corners = shader.array({ shader.vec2(-1, -1), shader.vec2(1, -1), shader.vec2(-1, 1) })
            return shader.vec4(corners[shader.vertexIndex], z, 1), {}
        end
    end
    local function flat(value) return function() return shader.vec4(value) end end
    local result = graph:target("result")"#;

fn run(rig: &mut Rig, body: &str) -> [[f64; 4]; 2] {
    let picture = rig.capture(&["result"]).load(&format!("{HALF}\n{body}{SHOW}")).draw().captured(0);
    [picture.get(2, 29).unwrap(), picture.get(29, 2).unwrap()]
}

#[test]
fn each_blend_mode_and_a_write_mask_give_their_formula() {
    let Some(mut rig) = Rig::new() else { return };
    let cases = [
        (r#"blend = "alpha""#, [0.875, 0.875, 0.875, 1.0]),
        (r#"blend = "premultiplied""#, [1.25, 1.25, 1.25, 1.0]),
        (r#"blend = "add""#, [1.5, 1.5, 1.5, 1.25]),
        (r#"blend = "multiply""#, [0.5, 0.5, 0.5, 0.25]),
        (r#"writeMask = "ga""#, [1.0, 0.5, 1.0, 0.25]),
    ];
    for (attachment, expected) in cases {
        let body = format!(
            r#"graph:draw("over", {{ vertices = 3, vertex = half(0), color = {{ target = result, clear = {{ 1, 1, 1, 1 }}, {attachment} }},
                fragment = function() return shader.vec4(0.5, 0.5, 0.5, 0.25) end }})"#
        );
        assert_eq!(run(&mut rig, &body), [expected, [1.0; 4]], "{attachment}");
    }
}

#[test]
fn stencil_limits_a_later_pass_to_what_an_earlier_one_drew() {
    let Some(mut rig) = Rig::new() else { return };
    let body = r#"local depth = graph:depthTarget("depth", { format = "Depth24PlusStencil8" })
        graph:draw("mark", { vertices = 3, vertex = half(0.5), depth = depth, stencil = { reference = 7, pass = "replace" } })
        graph:fullscreen("fill", { color = result, depth = depth, depthMode = "test", depthCompare = "always",
            stencil = { reference = 7, compare = "equal" }, fragment = flat(1) })"#;
    assert_eq!(run(&mut rig, body), [[1.0; 4], [0.0; 4]]);
}

#[test]
fn depth_is_tested_and_sampled_in_one_pass() {
    let Some(mut rig) = Rig::new() else { return };
    let body = r#"local depth = graph:depthTarget("depth")
        graph:draw("near", { vertices = 3, vertex = half(0.25), depth = depth })
        graph:draw("same", { vertices = 3, vertex = half(0.25), color = result, depth = depth, depthMode = "test",
            fragment = function() return shader.vec4(depth:load(shader.ivec2(shader.fragCoord.xy))) end })"#;
    assert_eq!(run(&mut rig, body), [[0.25; 4], [0.0; 4]]);
}

#[test]
fn samples_resolve_to_their_mean() {
    let Some(mut rig) = Rig::new() else { return };
    let body = r#"local smooth = graph:target("smooth", { samples = 4 })
        graph:draw("edge", { vertices = 3, vertex = half(0), color = smooth, fragment = flat(1) })
        graph:fullscreen("copy", { color = result, fragment = function(pixel) return smooth:sample(pixel.uv) end })"#;
    assert_eq!(run(&mut rig, body), [[1.0; 4], [0.0; 4]]);
    assert_near(rig.captured(0).get(16, 16).unwrap(), [0.5; 4], 0.01);
}

#[test]
fn buffers_count_indirect_dispatches_and_draws() {
    let Some(mut rig) = Rig::new() else { return };
    let body = r#"local groups = graph:buffer("groups", { element = shader.uint, count = 3, data = { 3, 1, 1 } })
        local draw = graph:buffer("draw", { element = shader.uint, count = 4, data = { 3 } })
        graph:compute("count", { indirect = groups, workgroup = { 2, 1, 1 }, run = function() draw:atomicAdd(1, 1) end })
        graph:draw("layers", { indirect = draw, vertex = half(0), color = result, blend = "add", fragment = flat(1) })"#;
    assert_eq!(run(&mut rig, body), [[6.0; 4], [0.0; 4]]);
    assert_eq!(rig.draw().captured(0).get(2, 29), Some([6.0; 4]), "the buffers start each frame as their data");
}

#[test]
fn layers_faces_and_slices_are_drawn_sampled_and_read_back() {
    let Some(mut rig) = Rig::new() else { return };
    let cases = [
        ("size = { 4, 4 }, layers = 6", "pixel.uv, { layer = 3 }"),
        ("size = { 4, 4 }, cube = true", "shader.vec3(0, -1, 0)"),
        ("size = { 4, 4, 6 }", "shader.vec3(pixel.uv, 3.5 / 6)"),
    ];
    for (target, place) in cases {
        let body = format!(
            r#"local stack = graph:target("stack", {{ {target}, persistent = true }})
            for layer = 0, 5 do
                graph:fullscreen(`fill{{layer}}`, {{ color = stack:layer(layer), fragment = flat(layer + 1) }})
            end
            graph:fullscreen("pick", {{ color = result, fragment = function(pixel) return stack:sample({place}) end }})"#
        );
        assert_near(run(&mut rig, &body)[0], [4.0; 4], 0.01);
        let stack =
            rig.renderer.plan().unwrap().resources.iter().position(|resource| resource.name == "stack").unwrap();
        let read = |layer| {
            rig.gpu.read_pixel(rig.renderer.texture(stack).unwrap(), Part { mip: None, layer: Some(layer) }, [3, 3])
        };
        assert_eq!(read(5), Ok([6.0; 4]), "{target}");
        assert_eq!(read(6).unwrap_err().message, "there is no layer 6: the last is 5");
    }
}

#[test]
fn a_fullscreen_pass_gives_the_same_pixels_as_compute() {
    let Some(mut rig) = Rig::new() else { return };
    rig.size = [37, 19];
    let body = r#"local ramp = graph:fullscreen("ramp", { fragment = function(pixel) return shader.vec4(pixel.uv, 0.5, 1) end })
        graph:fullscreen("show", { color = graph.output, fragment = function(pixel) return ramp:sample(pixel.uv.yx) end })"#;
    let pictures = [(false, false), (true, false), (true, true)].map(|(compute, storage_output)| {
        (rig.options.compute, rig.options.storage_output) = (compute, storage_output);
        let plan = rig.load(body).draw().renderer.plan().unwrap();
        assert_eq!([0, 1].map(|pass| plan.passes[pass].shader.module.stages.compute), [compute, storage_output]);
        rig.output().to_rgba8()
    });
    for picture in &pictures[1..] {
        assert!(picture.iter().zip(&pictures[0]).all(|(compute, raster)| compute.abs_diff(*raster) <= 1));
    }
}

#[test]
fn the_adapter_is_measured_at_most_once_and_never_in_software_or_on_metal() {
    let Some(gpu) = super::device::gpu() else { return };
    let (answer, counters) = (gpu.prefers_compute(), gpu.counters());
    assert_eq!((gpu.prefers_compute(), gpu.counters()), (answer, counters));
    let info = gpu.adapter().get_info();
    let is_exempt = info.device_type == wgpu::DeviceType::Cpu || info.backend == wgpu::Backend::Metal;
    assert_eq!(counters.textures_created == 0, is_exempt);
}

#[test]
fn timings_name_each_pass_and_come_back_without_blocking() {
    let Some(mut rig) = Rig::new() else { return };
    run(
        &mut rig,
        r#"graph:compute("fill", { over = result, run = function(id) result:store(id.xy, shader.vec4(1)) end })"#,
    );
    assert_eq!(rig.renderer.wait_for_timings(), None, "timing is off at first");
    rig.renderer.set_timing(true);
    rig.draw().gpu.wait().unwrap();
    let timings = rig.renderer.timings().unwrap().clone();
    assert_eq!(timings.passes.iter().map(|pass| pass.name.as_str()).collect::<Vec<_>>(), ["fill", "show"]);
    let has_queries = rig.gpu.capabilities().features.contains("timestamp-query");
    for pass in &timings.passes {
        assert!(pass.ran && pass.cpu_ms > 0.0 && pass.cpu_ms < timings.cpu_ms, "{timings:?}");
        assert!(pass.gpu_ms.is_some() == has_queries && pass.gpu_ms <= timings.gpu_ms, "{timings:?}");
    }
    let counters = rig.gpu.counters();
    assert!(rig.draw().renderer.wait_for_timings().is_some_and(|next| *next != timings));
    assert_eq!(rig.gpu.counters(), counters, "query buffers are used again");
}
