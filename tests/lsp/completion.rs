//! Completion, mostly in text that does not parse.

use serde_json::Value;

use super::editor::{Editor, apply};
use super::{HELPER, PASSES, fragment, technique};

/// The items for a text in which `‸` marks the cursor.
fn complete(editor: &mut Editor, name: &str, marked: &str) -> Vec<Value> {
    editor.edit(name, &marked.replace('‸', ""));
    let list = editor.request("textDocument/completion", editor.at(name, marked));
    list["items"].as_array().cloned().unwrap_or_default()
}

#[track_caller]
fn assert_offers(editor: &mut Editor, marked: &str, wanted: &[&str], unwanted: &[&str]) {
    let items = complete(editor, "main.jsl", marked);
    let labels: Vec<_> = items.iter().map(|item| item["label"].as_str().unwrap()).collect();
    assert!(wanted.iter().all(|label| labels.contains(label)), "{labels:?} in:\n{marked}");
    assert!(!unwanted.iter().any(|label| labels.contains(label)), "{labels:?} in:\n{marked}");
    assert_eq!(labels.is_empty(), wanted.is_empty(), "{labels:?} in:\n{marked}");
}

/// The text once an item has been chosen.
#[track_caller]
fn choose(editor: &mut Editor, marked: &str, label: &str) -> String {
    let items = complete(editor, "main.jsl", marked);
    let item = items.iter().find(|item| item["label"] == label).unwrap_or_else(|| panic!("{items:#?}"));
    apply(&editor.text("main.jsl"), &item["textEdit"])
}

#[test]
fn swizzles_follow_the_type_wherever_the_dot_is_typed() {
    let mut editor = Editor::new();
    for line in [
        "color.‸",
        "local _, x = \"😀\", color.‸",
        "local x = color.‸ * 2 -- twice",
        "local x = shader.max(color.‸, 0)",
        "local x = shader.max(1, shader.abs(color.‸",
        "local x = shader.max(1, shader.abs(color.‸)",
        "local x = { first = color.‸",
        "local x = if color.‸",
        "local x = (color * 2).‸",
        "local x = shader.abs(color).zyx.‸",
        "local x = color.‸ + * 2",
        "color.‸ = 1",
        "if color.‸",
        "if color.‸ then end",
        "while color.‸",
        "for i = 1, color.‸",
        "local x = color\n\t.‸",
    ] {
        let text = fragment(&format!("local color = shader.vec3(pixel.uv, 1)\n{line}\nreturn shader.vec4(1)"));
        assert_offers(&mut editor, &text, &["x", "z", "xy", "rgb"], &["w", "a", "xyzw"]);
    }
    assert_offers(&mut editor, &fragment("return pixel.uv.‸").replace('\n', "\r\n"), &["xy", "g"], &["z"]);
    assert_offers(&mut editor, &fragment("return pixel.uv.yx‸"), &["yx", "yxx", "yxy"], &["yxz"]);
    assert_offers(&mut editor, &fragment("return pixel.‸"), &["uv"], &["x"]);
    let vertex = fragment("").replace("fragment =", "vertex = function(vertex) return vertex.‸ end, fragment =");
    assert_offers(&mut editor, &vertex, &["position", "normal"], &[]);
    for line in ["return pixel.uv.x.‸", "return shader.‸", "return 1.‸", "-- pixel.uv.‸", "return \"a\" ..‸"]
    {
        assert_offers(&mut editor, &fragment(line), &[], &[]);
    }
    assert_eq!(complete(&mut editor, "main.jsl", &fragment("return pixel.uv.‸"))[2]["detail"], "Vec2f");
    let marked = fragment("local _ = \"😀\" return pixel.uv.y‸");
    assert_eq!(choose(&mut editor, &marked, "yx"), marked.replace('‸', "x"));
}

#[test]
fn a_helper_is_completed_through_a_technique() {
    let mut editor = Editor::new();
    editor
        .project
        .write("main.jsl", fragment("local scale = require(\"./scale\")\nreturn scale(scale(pixel.uv.xyxy).xy).xyxy"));
    let items = complete(&mut editor, "scale.luau", &HELPER.replace("value * squared", "value.‸"));
    let detail = |label: &str| &items.iter().find(|item| item["label"] == label).unwrap()["detail"];
    assert_eq!([detail("xy"), detail("xyz")], ["Vec2f", "Vec3f, but not of a Vec2f"]);
}

#[test]
fn an_earlier_text_answers_when_the_run_does_not_reach_the_cursor() {
    let mut editor = Editor::new();
    editor.edit("main.jsl", &fragment("local color = pixel.uv.xyxy\nreturn color"));
    editor.hinted("main.jsl");
    assert_offers(&mut editor, &fragment("local = (\nlocal color = pixel.uv.xyxy\nreturn color.‸"), &["rgba"], &[]);
}

#[test]
fn option_keys_and_their_choices_are_offered() {
    let mut editor = Editor::new();
    for (line, wanted, unwanted) in [
        ("graph:target(\"a\", { ‸ })", &["format", "mips"][..], &["fragment"][..]),
        ("graph:target(\"a\", { scale = 1, fo‸", &["format"], &["scale"]),
        ("graph:compute(\"a\", {\n‸\nkeep = true,\n})", &["over", "run"], &["keep", "color"]),
        ("local options = { wr‸ = 1 }\nshader.sampler(options)", &["wrap", "filter"], &[]),
        ("require(\"@jess/effects/bloom\")(graph, graph:target(\"a\"), { ‸ })", &["strength", "into"], &[]),
        ("graph:target(\"a\", { format = \"‸\" })", &["Rgba16Float", "R32Uint"], &[]),
        ("graph:target(\"a\", { format = 'Rg‸", &["Rg16Float"], &[]),
        ("graph:target(\"a\", { format = \"Rg‸ })", &["Rg16Float"], &[]),
        ("shader.sampler({ filter = \"‸\" })", &["linear", "nearest"], &["repeat"]),
        ("graph:supports(\"‸\")", &["float32-filterable"], &[]),
        ("require(\"@jess/effects/‸\")", &["@jess/effects/bloom"], &[]),
        ("local plain = { ‸ }", &[], &[]),
        ("print(\"‸\", 1)", &[], &[]),
        ("print(1, ‸)", &[], &[]),
    ] {
        assert_offers(&mut editor, &technique(line), wanted, unwanted);
    }
    let chosen = choose(&mut editor, &technique("graph:target(\"é\", { fo‸ })"), "format");
    assert_eq!(chosen, technique("graph:target(\"é\", { format =  })"));
    let chosen = choose(&mut editor, &technique("graph:target(\"é\", { format = \"R8‸Un\" })"), "R8Unorm");
    assert_eq!(chosen, technique("graph:target(\"é\", { format = \"R8Unorm\" })"));
}

#[test]
fn names_of_passes_targets_and_parameters_are_offered() {
    let mut editor = Editor::new();
    let bound = "graph:fullscreen(\"b\", { bind = { ‸ }, fragment = function() return shader.vec4(gain) end })";
    for (line, wanted, unwanted) in [
        ("local old = glow:after(\"‸\")", &["shine", "last"][..], &["glow"][..]),
        ("graph:fullscreen(\"b\", { before = \"‸", &["shine"], &["glow"]),
        ("graph:setProgram(\"‸", &["first"], &["output"]),
        ("graph:intercept(\"‸\")", &["glow", "output"], &["shine"]),
        ("local found = graph:find(\"gl‸", &["glow"], &["shine"]),
        (bound, &["gain"], &["quality"]),
    ] {
        assert_offers(&mut editor, &technique(&format!("{PASSES}\n{line}")), wanted, unwanted);
    }
    editor.project.write("look.jsl", technique(&format!("graph:scope(\"my\", function()\n{PASSES}\nend)")));
    let test = "local test = require(\"@jess/test\")\ntest.case(\"a\", function()\ntest.render(require(\"./look\"), { OPTIONS })\nend)";
    assert_offers(&mut editor, &test.replace("OPTIONS", "‸"), &["size", "set"], &[]);
    assert_offers(&mut editor, &test.replace("OPTIONS", "target = \"‸\""), &["my/glow"], &[]);
    let chosen = choose(&mut editor, &test.replace("OPTIONS", "set = { ‸ }"), "my/quality");
    assert_eq!(chosen, test.replace("OPTIONS", "set = { [\"my/quality\"] =  }"));
}
