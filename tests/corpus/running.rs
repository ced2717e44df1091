//! Which cases run, how they are kept apart, and how they are reported.

use std::collections::BTreeSet;

use super::{RED, units, without_gpu};
use crate::support::{Project, Ran, jess};

/// A file that is one passing test.
const PASSING: &str = "require('@jess/test').equal(1, 1)";

/// The names of the tests that passed, in the order that they were printed.
fn passed(ran: &Ran) -> Vec<&str> {
    ran.stdout.lines().filter_map(|line| Some(line.split_once("] ok      ")?.1)).collect()
}

#[test]
fn every_jsl_file_is_a_case_once_and_in_order() {
    let project = Project::new();
    ["b.jsl", "a/deep/größe.jsl", "a/z.jsl"].iter().for_each(|name| drop(project.write(name, PASSING)));
    ["helper.luau", ".hidden/c.jsl", "notes.txt"].iter().for_each(|name| drop(project.write(name, "error('no')")));
    let ran = without_gpu(&project, &[]);
    assert_eq!(passed(&ran), ["a/deep/größe.jsl", "a/z.jsl", "b.jsl"]);
    assert!(ran.stdout.contains("[2/3] ok") && ran.summary() == "3 passed, 0 failed", "{ran:?}");
    assert_eq!(without_gpu(&project, &["./b.jsl", "a", ".", "--jobs", "3"]).stdout, ran.stdout);
}

#[test]
fn finding_no_case_is_a_failure() {
    let project = Project::new();
    project.write("helper.luau", "return {}");
    without_gpu(&project, &[]).fails(1, "there is no .jsl file");
    project.write("glow.jsl", PASSING);
    without_gpu(&project, &["glwo.jsl"]).fails(1, "cannot read glwo.jsl: no such file: did you mean \"glow.jsl\"?");
    without_gpu(&project, &["--filter", "bloom"]).fails(1, "no test matches \"bloom\"");
    without_gpu(&project, &["--filter", "glow", "--filter", "bloom"]).fails(1, "no test matches \"bloom\"");
}

#[test]
fn a_filter_searches_paths_and_names() {
    let project = Project::new();
    project.write("blur.jsl", units(&[("wide", ""), ("narrow", "")]));
    project.write("bloom.jsl", units(&[("wide", ""), ("broken", "error('no')")]));
    project.write("syntax.jsl", "local = ");
    assert_eq!(passed(&without_gpu(&project, &["--filter", "blur"])), ["blur.jsl: wide", "blur.jsl: narrow"]);
    let ran = without_gpu(&project, &["--filter", "bloom.jsl: w", "--filter", "narrow"]);
    assert_eq!((ran.status, passed(&ran)), (0, vec!["bloom.jsl: wide", "blur.jsl: narrow"]));
}

#[test]
fn shards_partition_the_files() {
    let project = Project::new();
    (0..7).for_each(|index| drop(project.write(&format!("{}/{index}.jsl", index % 2), units(&[("a", ""), ("b", "")]))));
    let whole = without_gpu(&project, &[]);
    for count in [1, 3, 8] {
        let shards: Vec<_> =
            (1..=count).map(|index| without_gpu(&project, &["--shard", &format!("{index}/{count}")])).collect();
        let names: Vec<_> = shards.iter().flat_map(passed).collect();
        assert!(shards.iter().all(|ran| ran.status == 0 && passed(ran).len() <= 2 * 7usize.div_ceil(count)));
        assert_eq!((names.len(), BTreeSet::from_iter(names)), (14, BTreeSet::from_iter(passed(&whole))));
    }
    for shard in ["0/2", "3/2", "1/0", "1", "a/b"] {
        without_gpu(&project, &["--shard", shard]).fails(2, "expected I/N");
    }
}

#[test]
fn files_share_no_state_and_a_failure_stops_no_other_test() {
    let project = Project::new();
    project.write("counter.luau", "return { count = 0 }");
    let bump = "local counter = require('./counter') counter.count += 1
        require('@jess/test').equal({ counter.count, leak }, { 1 }) leak = 1";
    ["a.jsl", "c.jsl"].iter().for_each(|name| drop(project.write(name, bump)));
    let in_a_stage = "jess.shader.program({ fragment = function() jess.shader.loop(2, error) end })";
    let builds = format!("test.build((function() {RED} end)())");
    let memory = "buffer.create(600 * 2 ^ 20)";
    project.write("b.jsl", units(&[("stage", in_a_stage), ("memory", memory), ("after", &builds)]));
    let ran = without_gpu(&project, &["--jobs", "1"]);
    assert_eq!((passed(&ran), ran.summary()), (vec!["a.jsl", "b.jsl: after", "c.jsl"], "3 passed, 2 failed"));
    assert!(ran.failures().contains("b.jsl: stage\n    b.jsl: memory"), "{ran:?}");
}

#[test]
fn a_unit_test_gets_the_same_random_numbers_alone_or_after_others() {
    let project = Project::new();
    project.write("a.jsl", units(&[("first", "math.random()"), ("second", "print(math.random())")]));
    let printed = without_gpu(&project, &[]).stderr;
    assert!(printed.starts_with("0."), "{printed}");
    assert_eq!(without_gpu(&project, &["--filter", "second"]).stderr, printed);
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_adapter_gpu_work_is_a_visible_skip_and_fails_under_ci() {
    let project = Project::new();
    project.write("red.jsl", RED);
    let evaluate = "test.evaluate(function() return 1 end)";
    let (caught, expected) =
        (format!("pcall(function() {evaluate} end)"), format!("test.fails(function() {evaluate} end, '')"));
    project.write("units.jsl", units(&[("cpu", ""), ("gpu", evaluate), ("caught", &caught), ("expected", &expected)]));
    let ran = without_gpu(&project, &[]);
    assert_eq!((ran.status, ran.summary()), (0, "2 passed, 0 failed, 4 skipped"));
    assert!(ran.stdout.contains("skipped red.jsl: picture (") && ran.stdout.contains("skipped units.jsl: gpu ("));

    let ran = Ran::of(super::without_adapters(&mut jess(&project.path(""))).arg("test").env("CI", "true"));
    assert_eq!(ran.summary(), "1 passed, 4 failed");
    ran.fails(1, "adapter");
}

#[test]
fn a_fault_is_found_even_where_the_drawing_would_be_skipped() {
    let project = Project::new();
    project.write("a.jsl", units(&[("unused", "test.render(function(graph) graph:target('spare') end)")]));
    without_gpu(&project, &[]).fails(1, "no pass uses \"spare\"");
}

#[test]
fn junit_has_every_result_and_keeps_markup_as_text() {
    let project = Project::new();
    let cases = [
        ("<b>&\"it's\"", "print('</system-out>\\0')"),
        ("wrong", "error('<a> ]]>')"),
        ("later", "test.skip('not yet')"),
    ];
    project.write("a & b.jsl", units(&cases));
    let ran = without_gpu(&project, &["--junit", "out/results.xml"]);
    assert_eq!((ran.status, ran.summary()), (1, "1 passed, 1 failed, 1 skipped"));
    let xml = std::fs::read_to_string(project.path("out/results.xml")).unwrap();
    let expected = [
        r#"<testsuite name="a &amp; b.jsl" tests="3" disabled="1" errors="0" failures="1""#,
        r#"<testcase name="&lt;b&gt;&amp;&quot;it&apos;s&quot;" classname="a &amp; b.jsl""#,
        r"<system-out>&lt;/system-out&gt;\u0000</system-out>",
        r#"<failure message="a &amp; b.jsl:3:33 (a &amp; b): &lt;a&gt; ]]&gt;">"#,
        r#"<skipped message="not yet""#,
    ];
    expected.iter().for_each(|piece| assert!(xml.contains(piece), "{piece} is not in {xml}"));
}

#[test]
fn other_commands_run_only_the_top_level_of_a_file_of_tests() {
    let project = Project::new();
    project.write("a.jsl", units(&[("wrong", "error('no')")]));
    project.jess(&["check", "a.jsl"]).succeeds();
    project.write("a.jsl", "require('@jess/test').equal(1, 1)");
    project.jess(&["check", "a.jsl"]).fails(1, "test.equal runs only under jess test");
}

#[test]
fn an_unsupported_backend_is_warned_of_once() {
    let project = Project::new();
    let draw = format!("test.render((function() {RED} end)())");
    project.write("a.jsl", units(&[("first", &draw), ("second", &draw)]));
    let ran = Ran::of(jess(&project.path("")).arg("test").env("WGPU_BACKEND", "gl").env_remove("WGPU_ADAPTER_NAME"));
    if ran.status == 0 {
        assert_eq!(ran.stderr.matches("OpenGL is unsupported").count(), 1, "{ran:?}");
    } else {
        // A machine with no OpenGL driver must fail, and not skip.
        ran.fails(1, "WGPU_BACKEND");
    }
}
