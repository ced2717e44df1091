use super::{BROKEN, json, project, run};

#[test]
fn the_three_forms_agree() {
    let project = project();
    let [human, short, objects] = ["human", "short", "json"]
        .map(|format| run(&project, &format!("check my~shaders/bröken.jsl --format {format}")));
    assert_eq!([human.status, short.status, objects.status], [1; 3]);
    assert_eq!([&human.stdout, &short.stdout, &objects.stderr], [""; 3]);

    let object = json(&objects.stdout);
    let [file, owner, message] = ["file", "owner", "message"].map(|key| object[key].as_str().unwrap());
    assert_eq!(short.stderr, format!("{file}:{}:{} ({owner}): {message}\n", object["line"], object["column"]));
    assert_eq!((&object["severity"], &object["related"]), (&"error".into(), &json("[]")));
    assert!(human.stderr.starts_with(&short.stderr) && human.stderr.ends_with("checked 1 file: 1 error, 0 warnings\n"));

    let [line, carets] = [2, 3].map(|index| human.stderr.lines().nth(index).unwrap().chars());
    assert_eq!(
        line.zip(carets).filter(|(_, caret)| *caret == '^').map(|(letter, _)| letter).collect::<String>(),
        "dot"
    );
}

#[test]
fn a_file_as_windows_saves_it_gets_the_same_message() {
    let project = project();
    let clean = run(&project, "check my~shaders").stderr;
    project.write("my shaders/bröken.jsl", format!("\u{feff}{}", BROKEN.replace('\n', "\r\n")));
    assert_eq!(run(&project, "check my~shaders").stderr, clean);
}

#[test]
fn folders_are_searched_and_every_file_is_checked() {
    let project = project();
    project.write(".hidden/bad.jsl", "(");
    project.write("helper.luau", "error('only its callers are checked')");
    project.write("library.jsl", "return {}");
    project.write("z/syntax.jsl", "local = 1");
    let ran = run(&project, "check .");
    assert!(ran.stderr.contains("syntax.jsl:1:7") && ran.stderr.contains("bröken.jsl:3:38"), "{}", ran.stderr);
    ran.fails(1, "checked 4 files: 2 errors");
    project.write("empty/notes.txt", "");
    run(&project, "check empty").fails(1, "there is no .jsl file in empty");
}

#[test]
fn a_new_project_passes_with_its_tests() {
    let project = project();
    run(&project, "new fresh").succeeds();
    let ran = run(&project, "check fresh");
    assert_eq!((ran.status, &ran.stderr[..]), (0, "checked 2 files: 0 errors, 0 warnings\n"));
}

#[test]
fn a_warning_is_not_a_failure() {
    let ran = run(&project(), "check chain.jsl --format short");
    assert!(ran.stderr.starts_with("chain.jsl:6:8 (chain): warning: "), "{}", ran.stderr);
    ran.succeeds();
}

#[test]
fn a_fault_in_a_library_shows_the_authors_call() {
    let project = project();
    project.write("lib/mix.luau", "return function(a)\n\treturn jess.shader.dot(a, jess.shader.vec4(1))\nend");
    let main = "local mix = require('./lib/mix')\nreturn jess.shader.program({ fragment = function(pixel) return mix(pixel.uv) end })";
    project.write("main.jsl", main);
    let object = json(&run(&project, "check main.jsl --format json").stdout);
    assert_eq!([&object["line"], &object["related"][0]["line"], &object["related"][0]["column"]], [2, 2, 64]);
    run(&project, "check main.jsl").fails(1, "--- called from here");
}

#[test]
fn images_and_scenes_are_checked_too() {
    let project = project();
    project.write("slot.jsl", "local t = jess.shader.texture('t') return jess.shader.program({ fragment = function(p) return t:sample(p.uv) end })");
    project.write("bad.png", "not a picture");
    run(&project, "check slot.jsl --set t=bad.png").fails(1, "bad.png");
    run(&project, "check slot.jsl --scene missing.gltf").fails(1, "missing.gltf");
    run(&project, "check slot.jsl --select nothing").fails(1, "nothing");
}

#[test]
fn what_a_script_prints_goes_to_stderr() {
    let project = project();
    project.write("loud.jsl", "print('hello') error('stop')");
    for command in ["check --format json", "graph"] {
        let ran = run(&project, &format!("{command} loud.jsl"));
        assert!(ran.stderr.starts_with("hello\n") && !ran.stdout.contains("hello"));
    }
}

#[test]
fn a_mistake_in_a_hook_or_an_option_starts_with_the_users_own_line() {
    let project = crate::support::Project::new();
    let hook =
        |body: &str| format!("return require('@jess/techniques/pbr').with({{ surface = function(s)\n{body}\nend }})");
    let effect = "return jess.render.technique('t', function(graph)\nrequire('@jess/effects/blur')(graph, graph.output, { radus = 1 })\nend)";
    for script in [&hook("s.albedo = 1"), &hook("s.emissive = s.baseColor"), effect] {
        project.write("t.jsl", script);
        let said = project.jess(&["check", "t.jsl"]).stderr;
        assert!(said.starts_with("t.jsl:2:"), "{said}");
    }
}
