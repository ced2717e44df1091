//! Plain Luau that runs for long loses its markers, and still means what it did.

use super::{fails, printed, run};

/// A loop that is long enough to be made quick before it ends. `last` runs in its last turn.
fn busy(last: &str) -> String {
    format!(
        "local shader, sum = jess.shader, 0 local x = shader.time local b = x < 1
local function mix(n) if n == 0 then return 1 end return n % 7 end
for turn = 1, 400000 do
sum += mix(turn)
if turn == 400000 then
{last}
end
end
"
    )
}

#[test]
fn it_prints_once_and_gives_the_same_sum() {
    let sum: u32 = (1..=400_000).map(|turn| turn % 7).sum();
    assert_eq!(printed(run(&format!("print('start') {} print(sum)", busy("")))), ["start".into(), sum.to_string()]);
}

#[test]
fn an_error_in_it_has_its_column() {
    fails(&busy("sum = sum * 2 ‸+ {}"), "attempt to perform arithmetic");
}

#[test]
fn a_shader_value_in_it_is_not_misread() {
    for expression in ["x == 1", "x < 1", "not b", "b and true", "if b then true else false", "mix(x) ~= 1"] {
        let text = busy(&format!("print({expression})")).replace("if n == 0 then return 1 end", "");
        assert_eq!(printed(run(&text)), ["Bool"], "{expression}");
    }
}

#[test]
fn a_function_that_it_calls_can_still_run_in_a_stage() {
    let stage = "shader.program({ fragment = function()
        local count = 0
        if b then count = mix(3) end
        print(count, mix(x))
        return shader.vec4(count)
    end })";
    assert_eq!(printed(run(&(busy("") + stage))), ["Float\tFloat"]);
}

/// A script that runs `before`, and then a loop with `last` in its last turn.
fn script(before: &str, turns: u32, last: &str) -> String {
    format!(
        "local shader, sum, list = jess.shader, 0, {{ 1, 2 }} local x = shader.time local b, v = x < 1, shader.vec2(x)
local function stage(body) shader.program({{ fragment = function() body() return shader.vec4(1) end }}) end
{before}
for turn = 1, {turns} do
sum += turn % 7 + turn % 5 * sum % 3 * sum % 2
if turn == {turns} then
{last}
end
end"
    )
}

/// Runs `last` in a loop that is made quick, and in one that is too short for that. Both must print and report the same.
#[track_caller]
fn agrees(before: &str, last: &str) {
    let outcome = |turns| {
        let run = run(&script(before, turns, last));
        (run.printed, run.diagnostics.to_string())
    };
    assert_eq!(outcome(100_000), outcome(2), "{last}");
}

#[test]
fn a_shader_value_is_no_key_in_it() {
    for last in ["print(list[x])", "list[x] = 1", "print(#{ [x] = 1 })", "print(rawget(list, x))", "rawset(list, x, 1)"]
    {
        agrees("", last);
    }
}

#[test]
fn the_standard_functions_see_a_shader_value_in_it() {
    for last in ["assert(b)", "print(rawequal(x, 1))", "print(tonumber(x))", "print(type(count))"] {
        agrees("local count = 0 if b then count = 1 end", last);
    }
}

#[test]
fn a_shader_value_from_a_metamethod_is_not_misread() {
    let before = "local function give() return b end
local class = { __add = give, __concat = give, __eq = give, __lt = give }
local one, two = setmetatable({}, class), setmetatable({}, class)";
    for expression in ["not (one + 1)", "not (one .. 'a')", "one == two", "one < two", "one >= two"] {
        agrees(before, &format!("print({expression})"));
    }
}

#[test]
fn pcall_in_it_catches_nothing_that_markers_would_allow() {
    agrees("", "print(pcall(function() v.x = 1 end))");
    agrees("", "print(pcall(function() return 1 < x end))");
}

#[test]
fn it_respects_what_a_stage_has_merged() {
    let merges = "local one, two, chosen = { n = 1 }, { n = 1 }, nil
local function merge() chosen = if b then one else two end";
    agrees(&format!("{merges} stage(merge)"), "one.n = 2 print(chosen.n + 1)");
    agrees(&format!("{merges} stage(merge)"), "print(chosen == one)");
    agrees("stage(function() if b then list.n = 1 end end)", "for key in list do print(key) end");
}

#[test]
fn a_coroutine_that_is_suspended_in_it_can_go_on_in_a_stage() {
    let before = "local resume = coroutine.wrap(function()
    for turn = 1, 200000 do
        sum += turn % 7 + turn % 5
        if turn == 200000 then coroutine.yield() print(x * 2 == 1) end
    end
end)
resume() stage(resume)";
    assert_eq!(printed(run(&script(before, 0, ""))), ["Bool"]);
}
