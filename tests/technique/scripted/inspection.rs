//! The dumps of a whole technique.

use super::*;
use crate::support::golden;

const BODY: &str = r#"local scene, depth = graph:target('scene', { samples = 4 }), graph:depthTarget('depth', { samples = 4 })
    graph:mesh('opaque', { color = scene, depth = depth, vertex = gltf.vertex, fragment = white })
    local counts = graph:buffer('counts', { element = shader.uint, count = { per = scene, times = 2 } })
    graph:compute('count', { over = scene, run = function(id) counts:atomicAdd(shader.uint(depth:load(id.xy)), 1) end })
    local trail = graph:target('trail')
    pass('fade', { color = trail }, function(p) return scene:sample(p.uv) + trail:previous():sample(p.uv) end)
    copy('warp', trail:after('fade'), { color = trail })
    copy('debug', trail)
    show(pass('expose "<b>"', {}, function(p) return trail:sample(p.uv) / shader.float(counts:load(0)) end))"#;

#[test]
fn as_declared_and_as_it_runs() {
    let compiled = compile(BODY);
    golden("technique/golden/declared.txt", &compiled.graph.to_string());
    golden("technique/golden/optimized.txt", &compiled.optimized.to_string());
}

#[test]
fn json_is_deterministic() {
    let describe = || {
        let compiled = compile(BODY);
        jess::inspect::describe(&compiled.graph, &compiled.plan, [64, 32])
    };
    assert_eq!(describe(), describe());
    let mut json: serde_json::Value = serde_json::from_str(&describe()).unwrap();
    // The id follows the WGSL, which has goldens of its own.
    assert_eq!(json["planId"].take().as_str().map(str::len), Some(16));
    assert_eq!(json["passes"][6]["name"], r#"expose "<b>""#);
    let lines = json.as_object().unwrap().iter().flat_map(|(key, value)| {
        let items = value.as_array().filter(|_| key != "viewport").map_or(std::slice::from_ref(value), Vec::as_slice);
        items.iter().map(move |item| format!("{key}: {item}\n"))
    });
    golden("technique/golden/json.txt", &lines.collect::<String>());
}

#[test]
fn the_plan_id_of_a_camera_ignores_the_line_it_is_on() {
    let id = |lines: usize, height: f32| {
        let camera = format!(
            "{{ view = shader.view * shader.parameter('height', 1) * {height}, projection = shader.projection }}"
        );
        let pass = format!(
            "graph:mesh('p', {{ color = graph.output, camera = {camera}, vertex = gltf.vertex, fragment = white }})"
        );
        compile(&("\n".repeat(lines) + &pass)).plan.id
    };
    assert_eq!(id(0, 2.0), id(3, 2.0));
    assert_ne!(id(0, 2.0), id(0, 3.0));
}
