//! What declarations resolve to: reads, order, load ops and the seams that extensions use.

use jess::render::{ClearValue, LoadOp, Residency, StoreOp};
use jess::shader::Filter;

use super::*;
use jess::plan::{Input, Plan, Transfer};

fn plain(body: &str) -> Compiled {
    compile_with(body, &Mode::Plain.options([]))
}

/// Each surviving pass as declared, with what it reads: `a b(a)`.
fn reads(body: &str) -> String {
    let compiled = compile(body).graph;
    let graph = compiled.graph();
    let describe = |&pass: &jess::render::PassId| {
        let reads: Vec<_> = graph[pass].reads.iter().map(|read| &*graph[read.resource].name).collect();
        if reads.is_empty() { graph[pass].name.clone() } else { format!("{}({})", graph[pass].name, reads.join(",")) }
    };
    compiled.order().iter().map(describe).collect::<Vec<_>>().join(" ")
}

#[test]
fn only_what_a_program_reaches_is_read() {
    let body = "local used, sized, dead = fill('used'), fill('sized'), fill('dead')
        pass('show', { color = graph.output }, function(pixel)
            local _ = dead:sample(pixel.uv)
            return used:sample(pixel.uv / sized:size() / graph.output:size())
        end)";
    assert_eq!(reads(body), "used show(used)");
    assert_eq!(plain(body).plan.resources.len(), 2);
}

#[test]
fn pass_inputs_name_targets() {
    let body = "graph:mesh('opaque', { color = graph:target('sceneColor'), depth = graph:depthTarget('depth'), vertex = gltf.vertex, fragment = white })
        copy('fog', shader.sceneDepth)
        pass('show', { color = graph.output }, function(pixel) return shader.sceneColor:sample(pixel.uv) * shader.previousPass:sample(pixel.uv) end)";
    assert_eq!(reads(body), "opaque fog(depth) show(sceneColor,fog)");
}

#[test]
fn first_writers_clear_later_ones_load_and_a_full_cover_replaces() {
    let body = "local t = graph:target('t', { clear = { 1, 0, 0, 1 } })
        fill('first', { color = t, blend = 'add' })
        pass('discards', { color = t }, function(pixel) shader.when(pixel.uv.x:lt(0.5), shader.discard) return white() end)
        fill('masked', { color = { target = t, writeMask = 'r' } })
        fill('tested', { color = t, depth = graph:depthTarget('z') })
        fill('lasting', { color = graph:target('sum', { persistent = true }), blend = 'add', keep = true })
        show(t)";
    let plan = plain(body).plan;
    let loads: Vec<_> = plan.passes.iter().map(|pass| pass.colors[0].load.unwrap()).collect();
    let (red, load) = (LoadOp::Clear(ClearValue::Color([1.0, 0.0, 0.0, 1.0])), LoadOp::Load);
    assert_eq!(loads, [red, load, load, load, load, LoadOp::DontCare]);
    let depth = |plan: &Plan| plan.passes[3].depth.and_then(|depth| Some((depth.load?, depth.store)));
    assert_eq!(depth(&plan), Some((LoadOp::Clear(ClearValue::Depth(1.0)), StoreOp::Store)));
    assert_eq!(depth(&compile(body).plan).unwrap().1, StoreOp::Discard);
}

#[test]
fn before_registers_just_ahead_even_of_a_later_pass() {
    let body =
        "local function layer(name, before) fill(name, { color = graph.output, blend = 'add', before = before }) end
        layer('b', 'd') layer('e') layer('d', 'e') layer('c', 'd') layer('a', 'b')";
    assert_eq!(reads(body), "a b c d e");
}

#[test]
fn a_swapped_program_keeps_what_was_bound_and_need_not_use_it() {
    let body = |swap: &str| {
        format!(
            "local a, b = shader.texture('a'), shader.texture('b')
            local function swap() graph:setProgram('p', shader.program({{ fragment = function(pixel) return b:sample(pixel.uv) end }})) end
            {}
            pass('p', {{ color = graph.output, bind = {{ a = fill('one'), b = fill('two') }} }}, function(pixel)
                return a:sample(pixel.uv) + b:sample(pixel.uv)
            end)
            {}",
            if swap == "early" { "swap()" } else { "" },
            if swap == "late" { "swap()" } else { "" },
        )
    };
    assert_eq!(reads(&body("never")), "one two p(one,two)");
    assert_eq!([reads(&body("early")), reads(&body("late"))], ["two p(two)", "two p(two)"]);
}

#[test]
fn a_bound_parameter_is_no_longer_one() {
    let body = "local gain, steps = shader.parameter('gain', 1), shader.parameter('steps', shader.int(1))
        local bind = { gain = shader.parameter('exposure', 2) * 2, steps = 3 }
        pass('p', { color = graph.output, bind = bind }, function() return vec4(gain * shader.float(steps)) end)";
    let plan = compile(body).plan;
    assert_eq!(plan.parameters.iter().map(|parameter| &*parameter.name).collect::<Vec<_>>(), ["exposure"]);
}

#[test]
fn intercepts_reach_every_plain_reader_and_stack() {
    let body = "local scene = fill('scene')
        local mask = copy('mask', scene)
        local old = copy('old', scene:after('scene'))
        graph:intercept('scene', function(t) return pass('one', {}, function(p) return t:sample(p.uv) * mask:sample(p.uv) end) end)
        graph:intercept('scene', function(t) return copy('two', t) end)
        pass('show', { color = graph.output }, function(p) return scene:sample(p.uv) + old:sample(p.uv) + scene:previous():sample(p.uv) end)";
    assert_eq!(reads(body), "scene mask(scene) old(scene) one(scene,mask) two(one) show(scene:previous(),old,two)");
}

#[test]
fn an_intercept_of_the_output_is_presented_with_no_extra_pass() {
    let body = |spec: &str| {
        format!(
            "graph:intercept('output', function(t) return pass('flip', {spec}, function(p) return t:sample(1 - p.uv) end) end)
            fill('sky', {{ color = graph.output }})"
        )
    };
    assert_eq!(reads(&body("{}")), "sky flip(output:drawn) output:present(flip)");
    for spec in ["{ blend = 'add' }", "{ format = 'rgba8' }"] {
        assert_eq!(running(&compile(&body(spec)).plan), "sky flip");
    }
    assert_eq!(running(&compile(&body("{ scale = 0.5 }")).plan), "sky flip output:present");
}

#[test]
fn culled_passes_are_warnings_and_an_intercept_gets_one_for_all_it_displaces() {
    let compiled =
        compile("show(fill('sky')) fill('spare')\ngraph:intercept('output', function() return fill('flat') end)");
    let warnings: Vec<_> = compiled.warnings.iter().map(|warning| (warning.is_error(), &*warning.message)).collect();
    let displaced = r#"passes "sky", "show" are culled: nothing uses "output" once it is intercepted"#;
    assert_eq!(warnings, [(false, displaced), (false, r#"pass "spare" is culled: nothing uses what it writes"#)]);
    assert!(compiled.module("spare").is_some_and(|module| module.stages.fragment));
}

#[test]
fn once_and_constant_data_make_memory_persistent() {
    let body = "local table = graph:buffer('table', { element = shader.float, data = { 1, 2 } })
        show(pass('lookUp', { once = true }, function() return vec4(table:load(1)) end))";
    let plan = compile(body).plan;
    let residencies: Vec<_> = plan.resources.iter().map(|resource| resource.residency).collect();
    assert_eq!(residencies, [Residency::Imported, Residency::Persistent, Residency::Persistent]);
}

#[test]
fn only_the_first_store_starts_afresh() {
    let body = "local b, t = graph:buffer('b', { element = shader.uint, count = 1 }), graph:target('t')
        for _, name in { 'first', 'second' } do
            graph:compute(name, { over = t, run = function(id) t:store(id.xy, vec4(shader.float(b:atomicAdd(0, 1)))) end })
        end
        show(t)";
    let plan = compile(body).plan;
    assert!(matches!(
        plan.passes[0].before[..],
        [Transfer::Fill { .. }, Transfer::Clear { .. }] | [Transfer::Clear { .. }, Transfer::Fill { .. }]
    ));
    assert_eq!(plan.passes[1].before, []);
}

#[test]
fn only_what_no_device_can_filter_is_planned_as_nearest() {
    let filter = |source: &str| {
        let plan = plain(&format!("show({source})")).plan;
        let Input::Sampler(sampler) = plan.passes[1].shader.inputs[1] else { panic!() };
        sampler.filter
    };
    let depth = "(function() local d = graph:depthTarget('d') fill('t', { depth = d }) return d end)()";
    assert_eq!([filter("fill('t', { format = 'R32Float' })"), filter(depth)], [Filter::Linear, Filter::Nearest]);
}

#[test]
fn objects_are_culled_only_when_the_camera_places_them() {
    let culls = |vertex: &str| {
        let body = format!("graph:mesh('p', {{ color = graph.output, vertex = {vertex}, fragment = white }})");
        compile(&body).plan.passes[0].frustum_cull
    };
    let clip = |clip: &str| culls(&format!("function(v) local point = vec4(v.position, 1) return {clip} end"));
    assert!(culls("gltf.vertex"));
    assert!(clip("shader.viewProjection * shader.model * point"));
    assert!(clip("shader.projection * (shader.view * vec4((shader.model * point).xyz, 1))"));
    assert!(!clip("shader.viewProjection * point"));
    assert!(!clip("shader.previousViewProjection * shader.model * point"));
    assert!(!clip("shader.viewProjection * shader.model * vec4(v.position + v.normal, 1)"));
    assert!(!clip("shader.viewProjection * shader.model * vec4(v.position, 0.5)"));
    assert!(!clip("vec4((shader.viewProjection * shader.model * point).xyz, 1)"));
    assert!(!clip("shader.viewProjection * vec4((shader.model * point).zyx, 1)"));
}

#[test]
fn jitter_moves_only_what_the_main_camera_sees() {
    let body = "graph:jitter(shader.vec2(shader.parameter('shake', 0.5)))
        local function mesh(name, camera, vertex) graph:mesh(name, { color = graph.output, camera = camera, vertex = vertex, fragment = white }) end
        mesh('main', nil, gltf.vertex)
        mesh('light', { view = shader.view, projection = shader.projection }, gltf.vertex)
        mesh('unwrapped', nil, function(v) return vec4(v.uv, 0, 1) end)";
    let plan = compile(body).plan;
    let jittered: Vec<_> =
        plan.passes.iter().map(|pass| pass.shader.module.source.contains("semantics.jitter")).collect();
    assert_eq!((jittered, &*plan.parameters[0].name), (vec![true, false, false], "shake"));
}

#[test]
fn a_replaced_pass_is_told_which_pass_replaces_it() {
    let compiled = compile("fill('first', { color = graph.output }) fill('second', { color = graph.output })");
    assert_eq!(compiled.warnings[0].message, r#"pass "first" is culled: "second" replaces what it writes to "output""#);
}
