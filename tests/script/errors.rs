//! Luau's own errors are diagnostics with true columns.

use jess::lua::{Request, Scripts};

use super::{HERE, fails, here, only_error, printed, run, run_files};
use crate::support::Project;

#[test]
fn syntax_errors_point_at_their_token() {
    fails("local a = 1 + ‸* 2", "expected identifier when parsing expression, got '*'");
    fails("local a = f(1, 2 ‸3)", "expected ')'");
    fails("if a ‸print(1) end", "expected 'then'");
    fails("local a = 1\nif a ‸!= 2 then end", "did you mean '~='?");
    fails("local ‸ü = 1", "Unicode character");
    fails("local a, b = 1, ‸'unfinished\nprint(a)", "malformed string");
    fails("local a = { 1, 2\n‸local b = 3", "expected '}'");
    fails("do\n\tprint(1)\n‸", "expected 'end' (to close 'do' at line 1), got <eof>");
    fails("print(1)‸\0print(2)", "NUL character");
    fails("‸\x1b[31mprint(1)", "got '\\u{1b}'");
    fails("print(1) ‸break", "break statement must be inside a loop");
    fails("local a = 1 ‸a + 1", "incomplete statement");
}

#[test]
fn run_time_errors_point_at_their_operation() {
    fails("local t = {}\nlocal a = t.x.‸y.z", "attempt to index nil with 'y'");
    fails("local t = {}\nlocal a = t[1]‸[2]", "attempt to index nil");
    fails("local t = {}\nt.x.‸y = 1 + #t", "attempt to index nil with 'y'");
    fails("local t = {}\nt.x ‸+= 1", "attempt to perform arithmetic");
    fails("local a, b = 1, nil\nlocal c = a ‸+ b + a * a", "arithmetic (add) on number and nil");
    fails("local a, b = 1, nil\nlocal c = a + a ‸* b + a", "arithmetic (mul)");
    fails("local a\nlocal c = 1 + ‸-a", "arithmetic (unm)");
    fails("local a\nlocal c = 1 + ‸#a", "attempt to get length");
    fails("local a, b = 'x', nil\nlocal c = b ‸.. a .. a", "attempt to concatenate nil");
    fails("local a\nif 1 > 0 and a ‸< 2 then end", "attempt to compare nil < number");
    fails("print(1, ‸missing(tostring(2)), 3)", "attempt to call a nil value");
    fails("local t = {}\nt:‸missing(1)", "missing method 'missing'");
    fails("local t = {}\nt.‸missing 'text'", "attempt to call a nil value");
    fails("print(math.‸floor('x'))", "invalid argument #1 to 'floor'");
    fails("print(string.‸find(nil, 'x'))", "invalid argument #1 to 'find'");
    fails("local a ‸for _, v in a do end", "attempt to iterate over a nil value");
    fails("local a = 1\nlocal c = a\n\t+ a\n\t‸* {}\n\t+ a", "arithmetic (mul)");
    fails("math.‸pi = 3", "readonly table");
}

#[test]
fn a_nil_from_an_undefined_variable_names_it() {
    let cause = |text: &str| fails(text, "nil").message.split_once(", because ").map(|(_, cause)| cause.to_owned());
    for (text, expected) in [
        ("local function luminance() end ‸luminanse(1)", r#""luminanse" is not defined: did you mean "luminance"?"#),
        ("local gain = 1 print(2 ‸* gian)", r#""gian" is not defined: did you mean "gain"?"#),
        ("local light jess.shader.‸abs(lihgt)", r#""lihgt" is not defined: did you mean "light"?"#),
        ("print(maht.‸pi)", r#""maht" is not defined: did you mean "math"?"#),
        ("print(‸vec3(1))", r#""vec3" is not defined: did you mean shader.vec3?"#),
        ("print(shader.‸time)", r#""shader" is not defined: write local shader = require("@jess/shader")"#),
        (
            "‸late() local function late() end",
            r#""late" is not defined: a local of that name is declared later, or in another block"#,
        ),
    ] {
        assert_eq!(cause(text).as_deref(), Some(expected));
    }
    assert_eq!(cause("defined = {} local none print(math.pi ‸+ (none or defined.x), other)"), None);
}

#[test]
fn thrown_errors_point_at_the_call_that_they_blame() {
    assert_eq!(fails("if true then ‸error('my words') end", "").message, "my words");
    assert_eq!(fails("print(1) ‸error('no position', 0)", "").message, "no position");
    assert_eq!(fails("print(1) ‸assert(false, 'two\\nlines')", "").message, "two lines");
    fails("print(1) ‸error({ code = 1 })", "the script threw a table");
    fails("local function check() error('blamed', 2) end\nprint(1, ‸check())", "blamed");
    fails("print(1) ‸error(setmetatable({}, { __tostring = function() return 'an object' end }))", "an object");
}

#[test]
fn an_error_keeps_its_origin_through_pcall_and_coroutines() {
    let rethrow = "\nprint(type(failure))\nerror(failure)";
    for (catch, message) in [
        (
            "local _, failure = pcall(function() return jess.‸shadre end)",
            "jess has no \"shadre\": did you mean \"shader\"?",
        ),
        ("local _, failure = pcall(function(t) return 1 + t.‸x end)", "attempt to index nil with 'x'"),
        ("local _, failure = xpcall(function() return jess.‸x end, function(e) return e end)", "jess has no \"x\""),
        ("local _, failure = coroutine.resume(coroutine.create(function() return jess.‸x end))", "jess has no \"x\""),
    ] {
        let text = format!("{catch}{rethrow}");
        assert_eq!(fails(&text, message).message, message);
        assert_eq!(run(&text).printed, ["string"]);
    }
    fails("coroutine.wrap(function(t)\n\treturn t.‸x\nend)()", "attempt to index nil");
    let caught = printed(run("print(select(2, pcall(function() return jess.x end)))"));
    assert_eq!(caught, ["main.jsl:1:46 (main): jess has no \"x\""]);
}

/// The fault's place and those of its callers.
fn chain(files: &[(&str, &str)]) -> Vec<String> {
    let origin = only_error(&run_files(files)).origin.unwrap();
    std::iter::once(&origin).chain(origin.callers()).map(ToString::to_string).collect()
}

const LIBRARY: &str = "local library = {}
local function inner(t) return t.x end
function library.get(t) return 1 + inner(t) end
function library.each(list, visit) for _, item in list do visit(item) end end
function library.deep(n, t) return if n > 0 then library.deep(n - 1, t) else inner(t) end
return library";

#[test]
fn a_fault_in_a_library_has_the_calls_that_led_there() {
    let chain = |main: &str| {
        chain(&[("main.jsl", &format!("local l = require('./library')\n{main}")), ("library.luau", LIBRARY)])
    };
    let (fault, get) = ("library.luau:2:34 (main)", "library.luau:3:36 (main)");
    assert_eq!(chain("print(l.get({ x = 1 }), l.get(nil), l.get({}))"), [fault, get, "main.jsl:2:27 (main)"]);
    assert_eq!(chain("l.each({ 1 }, function() l.get() end)"), [fault, get, "main.jsl:2:28 (main)"]);
    assert_eq!(chain("l.each({ 1 }, function() l.each({ 1 }, l.get) end)")[3], "main.jsl:2:28 (main)");
    assert_eq!(chain("coroutine.wrap(function() l.get() end)()"), [fault, get, "main.jsl:2:29 (main)"]);
    assert_eq!(chain("l.deep(500)"), [fault, "library.luau:5:78 (main)", "main.jsl:2:3 (main)"]);
    assert_eq!(chain("l.each({ 1 }, function(n) return n.x end)"), ["main.jsl:2:36 (main)"]);
}

#[test]
fn a_fault_at_a_top_level_has_the_require_that_led_there() {
    for broken in ["local a = 1 + {}", "local a = 1 ) 2"] {
        let files = [("main.jsl", "local a = require('./a')"), ("a.luau", "return require('./b')"), ("b.luau", broken)];
        assert_eq!(chain(&files), ["b.luau:1:13 (main)", "a.luau:1:8 (main)", "main.jsl:1:11 (main)"]);
    }
}

#[test]
fn columns_count_characters_however_the_file_is_saved() {
    for text in ["local s = 'é☃😀'\tlocal t = s.x.‸y", "-- é\n\tlocal s = 'é☃😀' local ‸= 1"] {
        let clean = text.replace(HERE, "");
        let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let project = Project::new();
        for bytes in [clean.clone().into(), format!("\u{feff}{}\r\n", clean.replace('\n', "\r\n")).into_bytes(), utf16]
        {
            let path = project.write("my scripts/größe.jsl", bytes);
            let origin = only_error(&Scripts::default().run(&Request::new(&path))).origin.unwrap();
            assert_eq!((origin.line, origin.column), here(text));
            assert_eq!((origin.file.name.as_str(), origin.file.owner.as_str()), (path.to_str().unwrap(), "größe"));
            assert_eq!(origin.source_line(), clean.lines().last());
        }
    }
}

#[test]
fn a_very_long_path_keeps_its_errors_located() {
    let name = format!("{}main.jsl", "földer/".repeat(60));
    let error = only_error(&run_files(&[(&name, "local a = 1 + {}")]));
    assert_eq!(
        error.to_string(),
        format!("{name}:1:13 (main): attempt to perform arithmetic (add) on number and table")
    );
}
