//! The sandbox, and each limit on a script.

use std::time::Duration;

use jess::lua::{Limits, Request};

use super::{fails, only_error, printed, run, scripts, technique_text};

/// Ways in which a script might try to outlive the refusal of `BODY`, which is on line 2.
const SHIELDS: &[&str] = &[
    "do\nBODY\nend",
    "while true do pcall(function()\nBODY\nend) end",
    "while true do xpcall(function()\nBODY\nend, function() while true do end end) end",
    "while true do xpcall(error, function()\nBODY\nend) end",
    "while true do coroutine.resume(coroutine.create(function()\nBODY\nend)) end",
    "while true do pcall(coroutine.wrap(function()\nBODY\nend)) end",
    "return pcall(string.gsub, 'a', 'a', function()\nBODY\nend) and 1",
];

/// Asserts that the body is refused on its own line within each shield.
#[track_caller]
fn refused(change: impl Fn(&mut Limits), body: &str, message: &str) {
    let mut limits = patient();
    change(&mut limits);
    for shield in SHIELDS {
        let text = shield.replace("BODY", body);
        let scripts = scripts(limits, &[("main.jsl", &text)]);
        let error = only_error(&scripts.run(&Request::new("main.jsl")));
        let located = error.origin.as_ref().is_some_and(|origin| origin.line == 2 && origin.column > 0);
        assert!(located && error.message.contains(message), "{text}\ngave: {error}");
    }
}

/// So that a slow machine does not reach the time limit before the one under test.
fn patient() -> Limits {
    let mut limits = Limits::default();
    limits.time = Duration::from_secs(120);
    limits
}

fn short_time(limits: &mut Limits) {
    limits.time = Duration::from_millis(250);
}

fn little_memory(limits: &mut Limits) {
    limits.memory_bytes = 4 << 20;
}

#[test]
fn the_defaults_are_the_documented_ones() {
    let limits = Limits::default();
    assert_eq!((limits.source_bytes, limits.memory_bytes), (1024 * 1024, 512 * 1024 * 1024));
    assert_eq!((limits.time.as_secs(), limits.expressions, limits.passes), (10, 1_000_000, 4096));
}

#[test]
fn endless_loops_run_out_of_time() {
    refused(short_time, "while true do end", "the script ran past its time limit of 0.25 s");
    refused(short_time, "for _ = 1, math.huge do end", "time limit");
}

#[test]
fn long_library_calls_run_out_of_time() {
    refused(short_time, "string.find(('a'):rep(200), ('a*'):rep(30) .. 'b')", "time limit");
    let sort = "local a, list = ('a'):rep(1e7), {} for i = 1, 4 do list[i] = a .. i end \
        for i = 5, 1e4 do list[i] = list[i % 4 + 1] end while true do table.sort(list) end";
    refused(short_time, sort, "time limit");
}

#[test]
fn library_calls_that_cannot_be_interrupted_are_refused_at_once() {
    refused(|_| (), "table.move({}, 1, 2 ^ 31 - 2, 2)", "table.move was asked for more than its limit of 16,777,216");
    for call in ["find(b, 1, true)", "split(b)", "match(b)", "gsub(b, '')", "gmatch(b)"] {
        refused(|_| (), &format!("local a, b = ('a'):rep(1e6), ('a'):rep(5e5) .. 'b' a:{call}"), "more than its limit");
    }
}

#[test]
fn growing_runs_out_of_memory() {
    let message = "the script ran past its memory limit of 4 MiB";
    refused(little_memory, "local t = {} while true do t[#t + 1] = {} end", message);
    refused(little_memory, "local s = 'a' while true do s ..= s end", message);
    refused(little_memory, "local b = buffer.create(2 ^ 29)", message);
    refused(little_memory, "local s = ('a'):rep(1e6) while true do print(s) end", message);
    refused(little_memory, "jess.shader.func('f', error)(table.create(100, ('a'):rep(1e5)))", message);
    refused(|_| (), "local s = string.rep('a', 2 ^ 30 - 1)", "memory limit of 512 MiB");
}

#[test]
fn endless_recursion_is_a_located_error() {
    fails("local function f() return ‸f() end\nf()", "stack overflow");
    fails("local function f(n)\n\treturn 1 + ‸f(n + 1)\nend\nf(1)", "stack overflow");
    for text in [
        "local t = setmetatable({}, { __index = function(t, k) return t[k] end })\nprint(t.x)",
        "local function f() string.gsub('a', 'a', f) end\nf()",
        "local function f() coroutine.wrap(f)() end\nf()",
        "local t = setmetatable({}, { __tostring = function(t) print(t) end })\nprint(t)",
    ] {
        let error = only_error(&run(text));
        assert_eq!(error.message, "stack overflow");
        assert_eq!(error.origin.unwrap().line, 1, "{text}");
    }
}

#[test]
fn a_large_source_file_is_refused_where_it_is_required() {
    let large = format!("return 1 --{}", "-".repeat(1 << 20));
    let error = only_error(&super::run_files(&[("main.jsl", "require('./large')"), ("large.luau", &large)]));
    assert_eq!(
        error.to_string(),
        "main.jsl:1:1 (main): large.luau is larger than the limit of 1 MiB for a source file"
    );
}

#[test]
fn scripts_reach_no_file_process_or_other_code() {
    let absent = "io package dofile loadfile load loadstring getfenv setfenv os.execute os.getenv os.remove os.exit \
        debug.getregistry debug.sethook _G.require";
    for name in absent.split(' ') {
        assert_eq!(printed(run(&format!("print({name})"))), ["nil"], "{name}");
    }
    for change in ["string.‸rep = 1", "_G.‸x = 1", "jess.shader.‸dot = 1", "getmetatable('').‸__index = 1"] {
        fails(change, "readonly table");
    }
}

#[test]
fn every_run_draws_the_same_random_numbers() {
    let [first, second] = [(); 2].map(|()| printed(run("print(math.random()) print(math.random())")));
    assert_eq!(first, second);
    assert_ne!(first[0], first[1]);
}

#[test]
fn printing_is_cut_short() {
    let lines = printed(run("for i = 1, 5000 do print(i, nil) end"));
    assert_eq!(lines[999..], ["1000\tnil", "(only the first 1000 lines are shown)"]);
}

#[test]
fn endless_shader_nodes_run_past_the_limit_on_expressions() {
    let body = "local x = jess.shader.time while true do x += 1 end";
    refused(|limits| limits.expressions = 10_000, body, "the script ran past its limit of 10,000 expressions");
}

/// The refusal of a technique whose function is `body`, within a `pcall` in a loop.
fn refusal(change: impl Fn(&mut Limits), body: &str) -> String {
    let mut limits = patient();
    change(&mut limits);
    let text = technique_text(&format!("for i = 1, math.huge do pcall(function() {body} end) end"));
    let error = only_error(&scripts(limits, &[("main.jsl", &text)]).run(&Request::new("main.jsl")));
    assert_eq!(error.origin.unwrap().line, 2);
    error.message
}

#[test]
fn endless_passes_run_past_their_limit() {
    let body =
        "program = program or shader.program({ fragment = white }) graph:fullscreen(`p{i}`, { program = program })";
    let message = refusal(|_| (), body);
    assert_eq!(message, "the technique ran past its limit of 4,096 passes");
}

/// Luau itself holds next to nothing of any of these.
#[test]
fn memory_held_in_rust_counts() {
    for body in [
        "graph:target(tostring(i))",
        "graph.output:after(tostring(i))",
        "graph:scope('a', function() end)",
        "long = long or ('a/'):rep(2000) require('./' .. long .. i)",
        "graph:intercept('output', function(target) return target end)",
        "data = data or buffer.create(1e6) graph:buffer(tostring(i), { element = 'UInt', data = data })",
        "x = (x or shader.time) + 1",
        "shader.program({ fragment = function() return shader.fragCoord end })",
    ] {
        assert_eq!(refusal(little_memory, body), "the script ran past its memory limit of 4 MiB", "{body}");
    }
}

#[test]
fn long_names_and_lists_are_refused_before_they_are_copied() {
    fails(&technique_text("graph:‸target(('a'):rep(5000))"), "longer than the limit of 4,096 bytes");
    fails(
        &technique_text("graph:‸option('a', 'a', table.create(1e6, ('a'):rep(4000)))"),
        "longer than the limit of 65,536",
    );
}

#[test]
fn a_file_that_would_take_too_much_memory_to_compile_is_refused_first() {
    let mut limits = patient();
    little_memory(&mut limits);
    let dense = format!("return function(a) return {{ {} }} end", "-a,".repeat(10_000));
    let scripts = scripts(limits, &[("main.jsl", "pcall(require, './dense')"), ("dense.luau", &dense)]);
    assert_eq!(
        only_error(&scripts.run(&Request::new("main.jsl"))).to_string(),
        "dense.luau:1:1 (main): this file has too many operations to compile within the memory limit of 4 MiB"
    );
}

/// This code has an operation for every three bytes, which is far denser than what people write.
#[cfg(target_os = "linux")]
#[test]
fn the_largest_source_file_loads_within_the_memory_limit() {
    use std::io::Read;

    let (limits, project) = (Limits::default(), crate::support::Project::new());
    let statements = "t.a=t.a+t.a\n".repeat((limits.source_bytes - 200) / 12);
    // It prints more than a pipe holds, so the process stays until that has been read.
    project.write("large.luau", format!("print(('x'):rep(2 ^ 21)) local t = {{}} return function()\n{statements}end"));
    let mut command = crate::support::jess(&project.path(""));
    command.args(["check", "large.luau"]).stdout(std::process::Stdio::null()).stderr(std::process::Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stderr.as_mut().unwrap().read_exact(&mut [0; 1024]).unwrap();
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    assert!(child.wait_with_output().unwrap().status.success());

    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB")).unwrap();
    let peak_bytes = peak.trim().parse::<usize>().unwrap() << 10;
    assert!(peak_bytes < limits.memory_bytes, "it peaked at {} MiB", peak_bytes >> 20);
}

#[test]
fn a_memory_limit_too_small_for_the_vm_is_an_error() {
    let mut limits = patient();
    limits.memory_bytes = 64 << 10;
    let error = only_error(&scripts(limits, &[("main.jsl", "return 1")]).run(&Request::new("main.jsl")));
    assert_eq!(error.message, "cannot run main.jsl: its memory limit of 65,536 bytes is too small");
}

/// A run's VM is opened before the run is known, on a thread that earlier runs have used.
#[test]
fn a_run_takes_nothing_from_those_before_it() {
    let mut strict = patient();
    little_memory(&mut strict);
    let text = "count = (count or 0) + 1 print(count, #buffer.tostring(buffer.create(2 ^ 23)))";
    for _ in 0..3 {
        let error = only_error(&scripts(strict, &[("main.jsl", text)]).run(&Request::new("main.jsl")));
        assert_eq!(error.message, "the script ran past its memory limit of 4 MiB");
        assert_eq!(scripts(patient(), &[("main.jsl", text)]).run(&Request::new("main.jsl")).printed, ["1\t8388608"]);
    }
}
