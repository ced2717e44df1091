//! Damage that the picture can do without costs a warning, which gives the file, the place, the cause and the outcome.

use jess::scene::{AlphaMode, Model};
use jess::source::{Code, Severity};
use serde_json::{Value, json};

use super::builder::*;
use super::fuzz::{assert_sound, everything};

#[track_caller]
fn warned(gltf: &Gltf, text: &str) -> Model {
    let model = gltf.model();
    let found = model.warnings().iter().find(|warning| warning.message.contains(text));
    let warning = found.unwrap_or_else(|| panic!("{:#?} do not say {text:?}", model.warnings()));
    assert_eq!((warning.severity, warning.code), (Severity::Warning, Code::ModelPart));
    assert!(warning.message.contains("model.glb: "));
    assert_sound(&model);
    model
}

#[test]
fn each_wrong_field_is_named_and_the_rest_is_drawn() {
    let cases: &[(&str, Value, &str)] = &[
        ("/scene", json!(4), "scene 4 does not exist"),
        ("/scene", json!("main"), "scene: invalid type"),
        ("/scenes/0/nodes", json!([0, 1, 2, 99]), "scene 0: node 99 does not exist"),
        ("/nodes/2/children", json!([3, 3]), "node 2 lists node 3 as a child twice"),
        ("/nodes/1/children", json!([99]), "a child of node 1: node 99 does not exist"),
        ("/nodes/1/translation", json!([null, 0, 0]), "nodes[1].translation[0]: invalid type"),
        ("/nodes/1/name", json!(7), "nodes[1].name: invalid type"),
        ("/nodes/0/skin", json!(7), "skin 7 does not exist"),
        ("/nodes/3/camera", json!(7), "node 3: camera 7 does not exist"),
        ("/accessors/1/count", json!(2), "TEXCOORD_0: accessor 1 has 2 elements where 3 are needed"),
        ("/accessors/2/type", json!("VEC2"), "mesh 0: primitive 0: attribute NORMAL: accessor 2: its type"),
        ("/accessors/3/type", json!("MAT3"), "attribute _HEAT: accessor 3: its type, MAT3, does not suit"),
        ("/accessors/4/componentType", json!(BYTE), "JOINTS_0: accessor 4: indices must be unsigned"),
        ("/meshes/0/primitives/0/material", json!(3), "material 3 does not exist"),
        ("/meshes/0/primitives/0/material", json!(-1), "meshes[0].primitives[0].material: invalid"),
        ("/meshes/0/primitives/0/targets/0/NORMAL", json!(99), "morph target 0: attribute NORMAL: accessor 99"),
        ("/materials/0/alphaMode", json!("CLEAR"), "material 0: its alphaMode is not one that glTF defines"),
        ("/materials/0/normalTexture/index", json!(5), "material 0: texture 5 does not exist"),
        ("/textures/0/source", json!(5), "image 5 does not exist"),
        ("/samplers/0/wrapS", json!(1), "texture 0: sampler 0: its wrapS is not one that glTF defines"),
        ("/images/0/bufferView", json!(0), "image 0: not a PNG, JPEG, WebP, TGA, KTX2, HDR or EXR image"),
        ("/images/0", json!({ "uri": "none.png" }), "none.png: no such file; drawn without it"),
        ("/images/0", json!({ "uri": "https://example.invalid/a.png" }), "only data URIs and paths to files"),
        ("/skins/0/joints", json!([1]), "its mesh uses joint 1, but its skin has 1"),
        ("/skins/0/joints", json!([1, 99]), "skin 0: node 99 does not exist"),
        ("/cameras/0/perspective/znear", json!(0), "camera 0: its znear"),
        ("/cameras/0/perspective", json!({}), "cameras[0].perspective: missing field `yfov`"),
        ("/animations/0/samplers/0/interpolation", json!("CUBICSPLINE"), "has 2 elements where 6 are needed"),
        ("/animations/0/samplers", json!(1), "animations[0].samplers: invalid type"),
    ];
    assert_eq!(everything().model().warnings(), []);
    let expected = corners(&everything().model()).len();
    for (pointer, value, cause) in cases {
        let mut gltf = everything();
        gltf.set(pointer, value.clone());
        assert_eq!(corners(&warned(&gltf, cause)).len(), expected, "{pointer}");
    }
}

#[test]
fn parts_that_nothing_uses_may_be_anything() {
    let mut gltf = Gltf::triangle();
    for list in ["accessors", "buffers", "bufferViews", "cameras", "images", "meshes", "skins", "textures"] {
        gltf.push(list, json!("nonsense"));
    }
    assert_eq!((corners(&gltf.model()), gltf.model().warnings()), (TRIANGLE.to_vec(), &[][..]));
}

#[test]
fn nodes_outside_the_scene_may_be_tangled() {
    for (nodes, cause) in [
        (json!([{ "children": [2] }, { "children": [1] }]), "is its own ancestor"),
        (json!([{ "children": [3] }, { "children": [3] }, {}]), "node 3 is a child of both"),
        (json!([{ "mesh": 9, "scale": [1e39, 1, 1] }]), "node 1: its transform is too large"),
    ] {
        let mut gltf = Gltf::triangle();
        gltf.push("scenes", json!({ "nodes": [0] }));
        gltf.json["nodes"].as_array_mut().unwrap().extend(nodes.as_array().unwrap().clone());
        assert_near(&corners(&warned(&gltf, cause)), &TRIANGLE);
    }
}

#[test]
fn a_material_loses_only_its_wrong_field() {
    let mut gltf = Gltf::triangle();
    let pbr = json!({ "baseColorFactor": [1, 0, 0], "roughnessFactor": 0.25, "baseColorTexture": { "index": 0 } });
    gltf.material(json!({ "pbrMetallicRoughness": pbr, "alphaMode": "BLEND" }));
    let model = warned(&gltf, "materials[0].pbrMetallicRoughness.baseColorFactor: invalid length 3");
    let material = &model.scene().materials[0];
    assert_eq!((material.base_color, material.roughness, material.alpha), ([1.0; 4], 0.25, AlphaMode::Blend));
    assert!(material.base_color_texture.is_some());
}

#[test]
fn a_surface_that_loses_its_emissive_map_does_not_glow_all_over() {
    let mut gltf = Gltf::triangle();
    gltf.material(json!({ "emissiveFactor": [1, 1, 1], "emissiveTexture": { "index": 0 } }));
    assert_eq!(gltf.model().scene().materials[0].emissive, [1.0; 3]);
    gltf.json["images"][0] = json!({ "uri": "none.png" });
    assert_eq!(warned(&gltf, "no such file").scene().materials[0].emissive, [0.0; 3]);
}

#[test]
fn a_damaged_camera_is_an_error_only_to_look_through() {
    let mut gltf = Gltf::triangle();
    for yfov in [45, 1] {
        let camera =
            gltf.push("cameras", json!({ "type": "perspective", "perspective": { "yfov": yfov, "znear": 1 } }));
        gltf.push("nodes", json!({ "camera": camera }));
    }
    let model = warned(&gltf, "camera 0: its yfov, 45, is not between 0 and pi radians; the camera is left out");
    assert_eq!(model.cameras(), [model.camera("1").unwrap()]);
    assert!(model.camera("0").unwrap_err().message.starts_with("camera \"0\" cannot be used: camera 0: its yfov"));
}

#[test]
fn a_damaged_animation_leaves_the_others_their_numbers() {
    let mut gltf = Gltf::triangle();
    for times in [[1.0, 0.0], [0.0, 1.0]] {
        gltf.animate(json!({ "node": 0, "path": "translation" }), "LINEAR", &times, &[[4.0; 3]; 2]);
    }
    let mut model = warned(&gltf, "animation 0: channel 0: accessor 1 must hold one or more times, in order");
    for (animation, corner) in [("0", [0.0; 3]), ("1", [4.0; 3])] {
        model.play(Some(animation)).unwrap();
        assert_eq!(corners(&model)[0], corner);
    }
}

#[test]
fn damaged_instances_are_drawn_once() {
    let mut gltf = Gltf::triangle();
    gltf.json["nodes"][0]["extensions"] = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "ROTATION": 0 } } });
    assert_near(&corners(&warned(&gltf, "node 0: instance attribute ROTATION: accessor 0")), &TRIANGLE);
}

#[test]
fn a_flood_of_warnings_is_cut_short() {
    let mut gltf = Gltf::triangle();
    gltf.json["nodes"][0]["children"] = json!((100..200).collect::<Vec<_>>());
    assert_eq!(warned(&gltf, "80 more warnings are not listed").warnings().len(), 21);
}
