//! Every `sh` block in the README and the manual runs. `tests/corpus/manual.rs` does the same for Luau samples.
//!
//! A page's blocks run in order, in one shell and one scratch folder, as a reader would type them. `fixtures.rs` says
//! which files they find there. `shell.bash` says which commands are not run for real.

mod fixtures;

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::gpu::device::gpu;
use crate::support::{Project, Ran};

/// A fenced block of a page.
struct Block<'a> {
    /// The line of its opening fence.
    line: usize,
    language: &'a str,
    text: String,
}

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn blocks(page: &str) -> Vec<Block<'_>> {
    let mut lines = page.lines().zip(1..);
    let mut blocks = Vec::new();
    while let Some((opening, line)) = lines.find(|(text, _)| text.trim_start().starts_with("```")) {
        let body = lines.by_ref().map(|(text, _)| text).take_while(|text| text.trim() != "```");
        let text = body.collect::<Vec<_>>().join("\n");
        blocks.push(Block { line, language: opening.trim().trim_start_matches('`'), text });
    }
    blocks
}

/// Runs a page's `sh` blocks. If any command fails, the error is what they all printed on stderr.
fn run_page(name: &str, page: &str) -> Result<(), String> {
    let (blocks, scratch) = (blocks(page), Project::new());
    let mut script = include_str!("shell.bash").to_owned();
    for (position, block) in blocks.iter().enumerate().filter(|(_, block)| block.language == "sh") {
        let line = block.line;
        fixtures::write(&scratch, &format!("fixtures/{line}"), &block.text, &blocks[..position]);
        writeln!(script, "start_block '{name}' {line}\n{}", block.text).unwrap();
    }
    script.push_str("exit $failed\n");

    let mut bash = Command::new("bash");
    bash.arg(scratch.write("page.bash", script)).current_dir(scratch.path(""));
    bash.env("JESS", env!("CARGO_BIN_EXE_jess")).env_remove("JESS_BLESS");
    let ran = Ran::of(&mut bash);
    if ran.status == 0 { Ok(()) } else { Err(ran.stderr) }
}

#[test]
fn every_shell_sample_runs() {
    if gpu().is_none() {
        return;
    }
    let docs = fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let is_page = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "md");
    let (mut samples, mut failures) = (0, Vec::new());
    for path in docs.filter(is_page).chain([repository().join("README.md")]) {
        let page = fs::read_to_string(&path).unwrap();
        samples += blocks(&page).iter().filter(|block| block.language == "sh").count();
        failures.extend(run_page(path.file_name().unwrap().to_str().unwrap(), &page).err());
    }
    assert!(samples > 10, "the samples were not found");
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_wrong_sample_fails_at_its_line() {
    let samples = [
        "jess render -o missing-its-file.png",
        "jess check glow.jsl --set noSuchName=1",
        "jess view glow.jsl --no-such-flag",
        "jess view no-such-file.jsl",
        "jess graph no-such-file.jsl --format dot | dot -Tsvg > graph.svg",
        "no-such-program",
    ];
    for sample in samples {
        let page = format!("Some text.\n\n```sh\n{sample}\njess completions bash\n```\n");
        let Err(printed) = run_page("page.md", &page) else { panic!("`{sample}` passed") };
        assert!(printed.contains("page.md:3: a command failed"), "{printed}");
    }
}
