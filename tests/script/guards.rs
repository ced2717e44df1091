//! Each place in Luau's syntax where the rewrite guards against misreading a shader value.

use super::{fails, printed, run};

/// A fragment stage that runs `body` from line 2, with a Float `x` and a Bool `b`.
fn stage(body: &str) -> String {
    let prelude = "local shader = jess.shader local x = shader.time local b = x:lt(1)";
    format!("{prelude} return shader.program({{ fragment = function()\n{body}\nreturn shader.vec4(1) end }})")
}

#[test]
fn a_bool_is_no_luau_condition() {
    for (body, keyword) in [
        ("if ‸b then end", "if"),
        ("if false then elseif ‸x:gt(0) then end", "elseif"),
        ("while ‸b do end", "while"),
        ("repeat until ‸(b)", "until"),
        ("local y = if ‸b then 1 else 2", "if"),
        ("local y = if nil then 1 elseif ‸b then 2 else 3", "elseif"),
        ("if true and ‸b then end", "if"),
        ("if ‸(nil or b) then end", "if"),
        ("if ‸b :: any then end", "if"),
        ("local y = ‸not b", "not"),
        ("local y = b ‸and 1 or 2", "and"),
        ("local y = true and b ‸or 2", "or"),
        ("local y = shader.vec2(x):lt(1) ‸or 2", "or"),
    ] {
        fails(&stage(body), &format!("Luau's `{keyword}`"));
    }
}

#[test]
fn luau_cannot_compare_values() {
    for (operator, method) in [("==", "eq"), ("~=", "ne"), ("<", "lt"), ("<=", "le"), (">", "gt"), (">=", "ge")] {
        for (left, right) in [("x", "1"), ("1", "x"), ("x", "x"), ("x * 2", "tonumber('1')"), ("tonumber('1')", "-x")] {
            fails(&stage(&format!("local y = {left} ‸{operator} {right}")), &format!("use a:{method}(b)"));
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
fn a_gpu_body_cannot_assign_a_value_to_an_outer_local() {
    let error = fails(&stage("local sum = x\nshader.loop(4, function() ‸sum += x end)"), "sum:set(");
    assert_eq!(error.related[0].origin.to_string(), "main.jsl:2:7 (main)");
    for body in [
        "local sum = 0 shader.when(b, function() ‸sum = sum + x end)",
        "local sum, n shader.when(b, print, function() n, ‸sum = 1, x end)",
        "local sum local function add() ‸sum = x end add() shader.loop(2, function() add() end)",
        "shader.loop(2, function() local sum = x shader.when(b, function() ‸sum *= 2 end) end)",
        "shader.loop(2, function(i) shader.when(b, function() ‸i += 1 end) end)",
        "for sum = 1, 2 do shader.when(b, function() ‸sum = x end) end",
    ] {
        fails(&stage(body), "from outside this GPU body");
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
    assert_eq!(printed(run(&stage(body))), ["1\tFloat"]);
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
