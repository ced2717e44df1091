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
