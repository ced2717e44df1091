use std::sync::Arc;

use jess::host::Report;
use jess::source::{Code, Diagnostic, SourceFile, SourceOrigin};
use serde_json::{Value, json};

fn file(owner: &str, name: &str, text: &str) -> Arc<SourceFile> {
    SourceFile::new(owner, name, Some(text.to_owned()))
}

/// A fault in a library, reached from the author's file, in conflict with a place whose text is lost.
fn involved() -> Diagnostic {
    let library = file("jess", "@jess/effects/blur", "\n\n\tlocal lit = shader.dot(normal, light)");
    let own = file("glow", "glow.jsl", "local größe = 2\r\nblur(graph, größe)\r\n");
    let origin = SourceOrigin::in_file(library, 3, 21).called_from(SourceOrigin::in_file(own.clone(), 2, 1));
    Diagnostic::error(Code::ShaderType, "dot(Vec3f, Vec4f) is invalid")
        .at(origin)
        .with_related(SourceOrigin::in_file(own, 1, 7), "declared here")
        .with_related(SourceOrigin::new("app", "main.rs", 40, 9), "and here")
        .with_help("use light.xyz")
}

#[test]
fn the_human_form_quotes_every_place() {
    crate::support::golden("host/golden/human.txt", &(Report::Human.format(&involved()) + "\n"));
}

#[test]
fn colour_is_all_that_the_coloured_form_adds() {
    let colored = Report::Colored.format(&involved());
    assert!(colored.contains('\x1b'));
    assert_eq!(anstream::adapter::strip_str(&colored).to_string(), Report::Human.format(&involved()));
}

#[test]
fn the_short_form_is_one_harmless_line() {
    assert_eq!(Report::Short.format(&involved()), "@jess/effects/blur:3:21 (jess): dot(Vec3f, Vec4f) is invalid");
    let unruly = Diagnostic::error(Code::ShaderType, "first\x1b[2J\nsecond");
    assert_eq!(Report::Short.format(&unruly), "error: first\u{fffd}[2J");
    assert!(Report::Human.format(&unruly).contains("second"));
    assert_eq!(Report::Short.format(&Diagnostic::warning(Code::ShaderType, "unused")), "warning: unused");
}

#[test]
fn json_has_every_field_even_with_no_place() {
    let parse = |diagnostic: &Diagnostic| serde_json::from_str::<Value>(&Report::Json.format(diagnostic)).unwrap();
    let place = json!({ "file": "glow.jsl", "line": 2, "column": 1, "endLine": 2, "endColumn": 5, "owner": "glow", "message": "called from here" });
    assert_eq!(parse(&involved())["related"][0], place);
    let expected = json!({
        "file": null, "line": null, "column": null, "endLine": null, "endColumn": null, "owner": null,
        "message": "\"<a>\"\n", "severity": "warning", "code": "shader-type", "related": [], "help": null,
    });
    assert_eq!(parse(&Diagnostic::warning(Code::ShaderType, "\"<a>\"\n")), expected);
}

#[test]
fn the_caret_spans_one_token() {
    let underlined = |line: &str, column: u32| {
        let text = Report::Human.format(&Diagnostic::error(Code::ShaderType, "x").at(SourceOrigin::in_file(
            file("a", "a", line),
            1,
            column,
        )));
        let [quoted, carets] = [2, 3].map(|index| text.lines().nth(index).unwrap().chars());
        quoted.zip(carets).filter(|(_, caret)| *caret == '^').map(|(letter, _)| letter).collect::<String>()
    };
    for (line, column, token) in [
        ("a*-b", 2, "*"),
        ("a ~= b", 3, "~="),
        ("a ..= b", 3, "..="),
        ("f(1.5e3)", 3, "1.5e3"),
        ("f('é', x)", 3, "'é'"),
        ("\u{feff}é = näme.x", 5, "näme"),
        ("\t\tvalue[1]", 8, "["),
        ("  whole line ", 0, "whole line"),
    ] {
        assert_eq!(underlined(line, column), token);
    }
}

#[test]
fn any_place_in_any_line_can_be_shown() {
    let mut random = fastrand::Rng::with_seed(3);
    let letters: Vec<_> = "a1. \t\"'=/é漢\u{301}\u{202e}\r\0🙂".chars().collect();
    for _ in 0..2000 {
        let length = [0, 1, 5, 300][random.usize(..4)];
        let line: String = (0..length).map(|_| letters[random.usize(..letters.len())]).collect();
        let origin = SourceOrigin::in_file(file("a", "a", &line), random.u32(0..3), random.u32(0..length + 3));
        let diagnostic = Diagnostic::error(Code::ShaderType, "x").at(origin.clone()).with_related(origin, "y");
        assert!(Report::Human.format(&diagnostic).starts_with(&Report::Short.format(&diagnostic)));
    }
}
