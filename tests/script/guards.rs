//! Each place in Luau's syntax where a shader value is tested, compared or assigned.

use super::{fails, printed, run};

/// A fragment stage that runs `body` from line 2, with a Float `x` and a Bool `b`.
fn stage(body: &str) -> String {
    let prelude = "local shader = jess.shader local x = shader.time local b = x:lt(1)";
    format!("{prelude} return shader.program({{ fragment = function()\n{body}\nreturn shader.vec4(1) end }})")
}

#[test]
fn a_bool_vector_is_no_condition() {
    for body in [
        "if ‸v then end",
        "if false then elseif ‸v then end",
        "while ‸v do end",
        "repeat until ‸(v)",
        "local y = if ‸v then 1 else 2",
        "local y = if nil then 1 elseif ‸v then 2 else 3",
        "if ‸true and v then end",
        "if ‸v :: any then end",
        "local y = ‸not v",
        "local y = v ‸and 1 or 2",
        "local y = true and v ‸or 2",
    ] {
        fails(&stage(&format!("local v = shader.vec2(x):lt(1)\n{body}")), "a condition must be one Bool");
    }
}

#[test]
fn each_comparison_of_values_gives_a_bool() {
    for operator in ["==", "~=", "<", "<=", ">", ">="] {
        for (left, right) in [("x", "1"), ("1", "x"), ("x", "x"), ("x * 2", "tonumber('1')"), ("tonumber('1')", "-x")] {
            assert_eq!(printed(run(&stage(&format!("print({left} {operator} {right})")))), ["Bool"]);
        }
    }
}

#[test]
fn asking_whether_a_value_is_there_stays_legal() {
    let body = "local options, none, word = { radius = x, mask = shader.texture('mask') }, nil, 'auto'
        if options.mask and options.radius then print(options.radius or 1, not x, none or b) end
        print(x == nil, nil ~= b, x == none, x == 'auto', x == word, options.mask == options.mask)";
    assert_eq!(printed(run(&stage(body))), ["Float\tfalse\tBool", "false\ttrue\tfalse\tfalse\tfalse\ttrue"]);
}

#[test]
fn a_local_of_any_kind_that_a_gpu_body_assigns_becomes_a_value() {
    for body in [
        "local sum = 0 shader.when(b, function() sum = sum + 1 end) print(sum)",
        "local sum, n = 0 shader.when(b, function() end, function() n, sum = 1, 2 end) print(sum)",
        "local sum = 0 local function add() sum += 1 end add() shader.loop(2, function() add() end) print(sum)",
        "shader.loop(2, function() local sum = 1 shader.when(b, function() sum *= 2 end) print(sum) end)",
        "local function f(sum) if b then sum = 2 end print(sum) end f(1)",
        "for sum = 1, 1 do shader.when(b, function() sum = 2 end) print(sum) end",
        "for _, sum in { 1 } do if b then sum = 2 end print(sum) end",
    ] {
        assert_eq!(printed(run(&stage(body))), ["Float"], "{body}");
    }
}

#[test]
fn locals_within_the_body_and_plain_numbers_may_be_assigned() {
    let body = "local count, late = 0, nil
        local function total(list)
            local sum = 0
            local function add(item) sum += item end
            for _, item in list do add(item) end
            return sum
        end
        local function set() late = x end
        shader.loop(2, function()
            count += 1
            local x = total({ x, x })
            shader.when(b, function() total({ x }) end)
            local function double() x *= 2 end
            double()
        end)
        set()
        print(count, late)";
    assert_eq!(printed(run(&stage(body))), ["Float\tFloat"]);
}

#[test]
fn each_part_of_an_expression_is_reported_at_its_own_column() {
    for body in [
        "local a, b = m, v return a ‸* nil + shader.dot(a, b)",
        "local a, b = v, v return a * 2 + shader.‸dto(a, b)",
        "local a, b = v, v.xy return a * 2 + shader.‸dot(a, b)",
        "local a, b = v, v return a * 2 ‸+ shader.vec2(shader.dot(a, b))",
        "local a, b = v, v return a ‸* v.xy + shader.dot(a, b)",
        "local a, b = v, v.xy return a * 2 + shader.dot(a, b.‸xyzw)",
    ] {
        let prelude = "local shader = jess.shader local v, m = shader.vec4(shader.time), shader.view";
        fails(&format!("{prelude} return shader.program({{ fragment = function()\n{body}\nend }})"), "");
    }
}
