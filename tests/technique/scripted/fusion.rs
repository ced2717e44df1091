//! Which passes fuse or run as compute, and that the picture stays the same.

use super::*;
use crate::gpu::device::gpu;
use jess::plan::Work;

fn fused(body: &str) -> String {
    running(&compile(body).plan)
}

fn reading(read: &str) -> String {
    fused(&format!("local t = fill('a') pass('b', {{ color = graph.output }}, function(pixel) return {read} end)"))
}

#[test]
fn a_read_at_the_own_pixel_fuses() {
    let reads = [
        "t:sample(pixel.uv)",
        "t:sample(pixel.uv, { level = 0 }) + t:load(shader.fragCoord.xy) / t:size().x",
        "t:load(shader.ivec2(shader.fragCoord.xy))",
        "t:load(shader.floor(pixel.uv * shader.targetSize))",
        "t:load(t:size() * pixel.uv) + t:sample(shader.fragCoord.xy / t:size())",
        "t:sample(pixel.uv) * shader.fwidth(pixel.uv.x)",
    ];
    assert_eq!(reads.map(reading), ["a+b"; 6]);
}

#[test]
fn a_read_anywhere_else_does_not() {
    let reads = [
        "t:sample(pixel.uv.yx)",
        "t:sample(pixel.uv) + t:sample(pixel.uv + 0.1)",
        "t:load(shader.fragCoord.yx)",
        "t:gather(pixel.uv)",
        "t:sample(pixel.uv) + t:previous():sample(pixel.uv)",
        "shader.dpdx(t:sample(pixel.uv))",
    ];
    assert_eq!(reads.map(reading), ["a b"; 6]);
}

#[test]
fn a_pass_whose_result_cannot_be_computed_in_its_reader_stays() {
    let specs = [
        "blend = 'add'",
        "scale = 0.5",
        "format = 'Rgba8UnormSrgb'",
        "format = 'Rgb10a2Unorm'",
        "keep = true",
        "once = true",
        "depth = graph:depthTarget('z')",
        "color = graph:target('t', { persistent = true })",
        "color = graph:target('t', { samples = 4 })",
        "color = { target = graph:target('t'), writeMask = 'rgb' }",
    ];
    assert_eq!(specs.map(|spec| fused(&format!("show(fill('a', {{ {spec} }}))"))), ["a show"; 10]);
    assert_eq!(
        fused("show(pass('a', {}, function(p) shader.when(p.uv.x:lt(0.5), shader.discard) return white() end))"),
        "a show"
    );
}

#[test]
fn a_target_with_another_reader_or_a_capture_stays() {
    assert_eq!(fused("local a = fill('a') copy('b', a, { keep = true }) show(a)"), "a b show");
    assert_eq!(fused("local a = fill('a') copy('culled', a) show(a)"), "a+show");
    let chain = "show(copy('c', copy('b', fill('a'))))";
    assert_eq!(running(&compile_with(chain, &Mode::Fused.options([Capture::new("b")])).plan), "a+b c+show");
}

#[test]
fn a_reader_of_an_earlier_version_is_not_put_off() {
    let body = "local t = fill('base') fill('over', { color = t, blend = 'add' })
        local early = copy('early', t:after('base'))
        pass('show', { color = graph.output }, function(p) return early:sample(p.uv) + t:sample(p.uv) end)";
    assert_eq!(fused(body), "base early over show");
}

#[test]
fn fusion_stays_within_the_binding_limits() {
    let body = "local sum = fill('start')
        for i = 1, 20 do
            local last, own = sum, fill(`half{i}`, { scale = 0.5 })
            sum = pass(`add{i}`, {}, function(p) return last:sample(p.uv) + own:sample(p.uv) end)
        end
        show(sum)";
    let plan = compile(body).plan;
    let fused: Vec<_> = plan.passes.iter().map(|pass| pass.fused.len()).filter(|&count| count > 0).collect();
    assert_eq!(fused, [16, 4]);
}

#[test]
fn a_pass_runs_as_compute_only_if_it_and_its_format_allow_it() {
    let is_compute = |spec: &str, color: &str| {
        let body = format!("pass('p', {{ keep = true, {spec} }}, function(pixel) return {color} end)");
        let plan = compile_with(&body, &Mode::Compute.options([])).plan;
        matches!(plan.passes.last().unwrap().work, Work::Compute(_))
    };
    assert!(is_compute("", "vec4(pixel.uv, shader.fragCoord.xy)"));
    assert!(is_compute("color = graph.output", "white()"));
    assert!(!is_compute("format = 'Rgba8UnormSrgb'", "white()"));
    assert!(is_compute("blend = 'add'", "white()"));
    assert!(!is_compute(
        "color = { target = graph:target('t', { persistent = true }), clear = 0 }, blend = 'add'",
        "white()"
    ));
    // Not every device can load from a half-float texture that it stores to.
    assert!(!is_compute("color = fill('under'), blend = 'add'", "white()"));
    assert!(!is_compute("depth = graph:depthTarget('z')", "white()"));
    assert!(!is_compute("color = graph:import('video', {})", "white()"));
    assert!(!is_compute("", "vec4(shader.dpdx(pixel.uv.x))"));
    assert!(!is_compute("", "graph:image('bricks', './bricks.png'):sample(pixel.uv)"));

    let mut options = Mode::Compute.options([]);
    options.storage_output = false;
    assert!(matches!(
        compile_with("fill('p', { color = graph.output })", &options).plan.passes[0].work,
        Work::Fullscreen
    ));
}

/// The texels of `result` in each mode. The optimised plans must have fewer passes.
fn in_each_mode(gpu: &Gpu, body: &str) -> [Vec<[f64; 4]>; 3] {
    MODES.map(|mode| {
        let mut running = Running::new(gpu, body, &mode.options([Capture::new("result")]));
        assert_eq!(running.plan.passes.iter().all(|pass| pass.fused.is_empty()), matches!(mode, Mode::Plain));
        running.draw([33, 17]);
        running.captured(0).values().collect()
    })
}

#[test]
fn a_lost_target_still_clamps_rounds_and_lacks_its_channels() {
    let Some(gpu) = gpu() else { return };
    let mut failures = Vec::new();
    let stays = |format: &TargetFormat| format.is_depth() || format.is_srgb() || *format == TargetFormat::Rgb10a2Unorm;
    for &format in
        TargetFormat::ALL.iter().filter(|format| !stays(format) && gpu.capabilities().format(**format).render)
    {
        // From far below the least subnormal to past the largest half, of both signs, and across 0 to 1.
        let values = "vec4(shader.exp2(shader.floor(at.x * 1.5) - 28) * (1 + at.y / 16), (at.x - 4) / 32 * 1.125 + at.y / 1024, -at.x * 4099 - at.y, at.y / 16)";
        let body = format!(
            "local t = pass('t', {{ format = '{format}' }}, function() local at = shader.floor(shader.fragCoord.xy) return {}({values}) end)
            pass('result', {{ format = 'Rgba32Float', keep = true }}, function() return vec4(t:load(shader.fragCoord.xy)) end)",
            if format.is_uint() { "shader.uvec4" } else { "vec4" },
        );
        let [plain, optimized @ ..] = in_each_mode(&gpu, &body);
        let pairs = optimized.iter().flat_map(|texels| texels.as_flattened().iter().zip(plain.as_flattened()));
        // Vulkan lets a target round to either neighbouring byte. Lavapipe takes the nearest, as fusion does.
        let is_hardware = gpu.adapter().get_info().device_type != jess::gpu::wgpu::DeviceType::Cpu;
        let step = if is_hardware && format.bytes() == format.channels() { 1.001 / 255.0 } else { 0.0 };
        let is_same = |a: f64, b: f64| a == b || (a - b).abs() <= step + 1e-6 * b.abs();
        let wrong: Vec<_> = pairs.filter(|(a, b)| !is_same(**a, **b)).collect();
        failures.extend(wrong.first().map(|first| format!("{format}: {} values, such as {first:?}", wrong.len())));
    }
    assert_eq!(failures, [""; 0]);
}

#[test]
fn control_flow_functions_and_shared_inputs_survive_fusion() {
    let Some(gpu) = gpu() else { return };
    let body = "local gain = shader.parameter('gain', 2)
        local shape = shader.func('shape', function(x) return shader.floor(x * gain) + shader.fragCoord.x end)
        local small = pass('small', { scale = 0.5 }, function() return vec4(shader.floor(shader.fragCoord.xy), 1, 2) end)
        local table = graph:buffer('table', { element = shader.float, data = { 3, 5 } })
        local function stage(name, input)
            return pass(name, { format = name == 'result' and 'Rgba32Float' or 'rgba16f', keep = name == 'result' }, function(pixel)
                local sum = shader.var(small:load(shader.fragCoord.xy / 2))
                shader.loop(2, function(i)
                    shader.when(shader.fragCoord.y:gt(table:load(i)), function() sum:set(sum + shape(input:load(shader.fragCoord.xy))) end)
                end)
                return shader.mod(sum, 64)
            end)
        end
        local zero = fill('zero', {}, vec4(0))
        local left = stage('left', pass('guarded', {}, function(p) local z = zero:sample(p.uv) return shader.select(z:eq(0), vec4(1), 1 / z) end))
        local right = stage('right', fill('three', {}, vec4(3)))
        stage('result', pass('both', {}, function() local at = shader.fragCoord.xy return left:load(at) + right:load(at) end))";
    assert_eq!(fused(body), "small zero+guarded+left+three+right+both+result");
    let [plain, fused, compute] = in_each_mode(&gpu, body);
    assert!(plain.iter().any(|texel| *texel != plain[0]));
    assert!(plain == fused && plain == compute);
}

#[test]
fn an_srgb_output_is_encoded_in_compute() {
    let Some(gpu) = gpu() else { return };
    for format in [TargetFormat::Bgra8UnormSrgb, TargetFormat::Rgba8UnormSrgb] {
        let body = "pass('ramp', { color = graph.output }, function(p) return vec4(p.uv.x ^ 4, p.uv.y * 2 - 0.5, 0.5, p.uv.x) end)";
        let technique = declare_for(format, body, gpu.capabilities()).unwrap();
        let [drawn, stored] = [Mode::Plain, Mode::Compute].map(|mode| {
            let plan = technique.compile(gpu.capabilities(), &mode.options([])).unwrap().plan;
            assert_eq!(matches!(plan.passes[0].work, Work::Compute(_)), matches!(mode, Mode::Compute));
            Running::of(&gpu, plan, &Scene::default()).draw([67, 9]).to_rgba8()
        });
        assert_eq!(stored[..4], [0, 0, 188, 2]);
        assert!(drawn.iter().zip(&stored).all(|(drawn, stored)| drawn.abs_diff(*stored) <= 1));
    }
}

/// A compute pass `fill` that stores a ramp to the target `t`, which has these options.
fn ramp_by_compute(options: &str) -> String {
    format!(
        "local t = graph:target('t', {{ {options} }})
        graph:compute('fill', {{ over = t, run = function(id)
            local uv = shader.vec2(id.xy) / t:size()
            if id.x % 2 == 0 then t:store(id.xy, vec4(uv.x ^ 8, uv.y * 2 - 0.5, uv.x * 1e5, uv.x)) else t:store(id.xy, vec4(uv, 0.5, 1)) end
        end }})"
    )
}

#[test]
fn a_compute_pass_whose_target_is_only_shown_stores_to_the_output() {
    use TargetFormat::{Bgra8UnormSrgb, Rgba8Unorm, Rgba8UnormSrgb, Rgba16Float, Rgba32Float};
    let Some(gpu) = gpu() else { return };
    for output in [Bgra8UnormSrgb, Rgba8UnormSrgb, Rgba8Unorm, Rgba16Float] {
        for format in [Rgba16Float, Rgba32Float, Rgba8Unorm] {
            let body = ramp_by_compute(&format!("clear = false, format = '{format}'"))
                + " pass('show', { color = graph.output }, function() return t:load(shader.fragCoord.xy) end)";
            let technique = declare_for(output, &body, gpu.capabilities()).unwrap();
            let [shown, stored] = [(Mode::Plain, "fill show"), (Mode::Compute, "show+fill")].map(|(mode, passes)| {
                let plan = technique.compile(gpu.capabilities(), &mode.options([])).unwrap().plan;
                assert_eq!(running(&plan), passes);
                Running::of(&gpu, plan, &Scene::default()).draw([67, 9])
            });
            if output.is_srgb() {
                let [shown, stored] = [shown, stored].map(|picture| picture.to_rgba8());
                assert!(shown.iter().zip(&stored).all(|(a, b)| a.abs_diff(*b) <= 1), "{format} to {output}");
            } else {
                assert!(shown == stored, "{format} to {output}");
            }
        }
    }
}

#[test]
fn the_last_pass_stays_unless_it_only_shows_what_one_compute_pass_stored() {
    let passes = |options: &str, rest: &str| {
        running(&compile_with(&format!("{} {rest}", ramp_by_compute(options)), &Mode::Compute.options([])).plan)
    };
    let last = |color: &str| format!("pass('show', {{ color = graph.output }}, function(p) return {color} end)");
    assert_eq!(passes("clear = false", "show(t)"), "show+fill");
    for color in ["t:sample(p.uv.yx)", "t:sample(p.uv) * 2", "t:previous():sample(p.uv)"] {
        assert_eq!(passes("clear = false", &last(color)), "fill show", "{color}");
    }
    for options in ["", "clear = false, scale = 0.5", "clear = false, size = { 8, 8 }", "persistent = true"] {
        assert_eq!(passes(options, "show(t)"), "fill show", "{options}");
    }
    assert_eq!(passes("clear = false", "show(t) copy('other', t, { keep = true })"), "fill show other");
    assert_eq!(passes("clear = false", "copy('show', t, { color = graph.output, blend = 'add' })"), "fill show");
}

#[test]
fn a_blur_into_the_output_stores_straight_to_it() {
    let body = ramp_by_compute("") + " require('@jess/effects/blur')(graph, t, { into = graph.output })";
    let passes = running(&compile_with(&body, &Mode::Compute.options([])).plan);
    assert_eq!(passes, "fill blur/across blur/enlarge+blur/down");
}

/// The texels of `t` after the pass `last`, as fragments and as compute.
#[track_caller]
fn drawn_and_stored(gpu: &Gpu, body: &str) -> [Vec<[f64; 4]>; 2] {
    [Mode::Plain, Mode::Compute].map(|mode| {
        let mut running = Running::new(gpu, body, &mode.options([Capture::new("t")]));
        let last = running.plan.passes.iter().find(|pass| pass.name == "last").unwrap();
        assert_eq!(last.work.is_compute(), matches!(mode, Mode::Compute), "{body}");
        running.draw([11, 35]);
        running.captured(0).values().collect()
    })
}

#[test]
fn blending_and_write_masks_give_the_same_texels_as_compute() {
    let Some(gpu) = gpu() else { return };
    let equation = |source, destination, operation| {
        format!("blend = {{ source = '{source}', destination = '{destination}', operation = '{operation}' }}")
    };
    let named = ["alpha", "premultiplied", "add", "multiply", "min", "max"].map(|name| format!("blend = '{name}'"));
    let others = [
        equation("source", "oneMinusSource", "subtract"),
        equation("oneMinusDestination", "destinationAlpha", "reverseSubtract"),
        equation("sourceAlphaSaturated", "oneMinusDestinationAlpha", "add"),
        "writeMask = 'ga'".to_owned(),
        "writeMask = 'rb', blend = 'alpha', clear = { 0.5, 0.25, 1, 0.75 }".to_owned(),
    ];
    let halves = named.iter().chain(&others).map(|joining| (TargetFormat::Rgba16Float, joining, 0.004));
    let narrow = [TargetFormat::Rgba8Unorm, TargetFormat::R16Float].map(|format| (format, &named[0], 0.008));
    for (format, joining, step) in halves.chain(narrow).filter(|it| gpu.capabilities().format(it.0).load_and_store) {
        let body = format!(
            "local t = graph:target('t', {{ format = '{format}' }})
            pass('under', {{ color = t }}, function(p) return vec4(p.uv, 1.5 - p.uv.y, p.uv.x) end)
            pass('last', {{ keep = true, color = {{ target = t, {joining} }} }}, function(p) return vec4(p.uv.yx * 2 - 0.5, 0.3, p.uv.y) end)"
        );
        let [drawn, stored] = drawn_and_stored(&gpu, &body);
        let wrong = drawn.as_flattened().iter().zip(stored.as_flattened()).find(|(a, b)| (*a - *b).abs() > step);
        assert_eq!(wrong, None, "{format}, {joining}");
    }
}

#[test]
fn a_depth_test_spares_the_same_texels_as_compute() {
    let Some(gpu) = gpu() else { return };
    let tests = [("greater", [0.25, 1.0]), ("equal", [1.0, 0.25]), ("less", [0.5, 0.5])];
    for ((compare, [top, bottom]), start) in tests.into_iter().zip(["clear = 0.25", "clear = 0.25", "load = 'load'"]) {
        let body = format!(
            "local t, z = graph:target('t'), graph:depthTarget('z')
            fill('under', {{ color = t, keep = true }}, vec4(0.5))
            pass('depth', {{ color = {{}}, depth = z, depthCompare = 'always' }}, function(p) shader.writeDepth(shader.select(p.uv.y:lt(0.5), 1, 0.5)) end)
            local spec = {{ keep = true, color = {{ target = t, {start} }}, depth = z, depthMode = 'test', depthCompare = '{compare}' }}
            pass('last', spec, function() return vec4(1, z:load(shader.fragCoord.xy), 0, 1) end)"
        );
        let [drawn, stored] = drawn_and_stored(&gpu, &body);
        assert_eq!((drawn[0][0], drawn[drawn.len() - 1][0]), (top, bottom), "{compare}");
        assert_eq!(drawn, stored, "{compare}");
    }
}

#[test]
fn infinity_nan_and_the_largest_floats_survive_fusion_as_they_do_a_half_float_target() {
    let Some(gpu) = gpu() else { return };
    let body = "local bits = graph:buffer('bits', { element = shader.uint, data = { 0x7f800000, 0xff800000, 0x7fc00000, 0x7f7fffff, 0xff7fffff, 0x477fffff } })
        local t = pass('t', {}, function() return vec4(shader.bitcast(shader.float, bits:load(shader.uint(shader.fragCoord.x) % 6))) end)
        pass('result', { format = 'Rgba32Float', keep = true }, function() return t:load(shader.fragCoord.xy) end)";
    for texels in &in_each_mode(&gpu, body)[1..] {
        let reds: Vec<_> = texels[..6].iter().map(|texel| texel[0].to_string()).collect();
        assert_eq!(reds, ["inf", "-inf", "NaN", "65504", "-65504", "65504"]);
    }
}

#[test]
fn only_a_store_that_may_miss_its_target_is_tested_for_range() {
    let is_tested = |over: &str, statement: &str| {
        let body = format!(
            "local t = graph:target('t') graph:compute('c', {{ over = {over}, run = function(id) {statement} end }}) show(t)"
        );
        compile(&body).plan.passes[0].shader.module.source.contains("textureDimensions")
    };
    assert!(!is_tested("t", "t:store(id.xy, white())"));
    assert!(is_tested("t", "t:store(id.yx, white())"));
    assert!(is_tested("t", "shader.barrier() t:store(id.xy, white())"));
    assert!(is_tested("{ 64, 64 }", "t:store(id.xy, white())"));
    assert!(is_tested("graph:target('larger', { scale = 2 })", "t:store(id.xy, white())"));
}

#[test]
fn a_target_is_cleared_ahead_of_a_store_unless_it_says_not_to() {
    let clears = |spec: &str| {
        let body = format!(
            "local t = graph:target('t', {{ {spec} }}) graph:compute('c', {{ over = t, run = function(id) t:store(id.xy, white()) end }}) show(t)"
        );
        compile(&body).plan.passes[0].before.len()
    };
    assert_eq!(["", "clear = false"].map(clears), [1, 0]);
    let errors =
        try_compile("graph:depthTarget('z', { clear = false })", &Capabilities::default(), &Default::default());
    assert!(errors.err().unwrap().to_string().contains("cannot have clear = false"));
}

#[test]
fn an_srgb_output_is_encoded_in_place_wherever_its_texture_allows_it() {
    use jess::gpu::wgpu::{self, TextureFormat, TextureUsages};
    let Some(gpu) = gpu() else { return };
    let body = "fill('grey', { color = graph.output }, vec4(0.5, 0, shader.time, 1))";
    let technique = declare_for(TargetFormat::Rgba8UnormSrgb, body, gpu.capabilities()).unwrap();
    let plan = technique.compile(gpu.capabilities(), &Mode::Compute.options([])).unwrap().plan;
    let encoded = plan.resources.iter().position(|resource| resource.name == "output:encoded").unwrap();
    let mut renderer = Running::of(&gpu, plan, &Scene::default()).renderer;
    let texture = |format, usage| {
        gpu.device().create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: 4, height: 4, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: usage | TextureUsages::COPY_SRC,
            view_formats: &[],
        })
    };
    let storable = texture(TextureFormat::Rgba8Unorm, TextureUsages::STORAGE_BINDING | TextureUsages::COPY_DST);
    let copied = texture(TextureFormat::Rgba8UnormSrgb, TextureUsages::COPY_DST);
    let drawn = texture(TextureFormat::Rgba8UnormSrgb, TextureUsages::RENDER_ATTACHMENT);
    let outputs = [(None, true), (Some(&storable), true), (Some(&copied), false), (None, true), (Some(&drawn), false)];
    for (turn, (output, is_in_place)) in outputs.into_iter().enumerate() {
        let mut frame = Frame::new([4, 4]);
        (frame.output, frame.time) = (output, (turn % 2) as f32);
        renderer.render(&frame).unwrap();
        assert_eq!(renderer.texture(0) == renderer.texture(encoded), is_in_place, "{turn}");
        let own = renderer.read_output().unwrap();
        assert_eq!(own.format, TargetFormat::Rgba8UnormSrgb);
        let pixels = output.map_or(own, |output| gpu.read_texture(output, Default::default()).unwrap());
        assert_eq!(pixels.bytes[..4], [188, 0, 255 * (turn % 2) as u8, 255], "{turn}");
    }
}

#[test]
fn a_mesh_pass_with_nothing_to_draw_runs_only_if_it_clears() {
    let Some(gpu) = gpu() else { return };
    let body = "local function mesh(name) graph:mesh(name, { draw = 'selected', color = graph.output, vertex = gltf.vertex, fragment = white }) end
        mesh('clears') mesh('continues')";
    let mut scene = jess::scene::Model::builtin().scene().clone();
    let mut running = Running::over(&gpu, body, &CompileOptions::default(), &scene);
    running.renderer.set_timing(true);
    for is_selected in [false, true, false] {
        scene.objects.iter_mut().for_each(|object| object.selected = is_selected);
        running.renderer.set_scene(&scene).unwrap();
        running.renderer.render(&Frame::new([16, 16])).unwrap();
        let ran: Vec<_> = running.renderer.wait_for_timings().unwrap().passes.iter().map(|pass| pass.ran).collect();
        assert_eq!(ran, [true, is_selected]);
        assert_eq!(running.renderer.read_output().unwrap().values().any(|texel| texel[0] == 1.0), is_selected);
    }
}

#[test]
fn a_fused_pass_loads_the_texels_that_lie_under_its_own() {
    let samples = |spec: &str, uv: &str| {
        let body = format!(
            "local t = fill('t', {{ keep = true, {spec} }}) show(pass('a', {{}}, function(p) return t:sample({uv}) end))"
        );
        let plan = compile(&body).plan;
        assert_eq!(running(&plan), "t a+show");
        plan.passes[1].shader.module.source.contains("textureSample")
    };
    assert!(!samples("", "p.uv"));
    assert!(samples("", "p.uv.yx"));
    assert!(samples("scale = 0.5", "p.uv"));
}

#[test]
fn a_clear_by_compute_leaves_the_same_texels_in_every_frame() {
    let Some(gpu) = gpu() else { return };
    let cases = [
        ("format = 'Rgba16Float'", "t", "{ 0.25, -2, 60000, 0.5 }", "", 1),
        ("format = 'Rgba8Unorm', layers = 2", "t:layer(1)", "{ 0.2, -2, 3, 0.4 }", "", 1),
        ("format = 'Rg16Float', mips = 2", "t:mip(1)", "{ 0.25, 3, 0, 1 }", "", 1),
        ("format = 'R32Uint'", "t", "4000000000", "", 1),
        ("format = 'Rgba8UnormSrgb'", "t", "{ 1, 0, 1, 1 }", "", 0),
        ("format = 'Rgba16Float'", "t", "{ 0.25, -2, 7, 0.5 }", "once = true,", 0),
    ];
    for (description, view, clear, more, splits) in cases {
        let drawn = if description.contains("Uint") { "shader.uvec4(1)" } else { "white()" };
        // Discarding keeps the pass on the raster hardware, and leaves half of the target as it was cleared.
        let body = format!(
            "local t = graph:target('t', {{ {description} }})
            pass('half', {{ {more} color = {{ target = {view}, clear = {clear} }} }}, function(p)
                shader.when(p.uv.y:lt(0.5), function() shader.discard() end)
                return {drawn}
            end)
            pass('show', {{ color = graph:target('seen', {{ format = 'Rgba32Float' }}), keep = true }}, function(p)
                return vec4({view}:load(p.uv * {view}:size()))
            end)"
        );
        let [plain, split] = [(Mode::Plain, 0), (Mode::Compute, splits)].map(|(mode, splits)| {
            let mut running = Running::new(&gpu, &body, &mode.options([Capture::new("seen")]));
            let clears = running.plan.passes.iter().filter(|pass| pass.name.starts_with("half:clear("));
            assert_eq!(clears.count(), splits, "{body}");
            running.draw([11, 36]);
            running.draw([11, 36]);
            running.captured(0).values().collect::<Vec<_>>()
        });
        assert_ne!(plain.first(), plain.last(), "{body}");
        assert_eq!(plain, split, "{body}");
    }
}
