//! Saving while the window is open.

use super::desktop::eventually;
use super::driver::{BARE, SPOT, Viewer, WITH_PANELS};
use super::*;
use crate::support::Project;

/// The edge of the card that holds errors.
const ERROR: [u8; 3] = [255, 120, 110];

#[test]
fn a_save_shows_a_broken_one_keeps_the_picture_and_a_fix_clears_the_error() {
    let Some(viewer) = Viewer::open(&filled("1, 0, 0"), BARE) else { return };
    viewer.until("red", |picture| picture.is_all(RED));

    viewer.save(&filled("0, 1, 0"));
    let loaded = viewer.expect("loaded");
    assert_eq!((&loaded["revision"], &loaded["pipelinesBuilt"]), (&2.into(), &1.into()));
    assert!(loaded["ms"].as_f64().unwrap() > 0.0);
    viewer.until("green", |picture| picture.is_all(GREEN));

    let broken = filled("shader.dot(pixel.uv, shader.vec3(1))");
    viewer.save(&broken);
    let fault = &viewer.expect("failed")["diagnostics"][0];
    let column = broken.lines().nth(3).unwrap().find("dot").unwrap() + 1;
    assert_eq!((&fault["file"], &fault["line"], &fault["column"]), (&"main.jsl".into(), &4.into(), &column.into()));
    let picture = viewer.until("the error", |picture| picture.find(ERROR).len() > 300);
    assert_eq!(picture.at([160, 120]), GREEN);
    assert!(viewer.stderr().contains(&format!("main.jsl:4:{column} (main): dot(Vec2f, Vec3f) is invalid")));
    assert!(viewer.stderr().contains("shader.dot(pixel.uv, shader.vec3(1))"));

    viewer.save(&filled("0, 0, 1"));
    assert_eq!(viewer.expect("loaded")["revision"], 3);
    viewer.until("blue with no error", |picture| picture.is_all(BLUE));
    viewer.close();
}

#[test]
fn a_script_that_is_broken_from_the_start_waits_for_its_fix() {
    let project = Project::new();
    project.write("main.jsl", "return (");
    let Some(viewer) = Viewer::start(project, &format!("main.jsl {BARE} --set level=1"), 1) else { return };
    viewer.expect("failed");
    viewer.until("the error", |picture| picture.find(ERROR).len() > 300);
    viewer.rests();
    viewer.save(&filled("0, shader.parameter('level', 0), 0"));
    assert_eq!(viewer.expect("loaded")["revision"], 1);
    viewer.until("green", |picture| picture.is_all(GREEN));
}

#[test]
fn it_follows_its_working_folder_when_that_is_replaced() {
    let project = Project::new();
    project.write("top/work/main.jsl", filled("1, 0, 0"));
    let Some(viewer) = Viewer::start_in(project, "top/work", &format!("main.jsl {BARE}"), 1) else { return };
    let project = &viewer.project;
    viewer.shows(RED);

    std::fs::remove_dir_all(project.path("top/work")).unwrap();
    viewer.until("the error", |picture| !picture.find(ERROR).is_empty());
    project.write("top/work/main.jsl", filled("0, 1, 0"));
    viewer.shows(GREEN);

    // A folder that is only renamed is followed, until another takes its name.
    std::fs::rename(project.path("top"), project.path("moved")).unwrap();
    project.write("moved/work/main.jsl", filled("0, 0, 1"));
    viewer.shows(BLUE);
    project.write("top/work/main.jsl", filled("1, 1, 1"));
    viewer.shows(WHITE);
    project.write("top/work/main.jsl", filled("1, 0, 0"));
    viewer.shows(RED);
}

#[test]
fn a_slow_build_is_announced_over_the_picture() {
    let Some(viewer) = Viewer::open(&filled("1, 0, 0"), BARE) else { return };
    viewer.until("red", |picture| picture.is_all(RED));
    viewer.rests();
    viewer.save("while true do end");
    viewer.until("a card in the corner", |picture| picture.at([305, 20]) != RED && picture.at([20, 20]) == RED);
    viewer.save(&filled("0, 1, 0"));
    viewer.until("green with no card", |picture| picture.is_all(GREEN));
}

/// Every save is also a few frames of the picture and of the panels. A leak in any of them shows here.
#[test]
fn memory_is_level_from_save_to_save() {
    let Some(viewer) = Viewer::open(&filled("0, 0, 0"), WITH_PANELS) else { return };
    let memory_after = |saves: u32| {
        for save in 0..saves {
            viewer.save(&filled(&format!("{}, 0, 1", save % 2)));
            viewer.expect("loaded");
        }
        viewer.rests();
        viewer.resident_memory()
    };
    let before = memory_after(20);
    let after = memory_after(60);
    assert!(after < before + 24, "{before} MiB became {after} MiB");
}

#[test]
fn the_camera_survives_a_save() {
    let Some(viewer) = Viewer::open(&silhouettes("1, 0, 0"), BARE) else { return };
    let framed = viewer.until("the scene", |picture| !picture.find(RED).is_empty());
    viewer.drag(1, [[100, 100], [160, 130]], |picture| *picture != framed);
    viewer.rests();
    let turned = viewer.picture().find(RED);
    viewer.save(&silhouettes("0, 0, 1"));
    viewer.until("the same outline in blue", |picture| picture.find(BLUE) == turned);
}

#[test]
fn a_target_that_is_too_wide_is_an_error_over_the_last_picture() {
    let Some(viewer) = Viewer::open(&filled("1, 0, 0"), BARE) else { return };
    viewer.save(&technique(
        "local wide = fill('wide', { size = { 100000, 1 } }, function() return shader.vec4(1) end)
        fill('show', { color = graph.output }, function(pixel) return wide:sample(pixel.uv) end)",
    ));
    let message = viewer.expect("failed")["diagnostics"][0]["message"].to_string();
    let limit = crate::gpu::device::gpu().unwrap().capabilities().texture_size;
    assert!(
        message.contains("wide") && message.contains("100000") && message.contains(&limit.to_string()),
        "{message}"
    );
    assert_eq!(viewer.until("the error", |picture| !picture.find(ERROR).is_empty()).at(SPOT), RED);
    viewer.close();
}

#[test]
fn a_size_that_a_target_cannot_follow_is_an_error_until_the_window_shrinks() {
    let Some(gpu) = crate::gpu::device::gpu() else { return };
    let scale = gpu.capabilities().texture_size / 500;
    let script = technique(&format!(
        "local huge = fill('huge', {{ scale = {scale}, format = 'r8' }}, function() return shader.vec4(1) end)
        fill('show', {{ color = graph.output }}, function(pixel) return huge:sample(pixel.uv) end)"
    ));
    let Some(viewer) = Viewer::open(&script, "--no-ui --size 8x2") else { return };
    viewer.resize([600, 2]);
    assert!(viewer.expect("failed")["diagnostics"][0]["message"].to_string().contains("huge"));
    viewer.rests();
    viewer.resize([16, 2]);
    viewer.until("red", |picture| picture.is_all(RED));
}

#[test]
fn closing_during_a_reload_ends_with_status_zero() {
    let Some(viewer) = Viewer::open(&filled("1, 0, 0"), BARE) else { return };
    viewer.rests();
    let before = viewer.ticks();
    viewer.save("while true do end");
    eventually("the script to be running", || (viewer.ticks() > before + 20).then_some(()));
    viewer.shows(RED);
    viewer.close();

    let Some(viewer) = Viewer::start(Project::new(), &format!("@jess/techniques/standard {BARE}"), 1) else { return };
    viewer.close();
}
