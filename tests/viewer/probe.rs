//! The Probe panel.

use super::desktop::Picture;
use super::driver::{SPOT, VIEWPORT, Viewer, WITH_PANELS};
use super::*;

/// The viewport, without the mark around `SPOT` or the cards along the bottom.
fn unmarked(picture: &Picture) -> Vec<[u8; 3]> {
    let places = (0..VIEWPORT[1] - 60).flat_map(|y| (0..VIEWPORT[0]).map(move |x| [x, y]));
    places.filter(|[x, y]| x.abs_diff(SPOT[0]).max(y.abs_diff(SPOT[1])) > 10).map(|place| picture.at(place)).collect()
}

#[test]
fn a_click_gives_each_expressions_value_and_leaves_the_picture_alone() {
    let script = technique(
        "local counter = graph:target('counter', { format = 'R32Float' })
        fill('count', { color = counter }, function(pixel) return counter:previous():sample(pixel.uv) + 1 end)
        fill('show', { color = graph.output }, function(pixel)
            local across = shader.fragCoord.x * 3
            return shader.vec4(counter:sample(pixel.uv).r % 2, across / 960, pixel.uv.y, 1)
        end)",
    );
    let Some(viewer) = Viewer::open(&script, WITH_PANELS) else { return };
    viewer.press("space r 4");
    viewer.rests();
    let before = viewer.picture();
    assert_eq!(before.at(SPOT)[0], 255);

    viewer.click(SPOT);
    let listing = viewer.copies("301.5");
    assert!(listing.contains("local across = shader.fragCoord.x * 3"), "{listing}");
    viewer.rests();
    let after = viewer.picture();
    assert!(unmarked(&after) == unmarked(&before) && after.at(SPOT) == before.at(SPOT));
    // Nor has its history moved: the next frame is the second.
    viewer.press("period");
    viewer.until("an even count", |picture| picture.at(SPOT)[0] == 0);
}

#[test]
fn a_value_can_be_seen_over_the_whole_frame() {
    let Some(viewer) = Viewer::open(&filled("shader.step(0.5, pixel.uv.x) * shader.vec3(1, 0, 0)"), WITH_PANELS) else {
        return;
    };
    viewer.press("4");
    viewer.click(SPOT);
    viewer.copies("step");
    viewer.rests();
    let step = (200..440).step_by(8).find(|&y| {
        viewer.click([600, y]);
        viewer.rests();
        let is_step = [50, 150, 170, 300].map(|x| viewer.picture().at([x, 50])) == [BLACK, BLACK, WHITE, WHITE];
        viewer.press("Escape");
        viewer.until("the picture", |picture| picture.at([300, 50]) == RED);
        is_step
    });
    assert!(step.is_some());
}

#[test]
fn find_nan_names_the_expression_two_passes_before_the_output() {
    let script = technique(
        "local first = fill('first', {}, function(pixel) return shader.vec4(shader.sqrt(pixel.uv.x - 0.5)) end)
        local second = fill('second', {}, function(pixel) return first:sample(pixel.uv) * 2 end)
        fill('show', { color = graph.output }, function(pixel) return second:sample(pixel.uv) end)",
    );
    let Some(viewer) = Viewer::open(&script, WITH_PANELS) else { return };
    viewer.press("n");
    let column = script.lines().nth(3).unwrap().find("sqrt").unwrap() + 1;
    let found = viewer.copies(&format!("main.jsl:4:{column} (main)"));
    assert!(found.contains("\"first\"") && found.contains("NaN"), "{found}");
}

#[test]
fn the_window_goes_on_while_a_probe_runs() {
    if crate::gpu::device::gpu()
        .is_none_or(|gpu| gpu.adapter().get_info().device_type != jess::gpu::wgpu::DeviceType::Cpu)
    {
        // A driver for real hardware would reset its GPU.
        return;
    }
    // The driver drops the loop, since the target gets nothing from it. A probe needs its values, and takes minutes.
    let script = technique(
        "fill('show', { color = graph.output }, function()
            local late = shader.step(0.01, shader.time)
            return shader.vec4(1 - late, late, 0, 1)
        end)
        fill('slow', { size = { 1024, 1024 }, format = 'R8Unorm', keep = true }, function(pixel)
            local sum = shader.var(pixel.uv.x)
            shader.loop(60000, function() sum:set(shader.sin(sum) + pixel.uv.y) end)
            return shader.vec4(1, sum, 0, 1).r
        end)",
    );
    let Some(viewer) = Viewer::open(&script, WITH_PANELS) else { return };
    viewer.press("space Home 4");
    viewer.shows(RED);
    viewer.click(SPOT);
    // Seconds follow the dots once the job has run for one.
    viewer.copies("Probing… ");
    viewer.press("period");
    viewer.shows(GREEN);
    viewer.press("ctrl+c");
    assert!(viewer.desktop.clipboard().unwrap().starts_with("Probing…"));
    // Nor does a probe of another pass wait for it.
    viewer.click([520, 57]);
    viewer.until("the menu, with its chosen pass", |picture| picture.at([600, 105]) == [58, 112, 196]);
    viewer.click([520, 82]);
    viewer.copies("pass \"show\"");
    viewer.close();
}

#[test]
fn a_newer_click_replaces_a_search() {
    let Some(viewer) = Viewer::open(&filled("shader.sqrt(pixel.uv.x - 0.1), shader.fragCoord.x * 3, 0"), WITH_PANELS)
    else {
        return;
    };
    viewer.point(SPOT, "key n click 1");
    viewer.click([200, 150]);
    viewer.copies("601.5");
    viewer.rests();
    let listing = viewer.copies("pass ");
    assert!(listing.starts_with("pass \"fill\", pixel 200,150"), "{listing}");
}

#[test]
fn a_paused_simulation_is_probed_in_the_frame_that_shows() {
    let script = technique(
        "local count = graph:target('count', { format = 'Rgba16Float' })
        fill('seed', { color = count, once = true }, function() return shader.vec4(100) end)
        fill('add', { color = count, blend = 'add' }, function() return shader.vec4(1 + shader.deltaTime * 0) end)
        fill('show', { color = graph.output }, function(pixel)
            local frames = count:sample(pixel.uv).r
            local before = graph.output:previous():sample(pixel.uv).g
            local root = shader.sqrt(102.5 - frames)
            return shader.vec4(if frames == 103 then 1 else 0, if frames == 102 then 1 else 0, if frames == 101 then 1 else 0, root + before)
        end)",
    );
    let Some(viewer) = Viewer::open(&script, WITH_PANELS) else { return };
    viewer.press("space r 4");
    for color in [BLUE, GREEN] {
        viewer.shows(color);
        viewer.press("period");
    }
    viewer.shows(RED);
    viewer.click(SPOT);
    let listing = viewer.copies("frames = ");
    assert!(listing.contains("frames = Float(103)") && listing.contains("before = Float(1)"), "{listing}");
    viewer.press("n");
    viewer.copies("`sqrt` makes a NaN");
    viewer.press("ctrl+q");
    viewer.ends();
}

#[test]
fn the_probe_goes_on_after_the_device_is_restarted() {
    let Some(viewer) = Viewer::open(&filled("shader.fragCoord.x * 3, 0, 0"), WITH_PANELS) else { return };
    viewer.press("4");
    viewer.click(SPOT);
    viewer.copies("301.5");
    viewer.press("shift+F5");
    viewer.expect("loaded");
    viewer.rests();
    viewer.click([200, 150]);
    viewer.copies("601.5");
}

#[test]
fn the_panel_names_a_failed_assertion_without_being_asked() {
    let script = technique(
        "fill('show', { color = graph.output }, function(pixel)
            assert(shader.fragCoord.y < 20 or shader.fragCoord.x < 30, 'too far')
            return shader.vec4(1)
        end)",
    );
    let Some(viewer) = Viewer::open(&script, WITH_PANELS) else { return };
    viewer.press("4");
    viewer.copies("main.jsl:5:13 (main): assertion failed in pass \"show\", first at pixel 30,20: too far");
}
