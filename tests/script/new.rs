//! `jess new`

use std::fs::read_to_string;

use crate::gpu::device::gpu;
use crate::support::Project;

#[test]
fn a_new_project_builds_and_has_the_editors_types() {
    let project = Project::new();
    assert!(project.jess(&["new", "a/b"]).succeeds().contains("main.jsl"));
    assert!(project.jess(&["graph", "a/b/main.jsl"]).succeeds().contains("tonemap"));

    let json = |name| serde_json::from_str::<serde_json::Value>(&read_to_string(project.path(name)).unwrap()).unwrap();
    assert_eq!(json("a/b/.vscode/settings.json")["files.associations"]["*.jsl"], "luau");
    let types = project.path("a/b").join(json("a/b/.luaurc")["aliases"]["jess"].as_str().unwrap());
    assert_eq!(read_to_string(types.join("shader.luau")).unwrap(), include_str!("../../lua/shader.luau"));
    assert!(types.join("techniques/standard.luau").is_file());
}

#[test]
fn it_never_overwrites() {
    let project = Project::new();
    project.write("tests/main.jsl", "mine");
    project.jess(&["new", "."]).fails(1, "main.jsl already exists");
    assert_eq!(project.path("").read_dir().unwrap().count(), 1);

    project.write(".luaurc", "mine");
    project.write(".jess/shader.luau", "mine");
    assert!(project.jess(&["new", ".", "--editor-only"]).succeeds().contains("kept"));
    for name in ["tests/main.jsl", ".luaurc", ".jess/shader.luau"] {
        assert_eq!(read_to_string(project.path(name)).unwrap(), "mine");
    }
    assert!(project.path(".jess/render.luau").is_file() && !project.path("main.jsl").exists());
    project.jess(&["new", ".luaurc"]).fails(1, "cannot write");
}

#[test]
fn its_tests_pass_and_then_fail_for_each_kind_of_mistake() {
    let Some(_) = gpu() else { return };
    let project = Project::new();
    project.jess(&["new", "."]).succeeds();
    assert!(project.jess(&["test"]).succeeds().contains("4 passed, 0 failed"));

    let original = read_to_string(project.path("tests/main.jsl")).unwrap();
    for (right, wrong, message) in [
        ("{ 0.2, 0.2, 0.2, 1 }", "{ 0.2, 0.9, 0.2, 1 }", "main.jsl:21:7 (main): expected 0.9"),
        ("Vec2f) is invalid", "Vec4f) is invalid", "says \"dot(Vec3f, Vec4f) is invalid\""),
        ("--~ error:", "--", "lighting.luau:12:24 (main): dot(Vec3f, Vec2f) is invalid"),
        (
            "local up =",
            "while true do end local up =",
            "main.jsl:10:1 (main): the script ran past its time limit of 10 s",
        ),
    ] {
        project.write("tests/main.jsl", original.replace(right, wrong));
        let ran = project.jess(&["test", "tests"]);
        assert!(ran.status == 1 && format!("{}{}", ran.stdout, ran.stderr).contains(message), "{ran:?}");
    }
}
