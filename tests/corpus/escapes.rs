//! Text from a script reaches no terminal as an escape code, and no XML as a character that it forbids.

use std::fs;

use super::{RED, units, without_adapters};
use crate::support::{Project, Ran, jess};

/// A title change, a colour, a C1 escape, a carriage return and a character that XML forbids, as Luau spells them.
const CODES: &str = r"\27]0;T\7 \27[8m \u{9b}2J \r \u{ffff}";

/// Runs a command with colours forced on, as on a terminal, where nothing strips escape codes.
fn on_a_terminal(project: &Project, arguments: &[&str]) -> Ran {
    let mut command = jess(&project.path(""));
    Ran::of(without_adapters(&mut command).args(arguments).env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR"))
}

/// Asserts that the only codes in a text are colours, other than the script's.
#[track_caller]
fn assert_harmless(text: &str) {
    let rest = text.replace("\x1b[", "");
    let is_forbidden = |letter: char| letter.is_control() && !"\n\t".contains(letter) || letter == '\u{ffff}';
    assert!(!text.contains("\x1b[8m") && !rest.contains(is_forbidden), "{text:?}");
}

#[test]
fn jess_test_spells_them_out_in_names_prints_messages_paths_and_diffs() {
    let project = Project::new();
    let bodies = [
        format!("print('{CODES}')"),
        format!("error('{CODES}')"),
        format!("test.skip('{CODES}')"),
        format!("test.equal(1, 2, 'first line\\n{CODES}')"),
        format!("test.fails(function() test.equal(1, 2, '{CODES}') end, 'else')"),
        "error('raw in its line') -- \x1b[8m \u{9b} \u{ffff}".into(),
    ];
    let cases = bodies.iter().zip(1..).map(|(body, n)| format!("test.case('{n} {CODES}', function() {body}\nend)\n"));
    let name = if cfg!(unix) { "a\x1b[8m\u{9b}.jsl" } else { "a.jsl" };
    project.write(name, units(&[]) + &cases.collect::<String>());
    project.write("red.jsl", RED);
    project.write("red.wgsl", "// jess golden\n\x1b]0;T\x07 \x1b[8m\n");

    let ran = on_a_terminal(&project, &["test", "--junit", "report.xml"]);
    assert!(ran.summary().starts_with("1 passed, 5 failed"), "{ran:?}");
    let xml = fs::read_to_string(project.path("report.xml")).unwrap();
    assert!(!xml.contains('\x1b'));
    for text in [&ran.stdout, &ran.stderr, &xml] {
        assert_harmless(text);
        assert!(text.contains(r"\u001b]0;T\u0007 \u001b[8m \u009b2J \u000d \uffff"), "{text}");
    }
}

#[test]
fn so_do_the_other_commands_and_their_json_keeps_the_text() {
    let project = Project::new();
    let script = format!(
        "print('{CODES}')
        return jess.render.technique('t \\u{{9b}}', function(graph)
            local function white() return jess.shader.vec4(1) end
            graph:fullscreen('idle \\u{{9b}}', {{ fragment = white }})
            graph:fullscreen('last \\u{{9b}}', {{ color = graph.output, fragment = white }})
        end)"
    );
    project.write("a.jsl", script);
    for command in [&["check"][..], &["check", "--format", "json"], &["graph"], &["wgsl"], &["wgsl", "--layout"]] {
        let ran = on_a_terminal(&project, &[command, &["a.jsl"]].concat());
        assert!(ran.status == 0 && ran.stderr.contains(r"\u001b]0;T"), "{ran:?}");
        assert_harmless(&(ran.stdout + &ran.stderr));
    }
    let layout: serde_json::Value =
        serde_json::from_str(&project.jess(&["wgsl", "a.jsl", "--layout"]).succeeds()).unwrap();
    assert_eq!(layout["passes"][0]["name"], "last \u{9b}");
}

#[test]
fn an_ordinary_diagnostic_keeps_its_colours() {
    let project = Project::new();
    project.write("a.jsl", "\terror('größe')\r\n");
    let stderr = on_a_terminal(&project, &["test"]).stderr;
    assert!(stderr.starts_with("\x1b[") && stderr.contains("größe"), "{stderr:?}");
}
