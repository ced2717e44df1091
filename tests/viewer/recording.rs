//! The record button.

use super::desktop::eventually;
use super::driver::{SPOT, VIEWPORT, Viewer, WITH_PANELS};
use super::*;
use crate::support::Project;

const RECORD: [u32; 2] = [540, 497];

/// Its colour goes round red, green and blue, with one step for each frame of a GIF.
fn cycling() -> String {
    let step = "shader.round(shader.time * 25) % 3";
    filled(&format!("shader.step(shader.abs(shader.vec3(0, 1, 2) - {step}), 0.5)"))
}

#[test]
fn with_no_ffmpeg_the_button_records_every_step_as_a_gif() {
    let project = Project::new();
    project.write("main.jsl", cycling());
    let earlier = project.write("recording-001.gif", "precious");
    let Some(viewer) = Viewer::start_with(project, "", &format!("main.jsl {WITH_PANELS}"), &[("PATH", "")]) else {
        return;
    };
    viewer.expect("loaded");
    viewer.press("space Home");
    viewer.rests();
    viewer.click(RECORD);
    viewer.press("space h");
    let mut seen = vec![RED];
    eventually("several frames", || {
        let color = viewer.picture().at([360, SPOT[1]]);
        seen.extend(Some(color).filter(|color| seen.last() != Some(color)));
        (seen.len() > 6).then_some(())
    });
    viewer.press("v");
    viewer.prints("saved recording-002.gif");

    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let file = std::fs::File::open(viewer.project.path("recording-002.gif")).unwrap();
    let frames: Vec<_> = options.read_info(file).unwrap().into_iter().map(Result::unwrap).collect();
    assert!(frames.len() >= 5);
    for (number, frame) in frames.iter().enumerate() {
        assert_eq!(([frame.width, frame.height].map(u32::from), frame.delay), (VIEWPORT, 4));
        assert_eq!(frame.buffer[..3], [GREEN, BLUE, RED][number % 3], "frame {number}");
    }
    assert_eq!(std::fs::read_to_string(earlier).unwrap(), "precious");
}

#[test]
fn closing_the_window_finishes_the_video() {
    let Some(viewer) = Viewer::open(&filled("0, 1, 0"), "--no-ui --size 321x241") else { return };
    if !jess::record::has_ffmpeg() {
        return assert!(std::env::var_os("CI").is_none(), "ffmpeg is missing");
    }
    viewer.press("v");
    viewer.until("the recording's badge", |picture| picture.at([20, 20]) != GREEN);
    viewer.desktop.close(viewer.window);
    viewer.prints("saved recording-001.mp4");
    let mut ffmpeg = std::process::Command::new("ffmpeg");
    ffmpeg.args(["-v", "error", "-i", "recording-001.mp4", "-frames:v", "1", "first.png"]);
    assert!(ffmpeg.current_dir(viewer.project.path("")).status().unwrap().success());
    let [red, green, blue] = super::desktop::Picture::load(&viewer.project.path("first.png")).at([20, 20]);
    assert!(red < 8 && green > 247 && blue < 8, "{red}, {green}, {blue}");
    viewer.ends();
}
