//! Saves as editors and people make them.

use std::fs::{self, File};
use std::io::Write;
use std::time::Duration;

use jess::host::{Host, Reload, Source};
use jess::lua::{Limits, Scripts};

use super::fixtures::*;
use crate::gpu::device::gpu;
use crate::support::Project;

/// A project whose `main.jsl` is being watched.
pub fn open(files: &[(&str, &[u8])]) -> Option<(Project, Watching, Reload)> {
    let (gpu, project) = (gpu()?, Project::new());
    files.iter().for_each(|(name, contents)| drop(project.write(name, contents)));
    let (watching, first) = Watching::start(&gpu, project.path("main.jsl"));
    Some((project, watching, first))
}

fn open_solid() -> Option<(Project, Watching)> {
    let (project, mut watching, _) = open(&[("main.jsl", solid(1).as_bytes())])?;
    assert_eq!(red(&mut watching.host), 1.0);
    Some((project, watching))
}

#[test]
fn every_save_by_rename_shows() {
    let Some((project, mut watching)) = open_solid() else { return };
    for value in 2..5 {
        fs::rename(project.write(".main.jsl.swap", solid(value)), project.path("main.jsl")).unwrap();
        watching.shows(value);
    }
    fs::rename(project.path("main.jsl"), project.path("main.jsl~")).unwrap();
    project.write("main.jsl", solid(5));
    watching.shows(5);
}

#[test]
fn the_picture_stays_while_the_file_is_missing() {
    let Some((project, mut watching)) = open_solid() else { return };
    fs::remove_file(project.path("main.jsl")).unwrap();
    watching.fails("main.jsl");
    assert_eq!(red(&mut watching.host), 1.0);
    project.write("main.jsl", solid(2));
    watching.shows(2);
}

/// Writes a file in two halves and then fifty times, and checks that no frame is blank on the way.
fn save_carelessly(project: &Project, watching: &mut Watching, name: &str, contents: impl Fn(u8) -> Vec<u8>) {
    let (bytes, mut file) = (contents(2), File::create(project.path(name)).unwrap());
    for half in bytes.chunks(bytes.len().div_ceil(2)) {
        assert!(matches!(watching.next(), Reload::Failed(_)));
        assert_eq!(red(&mut watching.host), 1.0);
        watching.settle();
        file.write_all(half).unwrap();
    }
    drop(file);
    watching.shows(2);
    for value in 3..=52 {
        project.write(name, contents(value));
        watching.host.poll();
        assert!((2.0..=52.0).contains(&red(&mut watching.host)));
    }
    watching.settle();
    assert_eq!(red(&mut watching.host), 52.0);
    assert!(watching.host.diagnostics().is_empty());
}

#[test]
fn the_last_save_of_a_script_wins() {
    let Some((project, mut watching)) = open_solid() else { return };
    save_carelessly(&project, &mut watching, "main.jsl", |value| solid(value).into());
}

#[test]
fn the_last_save_of_an_image_wins_and_runs_no_script() {
    let Some((project, mut watching, _)) = open(&[("main.jsl", pictured().as_bytes()), ("picture.png", &png(1))])
    else {
        return;
    };
    save_carelessly(&project, &mut watching, "picture.png", png);
    let counters = watching.host.counters();
    assert_eq!((counters.script_runs, counters.compiles), (1, 1));
}

#[test]
fn one_save_is_one_reload() {
    let Some((project, mut watching)) = open_solid() else { return };
    project.write("main.jsl", solid(2));
    watching.shows(2);
    fs::read(project.path("main.jsl")).unwrap();
    project.write("notes.txt", "unrelated");
    project.write("other/main.jsl", solid(3));
    assert_eq!(watching.settle().len(), 0);
    assert_eq!(watching.host.revision(), 2);
}

#[test]
fn a_missing_module_takes_effect_when_it_is_made() {
    let main = technique("", r#"require("./lib/deep/value")"#);
    let Some((project, mut watching, first)) = open(&[("main.jsl", main.as_bytes())]) else { return };
    assert!(matches!(first, Reload::Failed(_)));
    assert_eq!(watching.host.revision(), 0);
    project.write("lib/deep/value.luau", "return 7");
    watching.shows(7);

    fs::remove_dir_all(project.path("lib")).unwrap();
    watching.fails("value");
    project.write("lib/deep/value.luau", "return 8");
    watching.shows(8);
    project.write("lib/deep/value.luau", "return 9");
    watching.shows(9);
}

/// Windows cannot rename a folder while a folder inside it is watched.
#[cfg(unix)]
#[test]
fn saves_still_show_after_the_folder_or_a_parent_is_replaced() {
    let (Some(gpu), project) = (gpu(), Project::new()) else { return };
    let (mut watching, _) = Watching::start(&gpu, project.write("top/middle/low/main.jsl", solid(1)));
    for (value, folder, rest) in [(10, "top", "middle/low"), (20, "top/middle", "low"), (30, "top/middle/low", ".")] {
        project.write(&format!("new/{rest}/main.jsl"), solid(value));
        fs::rename(project.path(folder), project.path("old")).unwrap();
        fs::rename(project.path("new"), project.path(folder)).unwrap();
        watching.shows(value);
        fs::remove_dir_all(project.path("old")).unwrap();
        watching.settle();
        project.write("top/middle/low/main.jsl", solid(value + 1));
        watching.shows(value + 1);
    }
}

#[test]
fn a_module_two_requires_deep_is_watched() {
    let main = technique("", r#"require("./near")"#);
    let files =
        [("main.jsl", main.as_bytes()), ("near.luau", b"return require('./far/far')"), ("far/far.luau", b"return 1")];
    let Some((project, mut watching, _)) = open(&files) else { return };
    project.write("far/far.luau", "return 2");
    watching.shows(2);
}

#[test]
fn a_missing_image_is_located_and_then_takes_effect() {
    let Some((project, mut watching, first)) = open(&[("main.jsl", pictured().as_bytes())]) else { return };
    let Reload::Failed(errors) = first else { panic!("{first:?}") };
    assert_eq!(errors[0].origin.as_ref().map(|origin| (origin.line, origin.column)), Some((4, 23)));
    project.write("picture.png", png(9));
    watching.shows(9);
}

#[test]
fn a_model_is_watched_from_before_it_exists_and_its_save_runs_no_script() {
    let declarations = r#"local painted = graph:mesh("paint", {
    model = graph:model("triangle", "./triangle.gltf"), color = graph:target("painted"), cull = "none",
    vertex = function() return shader.vec4(shader.vec2(shader.uvec2(1, 2):eq(shader.vertexIndex)) * 4 - 1, 0, 1) end,
    fragment = function() return shader.material("baseColorFactor") end,
})"#;
    let script = technique(declarations, "painted:sample(pixel.uv).r * 4");
    let model = |red: f32| {
        format!(
            r#"{{ "asset": {{ "version": "2.0" }}, "nodes": [{{ "mesh": 0 }}],
            "meshes": [{{ "primitives": [{{ "attributes": {{ "POSITION": 0 }}, "material": 0 }}] }}],
            "materials": [{{ "pbrMetallicRoughness": {{ "baseColorFactor": [{red}, 0, 0, 1] }} }}],
            "accessors": [{{ "componentType": 5126, "count": 3, "type": "VEC3" }}] }}"#
        )
    };
    let Some((project, mut watching, first)) = open(&[("main.jsl", script.as_bytes())]) else { return };
    assert!(matches!(first, Reload::Failed(_)), "{first:?}");
    for red in [1, 2] {
        project.write("triangle.gltf", model(red as f32 / 4.0));
        watching.shows(red);
    }
    assert_eq!(watching.host.counters().script_runs, 1);
}

#[test]
fn restoring_the_same_bytes_clears_the_error() {
    let Some((project, mut watching)) = open_solid() else { return };
    project.write("main.jsl", solid("error('broken')"));
    watching.fails("broken");
    assert_eq!((red(&mut watching.host), watching.host.revision()), (1.0, 1));
    project.write("main.jsl", solid(1));
    watching.shows(1);
}

#[test]
fn the_save_after_an_endless_loop_works() {
    let (Some(gpu), project, mut limits) = (gpu(), Project::new(), Limits::default()) else { return };
    limits.time = Duration::from_secs(2);
    let source = Source::file(project.write("main.jsl", "while true do end")).with_scripts(Scripts::new(limits));
    let (mut watching, first) = Watching::start(&gpu, source);
    assert!(matches!(first, Reload::Failed(errors) if errors[0].origin.is_some()));
    project.write("main.jsl", solid(2));
    watching.shows(2);
}

#[test]
fn a_save_stops_an_endless_loop() {
    let (Some(gpu), project, mut limits) = (gpu(), Project::new(), Limits::default()) else { return };
    limits.time = Duration::MAX;
    let source = Source::file(project.write("main.jsl", solid(1))).with_scripts(Scripts::new(limits));
    let (mut watching, _) = Watching::start(&gpu, source);
    watching.settle();
    project.write("main.jsl", "while true do pcall(function() while true do end end) end");
    while !watching.host.is_building() {
        std::thread::yield_now();
    }
    std::thread::sleep(Duration::from_millis(200));
    project.write("main.jsl", solid(2));
    assert!(matches!(watching.next(), Reload::Loaded { .. }), "the stopped script has no error to show");
    assert_eq!(red(&mut watching.host), 2.0);
}

#[test]
fn a_technique_refused_for_the_viewports_size_arrives_when_that_shrinks() {
    let Some((project, mut watching)) = open_solid() else { return };
    let widest = watching.host.gpu().capabilities().texture_size;
    red_at(&mut watching.host, [widest, 1]);
    let double = "graph:fullscreen('double', { scale = 2, fragment = function() return shader.vec4(5) end })";
    project.write("main.jsl", technique(&format!("local double = {double}"), "double:sample(pixel.uv).r"));
    watching.fails("double");
    assert_eq!(red(&mut watching.host), 1.0);
    watching.shows(5);
}

#[test]
fn a_technique_too_large_for_the_device_leaves_the_last_good_one() {
    let Some((project, mut watching)) = open_solid() else { return };
    let wide =
        r#"local wide = graph:fullscreen("wide", { scale = 12500, fragment = function() return shader.vec4(1) end })"#;
    project.write("main.jsl", technique(wide, "wide:sample(pixel.uv).r"));
    watching.fails("wide");
    assert_eq!(red(&mut watching.host), 1.0);
}

#[cfg(unix)]
#[test]
fn both_a_link_and_its_file_are_watched() {
    use std::os::unix::fs::symlink;
    let (Some(gpu), project) = (gpu(), Project::new()) else { return };
    project.write("first/real.jsl", solid(1));
    project.write("second/real.jsl", solid(3));
    symlink("first", project.path("current")).unwrap();
    symlink("current/real.jsl", project.path("main.jsl")).unwrap();
    let (mut watching, _) = Watching::start(&gpu, project.path("main.jsl"));
    project.write("first/real.jsl", solid(2));
    watching.shows(2);

    symlink("second", project.path("next")).unwrap();
    fs::rename(project.path("next"), project.path("current")).unwrap();
    watching.shows(3);

    fs::remove_file(project.path("current")).unwrap();
    symlink("current", project.path("current")).unwrap();
    watching.fails("main.jsl");
}

#[test]
fn a_save_between_loading_and_watching_is_not_missed() {
    let (Some(gpu), project) = (gpu(), Project::new()) else { return };
    let host = Host::load(&gpu, recipe(project.write("main.jsl", solid(1)))).unwrap();
    // File times come from a coarse clock.
    std::thread::sleep(Duration::from_millis(20));
    project.write("main.jsl", solid(2));
    Watching::new(host).shows(2);
}

#[test]
fn settings_and_the_camera_survive_even_a_version_that_lacks_them() {
    let Some((project, mut watching, _)) = open(&[("main.jsl", adjustable().as_bytes())]) else { return };
    watching.host.camera_mut().zoom(3.0);
    let view = watching.host.view(SIZE);
    watching.host.set("level", 5).unwrap();
    watching.host.set("boost", true).unwrap();
    assert_eq!(red(&mut watching.host), 5.0, "frames go on with the old option until a poll");
    watching.shows(15);
    project.write("main.jsl", solid(2));
    watching.shows(2);
    project.write("main.jsl", adjustable().replace("10", "20"));
    watching.shows(25);
    assert_eq!(watching.host.view(SIZE), view);
}

#[test]
fn an_edit_rebuilds_only_its_own_pipeline_and_no_image() {
    let script = |factor: u8| {
        let first = r#"local picture = graph:image("picture", "./picture.png", { colorSpace = "linear" })
local half = graph:fullscreen("half", { scale = 0.5, fragment = function(pixel) return picture:sample(pixel.uv) end })"#;
        technique(first, &format!("shader.round(half:sample(pixel.uv).r * 255) * {factor}"))
    };
    let Some((project, mut watching, _)) = open(&[("main.jsl", script(2).as_bytes()), ("picture.png", &png(3))]) else {
        return;
    };
    fs::rename(project.write("next", script(5)), project.path("main.jsl")).unwrap();
    assert!(matches!(watching.next(), Reload::Loaded { revision: 2, pipelines_built: 1, .. }));
    assert_eq!((red(&mut watching.host), watching.host.counters().images_decoded), (15.0, 1));
}
