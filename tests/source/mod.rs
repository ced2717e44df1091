//! Tests of `jess::source`.

use jess::source::{Code, Diagnostic, Diagnostics, SourceFile, SourceOrigin};

fn at(column: u32) -> SourceOrigin {
    SourceOrigin::new("glow", "glow.jsl", 14, column)
}

#[test]
fn a_diagnostic_keeps_its_first_place_and_prints_it_first() {
    assert_eq!(
        Diagnostic::error(Code::Script, "wrong").at(at(23)).at(at(1)).to_string(),
        "glow.jsl:14:23 (glow): wrong"
    );
    assert_eq!(
        Diagnostic::warning(Code::Script, "unused").at(at(0)).to_string(),
        "glow.jsl:14:1 (glow): warning: unused"
    );
    assert_eq!(Diagnostic::error(Code::Script, "no place").to_string(), "no place");
}

#[test]
fn a_repeated_diagnostic_is_kept_once_at_its_highest_severity() {
    let mut all: Diagnostics =
        [Diagnostic::warning(Code::Script, "wrong").at(at(1)), Diagnostic::warning(Code::Script, "wrong").at(at(2))]
            .into_iter()
            .collect();
    assert!(!all.has_errors());
    all.extend([
        Diagnostic::error(Code::Script, "wrong").at(at(1)),
        Diagnostic::warning(Code::Script, "wrong").at(at(1)),
    ]);
    assert_eq!(all.to_string(), "glow.jsl:14:1 (glow): wrong\nglow.jsl:14:2 (glow): warning: wrong");
}

#[test]
fn an_origin_quotes_its_line_and_lists_its_callers() {
    let file = SourceFile::new("jess", "library.luau", Some("first\r\nsecond\r\n".into()));
    let origin = SourceOrigin::in_file(file.clone(), 2, 1).called_from(at(5).called_from(at(9)));
    assert_eq!(origin.source_line(), Some("second"));
    assert_eq!(origin.callers().map(|caller| caller.column).collect::<Vec<_>>(), [5, 9]);
    assert_eq!([0, 3].map(|line| SourceOrigin::in_file(file.clone(), line, 1).source_line().is_some()), [false; 2]);
}

#[test]
fn an_origin_ends_where_its_token_does() {
    let file = jess::source::SourceFile::new(
        "glow",
        "glow.jsl",
        Some("\u{feff}local é = shader.dot(a, \"x y\") // 2\r\n".into()),
    );
    let end = |column| SourceOrigin::in_file(file.clone(), 1, column).end();
    assert_eq!([7, 18, 25, 32, 0].map(end), [8, 21, 30, 34, 36].map(|column| (1, column)));
    assert_eq!(SourceOrigin::new("glow", "gone.jsl", 3, 9).end(), (3, 10));
}

#[test]
fn the_manual_lists_every_code_and_no_other() {
    let rows = include_str!("../../docs/diagnostics.md").lines().skip_while(|line| *line != "## Codes");
    let listed: Vec<_> = rows.filter_map(|row| Some(row.strip_prefix("| `")?.split_once('`')?.0)).collect();
    assert_eq!(listed, Code::ALL.iter().map(|code| code.name()).collect::<Vec<_>>());
}
