//! Saving and switching named presets.

use super::desktop::eventually;
use super::driver::{SPOT, Viewer, WITH_PANELS};
use super::parameters::{FIRST_CONTROL, RESET_ALL};
use super::textures::paint;
use super::*;
use crate::support::Project;

const MENU: [u32; 2] = [400, 53];
const NAME: [u32; 2] = [550, 53];
const SAVE: [u32; 2] = [680, 53];
/// The colour of the edge of a message in the panel.
const ERROR: [u8; 3] = [255, 120, 110];

/// Red is a parameter, and green is a texture's. Blue is a parameter that only the option `more` brings.
fn script() -> String {
    filled(
        "shader.parameter('red', 0), shader.texture('map', { default = 0 }):sample(pixel.uv).g, \
         if graph:option('more', false) then shader.parameter('blue', 0) else 0",
    )
}

fn switch_to(viewer: &Viewer, row: u32) {
    viewer.click(MENU);
    viewer.rests();
    viewer.click([MENU[0] - 40, 80 + 25 * row]);
}

fn read(viewer: &Viewer, name: &str, wanted: &str) -> String {
    eventually(name, || std::fs::read_to_string(viewer.project.path(name)).ok().filter(|text| text.contains(wanted)))
}

/// Waits for a message in the panel, and gives the height of its buttons.
pub fn message(viewer: &Viewer) -> u32 {
    let edge = |picture: &desktop::Picture| picture.find(ERROR).into_iter().rfind(|&[x, _]| x == 690);
    viewer.until("a message in the panel", |picture| edge(picture).is_some());
    viewer.rests();
    edge(&viewer.picture()).unwrap()[1] - 18
}

#[test]
fn a_preset_is_saved_beside_the_technique_and_switching_can_be_undone() {
    let flags = format!("{WITH_PANELS} --set more=true --set blue=1 --eye 1,2,3");
    let Some(viewer) = Viewer::open(&script(), &flags) else { return };
    viewer.click(NAME);
    viewer.press("s e a Return");
    let saved = read(&viewer, "main.presets/sea.toml", "");
    assert!(saved.starts_with("version = 1\n\n[set]\nblue = 1\nmore = true\n\n[camera]\neye = ["), "{saved}");
    viewer.project.write("main.presets/Tomato.TOML", "# Mine\nversion = 1\n[set]\nred = 1\n");

    viewer.click(RESET_ALL);
    viewer.shows(BLACK);
    switch_to(&viewer, 0);
    viewer.shows(BLUE);
    switch_to(&viewer, 1);
    viewer.shows(RED);
    assert_eq!(viewer.copies("--set"), "--set red=1");

    viewer.click(FIRST_CONTROL);
    viewer.copies("more=true");
    viewer.click(SAVE);
    let replaced = read(&viewer, "main.presets/Tomato.TOML", "more = true");
    assert!(replaced.starts_with("# Mine\nversion = 1\n[set]\nred = 1\n"), "{replaced}");

    // Undoing the switch makes the earlier preset the one that the button replaces.
    viewer.press("ctrl+z ctrl+z");
    viewer.shows(BLUE);
    viewer.project.write("main.presets/sea.toml", "version = 1\n");
    viewer.click(SAVE);
    read(&viewer, "main.presets/sea.toml", "blue = 1");
    viewer.press("ctrl+z");
    viewer.shows(BLACK);
}

#[test]
fn a_preset_brings_its_camera_and_selection_and_undo_takes_them_back() {
    let Some(viewer) = Viewer::open(&silhouettes("1, 0, 0"), WITH_PANELS) else { return };
    let scene = |picture: &desktop::Picture| [RED, GREEN].map(|color| picture.find(color).len());
    let before = scene(&viewer.until("the scene", |picture| scene(picture)[0] > 0));
    let preset = viewer.project.write("near.toml", "version = 1\n[camera]\nfov = 80\n[scene]\nselect = 'vase'\n");
    viewer.desktop.drop_file(viewer.window, &preset);
    let after = scene(&viewer.until("the selection", |picture| scene(picture)[1] > 0));
    assert_ne!(after[0] + after[1], before[0]);
    viewer.rests();
    viewer.press("ctrl+z");
    viewer.until("the first view", |picture| scene(picture) == before);
    viewer.press("ctrl+y");
    viewer.until("the preset's view", |picture| scene(picture)[1].abs_diff(after[1]) < 10);
}

#[test]
fn a_damaged_preset_costs_a_message_and_nothing_else() {
    let Some(viewer) = Viewer::open(&script(), &format!("{WITH_PANELS} --set red=1")) else { return };
    viewer.project.write("broken.glb", "no model");
    let cases = [
        ("[set\n", "a.toml:2:5 (preset): this is not valid TOML"),
        ("[set]\nred = 0\nmore = 'maybe'", "a.toml:4:1 (preset): option \"more\" must be true or false"),
        ("[set]\nmap = 'none.png'", "a.toml:3:1 (preset): cannot read main.presets/none.png"),
        ("[scene]\nselect = 'nothing'", "a.toml:3:10 (preset): no node is named \"nothing\""),
        ("[scene]\nfile = '../broken.glb'", "broken.glb"),
    ];
    for (body, text) in cases {
        viewer.project.write("main.presets/a.toml", format!("version = 1\n{body}"));
        switch_to(&viewer, 0);
        eventually(text, || viewer.stderr().contains(text).then_some(()));
        viewer.click([350, message(&viewer)]);
        viewer.until("no error", |picture| picture.find(ERROR).is_empty() && picture.at(SPOT) == RED);
        assert_eq!(viewer.copies("--set"), "--set red=1");
    }
    // None of them was a step, and the damaged file is not saved over.
    viewer.project.write("main.presets/a.toml", "[notes");
    viewer.press("ctrl+z");
    viewer.click(NAME);
    viewer.press("a");
    viewer.click(SAVE);
    message(&viewer);
    assert_eq!((viewer.picture().at(SPOT), read(&viewer, "main.presets/a.toml", "")), (RED, "[notes".into()));
}

#[test]
fn a_name_that_the_technique_has_lost_is_skipped() {
    let Some(viewer) = Viewer::open(&script(), WITH_PANELS) else { return };
    viewer.project.write("main.presets/a.toml", "version = 1\n[set]\nold = 1\nred = 1\n");
    switch_to(&viewer, 0);
    viewer.shows(RED);
    eventually("the warning", || viewer.stderr().contains("a.toml:3:1 (preset): warning: no parameter").then_some(()));
}

#[test]
fn a_file_outside_the_project_is_read_only_once_the_user_says_so() {
    let Some(viewer) = Viewer::open(&script(), WITH_PANELS) else { return };
    let elsewhere = Project::new();
    let image = paint(&elsewhere, "green.png", GREEN);
    viewer.project.write("main.presets/a.toml", format!("version = 1\n[set]\nmap = '{}'\n", image.display()));
    viewer.project.write("main.presets/b.toml", "version = 1\n");
    switch_to(&viewer, 0);
    let buttons = message(&viewer);
    assert!(viewer.stderr().contains("it is outside the project"));
    assert_eq!(viewer.picture().at(SPOT), BLACK);
    viewer.click([430, buttons]);
    viewer.shows(GREEN);

    // Now that the file has been open, the preset may name it.
    for (row, color) in [(1, BLACK), (0, GREEN)] {
        switch_to(&viewer, row);
        viewer.shows(color);
    }
}

#[test]
fn a_built_in_technique_keeps_its_presets_in_the_users_configuration() {
    let project = Project::new();
    let folder = project.path("settings").display().to_string();
    let arguments = format!("@jess/techniques/standard {WITH_PANELS} --set ambient=0.5");
    let Some(viewer) = Viewer::start_with(project, "", &arguments, &[("XDG_CONFIG_HOME", &folder)]) else { return };
    viewer.expect("loaded");
    viewer.click(NAME);
    viewer.press("a slash b Return");
    message(&viewer);
    viewer.click(NAME);
    viewer.press("End BackSpace BackSpace Return");
    read(&viewer, "settings/jess/presets/standard/a.toml", "ambient = 0.5");
}

#[test]
fn the_window_opens_with_a_preset_under_its_flags() {
    let project = Project::new();
    project.write("main.jsl", script());
    paint(&project, "looks/green.png", GREEN);
    project.write("looks/a.toml", "version = 1\n[set]\nmap = 'green.png'\nred = 1\n");
    let arguments = format!("main.jsl {WITH_PANELS} --set red=0 --preset looks/a.toml");
    let Some(viewer) = Viewer::start(project, &arguments, 1) else { return };
    viewer.expect("loaded");
    viewer.shows(GREEN);
    assert_eq!(viewer.copies("--set"), "--set map=looks/green.png --set red=0");
    viewer.click(SAVE);
    assert!(read(&viewer, "looks/a.toml", "red = 0").contains("map = 'green.png'"));
}

#[test]
fn only_the_button_replaces_a_preset() {
    let Some(viewer) = Viewer::open(&script(), &format!("{WITH_PANELS} --set red=1")) else { return };
    viewer.project.write("main.presets/a.toml", "version = 1\n");
    viewer.click(NAME);
    viewer.press("a Return");
    viewer.copies("red=1");
    assert_eq!(read(&viewer, "main.presets/a.toml", ""), "version = 1\n");
    viewer.click(SAVE);
    read(&viewer, "main.presets/a.toml", "red = 1");
}
