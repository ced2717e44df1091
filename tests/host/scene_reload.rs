//! Saves of a model and of the files that it names.

use jess::host::{Reload, Staging};

use super::fixtures::*;
use super::reload::open;

/// A quad in a node named `quad`, textured with `texture.png`.
const QUAD: &str = r#"{
    "asset": { "version": "2.0" },
    "nodes": [{ "name": "quad", "mesh": 0 }],
    "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "mode": 5, "material": 0 }] }],
    "materials": [{ "doubleSided": true, "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }],
    "textures": [{ "source": 0 }],
    "images": [{ "uri": "texture.png" }],
    "accessors": [
        { "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3", "min": [-1, -1, 0], "max": [1, 1, 0] },
        { "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC2" }
    ],
    "bufferViews": [{ "buffer": 0, "byteLength": 48 }],
    "buffers": [{ "uri": "quad.bin", "byteLength": 48 }]
}"#;

const CORNERS: [f32; 12] = [-1.0, -1.0, 0.0, 1.0, -1.0, 0.0, -1.0, 1.0, 0.0, 1.0, 1.0, 0.0];

const BASE_COLOR: &str = r#"local gltf = require("@jess/gltf")
return require("@jess/render").technique("test", function(graph)
graph:mesh("show", { color = graph.output, draw = "selected", vertex = gltf.vertex, fragment = function(pixel)
return jess.shader.vec4(gltf.surface(pixel).baseColor.r * 4, 0, 0, 1)
end })
end)"#;

#[test]
fn a_scene_and_its_texture_reload_apart_from_the_script() {
    let files = [
        ("main.jsl", BASE_COLOR.as_bytes()),
        ("model/quad.gltf", QUAD.as_bytes()),
        ("model/quad.bin", bytemuck::cast_slice(&CORNERS)),
        ("model/texture.png", &png(0)),
    ];
    let Some((project, mut watching, _)) = open(&files) else { return };
    let mut staging = Staging::file(project.path("model/quad.gltf"));
    staging.select.push("quad".into());
    watching.host.open_scene(staging).unwrap();
    watching.shows(0);
    watching.host.camera_mut().zoom(1.0);
    let view = watching.host.view(SIZE);

    project.write("model/texture.png", png(255));
    watching.shows(4);
    assert_eq!((watching.host.view(SIZE), watching.host.counters().script_runs), (view, 1));

    let mesh = watching.host.model().scene().meshes[0].clone();
    project.write("model/quad.gltf", "{");
    watching.fails("quad.gltf");
    project.write("main.jsl", BASE_COLOR.replace("* 4", "* 8"));
    while !matches!(watching.next(), Reload::Loaded { .. }) {}
    assert_eq!(red(&mut watching.host), 8.0);
    assert!(std::sync::Arc::ptr_eq(&mesh, &watching.host.model().scene().meshes[0]));
    project.write("model/quad.gltf", QUAD);
    watching.shows(8);
}

#[test]
fn a_reloaded_model_may_still_read_from_the_allowed_folders() {
    let files = [("main.jsl", BASE_COLOR.as_bytes()), ("model/quad.bin", bytemuck::cast_slice(&CORNERS))];
    let Some((project, mut watching, _)) = open(&files) else { return };
    let elsewhere = crate::support::Project::new();
    elsewhere.write("texture.png", png(0));
    let name = elsewhere.path("").file_name().unwrap().to_str().unwrap().to_owned();
    project.write("model/quad.gltf", QUAD.replace("texture.png", &format!("../../{name}/texture.png")));
    let mut staging = Staging::file(project.path("model/quad.gltf"));
    staging.select.push("quad".into());
    staging.allow_read.push(elsewhere.path(""));
    watching.host.open_scene(staging).unwrap();
    watching.shows(0);
    elsewhere.write("texture.png", png(255));
    watching.shows(4);
    assert!(watching.host.diagnostics().is_empty());
}
