//! Goldens that no test uses are listed, and no others.

use std::fs;

use super::{RED, snapshot, units, without_gpu};
use crate::gpu::device::gpu;
use crate::support::{Project, Ran};

fn listed(ran: Ran) -> Vec<String> {
    let list = ran.stdout.split_once("goldens that no test uses:\n").map_or("", |(_, list)| list);
    list.lines().map_while(|line| line.strip_prefix("    ")).map(str::to_owned).collect()
}

fn golden(label: &str) -> String {
    format!("test.golden(test.render(require('./red'), {{ size = {{ 4, 4 }} }}), '{label}')")
}

/// `a.jsl` and `b.jsl` each have a golden `one` that they use. Each name in `copies` gets a copy of it.
fn project(copies: &[&str]) -> Option<Project> {
    gpu()?;
    let project = Project::new();
    project.write("red.luau", RED);
    project.write("a.jsl", units(&[("first", &golden("one"))]));
    project.write("b.jsl", units(&[("first", &golden("one"))]));
    assert_eq!(listed(project.jess(&["test", "--bless"])), [""; 0]);
    for copy in copies {
        project.write(copy, fs::read(project.path("a.one.png")).unwrap());
    }
    Some(project)
}

#[test]
fn those_of_lost_labels_and_lost_cases_are_listed_and_kept() {
    let unused = ["a.old.png", "a.old@nvidia.png", "deep/gone.png", "gone.one.png"];
    let others = ["a.one@nvidia.png", "gone.one.actual.png", "gone.one.diff.png", ".hidden/gone.png"];
    let Some(project) = project(&[unused, others].concat()) else { return };
    project.write("gone.wgsl", "// jess golden\n");
    project.write("mine.wgsl", "// my own shader\n");
    project.write("a.texture.png", crate::cli::watch::png([1, 2, 3]));
    let before = snapshot(&project);
    let ran = project.jess(&["test", "--bless"]);
    assert_eq!((ran.status, ran.summary()), (0, "2 passed, 0 failed"));
    assert_eq!(listed(ran), [&unused[..], &["gone.wgsl"]].concat());
    assert!(snapshot(&project) == before);
    assert_eq!(listed(project.jess(&["test", "./a.jsl"])), unused[..2]);
    assert_eq!(listed(project.jess(&["test", "b.jsl"])), [""; 0]);
}

#[test]
fn a_run_of_some_tests_lists_none() {
    let Some(project) = project(&["a.old.png"]) else { return };
    for flag in ["--filter=a.jsl", "--shard=1/2", "--shard=2/2"] {
        assert_eq!(listed(project.jess(&["test", flag])), [""; 0], "{flag}");
    }
}

#[test]
fn a_case_that_does_not_reach_its_end_keeps_its_goldens_off_the_list() {
    let Some(project) = project(&["b.old.png"]) else { return };
    for stop in ["test.skip('later')", "error('no')", "syntax error"] {
        project.write("a.jsl", units(&[("first", &format!("{stop} {}", golden("one")))]));
        assert_eq!(listed(project.jess(&["test"])), ["b.old.png"], "{stop}");
    }
    if cfg!(target_os = "linux") {
        assert_eq!(listed(without_gpu(&project, &[])), [""; 0]);
    }
}

#[test]
fn one_that_another_case_uses_or_may_use_is_not_listed() {
    let Some(project) = project(&["gone.png", "a.b.one.png"]) else { return };
    project.write("a.b.jsl", units(&[("first", &golden("one"))]));
    project.write("slot.luau", "local t = jess.shader.texture('t') return jess.shader.program({ fragment = function(p) return t:sample(p.uv) end })");
    let sample = "test.render(require('./slot'), { set = { t = './gone.png' } })";
    for body in [sample.to_owned(), format!("test.skip('later') {sample}")] {
        project.write("c.jsl", units(&[("samples", &body)]));
        assert_eq!(listed(project.jess(&["test"])), [""; 0], "{body}");
    }
    assert_eq!(listed(project.jess(&["test", "a.jsl"])), [""; 0]);
}

#[cfg(unix)]
#[test]
fn one_that_a_link_leads_to_is_not_listed() {
    let Some(project) = project(&["shared.png"]) else { return };
    fs::remove_file(project.path("a.one.png")).unwrap();
    std::os::unix::fs::symlink("shared.png", project.path("a.one.png")).unwrap();
    assert_eq!(listed(project.jess(&["test"])), [""; 0]);
}
