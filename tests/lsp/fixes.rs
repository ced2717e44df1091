//! Each kind of quick fix leads to a text with no errors.

use serde_json::json;

use super::editor::{Editor, apply};
use super::{HELPER, PASSES, fragment, technique};

/// Applies the one quick fix of a text's first error, and gives the new text.
#[track_caller]
fn fixed(editor: &mut Editor, text: &str) -> String {
    editor.edit("main.jsl", text);
    let found = editor.diagnostics("main.jsl");
    let first = found.iter().find(|it| it["severity"] == 1).unwrap_or_else(|| panic!("no error in {text}"));
    let uri = editor.uri("main.jsl");
    let parameters =
        json!({ "textDocument": { "uri": uri }, "range": first["range"], "context": { "diagnostics": [first] } });
    let actions = editor.request("textDocument/codeAction", parameters);
    let Some(action) = actions.get(0) else { return text.to_owned() };
    assert_eq!((&action["kind"], &action["diagnostics"][0]), (&json!("quickfix"), first));
    let text = apply(text, &action["edit"]["changes"][&uri][0]);
    editor.edit("main.jsl", &text);
    let left = editor.diagnostics("main.jsl");
    assert!(left.iter().all(|diagnostic| diagnostic["severity"] != 1), "{text}{left:#?}");
    text
}

#[test]
fn mistakes_in_a_shader_are_fixed() {
    let mut editor = Editor::new();
    editor.project.write("scale.luau", HELPER);
    let start = "local _, uv, rgb = \"😀\", pixel.uv, shader.vec3(pixel.uv, 1) ";
    for (wrong, right) in [
        ("return shader.normalise(uv).xyxy", "return shader.normalize(uv).xyxy"),
        ("return pixel.vu.xyxy", "return pixel.uv.xyxy"),
        ("return (2 * rbg).xyzz", "return (2 * rgb).xyzz"),
        ("return normalize(uv).xyxy", "return shader.normalize(uv).xyxy"),
        ("return require(\"./scael\")(uv).xyxy", "return require(\"./scale\")(uv).xyxy"),
        ("return require(\"./scale.luau\")(uv).xyxy", "return require(\"./scale\")(uv).xyxy"),
        ("return require(\"scale\")(uv).xyxy", "return require(\"./scale\")(uv).xyxy"),
        ("return shader.vec4(shader.dot(rgb, uv))", "return shader.vec4(shader.dot(rgb.xy, uv))"),
        ("return shader.vec4(shader.dot(uv, rgb + 1))", "return shader.vec4(shader.dot(uv, (rgb + 1).xy))"),
        ("return (uv + 2 * rgb - 1).xyxy", "return (uv + (2 * rgb).xy - 1).xyxy"),
        ("return (1 - rgb * 2 + uv).xyxy", "return ((1 - rgb * 2).xy + uv).xyxy"),
        ("uv += rgb return uv.xyxy", "uv += rgb.xy return uv.xyxy"),
        ("return (uv * shader.ivec2(uv)).xyxy", "return (uv * shader.vec2(shader.ivec2(uv))).xyxy"),
        ("return rgb * 2", "return shader.vec4(rgb * 2, 1)"),
    ] {
        assert_eq!(fixed(&mut editor, &fragment(&format!("{start}{wrong}"))), fragment(&format!("{start}{right}")));
    }
}

#[test]
fn misspelt_names_in_a_graph_are_fixed() {
    let mut editor = Editor::new();
    let right = technique(&format!(
        "{}\nlocal options = {{ persistent = true }}\ngraph:target(\"kept\", options)",
        PASSES.replace("\"spare\", {", "\"spare\", { before = \"shine\", blend = \"alpha\",")
    ));
    for (word, wrong) in [
        ("color = glow", "colour = glow"),
        ("Rg16Float", "Rg16Flaot"),
        ("before = \"shine\"", "before = \"shien\""),
        ("\"alpha\"", "\"alhpa\""),
        ("graph:option", "graph:optoin"),
        ("graph:option", "graph.option"),
        ("glow:sample", "glow.sample"),
        ("persistent", "persistant"),
    ] {
        assert_eq!(fixed(&mut editor, &right.replace(word, wrong)), right);
    }
}

#[test]
fn a_missing_require_is_added_after_the_header() {
    let rest = "return shader.program({ fragment = function() return shader.vec4(1) end })\r\n";
    let expected = format!("--!strict\r\nlocal shader = require(\"@jess/shader\")\r\n{rest}");
    assert_eq!(fixed(&mut Editor::new(), &format!("--!strict\r\n{rest}")), expected);
}

#[test]
fn there_is_no_fix_where_the_word_could_be_in_several_places() {
    let text = technique("local a, b = { sclae = 1 }, { sclae = 2 }\ngraph:target(\"a\", b)");
    assert_eq!(fixed(&mut Editor::new(), &text), text);
}
