//! `KHR_animation_pointer` and `KHR_node_visibility`.

use jess::scene::glam::{Mat4, Vec2, Vec3, vec2};
use jess::scene::{AlphaMode, LightKind, Material, MaterialFactor, MaterialMap, Model};
use serde_json::{Value, json};

use super::builder::*;
use crate::gpu::device::gpu;
use crate::support::Project;

const LIGHT: &str = "/extensions/KHR_lights_punctual/lights/0";
const VISIBLE: &str = "extensions/KHR_node_visibility/visible";

pub fn target(pointer: &str) -> Value {
    json!({ "path": "pointer", "extensions": { "KHR_animation_pointer": { "pointer": pointer } } })
}

/// Adds a channel to animation 0, which goes from one value to another in a second.
fn animate<const N: usize>(gltf: &mut Gltf, pointer: &str, keys: [[f32; N]; 2]) {
    gltf.animate(target(pointer), "LINEAR", &[0.0, 1.0], &keys);
    join_animations(gltf);
}

/// Makes one animation of the first and of those after it, which have one channel each.
fn join_animations(gltf: &mut Gltf) {
    let animations = gltf.json["animations"].as_array_mut().unwrap();
    for mut added in animations.split_off(1) {
        added["channels"][0]["sampler"] = json!(animations[0]["samplers"].as_array().unwrap().len());
        for list in ["channels", "samplers"] {
            animations[0][list].as_array_mut().unwrap().push(added[list][0].take());
        }
    }
}

/// The model halfway through animation 0.
#[track_caller]
fn halfway(gltf: &Gltf) -> Model {
    let mut model = gltf.model();
    assert_eq!(model.warnings(), []);
    model.play(Some("0")).unwrap();
    assert!(model.pose(0.5));
    model
}

fn material(model: &Model) -> &Material {
    &model.scene().materials[0]
}

fn add_spot_light(gltf: &mut Gltf, node: usize) {
    let light = json!({ "type": "spot", "range": 5, "spot": { "innerConeAngle": 0.5, "outerConeAngle": 1 } });
    gltf.json["extensions"] = json!({ "KHR_lights_punctual": { "lights": [light] } });
    gltf.json["nodes"][node]["extensions"]["KHR_lights_punctual"] = json!({ "light": 0 });
}

#[test]
fn a_pointer_moves_a_node_as_a_plain_channel_does() {
    let [mut plain, mut pointed] = [(); 2].map(|()| Gltf::triangle());
    let turns = [[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 0.0]];
    plain.animate(json!({ "node": 0, "path": "rotation" }), "LINEAR", &[0.0, 1.0], &turns);
    animate(&mut pointed, "/nodes/0/rotation", turns);
    assert_near(&corners(&halfway(&pointed)), &corners(&halfway(&plain)));
}

#[test]
fn a_node_with_a_matrix_keeps_all_but_its_translation() {
    let mut gltf = Gltf::triangle();
    gltf.json["nodes"][0]["matrix"] = json!([0, 2, 0, 0, 2, 0, 0, 0, 0, 0, 2, 0, 0, 0, 9, 1]);
    animate(&mut gltf, "/nodes/0/translation", [[0.0; 3], [0.0, 0.0, 2.0]]);
    assert_near(&corners(&gltf.model()), &[[0.0, 0.0, 9.0], [0.0, 2.0, 9.0], [2.0, 0.0, 9.0]]);
    assert_near(&corners(&halfway(&gltf)), &[[0.0, 0.0, 1.0], [0.0, 2.0, 1.0], [2.0, 0.0, 1.0]]);
}

#[test]
fn one_morph_weight_moves_alone_and_only_on_its_node() {
    let mut gltf = Gltf::triangle();
    let targets = [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0]].map(|by| json!({ "POSITION": gltf.floats(&[by; 3]) }));
    gltf.primitive()["targets"] = json!(targets);
    gltf.json["meshes"][0]["weights"] = json!([1, 0]);
    gltf.push("nodes", json!({ "mesh": 0 }));
    animate(&mut gltf, "/nodes/0/weights/1", [[0.0], [4.0]]);
    let corners = corners(&halfway(&gltf));
    assert_near(&[corners[0], corners[3]], &[[1.0, 0.0, 2.0], [1.0, 0.0, 0.0]]);
}

#[test]
fn material_factors_change_and_come_back_to_rest() {
    let mut gltf = Gltf::triangle();
    let extensions = json!({ "KHR_materials_emissive_strength": { "emissiveStrength": 8 }, "KHR_materials_sheen": {} });
    gltf.material(json!({ "alphaMode": "MASK", "extensions": extensions }));
    animate(&mut gltf, "/materials/0/pbrMetallicRoughness/baseColorFactor", [[0.0; 4], [1.0, 0.5, 0.0, 1.0]]);
    animate(&mut gltf, "/materials/0/pbrMetallicRoughness/roughnessFactor", [[0.0], [-1.0]]);
    animate(&mut gltf, "/materials/0/alphaCutoff", [[0.0], [0.5]]);
    animate(&mut gltf, "/materials/0/emissiveFactor", [[0.0; 3], [1.0, 0.5, 0.0]]);
    animate(&mut gltf, "/materials/0/extensions/KHR_materials_sheen/sheenColorFactor", [[0.0; 3], [1.0; 3]]);
    let mut model = halfway(&gltf);
    let now = material(&model);
    assert_eq!((now.base_color, now.roughness, now.alpha), ([0.5, 0.25, 0.0, 0.5], 0.0, AlphaMode::Mask(0.25)));
    assert_eq!((now.emissive, now.factor(MaterialFactor::SheenColor)), ([4.0, 2.0, 0.0], &[0.5; 3][..]));
    assert_eq!(model.animations().next(), Some(("0", 1.0)));
    model.play(None).unwrap();
    assert_eq!(material(&model), material(&gltf.model()));

    animate(&mut gltf, "/materials/0/extensions/KHR_materials_emissive_strength/emissiveStrength", [[0.0], [4.0]]);
    assert_eq!(material(&halfway(&gltf)).emissive, [1.0, 0.5, 0.0]);
}

#[test]
fn an_animated_part_of_a_transform_joins_the_parts_that_stay() {
    let with = |offset: [f32; 2], rotation: f32| {
        let transform = json!({ "offset": offset, "rotation": rotation, "scale": [2, 3] });
        let map = json!({ "index": 0, "extensions": { "KHR_texture_transform": transform } });
        let coat = json!({ "KHR_materials_clearcoat": { "clearcoatTexture": map } });
        let mut gltf = Gltf::triangle();
        gltf.material(json!({ "emissiveTexture": map, "occlusionTexture": map, "extensions": coat }));
        gltf
    };
    let (mut gltf, expected) = (with([0.0; 2], 0.0), with([0.5, 1.0], 1.0).model());
    for map in ["emissiveTexture", "occlusionTexture", "extensions/KHR_materials_clearcoat/clearcoatTexture"] {
        let transform = format!("/materials/0/{map}/extensions/KHR_texture_transform");
        animate(&mut gltf, &format!("{transform}/offset"), [[0.0; 2], [1.0, 2.0]]);
        animate(&mut gltf, &format!("{transform}/rotation"), [[0.0], [2.0]]);
    }
    let model = halfway(&gltf);
    assert_eq!(material(&model), material(&expected));
    let transform = material(&model).texture(MaterialMap::Clearcoat).unwrap().transform;
    assert_eq!(transform.transform_point2(Vec2::ZERO), vec2(0.5, 1.0));
}

#[test]
fn a_light_changes_on_every_node_that_carries_it() {
    let mut gltf = Gltf::triangle();
    gltf.push("nodes", json!({ "translation": [1, 0, 0] }));
    (0..2).for_each(|node| add_spot_light(&mut gltf, node));
    animate(&mut gltf, &format!("{LIGHT}/color"), [[1.0; 3], [1.0, 0.0, 0.0]]);
    animate(&mut gltf, &format!("{LIGHT}/intensity"), [[0.0], [20.0]]);
    animate(&mut gltf, &format!("{LIGHT}/range"), [[1.0], [3.0]]);
    animate(&mut gltf, &format!("{LIGHT}/spot/outerConeAngle"), [[0.25], [1.25]]);
    let mut model = halfway(&gltf);
    let cone = LightKind::Spot { inner: 0.5, outer: 0.75 };
    let lights = model.scene().lights.iter().map(|light| (light.color, light.intensity, light.range, light.kind));
    assert_eq!(lights.collect::<Vec<_>>(), [([1.0, 0.5, 0.5], 10.0, Some(2.0), cone); 2]);
    model.pose(0.0);
    assert_eq!(model.scene().lights[0].kind, LightKind::Spot { inner: 0.25, outer: 0.25 });
    model.play(None).unwrap();
    assert_eq!(model.scene().lights, gltf.model().scene().lights);
}

#[test]
fn a_camera_sees_what_one_with_those_numbers_would() {
    let with = |kind: &str, size: &str, [value, near]: [f32; 2]| {
        let lens = json!({ size: value, "xmag": 1, "znear": near, "zfar": 9 });
        let mut gltf = Gltf::triangle();
        gltf.json["nodes"][0]["camera"] = json!(gltf.push("cameras", json!({ "type": kind, kind: lens })));
        gltf
    };
    for (kind, size, aspect) in [("perspective", "yfov", "aspectRatio"), ("orthographic", "ymag", "xmag")] {
        let mut gltf = with(kind, size, [2.0, 0.125]);
        for field in [size, "znear", aspect] {
            animate(&mut gltf, &format!("/cameras/0/{kind}/{field}"), [[0.0], [1.0]]);
        }
        let mut model = halfway(&gltf);
        assert_eq!(model.cameras(), with(kind, size, [0.5; 2]).model().cameras());
        model.pose(0.0);
        assert!(model.cameras()[0].view(1.0, model.scene().bounds).projection.is_finite());
    }
}

#[test]
fn a_pointer_to_nothing_is_a_warning_and_the_rest_plays() {
    for (pointer, cause) in [
        ("/materials/0/doubleSided", "it names nothing that jess can animate"),
        ("/nodes/0/weights/0", "it names nothing that jess can animate"),
        ("/nodes/0/translation/1", "it names nothing that jess can animate"),
        ("", "it names nothing that jess can animate"),
        ("/nodes/3/scale", "node 3 does not exist: the file has 1"),
        ("/materials/0/extensions/KHR_materials_ior/ior", "material 0 has no KHR_materials_ior"),
        ("/materials/0/normalTexture/extensions/KHR_texture_transform/rotation", "material 0 has no normalTexture"),
    ] {
        let mut gltf = Gltf::triangle();
        gltf.material(json!({}));
        animate(&mut gltf, pointer, [[0.0], [1.0]]);
        animate(&mut gltf, "/nodes/0/translation", [[0.0; 3], [2.0; 3]]);
        let mut model = gltf.model();
        let expected = format!("animation 0: channel 0: pointer {pointer}: {cause}; played without that channel");
        assert!(model.warnings()[0].message.ends_with(&expected), "{:?}", model.warnings());
        model.play(Some("0")).unwrap();
        model.pose(0.5);
        assert_eq!(model.scene().objects[0].transform, Mat4::from_translation(Vec3::ONE));
    }
}

#[test]
fn animations_of_one_name_can_each_be_chosen() {
    let mut gltf = Gltf::triangle();
    for index in 0..2 {
        gltf.animate(target("/nodes/0/translation"), "STEP", &[0.0], &[[index as f32; 3]]);
        gltf.json["animations"][index]["name"] = json!("Idle");
    }
    let mut model = gltf.model();
    model.play(Some("1")).unwrap();
    assert_eq!(model.playing(), Some("Idle (1)"));
    for (name, corner) in [("Idle", [0.0; 3]), ("Idle (1)", [1.0; 3])] {
        model.play(Some(name)).unwrap();
        assert_eq!(corners(&model)[0], corner);
    }
}

/// A triangle, and far away an invisible node whose child has a triangle and a light. It shows from 0.51 to 0.52 seconds.
fn with_an_invisible_part() -> Gltf {
    let visible = |visible: bool| json!({ "KHR_node_visibility": { "visible": visible } });
    let mut gltf = Gltf::triangle();
    gltf.push("nodes", json!({ "children": [2], "translation": [100, 0, 0], "extensions": visible(false) }));
    gltf.push("nodes", json!({ "name": "child", "mesh": 0, "extensions": visible(true) }));
    add_spot_light(&mut gltf, 2);
    gltf.animate(target(&format!("/nodes/1/{VISIBLE}")), "STEP", &[0.0, 0.51, 0.52, 1.0], &[[0.0]; 4]);
    let keys = gltf.accessor(UNSIGNED_BYTE, &[[0_u8], [7], [0], [0]]);
    gltf.set("/animations/0/samplers/0/output", json!(keys));
    gltf.json["extensionsRequired"] = json!(["KHR_node_visibility", "KHR_animation_pointer"]);
    gltf
}

/// Whether each of the two objects and the light is hidden.
fn hidden(model: &Model) -> [bool; 3] {
    let scene = model.scene();
    [scene.objects[0].hidden, scene.objects[1].hidden, scene.lights[0].hidden]
}

#[test]
fn an_invisible_node_hides_its_descendants_and_is_framed_only_if_it_may_appear() {
    let mut model = with_an_invisible_part().model();
    assert_eq!(hidden(&model), [false, true, true]);
    assert!(model.scene().bounds.radius < 1.0);
    model.play(Some("0")).unwrap();
    assert!(model.scene().bounds.radius > 50.0);
    assert!(!model.pose(0.25));
    assert!(model.pose(0.515));
    assert_eq!(hidden(&model), [false; 3]);
    model.play(None).unwrap();
    assert_eq!(hidden(&model), [false, true, true]);
    assert!(model.scene().bounds.radius < 1.0);
}

#[test]
fn the_file_and_the_user_hide_nodes_independently() {
    let mut model = with_an_invisible_part().model();
    model.hide("child").unwrap();
    model.objects_mut()[0].hidden = true;
    model.play(Some("0")).unwrap();
    model.pose(0.515);
    assert_eq!(hidden(&model), [true; 3]);
    model.pose(0.9);
    model.set_hidden_nodes(Default::default());
    assert_eq!((hidden(&model), model.hidden()), ([false, true, true], Vec::new()));
}

#[test]
fn extensions_that_change_no_picture_get_no_warning() {
    let mut gltf = Gltf::triangle();
    gltf.json["extensionsUsed"] = json!(["KHR_xmp_json_ld", "KHR_interactivity", "KHR_node_selectability"]);
    gltf.json["extensionsRequired"] = json!(["KHR_node_selectability"]);
    animate(&mut gltf, "/nodes/0/extensions/KHR_node_selectability/selectable", [[0.0], [1.0]]);
    assert_eq!(gltf.model().warnings(), []);
}

/// Red is the emission as it is drawn, green the same where a ray hits, and blue the light's intensity.
const TECHNIQUE: &str = r#"local gltf, scene, shader = require("@jess/gltf"), require("@jess/scene"), require("@jess/shader")
return require("@jess/render").technique("changes", function(graph)
    graph:mesh("show", { color = graph.output, vertex = gltf.vertex, fragment = function(pixel)
        local traced = gltf.surfaceAt(scene.trace(shader.vec3(0, 0, 1), shader.vec3(0, 0, -1)))
        return shader.vec4(gltf.surface(pixel).emissive.r, traced.emissive.r, scene.lights:load(0).intensity, 1)
    end })
end)"#;

#[test]
fn each_frame_draws_the_animated_materials_lights_and_visibility() {
    let Some(_) = gpu() else { return };
    let mut gltf = Gltf::new(&[[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [0.0, 1.0, 0.0]]);
    gltf.attribute("TEXCOORD_0", &[[0.25, 0.5]; 3]);
    gltf.material(json!({ "emissiveTexture": { "index": 0 } }));
    let white_then_black = image::GrayImage::from_fn(2, 1, |x, _| [[255], [0]][x as usize].into());
    gltf.json["images"][0]["bufferView"] = json!(gltf.view(&encode(white_then_black, image::ImageFormat::Png)));
    add_spot_light(&mut gltf, 0);
    let offset = "/materials/0/emissiveTexture/extensions/KHR_texture_transform/offset";
    gltf.animate(target("/materials/0/emissiveFactor"), "STEP", &[0.0, 0.5], &[[0.0; 3], [1.0; 3]]);
    gltf.animate(target(offset), "STEP", &[0.0, 1.5, 2.5], &[[0.0; 2], [0.5, 0.0], [0.0; 2]]);
    gltf.animate(target(&format!("{LIGHT}/intensity")), "STEP", &[0.0, 1.5], &[[0.0], [1.0]]);
    gltf.animate(target(&format!("/nodes/0/{VISIBLE}")), "STEP", &[0.0, 3.5, 9.0], &[[1.0], [0.0], [0.0]]);
    join_animations(&mut gltf);

    let project = Project::new();
    project.write("main.jsl", TECHNIQUE);
    project.write("a.glb", gltf.glb());
    let command = "render main.jsl --scene a.glb --animation 0 --size 16x16 --frames 5 --fps 1 -o %02d.png";
    project.jess(&command.split(' ').collect::<Vec<_>>()).succeeds();
    let center = |frame| image::open(project.path(&format!("0{frame}.png"))).unwrap().into_rgb8()[(8, 8)].0;
    assert_eq!([0, 1, 2, 3, 4].map(center), [[0; 3], [255, 255, 0], [0, 0, 255], [255; 3], [0; 3]]);
}
