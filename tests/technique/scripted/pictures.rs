//! The passes and code that the compiler generates, on the GPU.

use super::*;
use crate::gpu::device::gpu;

/// The output's top left pixel after some frames, which has to be the same in every mode.
#[track_caller]
fn pixel(gpu: &Gpu, body: &str, size: [u32; 2], frames: u32) -> [f64; 4] {
    let [plain, others @ ..] = MODES.map(|mode| {
        let mut running = Running::new(gpu, body, &mode.options([]));
        (0..frames).map(|_| running.draw(size)).last().unwrap().get(0, 0).unwrap()
    });
    assert_eq!(others, [plain; 2]);
    plain
}

#[test]
fn a_chain_that_rereads_its_first_target_is_not_disturbed_by_shared_memory() {
    let Some(gpu) = gpu() else { return };
    let body = "local function flip(name, t) return pass(name, {}, function(p) return t:load(t:size() - shader.fragCoord.xy) + 1 end) end
        local first = pass('first', {}, function() return shader.floor(shader.fragCoord) end)
        local third = flip('third', flip('second', first))
        local partial = graph:draw('partial', {
            vertices = 3, color = graph:target('partial'),
            vertex = function() return triangle() * vec4(0.25, 0.25, 1, 1) end,
            fragment = function() return third:load(shader.fragCoord.xy) end,
        })
        local fifth, trail = flip('fifth', partial), graph:target('trail')
        pass('trail', { color = trail }, function(p) return fifth:load(shader.fragCoord.xy) + trail:previous():load(shader.fragCoord.xy) end)
        pass('last', { color = graph.output }, function(p) return trail:load(shader.fragCoord.xy) + first:load(shader.fragCoord.xy) end)";
    assert!(compile(body).optimized.to_string().contains("    second, partial\n"));
    let run = |mode: Mode, captures: &[&str]| {
        let mut running = Running::new(&gpu, body, &mode.options(captures.iter().map(|name| Capture::new(*name))));
        let frames: Vec<_> = (0..3).map(|_| running.draw([8, 8]).bytes).collect();
        (frames, running)
    };
    let (plain, _) = run(Mode::Plain, &[]);
    assert!(plain[0] != plain[2]);
    assert!(run(Mode::Fused, &[]).0 == plain && run(Mode::Compute, &[]).0 == plain);

    let (frames, captured) = run(Mode::Fused, &["second", "partial"]);
    assert!(frames == plain);
    assert_eq!(captured.captured(0).get(1, 2), Some([7.0, 6.0, 2.0, 2.0]));
    assert_eq!(captured.captured(1).get(0, 0), Some([0.0; 4]));
}

#[test]
fn any_version_part_or_culled_target_can_be_captured() {
    let Some(gpu) = gpu() else { return };
    let body = "local t = graph:target('t', { size = { 4, 4 }, mips = 2, layers = 2 })
        local part = t:mip(1):layer(1)
        fill('base', { color = part }, vec4(shader.float(shader.frameIndex)))
        fill('over', { color = { target = part, store = 'discard' }, blend = 'add' }, vec4(10))
        local z = graph:depthTarget('z', { samples = 4, format = 'Depth24Plus' })
        graph:draw('solid', { vertices = 3, color = graph:target('many', { samples = 4 }), depth = z, vertex = triangle, fragment = white })
        fill('under', { color = graph.output }, vec4(2))
        fill('top', { color = graph.output }, vec4(3))";
    let capture = |name: &str, after: Option<&str>, previous| {
        let mut capture = Capture::new(name);
        (capture.after, capture.previous) = (after.map(str::to_owned), previous);
        (capture.part.mip, capture.part.layer) = if name == "t" { (Some(1), Some(1)) } else { (None, None) };
        capture
    };
    let captures = [
        (capture("t", None, false), 12.0),
        (capture("t", Some("base"), false), 2.0),
        (capture("t", None, true), 11.0),
        (capture("many", None, false), 1.0),
        (capture("z", None, false), 0.5),
        (capture("output", Some("under"), false), 2.0),
        (capture("output", None, false), 3.0),
    ];
    for mode in MODES {
        let mut running = Running::new(&gpu, body, &mode.options(captures.iter().map(|capture| capture.0.clone())));
        (0..3).for_each(|_| drop(running.draw([4, 4])));
        for (index, (capture, expected)) in captures.iter().enumerate() {
            let found = running.captured(index).get(0, 0).unwrap()[0];
            assert!((found - expected).abs() < 1e-5, "{mode:?} {capture:?}: {found}");
        }
    }
}

#[test]
fn a_measured_size_is_the_real_one() {
    let Some(gpu) = gpu() else { return };
    // `real` is also read, so it is bound, and the device says its size.
    let body = "local real, level = graph:target('real', { scale = 0.7, mips = 3 }), shader.parameter('level', shader.int(1))
        local measured = graph:target('measured', { like = real })
        local items = graph:buffer('items', { element = shader.uint, count = { per = measured:mip(1), times = 3 } })
        for mip = 0, 2 do fill(`mip{mip}`, { color = real:mip(mip) }) end
        pass('p', { color = graph.output }, function()
            local top, low = real:size() * real:load(shader.ivec2(0)).x, real:size(level)
            local difference = shader.abs(measured:size() - top) + shader.abs(measured:size(level) - low) + shader.abs(measured:mip(1):size() - low)
            return vec4(difference, shader.float(items:size()) - low.x * low.y * 3, top.x)
        end)";
    let mut running = Running::new(&gpu, body, &CompileOptions::default());
    for (size, width) in [([1, 1], 4.0), ([5, 15], 4.0), ([25, 35], 18.0), ([333, 2], 233.0)] {
        assert_eq!(running.draw(size).get(0, 0), Some([0.0, 0.0, 0.0, width]), "{size:?}");
    }
}

#[test]
fn attachments_beside_a_mip_chain_survive_a_tiny_viewport() {
    let Some(gpu) = gpu() else { return };
    let body = "local colors = { graph:target('chain', { mips = 4 }), graph.output }
        graph:draw('p', { vertices = 3, color = colors, depth = graph:depthTarget('z'), vertex = triangle, fragment = function() return white(), vec4(2) end })";
    assert_eq!(pixel(&gpu, body, [1, 1], 1), [2.0; 4]);
}

#[test]
fn a_compute_pass_covers_a_target_that_a_mip_chain_keeps_large() {
    let Some(gpu) = gpu() else { return };
    let body = "local t = graph:target('t')
        pass('p', { color = { graph:target('chain', { mips = 4 }), t } }, function() return white(), white() end)
        graph:compute('c', { over = t, run = function(id) t:store(id.xy, vec4(2)) end })
        pass('last', { color = graph.output }, function() return t:load(t:size() - 1) end)";
    assert_eq!(pixel(&gpu, body, [1, 1], 1), [2.0; 4]);
}

#[test]
fn a_buffer_has_an_element_for_each_texel_of_a_target_that_a_mip_chain_keeps_large() {
    let Some(gpu) = gpu() else { return };
    let body = "local t = graph:target('t')
        pass('p', { color = { graph:target('chain', { mips = 4 }), t } }, function() return white(), white() end)
        local b = graph:buffer('b', { element = shader.float, count = { per = t } })
        graph:compute('c', { over = b, run = function(id) b:store(id.x, shader.float(id.x)) end })
        pass('last', { color = graph.output }, function() return t:load(shader.vec2(0)) * b:load(shader.int(t:size().x) - 1) end)";
    assert_eq!(pixel(&gpu, body, [1, 1], 1), [7.0; 4]);
}

#[test]
fn workgroup_arrays_stay_apart_in_a_pass_that_measures_a_target() {
    let Some(gpu) = gpu() else { return };
    let body = "local t, measured = graph:target('t'), graph:target('measured', { size = { 3, 4 } })
        local a, b = shader.shared(shader.float, 1), shader.shared(shader.float, 1)
        graph:compute('c', { over = t, run = function(id)
            a:store(0, 1)
            b:store(0, 2)
            t:store(id.xy, vec4(a:load(0), b:load(0), measured:size()))
        end })
        show(t)";
    assert_eq!(pixel(&gpu, body, [1, 1], 1), [1.0, 2.0, 3.0, 4.0]);
}

#[test]
fn a_bound_parameter_keeps_its_default_when_it_replaces_a_namesake() {
    let Some(gpu) = gpu() else { return };
    let body = "local replaced, bound = shader.parameter('x', 1), shader.parameter('x', 2)
        pass('p', { color = graph.output, bind = { x = bound } }, function() return vec4(replaced) end)";
    assert_eq!(pixel(&gpu, body, [1, 1], 1), [2.0; 4]);
}

#[test]
fn a_bound_parameter_may_not_differ_from_a_namesake_that_stays() {
    let body =
        "local stays, replaced, bound = shader.parameter('x', 1), shader.parameter('y', 0), shader.parameter('x', 2)
        pass('p', { color = graph.output, bind = { y = bound } }, function() return vec4(stays + replaced) end)";
    let errors = try_compile(body, &Default::default(), &Default::default()).unwrap_err();
    assert!(errors.to_string().contains(r#"parameter "x" is declared as both"#), "{errors}");
}

#[test]
fn the_output_can_be_stored_to_read_back_and_drawn_once() {
    let Some(gpu) = gpu() else { return };
    let stored = "graph:compute('p', { over = graph.output, run = function(id) graph.output:store(id.xy, graph.output:previous():load(id.xy) + 1) end })";
    assert_eq!(pixel(&gpu, stored, [3, 3], 3), [3.0; 4]);
    let reread = "fill('base', { color = graph.output }, vec4(2)) pass('p', { color = graph.output }, function(p) return shader.previousPass:sample(p.uv) * 3 end)";
    assert_eq!(pixel(&gpu, reread, [3, 3], 1), [6.0; 4]);
    assert_eq!(pixel(&gpu, "fill('p', { color = graph.output, once = true }, vec4(5))", [3, 3], 3), [5.0; 4]);
}

#[test]
fn samples_resolve_to_their_mean_and_can_be_loaded_one_by_one() {
    let Some(gpu) = gpu() else { return };
    // The triangle's edge runs down the middle of the only pixel, which leaves two samples on each side.
    let body = |format: &str| {
        format!(
            "local t = graph:draw('half', {{
                vertices = 3, color = graph:target('t', {{ format = '{format}', samples = 4 }}),
                vertex = function() return triangle() + vec4(1, 0, 0, 0) end, fragment = white,
            }})
            fill('more', {{ color = {{ target = t, writeMask = 'g' }} }})
            pass('p', {{ color = graph.output }}, function(p)
                local sum = 0 for sample = 0, 3 do sum += t:load(shader.ivec2(0), {{ sample = sample }}).x end
                return vec4(t:sample(p.uv).x, sum, t:after('half'):sample(p.uv).xy)
            end)"
        )
    };
    assert_eq!(pixel(&gpu, &body("rgba16f"), [1, 1], 1), [0.5, 2.0, 0.5, 0.5]);

    // With a device that cannot resolve the format, a generated pass does.
    let mut capabilities = gpu.capabilities().clone();
    capabilities.formats.get_mut(&TargetFormat::Rgba16Float).unwrap().resolve = false;

    let plan = try_compile(&body("rgba16f"), &capabilities, &CompileOptions::default()).unwrap().plan;
    assert_eq!(running(&plan), "half t:after(half):resolved more p");
    assert_eq!(Running::of(&gpu, plan, &Scene::default()).draw([1, 1]).get(0, 0), Some([0.5, 2.0, 0.5, 0.5]));
}

#[test]
fn cubes_and_volumes_are_drawn_by_layer_and_stored_to_whole() {
    let Some(gpu) = gpu() else { return };
    let body = "local cube, volume = graph:target('cube', { size = { 2, 2 }, cube = true }), graph:target('volume', { size = { 2, 2, 3 }, clear = 7 })
        for face = 0, 5 do fill(`face{face}`, { color = cube:layer(face) }, vec4(face)) end
        graph:compute('front', { over = { 2, 2, 1 }, run = function(id) volume:store(id, vec4(8)) end })
        fill('back', { color = volume:layer(2), blend = 'add' }, vec4(2))
        pass('p', { color = graph.output }, function()
            local function slice(z) return volume:load(shader.ivec3(0, 0, z)).x end
            return vec4(cube:sample(shader.vec3(0, -1, 0)).x, slice(0), slice(1), slice(2))
        end)";
    assert_eq!(pixel(&gpu, body, [1, 1], 2), [3.0, 8.0, 7.0, 9.0]);
}

#[test]
fn one_pass_can_read_several_versions() {
    let Some(gpu) = gpu() else { return };
    let body = "local t = graph:target('t')
        for index = 1, 3 do fill(`add{index}`, { color = t, blend = 'add' }, vec4(index)) end
        pass('p', { color = graph.output }, function(p)
            return vec4(t:after('add2'):sample(p.uv).x, t:sample(p.uv).x, t:after('add1'):sample(p.uv).x, t:after('add3'):sample(p.uv).x)
        end)";
    assert_eq!(pixel(&gpu, body, [1, 1], 1), [3.0, 6.0, 1.0, 6.0]);
}

#[test]
fn jitter_moves_a_mesh_right_and_down_by_whole_pixels() {
    let Some(gpu) = gpu() else { return };
    let drawn = |jitter: &str| {
        let body = format!(
            "graph:jitter(shader.vec2({jitter}))
            local function vertex(v)
                local world = ((shader.model * vec4(v.position, 1)).xyz - shader.sceneCenter) / shader.sceneRadius
                return shader.viewProjection * vec4(shader.round(world.xz * 8) / 16, 0.5, 1) * 2
            end
            graph:mesh('p', {{ color = graph.output, cull = 'none', vertex = vertex, fragment = white }})"
        );
        let pixels = Running::over(&gpu, &body, &CompileOptions::default(), jess::scene::Model::builtin().scene())
            .draw([32, 32]);
        (0..32 * 32)
            .map(|index| [index % 32, index / 32])
            .filter(|&[x, y]| pixels.get(x, y) == Some([1.0; 4]))
            .collect::<Vec<_>>()
    };
    let moved: Vec<_> = drawn("0, 0").into_iter().map(|[x, y]| [x + 2, y + 1]).collect();
    assert!(!moved.is_empty());
    assert_eq!(drawn("2, 1"), moved);
}
