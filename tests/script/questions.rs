//! Options, `supports` and `viewportAtLeast`: their answers, and when a cached answer still holds.

use jess::lua::{Limits, OptionValue, Question, Request, Run};

use super::{fails, only_error, printed, scripts, technique_text};

fn request(settings: &[(&str, &str)]) -> Request {
    let mut request = Request::new("main.jsl");
    request.settings = settings.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    request
}

fn ask(body: &str, request: &Request) -> Run {
    scripts(Limits::default(), &[("main.jsl", &technique_text(body))]).run(request)
}

const OPTIONS: &str = "print(graph:option('bloom', true), graph:option('quality', 'high', { 'low', 'high' }))
graph:scope('blur', function() print(graph:option('taps', 9) + 1, graph:option('taps', 9)) end)";

#[test]
fn an_option_takes_its_setting_in_its_defaults_type() {
    assert_eq!(printed(ask(OPTIONS, &request(&[]))), ["true\thigh", "10\t9"]);
    let settings = [("taps", "3"), ("bloom", "false"), ("quality", "low"), ("blur/taps", "4.5"), ("exposure", "2")];
    let run = ask(OPTIONS, &request(&settings));
    let [_, Question::Option(quality), Question::Option(taps)] = &run.questions[..] else {
        panic!("{:?}", run.questions)
    };
    assert_eq!(quality.choices, ["low", "high"].map(|text| OptionValue::Text(text.into())));
    assert_eq!(
        (taps.name.as_str(), taps.default.to_string(), taps.value.to_string()),
        ("blur/taps", "9".into(), "4.5".into())
    );
    assert_eq!(taps.origin.to_string(), "main.jsl:3:44 (main)");
    assert_eq!(printed(run), ["false\tlow", "5.5\t4.5"]);
}

#[test]
fn a_setting_that_does_not_fit_is_an_error_at_its_option() {
    let error = |name, value| only_error(&ask(OPTIONS, &request(&[(name, value)]))).to_string();
    assert_eq!(error("bloom", "maybe"), "main.jsl:2:13 (main): option \"bloom\" must be true or false, not \"maybe\"");
    assert!(error("quality", "hihg").ends_with("must be one of low, high, not \"hihg\": did you mean \"high\"?"));
    assert!(error("taps", "NaN").ends_with("option \"blur/taps\" must be a number, not \"NaN\""));
}

#[test]
fn a_whole_name_wins_over_a_tail_and_two_tails_are_ambiguous() {
    let scoped =
        "for _, name in { 'a', 'b' } do graph:scope(name, function() print(graph:option('quality', 1)) end) end";
    let settings = request(&[("quality", "low")]);
    let run = ask(&format!("{scoped} print(graph:option('quality', 'high'))"), &settings);
    assert!(run.questions.iter().all(|question| question.holds(&settings)));
    assert_eq!(printed(run), ["1", "1", "low"]);
    let error = only_error(&ask(scoped, &request(&[("quality", "2")])));
    assert_eq!(error.message, "\"quality\" is ambiguous: it could be a/quality or b/quality");
}

#[test]
fn questions_hold_until_their_answers_would_change() {
    let body = "print(graph:option('bloom', true), graph:supports('primitive-index'), graph:viewportAtLeast(720), graph:viewportAtLeast(720))";
    let run = ask(body, &request(&[]));
    let holds = |request: &Request| run.questions.iter().map(|question| question.holds(request)).collect::<Vec<_>>();
    let mut other = request(&[("bloom", "on"), ("exposure", "2")]);
    other.viewport_height = 2160;
    assert_eq!(holds(&other), [true; 3]);
    other.settings.push(("bloom".into(), "0".into()));
    other.capabilities.features.insert("primitive-index".into());
    other.viewport_height = 719;
    assert_eq!(holds(&other), [false; 3]);
    assert_eq!(printed(run), ["true\tfalse\ttrue\ttrue"]);
    assert_eq!(printed(ask(body, &other)), ["false\ttrue\tfalse\tfalse"]);
}

#[test]
fn a_wrong_question_is_a_located_error() {
    for (body, message) in [
        ("graph:‸option('a')", "the default of option \"a\" must be true, false, a finite number or a string, not nil"),
        ("graph:‸option('a', shader.time)", "not a shader value"),
        ("graph:‸option('a', 'x', { 'y' })", "has the default x, which is not among its choices"),
        ("graph:‸option('a', 'x', { 'x', 1 })", "has the choice 1, which is not of its default's type"),
        ("graph:option('a', 1) graph:‸option('a', 2)", "declared again with another default"),
        ("graph:‸supports('primitive-indx')", "did you mean \"primitive-index\"?"),
        ("graph:‸viewportAtLeast('tall')", "must be a whole number"),
    ] {
        fails(&technique_text(body), message);
    }
}

#[test]
fn a_feature_that_no_script_can_use_is_false_everywhere_and_never_offered() {
    let mut request = request(&[]);
    request.capabilities.features.extend(["clip-distances", "timestamp-query", "clear-texture"].map(String::from));
    let run = ask("print(graph:supports('clip-distances'), graph:supports('timestamp-query'))", &request);
    assert_eq!(run.questions.len(), 1);
    let warning = run.diagnostics.to_string();
    assert!(warning.contains("so this is false on every device"), "{warning}");
    let offered = run.diagnostics[0].help.as_deref().unwrap();
    assert!(offered.contains("primitive-index") && !offered.contains("clip-distances"), "{offered}");
    assert_eq!(run.printed, ["false\ttrue"]);
    assert!(ask("graph:supports('clear-texture')", &request).diagnostics.has_errors());
}
