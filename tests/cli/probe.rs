use crate::support::Project;

const HEADER: &str = "local render = require(\"@jess/render\") local shader = require(\"@jess/shader\")\n";

/// Probes an 8x8 technique, unless there is no GPU. `body` starts on line 3.
fn probe(body: &str, flags: &[&str]) -> Option<crate::support::Ran> {
    crate::gpu::device::gpu()?;
    let project = Project::new();
    project.write("t.jsl", format!("{HEADER}return render.technique(\"t\", function(graph)\n{body}\nend)"));
    Some(project.jess(&[&["probe", "t.jsl", "--size", "8x8"], flags].concat()))
}

#[track_caller]
fn shows(body: &str, flags: &[&str], expected: &[&str]) {
    let Some(ran) = probe(body, flags) else { return };
    let text = ran.succeeds();
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    expected.iter().for_each(|line| assert!(words.contains(line), "no {line:?} in:\n{text}"));
}

const LOOPS: &str = r#"local twice = shader.func("twice", function(x) return x * 2 end)
local first = graph:fullscreen("first", { fragment = function(pixel)
    local sum = shader.var(0)
    shader.loop(4, function(i)
        sum:set(sum + twice(shader.float(i)))
    end)
    shader.when(pixel.uv.x:gt(0.5), shader.discard)
    return shader.vec4(sum, pixel.uv, 1)
end })
graph:fullscreen("second", { color = graph.output, fragment = function(pixel)
    return first:sample(pixel.uv) / 16
end })"#;

#[test]
fn a_pixel_shows_each_expression_beside_its_line() {
    let expected = [
        "pass \"second\", pixel 1,2: the pass draws this pixel",
        "13 | return first:sample(pixel.uv) / 16",
        "13:18 sample = Vec4f(12, 0.1875, 0.3125, 1)",
        "13:35 / = Vec4f(0.75, 0.01171875, 0.01953125, 0.0625)",
    ];
    shows(LOOPS, &["--pixel", "1,2"], &expected);
}

#[test]
fn a_loop_shows_its_last_iteration_or_the_one_asked_for_also_within_a_func() {
    let flags = ["--pixel", "1,2", "--pass", "first"];
    shows(
        LOOPS,
        &flags,
        &[
            "7:21 sum = Float(6) in iteration 3 | 7:21 + = Float(12) in iteration 3",
            "3:57 * = Float(6) in iteration 3",
            "9:28 gt = Bool(false)",
        ],
    );
    let second = [&flags[..], &["--iteration", "1"]].concat();
    shows(
        LOOPS,
        &second,
        &["7:21 + = Float(2) in iteration 1", "3:57 * = Float(2) in iteration 1", "output 0 = Vec4f(12,"],
    );
}

#[test]
fn a_power_shows_its_value_and_not_its_steps() {
    let body = "graph:fullscreen(\"a\", { color = graph.output, fragment = function()\nreturn shader.vec4(shader.targetSize.x ^ 5) end })";
    shows(body, &["--pixel", "0,0"], &["4:38 x = Float(8) | 4:40 ^ = Float(32768)"]);
}

#[test]
fn a_discarded_pixel_shows_what_led_there() {
    shows(LOOPS, &["--pixel", "7,0", "--pass", "first"], &["the pass discards this pixel", "9:28 gt = Bool(true)"]);
}

#[test]
fn the_fragment_that_wins_the_depth_test_is_shown() {
    for samples in [1, 4] {
        let body = format!(
            r#"local color = graph:draw("layers", {{ vertices = 3, instances = 3,
    color = graph:target("color", {{ samples = {samples} }}), depth = graph:depthTarget("depth", {{ samples = {samples} }}),
    vertex = function()
        local corner = shader.array({{ shader.vec2(-1, -1), shader.vec2(1, -1), shader.vec2(-1, 1) }})[shader.vertexIndex]
        return shader.vec4(corner, shader.array({{ 0.5, 0.25, 0.75 }})[shader.instanceIndex], 1), {{ layer = shader.instanceIndex }}
    end,
    fragment = function(pixel) return shader.vec4(shader.float(pixel.layer * 10)) end,
}})
graph:fullscreen("show", {{ color = graph.output, fragment = function(pixel) return color:sample(pixel.uv) end }})"#
        );
        shows(&body, &["--pixel", "1,6", "--pass", "layers"], &["* = UInt(10)", "output 0 = Vec4f(10, 10, 10, 10)"]);
        shows(&body, &["--pixel", "7,0", "--pass", "layers"], &["the pass draws nothing at this pixel"]);
    }
}

#[test]
fn a_mesh_pass_of_a_built_in_technique_is_probed() {
    let include = "graph:include(require(\"@jess/techniques/standard\"))";
    shows(
        include,
        &["--pixel", "4,4", "--pass", "opaque"],
        &["the pass draws this pixel", "@jess/gltf", "sample = Vec4f("],
    );
}

fn chain(first: &str) -> String {
    format!(
        r#"local first = graph:fullscreen("first", {{ fragment = function(pixel)
    local harmless = shader.min(1 / shader.floor(pixel.uv.x), 1)
    {first}
end }})
local second = graph:fullscreen("second", {{ fragment = function(pixel) return first:sample(pixel.uv) * 2 end }})
graph:fullscreen("third", {{ color = graph.output, fragment = function(pixel) return second:sample(pixel.uv) + 1 end }})"#
    )
}

#[test]
fn a_nan_two_passes_before_the_output_is_traced_to_its_column() {
    let planted = chain("return shader.vec4(harmless + shader.sqrt(0.5 - pixel.uv.y) * 3)");
    let message =
        "t.jsl:5:42 (t): in pass \"first\", `sqrt` makes a NaN or infinity from finite inputs, first at pixel 0,4";
    shows(&planted, &["--nan"], &[message]);
}

#[test]
fn a_nan_is_traced_through_variables_and_funcs() {
    let planted = chain(
        r#"local log = shader.func("log", function(x) return shader.log(x) end)
    local sum = shader.var(harmless)
    shader.loop(3, function(i) sum:set(sum + log(shader.float(i) - pixel.uv.x)) end)
    return shader.vec4(sum)"#,
    );
    shows(&planted, &["--nan"], &["t.jsl:5:62 (t): in pass \"first\", `log` makes"]);
}

#[test]
fn other_ways_to_be_infinite_are_told_apart() {
    shows(
        &chain("return shader.vec4(harmless)"),
        &["--nan"],
        &["t.jsl:4:35 (t): in pass \"first\", `/`", "though no output gets it"],
    );
    shows(
        &chain("return shader.vec4(pixel.uv.x * 1e5)"),
        &["--nan"],
        &["t.jsl:5:19 (t): in pass \"first\", this output is past 65504"],
    );
    shows(&chain("return shader.vec4(pixel.uv.x)"), &["--nan"], &["no pass makes or reads a NaN or infinity"]);
}

#[test]
fn a_compute_pass_that_fails_in_a_later_frame_is_found() {
    let body = r#"local values = graph:buffer("values", { element = shader.float, count = 100 })
graph:compute("fill", { over = values, run = function(id)
    values:store(id.x, 1 / shader.float(id.x + shader.frameIndex * 100 - 270))
end })
graph:fullscreen("show", { color = graph.output, fragment = function() return shader.vec4(values:load(0)) end })"#;
    shows(
        body,
        &["--nan", "--frames", "5"],
        &["t.jsl:5:26 (t): in pass \"fill\", `/`", "first at thread 70,0", "in frame 2"],
    );
}

#[test]
fn a_wrong_pass_or_pixel_is_refused() {
    let cases = [
        (["--pixel", "1,1", "--pass", "frist"], "did you mean \"first\"?"),
        (["--pixel", "8,1", "--pass", "first"], "pixel 8,1 is outside the 8x8 target of pass \"first\""),
    ];
    for (flags, message) in cases {
        probe(LOOPS, &flags).into_iter().for_each(|ran| ran.fails(1, message));
    }
}

#[test]
fn a_seed_does_not_run_again_in_the_probed_frame() {
    let body = r#"local count = graph:target("count", { format = "Rgba16Float" })
local start = graph:fullscreen("start", { once = true, fragment = function(pixel) return shader.vec4(pixel.uv.x * 0 + 100) end })
graph:fullscreen("seed", { color = count, once = true, fragment = function(pixel) return start:sample(pixel.uv) end })
graph:fullscreen("add", { color = count, blend = "add", fragment = function() return shader.vec4(1) end })
graph:fullscreen("show", { color = graph.output, fragment = function(pixel)
    local frames = count:sample(pixel.uv).r
    return shader.vec4(shader.sqrt(102.5 - frames))
end })"#;
    shows(body, &["--pixel", "1,2", "--frames", "3"], &["frames = Float(103)"]);
    shows(body, &["--nan", "--frames", "3"], &["`sqrt` makes a NaN", "in frame 2"]);
    shows(body, &["--pixel", "1,2", "--frames", "3", "--pass", "seed"], &["output 0 = Vec4f(100, 100, 100, 100)"]);
}

#[test]
fn lasting_samples_depths_and_stencils_reach_the_probed_frame() {
    let body = r#"local color = graph:target("color", { format = "Rgba16Float", samples = 4, persistent = true })
local depth = graph:depthTarget("depth", { format = "Depth24PlusStencil8", samples = 4, persistent = true })
-- The triangle covers half of the samples of pixel 3,3. It is drawn only while the stencil there is under 2.
graph:draw("add", { vertices = 3, color = color, blend = "add", depth = depth, depthCompare = "always",
    stencil = { compare = "greater", reference = 2, pass = "increment" },
    vertex = function()
        local index = shader.float(shader.vertexIndex)
        return shader.vec4(if index == 2 then 1 else -1, if index == 0 then 1 else -1, 0.25, 1), {}
    end,
    fragment = function() return shader.vec4(8) end })
graph:fullscreen("show", { color = graph.output, fragment = function(pixel)
    local sum = color:load(shader.ivec2(3, 3)).r
    local whole = color:load(shader.ivec2(0, 7)).r
    local far = shader.round(depth:load(shader.ivec2(0, 7)) * 100)
    return shader.vec4(sum, whole, far, 1)
end })"#;
    shows(body, &["--pixel", "1,2", "--frames", "4"], &["sum = Float(8)", "whole = Float(16)", "far = Float(25)"]);
}

const ASSERTS: &str = r#"graph:fullscreen("show", { color = graph.output, fragment = function(pixel)
    assert(pixel.uv.x + pixel.uv.y < shader.parameter("limit", 3) - shader.float(shader.frameIndex), "too far")
    return shader.vec4(graph:option("red", 1), 0, 0, 1)
end })"#;

#[test]
fn a_failed_assertion_is_named_with_its_first_pixel_and_frame() {
    let failure = "t.jsl:4:5 (t): assertion failed in pass \"show\", first at pixel 7,4: too far";
    shows(ASSERTS, &["--assert", "--frames", "2"], &["no assertion fails"]);
    shows(ASSERTS, &["--assert", "--set", "limit=1.5", "--set", "red=0"], &[failure, "probe pixel 7,4"]);
    shows(ASSERTS, &["--assert", "--frames", "5"], &["first at pixel 7,0", "in frame 2"]);
    shows(ASSERTS, &["--nan", "--set", "limit=1.5"], &["no pass makes or reads a NaN", failure]);
    shows(LOOPS, &["--assert"], &["no pass that runs has an assert"]);
}

#[test]
fn a_pixel_shows_the_values_that_only_an_assertion_reads() {
    let values = ["4:5 assert = Bool(false)", "4:23 + = Float(1.875)", "first at pixel 7,4"];
    shows(ASSERTS, &["--pixel", "7,7", "--set", "limit=1.5"], &values);
    shows(ASSERTS, &["--pixel", "0,0"], &["4:5 assert = Bool(true)"]);
}

#[test]
fn an_assertion_is_no_part_of_a_built_file() {
    let project = Project::new();
    let build = |line: &str| {
        let stage = format!("function(pixel)\n{line}\nreturn shader.vec4(pixel.uv, 0, 1) end");
        project.write("t.jsl", format!("{HEADER}return shader.program({{ fragment = {stage} }})"));
        project.jess(&["build", "t.jsl", "-o", "t.jess"]).succeeds();
        std::fs::read(project.path("t.jess")).unwrap()
    };
    assert!(build("assert(pixel.uv.x < shader.parameter('limit', 0.5), 'too far')") == build(""));
}

#[test]
fn one_step_of_an_iteration_shows_its_own_values() {
    let body = r#"local start = graph:target("start", { size = { 8, 8 }, data = table.create(256, 1) })
graph:iterate("grow", { count = 4, from = start, into = graph.output, step = function(from, to, number)
    graph:fullscreen("scale", { color = to, fragment = function(pixel)
        return from:sample(1 - pixel.uv) * number
    end })
end })"#;
    let expected = ["pass \"grow/3/scale\"", "sample = Vec4f(2, 2, 2, 2)", "* = Vec4f(6, 6, 6, 6)"];
    shows(body, &["--pass", "3/scale", "--pixel", "1,2"], &expected);
}

#[test]
fn a_pass_with_no_attachment_is_probed_at_its_own_size() {
    let body = r#"local count = graph:buffer("count", { element = shader.uint, count = 1 })
graph:draw("voxels", { keep = true, size = { 20, 2 }, indices = { 0, 1, 2 },
    vertex = function() return shader.vec4(shader.vec2(shader.uvec2(1, 2):eq(shader.vertexIndex)) * 4 - 1, 0, 1) end,
    fragment = function() count:atomicMax(0, shader.uint(shader.fragCoord.x)) end })
graph:fullscreen("show", { color = graph.output, fragment = function() return shader.vec4(1) end })"#;
    shows(body, &["--pass", "voxels", "--pixel", "17,1"], &["the pass draws this pixel", "UInt(17)"]);
}

#[test]
fn halves_are_shown_and_traced_like_floats() {
    if crate::gpu::device::gpu().is_none_or(|gpu| !gpu.capabilities().features.contains("shader-f16")) {
        return;
    }
    let body = chain("return shader.vec4(shader.sqrt(shader.hvec2(2.25, 0.5) - shader.half(pixel.uv.y)).yyxx)");
    let expected = ["half = Half(0.3125)", "- = Vec2h(1.9375, 0.1875)"];
    shows(&body, &["--pixel", "1,2", "--pass", "first"], &expected);
    shows(&body, &["--nan"], &["t.jsl:5:31 (t): in pass \"first\", `sqrt` makes a NaN"]);
}
