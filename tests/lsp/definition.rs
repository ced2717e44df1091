//! Go to definition.

use serde_json::{Value, json};

use super::editor::{Editor, assert_holds};
use super::{HELPER, PASSES, technique};

/// The URI and the line of the one definition.
#[track_caller]
fn go(editor: &mut Editor, name: &str, excerpt: &str) -> Option<(String, u64)> {
    let found = editor.request("textDocument/definition", editor.at(name, excerpt));
    let [location] = &found.as_array()?[..] else { panic!("{found:#}") };
    Some((location["uri"].as_str()?.into(), location["range"]["start"]["line"].as_u64()?))
}

#[test]
fn names_lead_to_their_declarations() {
    let mut editor = Editor::new();
    editor.project.write("base.jsl", technique(PASSES));
    let body = "graph:include(require(\"./base\"))\nlocal glow = graph:find(\"glow\"):after(\"shine\")
        graph:fullscreen(\"b\", { before = \"last\", bind = { gain = 1 }, program = graph:findPass(\"shine\").program })";
    editor.edit("main.jsl", &technique(body));
    let test = "require(\"@jess/test\").render(require(\"./base\"), { set = { quality = \"high\" }, target = \"first:mip(0)\" })";
    editor.edit("test.jsl", test);
    for (name, place, line) in [
        ("main.jsl", "find(\"‸glow", 5),
        ("main.jsl", "after(\"shi‸ne", 6),
        ("main.jsl", "\"‸last", 9),
        ("main.jsl", "‸gain", 3),
        ("test.jsl", "‸quality", 4),
        ("test.jsl", "‸first", 7),
    ] {
        assert_eq!(go(&mut editor, name, place), Some((editor.uri("base.jsl"), line)), "{place}");
    }
    assert_eq!(go(&mut editor, "main.jsl", "local ‸glow"), None);
}

const REQUIRES: &str =
    "local a = require(\"./é b/one\")\nrequire \"./two\"\nrequire(\"@jess/effects/bloom\")\nrequire(\"./none\") (";

fn with_modules(flags: &[&str]) -> Editor {
    let mut editor = Editor::with(flags, json!({}));
    editor.project.write("é b/one.jsl", HELPER);
    editor.project.write("two/init.luau", HELPER);
    editor.edit("main.jsl", REQUIRES);
    editor
}

#[test]
fn a_require_leads_to_its_module_though_the_text_does_not_parse() {
    let mut editor = with_modules(&[]);
    assert_eq!(go(&mut editor, "main.jsl", "‸one"), Some((editor.uri("é b/one.jsl"), 0)));
    assert_eq!(go(&mut editor, "main.jsl", "‸two"), Some((editor.uri("two/init.luau"), 0)));
    assert_eq!(go(&mut editor, "main.jsl", "‸none"), None);

    assert_eq!(go(&mut editor, "main.jsl", "‸bloom"), None);
    assert_holds(editor.sent("window/showMessage")[0]["message"].as_str().unwrap(), &["jess new . --editor-only"]);
    editor.project.jess(&["new", ".", "--editor-only"]).succeeds();
    assert_eq!(go(&mut editor, "main.jsl", "‸bloom"), Some((editor.uri(".jess/effects/bloom.luau"), 0)));
}

#[test]
fn the_flags_choose_which_modules_are_followed_and_how() {
    let mut editor = with_modules(&["--beside-luau-lsp", "--builtin-uris", "--stdio"]);
    assert_eq!(go(&mut editor, "main.jsl", "‸one"), Some((editor.uri("é b/one.jsl"), 0)));
    assert_eq!(go(&mut editor, "main.jsl", "‸two"), None);
    let (uri, _) = go(&mut editor, "main.jsl", "‸bloom").unwrap();
    assert_eq!(uri, "jess:/effects/bloom.luau");
    let content = editor.request("workspace/textDocumentContent", json!({ "uri": uri }));
    assert_eq!(content["text"], Value::from(include_str!("../../lua/effects/bloom.luau")));
}
