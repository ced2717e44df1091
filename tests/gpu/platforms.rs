//! The workarounds for Metal and DX12, on whichever adapter the tests have.

use std::borrow::Cow;

use jess::gpu::wgpu::util::DeviceExt;
use jess::gpu::{Platform, amended_for, wgpu};
use jess::shader::wgsl::{BindingKind, WgslModule};
use jess::source::{Code, Diagnostics};
use naga::{Expression, Statement, TypeInner};

use super::rig::{Rig, assert_near, ok};

pub const FXC: Platform = Platform::Dx12 { may_use_fxc: true };

const SHOW: &str =
    r#"graph:fullscreen("show", { color = graph.output, fragment = function() return shader.vec4(1) end })"#;

fn imitating(platform: Platform) -> Option<Rig> {
    Some(Rig::on(super::device::gpu()?.imitating(platform)))
}

/// The same on a device that no other test submits to.
fn imitating_alone(platform: Platform) -> Option<Rig> {
    Some(Rig::on(Rig::limited(wgpu::Features::TIMESTAMP_QUERY, wgpu::Limits::default())?.gpu.imitating(platform)))
}

/// How many times `work` submits to the queue. wgpu counts each callback that waits for the GPU as one more.
fn submissions(rig: &mut Rig, work: impl FnOnce(&mut Rig)) -> u64 {
    let next = |rig: &Rig| {
        let index = format!("{:?}", rig.gpu.queue().submit([]));
        index.trim_matches(|letter: char| !letter.is_ascii_digit()).parse::<u64>().unwrap()
    };
    let before = next(rig);
    work(rig);
    next(rig) - before - 1
}

/// Records into an encoder of the test's own, as an embedding program does, and submits nothing.
fn record(rig: &mut Rig) -> Result<(), Diagnostics> {
    let mut encoder = rig.gpu.device().create_command_encoder(&Default::default());
    rig.with_frame(|renderer, frame| renderer.record(&mut encoder, &frame))
}

fn each_statement(module: &mut naga::Module, visit: &mut dyn FnMut(&naga::Function, &mut Statement)) {
    fn walk(block: &mut naga::Block, visit: &mut dyn FnMut(&mut Statement)) {
        for statement in block.iter_mut() {
            visit(statement);
            match statement {
                Statement::Block(inner) => walk(inner, visit),
                Statement::If { accept: first, reject: second, .. }
                | Statement::Loop { body: first, continuing: second, .. } => {
                    [first, second].into_iter().for_each(|inner| walk(inner, visit))
                }
                Statement::Switch { cases, .. } => cases.iter_mut().for_each(|case| walk(&mut case.body, visit)),
                _ => {}
            }
        }
    }
    let functions = module.functions.iter_mut().map(|(_, function)| function);
    for function in functions.chain(module.entry_points.iter_mut().map(|entry| &mut entry.function)) {
        let mut body = std::mem::take(&mut function.body);
        walk(&mut body, &mut |statement| visit(function, statement));
        function.body = body;
    }
}

/// How many stores go into a vector or matrix at a run-time index. Those to a buffer do not count, since HLSL gets
/// them as an offset in bytes.
pub fn stores_that_fxc_refuses(module: &naga::Module) -> usize {
    let mut count = 0;
    each_statement(&mut module.clone(), &mut |function, statement| {
        let Statement::Store { mut pointer, .. } = *statement else { return };
        let context = naga::proc::ResolveContext::with_locals(module, &function.local_variables, &function.arguments);
        let mut types = naga::front::Typifier::new();
        while let step @ (Expression::Access { base, .. } | Expression::AccessIndex { base, .. }) =
            &function.expressions[pointer]
        {
            pointer = *base;
            if matches!(step, Expression::Access { .. }) {
                types.grow(pointer, &function.expressions, &context).unwrap();
                let ty = types.get(pointer, &module.types);
                let is_buffer = matches!(ty.pointer_space(), Some(naga::AddressSpace::Storage { .. }));
                let indexed = ty.pointer_base_type().unwrap();
                count +=
                    usize::from(!is_buffer && !matches!(indexed.inner_with(&module.types), TypeInner::Array { .. }));
            }
        }
    });
    count
}

#[test]
fn fxc_gets_no_store_into_a_vector_or_matrix_at_a_run_time_index() {
    let Some(mut rig) = imitating(FXC) else { return };
    rig.capture(&["result"]).load(&format!(
        r#"local marked = shader.func("marked", function(index)
            local v = shader.var(shader.vec4(0))
            v[index] = 1
            return v:get()
        end)
        graph:fullscreen("result", {{ size = {{ 5, 1 }}, fragment = function()
            local x = shader.int(shader.fragCoord.x)
            local m, sum = shader.var(shader.mat2(1, 2, 3, 4)), shader.var(marked(x))
            shader.when(x:lt(2), function() m[shader.uint(x)] = shader.vec2(0) end)
            shader.loop(x, function(i) sum[i] = sum[i] + 10 end)
            return sum + shader.vec4(m[0], m[1]) * 100
        end }}) {SHOW}"#
    ));
    let expected =
        [[1, 0, 300, 400], [110, 201, 0, 0], [110, 210, 301, 400], [110, 210, 310, 401], [110, 210, 310, 411]];
    assert_eq!(Vec::from_iter(rig.draw().captured(0).values()), expected.map(|pixel| pixel.map(f64::from)));

    let text = &rig.renderer.plan().unwrap().passes[0].shader.module.source;
    let refused = |platform| stores_that_fxc_refuses(&amended_for(platform, text).unwrap());
    assert_eq!([Platform::Plain, FXC].map(refused), [3, 0]);
}

/// A technique whose one thread runs `code` on a target `t`, and keeps the Vec4 that it returns in the buffer `loaded`.
fn one_thread(target: &str, code: &str) -> String {
    format!(
        r#"local t = graph:target("t", {{ {target} }})
        local loaded = graph:buffer("loaded", {{ element = shader.vec4, count = 1 }})
        graph:compute("thread", {{ over = {{ 1 }}, workgroup = {{ 1 }}, run = function(id)
            loaded:store(0, shader.vec4((function() {code} end)()))
        end }})
        graph:fullscreen("result", {{ format = "Rgba32Float", fragment = function() return loaded:load(0) end }}) {SHOW}"#
    )
}

/// Runs the module of [`one_thread`] as Metal may, with no store reaching the texture in time for a load.
fn loaded_with_late_stores(rig: &Rig, platform: Platform, module: &WgslModule, texture: &wgpu::Texture) -> [f64; 4] {
    let (device, mut amended) = (rig.gpu.device(), amended_for(platform, &module.source).unwrap());
    each_statement(&mut amended, &mut |_, statement| {
        if matches!(statement, Statement::ImageStore { .. }) {
            *statement = Statement::Block(naga::Block::new());
        }
    });
    let source = wgpu::ShaderSource::Naga(Cow::Owned(amended));
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let [thread_count, loaded] = [wgpu::BufferUsages::UNIFORM, wgpu::BufferUsages::STORAGE].map(|usage| {
        let (contents, usage) = (bytemuck::cast_slice(&[1u32; 4]), usage | wgpu::BufferUsages::COPY_SRC);
        device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
    });
    let (view, mut encoder) =
        (texture.create_view(&Default::default()), device.create_command_encoder(&Default::default()));
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    for bindings in module.bindings.chunk_by(|a, b| a.group == b.group) {
        let entries = Vec::from_iter(bindings.iter().map(|binding| wgpu::BindGroupEntry {
            binding: binding.binding,
            resource: match binding.kind {
                BindingKind::Uniforms(_) => thread_count.as_entire_binding(),
                BindingKind::Buffer { .. } => loaded.as_entire_binding(),
                _ => wgpu::BindingResource::TextureView(&view),
            },
        }));
        let group = bindings[0].group.number();
        let descriptor = wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(group),
            entries: &entries,
        };
        pass.set_bind_group(group, &device.create_bind_group(&descriptor), &[]);
    }
    pass.dispatch_workgroups(1, 1, 1);
    drop(pass);
    rig.gpu.queue().submit([encoder.finish()]);
    bytemuck::pod_read_unaligned::<[f32; 4]>(&rig.gpu.read_buffer(&loaded, ..).unwrap()).map(f64::from)
}

#[test]
fn on_metal_a_load_sees_its_threads_stores_however_late_they_land() {
    let cases = [
        ("size = { 4, 4 }", "t:store(id.xy, 6) t:store(id.xy, t:load(id.xy).r + 1) return t:load(id.xy)", 7.0),
        ("size = { 4, 4 }", "t:store(id.xy, 6) t:store(id.xy + 1, 9) return t:load(id.xy) + t:load(id.xy + 2).r", 6.0),
        (
            "size = { 4, 4 }",
            "shader.loop(40, function() t:store(id.xy, t:load(id.xy).r + 1) end) return t:load(id.xy)",
            40.0,
        ),
        (
            "size = { 4, 4 }",
            "local add = shader.func('add', function(at, n) t:store(at, t:load(at).r + n) end) add(id.xy, 2) add(id.xy + 1, 5) add(id.xy, 3) return t:load(id.xy)",
            5.0,
        ),
        (
            "size = { 4, 4 }, layers = 2",
            "t:store(id.xy, 3, { layer = id.z + 1 }) t:store(id.xy, 4, { layer = 0 }) return t:load(id.xy, { layer = 1 })",
            3.0,
        ),
        ("size = { 4, 4, 4 }", "t:store(id + 1, 8) t:store(id, 2) return t:load(shader.vec3(1))", 8.0),
    ];
    for (shape, code, expected) in cases {
        let Some(mut rig) = imitating(Platform::Metal) else { return };
        rig.capture(&["result"]).load(&one_thread(&format!("format = 'R32Float', {shape}"), code));
        let plan = rig.renderer.plan().unwrap().clone();
        // No frame has been drawn, so the texture holds zeros.
        let texture = rig.renderer.texture(plan.resources.iter().position(|it| it.name == "t").unwrap()).unwrap();
        let late = |platform| loaded_with_late_stores(&rig, platform, &plan.passes[0].shader.module, texture)[0];
        assert_eq!([Platform::Plain, Platform::Metal].map(late), [0.0, expected], "{code}");
        assert_eq!(rig.draw().value(), [expected, 0.0, 0.0, 1.0], "{code}");
    }
}

#[test]
fn a_remembered_store_is_rounded_as_its_format_rounds() {
    let formats =
        ["R8Unorm", "Rgba8Unorm", "R16Float", "Rgba16Float", "R32Float", "Rgba32Float", "R32Uint", "Rgba32Uint"];
    for format in formats {
        let (Some(plain), Some(metal)) = (imitating(Platform::Plain), imitating(Platform::Metal)) else { return };
        let mut supports = plain.gpu.capabilities().formats.iter();
        if !supports.any(|(known, support)| known.to_string() == format && support.load_and_store) {
            continue;
        }
        // Half floats round these down, whether the device takes the nearest or truncates.
        let value = if format.ends_with("Uint") { "uvec4(7, 8, 9, 10)" } else { "vec4(0.2501, -1, 2.0005, 0.7501)" };
        let code = format!("t:store(id.xy, shader.{value}) return t:load(id.xy)");
        let body = one_thread(&format!("format = '{format}', size = {{ 1, 1 }}"), &code);
        let [plain, metal] = [plain, metal].map(|mut rig| rig.capture(&["result"]).load(&body).draw().value());
        assert_near(metal, plain, 1e-6);
    }
}

#[test]
fn after_a_barrier_a_thread_sees_what_another_stored_over_its_own() {
    let Some(mut rig) = imitating(Platform::Metal) else { return };
    rig.capture(&["t"]).load(&format!(
        r#"local t = graph:target("t", {{ format = "R32Float", size = {{ 2, 1 }} }})
        graph:compute("swap", {{ over = t, workgroup = {{ 2 }}, run = function(id)
            t:store(id.xy, 1)
            shader.barrier()
            t:store(shader.uvec2(1 - id.x, 0), 5)
            shader.barrier()
            t:store(id.xy, t:load(id.xy).r + 1)
        end }}) {SHOW}"#
    ));
    assert_eq!(rig.draw().value()[0], 6.0);
}

#[test]
fn a_warning_says_when_a_thread_may_store_more_than_it_remembers() {
    let stores = |count| format!("for x = 1, {count} do t:store(id.xy + x, x) end");
    let in_a_loop = "shader.loop(3, function(x) t:store(id.xy + shader.uint(x), 1) end)";
    let cases = [
        (Platform::Metal, format!("{} return t:load(id.xy)", stores(16)), 0),
        (Platform::Metal, format!("{} return t:load(id.xy)", stores(17)), 1),
        (Platform::Metal, format!("{in_a_loop} return t:load(id.xy)"), 1),
        (Platform::Metal, format!("local first = t:load(id.xy) {in_a_loop} return first"), 0),
        (Platform::Metal, format!("{in_a_loop} shader.barrier() return t:load(id.xy)"), 0),
        (Platform::Plain, format!("{in_a_loop} return t:load(id.xy)"), 0),
    ];
    for (platform, code, expected) in cases {
        let Some(mut rig) = imitating(platform) else { return };
        let prepared = rig.capture(&["result"]).prepare(&one_thread("format = 'R32Float'", &code));
        let mut warnings = prepared.warnings().iter();
        assert_eq!(warnings.len(), expected, "{code}");
        assert!(
            warnings.all(|it| it.message.contains("\"thread\" is sure to see only the last 16") && it.origin.is_some())
        );
    }
}

/// Each slice is cleared by a pass of its own.
fn deep_volume(options: &str) -> String {
    format!(
        r#"local t = graph:target("t", {{ size = {{ 4, 4, 2048 }}, clear = 1, {options} }})
        graph:compute("mark", {{ over = {{ 1, 1, 1 }}, run = function(id) t:store(id, shader.vec4(0)) end }})
        graph:fullscreen("result", {{ fragment = function()
            local function slice(z) return t:load(shader.ivec3(0, 0, z)).r end
            return shader.vec4(slice(0), slice(1), slice(1024), slice(2047))
        end }}) {SHOW}"#
    )
}

#[test]
fn on_metal_thousands_of_clears_are_submitted_in_parts() {
    let counts = [Platform::Plain, Platform::Metal].map(|platform| {
        let mut rig = imitating_alone(platform)?;
        let at_the_start =
            submissions(&mut rig, |rig| _ = rig.capture(&["result"]).load(&deep_volume("persistent = true")));
        assert_eq!(rig.draw().value(), [0.0, 1.0, 1.0, 1.0]);
        let in_a_frame = submissions(rig.load(&deep_volume("")), |rig| _ = rig.draw());
        assert_eq!(rig.value(), [0.0, 1.0, 1.0, 1.0]);
        Some([at_the_start, in_a_frame])
    });
    if let [Some(plain), Some(metal)] = counts {
        assert_eq!([plain, metal], [[1, 1], [2, 3]]);
    }
}

#[test]
fn on_metal_a_frame_that_overfills_the_callers_encoder_is_refused() {
    let Some(mut rig) = imitating_alone(Platform::Metal) else { return };
    rig.capture(&["result"]).load(&deep_volume(""));
    let refuse = |rig: &mut Rig| {
        let error = &record(rig).unwrap_err()[0];
        assert!(error.code == Code::DeviceLimit && error.to_string().starts_with("test.jsl:2:"), "{error}");
    };
    assert_eq!(submissions(&mut rig, refuse), 0);
    assert_eq!(rig.draw().value(), [0.0, 1.0, 1.0, 1.0], "the renderer's own encoder takes it");
}

#[test]
fn on_metal_dispatches_count_as_one_pass_unless_they_are_timed() {
    let Some(mut rig) = imitating_alone(Platform::Metal) else { return };
    rig.capture(&["result"]).load(&format!(
        r#"local total = graph:buffer("total", {{ element = shader.uint, count = 1 }})
        for step = 1, 1030 do graph:compute(`add {{step}}`, {{ over = {{ 1 }}, run = function() total:atomicAdd(0, 1) end }}) end
        graph:fullscreen("result", {{ fragment = function() return shader.vec4(shader.float(total:load(0))) end }}) {SHOW}"#
    ));
    ok(record(&mut rig));
    rig.renderer.set_timing(true);
    assert_eq!((submissions(&mut rig, |rig| _ = rig.draw()), rig.value()[0]), (3, 1030.0), "two parts and a callback");
}

#[test]
fn on_metal_timestamps_are_resolved_only_once_their_frame_is_done() {
    // Waiting submits the resolve, with a callback for its buffer.
    for (platform, resolves) in [(Platform::Plain, 0), (Platform::Metal, 2)] {
        let Some(mut rig) = imitating_alone(platform) else { return };
        if !rig.gpu.capabilities().features.contains("timestamp-query") {
            return;
        }
        rig.load(SHOW).renderer.set_timing(true);
        let wait = |rig: &mut Rig| {
            let timings = rig.renderer.wait_for_timings().unwrap();
            assert!(timings.gpu_ms > Some(0.0) && timings.passes[0].gpu_ms == timings.gpu_ms, "{timings:?}");
        };
        assert_eq!(submissions(rig.draw(), wait), resolves);

        // A viewer never waits for its timings. They still come, through a few buffers.
        let first = rig.renderer.timings().cloned();
        let mut run = |frames| {
            (0..frames).for_each(|_| rig.draw().gpu.wait().unwrap());
            rig.gpu.counters().buffers_created
        };
        assert_eq!(run(3), run(20));
        assert!(rig.renderer.timings().is_some_and(|latest| latest.gpu_ms.is_some() && Some(latest) != first.as_ref()));
    }
}

#[test]
fn buffers_that_share_one_table_are_counted_together() {
    let limits = wgpu::Limits { max_buffers_and_acceleration_structures_per_shader_stage: 10, ..Default::default() };
    let Some(rig) = Rig::limited(wgpu::Features::empty(), limits) else { return };
    assert_eq!(rig.gpu.capabilities().storage_buffers, 7, "a stage may need three for its uniforms");
    let prepare = |buffers: u32| {
        let plan = rig.compile(&format!(
            r#"local lifts = {{}}
            for index = 1, {buffers} do lifts[index] = graph:buffer(`lift {{index}}`, {{ element = shader.float, data = {{ index }} }}) end
            graph:mesh("lifted", {{ color = graph.output, fragment = function() return shader.vec4(1) end, vertex = function(vertex)
                local position = shader.model * shader.vec4(vertex.position + vertex.normal, shader.time) + vertex.color
                for _, lift in lifts do position += lift:load(0) end
                return position
            end }})"#
        ));
        rig.gpu.prepare(plan, &[], &rig.scene)
    };
    // The shader for masked materials has six inputs, two uniform blocks and the objects.
    ok(prepare(1));
    let error = &prepare(2).unwrap_err()[0];
    assert!(
        error.message.contains("\"lifted\" needs 11 buffers in its vertex stage") && error.origin.is_some(),
        "{error}"
    );
}
