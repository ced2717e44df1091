//! No argument, and no digit of a number, is dropped in silence.

use jess::source::Code;

use super::{fails, run, technique_text};

/// A technique with a target `t`, a buffer `b` and a program `p`. It then runs `call` in a fragment stage that has
/// a variable `v` and a value `uv`.
fn script(call: &str) -> String {
    technique_text(&format!(
        "local t, b = graph:target('t', {{ mips = 2 }}), graph:buffer('b', {{ element = 'UInt', count = 1 }})
        local p = shader.program({{ fragment = white }})
        shader.program({{ fragment = function(pixel)
            local v, uv = shader.var(pixel.uv), pixel.uv
            {call}
            return white()
        end }})"
    ))
}

#[test]
fn one_argument_too_many_is_an_error_in_every_binding() {
    for call in [
        "v:‸set(1, 2)",
        "v:‸get(0)",
        "uv:‸lt(1, 2)",
        "shader.‸var(1, 2)",
        "shader.‸discard(uv.x:lt(0))",
        "shader.loop(2, function() shader.‸breakLoop(uv.x:lt(0)) end)",
        "shader.loop(2, function() shader.‸continueLoop(uv.x:lt(0)) end)",
        "shader.‸barrier(1)",
        "shader.‸writeDepth(0, 1)",
        "shader.‸when(true, print, print, print)",
        "shader.‸loop(4, print, 2)",
        "shader.‸func('f', print, {})",
        "shader.‸array('Float', 2, 1)",
        "shader.‸bitcast('UInt', 1, 2)",
        "shader.‸parameter('a', 1, {}, 2)",
        "shader.‸texture('a', {}, 2)",
        "shader.‸sampler({}, 'repeat')",
        "shader.‸material('baseColorFactor', 1)",
        "shader.‸input('a', 'Float', 1)",
        "shader.‸shared('Float', 4, 4)",
        "shader.‸program({ fragment = white }, {})",
        "shader.‸compute({ run = print }, 64)",
        "shader.‸sample(t, shader.sampler(), uv, 1)",
        "t:‸sample(uv, {}, 1)",
        "t:‸gather(uv, nil, 1)",
        "t:‸load(uv, {}, 1)",
        "t:‸store(uv, white(), {}, 1)",
        "t:‸size(0, 1)",
        "t:‸levelCount({})",
        "t:‸previous(2)",
        "t:‸mip(0, 1)",
        "t:‸layer(0, 1)",
        "t:‸after('a', 'b')",
        "b:‸load(0, 1)",
        "b:‸store(0, 1, 2)",
        "b:‸size(0)",
        "b:‸atomicAdd(0, 1, 2)",
        "b:‸atomicCompareExchange(0, 1, 2, 'field')",
        "graph:‸target('a', {}, { scale = 0.5 })",
        "graph:‸image('a', './a.png', {}, 1)",
        "graph:‸fullscreen('a', { program = p }, {})",
        "graph:‸include(jess.render.technique('a', print), { radius = 1 })",
        "graph:‸scope('a', print, 1)",
        "graph:‸find('a', 'b')",
        "graph:‸targets('a')",
        "graph:‸jitter(0.5, 0.5)",
        "graph:‸option('a', 1, { 1, 2 }, 3)",
        "graph:‸supports('shader-f16', 'subgroups')",
        "graph:‸viewportAtLeast(1920, 1080)",
        "jess.render.‸technique('a', print, {}, 1)",
        "jess.render.‸checkOptions('a', {}, {}, {})",
    ] {
        assert_eq!(fails(&script(call), ", but was given ").code, Code::Argument);
    }
    assert_eq!(fails(&script("v:‸set(1, 2)"), "").message, "set takes only 1 argument, but was given 2");
}

#[test]
fn nils_at_the_end_are_no_arguments() {
    let run = run(&script("v:set(1, nil) t:sample(uv, nil, nil) graph:target('a', nil, nil, nil)"));
    assert!(run.diagnostics.is_empty(), "{}", run.diagnostics);
}

#[test]
fn a_result_that_would_be_lost_is_an_error() {
    let vertex = "jess.shader.‸program({ vertex = function(v) return jess.shader.vec4(1), {}, { uv = v.uv } end })";
    assert_eq!(fails(vertex, "put all the varyings in one table").code, Code::WrongReturn);
    fails("jess.shader.‸compute({ run = function(id) return nil, id end })", "run returns a value");
    fails(&script("v.‸xx = uv"), "cannot name a component twice");
}

#[test]
fn a_whole_number_that_a_float_would_round_needs_a_type() {
    for call in [
        "shader.‸array({ 0x9e3779b9, 1 })",
        "shader.‸var(0x9e3779b9)",
        "shader.‸parameter('seed', 0x9e3779b9)",
        "shader.‸parameter('seeds', { 1, 0x9e3779b9 })",
        "shader.‸select(uv.x:lt(0), 1, 0x9e3779b9)",
        "shader.‸max(1, 0x9e3779b9)",
        "local f = shader.func('f', function(x) return x end) ‸f(0x9e3779b9)",
        "local f = shader.func('f', function() return 0x9e3779b9 end) ‸f()",
        "shader.‸program({ vertex = function() return white(), { id = 0x9e3779b9 } end })",
    ] {
        assert_eq!(fails(&script(call), "write shader.uint(2654435769)").code, Code::ShaderConstant);
    }
    fails(&script("shader.‸var(-16777217)"), "write shader.int(-16777217)");

    let exact_or_typed = "shader.var(1e9) shader.var(1e30) shader.var(0.1) shader.var(uv / 4294967295)
        shader.array({ 0x9e3779b9, shader.uint(1) }) shader.max(uv, 16777217)";
    let run = run(&script(exact_or_typed));
    assert!(run.diagnostics.is_empty(), "{}", run.diagnostics);
}
