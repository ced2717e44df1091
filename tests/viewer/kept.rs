//! What is kept from one run of the viewer to the next.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::desktop::{Picture, eventually};
use super::driver::{SPOT, Viewer, WITH_PANELS};
use super::*;
use crate::support::{Project, Ran, jess};

const USE_DEFAULTS: [u32; 2] = [55, 26];
/// The part of a slider that is left of its handle.
const FILLED: [u8; 3] = [58, 112, 196];

/// A technique and a state folder that outlive each run.
struct Home(Project);

impl Home {
    fn new(script: &str) -> Self {
        let home = Self(Project::new());
        home.0.write("main.jsl", script);
        home
    }

    fn open(&self, flags: &str) -> Option<Viewer> {
        let arguments = format!("main.jsl {WITH_PANELS} {flags}");
        let state = self.0.path("state");
        let variables = [("XDG_STATE_HOME", state.to_str().unwrap())];
        Viewer::start_with(Project::new(), self.0.path("").to_str().unwrap(), arguments.trim_end(), &variables)
    }

    /// Has the viewer make the state's file, and returns its path.
    fn file(&self) -> Option<PathBuf> {
        let viewer = self.open("")?;
        viewer.expect("loaded");
        viewer.press("5");
        let find = || std::fs::read_dir(self.0.path("state/jess/viewer")).ok()?.next()?.ok().map(|entry| entry.path());
        let path = eventually("the state's file", || find().filter(|path| path.extension() == Some("json".as_ref())));
        viewer.close();
        Some(path)
    }
}

/// Red is a parameter, green an option and blue a texture.
fn three_settings(red_default: f32) -> String {
    technique(&format!(
        "local green = if graph:option('green', 'off', {{ 'off', 'on' }}) == 'on' then 1 else 0
        local map = shader.texture('map', {{ default = shader.vec4(0, 0, 0, 1) }})
        fill('fill', {{ color = graph.output }}, function(pixel)
            return shader.vec4(shader.parameter('red', {red_default}, {{ min = 0, max = 1 }}), green, map:sample(pixel.uv).b, 1)
        end)"
    ))
}

fn slide_to_the_end(viewer: &Viewer) {
    let is_slider = |picture: &Picture| Some(picture.find(FILLED)).filter(|found| found.iter().any(|[x, _]| *x > 400));
    let slider = eventually("a slider", || is_slider(&viewer.picture()));
    let handle = *slider.iter().filter(|[x, _]| *x > 400).nth(200).unwrap();
    viewer.drag(1, [handle, [715, handle[1]]], |picture| picture.at(SPOT)[0] == 255);
}

fn write_blue(project: &Project) -> PathBuf {
    image::RgbImage::from_pixel(4, 4, BLUE.into()).save(project.path("blü.png")).unwrap();
    project.path("blü.png")
}

#[test]
fn reopening_restores_what_was_tuned_and_one_click_gives_the_defaults() {
    let home = Home::new(&three_settings(0.5));
    let Some(viewer) = home.open("") else { return };
    slide_to_the_end(&viewer);
    viewer.desktop.drop_file(viewer.window, &write_blue(&home.0));
    viewer.shows([255, 0, 255]);
    viewer.press("6");
    let framed = viewer.copies("--eye");
    viewer.point(SPOT, "click 4");
    let moved = eventually("the camera to move", || Some(viewer.copies("--eye")).filter(|moved| *moved != framed));
    viewer.close();

    let viewer = home.open("").unwrap();
    viewer.prints("restored from last time: 2 settings, the camera, the panels");
    viewer.shows([255, 0, 255]);
    let numbers = |flags: &str| flags.split([' ', ',']).filter_map(|word| word.parse().ok()).collect::<Vec<f32>>();
    let restored = viewer.copies("--eye");
    assert!(numbers(&moved).iter().zip(numbers(&restored)).all(|(a, b)| (a - b).abs() < 1e-3), "{moved}, {restored}");

    let mut render = jess(&home.0.path(""));
    render.args(["render", "main.jsl", "-o", "out.png"]).env("XDG_STATE_HOME", home.0.path("state"));
    Ran::of(&mut render).succeeds();
    let is_default = |picture: &Picture| picture.at(SPOT)[0].abs_diff(188) <= 1 && picture.at(SPOT)[2] == 0;
    assert!(is_default(&Picture::load(&home.0.path("out.png"))));

    viewer.click(USE_DEFAULTS);
    viewer.until("the defaults", is_default);
    viewer.press("ctrl+z");
    viewer.shows([255, 0, 255]);
    viewer.press("ctrl+shift+z 6");
    viewer.until("the defaults", is_default);
    assert_eq!(viewer.copies("--eye"), framed);
    viewer.press("1");
    viewer.rests();
    viewer.close();
    let viewer = home.open("").unwrap();
    viewer.until("the defaults", is_default);
    assert!(!viewer.stderr().contains("restored"));
}

#[test]
fn flags_beat_presets_which_beat_the_state_and_neither_is_kept() {
    let home = Home::new(&three_settings(0.5));
    let Some(viewer) = home.open("") else { return };
    slide_to_the_end(&viewer);
    viewer.close();
    home.0.write("look.toml", "version = 1\n[set]\nred = 0\ngreen = 'on'\n");
    let runs = [
        ("--preset look.toml --set green=off", BLACK),
        ("--preset look.toml", GREEN),
        ("--set green=on --no-ui", [255, 255, 0]),
        ("--fresh --set green=on", [188, 255, 0]),
        ("", RED),
    ];
    for (flags, color) in runs {
        let viewer = home.open(flags).unwrap();
        viewer.expect("loaded");
        let picture = viewer.until(flags, |picture| (0..3).all(|at| picture.at(SPOT)[at].abs_diff(color[at]) <= 1));
        assert_eq!(picture.at([715, 400]) == color, flags.contains("--no-ui"));
        viewer.close();
    }
}

#[test]
fn an_edited_default_takes_effect_at_once_or_on_reopening() {
    let home = Home::new(&three_settings(0.5));
    let Some(viewer) = home.open("") else { return };
    slide_to_the_end(&viewer);
    home.0.write("main.jsl", three_settings(0.25));
    viewer.prints("red takes its new default, 0.25, in place of 1");
    viewer.until("the new default", |picture| picture.at(SPOT)[0].abs_diff(137) <= 1);
    slide_to_the_end(&viewer);
    viewer.close();
    home.0.write("main.jsl", three_settings(0.0));
    // Another option is no reason to miss the edit.
    let viewer = home.open("--set green=on").unwrap();
    viewer.prints("red takes its new default, 0, in place of 1");
    viewer.rests();
    assert_eq!(viewer.picture().at(SPOT), GREEN);
}

#[test]
fn undoing_back_to_a_flag_does_not_keep_it() {
    let home = Home::new(&three_settings(0.5));
    let Some(viewer) = home.open("") else { return };
    slide_to_the_end(&viewer);
    viewer.close();
    let viewer = home.open("--set red=0").unwrap();
    viewer.expect("loaded");
    viewer.click(super::parameters::RESET_ALL);
    viewer.until("the default", |picture| picture.at(SPOT)[0].abs_diff(188) <= 1);
    viewer.rests();
    viewer.press("ctrl+z");
    viewer.shows(BLACK);
    viewer.close();
    home.open("").unwrap().shows(RED);
}

#[test]
fn dropping_another_file_loses_nothing_that_was_tuned() {
    let home = Home::new(&three_settings(0.5));
    let Some(viewer) = home.open("") else { return };
    slide_to_the_end(&viewer);
    for (name, fails) in [("notes.txt", false), ("broken.jsl", true)] {
        viewer.desktop.drop_file(viewer.window, &home.0.write(name, "return ("));
        viewer.rests();
        assert_eq!((viewer.picture().at([100, 400]), viewer.stderr().contains(name)), (RED, fails));
    }
    home.0.write("broken.jsl", three_settings(0.0));
    viewer.shows(BLACK);
    // The second time, it is the script that is open already.
    for count in 1..=2 {
        viewer.desktop.drop_file(viewer.window, &home.0.path("main.jsl"));
        eventually("the script to open", || (viewer.stderr().matches("restored from").count() == count).then_some(()));
        viewer.shows(RED);
    }
}

#[test]
fn a_value_outlives_an_option_that_takes_its_parameter_away_or_changes_its_default() {
    let home = Home::new(&technique(
        "local mode = graph:option('mode', 'a', { 'a', 'b', 'none' })
        local red = if mode == 'none' then 0 else shader.parameter('red', if mode == 'a' then 0.5 else 0.25, { min = 0, max = 1 })
        fill('fill', { color = graph.output }, function() return shader.vec4(red, 0, 1, 1) end)",
    ));
    let Some(viewer) = home.open("") else { return };
    slide_to_the_end(&viewer);
    viewer.close();
    for (flags, color) in [("--set mode=none", BLUE), ("--set mode=b", [255, 0, 255]), ("", [255, 0, 255])] {
        let viewer = home.open(flags).unwrap();
        viewer.shows(color);
        viewer.rests();
        assert_eq!(viewer.picture().at(SPOT), color);
        viewer.close();
    }
}

#[test]
fn a_path_from_a_preset_does_not_become_the_users_own_by_being_kept() {
    let home = Home::new(&technique(
        "local file = graph:option('file', '')
        local image = if graph:option('reads', false) and file ~= '' then graph:image('image', file) else nil
        fill('fill', { color = graph.output }, function(pixel)
            return if image then image:sample(pixel.uv) else shader.vec4(1, if file == '' then 0 else 1, 0, 1)
        end)",
    ));
    let elsewhere = Project::new();
    let preset = format!("version = 1\n[set]\nfile = '{}'\n", write_blue(&elsewhere).display());
    let Some(viewer) = home.open("") else { return };
    viewer.shows(RED);
    viewer.desktop.drop_file(viewer.window, &home.0.write("look.toml", preset));
    viewer.shows([255, 255, 0]);
    viewer.rests();
    viewer.close();
    let viewer = home.open("").unwrap();
    viewer.shows([255, 255, 0]);
    viewer.close();
    let viewer = home.open("--set reads=true").unwrap();
    viewer.prints("could not restore file=");
    viewer.shows(RED);
}

#[test]
fn a_version_1_file_restores_all_that_it_holds_but_for_stale_values() {
    let home = Home::new(&three_settings(0.5));
    let Some(path) = home.file() else { return };
    let mut state: Value = serde_json::from_str(include_str!("../stored/viewer-state-1.json")).unwrap();
    state["settings"]["map"]["value"] = json!(write_blue(&home.0));
    std::fs::write(&path, state.to_string()).unwrap();
    let viewer = home.open("").unwrap();
    viewer.prints("restored from last time: 3 settings, the camera, 1 hidden node, the panels");
    let picture = viewer.shows(WHITE);
    assert!(picture.at([365, 300]) == WHITE && picture.at([375, 300]) != WHITE);
    let flags = viewer.copies("--eye");
    assert!(flags.contains("--look-at 0,0.5,0 --fov 50") && flags.ends_with("--hide=vase"), "{flags}");
    viewer.close();

    std::fs::remove_file(home.0.path("blü.png")).unwrap();
    let viewer = home.open("").unwrap();
    viewer.prints("could not restore map=");
    viewer.shows([255, 255, 0]);
}

#[test]
fn a_damaged_or_newer_file_costs_a_message_and_is_not_lost() {
    let home = Home::new(&filled("0, 1, 0"));
    let Some(path) = home.file() else { return };
    let whole = std::fs::read_to_string(&path).unwrap();
    let cases = [
        (whole[..whole.len() / 2].to_owned(), "is damaged", path.with_extension("damaged")),
        (whole.replace("\"scale\": 1.0", "\"scale\": 0"), "out of range", path.with_extension("damaged")),
        (whole.replace("\"version\": 1", "\"version\": 2"), "a newer jess wrote it", path.clone()),
    ];
    for (text, message, kept_as) in cases {
        std::fs::write(&path, &text).unwrap();
        let viewer = home.open("").unwrap();
        viewer.expect("loaded");
        viewer.prints(message);
        viewer.shows(GREEN);
        viewer.press("6");
        viewer.copies("--eye");
        viewer.close();
        assert_eq!(std::fs::read_to_string(kept_as).unwrap(), text);
    }
}

#[test]
fn the_variant_that_the_menu_chose_survives_a_save_and_is_restored() {
    let home = Home::new(
        r#"local gltf = require("@jess/gltf")
        return require("@jess/render").technique("colors", function(graph)
            graph:mesh("show", { color = graph.output, vertex = gltf.vertex, fragment = function(pixel)
                return gltf.surface(pixel).baseColor
            end })
        end)"#,
    );
    let mut gltf = crate::scene::variants::in_three_colors();
    home.0.write("a.glb", gltf.glb());
    let has = |viewer: &Viewer, color| {
        viewer.until(&format!("{color:?}"), |picture| picture.find(color).iter().filter(|[x, _]| *x < 320).count() > 99)
    };
    let Some(viewer) = home.open("--scene a.glb") else { return };
    has(&viewer, RED);
    viewer.press("6");
    viewer.copies("--eye");
    viewer.click([460, 78]);
    viewer.rests();
    viewer.click([460, 154]);
    has(&viewer, BLUE);
    assert!(viewer.copies("--variant").ends_with("--variant=Navy"));
    gltf.set("/materials/2/pbrMetallicRoughness/baseColorFactor", json!([1, 1, 1, 1]));
    home.0.write("a.glb", gltf.glb());
    has(&viewer, WHITE);
    viewer.close();

    let viewer = home.open("--scene a.glb").unwrap();
    viewer.prints("restored from last time: the variant");
    has(&viewer, WHITE);
}
