//! Coverage follows a random function's control flow, and neither it nor an assertion changes the function's WGSL.

use std::collections::{BTreeMap, BTreeSet};

use super::{REFUSALS, write_tools, writer};
use crate::support::{Project, cases};

const FUNCTIONS: u64 = 30;

const ON_GPU: &str = "test.read(technique({ { make = make } }), 'results', { size = { 1, 1 } })";
const PRINTS_WGSL: &str = "print((string.gsub(test.build(function(graph)
    technique({ { make = make } })(graph)
    graph:compute('keep', { over = { 1 }, keep = true, run = function() graph:find('results'):store(0, 0) end })
end).wgsl, '\\n', ' ')))";

/// Runs `body` on the `make` of each function. It gives all that was printed, the modules that were not refused, and
/// the coverage if the flags ask for it.
fn run(body: &str, edit: fn(String) -> String, flags: &[&str]) -> (Vec<String>, BTreeSet<String>, String) {
    let project = Project::new();
    write_tools(&project);
    let mut script =
        "local test, technique, tools = require('@jess/test'), require('./technique'), require('./tools')\n".to_owned();
    for seed in 0..cases(FUNCTIONS) {
        project.write(&format!("seed{seed}.luau"), edit(writer::module(seed)));
        script +=
            &format!("test.case('seed{seed}.luau', function() local make = require('./seed{seed}') {body} end)\n");
    }
    project.write("main.jsl", script);
    let ran = project.jess(&[&["test"], flags].concat());
    let passed = ran.stdout.lines().filter_map(|line| Some(line.split_once("ok      main.jsl: ")?.1.to_owned()));
    let passed: BTreeSet<_> = passed.collect();
    let refused = ran.stderr.lines().filter(|line| line.starts_with("seed") && line.contains(REFUSALS[0].1)).count();
    assert!(passed.len() + refused >= cases(FUNCTIONS) as usize && !ran.stderr.contains("cannot count"), "{ran:?}");
    let printed = ran.stderr.lines().filter(|line| line.contains("@compute")).map(str::to_owned).collect();
    (printed, passed, std::fs::read_to_string(project.path("lcov.info")).unwrap_or_default())
}

/// The lines of each file that a tracefile has as covered.
fn covered(lcov: &str) -> BTreeMap<&str, Vec<&str>> {
    let records = lcov.split("SF:").skip(1).map(|record| {
        let counts = record.lines().filter_map(|line| line.strip_prefix("DA:")?.split_once(','));
        (record.lines().next().unwrap(), counts.filter(|count| count.1 != "0").map(|count| count.0).collect())
    });
    records.collect()
}

#[test]
fn the_gpu_covers_the_lines_that_numbers_do() {
    if crate::gpu::device::gpu().is_none() {
        return;
    }
    let [(_, _, on_numbers), (_, passed, on_gpu)] =
        ["tools.onNumbers(make)", ON_GPU].map(|body| run(body, |module| module, &["--coverage", "lcov.info"]));
    let (on_numbers, on_gpu) = (covered(&on_numbers), covered(&on_gpu));
    for name in &passed {
        let module = writer::module(name.trim_matches(|letter: char| !letter.is_ascii_digit()).parse().unwrap());
        assert_eq!(on_gpu[&**name], on_numbers[&**name], "{name}:\n{module}");
    }
}

/// Puts an assertion that holds before each declaration within a function.
fn with_assertions(module: String) -> String {
    let line = |line: &str| match line.starts_with("\t\t") && line.trim_start().starts_with("local ") {
        true => format!("assert(shader.sin(shader.time) < 2 or shader.time > 1); {line}\n"),
        false => format!("{line}\n"),
    };
    module.lines().map(line).collect()
}

#[test]
fn checks_change_no_wgsl() {
    let wgsl = run(PRINTS_WGSL, |module| module, &[]).0;
    assert!(wgsl.len() as u64 > cases(FUNCTIONS) / 2);
    for other in
        [run(PRINTS_WGSL, with_assertions, &[]), run(PRINTS_WGSL, with_assertions, &["--coverage", "lcov.info"])]
    {
        assert_eq!(other.0.len(), wgsl.len());
        other.0.iter().zip(&wgsl).for_each(|(with, without)| assert_eq!(with, without));
    }
}

#[test]
fn assertions_that_hold_pass_wherever_they_stand() {
    if crate::gpu::device::gpu().is_some() {
        let passed = run(ON_GPU, with_assertions, &[]).1;
        assert!(passed.len() as u64 > cases(FUNCTIONS) / 2);
    }
}
