//! Text goldens, and blessing.

use std::fs;

use super::{RED, without_gpu};
use crate::support::{Project, Ran, jess};

fn blessed() -> Project {
    let project = Project::new();
    project.write("cases/red.jsl", RED);
    let ran = without_gpu(&project, &["--add", "wgsl,graph"]);
    assert!(ran.succeeds().contains("red.wgsl"));
    project
}

fn read(project: &Project, name: &str) -> String {
    fs::read_to_string(project.path(name)).unwrap()
}

/// A golden without its first line, which is the mark.
fn read_unmarked(project: &Project, name: &str) -> String {
    read(project, name).split_once('\n').unwrap().1.to_owned()
}

#[test]
fn goldens_are_what_the_commands_print_from_any_folder() {
    let project = blessed();
    assert_eq!(read_unmarked(&project, "cases/red.wgsl"), project.jess(&["wgsl", "cases/red.jsl"]).succeeds());
    assert_eq!(read_unmarked(&project, "cases/red.graph"), project.jess(&["graph", "cases/red.jsl"]).succeeds());
    let absolute = project.path("cases/red.jsl");
    without_gpu(&Project::new(), &[absolute.to_str().unwrap()]).succeeds();
}

#[test]
fn a_change_fails_with_a_diff_until_it_is_blessed() {
    let project = blessed();
    let before = read(&project, "cases/red.wgsl");
    project.write("cases/red.jsl", RED.replace("1, 0, 0", "1, 0.25, 0"));
    let ran = without_gpu(&project, &["--add", "wgsl"]);
    assert!(ran.stderr.lines().any(|line| line.trim_start().starts_with('+') && line.contains("0.25")), "{ran:?}");
    ran.fails(1, "red.wgsl");
    assert_eq!(read(&project, "cases/red.wgsl"), before);

    let wrote = without_gpu(&project, &["--bless"]).succeeds();
    assert!(wrote.contains("red.wgsl") && !wrote.contains("red.graph"), "{wrote}");
    without_gpu(&project, &[]).succeeds();
    assert_eq!(fs::read_dir(project.path("cases")).unwrap().count(), 3, "no temporary file is left");
}

#[test]
fn the_environment_can_bless() {
    let project = blessed();
    project.write("cases/red.graph", read(&project, "cases/red.graph").replace("writes", "reads"));
    let with = |value| Ran::of(jess(&project.path("")).arg("test").env("JESS_BLESS", value));
    with("0").fails(1, "red.graph");
    with("1").succeeds();
    assert!(read(&project, "cases/red.graph").contains("writes: output"));
}

#[test]
fn line_endings_and_a_byte_order_mark_do_not_count() {
    let project = blessed();
    let windows = format!("\u{feff}{}\r\n", read(&project, "cases/red.wgsl").replace('\n', "\r\n"));
    project.write("cases/red.wgsl", &windows);
    without_gpu(&project, &[]).succeeds();
    without_gpu(&project, &["--bless"]).succeeds();
    assert_eq!(read(&project, "cases/red.wgsl"), windows);
}

#[test]
fn blessing_creates_no_golden_that_was_not_asked_for_and_spoils_none_for_an_error() {
    let project = blessed();
    let before = read(&project, "cases/red.wgsl");
    project.write("cases/red.jsl", RED.replace("vec4", "vec5"));
    project.write("cases/other.jsl", RED);
    without_gpu(&project, &["--bless"]).fails(1, "vec5");
    assert_eq!(read(&project, "cases/red.wgsl"), before);
    assert!(!project.path("cases/other.wgsl").exists());
}

#[test]
fn a_golden_whose_case_no_longer_returns_anything_fails() {
    let project = blessed();
    project.write("cases/red.jsl", RED.replacen("return", "local _ =", 1));
    without_gpu(&project, &[]).fails(1, "red.wgsl is a golden, but cases/red.jsl returns no technique or program");
}

#[test]
fn every_module_can_be_kept_for_another_compiler() {
    let project = blessed();
    project.write("cases/same.jsl", RED);
    without_gpu(&project, &["--keep-wgsl", "modules"]).succeeds();
    let kept = fs::read_dir(project.path("modules")).unwrap().map(|entry| fs::read_to_string(entry.unwrap().path()));
    assert_eq!(kept.map(Result::unwrap).collect::<Vec<_>>(), [read_unmarked(&project, "cases/red.wgsl")]);
}
