//! A function gives on shader values what it gives on numbers, or it is refused.
//!
//! Each random function runs three ways: on numbers in stock Luau, on numbers after jess has rewritten it, and on the
//! GPU. `JESS_RANDOM_SCALE=200` tries 20,000 functions.

mod checks;
mod control;
mod expressions;
mod statements;
mod writer;

use std::collections::BTreeMap;
use std::ops::Range;

use mlua::{Function, Lua, Table};

use crate::support::{Project, cases};

const TOOLS: &str = include_str!("tools.luau");
const FUNCTIONS_IN_A_PROGRAM: usize = 5;
const FUNCTIONS_IN_A_PROCESS: u64 = 100;

/// The refusals that these functions may meet: each kind, and words from its message.
const REFUSALS: &[(&str, &str)] = &[("a write that could tell a merged table from its original", "may be this one")];

#[test]
fn random_functions_give_on_the_gpu_what_they_give_on_numbers() {
    if crate::gpu::device::gpu().is_none() {
        return;
    }
    let count = cases(FUNCTIONS_IN_A_PROCESS);
    let mut refusals = BTreeMap::<&str, u64>::new();
    for start in (0..count).step_by(FUNCTIONS_IN_A_PROCESS as usize) {
        let mut failures = Vec::new();
        for (seed, verdict) in verdicts(start..start + FUNCTIONS_IN_A_PROCESS) {
            match REFUSALS.iter().find(|(_, words)| verdict.starts_with("refused") && verdict.contains(words)) {
                Some((kind, _)) => *refusals.entry(kind).or_default() += 1,
                None if verdict == "agrees" => {}
                None => failures.push(format!("seed {seed} {verdict}\n{}", writer::module(seed))),
            }
        }
        if let Some(shortest) = failures.iter().min_by_key(|failure| failure.len()) {
            panic!("{} functions failed. The shortest is {shortest}", failures.len());
        }
    }
    println!("{count} functions, and these refusals: {refusals:#?}");
    assert!(refusals.values().sum::<u64>() * 20 < count, "5% or more were refused: {refusals:#?}");
}

fn write_tools(project: &Project) {
    project.write("tools.luau", TOOLS);
    project.write("technique.luau", include_str!("technique.luau"));
}

/// What `compare.luau` says of each function.
fn verdicts(seeds: Range<u64>) -> BTreeMap<u64, String> {
    let project = Project::new();
    write_tools(&project);
    project.write("compare.luau", include_str!("compare.luau"));
    let subjects: Vec<_> = (seeds.clone())
        .map(|seed| {
            let module = writer::module(seed);
            let expected: Vec<_> = in_stock_luau(&module).iter().map(f64::to_string).collect();
            project.write(&format!("seed{seed}.luau"), module);
            format!("{{ seed = {seed}, make = require('./seed{seed}'), expected = {{ {} }} }}", expected.join(", "))
        })
        .collect();
    let mut script = String::from("local test, compare = require('@jess/test'), require('./compare')\n");
    for (index, batch) in subjects.chunks(FUNCTIONS_IN_A_PROGRAM).enumerate() {
        script += &format!("test.case('batch {index}', function() compare({{ {} }}) end)\n", batch.join(",\n"));
    }
    project.write("batches.jsl", script);

    let ran = project.jess(&["test"]);
    let lines = ran.stderr.lines().filter_map(|line| line.strip_prefix("verdict ")?.split_once(' '));
    let verdicts: BTreeMap<_, _> = lines.map(|(seed, verdict)| (seed.parse().unwrap(), verdict.to_owned())).collect();
    assert!(ran.status == 0 && verdicts.keys().copied().eq(seeds), "{}{}", ran.stdout, ran.stderr);
    verdicts
}

fn in_stock_luau(module: &str) -> Vec<f64> {
    let lua = Lua::new();
    let tools: Table = lua.load(TOOLS).eval().unwrap();
    let on_numbers: Function = tools.get("onNumbers").unwrap();
    let results = lua.load(module).eval::<Function>().and_then(|make| on_numbers.call(make));
    results.unwrap_or_else(|error| panic!("{error}\n{module}"))
}
