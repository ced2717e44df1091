//! `require`, owners, and the paths that a run looked at.

use jess::lua::{Request, Returned, Scripts};

use super::{fails, only_error, printed, run, run_files};
use crate::support::Project;

#[test]
fn paths_follow_luaus_rules() {
    let run = run_files(&[
        ("app/main.jsl", "print(require('./a'), require('../b'), require('./package'), require('./dotted.name'))"),
        ("app/a.jsl", "return 'a'"),
        ("b.luau", "return 'b'"),
        ("app/package/init.luau", "return require('@self/part') .. require('./a')"),
        ("app/package/part.luau", "return 'part' .. require('../../b')"),
        ("app/dotted.name.luau", "return 'dotted'"),
    ]);
    assert_eq!(printed(run), ["a\tb\tpartba\tdotted"]);
}

#[test]
fn a_module_runs_once_with_globals_of_its_own() {
    let main =
        "mine = 1 print(require('./a') == require('./folder/../a'), leaked, require('@jess/shader') == jess.shader)";
    assert_eq!(
        printed(run_files(&[("main.jsl", main), ("a.luau", "leaked = 1 print(mine) return {}")])),
        ["nil", "true\tnil\ttrue"]
    );
}

#[test]
fn the_nearest_luaurc_defines_an_alias_and_its_owner() {
    let files = [
        ("app/main.jsl", "print(require('@near/a'), require('@FAR/a'), require('@chained'))\nrequire('@far/outer')"),
        (
            "app/.luaurc",
            "{ // comments and trailing commas are Luau's\n\"aliases\": { \"near\": \"./here\", \"chained\": \"@far/a\", }, }",
        ),
        (
            ".luaurc",
            r#"{ "languageMode": "strict", "aliases": { "near": "wrong", "far": "vendor/far", "jess": "types" } }"#,
        ),
        ("app/here/a.luau", "return 'near'"),
        ("vendor/far/a.luau", "return 'far' .. type(require('@jess/gltf').vertex)"),
        ("vendor/far/outer.luau", "return require('./inner')"),
        ("vendor/far/inner.luau", "error('inside')"),
    ];
    let run = run_files(&files);
    assert_eq!(run.printed, ["near\tfarfunction\tfarfunction"]);
    assert_eq!(only_error(&run).to_string().replace('\\', "/"), "vendor/far/inner.luau:1:1 (far): inside");
}

#[test]
fn built_ins_belong_to_jess() {
    let origin = only_error(&run("require('@jess/gltf').vertex()")).origin.unwrap();
    assert_eq!((origin.file.name.as_str(), origin.file.owner.as_str()), ("@jess/gltf.luau", "jess"));
    assert_eq!(origin.callers().last().unwrap().to_string(), "main.jsl:1:23 (main)");
}

#[test]
fn a_wrong_path_is_an_error_that_suggests_the_right_one() {
    let message = |request: &str| {
        let main = format!("local a = require({request})");
        let files = [
            ("main.jsl", main.as_str()),
            ("lighting.luau", "return 1"),
            ("twice.luau", "return 1"),
            ("twice.jsl", "return 1"),
            ("silent.luau", ""),
            (".luaurc", r#"{ "aliases": { "tools": ".", "a": "@b", "b": "@a" } }"#),
        ];
        let error = only_error(&run_files(&files));
        assert_eq!(error.origin.unwrap().to_string(), "main.jsl:1:11 (main)");
        error.message
    };
    assert_eq!(message("'./lightnig'"), "no module is at \"./lightnig\": did you mean \"./lighting\"?");
    assert_eq!(message("'./lighting.luau'"), "no module is at \"./lighting.luau\": did you mean \"./lighting\"?");
    assert_eq!(message("'@jess/shadr'"), "no module is at \"@jess/shadr\": did you mean \"@jess/shader\"?");
    assert_eq!(message("'lighting'"), "a module's path starts with ./, ../ or @: did you mean \"./lighting\"?");
    assert_eq!(message("'@tool/lighting'"), "no .luaurc defines the alias \"@tool\": did you mean \"@tools\"?");
    assert_eq!(message("'@a'"), "aliases refer to each other in a cycle: @a -> @b -> @a");
    assert_eq!(message("'./twice'"), "\"./twice\" is ambiguous: it could be twice.jsl or twice.luau");
    assert_eq!(message("'./silent'"), "silent.luau must return one value, not 0");
    assert_eq!(message("nil"), "the path of a module must be a string, not nil");
    for broken in ["{ aliases: 1 }".to_owned(), String::new(), format!("{{ lint: {}", "[".repeat(1_000_000))] {
        let run = run_files(&[("main.jsl", "require('@a/b')"), (".luaurc", &broken)]);
        assert!(only_error(&run).message.starts_with("cannot read .luaurc: "));
    }
}

#[test]
fn a_cycle_names_each_module() {
    let files =
        [("main.jsl", "require('./a')"), ("a.luau", "return require('./b')"), ("b.luau", "return require('./a')")];
    let error = only_error(&run_files(&files));
    assert_eq!(
        error.to_string(),
        "b.luau:1:8 (main): modules require each other in a cycle: a.luau -> b.luau -> a.luau"
    );
    assert_eq!(error.related[0].origin.to_string(), "a.luau:1:8 (main)");
    fails("‸require('./main')", "main.jsl -> main.jsl");
}

#[test]
fn a_run_lists_what_it_read_and_what_it_missed() {
    let (project, scripts) = (Project::new(), Scripts::default());
    let request = Request::new(project.write("main.jsl", "print(require('./outer'))"));
    project.write("outer.luau", "return require('./parts/inner')");
    let failed = scripts.run(&request);
    assert_eq!(failed.returned, Returned::Failed);
    for name in ["main.jsl", "outer.luau", "parts/inner.jsl", "parts/inner.luau", "parts/inner/init.luau"] {
        assert!(failed.paths.contains(&project.path(name)), "{name} is not in {:?}", failed.paths);
    }
    for text in ["1", "2", "1"] {
        project.write("parts/inner.luau", format!("return {text}"));
        assert_eq!(printed(scripts.run(&request)), [text]);
    }
}

#[test]
fn a_missing_entry_says_why() {
    let project = Project::new();
    project.write("glow.jsl", "");
    let run = |path| Scripts::default().run(&Request::new(path));
    let missing = run(project.path("glwo.jsl"));
    assert!(only_error(&missing).message.ends_with("glwo.jsl: no such file: did you mean \"glow.jsl\"?"));
    assert!(missing.paths.contains(&project.path("glwo.jsl")));
    assert!(only_error(&run(project.path(""))).message.ends_with("it is a folder"));
    assert!(only_error(&run("@jess/techniques/standrad".into())).message.ends_with("\"@jess/techniques/standard\"?"));

    let empty = run(project.path("glow.jsl"));
    assert_eq!(empty.returned, Returned::Other);
    assert!(empty.not_a_technique().message.ends_with("glow.jsl returns nil: expected a technique or a program"));
}

#[test]
fn luaus_other_spellings_resolve() {
    let main = r"print(require('.\\lib\\a'), require('./lib\\a'), require('./lib/old'), require('./package'))
        print(require('@JESS\\shader') == jess.shader)";
    let files = [
        ("main.jsl", main),
        ("lib/a.luau", "return 'a'"),
        ("lib/old.lua", "return 'old'"),
        ("package/init.lua", "return require('@Self/b')"),
        ("package/b.luau", "return 'b'"),
    ];
    assert_eq!(printed(run_files(&files)), ["a\ta\told\tb", "true"]);
}

#[test]
fn a_config_luau_defines_aliases() {
    let with = |configuration: &str| {
        run_files(&[
            ("app/main.jsl", "print(require('@LIB/a'), require('@far/a'))"),
            ("app/.config.luau", configuration),
            ("app/lib/a.luau", "return 'near'"),
            (".luaurc", r#"{ "aliases": { "far": ".\\vendor\\far" } }"#),
            ("vendor/far/a.luau", "return 'far'"),
        ])
    };
    let computed = "local name = string.lower('LIB') return { luau = { aliases = { [name] = './' .. name } } }";
    assert_eq!(printed(with(computed)), ["near\tfar"]);
    for (configuration, message) in [
        ("return {}", "no .luaurc defines the alias \"@lib\""),
        ("return 1", ".config.luau: it must return one table"),
        ("return { luau = { aliases = 1 } }", "\"aliases\" must be a table, not the number 1"),
        ("return { luau = { aliases = { './lib' } } }", "must be a name with a path"),
        ("\nreturn {", ".config.luau: line 2: expected"),
        ("return require('./lib/a')", "attempt to call a nil value"),
        ("buffer.create(2 ^ 30)", "memory limit"),
        ("local a = {} for i = 0, 1000 do a[`a{i}`] = '.' end return { luau = { aliases = a } }", "over 1,000 aliases"),
    ] {
        let error = only_error(&with(configuration));
        assert!(error.message.contains(message) && error.origin.is_some(), "{configuration}: {error}");
    }
    let both = run_files(&[("main.jsl", "require('@a')"), (".luaurc", "{}"), (".config.luau", "return {}")]);
    assert_eq!(only_error(&both).message, ".luaurc and .config.luau configure the same folder");
}
