//! Files that change, go away, or are in odd places.

use std::fs;

use serde_json::json;

use super::editor::{Editor, assert_holds, like_vs_code};
use super::{BAD, BAD_MESSAGE, GOOD, HELPER, fragment, technique};
use crate::support::Project;

const USES_HELPER: &str = "return require(\"./scale\")(pixel.uv).xyxy";

fn broken_helper() -> String {
    HELPER.replace("value, value", "value, shader.vec3(1)")
}

#[test]
fn a_change_on_the_disk_is_noticed_though_the_editor_says_nothing() {
    let mut editor = Editor::with(&[], json!({ "workspace": { "inlayHint": { "refreshSupport": true } } }));
    editor.edit("main.jsl", &fragment(USES_HELPER));
    editor.expect("main.jsl", &[("require", "no module")]);
    let refreshes = editor.sent("workspace/inlayHint/refresh").len();
    editor.project.write("scale.luau", broken_helper());
    editor.wait_until(|editor| editor.shown("scale.luau").len() == 1);
    editor.project.write("scale.luau", HELPER);
    editor.wait_until(|editor| editor.shown("scale.luau").is_empty() && editor.shown("main.jsl").is_empty());
    editor.wait_until(|editor| editor.sent("workspace/inlayHint/refresh").len() > refreshes);
    fs::remove_file(editor.project.path("scale.luau")).unwrap();
    editor.wait_until(|editor| editor.shown("main.jsl").len() == 1);
}

#[test]
fn a_new_file_that_requires_an_open_module_is_run_until_it_is_deleted() {
    let mut editor =
        Editor::with(&[], json!({ "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } } }));
    editor.edit("scale.luau", &broken_helper());
    editor.expect("scale.luau", &[]);
    assert_eq!(
        editor.sent("client/registerCapability")[0]["registrations"][0]["method"],
        "workspace/didChangeWatchedFiles"
    );
    let path = editor.project.write("main.jsl", fragment(USES_HELPER));
    editor.notify(
        "workspace/didChangeWatchedFiles",
        json!({ "changes": [{ "uri": editor.uri("main.jsl"), "type": 1 }] }),
    );
    editor.wait_until(|editor| editor.shown("scale.luau").len() == 1);
    fs::remove_file(path).unwrap();
    editor.expect("scale.luau", &[]);
    editor.expect("main.jsl", &[]);
}

#[test]
fn closing_drops_unsaved_text_and_renaming_moves_diagnostics() {
    let mut editor = Editor::new();
    editor.project.write("scale.luau", HELPER);
    editor.edit("main.jsl", &fragment(USES_HELPER));
    editor.edit("scale.luau", &broken_helper());
    editor.expect("scale.luau", &[("dot", BAD_MESSAGE)]);
    editor.close("scale.luau");
    editor.expect("scale.luau", &[]);
    editor.expect("main.jsl", &[]);

    editor.edit("main.jsl", &fragment(BAD));
    editor.expect("main.jsl", &[("dot", BAD_MESSAGE)]);
    editor.close("main.jsl");
    editor.edit("renamed.jsl", &fragment(BAD));
    editor.expect("renamed.jsl", &[("dot", BAD_MESSAGE)]);
    editor.expect("main.jsl", &[]);
}

#[test]
fn an_unsaved_configuration_and_a_missing_image_count() {
    let mut editor = Editor::new();
    editor.project.write("lib/name.luau", "return \"./sky.png\"");
    let pass = "graph:fullscreen(\"show\", { color = graph.output, fragment = function(pixel) return sky:sample(pixel.uv) end })";
    editor.edit("main.jsl", &technique(&format!("local sky = graph:image(\"sky\", require(\"@lib/name\"))\n{pass}")));
    editor.expect("main.jsl", &[("require", "no .luaurc defines")]);
    editor.edit(".luaurc", r#"{ "aliases": { "lib": "./lib" } }"#);
    editor.expect("main.jsl", &[("image", "sky.png: no such file")]);
    editor.project.write("sky.png", "");
    editor.expect("main.jsl", &[]);
}

#[test]
fn an_untitled_document_lies_in_the_workspace() {
    let mut editor = Editor::new();
    editor.project.write("scale.luau", HELPER);
    for name in ["untitled:Untitled-1", "file://"] {
        editor.edit(name, &fragment("return shader.vec4(shader.dot(require(\"./scale\")(pixel.uv), shader.vec3(1)))"));
        editor.expect(name, &[("dot", BAD_MESSAGE)]);
        assert_holds(&editor.hover(name, "pixel.‸uv"), &["Vec2f"]);
        editor.close(name);
        editor.expect(name, &[]);
    }
}

#[test]
fn files_are_checked_with_no_workspace_and_no_project() {
    let mut editor = Editor::uninitialized(&[]);
    editor.request("initialize", json!({ "rootUri": null, "capabilities": {} }));
    editor.project.write("main.jsl", fragment(USES_HELPER));
    editor.edit("scale.luau", &broken_helper());
    editor.expect("scale.luau", &[("dot", BAD_MESSAGE)]);
}

#[test]
fn opening_a_file_does_not_bring_it_into_a_project() {
    let outside = Project::new();
    let path = outside.write("scale.luau", HELPER);
    let folder = outside.path("");
    let request = format!("../{}/scale", folder.file_name().unwrap().display());
    let refused = [("require", "outside the project")];
    for (flags, expected) in [(&[][..], &refused[..]), (&["--allow-read", folder.to_str().unwrap()], &[])] {
        let mut editor = Editor::with(flags, json!({}));
        editor.edit(&like_vs_code(&path), HELPER);
        editor.edit("main.jsl", &fragment(&USES_HELPER.replace("./scale", &request)));
        editor.expect("main.jsl", expected);
    }
}

#[cfg(unix)]
#[test]
fn a_document_stands_in_for_its_file_through_a_link() {
    let mut editor = Editor::new();
    editor.project.write("real/scale.luau", HELPER);
    editor.project.write("real/main.jsl", fragment(USES_HELPER));
    std::os::unix::fs::symlink("real", editor.project.path("link")).unwrap();
    std::os::unix::fs::symlink("..", editor.project.path("real/loop")).unwrap();
    editor.edit("link/scale.luau", &broken_helper());
    editor.expect("link/scale.luau", &[("dot", BAD_MESSAGE)]);
    editor.expect("real/scale.luau", &[]);
}

#[test]
fn a_large_workspace_runs_only_what_bears_on_the_open_files() {
    let mut editor = Editor::with(&["--time-limit", "100000"], json!({}));
    for number in 0..500 {
        editor.project.write(&format!("others/{number}/main.jsl"), "require(\"./scale\") while true do end");
        editor.project.write(&format!("users/{number}.jsl"), fragment(&USES_HELPER.replace("./", "../")));
    }
    editor.project.write("node_modules/main.jsl", "require(\"../scale\") while true do end");
    editor.edit("scale.luau", &broken_helper());
    editor.expect("scale.luau", &[("dot", BAD_MESSAGE)]);
    assert_holds(editor.sent("window/logMessage")[0]["message"].as_str().unwrap(), &["only the nearest 16"]);
}

#[test]
fn a_document_past_the_limit_is_refused() {
    let mut editor = Editor::new();
    editor.edit("main.jsl", &format!("{}{}", fragment(GOOD), "-- filler\n".repeat(110_000)));
    assert_eq!(editor.diagnostics("main.jsl")[0]["code"], "size-limit");
    assert_eq!(editor.hover("main.jsl", "pixel.‸uv"), "");
}
