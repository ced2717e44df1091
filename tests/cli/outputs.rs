//! No output flag destroys a file of the user's, and pictures hold what they should.

use std::fs;

use super::run;
use crate::support::Project;

const TEXTURED: &str = r#"local render, shader = require("@jess/render"), require("@jess/shader")
local count = require("./count")
return render.technique("textured", function(graph)
	local picture = graph:image("picture", "./picture0.png")
	local numbers = graph:buffer("numbers", { element = shader.uint, count = count })
	graph:compute("fill", { over = numbers, workgroup = { 1, 1, 1 }, run = function(id) numbers:store(id.x, id.x) end })
	graph:fullscreen("show", { color = graph.output, fragment = function(pixel) return picture:sample(pixel.uv) end })
end)"#;

/// A triangle whose vertices are in `model.data`, textured with `skin.png`.
const MODEL: &str = r#"{
    "asset": { "version": "2.0" },
    "scenes": [{ "nodes": [0] }],
    "nodes": [{ "mesh": 0 }],
    "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "material": 0 }] }],
    "materials": [{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }],
    "textures": [{ "source": 0 }],
    "images": [{ "uri": "skin.png" }],
    "accessors": [
        { "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0] },
        { "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC2" }
    ],
    "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
    "buffers": [{ "uri": "model.data", "byteLength": 36 }]
}"#;

const TRIANGLE: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];

fn project() -> Option<Project> {
    crate::gpu::device::gpu()?;
    let project = super::project();
    project.write("main.jsl", TEXTURED);
    project.write("count.luau", "return 3");
    project.write("model.gltf", MODEL);
    project.write("model.data", bytemuck::cast_slice(&TRIANGLE));
    for name in ["picture0.png", "skin.png", "other1.png"] {
        image::RgbImage::from_pixel(2, 2, [9, 8, 7].into()).save(project.path(name)).unwrap();
    }
    Some(project)
}

/// Asserts that a command is refused with this text, and that it changes, adds and removes nothing.
#[track_caller]
fn is_refused(project: &Project, line: &str, text: &str) {
    let contents = || {
        let entries = walkdir::WalkDir::new(project.path("")).sort_by_file_name().into_iter().map(Result::unwrap);
        entries.map(|entry| (fs::read(entry.path()).ok(), entry.into_path())).collect::<Vec<_>>()
    };
    let before = contents();
    run(project, &format!("{line} --size 4x4")).fails(1, text);
    assert!(contents() == before, "`jess {line}` changed a file");
}

#[test]
fn no_output_replaces_a_file_that_the_command_reads() {
    let Some(project) = project() else { return };
    run(&project, "build chain.jsl -o shipped").succeeds();
    for line in [
        "render main.jsl -o picture0.png",
        "render main.jsl -o ./my~shaders/../picture0.png",
        "render main.jsl -o unmade/../picture0.png",
        "render main.jsl --set picture=other1.png -o other1.png",
        "render main.jsl --set picture=other1.png --frames 2 -o other%d.png",
        "render main.jsl --scene model.gltf -o skin.png",
        "render main.jsl --scene model.gltf --target numbers -o model.gltf",
        "render main.jsl --scene model.gltf --target numbers -o model.data",
        "render main.jsl --scene model.gltf --stats model.data",
        "profile main.jsl --scene model.gltf --stats model.data",
        "render shipped --stats shipped",
    ] {
        is_refused(&project, line, "this command reads it");
    }
}

#[test]
fn no_output_replaces_a_script_and_no_report_replaces_an_asset() {
    let Some(project) = project() else { return };
    project.write("LOUD.JSL", "return 1");
    // The first is what a shell makes of `jess render --stats *.jsl`.
    for line in [
        "render --stats chain.jsl main.jsl",
        "profile --stats count.luau chain.jsl",
        "render chain.jsl --stats LOUD.JSL",
        "render main.jsl --target numbers -o chain.jsl",
    ] {
        is_refused(&project, line, "that is the name of a script");
    }
    is_refused(&project, "render chain.jsl --stats skin.png", "is not a report");
    is_refused(&project, "profile chain.jsl --stats model.gltf", "is not a report");
}

#[test]
fn two_outputs_cannot_share_a_file_but_each_replaces_its_own() {
    let Some(project) = project() else { return };
    is_refused(&project, "render chain.jsl -o new/a.png --stats ./new/../new/a.png", "--output writes the same file");
    is_refused(&project, "render chain.jsl --frames 3 -o f%d.png --stats f2.png", "--stats writes the same file");
    for size in ["2x2", "3x3"] {
        run(&project, &format!("render chain.jsl --size {size} -o a.png --stats a.json")).succeeds();
    }
    assert_eq!(image::image_dimensions(project.path("a.png")).unwrap(), (3, 3));
}

#[cfg(unix)]
#[test]
fn a_link_hides_nothing_and_a_pipe_is_no_file() {
    use std::os::unix::fs::symlink;
    let Some(project) = project() else { return };
    symlink("picture0.png", project.path("soft.png")).unwrap();
    symlink(".", project.path("here")).unwrap();
    symlink("main.jsl", project.path("script.json")).unwrap();
    symlink("later.png", project.path("dangling.json")).unwrap();
    fs::hard_link(project.path("picture0.png"), project.path("hard.png")).unwrap();
    for output in ["soft.png", "hard.png", "here/picture0.png"] {
        is_refused(&project, &format!("render main.jsl -o {output}"), "this command reads it as");
    }
    is_refused(&project, "render chain.jsl --set tint=1 --stats script.json", "it leads to the script");
    is_refused(&project, "render chain.jsl -o later.png --stats dangling.json", "--output writes the same file");
    assert!(run(&project, "render chain.jsl --size 4x4 --stats /dev/stdout").succeeds().contains("\"compiles\": 1"));
}

#[test]
fn a_png_is_opaque_unless_alpha_is_asked_for() {
    let Some(project) = project() else { return };
    project.write(
        "clear.jsl",
        "return jess.shader.program({ fragment = function() return jess.shader.vec4(1, 0, 1, 0) end })",
    );
    for (flags, name, alpha) in [
        ("-o a.png", "a.png", 255),
        ("-o %d.png", "0.png", 255),
        ("-o b.png --alpha", "b.png", 0),
        ("-o a.exr", "a.exr", 0),
    ] {
        run(&project, &format!("render clear.jsl --size 2x2 {flags}")).succeeds();
        assert_eq!(image::open(project.path(name)).unwrap().into_rgba8()[(1, 1)].0, [255, 0, 255, alpha], "{flags}");
    }
}

#[test]
fn an_exr_keeps_range_and_precision() {
    use exr::prelude::{FlatSamples, read_first_flat_layer_from_file};
    let Some(project) = project() else { return };
    let fine = super::CHAIN.replace(r#""first", {"#, r#""first", { format = "Rgba32Float","#);
    project.write("fine.jsl", fine.replace("first:sample(pixel.uv).rgb", "shader.vec3(1)"));
    run(&project, "render fine.jsl --size 2x1 --target first --set tint=1234.5678,1e30,-1e-20 -o float.exr").succeeds();
    let floats = image::open(project.path("float.exr")).unwrap().into_rgba32f();
    assert_eq!(floats[(1, 0)].0, [1234.5677, 1e30, -1e-20, 1.0]);

    run(&project, "render chain.jsl --size 2x1 --target unused -o whole.exr").succeeds();
    let channels = read_first_flat_layer_from_file(project.path("whole.exr")).unwrap().layer_data.channel_data.list;
    let red = channels.iter().find(|channel| channel.name == *"R").unwrap();
    assert_eq!(red.sample_data, FlatSamples::U32(vec![16_777_217; 2]));
}

#[test]
fn allow_read_opens_a_folder_to_scripts_and_models_in_every_command() {
    let Some(project) = project() else { return };
    project
        .write("inner/main.jsl", TEXTURED.replace("./picture0", "../picture0").replace(r#"require("./count")"#, "3"));
    project.write("inner/model.gltf", MODEL.replace("model.data", "../model.data").replace("skin", "../skin"));
    let script =
        ["check", "graph", "wgsl", "build -o a.jess", "render --pixel 0,0"].map(|it| format!("{it} inner/main.jsl"));
    let model = ["check", "render --pixel 0,0", "probe --nan", "profile"]
        .map(|it| format!("{it} chain.jsl --scene inner/model.gltf"));
    for line in script.iter().chain(&model) {
        run(&project, &format!("{line} --size 2x2")).fails(1, "--allow-read");
        run(&project, &format!("{line} --size 2x2 --allow-read .")).succeeds();
    }
    run(&project, "check chain.jsl --allow-read absent").fails(2, "there is no such folder");
    run(&project, "view chain.jsl --allow-read main.jsl").fails(2, "expected a folder");
}
