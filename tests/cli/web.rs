//! `jess build --web`, with a mock player.

use std::collections::BTreeMap;
use std::fs;

use serde_json::json;

use super::run;
use crate::gpu::device::gpu;
use crate::scene::builder::Gltf;
use crate::support::{Project, Ran, jess};

fn add_player(project: &Project, folder: &str, script: &str) {
    for name in ["index.html", "player_bg.wasm", script] {
        project.write(&format!("{folder}/{name}"), format!("{name} of {folder}"));
    }
}

fn project() -> Project {
    let project = super::project();
    add_player(&project, "old", "old.js");
    add_player(&project, "new", "new.js");
    project
}

fn files(project: &Project, folder: &str) -> BTreeMap<String, Vec<u8>> {
    let entries = project.path(folder).read_dir().unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap())).collect()
}

fn names(project: &Project, folder: &str) -> String {
    files(project, folder).into_keys().collect::<Vec<_>>().join(" ")
}

#[test]
fn it_writes_the_player_and_the_built_file() {
    let project = project();
    project.write("old/.secret", "");
    project.write("old/notes/a.txt", "");
    run(&project, "build chain.jsl --eye 1,2,3 --web my~site/demo --player old -o t.jess").succeeds();
    assert_eq!(names(&project, "my site/demo"), ".jess-export index.html old.js player_bg.wasm technique.jess");
    let site = files(&project, "my site/demo");
    assert_eq!(site["player_bg.wasm"], b"player_bg.wasm of old");
    assert!(site["technique.jess"] == fs::read(project.path("t.jess")).unwrap());

    run(&project, "build t.jess --web again --player my~site/demo").succeeds();
    assert!(files(&project, "again") == site);
}

#[test]
fn the_page_gets_plans_only_for_its_own_scene_at_rest_and_in_motion() {
    let project = project();
    let uses = |feature: &str| format!("(if jess.render.sceneUses('{feature}') then 1 else 0)");
    let color = format!("jess.shader.vec4({}, {}, {}, 1)", uses("motion"), uses("sheen"), uses("blend"));
    project.write("t.jsl", format!("return jess.shader.program({{ fragment = function() return {color} end }})"));
    let mut gltf = Gltf::triangle();
    gltf.material(json!({}));
    gltf.animate(json!({ "node": 0, "path": "scale" }), "LINEAR", &[0.0, 1.0], &[[1.0; 3], [2.0; 3]]);
    project.write("own.glb", gltf.glb());
    gltf.json["materials"][0]["alphaMode"] = json!("BLEND");
    project.write("blended.glb", gltf.glb());
    run(&project, "build t.jsl --scene own.glb --web site --player old -o t.jess").succeeds();
    let again = run(&project, "build site/technique.jess -o again.jess");
    assert!(again.status == 0 && !again.stderr.contains("warning"), "{}", again.stderr);
    run(&project, "build site/technique.jess --scene blended.glb -o misfit.jess").fails(0, "was made where");

    let Some(_) = gpu() else { return };
    for (line, pixel, warns) in [
        ("site/technique.jess", "0 0 0 1", false),
        ("site/technique.jess --animation 0", "1 0 0 1", false),
        ("site/technique.jess --scene blended.glb", "1 0 0 1", true),
        ("again.jess --animation 0", "1 0 0 1", false),
        ("again.jess --scene blended.glb", "1 0 0 1", true),
        ("misfit.jess", "1 0 0 1", true),
        ("t.jess --scene blended.glb", "1 1 1 1", false),
    ] {
        let ran = run(&project, &format!("render {line} --size 1x1 --pixel 0,0"));
        let has_warned = ran.stderr.contains(r#"render.sceneUses("blend") is false"#);
        assert_eq!((ran.stdout.trim(), has_warned), (pixel, warns), "{line}: {}", ran.stderr);
    }
}

#[test]
fn exporting_again_replaces_only_what_was_exported() {
    let project = project();
    project.write("site/CNAME", "mine");
    run(&project, "build chain.jsl --web site --player old").succeeds();
    let before = files(&project, "site");
    run(&project, "build chain.jsl --set dim=true --web site --player new").succeeds();
    assert_eq!(names(&project, "site"), ".jess-export CNAME index.html new.js player_bg.wasm technique.jess");
    let after = files(&project, "site");
    assert!(after["index.html"] == b"index.html of new" && after["technique.jess"] != before["technique.jess"]);

    project.write("site/new.js", "edited");
    run(&project, "build chain.jsl --web site --player old").succeeds();
    assert_eq!(files(&project, "site")["new.js"], b"edited");
    fs::remove_file(project.path("site/.jess-export")).unwrap();
    run(&project, "build chain.jsl --web site --player old").succeeds();
}

#[test]
fn a_file_of_the_users_is_never_replaced() {
    let project = project();
    let refuses = |folder: &str, line: &str, reason: &str| {
        let before = files(&project, folder);
        run(&project, &format!("build {line} --player old")).fails(1, reason);
        assert!(files(&project, folder) == before, "{line}");
    };
    for name in ["index.html", "old.js", "technique.jess", ".jess-export"] {
        project.write(&format!("has-{name}/{name}"), "mine");
        let line = format!("chain.jsl --web has-{name} -o t.jess");
        refuses(&format!("has-{name}"), &line, &format!("its {name} is not from an export"));
    }
    assert!(!project.path("t.jess").exists());
    refuses("old", "chain.jsl --web old", "it is the player's own folder");
    refuses("old", "chain.jsl --web site -o old/index.html", "this command reads it");
    refuses("old", "chain.jsl --web chain.jsl", "it is not a folder");

    run(&project, "build chain.jsl --web site --player old").succeeds();
    refuses("site", "site/technique.jess --web site", "this command reads it");
    refuses("site", "chain.jsl --web site -o site/index.html", "writes the same file");
    refuses("site", "my~shaders/bröken.jsl --web site", "is invalid");
    #[cfg(unix)]
    {
        fs::remove_file(project.path("site/technique.jess")).unwrap();
        std::os::unix::fs::symlink(project.write("mine.jess", "mine"), project.path("site/technique.jess")).unwrap();
        refuses("site", "chain.jsl --web site", "its technique.jess is not from an export");
    }
    project.write("site/index.html", "edited");
    refuses("site", "chain.jsl --web site", "its index.html has been changed since it was exported");
}

#[cfg(unix)]
#[test]
fn the_player_is_found_by_the_flag_the_variable_or_the_binary() {
    let project = project();
    // The binary has to lie in a folder of the test's own. A hard link puts it there, on the same disk.
    let release = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    fs::hard_link(env!("CARGO_BIN_EXE_jess"), release.path().join("jess")).unwrap();
    std::os::unix::fs::symlink(release.path().join("jess"), project.path("linked")).unwrap();
    let export = |variable: &str, flags: &[&str]| {
        let mut command = std::process::Command::new(project.path("linked"));
        command.current_dir(project.path("")).env("JESS_PLAYER", variable);
        Ran::of(command.args(["build", "chain.jsl", "--web", "site"]).args(flags))
    };
    export("", &[]).fails(1, "examples/web/build-player DIR");
    export("none", &[]).fails(1, "JESS_PLAYER none is not a web player: there is no such folder");
    export("old", &["--player", "my shaders"]).fails(1, "is not a web player: it has no index.html");
    assert!(!project.path("site").exists());

    add_player(&project, "beside", "beside.js");
    std::os::unix::fs::symlink(project.path("beside"), release.path().join("player")).unwrap();
    for (variable, flags, expected) in
        [("", &[][..], "beside"), ("old", &[], "old"), ("old", &["--player", "new"], "new")]
    {
        export(variable, flags).succeeds();
        assert_eq!(files(&project, "site")["index.html"], format!("index.html of {expected}").as_bytes());
    }
}

#[test]
fn it_needs_an_output_and_a_player_of_a_likely_size() {
    let project = project();
    run(&project, "build chain.jsl").fails(2, "--output");
    run(&project, "build chain.jsl -o t.jess --player old").fails(2, "--web");
    for number in 0..254 {
        project.write(&format!("old/{number}.js"), "");
    }
    let mut command = jess(&project.path(""));
    Ran::of(command.args(["build", "chain.jsl", "--web", "site"]).env("JESS_PLAYER", "old")).fails(1, "256 files");
}
