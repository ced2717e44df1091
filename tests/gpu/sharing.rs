//! Passes whose programs differ only in names and constants share one pipeline.

use jess::scene::Model;

use super::rig::{Rig, assert_near};

/// Declares `start`, a row that is 1 in its first texel, and `show`, which mirrors a target into `result`.
const PRELUDE: &str = r#"
    local start = graph:fullscreen("start", { size = { 32, 1 }, format = "Rgba32Float", fragment = function()
        return shader.vec4(shader.float(shader.fragCoord.x < 1))
    end })
    local function show(target)
        graph:fullscreen("result", { like = start, fragment = function(pixel)
            return target:load(shader.ivec2(shader.vec2(32 - shader.fragCoord.x, 0)))
        end })
        graph:fullscreen("blank", { color = graph.output, fragment = function() return shader.vec4(0) end })
    end
"#;

/// How many pipelines the body adds to those of the prelude, and the row that it leaves.
fn run(body: &str, plain: bool) -> Option<(u64, Vec<f64>)> {
    let mut rig = Rig::new()?;
    rig.options.plain = plain;
    let _held = rig.capture(&["result"]).prepare(&format!("{PRELUDE} show(start)"));
    let before = rig.gpu.counters().pipelines_built;
    rig.load(&format!("{PRELUDE}{body}")).draw();
    let mut row: Vec<_> = rig.captured(0).values().map(|texel| texel[0]).collect();
    row.reverse();
    Some((rig.gpu.counters().pipelines_built - before, row))
}

#[test]
fn forty_passes_over_resources_of_other_names_build_one() {
    let body = r#"
        local weigh = shader.func("weigh", function(value) return value + 0.5 end)
        local guess, source = start, graph:buffer("source", { element = shader.float, data = { 0.5 } })
        for step = 1, 40 do
            local before = guess
            guess = graph:fullscreen(`solve{step}`, { like = start, fragment = function()
                local left = shader.ivec2(shader.max(shader.fragCoord.xy - 1, 0))
                return weigh(before:load(left)) + source:load(0)
            end })
        end
        show(guess)"#;
    for plain in [false, true] {
        let Some((built, row)) = run(body, plain) else { return };
        assert_eq!((built, row), (1, vec![41.0; 32]), "with plain = {plain}");
    }
}

#[test]
fn passes_that_bind_other_values_build_one() {
    let body = r#"
        local source, jump = shader.texture("source"), shader.parameter("jump", shader.int(0))
        local isLast = shader.parameter("isLast", 0)
        local flood = shader.program({ fragment = function()
            local here = shader.ivec2(shader.fragCoord.xy)
            local sum = source:load(here)
            if here.x >= jump then
                sum += source:load(here - shader.ivec2(1, 0) * jump)
            end
            return shader.select(isLast > 0, sum * 3, sum)
        end })
        show(graph:iterate("flood", { count = 5, from = start, step = function(from, to, step)
            local bind = { source = from, jump = 2 ^ (5 - step), isLast = if step == 5 then 1 else 0 }
            graph:fullscreen("jump", { color = to, program = flood, bind = bind })
        end }))"#;
    let Some(shared) = run(body, false) else { return };
    assert_eq!(shared, (1, vec![3.0; 32]));
    assert_eq!(run(body, true), Some((5, vec![3.0; 32])));
}

#[test]
fn passes_that_differ_in_more_than_values_stay_apart() {
    let pair = |first: &str, second: &str| {
        format!(
            r#"local function pass(name, from, change)
                return graph:fullscreen(name, {{ like = start, fragment = function()
                    local value = shader.var(from:load(shader.ivec2(0, 0)))
                    return change(value)
                end }})
            end
            show(pass("b", pass("a", start, function(value) {first} end), function(value) {second} end))"#
        )
    };
    let outcome = |first, second| run(&pair(first, second), false).map(|(built, row)| (built, row[0]));
    let shifted = |by| format!("return value + shader.float(shader.int(shader.fragCoord.y) + {by})");
    let (by_two, by_three) = (shifted(2), shifted(3));
    let Some(alike) = outcome(&by_two, &by_three) else { return };
    assert_eq!(alike, (1, 6.0));
    assert_eq!(outcome("return value + 2", "return value + 3"), Some((2, 6.0)), "a Float stays a constant");
    assert_eq!(outcome("return value - 3", "return 3 - value"), Some((2, 5.0)));
    let (early, late) = ("local old = value:get() value:set(7) return old", "value:set(7) return value:get()");
    assert_eq!((outcome(late, early), outcome(early, late)), (Some((2, 7.0)), Some((2, 7.0))));
    let counted = |count| format!("shader.loop({count}, function() value:set(value + 1) end) return value:get()");
    let (twice, thrice) = (counted(2), counted(3));
    assert_eq!(outcome(&twice, &thrice), Some((2, 6.0)), "a loop keeps its constant count");
}

#[test]
fn shared_passes_keep_their_own_parameters() {
    let Some(mut rig) = Rig::new() else { return };
    let body = r#"
        local picture = start
        for _, name in { "gain", "boost" } do
            local from, factor = picture, shader.parameter(name, 1)
            picture = graph:fullscreen(name, { like = start, fragment = function()
                return from:load(shader.ivec2(0, 0)) * factor + 1
            end })
        end
        show(picture)"#;
    rig.capture(&["result"]).load(&format!("{PRELUDE}{body}"));
    let plan = rig.renderer.plan().unwrap().clone();
    let text = |name| &plan.passes.iter().find(|pass| pass.name == name).unwrap().shader.module.source;
    assert_eq!(text("gain"), text("boost"));
    assert!(!text("gain").contains("gain"), "the shared text names neither");
    rig.parameters.extend([("gain".into(), 2f32.into()), ("boost".into(), 10f32.into())]);
    assert_near(rig.draw().value(), [31.0; 4], 0.0);
}

#[test]
fn the_steps_of_an_iteration_take_turns_in_two_targets() {
    let Some(mut rig) = Rig::new() else { return };
    let mut bytes = |count: u32| {
        let body = format!(
            r#"show(graph:iterate("solve", {{ count = {count}, from = start, step = function(from, to)
                graph:fullscreen("step", {{ color = to, fragment = function() return from:load(shader.ivec2(0, 0)) end }})
            end }}))"#
        );
        rig.capture(&["result"]).load(&format!("{PRELUDE}{body}")).renderer.memory().transient_bytes
    };
    assert_eq!(bytes(40), bytes(1));
}

#[test]
fn mesh_passes_share_too() {
    let Some(mut rig) = Rig::new() else { return };
    rig.scene = Model::builtin().scene().clone();
    let layers = |levels: &str| {
        format!(
            r#"for index, level in {{ {levels} }} do
                local bind = {{ level = level }}
                graph:mesh(`layer{{index}}`, {{ color = graph.output, blend = "add", bind = bind, vertex = gltf.vertex, fragment = function(pixel)
                    return gltf.surface(pixel).baseColor * shader.parameter("level", 1)
                end }})
            end"#
        )
    };
    let one = rig.prepare(&layers("0.125")).pipelines_built();
    assert_eq!(rig.prepare(&layers("0, 0.125, 0")).pipelines_built(), one);
    let alone = rig.load(&layers("0.125")).draw().output();
    assert!(alone.values().any(|pixel| pixel[0] > 0.0));
    assert_eq!(rig.load(&layers("0, 0.125, 0")).draw().output().bytes, alone.bytes);
}

#[test]
fn a_hash_of_constant_floats_is_the_same_as_under_plain() {
    let body = r#"
        show(graph:iterate("hash", { count = 3, from = start, step = function(from, to, step)
            graph:fullscreen("add", { color = to, fragment = function()
                local x = shader.fragCoord.x
                return from:load(shader.ivec2(shader.vec2(32 - x, 0))) + shader.fract(shader.sin(x * 12.9898 * step * 1.1) * 43758.5453)
            end })
        end }))"#;
    assert_eq!(run(body, false), run(body, true));
}
