//! What must not move a simulation on, or start it again.

use super::desktop::eventually;
use super::driver::{SPOT, Viewer, WITH_PANELS};
use super::*;

/// Counts frames in a target that follows the viewport. Its other channels are `stillFrames` and `frameIndex`.
fn counter() -> String {
    technique(
        "local count = graph:target('count', { format = 'Rgba32Float' })
        fill('add', { color = count }, function()
            local before = count:previous():load(shader.fragCoord.xy).r
            return shader.vec4(before + 1, shader.float(shader.stillFrames), shader.float(shader.frameIndex), 1)
        end)
        fill('show', { color = graph.output }, function()
            local frames = count:load(shader.fragCoord.xy).r
            return shader.vec4(shader.step(100, frames), shader.step(frames, 1), shader.parameter('blue', 0), 1)
        end)",
    )
}

#[test]
fn nothing_but_a_step_moves_a_paused_simulation() {
    let Some(viewer) = Viewer::open(&counter(), WITH_PANELS) else { return };
    viewer.shows(RED);
    viewer.press("space r period period");
    viewer.rests();
    viewer.press("period");
    viewer.rests();
    let count = || {
        viewer.rests();
        viewer.point(SPOT, "");
        let copied = viewer.copies("100,150: ");
        let line = copied.lines().find_map(|line| line.split_once("100,150: ")).unwrap().1;
        line.split_whitespace().map(|number| number.parse().unwrap()).collect::<Vec<u32>>()
    };
    viewer.press("3 Next");
    let paused = count();
    assert!((2..=4).contains(&paused[0]) && paused[1..3] == [paused[0] - 1; 2], "{paused:?}");
    for keys in ["Prior", "Next", "5", "2", "1", "h", "h", "3"] {
        viewer.press(keys);
        viewer.rests();
    }
    assert_eq!(count(), paused);

    // A change of the camera or the script is a change, so it restarts `stillFrames`, and nothing else.
    viewer.drag(1, [[50, 50], [90, 90]], |_| true);
    viewer.save(&format!("-- saved\n{}", counter()));
    assert_eq!(count(), [paused[0], 0, paused[2], 1]);
    viewer.press("period");
    assert_eq!(count(), [paused[0] + 1, 1, paused[2] + 1, 1]);
}

#[test]
fn a_simulation_keeps_its_size_until_it_is_reset() {
    let Some(viewer) = Viewer::open(&counter(), WITH_PANELS) else { return };
    viewer.shows(RED);
    viewer.press("space h");
    // It is 320x480, scaled to the height of the window.
    let width =
        |picture: &super::desktop::Picture| (0..picture.size[0]).filter(|&x| picture.at([x, 20]) == RED).count();
    viewer.until("the whole height", |picture| width(picture).abs_diff(343) <= 1);
    viewer.resize([300, 240]);
    viewer.until("half the size", |picture| picture.size == [300, 240] && width(picture) == 160);
    viewer.press("r");
    viewer.until("a first frame that fills the window", |picture| (0..300).all(|x| picture.at([x, 20]) == GREEN));
}

#[test]
fn the_end_of_a_recording_does_not_resize_a_simulation() {
    let Some(viewer) = Viewer::open(&counter(), "--no-ui --size 64x48") else { return };
    viewer.until("100 frames", |picture| picture.is_all(RED));
    viewer.press("space shift+v");
    viewer.resize([400, 300]);
    viewer.press("r");
    viewer.shows(GREEN);
    viewer.press("period");
    viewer.shows(BLACK);
    viewer.press("v");
    viewer.prints("saved recording-001.gif");
    viewer.rests();
    assert_eq!(viewer.picture().at(SPOT), BLACK);
}

#[test]
fn an_accumulating_picture_takes_the_new_size_when_the_camera_moves() {
    let script = technique(
        "local sum = graph:target('sum', { format = 'Rgba32Float' })
        fill('add', { color = sum }, function()
            local before = if shader.stillFrames == 0 then 0 else sum:previous():load(shader.fragCoord.xy).r
            return shader.vec4(before + 1, shader.cameraPosition)
        end)
        fill('show', { color = graph.output }, function() return shader.vec4(shader.step(100, sum:load(shader.fragCoord.xy).r), 0, 1, 1) end)",
    );
    let Some(viewer) = Viewer::open(&script, "--no-ui --size 100x100") else { return };
    viewer.until("100 samples", |picture| picture.is_all([255, 0, 255]));
    viewer.resize([200, 100]);
    viewer.until("the old picture", |picture| picture.size[0] == 200 && picture.at([100, 2]) == [255, 0, 255]);
    assert_ne!(viewer.picture().at([5, 2])[2], 255);
    viewer.drag(1, [[90, 20], [110, 20]], |picture| picture.at([5, 2])[2] == 255);
}

#[test]
fn a_slow_picture_is_drawn_smaller_during_a_drag_and_sharpens_at_rest() {
    let script = |steps: u32| {
        technique(&format!(
            "fill('slow', {{ color = graph.output }}, function(pixel)
                local x = pixel.uv.x + shader.cameraPosition.x
                shader.loop({steps}, function() x = shader.sin(x) + pixel.uv.y end)
                local is_whole = shader.step(320, shader.viewportSize.x)
                return shader.vec4(1 - is_whole, is_whole, shader.step(9, x), 1)
            end)"
        ))
    };
    let Some(viewer) = Viewer::open(&script(1), "--no-ui --size 320x240") else { return };
    viewer.point([50, 50], "mousedown 1");
    // However quick the machine is, enough steps make a frame slow.
    let mut steps = [2000, 8000, 30000, 60000].into_iter();
    eventually("a smaller picture", || {
        viewer.save(&script(steps.next().expect("some frame is slow")));
        viewer.expect("loaded");
        (0..4).find(|_| {
            viewer.desktop.xdotool("mousemove_relative 9 0");
            std::thread::sleep(std::time::Duration::from_millis(500));
            viewer.picture().is_all(RED)
        })
    });
    viewer.desktop.xdotool("key s mouseup 1");
    viewer.until("the sharp picture", |picture| picture.at(SPOT) == GREEN);
    viewer.prints("saved screenshot-001.png");
    assert_eq!(super::desktop::Picture::load(&viewer.project.path("screenshot-001.png")).size, [320, 240]);
}
