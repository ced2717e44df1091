//! A new project passes its tests, and each usual mistake fails them with a message that says where.

use crate::gpu::device::gpu;
use crate::support::{Project, Ran, jess};

/// Makes a project, replaces a piece of one of its files, and runs its tests from within it.
fn run_after_editing(file: &str, from: &str, to: &str) -> Option<Ran> {
    gpu()?;
    let project = Project::new();
    project.jess(&["new", "my shaders"]).succeeds();
    let path = project.path("my shaders").join(file);
    let text = std::fs::read_to_string(&path).unwrap();
    assert!(text.contains(from), "{file} has no {from:?}");
    std::fs::write(&path, text.replacen(from, to, 1)).unwrap();
    Some(Ran::of(jess(&project.path("my shaders")).arg("test")))
}

#[test]
fn as_it_is_made() {
    let Some(ran) = run_after_editing("main.jsl", "", "") else { return };
    assert_eq!((ran.status, ran.summary(), &*ran.stderr), (0, "4 passed, 0 failed", ""));
}

#[test]
fn a_wrong_pixel() {
    let Some(ran) = run_after_editing("main.jsl", "color / (color + 1)", "color") else { return };
    assert!(ran.stderr.contains("test.near(image:pixel(0, 0)") && ran.summary() == "3 passed, 1 failed", "{ran:?}");
    ran.fails(1, "expected 0.2 within 0.01 at [1], not 0.25");
}

#[test]
fn a_wrong_annotation() {
    let Some(ran) = run_after_editing("tests/main.jsl", "--~ error: dot", "--~ error: cross") else { return };
    assert!(ran.stderr.contains("dot(Vec3f, Vec2f) is invalid: expected"), "{ran:?}");
    ran.fails(1, "expected an error on this line that says \"cross(Vec3f, Vec2f) is invalid\", but there is none");
}

#[test]
fn a_missing_annotation() {
    let Some(ran) = run_after_editing("tests/main.jsl", "--~ error:", "--") else { return };
    assert!(ran.stderr.contains("lighting.diffuse(up, pixel.uv)") && ran.summary() == "3 passed, 1 failed", "{ran:?}");
    ran.fails(1, "dot(Vec3f, Vec2f) is invalid");
}

#[test]
fn an_endless_loop() {
    let Some(ran) = run_after_editing("tests/main.jsl", "test.near(values", "while true do end test.near(values")
    else {
        return;
    };
    assert!(ran.stderr.contains("while true do end") && ran.summary() == "3 passed, 1 failed", "{ran:?}");
    ran.fails(1, "the script ran past its time limit of 10 s");
}

/// Nothing is registered, listed, bound or ordered anywhere else.
#[test]
fn adding_a_buffer_and_a_pass_is_one_edit_in_one_file() {
    let (tonemap, edit) = (
        "\tgraph:fullscreen(\"tonemap\"",
        r#"
        local pixels = graph:buffer("pixels", { element = shader.uint, count = 1 })
        graph:compute("count", { over = scene, run = function() pixels:atomicAdd(0, 1) end })
        exposure *= shader.float(pixels:load(0)) / 1024
        "#,
    );
    let Some(ran) = run_after_editing("main.jsl", tonemap, &format!("{edit}{tonemap}")) else { return };
    // The test draws 4,096 pixels, so its background of 0.25 is now 1 before tone mapping.
    assert!(ran.stdout.contains("ok      main.jsl\n"), "{ran:?}");
    ran.fails(1, "expected 0.2 within 0.01 at [1], not 0.49");
}
