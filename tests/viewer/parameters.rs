//! The Parameters and Timing panels.

use super::driver::{SPOT, Viewer, WITH_PANELS};
use super::*;

/// The part of a slider that is left of its handle.
const FILLED: [u8; 3] = [58, 112, 196];
/// In the first row of controls.
pub const FIRST_CONTROL: [u32; 2] = [456, 128];
pub const FIRST_WRITE: [u32; 2] = [670, 128];
pub const FIRST_RESET: [u32; 2] = [690, 128];
pub const UNDO: [u32; 2] = [350, 78];
pub const REDO: [u32; 2] = [400, 78];
pub const RESET_ALL: [u32; 2] = [460, 78];

#[test]
fn a_slider_changes_the_picture_and_builds_nothing() {
    let script = filled("shader.parameter('level', 0.5, { min = 0, max = 1 }), 0, 0");
    let Some(viewer) = Viewer::open(&script, WITH_PANELS) else { return };
    let slider = viewer.until("a slider", |picture| !picture.find(FILLED).is_empty()).find(FILLED);
    let handle = slider[slider.len() / 2];
    viewer.drag(1, [handle, [715, handle[1]]], |picture| picture.at(SPOT) == RED);
    assert_eq!(viewer.copies("--set"), "--set level=1");

    // Had the slider built anything, this would not be the second revision.
    viewer.save(&format!("-- saved\n{script}"));
    let loaded = viewer.expect("loaded");
    assert_eq!((&loaded["revision"], &loaded["pipelinesBuilt"]), (&2.into(), &0.into()));
    viewer.rests();
    assert_eq!(viewer.picture().at(SPOT), RED);

    viewer.click(FIRST_RESET);
    viewer.until("the default", |picture| picture.at(SPOT)[0].abs_diff(188) <= 1);
}

#[test]
fn a_toggle_sets_an_option_and_going_back_builds_no_pipeline() {
    let script = technique(
        "local green = if graph:option('is lit', false) then 1 else 0
        fill('fill', { color = graph.output }, function() return shader.vec4(0, green, 0, 1) end)",
    );
    let Some(viewer) = Viewer::open(&script, WITH_PANELS) else { return };
    viewer.click(FIRST_CONTROL);
    assert_eq!(viewer.expect("loaded")["pipelinesBuilt"], 1);
    viewer.shows(GREEN);
    assert_eq!(viewer.copies("--set"), "--set 'is lit=true'");
    viewer.click(FIRST_CONTROL);
    assert_eq!(viewer.expect("loaded")["pipelinesBuilt"], 0);
    viewer.shows(BLACK);
}

#[test]
fn values_that_no_control_could_give_are_left_alone() {
    let color = "shader.parameter('a', 0.123456, { min = 0.5, max = 1 })
        * shader.parameter('b', shader.mat3(1, 0, 0, 0, 1, 0, 0, 0, 1)) * shader.parameter('c', shader.vec3(9, 0.3, -1), { color = true })
        * shader.float(shader.parameter('d', shader.uint(16777217))) * shader.float(shader.parameter('e', shader.int(5), { min = 0, max = 1 }))";
    let Some(viewer) = Viewer::open(&filled(color), &format!("{WITH_PANELS} --set a=7.654321")) else { return };
    viewer.rests();
    assert_eq!(viewer.copies("--set"), "--set a=7.654321");
}

#[test]
fn timing_lists_the_passes_and_then_rests() {
    let Some(viewer) = Viewer::open(&silhouettes("1, 0, 0"), WITH_PANELS) else { return };
    viewer.press("5");
    let times = viewer.copies("whole frame");
    let rows: Vec<Vec<_>> = times.lines().map(|line| line.split('\t').collect()).collect();
    assert_eq!(rows.iter().map(|row| row[0]).collect::<Vec<_>>(), ["whole frame", "all", "selected"]);
    assert!(rows[0][1].parse::<f64>().unwrap() > 0.0, "{times}");
    viewer.rests();
}

#[test]
fn a_whole_drag_is_one_step_to_undo() {
    let script = filled("shader.parameter('level', 0, { min = 0, max = 1 }), 0, 0");
    let Some(viewer) = Viewer::open(&script, WITH_PANELS) else { return };
    let [x, y] = FIRST_CONTROL;
    viewer.point([x, y], "mousedown 1");
    for (along, least) in [(40, 100), (90, 200), (250, 255)] {
        viewer.point([x + along, y], "");
        viewer.until("the drag", |picture| picture.at(SPOT)[0] >= least);
    }
    viewer.point([x + 250, y], "mouseup 1");
    for (keys, color) in [("ctrl+z", BLACK), ("ctrl+shift+z", RED), ("h ctrl+z", BLACK), ("ctrl+y", RED)] {
        viewer.press(keys);
        viewer.shows(color);
    }
}

#[test]
fn reset_all_can_be_undone_but_the_flags_cannot() {
    let script = filled("shader.parameter('level', 0), if graph:option('green', false) then 1 else 0, 0");
    let Some(viewer) = Viewer::open(&script, &format!("{WITH_PANELS} --set level=1")) else { return };
    for (button, color) in [
        (FIRST_CONTROL, [255, 255, 0]),
        (RESET_ALL, BLACK),
        (UNDO, [255, 255, 0]),
        (UNDO, RED),
        (UNDO, RED),
        (REDO, [255, 255, 0]),
        (REDO, BLACK),
        (UNDO, [255, 255, 0]),
        (FIRST_RESET, RED),
    ] {
        viewer.click(button);
        viewer.shows(color);
    }
    // That change has taken the place of what could be redone.
    viewer.click(REDO);
    viewer.rests();
    assert_eq!(viewer.copies("--set"), "--set level=1");
}

#[test]
fn an_option_that_breaks_the_build_is_switched_back_by_its_own_control() {
    let script = technique(
        "assert(not graph:option('broken', false), 'no')
        fill('fill', { color = graph.output }, function() return shader.vec4(0, 1, 0, 1) end)",
    );
    let Some(viewer) = Viewer::open(&script, WITH_PANELS) else { return };
    viewer.click(FIRST_CONTROL);
    viewer.expect("failed");
    viewer.click(FIRST_CONTROL);
    viewer.expect("loaded");
}

#[test]
fn a_field_changes_nothing_unless_something_is_typed_and_not_cancelled() {
    let color =
        "shader.parameter('a', 0.123456789), shader.parameter('b', 5, { min = 0, max = 1 }), shader.parameter('c', 0)";
    let Some(viewer) = Viewer::open(&filled(color), &format!("{WITH_PANELS} --set c=1")) else { return };
    for keys in ["Return", "9 Escape", "Tab Tab Tab Escape"] {
        viewer.click(FIRST_CONTROL);
        for key in keys.split(' ') {
            std::thread::sleep(std::time::Duration::from_millis(300));
            viewer.press(key);
        }
        viewer.rests();
        assert_eq!(viewer.copies("--set"), "--set c=1", "{keys}");
    }
    viewer.click(FIRST_CONTROL);
    std::thread::sleep(std::time::Duration::from_millis(300));
    viewer.press("9 Return");
    viewer.copies("--set a=9 --set c=1");
}
