//! When the window draws, and when it rests.

use super::desktop::eventually;
use super::driver::{BARE, SPOT, Viewer};
use super::*;
use crate::support::Project;

/// Counts frames in a history target, and shows `color` of that `count`.
fn counting(color: &str) -> String {
    technique(&format!(
        "local counter = graph:target('counter', {{ format = 'R32Float', size = {{ 1, 1 }} }})
        fill('count', {{ color = counter }}, function(pixel) return counter:previous():sample(pixel.uv) + 1 end)
        fill('show', {{ color = graph.output }}, function(pixel)
            local count = counter:sample(pixel.uv).r
            return shader.vec4({color}, 1)
        end)"
    ))
}

#[test]
fn a_still_picture_rests() {
    let Some(viewer) = Viewer::open(&silhouettes("1, 0, 0"), "--size 720x514") else { return };
    viewer.point(SPOT, "");
    viewer.rests();
}

#[test]
fn a_picture_that_converges_rests_once_it_has() {
    let script = technique(
        "local depth = graph:depthTarget('depth')
        local function vertex(inputs) return shader.viewProjection * shader.model * shader.vec4(inputs.position, 1), {} end
        local scene = graph:mesh('scene', {
            color = graph:target('color'), depth = depth, vertex = vertex, fragment = function() return shader.vec4(1) end,
        })
        local smooth = require('@jess/effects/taa')(graph, scene, { depth = depth })
        fill('show', { color = graph.output }, function(pixel) return smooth:sample(pixel.uv) end)",
    );
    let Some(viewer) = Viewer::open(&script, "--no-ui --size 96x64") else { return };
    viewer.rests();
    let edges = viewer.picture().pixels.into_iter().filter(|pixel| (60..230).contains(&pixel[0])).count();
    assert!(edges > 30, "{edges} pixels are between black and white");
}

#[test]
fn feedback_of_the_authors_own_keeps_running() {
    let after_many = |count: &str| format!("0, shader.step(150, {count}), 0");
    let Some(viewer) = Viewer::open(&counting(&after_many("count")), "--no-ui --size 32x32") else { return };
    viewer.until("150 frames of history", |picture| picture.is_all(GREEN));
    viewer.save(&filled("shader.step(150, shader.float(shader.stillFrames)), 0, 0"));
    viewer.until("150 still frames", |picture| picture.is_all(RED));
    viewer.save(&technique(
        "local total = graph:target('total', { format = 'R16Float', persistent = true })
        fill('add', { color = total, blend = 'add' }, function() return shader.vec4(1) end)
        fill('show', { color = graph.output }, function(pixel) return shader.vec4(0, 0, shader.step(150, total:sample(pixel.uv).r), 1) end)",
    ));
    viewer.until("150 additions", |picture| picture.is_all(BLUE));
}

#[test]
fn a_paused_simulation_moves_only_by_steps_and_can_start_again() {
    let Some(viewer) = Viewer::open(&counting("count % 2, shader.step(count, 1), 0"), BARE) else { return };
    viewer.press("space r");
    viewer.shows([255, 255, 0]);
    viewer.point([20, 20], "mousemove_relative 9 9");
    viewer.rests();
    viewer.shows([255, 255, 0]);
    for color in [BLACK, RED, BLACK] {
        viewer.press("period");
        viewer.shows(color);
    }
    viewer.press("space");
    viewer.shows(RED);
}

#[test]
fn time_runs_and_can_be_scrubbed_and_rewound() {
    let color = "shader.step(shader.time, 0), shader.step(0.5, shader.time), shader.step(5, shader.time)";
    let Some(viewer) = Viewer::open(&filled(color), "--size 720x514") else { return };
    viewer.until("time to pass", |picture| picture.at(SPOT)[1] == 255);
    viewer.press("space Home");
    viewer.shows(RED);
    viewer.drag(1, [[135, 497], [185, 497]], |picture| picture.at(SPOT) == [0, 255, 255]);
    viewer.rests();
}

#[test]
fn the_cursor_redraws_a_picture_that_reads_it() {
    let Some(viewer) = Viewer::open(&filled("shader.step(shader.abs(shader.mouse - shader.vec2(40, 30)), 0), 0"), BARE)
    else {
        return;
    };
    viewer.point([40, 99], "");
    viewer.shows(RED);
    viewer.point([99, 30], "");
    viewer.shows(GREEN);
    viewer.rests();
}

#[test]
fn an_animated_scene_plays() {
    let project = Project::new();
    project.write("main.jsl", silhouettes("1, 0, 0"));
    super::input::write_triangle(&project);
    let Some(viewer) = Viewer::start(project, &format!("main.jsl {BARE} --scene triangle.gltf --animation slide"), 1)
    else {
        return;
    };
    assert_eq!(viewer.expect("loaded")["revision"], 1);
    let mut places = std::collections::HashSet::new();
    eventually("the triangle to move", || {
        places.extend(viewer.picture().find(RED).first().copied());
        (places.len() > 3).then_some(())
    });
}
