//! Which modules run without wgpu's checks: only those that this process has lowered, and only as far as is proven.

use std::sync::Arc;

use jess::host::{Host, Source};
use jess::plan::Plan;
use jess::shader::wgsl::Proven;

use super::rig::{Rig, ok};

const EVERYTHING: Proven = Proven { loops_end: true, stays_in_range: true };

/// A pass that shows what `code` returns. `u` is any UInt, `i` any Int, and `list` an array of four.
fn pass(code: &str) -> String {
    format!(
        r#"local u, i = shader.parameter("u", shader.uint(1000000)), shader.parameter("i", shader.int(-1000000))
        graph:fullscreen("a", {{ color = graph.output, fragment = function(pixel)
            local list = shader.array({{ 0.25, 0.5, 0.75, 1 }})
            return shader.vec4((function() {code} end)())
        end }})"#
    )
}

fn proven(plan: &Plan) -> Proven {
    plan.passes.last().unwrap().shader.module.proven()
}

#[test]
fn an_index_that_can_be_out_of_range_keeps_its_check() {
    let Some(mut rig) = Rig::new() else { return };
    let sum = |count: &str, index: &str| {
        format!("local sum = 0 shader.loop({count}, function(turn) sum += list[{index}] end) return sum")
    };
    let indices = [
        "u",
        "i",
        "u % 5",
        "u % u",
        "shader.rem(i, 4)",
        "shader.min(i, 3)",
        "shader.min(u, 4)",
        "shader.min(u, 3) - 1",
        "shader.min(u, 2) * 2",
        "shader.int(shader.min(u + 1, 0x80000000))",
        "shader.bitAnd(u, 7)",
        "shader.bitAnd(i, -4)",
        "shader.clamp(i, -1, 3)",
        "shader.clamp(i, i, 3)",
        "shader.shiftRight(i, 30)",
        "shader.shiftRight(u, u % 4 + 30)",
        "(u % 8) / (u % 2 * 2)",
        "shader.select(u > 1, 4, u % 4)",
        "shader.uint(shader.saturate(pixel.uv.x) * 3)",
        "shader.func('own', function(x) return x end)(u)",
    ];
    let others = [
        sum("5", "turn"),
        sum("4", "turn + 1"),
        sum("4", "2 - turn"),
        sum("u % 6", "turn"),
        "return pixel.uv[u]".into(),
        "return shader.view[u].x".into(),
        "local copy = shader.var(list) copy[u] = 0 return copy[0]".into(),
        "local at = shader.var(shader.uint(0)) at:set(u) return list[at]".into(),
        "return shader.func('pick', function(at) return shader.array({ 1, 0 })[at] end)(u)".into(),
        "return graph:target('t', { persistent = true }):load(shader.uvec2(u)).x".into(),
    ];
    for code in indices.map(|index| format!("return list[{index}]")).into_iter().chain(others) {
        assert_eq!(proven(&rig.compile(&pass(&code))), Proven { stays_in_range: false, ..EVERYTHING }, "{code}");
    }
    let mesh = r#"graph:mesh("a", { color = graph.output, vertex = gltf.vertex, fragment = function() return shader.vec4(1) end })"#;
    assert!(rig.compile(mesh).passes.iter().any(|pass| !pass.shader.module.proven().stays_in_range));

    rig.load(&pass("return list[u]")).draw();
    assert!(rig.output().get(0, 0).unwrap()[3] >= 0.24, "an index out of range gives one of the items");
}

#[test]
fn an_index_that_is_always_in_range_needs_none() {
    let Some(rig) = Rig::new() else { return };
    for code in [
        "return list[u % 4] + list[shader.bitAnd(i, 3)] + list[shader.clamp(i, 0, 3)] + list[shader.shiftRight(u, 30)]",
        "local sum = 0 shader.loop(4, function(turn) sum += list[turn] * list[3 - turn] end) return sum",
        "local sum = 0 for turn = 1, 4 do sum += list[turn - 1] if sum > pixel.uv.x then break end end return sum",
        "local x = pixel.uv.x while x < 1 do x *= 2 end return x",
        "return graph:buffer('b', { element = shader.float, data = { 1 } }):load(i)",
    ] {
        assert_eq!(proven(&rig.compile(&pass(code))), EVERYTHING, "{code}");
    }
}

#[test]
fn nothing_is_proven_of_a_changed_text_or_a_built_file() {
    let Some(rig) = Rig::new() else { return };
    let body = pass("return list[u % 4]");
    let mut plan = Plan::clone(&rig.compile(&body));
    let module = Arc::make_mut(&mut plan.passes[0].shader.module);
    assert!(module.source.contains("% 4u"));
    module.source = module.source.replace("% 4u", "% 9u");
    assert_eq!(proven(&plan), Proven::default());

    let script = format!("local shader = jess.shader return jess.render.technique('t', function(graph) {body} end)");
    let scripted = ok(Host::load(&rig.gpu, Source::script("t.jsl", script)));
    let pipelines = rig.gpu.counters().pipelines_built;
    let built = ok(Host::load(&rig.gpu, Source::built(&*scripted.section().unwrap())));
    assert_eq!(
        [&scripted, &built].map(|host| proven(host.renderer().plan().unwrap())),
        [EVERYTHING, Proven::default()]
    );
    assert!(rig.gpu.counters().pipelines_built > pipelines, "it has the script's text, but not its pipeline");
}
