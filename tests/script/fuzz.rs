//! Seeded mutations of scripts that use every builder: each builds, or gets a located error.

use std::time::Duration;

use jess::lua::{Limits, Request};
use jess::technique::{Capabilities, CompileOptions};

use super::scripts;

const TECHNIQUE: &str = include_str!("builders.jsl");

/// Deletes, repeats, swaps or inserts a few words.
pub(super) fn mutate(random: &mut fastrand::Rng, text: &str, extra: &[&str]) -> String {
    let mut words: Vec<_> = text.split_inclusive(|letter: char| !letter.is_alphanumeric()).collect();
    for _ in 0..random.u32(1..3) {
        let (at, other) = (random.usize(..words.len()), random.usize(..words.len()));
        match random.u32(..4) {
            0 => drop(words.remove(at)),
            1 => words.insert(at, words[other]),
            2 => words.swap(at, other),
            _ => words.insert(at, random.choice(extra).unwrap()),
        }
    }
    words.concat()
}

/// Replaces one literal or name, which keeps the syntax and so reaches the builders.
fn replace_operand(random: &mut fastrand::Rng, text: &str) -> String {
    let operands = "nil true 0 -1 0.5 3 7 1e39 (0/0) 4294967295 65536 '' 'output' 'a/b' {} {1} {0,0} {1,2,3,4,5} {{}} {x=1} \
        print graph shader graph.output scene depth items sky scene:mip(1) scene:previous() scene:after('glow') \
        depth:previous() sky:layer(2) items:previous() flat shader.time shader.view shader.vec3(1) shader.vec4 shader.sampler()";
    let operands: Vec<_> = operands.split_whitespace().collect();
    let body = text.find("function(graph)").unwrap_or(0);
    let starts: Vec<_> = ["= ", "(", ", "]
        .iter()
        .flat_map(|before| text.match_indices(before).map(|(at, _)| at + before.len()))
        .filter(|&start| start > body)
        .collect();
    let start = random.choice(starts).unwrap();
    let mut depth = 0;
    let ends = |letter| {
        depth += i32::from("({".contains(letter)) - i32::from(")}".contains(letter));
        depth < 0 || depth == 0 && ",\n".contains(letter)
    };
    let end = text[start..].find(ends).map_or(text.len(), |length| start + length);
    format!("{}{}{}", &text[..start], random.choice(operands).unwrap(), &text[end..])
}

/// Whether it built and compiled.
fn survives(text: &str) -> bool {
    let mut limits = Limits::default();
    (limits.time, limits.expressions) = (Duration::from_secs(1), 20_000);
    let run = scripts(limits, &[("main.jsl", text)]).run(&Request::new("main.jsl"));
    let compiled =
        run.technique.map(|technique| technique.compile(&Capabilities::default(), &CompileOptions::default()));
    for fault in run
        .diagnostics
        .iter()
        .chain(compiled.iter().flat_map(|result| result.as_ref().err()).flat_map(|faults| faults.iter()))
    {
        let is_ours = !["error converting", "bad argument", "userdata is", "borrow", "[jess]"]
            .iter()
            .any(|words| fault.message.contains(words));
        assert!(is_ours && fault.origin.is_some(), "{fault}");
    }
    compiled.is_some_and(|result| result.is_ok())
}

#[test]
fn mutated_builders_build_or_give_a_located_error() {
    assert!(survives(TECHNIQUE), "{}", super::run(TECHNIQUE).diagnostics);
    let (mut built, mut failures) = (0, Vec::new());
    for seed in 0..crate::support::cases(300) {
        let mut random = fastrand::Rng::with_seed(seed);
        let text = match seed % 4 {
            0 => mutate(&mut random, TECHNIQUE, &["-", ":", ".", "\n", " nil ", "{}", "()"]),
            _ => (0..random.u32(1..3)).fold(TECHNIQUE.to_owned(), |text, _| replace_operand(&mut random, &text)),
        };
        match std::panic::catch_unwind(|| survives(&text)) {
            Ok(survived) => built += u32::from(survived),
            Err(_) => failures.push((
                seed,
                text.lines().filter(|line| !TECHNIQUE.lines().any(|old| old == *line)).collect::<String>(),
            )),
        }
    }
    assert!(failures.is_empty(), "these seeds and changed lines failed: {failures:#?}");
    assert!(built > 10, "only {built} mutants built");
}
