//! The call-site rewrite leaves the meaning of ordinary Luau unchanged.

use std::cell::RefCell;
use std::rc::Rc;

use jess::lua::{Limits, Request, Returned};
use jess::source::{Code, Severity};
use mlua::{Lua, Value, Variadic, VmState};

use super::fuzz::mutate;
use super::{printed, run, scripts};

/// Between them, these use every kind of statement and expression.
fn programs() -> impl Iterator<Item = &'static str> {
    include_str!("programs.txt").split("====\n")
}

/// What Luau alone prints for a text, and how it ends.
fn run_plain(text: &str) -> (Vec<String>, mlua::Result<()>) {
    let (lua, lines) = (Lua::new(), Rc::new(RefCell::new(Vec::new())));
    let (sink, tostring) = (lines.clone(), lua.globals().get::<mlua::Function>("tostring").unwrap());
    let print = lua.create_function(move |_, values: Variadic<Value>| {
        let word = |value| tostring.call(value).map(|word: mlua::LuaString| word.to_string_lossy());
        let words = values.into_iter().map(word).collect::<mlua::Result<Vec<_>>>()?;
        sink.borrow_mut().push(words.join("\t"));
        Ok(())
    });
    lua.globals().set("print", print.unwrap()).unwrap();
    lua.set_memory_limit(16 << 20).unwrap();
    let steps = std::cell::Cell::new(0);
    lua.set_interrupt(move |_| {
        steps.update(|steps| steps + 1);
        if steps.get() > 50_000 { Err(mlua::Error::runtime("endless")) } else { Ok(VmState::Continue) }
    });
    let result = lua.load(text).set_name("=main.jsl").exec();
    (lines.take(), result)
}

#[test]
fn every_kind_of_syntax_means_what_it_did() {
    for program in programs() {
        let (expected, result) = run_plain(program);
        assert!(result.is_ok() && !expected.is_empty(), "{program}\n{result:?}");
        assert_eq!(printed(run(program)), expected, "{program}");
        assert_eq!(printed(run(&program.replace('\n', "\r\n"))), expected, "with CRLF:\n{program}");
    }
}

fn random_expression(random: &mut fastrand::Rng, depth: u32) -> String {
    let mut operand = || random_expression(random, depth - 1);
    let [a, b, c] = if depth == 0 { Default::default() } else { [operand(), operand(), operand()] };
    let operator = ["+", "-", "*", "/", "//", "%", "^", "..", "==", "~=", "<", "<=", ">", ">=", "and", "or"];
    let leaves = ["x", "y", "x", "y", "x", "y", "2", "'3'", "nil", "true", "x.f", "two()", "..."];
    match if depth == 0 { 0 } else { random.u32(..16) } {
        0 => random.choice(leaves).unwrap().into(),
        1 => format!("{} {a}", random.choice(["-", "not", "#"]).unwrap()),
        2 => format!("({a})"),
        3 => format!("x({a}, {b})"),
        4 => format!("({a})[{b}]"),
        5 => format!("y:method({a})"),
        6 => format!("if {a} then {b} else {c}"),
        7 => format!("({a}) :: typeof(x)"),
        _ => format!("{a} {} {b}", random.choice(operator).unwrap()),
    }
}

/// The operands log each operation, so any change of precedence or order shows.
#[test]
fn random_expressions_mean_what_they_did() {
    const PRELUDE: &str = r##"
        local meta, log = {}, ""
        local function box(name) return setmetatable({ name = name, method = function(self, ...) return self(...) end }, meta) end
        function meta.__tostring(self) return rawget(self, "name") end
        for _, event in string.split("add sub mul div idiv mod pow concat unm eq lt le index call", " ") do
            meta["__" .. event] = function(a, b, ...)
                log ..= `{event}({a},{b},{select("#", ...)}) `
                return box(`n{#log}`)
            end
        end
        function meta.__len() return 7 end
        local x, y = box("x"), box("y")
        local function two() return y, x end
        local function check(...) print(log, ...) log = "" end
    "##;
    let mut random = fastrand::Rng::with_seed(7);
    let line = |_| format!("check(pcall(function(...) return {} end, x, y))\n", random_expression(&mut random, 4));
    let program = PRELUDE.to_owned() + &(0..300).map(line).collect::<String>();
    let (expected, result) = run_plain(&program);
    result.unwrap();
    assert!(expected.iter().filter(|line| line.contains("\ttrue\t")).count() > 100, "too few of them succeed");
    for ((actual, expected), source) in printed(run(&program)).iter().zip(&expected).zip(program.lines().skip(14)) {
        assert_eq!(actual, expected, "{source}");
    }
}

#[test]
fn mutated_programs_end_as_they_do_in_luau() {
    let extra =
        ["(", ")", ";", "\n", " not ", " - ", " .. ", " :: any ", "é", "'", "`", "{", " == ", "--[[", "\\", "()"];
    let without_addresses = |lines: &[String]| -> Vec<String> {
        lines.iter().map(|line| line.split("0x").next().unwrap().split("main.jsl:").next().unwrap().into()).collect()
    };
    let (programs, mut ran) = (programs().collect::<Vec<_>>(), 0);
    for seed in 0..crate::support::cases(600) {
        let mut random = fastrand::Rng::with_seed(seed);
        let text = mutate(&mut random, programs[seed as usize % programs.len()], &extra);
        let (expected, result) = run_plain(&text);
        if result
            .as_ref()
            .is_err_and(|error| ["endless", "memory", "overflow"].iter().any(|word| error.to_string().contains(word)))
        {
            continue;
        }
        let run = scripts(Limits::default(), &[("main.jsl", &text)]).run(&Request::new("main.jsl"));
        let context = format!("seed {seed}:\n{text}\n{result:?}\n{}", run.diagnostics);
        assert_eq!(run.returned == Returned::Failed, result.is_err(), "{context}");
        assert!(run.diagnostics.iter().all(|fault| fault.is_error() && fault.origin.is_some()), "{context}");
        assert_eq!(without_addresses(&run.printed), without_addresses(&expected), "{context}");
        ran += usize::from(!expected.is_empty());
    }
    assert!(ran > 50, "only {ran} mutants got as far as printing");
}

#[test]
fn every_kind_of_syntax_means_what_it_did_in_a_loop_that_is_made_quick() {
    // Only in quick code is a metamethod called by the script itself, and not by a marker.
    let probe = "local key = 1 assert(setmetatable({}, { __index = function() return debug.info(2, 's') end })[key] \
        == 'main.jsl', 'the loop has kept its markers')";
    // Tables that are compared by a metamethod need the markers.
    for program in
        programs().filter(|program| !["export type", "__eq", "__lt"].iter().any(|word| program.contains(word)))
    {
        let wrapped = |turns| {
            format!(
                "for turn = 1, {turns} do if turn == {turns} then {probe}; (function(...) {program}\nend)() end end"
            )
        };
        let (expected, result) = run_plain(&wrapped(1));
        result.unwrap();
        assert_eq!(printed(run(&wrapped(300_000))), expected, "{program}");
    }
}

#[test]
fn long_chains_keep_their_columns() {
    for operator in [" + ", " and ", " or ", " .. "] {
        let chain = vec!["x"; 150].join(operator);
        let text = format!("local x = tonumber('1') print({chain})");
        assert_eq!(printed(run(&text)), run_plain(&text).0);
    }
}

#[test]
fn what_cannot_be_rewritten_does_not_run() {
    let run = run(&format!("local a = 1 print(a)\nprint({}a{})", "a + a * (".repeat(50), ")".repeat(50)));
    let [error] = &run.diagnostics[..] else { panic!("{}", run.diagnostics) };
    assert!(run.printed.is_empty());
    assert_eq!((error.severity, error.code), (Severity::Error, Code::NoColumns));
    assert_eq!(error.origin.as_ref().map(|origin| origin.line), Some(2));
}

#[test]
fn nesting_of_any_depth_runs_or_is_a_located_error() {
    let shapes =
        [("(", ")"), ("{", "}"), ("-", ""), ("function() return ", " end"), ("", ".x"), ("", "()"), ("1 + ", "")];
    for ((open, close), depth) in
        shapes.into_iter().flat_map(|shape| [240, 490, 990, 20_000].map(|depth| (shape, depth)))
    {
        let run = run(&format!(
            "local function unused(x) return {}x{} end",
            format!("{open} ").repeat(depth),
            close.repeat(depth)
        ));
        assert!(run.diagnostics.iter().all(|fault| fault.origin.is_some()), "{}", run.diagnostics);
        assert!(depth < 20_000 || run.diagnostics.has_errors(), "{open}{close}");
    }
}
