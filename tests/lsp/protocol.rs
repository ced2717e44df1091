//! The server's life, and what must not end or hang it.

use std::io::Write;

use serde_json::{Value, json};

use super::editor::{Editor, assert_holds, position};
use super::{BAD, BAD_MESSAGE, GOOD, PASSES, fragment, technique};
use crate::support::cases;

fn error_code(editor: &mut Editor, method: &str, parameters: Value) -> Value {
    let id = editor.ask(method, parameters);
    editor.response(id)["error"]["code"].clone()
}

#[test]
fn requests_out_of_turn_are_refused_and_exit_gives_its_status() {
    let mut editor = Editor::uninitialized(&[]);
    assert_eq!(error_code(&mut editor, "textDocument/hover", json!({})), -32002);
    let result = editor.request("initialize", json!({ "capabilities": { "textDocument": 7 } }));
    assert_eq!(result["capabilities"]["hoverProvider"], true);
    assert_eq!(error_code(&mut editor, "textDocument/rename", json!({})), -32601);
    assert_eq!(error_code(&mut editor, "textDocument/hover", json!({})), -32602);
    editor.edit("main.jsl", "while true do end");
    editor.request("shutdown", Value::Null);
    assert_eq!(error_code(&mut editor, "jess/checked", Value::Null), -32600);
    editor.notify("exit", Value::Null);
    assert_eq!(editor.server.wait().unwrap().code(), Some(0));

    let mut editor = Editor::new();
    editor.notify("exit", Value::Null);
    assert_eq!(editor.server.wait().unwrap().code(), Some(1));
}

#[test]
fn it_ends_when_its_input_does_or_is_no_protocol() {
    for (input, status) in [("", 0), ("Content-Length: 99999999999999\r\n\r\n{", 0), ("hello\n", 1)] {
        let mut editor = Editor::with(&["--time-limit", "100000"], json!({}));
        editor.edit("main.jsl", "while true do end");
        editor.server.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        assert_eq!(editor.server.wait().unwrap().code(), Some(status), "{input}");
    }
}

#[test]
fn a_damaged_message_is_skipped_and_half_a_surrogate_pair_is_taken() {
    let mut editor = Editor::new();
    editor.send("{ nonsense");
    editor.notify("textDocument/didOpen", json!({ "textDocument": 1 }));
    editor.edit("main.jsl", &fragment(GOOD));
    let changes = json!([{ "text": fragment(&format!("--[[HALF]] {BAD}")) }]);
    let parameters =
        json!({ "textDocument": { "uri": editor.uri("main.jsl"), "version": 2 }, "contentChanges": changes });
    let message = json!({ "method": "textDocument/didChange", "params": parameters });
    editor.send(&message.to_string().replace("HALF", r"\ud83d\ude00\ud83d\\ud83d"));
    assert_eq!(editor.diagnostics("main.jsl")[0]["range"]["start"], json!({ "line": 3, "character": 42 }));
    assert_eq!(editor.sent("window/logMessage").len(), 2);
}

#[test]
fn an_edit_may_be_sent_as_a_range() {
    let mut editor = Editor::new();
    let text = fragment(&format!("--[[😀]] {BAD}"));
    editor.edit("main.jsl", &text);
    editor.expect("main.jsl", &[("dot", BAD_MESSAGE)]);
    let at = text.find("3(1)").unwrap();
    let changes = json!([{ "range": { "start": position(&text, at), "end": position(&text, at + 1) }, "text": "2" }]);
    let document = json!({ "uri": editor.uri("main.jsl"), "version": 2 });
    editor.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
    editor.expect("main.jsl", &[]);
}

#[test]
fn print_never_reaches_the_protocol() {
    let mut editor = Editor::new();
    let print = "print(\"Content-Length: 2\\r\\n\\r\\n{}\", pixel.uv)\n";
    editor.edit("main.jsl", &fragment(&format!("{print}{BAD}")));
    editor.edit("case.jsl", "require(\"@jess/test\").case(\"a\", function() print(\"hello\") end)");
    editor.expect("main.jsl", &[("dot", BAD_MESSAGE)]);
    assert_holds(&editor.hover("main.jsl", "pixel.‸uv"), &["Vec2f"]);
}

/// The time limit is out of reach, so only cancelling can end these runs. There are more of them than can run at once.
#[test]
fn a_newer_edit_cancels_an_endless_run() {
    let mut editor = Editor::with(&["--time-limit", "100000"], json!({}));
    let endless = [
        "while true do end",
        "while true do pcall(function() while true do end end) end",
        "require(\"@jess/test\").case(\"a\", function() repeat until false end)",
        "string.find(string.rep(\"a\", 200), string.rep(\"a*\", 40) .. \"b\")",
    ];
    for text in endless.iter().chain(&endless) {
        editor.edit("main.jsl", text);
        let hover = editor.ask("textDocument/hover", editor.at("main.jsl", "‸"));
        // An answer shows that the server has seen the edit, and is not held up by its run.
        assert_eq!(error_code(&mut editor, "no/such", Value::Null), -32601);
        editor.notify("$/cancelRequest", json!({ "id": hover }));
        editor.response(hover);
    }
    editor.edit("main.jsl", &fragment(BAD));
    editor.expect("main.jsl", &[("dot", BAD_MESSAGE)]);
    assert_holds(&editor.hover("main.jsl", "pixel.‸uv"), &["Vec2f"]);
}

#[test]
fn an_endless_script_holds_up_no_other_file_and_no_answer() {
    let mut editor = Editor::with(&["--time-limit", "100000"], json!({}));
    editor.edit("other.jsl", &fragment(BAD));
    editor.edit("main.jsl", &fragment("local uv = pixel.uv\nwhile true do pcall(error) end"));
    editor.wait_until(|editor| editor.shown("other.jsl").len() == 1);
    assert_holds(&editor.hover("main.jsl", "local ‸uv"), &["uv: Vec2f"]);
}

#[test]
fn a_script_past_a_limit_is_reported() {
    let mut editor = Editor::with(&["--time-limit", "1"], json!({}));
    for (text, code) in [
        ("while true do end".to_owned(), "time-limit"),
        ("local _ = string.rep(\"a\", 2 ^ 30)".to_owned(), "memory-limit"),
        ("local function f() return 1 + f() end f()".to_owned(), "script"),
        (format!("return {}", "(".repeat(100_000)), "syntax"),
        ("\0".to_owned(), "syntax"),
    ] {
        editor.edit("main.jsl", &text);
        assert_eq!(editor.diagnostics("main.jsl")[0]["code"], code);
        editor.hinted("main.jsl");
    }
}

/// A panic in a job would be an error in its response, or a diagnostic with the code `internal`.
#[test]
fn every_question_is_answered_anywhere_in_damaged_text() {
    const PIECES: [&str; 18] =
        [".", "\"", "{", "}", "(", ")", "[[", "--", "é", "😀", "\r", "\\", "`", ",", " end ", " if ", "=", "\u{feff}"];
    let (mut editor, mut random) = (Editor::new(), fastrand::Rng::with_seed(1));
    for _ in 0..cases(60) {
        let (mut text, mut at) = (technique(PASSES), 0);
        for _ in 0..random.usize(1..4) {
            at = text.floor_char_boundary(random.usize(..text.len()));
            let (end, piece) = (text.ceil_char_boundary(at + random.usize(..3).pow(4)), random.choice(PIECES).unwrap());
            text.replace_range(at..end, piece);
            at += piece.len();
        }
        editor.edit("main.jsl", &text);
        assert!(editor.diagnostics("main.jsl").iter().all(|it| it["code"] != "internal"), "{text}");
        for position in [position(&text, at), json!({ "line": random.u32(..14), "character": random.u32(..130) })] {
            let range = json!({ "start": { "line": 0, "character": 0 }, "end": position });
            let parameters =
                json!({ "textDocument": { "uri": editor.uri("main.jsl") }, "position": position, "range": range });
            for method in ["hover", "completion", "definition", "inlayHint"] {
                let code = error_code(&mut editor, &format!("textDocument/{method}"), parameters.clone());
                assert!(code.is_null(), "{method} at {position} of {text:?}");
            }
        }
    }
}
