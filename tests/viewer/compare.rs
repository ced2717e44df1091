//! Pinning a version, and comparing it with the live one.

use super::driver::{Viewer, WITH_PANELS};
use super::*;

const LEFT: [u32; 2] = [40, 100];
const RIGHT: [u32; 2] = [280, 100];
/// The button for the difference view.
const DIFFERENCE: [u32; 2] = [540, 82];

#[track_caller]
fn shows(viewer: &Viewer, left: [u8; 3], right: [u8; 3]) {
    viewer
        .until(&format!("{left:?} beside {right:?}"), |picture| (picture.at(LEFT), picture.at(RIGHT)) == (left, right));
}

#[test]
fn a_pinned_version_outlives_saves_and_devices_in_every_view() {
    let script = |green| filled(&format!("shader.parameter('red', 1), {green}, 0"));
    let Some(viewer) = Viewer::open(&script(0), WITH_PANELS) else { return };
    viewer.press("7 p");
    viewer.copies("Pixels: all the same");
    viewer.save(&script(1).replace("'red', 1", "'red', 0"));
    shows(&viewer, RED, GREEN);
    let facts = viewer.copies("153600 differ (100.0%), by up to 255 of 255");
    assert!(facts.contains("red: 1 → 0") && facts.matches("ms on the GPU").count() == 2, "{facts}");

    viewer.drag(1, [[160, 100], [300, 100]], |picture| picture.at(RIGHT) == RED && picture.at([315, 100]) == GREEN);
    viewer.press("x");
    viewer.until("the pinned version alone", |picture| picture.at([315, 100]) == RED);
    viewer.press("x");
    shows(&viewer, GREEN, GREEN);
    viewer.click(DIFFERENCE);
    shows(&viewer, [255, 255, 0], [255, 255, 0]);

    viewer.press("shift+F5");
    viewer.prints("restarted the GPU device");
    viewer.rests();
    shows(&viewer, [255, 255, 0], [255, 255, 0]);
    viewer.press("shift+p");
    shows(&viewer, GREEN, GREEN);
}

#[test]
fn both_versions_follow_the_camera_and_the_selection() {
    let Some(viewer) = Viewer::open(&silhouettes("1, 0, 0"), WITH_PANELS) else { return };
    let framed = viewer.until("the scene", |picture| !picture.find(RED).is_empty()).find(RED);
    viewer.press("7 p");
    viewer.copies("all the same");
    let column: Vec<_> = framed.into_iter().filter(|[x, _]| *x == 100).collect();
    viewer.click(column[column.len() / 2]);
    viewer.drag(1, [[40, 60], [100, 90]], |picture| !picture.find(GREEN).is_empty());
    viewer.rests();
    viewer.copies("all the same");
}

#[test]
fn a_pinned_simulation_stays_in_step_whether_pinned_running_or_paused() {
    let script = technique(
        "local count = graph:target('count', { format = 'R32Float' })
        fill('add', { color = count }, function() return shader.vec4(count:previous():load(shader.fragCoord.xy).r + 1) end)
        fill('show', { color = graph.output }, function()
            local frames = count:load(shader.fragCoord.xy).r
            return shader.vec4(frames % 7 / 7, frames % 11 / 11, shader.step(20, frames), 1)
        end)",
    );
    let Some(viewer) = Viewer::open(&script, WITH_PANELS) else { return };
    viewer.until("20 frames", |picture| picture.at(LEFT)[2] == 255);
    viewer.press("7 p");
    viewer.copies("pause to count");
    for keys in ["space", "period", "p", "period"] {
        viewer.press(keys);
        viewer.rests();
        viewer.copies("all the same");
    }
}

#[test]
fn a_reload_restarts_both_sides_of_a_picture_that_accumulates() {
    let script = filled(
        "shader.float(shader.stillFrames) % 7 / 7, shader.float(shader.stillFrames) % 101 / 101, shader.step(20, shader.float(shader.stillFrames))",
    );
    let Some(viewer) = Viewer::open(&script, WITH_PANELS) else { return };
    viewer.press("7 p");
    viewer.copies("pause to count");
    viewer.until("20 frames", |picture| picture.at(LEFT)[2] == 255);
    viewer.press("F5");
    viewer.expect("loaded");
    viewer.press("space");
    viewer.copies("all the same");
}
