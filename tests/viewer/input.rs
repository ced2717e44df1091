//! What hands do to the picture.

use super::desktop::{Picture, eventually};
use super::driver::{BARE, Viewer};
use super::*;
use crate::support::Project;

/// Writes `triangle.gltf`, whose animation `slide` moves it along x.
pub fn write_triangle(project: &Project) {
    let numbers: [f32; 17] = [0., 0., 0., 1., 0., 0., 0., 1., 0., 0., 2., 0., 0., 0., 2., 0., 0.];
    project.write("triangle.bin", bytemuck::cast_slice(&numbers));
    let accessor = |offset: u32, count: u32, kind: &str, min: &[f32], max: &[f32]| {
        serde_json::json!({
            "bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": count, "type": kind, "min": min, "max": max,
        })
    };
    let file = serde_json::json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "animations": [{
            "name": "slide",
            "samplers": [{ "input": 1, "output": 2 }],
            "channels": [{ "sampler": 0, "target": { "node": 0, "path": "translation" } }],
        }],
        "accessors": [
            accessor(0, 3, "VEC3", &[0., 0., 0.], &[1., 1., 0.]),
            accessor(36, 2, "SCALAR", &[0.], &[2.]),
            accessor(44, 2, "VEC3", &[0., 0., 0.], &[2., 0., 0.]),
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": 68 }],
        "buffers": [{ "uri": "triangle.bin", "byteLength": 68 }],
    });
    project.write("triangle.gltf", file.to_string());
}

fn middle(places: &[[u32; 2]]) -> [u32; 2] {
    [0, 1].map(|axis| places.iter().map(|place| place[axis]).sum::<u32>() / places.len().max(1) as u32)
}

#[test]
fn the_mouse_pans_zooms_and_selects_and_a_key_frames() {
    let project = Project::new();
    project.write("main.jsl", silhouettes("1, 0, 0"));
    write_triangle(&project);
    let Some(viewer) = Viewer::start(project, &format!("main.jsl {BARE} --scene triangle.gltf"), 1) else { return };
    let framed = viewer.until("the triangle", |picture| picture.find(RED).len() > 1000).find(RED);

    let has_moved = |picture: &Picture| middle(&picture.find(RED))[0].abs_diff(middle(&framed)[0] + 40) <= 3;
    viewer.drag(3, [[100, 100], [140, 100]], has_moved);
    viewer.point([100, 100], "click --repeat 4 5");
    viewer.until("a smaller triangle", |picture| (1..framed.len() / 2).contains(&picture.find(RED).len()));
    viewer.press("f");
    viewer.until("the framed triangle", |picture| picture.find(RED) == framed);

    viewer.click(middle(&framed));
    viewer.until("a selection", |picture| picture.find(GREEN) == framed);
    viewer.click([2, 2]);
    viewer.until("no selection", |picture| picture.find(RED) == framed);
}

#[test]
fn a_screenshot_is_the_picture_alone_and_never_overwrites() {
    let Some(viewer) = Viewer::open(&filled("0, 1, 0"), super::driver::WITH_PANELS) else { return };
    let earlier = viewer.project.write("screenshot-001.png", "precious");
    viewer.press("s");
    eventually("the note", || viewer.stderr().contains("saved screenshot-002.png").then_some(()));
    let saved = Picture::load(&viewer.project.path("screenshot-002.png"));
    assert!(saved.size == super::driver::VIEWPORT && saved.is_all(GREEN));
    assert_eq!(std::fs::read_to_string(earlier).unwrap(), "precious");
}

#[test]
fn a_screenshot_is_opaque_unless_alpha_is_asked_for() {
    let script = technique("fill('fill', { color = graph.output }, function() return shader.vec4(0, 1, 0, 0) end)");
    for (flag, alpha) in [("", 255), (" --alpha", 0)] {
        let Some(viewer) = Viewer::open(&script, &format!("{BARE}{flag}")) else { return };
        viewer.press("s");
        eventually("the note", || viewer.stderr().contains("saved screenshot-001.png").then_some(()));
        let saved = image::open(viewer.project.path("screenshot-001.png")).unwrap().into_rgba8();
        assert_eq!(saved[(0, 0)].0, [0, 255, 0, alpha]);
    }
}

#[test]
fn a_dropped_script_model_or_image_opens() {
    let Some(viewer) = Viewer::open(&filled("shader.parameter('level', 0)"), &format!("{BARE} --set level=1")) else {
        return;
    };
    viewer.shows(WHITE);
    viewer.desktop.drop_file(viewer.window, &viewer.project.write("other.jsl", silhouettes("1, 0, 0")));
    let builtin = viewer.until("the built-in scene", |picture| !picture.find(RED).is_empty());
    write_triangle(&viewer.project);
    viewer.desktop.drop_file(viewer.window, &viewer.project.path("triangle.gltf"));
    viewer.until("the triangle", |picture| !picture.find(RED).is_empty() && picture.find(RED) != builtin.find(RED));

    // It is the dropped script that is watched now.
    viewer.project.write(
        "other.jsl",
        filled("shader.texture('map', { default = shader.vec4(0, 1, 0, 1) }):sample(pixel.uv).rgb"),
    );
    viewer.shows(GREEN);
    // A dropped file is the user's own choice, so it may lie outside the script's project.
    let elsewhere = Project::new();
    for (name, color) in [("blue.png", BLUE), ("red.webp", RED), ("white.TGA", WHITE)] {
        image::RgbImage::from_pixel(4, 4, color.into()).save(elsewhere.path(name)).unwrap();
        viewer.desktop.drop_file(viewer.window, &elsewhere.path(name));
        viewer.shows(color);
    }
}
