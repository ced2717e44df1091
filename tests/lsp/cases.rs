//! Files of tests.

use std::collections::BTreeMap;

use super::editor::{Editor, assert_holds};
use super::{BAD, BAD_MESSAGE, GOOD, HELPER, fragment};

fn tests(bodies: &[&str]) -> String {
    let cases =
        bodies.iter().zip(1..).map(|(body, number)| format!("test.case(\"{number}\", function()\n{body}\nend)\n"));
    format!(
        "local shader = require(\"@jess/shader\")\nlocal test = require(\"@jess/test\")\n{}",
        cases.collect::<String>()
    )
}

#[test]
fn a_helper_is_checked_through_its_tests() {
    let mut editor = Editor::new();
    let evaluate =
        |value| format!("test.near(test.evaluate(function() return require(\"../scale\")({value}) end), 99)");
    editor.project.write("tests/scale.jsl", tests(&[&evaluate("shader.vec3(1)"), &evaluate("shader.vec2(1)")]));
    editor.edit("scale.luau", HELPER);
    editor.expect("scale.luau", &[]);
    editor.expect("tests/scale.jsl", &[]);
    assert_holds(&editor.hover("scale.luau", "function(‸value)"), &["value: Vec2f | Vec3f"]);
    editor.edit("scale.luau", &HELPER.replace("value, value", "value, shader.vec3(1)"));
    editor.expect("scale.luau", &[("dot", BAD_MESSAGE)]);
}

#[test]
fn an_expected_error_is_no_error_and_a_missing_one_is() {
    let mut editor = Editor::new();
    editor.edit("case.jsl", &fragment(&format!("{BAD} --~ error: {BAD_MESSAGE}")));
    editor.expect("case.jsl", &[]);
    let fails = "test.fails(function() shader.sampler({ filter = 1 }) end, \"linear\")";
    editor.edit("case.jsl", &tests(&[fails, "error(\"meant\") --~ error: meant"]));
    editor.expect("case.jsl", &[]);
    editor.edit("case.jsl", &tests(&["test.equal(1, 2)", "--~ error: gone"]));
    editor.expect("case.jsl", &[("equal", "expected 2"), ("--~ error: gone", "expected an error on this line")]);
    // What the annotation expects may come after the drawing.
    editor.edit("case.jsl", &tests(&["test.evaluate(function() return 1 end)\nerror(\"late\") --~ error: late"]));
    editor.expect("case.jsl", &[]);
}

#[test]
fn the_test_module_may_come_through_a_helper() {
    let mut editor = Editor::new();
    editor.project.write("helpers.luau", "return require(\"@jess/test\")");
    editor.edit("case.jsl", "local test = require(\"./helpers\")\ntest.case(\"a\", function() test.near(1, 2) end)");
    editor.expect("case.jsl", &[("near", "expected 2")]);
}

#[test]
fn no_file_is_written_or_removed() {
    let mut editor = Editor::new();
    editor.project.write("case.jsl", fragment(GOOD));
    editor.project.jess(&["test", "case.jsl", "--add", "wgsl,png"]).succeeds();
    editor.project.write("case.jsl", fragment("return shader.vec4(1)"));
    assert_eq!(editor.project.jess(&["test", "case.jsl"]).status, 1);
    let folder = editor.project.path("");
    let contents = || -> BTreeMap<_, _> {
        let paths = walkdir::WalkDir::new(&folder).into_iter().map(|entry| entry.unwrap().into_path());
        paths.map(|path| (path.clone(), std::fs::read(path).ok())).collect()
    };
    let before = contents();
    assert!(before.contains_key(&folder.join("case.diff.png")));

    let golden =
        "test.golden(test.render(shader.program({ fragment = function() return shader.vec4(1) end })), \"new\")";
    editor.edit("case.jsl", &(tests(&[golden]) + &fragment("local white = shader.vec4(1) return white")));
    editor.expect("case.jsl", &[]);
    assert_holds(&editor.hinted("case.jsl"), &["white‹: Vec4f›"]);
    assert!(contents() == before);
}
