//! The rows of texture slots.

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use super::desktop::eventually;
use super::driver::{SPOT, Viewer, WITH_PANELS};
use super::parameters::{FIRST_RESET, RESET_ALL};
use super::presets::message;
use super::*;
use crate::support::Project;

const THUMBNAIL: [u32; 2] = [470, 140];
const PATH: [u32; 2] = [640, 128];
const CHOOSE: [u32; 2] = [530, 153];
const SPACE: [u32; 2] = [610, 153];

pub fn paint(project: &Project, name: &str, color: [u8; 3]) -> PathBuf {
    let path = project.write(name, []);
    image::RgbImage::from_pixel(8, 8, image::Rgb(color)).save(&path).unwrap();
    path
}

/// Its slot is blue by default. `more` is added to the colour.
fn project(more: &str) -> Project {
    let project = Project::new();
    let map = "shader.texture('map', { default = { 0, 0, 1 } }):sample(pixel.uv).rgb";
    project.write("main.jsl", filled(&format!("{map} + {more}")));
    paint(&project, "red.png", RED);
    paint(&project, "grey.png", [128; 3]);
    project
}

fn open(project: Project, flags: &str, variables: &[(&str, &str)]) -> Option<Viewer> {
    let viewer = Viewer::start_with(project, "", format!("main.jsl {WITH_PANELS} {flags}").trim_end(), variables);
    viewer.inspect(|viewer| _ = viewer.expect("loaded"))
}

#[track_caller]
fn both_show(viewer: &Viewer, color: [u8; 3]) {
    let is_near = |found: [u8; 3]| found.iter().zip(color).all(|(found, wanted)| found.abs_diff(wanted) <= 1);
    viewer.until(&format!("{color:?}"), |picture| is_near(picture.at(SPOT)) && is_near(picture.at(THUMBNAIL)));
}

fn type_path(viewer: &Viewer, path: &str) {
    viewer.click(PATH);
    viewer.press("ctrl+a");
    viewer.desktop.xdotool(&format!("type {path}"));
    viewer.press("Return");
}

#[test]
fn a_slot_takes_a_typed_path_and_a_colour_space_and_can_be_reset() {
    let Some(viewer) = open(project("0"), "", &[]) else { return };
    both_show(&viewer, BLUE);
    type_path(&viewer, "'grey.png'");
    both_show(&viewer, [128; 3]);
    viewer.click(SPACE);
    viewer.rests();
    viewer.click([SPACE[0], SPACE[1] + 52]);
    both_show(&viewer, [188; 3]);
    assert_eq!(viewer.copies("colorSpace"), "--set map=grey.png --set map:colorSpace=linear");

    viewer.click(FIRST_RESET);
    both_show(&viewer, BLUE);
    viewer.rests();
    viewer.press("ctrl+z");
    both_show(&viewer, [188; 3]);
    viewer.press("shift+F5");
    paint(&viewer.project, "grey.png", GREEN);
    both_show(&viewer, GREEN);
}

#[test]
fn a_wrong_path_leaves_the_texture_as_it_was() {
    let Some(viewer) = open(project("0"), "--set map=red.png", &[]) else { return };
    type_path(&viewer, "main.jsl");
    viewer.click([350, message(&viewer)]);
    assert!(viewer.stderr().contains("main.jsl: not a PNG"));
    both_show(&viewer, RED);
    assert_eq!(viewer.copies("--set"), "--set map=red.png");
}

#[test]
fn reset_all_keeps_a_texture() {
    let flags = "--set map=red.png --set lift=1";
    let Some(viewer) = open(project("shader.parameter('lift', 0)"), flags, &[]) else { return };
    viewer.shows(WHITE);
    viewer.click(RESET_ALL);
    viewer.shows(RED);
    assert_eq!(viewer.copies("--set"), "--set map=red.png");
}

/// With no portal to ask, rfd runs `zenity`. This one answers once the test has written the answer.
#[test]
fn the_window_goes_on_while_a_file_is_chosen() {
    let project = project("0");
    let script = "#!/bin/sh\ntouch asked\nwhile [ -e main.jsl ] && [ ! -s answer ]; do sleep 0.05; done\ncat answer\n";
    std::fs::set_permissions(project.write("bin/zenity", script), PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", project.path("bin").display(), std::env::var("PATH").unwrap());
    let variables = [("PATH", &*path), ("DBUS_SESSION_BUS_ADDRESS", "disabled:")];
    let Some(viewer) = open(project, "", &variables) else { return };
    viewer.click(CHOOSE);
    eventually("the chooser", || viewer.project.path("asked").exists().then_some(()));
    type_path(&viewer, "grey.png");
    both_show(&viewer, [128; 3]);
    viewer.project.write("answer", format!("{}\n", viewer.project.path("red.png").display()));
    both_show(&viewer, RED);
    viewer.rests();
}

#[test]
fn the_field_edits_the_whole_path() {
    let project = project("0");
    paint(&project, "deep/a.png", RED);
    paint(&project, "deep/a.tga", GREEN);
    let Some(viewer) = open(project, "--set map=deep/a.png", &[]) else { return };
    viewer.click(PATH);
    viewer.press("End BackSpace BackSpace BackSpace t g a Return");
    both_show(&viewer, GREEN);
    viewer.click(PATH);
    viewer.press("End x Escape");
    assert_eq!(viewer.copies("--set"), "--set map=deep/a.tga");
    assert!(!viewer.stderr().contains("tgax"));
}
