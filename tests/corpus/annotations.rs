//! An error that is missing, extra or elsewhere fails its case.

use super::without_gpu;
use crate::support::{Project, Ran};

/// Its error is at column 13.
const WRONG: &str = "jess.shader.dto(1, 2)";
const CULLING: &str = r#"return jess.render.technique("t", function(graph)
    local function white() return jess.shader.vec4(1) end
    graph:fullscreen("first", { fragment = white })FIRST
    graph:fullscreen("second", { fragment = white })SECOND
    graph:fullscreen("last", { color = graph.output, fragment = white })
end)"#;

fn run(text: &str) -> Ran {
    let project = Project::new();
    project.write("case.jsl", text);
    project.write("library.luau", "return function(x)\n\treturn x.y\nend");
    // Blessing must make no difference to any of these.
    let ran = without_gpu(&project, &["--bless"]);
    assert_eq!(std::fs::read_to_string(project.path("case.jsl")).unwrap(), text);
    ran
}

#[test]
fn an_expected_error_passes_with_or_without_its_column() {
    for annotation in ["--~ error 13: has no \"dto\"", "--~ error: did you mean", "--~error  13 :dto  "] {
        let ran = run(&format!("\n{WRONG} {annotation}\n"));
        assert_eq!((ran.status, ran.summary(), &*ran.stderr), (0, "1 passed, 0 failed", ""), "{annotation}");
    }
}

#[test]
fn a_wrong_annotation_shows_both_what_was_expected_and_what_happened() {
    let wrong = [
        (format!("{WRONG} --~ error 14: dto"), "expected an error at column 14 that says \"dto\""),
        (format!("{WRONG} --~ error: cross"), "expected an error on this line that says \"cross\""),
        (format!("{WRONG} --~ warning: dto"), "expected a warning on this line"),
        (format!("{WRONG}\n--~ error: dto"), "case.jsl:2:1 (case): expected an error on this line"),
    ];
    for (text, complaint) in wrong {
        let ran = run(&text);
        assert!(ran.stderr.contains("case.jsl:1:13 (case): @jess/shader has no \"dto\""), "{ran:?}");
        ran.fails(1, complaint);
    }
}

#[test]
fn an_error_needs_an_annotation_and_an_annotation_needs_an_error() {
    run(WRONG).fails(1, "has no \"dto\"");
    run("local fine = 1 --~ error: anything").fails(1, "but there is none");
    run(&format!("{WRONG} --~ error: dto --~ error: dto")).fails(1, "but there is none");
}

#[test]
fn each_error_on_a_line_takes_an_annotation_of_its_own() {
    let line = "local s = jess.shader\nreturn s.program({ fragment = function()\n\
                return s.vec4(s.dot(s.mouse, s.cameraPosition), s.cross(s.mouse, s.mouse))";
    run(&format!("{line} --~ error: invalid --~ error: dot(Vec2f, Vec3f)\nend }})")).succeeds();
    run(&format!("{line} --~ error: dot(Vec2f, Vec3f)\nend }})")).fails(1, "cross(Vec2f, Vec2f)");
}

#[test]
fn a_malformed_annotation_fails() {
    for annotation in ["--~ eror: dto", "--~ error dto", "--~ error x: dto", "--~ error:", "--~ error 1 2: dto"] {
        run(&format!("local fine = 1 {annotation}")).fails(1, "case.jsl:1:16 (case): cannot read this annotation");
    }
}

#[test]
fn a_fault_in_a_library_is_expected_at_the_call_that_led_there() {
    run("local get = require('./library')\nget(nil) --~ error 1: attempt to index nil").succeeds();
    // The fault is on line 2 of the library, which is not line 2 of the case.
    run("local get = require('./library')\n--~ error: attempt to index nil\nget(nil)").fails(1, "library.luau:2:11");
}

#[test]
fn warnings_only_print_until_the_file_expects_one() {
    let with = |first, second| run(&CULLING.replace("FIRST", first).replace("SECOND", second));
    let ran = with("", "");
    assert!(ran.status == 0 && ran.stderr.contains("warning: pass \"first\" is culled"), "{ran:?}");
    with("--~ warning: culled", "").fails(1, "unexpected warning: pass \"second\" is culled");
    let ran = with("--~ warning: culled", "--~ warning 11: culled");
    assert_eq!((ran.status, &*ran.stderr), (0, ""));
}

#[test]
fn a_file_as_windows_saves_it_has_the_same_columns() {
    run(&format!("\u{feff}-- größe\r\n\tlocal _ = 'é'; {WRONG} --~ error 29: \"dot\"?\r\n")).succeeds();
    run(&format!("\u{feff}{WRONG} --~ error 13: dto\r\n")).succeeds();
}

#[test]
fn a_filter_that_leaves_a_test_out_does_not_miss_its_error() {
    let project = Project::new();
    let cases = "local test = require('@jess/test')\ntest.case('first', print)\ntest.case('second', function()";
    project.write("case.jsl", format!("{cases}\n{WRONG} --~ error: dto\nend)"));
    assert_eq!(without_gpu(&project, &[]).summary(), "2 passed, 0 failed");
    assert_eq!(without_gpu(&project, &["--filter", "first"]).summary(), "1 passed, 0 failed");
}
