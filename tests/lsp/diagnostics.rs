//! What is reported, and where.

use serde_json::json;

use super::editor::{Editor, assert_holds, bytes, like_neovim, like_vs_code};
use super::{BAD, BAD_MESSAGE, GOOD, HELPER, PASSES, fragment, technique};

#[test]
fn unsaved_text_is_checked_at_each_version() {
    let mut editor = Editor::new();
    editor.project.write("main.jsl", fragment(GOOD));
    editor.edit("main.jsl", &fragment(BAD));
    let found = editor.expect("main.jsl", &[("dot", BAD_MESSAGE)]);
    assert_eq!(
        (&found[0]["code"], &found[0]["source"], &found[0]["severity"]),
        (&json!("shader-type"), &json!("jess"), &json!(1))
    );
    assert_holds(found[0]["message"].as_str().unwrap(), &["\nhelp: use .xy of the Vec3f"]);
    for (version, body) in [(2, GOOD), (3, "return shader.vec4(1)")] {
        editor.edit("main.jsl", &fragment(body));
        editor.expect("main.jsl", &[]);
        assert_eq!(editor.sent("textDocument/publishDiagnostics").last().unwrap()["version"], version);
    }
}

#[test]
fn positions_hold_with_any_characters_line_ends_and_path() {
    for spell in [like_vs_code, like_neovim] {
        let mut editor = Editor::new();
        editor.spell = spell;
        let text = fragment(&format!("local _ = \"é😀漢\" --[[𝒳]] {BAD}"));
        let one_line = text.replace('\n', " ");
        let name = "mes ombres/[a]+b #1 100% 😀.jsl";
        for text in [text.clone(), text.replace('\n', "\r\n"), format!("\u{feff}{one_line}"), one_line] {
            editor.edit(name, &text);
            editor.expect(name, &[("dot", BAD_MESSAGE)]);
            assert_holds(&editor.hover(name, "pixel.‸uv"), &["uv: Vec2f"]);
        }
    }
}

#[test]
fn a_lone_carriage_return_ends_a_line_for_the_editor() {
    let mut editor = Editor::new();
    editor.edit("main.jsl", &fragment(&format!("local _ = 1\r{BAD}")));
    assert_eq!(editor.diagnostics("main.jsl")[0]["range"]["start"], json!({ "line": 4, "character": 26 }));
}

#[test]
fn faults_of_the_graph_have_their_related_places() {
    let mut editor = Editor::new();
    editor.edit("main.jsl", &technique(PASSES));
    assert_eq!(editor.expect("main.jsl", &[("fullscreen", "pass \"spare\" is culled")])[0]["severity"], 2);
    editor.edit("main.jsl", &technique("graph:target(\"a\")\ngraph:depthTarget(\"a\")"));
    let related = editor.expect("main.jsl", &[("depthTarget", "\"a\"")])[0]["relatedInformation"].clone();
    assert_eq!(related.as_array().unwrap().len(), 1);
    assert_eq!(
        (&related[0]["message"], &related[0]["location"]["uri"]),
        (&json!("first declared here"), &json!(editor.uri("main.jsl")))
    );
    assert_eq!(related[0]["location"]["range"]["start"], json!({ "line": 3, "character": 6 }));
}

#[test]
fn a_fault_in_a_built_in_module_is_shown_at_the_call() {
    let mut editor = Editor::new();
    editor.edit("main.jsl", &fragment("return shader.vec4(require(\"@jess/color\").luminance(pixel.uv))"));
    let related = editor.expect("main.jsl", &[("luminance", "is invalid")])[0]["relatedInformation"].clone();
    assert_holds(related[0]["message"].as_str().unwrap(), &["the fault is here: @jess/color.luau:"]);
}

#[test]
fn a_helper_is_checked_through_closed_files_that_require_it() {
    for (name, request) in
        [("lib/scale.luau", "./lib/scale"), ("lib/scale.jsl", "@lib/scale"), ("lib/init.lua", "./lib")]
    {
        let mut editor = Editor::new();
        editor.project.write(".luaurc", r#"{ "aliases": { "lib": "./lib" } }"#);
        editor.project.write("middle.luau", format!("return require(\"{request}\")"));
        editor.project.write("looks/main.jsl", fragment("return shader.vec4(require(\"../middle\")(pixel.uv), 0, 1)"));
        editor.project.write(name, HELPER);
        editor.edit(name, &HELPER.replace("value, value", "value, shader.vec3(1)"));
        let related = editor.expect(name, &[("dot", BAD_MESSAGE)])[0]["relatedInformation"][0].clone();
        assert_eq!(
            (&related["message"], &related["location"]["uri"]),
            (&json!("called from here"), &json!(editor.uri("looks/main.jsl")))
        );
        editor.expect("looks/main.jsl", &[]);

        // This edit breaks the technique, and not the helper.
        editor.edit(name, &HELPER.replace("value * squared", "squared"));
        editor.expect(name, &[]);
        editor.expect("looks/main.jsl", &[("vec4", "is invalid")]);
        editor.close(name);
        editor.expect("looks/main.jsl", &[]);
    }
}

#[test]
fn a_helper_whose_path_is_computed_is_found() {
    let mut editor = Editor::new();
    editor
        .project
        .write("main.jsl", fragment("local name = \"scale\"\nreturn require(`./effects/{name}`)(pixel.uv).xyxy"));
    editor.edit("effects/scale.luau", &HELPER.replace("value, value", "value, shader.vec3(1)"));
    editor.expect("effects/scale.luau", &[("dot", BAD_MESSAGE)]);
}

#[test]
fn a_fault_in_a_helper_is_shown_once_there_and_at_each_open_call() {
    let mut editor = Editor::new();
    editor.project.write("scale.luau", format!("\u{feff}{}", HELPER.replace("value, value", "value, shader.vec3(1)")));
    for name in ["a.jsl", "b.jsl"] {
        editor.edit(name, &fragment("local scale = require(\"./scale\")\nreturn scale(pixel.uv).xyxy"));
    }
    editor.expect("scale.luau", &[("dot", BAD_MESSAGE)]);
    let location = editor.expect("a.jsl", &[("scale", BAD_MESSAGE)])[0]["relatedInformation"][0]["location"].clone();
    let text = editor.text("scale.luau");
    assert_eq!((&location["uri"], &text[bytes(&text, &location["range"])]), (&json!(editor.uri("scale.luau")), "dot"));
    editor.expect("b.jsl", &[("scale", BAD_MESSAGE)]);
}

#[test]
fn a_fault_in_an_open_technique_is_not_repeated_in_its_tests() {
    let mut editor = Editor::new();
    editor.edit("main.jsl", &technique("graph:target(1)"));
    editor.edit("test.jsl", "require(\"@jess/test\").build(require(\"./main\"))");
    editor.expect("main.jsl", &[("target", "must be a string")]);
    editor.expect("test.jsl", &[]);
}

#[test]
fn luau_for_other_programs_is_left_alone() {
    let mut editor = Editor::new();
    editor.edit("tool.luau", "local fs = require(\"@lune/fs\")");
    editor.edit("notes.md", "see @jess");
    editor.edit("git:/main.jsl?old", &fragment(BAD));
    editor.edit("lone.luau", "local shader = require(\"@jess/shadr\")");
    for name in ["tool.luau", "notes.md", "git:/main.jsl?old"] {
        editor.expect(name, &[]);
    }
    editor.expect("lone.luau", &[("@jess/shadr", "no module")]);
}

#[test]
fn syntax_errors_are_left_to_luau_lsp_if_it_is_there() {
    for (flags, expected) in [(&[][..], &[("=", "expected identifier")][..]), (&["--beside-luau-lsp"], &[])] {
        let mut editor = Editor::with(flags, json!({}));
        editor.edit("main.jsl", &fragment(BAD));
        editor.expect("main.jsl", &[("dot", BAD_MESSAGE)]);
        editor.edit("main.jsl", &fragment("local = 1"));
        editor.expect("main.jsl", expected);
    }
}

#[test]
fn an_extension_is_checked_after_a_technique() {
    let extension = |target: &str, result: &str| {
        let pass = format!("graph:fullscreen(\"tint\", {{ fragment = function(pixel) return {result} end }})");
        technique(&format!("graph:intercept({target}, function(picture) return {pass} end)"))
    };
    let mut editor = Editor::new();
    editor.edit("tint.jsl", &extension("graph.output", "picture:sample(pixel.uv) * 2"));
    editor.expect("tint.jsl", &[]);
    editor.edit("tint.jsl", &extension("graph.output", "picture:sample(pixel.uv) * pixel.uv"));
    editor.expect("tint.jsl", &[("*", "Vec4f * Vec2f is invalid")]);

    let mut editor = Editor::with(&["--base", "base.jsl"], json!({}));
    editor.project.write("base.jsl", technique(&PASSES.replace("\"spare\", {", "\"spare\", { keep = true,")));
    editor.edit("tint.jsl", &extension("\"glow\"", "picture:sample(pixel.uv)"));
    editor.expect("tint.jsl", &[]);
    editor.edit("tint.jsl", &extension("\"glwo\"", "picture:sample(pixel.uv)"));
    editor.expect("tint.jsl", &[("glwo", "did you mean \"glow\"?")]);
}

#[test]
fn no_built_in_technique_or_extension_has_an_error() {
    let mut editor = Editor::new();
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("lua");
    let files = ["techniques", "extensions"].into_iter().flat_map(|name| walkdir::WalkDir::new(folder.join(name)));
    let mut names = Vec::new();
    for file in files.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file()) {
        names.push(file.strip_prefix(&folder).unwrap().to_str().unwrap().to_owned());
        editor.project.write(names.last().unwrap(), std::fs::read(file).unwrap());
    }
    names.iter().for_each(|name| editor.edit(name, &editor.text(name)));
    for name in &names {
        let found = editor.diagnostics(name);
        assert!(found.iter().all(|diagnostic| diagnostic["severity"] != 1), "{name}: {found:#?}");
    }
    let lighting = "techniques/pbr/lighting.luau";
    assert_holds(&editor.hinted(lighting), &["‹: Vec3f›"]);
    editor.edit(lighting, &editor.text(lighting).replace("situation.sunlight", "situation.sunlight * shader.vec2(1)"));
    editor.expect(lighting, &[("*", "is invalid")]);
}
