//! What a technique reads of the mouse and the keys, and what is left for the viewer.

use super::driver::{BARE, SPOT, Viewer, WITH_PANELS};
use super::*;

const YELLOW: [u8; 3] = [255, 255, 0];

fn reading(script: String) -> String {
    format!("local input = require('@jess/input') local function one(is) return if is then 1 else 0 end {script}")
}

/// Adds up `amount` in a history target, and shows `color` of that `total`.
fn adding(amount: &str, color: &str) -> String {
    reading(technique(&format!(
        "local sum = graph:target('sum', {{ format = 'Rgba32Float', size = {{ 1, 1 }} }})
        fill('add', {{ color = sum }}, function(pixel) return sum:previous():sample(pixel.uv) + {amount} end)
        fill('show', {{ color = graph.output }}, function(pixel)
            local total = sum:sample(pixel.uv)
            return shader.vec4({color}, 1)
        end)"
    )))
}

#[test]
fn a_key_that_the_technique_reads_is_no_shortcut_unless_alt_is_held() {
    let script = reading(filled("one(input.down('H')), one(input.down('Shift')), one(input.down('1'))"));
    let Some(viewer) = Viewer::open(&script, BARE) else { return };
    viewer.resize([720, 514]);
    for (keys, color) in [("h", RED), ("shift+1", [0, 255, 255])] {
        viewer.desktop.xdotool(&format!("keydown {keys}"));
        viewer.until(keys, |picture| picture.size == [720, 514] && picture.is_all(color));
        viewer.desktop.xdotool(&format!("keyup {keys}"));
        viewer.until("the key to be let go", |picture| picture.is_all(BLACK));
    }
    viewer.press("alt+h");
    viewer.until("the panels", |picture| picture.at([700, 300]) != BLACK && picture.at(SPOT) == BLACK);
    viewer.rests();
}

#[test]
fn a_key_is_let_go_when_the_window_loses_the_focus() {
    use x11rb::protocol::xproto::ConnectionExt;
    let Some(viewer) = Viewer::open(&reading(filled("one(input.down('W')), 0, 0")), BARE) else { return };
    viewer.desktop.xdotool("keydown w");
    viewer.shows(RED);
    let other = viewer.desktop.new_window();
    let aside = x11rb::protocol::xproto::ConfigureWindowAux::new().x(1000).width(10);
    viewer.desktop.x.configure_window(other, &aside).unwrap();
    viewer.desktop.x.map_window(other).unwrap().check().unwrap();
    viewer.desktop.xdotool(&format!("windowfocus {other}"));
    viewer.shows(BLACK);
}

#[test]
fn no_tap_or_notch_is_lost_or_counted_twice() {
    let amount = "shader.vec4(one(input.pressed('Space')), input.wheel, one(input.pressed('MouseRight')), 0)";
    let script = adding(amount, "one(total.x == 5), one(total.y == 3), one(total.z == 2)");
    let Some(viewer) = Viewer::open(&script, BARE) else { return };
    viewer.desktop.xdotool("key --delay 1 space space space space space");
    viewer.shows(RED);
    // Under X11, winit hears of each faked notch twice: as it is pressed and as it is let go.
    viewer.point(SPOT, "mousedown 4 mouseup 4 mousedown 4 mouseup 4 mousedown 5 mouseup 5 mousedown 4");
    viewer.shows(YELLOW);
    viewer.point(SPOT, "click --repeat 2 --delay 1 3");
    viewer.shows(WHITE);
}

#[test]
fn a_drag_gives_its_start_and_its_length_wherever_it_ends() {
    let amount = "shader.vec4(input.mouseDelta * one(input.down('MouseLeft')), 0, 0)";
    let color = "one(total.x == 400 and total.y == -30), one(input.clickPosition.x == 60 and input.clickPosition.y == 90), one(input.down('MouseLeft'))";
    let Some(viewer) = Viewer::open(&adding(amount, color), WITH_PANELS) else { return };
    viewer.point([10, 10], "");
    viewer.drag(1, [[60, 90], [460, 60]], |picture| picture.at(SPOT) == YELLOW);
}

#[test]
fn a_button_that_the_technique_reads_leaves_the_camera_alone_unless_a_modifier_is_held() {
    let script = reading(filled("one(input.down('MouseLeft')), 0, 1"));
    let Some(viewer) = Viewer::open(&script, WITH_PANELS) else { return };
    viewer.press("6");
    let framed = viewer.copies("--eye");
    viewer.point([50, 50], "mousedown 1 mousemove_relative 40 40");
    viewer.shows([255, 0, 255]);
    viewer.point([200, 250], "mouseup 1 click 1");
    viewer.rests();
    assert_eq!((viewer.picture().at(SPOT), viewer.copies("--eye")), (BLUE, framed.clone()));

    viewer.point([50, 50], "keydown alt mousedown 1 mousemove_relative 40 40");
    viewer.rests();
    assert_eq!(viewer.picture().at(SPOT), BLUE);
    viewer.desktop.xdotool("mouseup 1 keyup alt");
    assert_ne!(viewer.copies("--eye"), framed);
}

#[test]
fn dragging_stirs_the_fluid() {
    let script = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/fluid.jsl")).unwrap();
    let Some(viewer) = Viewer::open(&script, "--no-ui --size 160x120") else { return };
    // Steps make the frames the same in each run, so the drag is all that differs.
    let run = |stirs: bool| {
        viewer.press("Home");
        viewer.rests();
        viewer.point([30, 60], if stirs { "mousedown 1" } else { "" });
        viewer.rests();
        for x in [60, 90, 120] {
            viewer.point([x, 60], "key period");
            viewer.rests();
        }
        viewer.desktop.xdotool("mouseup 1");
        viewer.picture()
    };
    viewer.press("space");
    let (still, stirred) = (run(false), run(true));
    let changed = (30..120).filter(|&x| still.at([x, 60]) != stirred.at([x, 60])).count();
    assert!(changed > 75, "{changed} pixels along the drag have changed");
}
