//! Keyframes, skins and morphs.

use std::sync::Arc;

use jess::scene::glam::{Mat4, Vec3};
use jess::scene::{Model, Ray};
use serde_json::json;

use super::builder::*;

fn posed(gltf: &Gltf, seconds: f32) -> Model {
    let mut model = gltf.model();
    model.play(Some("0")).unwrap();
    model.pose(seconds);
    model
}

fn sliding(interpolation: &str, keys: &[f32]) -> Gltf {
    let mut gltf = Gltf::triangle();
    let keys: Vec<_> = keys.iter().map(|&x| [x, 0.0, 0.0]).collect();
    gltf.animate(json!({ "node": 0, "path": "translation" }), interpolation, &[1.0, 3.0], &keys);
    gltf
}

#[test]
fn keys_interpolate_hold_and_loop() {
    let x = |gltf: &Gltf, seconds| corners(&posed(gltf, seconds))[0][0];
    let linear = sliding("LINEAR", &[4.0, 8.0]);
    assert_eq!([0.0, 1.5, 3.0, 4.5, -1.0, f32::NAN].map(|seconds| x(&linear, seconds)), [4.0, 5.0, 8.0, 5.0, 6.0, 4.0]);
    assert_eq!(x(&sliding("STEP", &[4.0, 8.0]), 2.9), 4.0);
    // These keys and slopes lie on t^3.
    assert_eq!(x(&sliding("CUBICSPLINE", &[0.0, 1.0, 3.0, 27.0, 27.0, 0.0]), 1.5), 3.375);
}

#[test]
fn rotations_take_the_short_way_at_an_even_speed() {
    let mut gltf = Gltf::triangle();
    let (sine, cosine) = 60_f32.to_radians().sin_cos();
    let keys = [[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, -sine, -cosine]];
    gltf.animate(json!({ "node": 0, "path": "rotation" }), "LINEAR", &[0.0, 4.0], &keys);
    assert_near(&corners(&posed(&gltf, 1.0))[1..2], &[[0.75_f32.sqrt(), 0.5, 0.0]]);
}

#[test]
fn animations_are_chosen_by_name_and_widen_the_bounds() {
    let mut gltf = sliding("LINEAR", &[4.0, 8.0]);
    gltf.json["animations"][0]["name"] = json!("Walk");
    let mut model = gltf.model();
    assert_eq!(model.animations().collect::<Vec<_>>(), [("Walk", 3.0)]);
    assert!(!model.pose(2.0));
    assert_eq!(model.play(Some("walk")).unwrap_err().message, "no animation is named \"walk\": did you mean \"Walk\"?");

    model.play(Some("Walk")).unwrap();
    let bounds = model.scene().bounds;
    assert!([4.0, 9.0].iter().all(|&x| bounds.center.distance(Vec3::X * x) <= bounds.radius * 1.001));
    assert_eq!([0.5, 2.0, 2.0].map(|seconds| model.pose(seconds)), [false, true, false]);
    model.play(None).unwrap();
    assert_near(&corners(&model), &TRIANGLE);
}

#[test]
fn a_channel_without_a_node_is_ignored() {
    let mut gltf = sliding("LINEAR", &[4.0, 8.0]);
    gltf.json["animations"][0]["channels"][0]["target"] = json!({ "path": "pointer" });
    assert_near(&corners(&posed(&gltf, 2.0)), &TRIANGLE);
}

#[test]
fn a_skin_blends_its_joints_and_ignores_its_own_node() {
    let mut gltf = Gltf::triangle();
    gltf.skin();
    gltf.attribute("NORMAL", &[[0.0, 0.0, 1.0]; 3]);
    let binds = [Mat4::from_translation(Vec3::NEG_Z), Mat4::IDENTITY].map(|matrix| matrix.to_cols_array());
    gltf.json["skins"][0]["inverseBindMatrices"] = json!(gltf.floats(&binds));
    gltf.json["nodes"][1]["translation"] = json!([0, 0, 1]);
    gltf.json["nodes"][2] = json!({ "translation": [0, 0, 4], "rotation": [0.5_f32.sqrt(), 0, 0, 0.5_f32.sqrt()] });
    for scale in [3, 0] {
        gltf.json["nodes"][0]["scale"] = json!([scale, scale, scale]);
        let model = gltf.model();
        assert_near(&corners(&model), &[[0.0; 3], [1.0, 0.0, 2.0], [0.0, 0.0, 5.0]]);
        assert_near(&mesh_of(&model, 0).normals[2..], &[[0.0, -1.0, 0.0]]);
    }
}

#[test]
fn morphs_take_the_weights_of_the_mesh_then_the_node_then_the_animation() {
    let mut gltf = Gltf::triangle();
    let targets = [[0.0, 0.0, 1.0], [0.0, 1.0, 0.0]].map(|offset| gltf.floats(&[[0.0; 3], [0.0; 3], offset]));
    gltf.primitive()["targets"] = json!(targets.map(|target| json!({ "POSITION": target })));
    gltf.json["meshes"][0]["weights"] = json!([0.5, 0.0]);
    assert_eq!(corners(&gltf.model())[2], [0.0, 1.0, 0.5]);
    gltf.json["nodes"][0]["weights"] = json!([0.0, 2.0]);
    assert_eq!(corners(&gltf.model())[2], [0.0, 3.0, 0.0]);
    gltf.animate(json!({ "node": 0, "path": "weights" }), "LINEAR", &[0.0, 1.0], &[[0.0], [0.0], [2.0], [-2.0]]);
    let model = posed(&gltf, 0.5);
    assert_eq!(corners(&model)[2], [0.0, 0.0, 1.0]);
    assert_near(&mesh_of(&model, 0).normals, &[[0.0, -1.0, 0.0]; 3]);
}

#[test]
fn every_attribute_morphs() {
    let mut gltf = Gltf::triangle();
    gltf.attribute("COLOR_0", &[[1.0, 0.0, 0.5]; 3]);
    gltf.attribute("TEXCOORD_0", &[[0.5, 0.5]; 3]);
    gltf.attribute("TEXCOORD_1", &[[1.0, 1.0]; 3]);
    gltf.attribute("_HEAT", &[[10.0]; 3]);
    let (color, uv, heat) =
        (gltf.floats(&[[-2.0, 2.0, 4.0]; 3]), gltf.floats(&[[1.0, 4.0]; 3]), gltf.floats(&[[4.0]; 3]));
    let target = json!({ "COLOR_0": color, "TEXCOORD_0": uv, "TEXCOORD_1": uv, "_HEAT": heat });
    gltf.primitive()["targets"] = json!([target]);
    gltf.json["meshes"][0]["weights"] = json!([0.5]);
    let mesh = gltf.mesh();
    assert_eq!(mesh.colors[2], [0.0, 1.0, 1.0, 1.0]);
    assert_eq!((mesh.uvs[0][2], mesh.uvs[1][2], mesh.extra["_HEAT"][2][0]), ([1.0, 2.5], [1.5, 3.0], 12.0));
}

#[test]
fn a_skin_mirrors_with_its_joints_and_not_with_its_node() {
    for (node, joints) in [(-1, 1), (1, -1), (-1, -1), (0, -1)] {
        let mut gltf = Gltf::triangle();
        gltf.skin();
        gltf.attribute("NORMAL", &[[0.0, 0.0, 1.0]; 3]);
        for (index, x) in [node, joints, joints].into_iter().enumerate() {
            gltf.json["nodes"][index]["scale"] = json!([x, 1, 1]);
        }
        let (model, side) = (gltf.model(), joints as f32);
        assert_near(&corners(&model), &[[0.0; 3], [side, 0.0, 0.0], [0.0, 1.0, 0.0]]);
        let from_the_front = Ray { origin: Vec3::new(side * 0.2, 0.2, 5.0), direction: Vec3::NEG_Z };
        assert!(model.scene().pick(from_the_front).is_some(), "node {node}, joints {joints}");
        let to_world = model.scene().objects[0].transform.inverse().transpose();
        assert_near(&[to_world.transform_vector3(mesh_of(&model, 0).normals[0].into()).into()], &[[0.0, 0.0, 1.0]]);
    }
}

#[test]
fn what_a_scale_of_zero_hides_is_not_framed() {
    let alone = Gltf::triangle().model().scene().bounds;
    for scale in [[0, 0, 0], [1, 0, 0]] {
        let mut gltf = Gltf::triangle();
        gltf.push("nodes", json!({ "mesh": 0, "scale": scale, "translation": [0, -100, 0] }));
        assert_eq!(gltf.model().scene().bounds, alone);
    }

    let mut gltf = Gltf::triangle();
    gltf.skin();
    gltf.json["nodes"][1] = json!({ "scale": [0, 0, 0], "translation": [0, -100, 0] });
    gltf.json["nodes"][2] = gltf.json["nodes"][1].clone();
    gltf.push("nodes", json!({ "mesh": 0 }));
    assert_eq!(gltf.model().scene().bounds, alone);

    let mut gltf = Gltf::triangle();
    gltf.json["nodes"][0]["translation"] = json!([100, 0, 0]);
    gltf.animate(json!({ "node": 0, "path": "scale" }), "STEP", &[0.0, 1.0], &[[0.0; 3], [1.0; 3]]);
    assert_eq!(posed(&gltf, 0.0).scene().bounds.radius, alone.radius);
}

#[test]
fn posing_replaces_only_the_meshes_that_deform() {
    let mut gltf = Gltf::triangle();
    gltf.skin();
    gltf.push("nodes", json!({ "mesh": 0 }));
    gltf.animate(json!({ "node": 2, "path": "scale" }), "LINEAR", &[0.0, 1.0], &[[1.0; 3], [3.0; 3]]);
    let before = posed(&gltf, 0.0);
    let mut after = before.clone();
    assert!(after.pose(0.5));
    assert_near(&corners(&after), [[[0.0; 3], [1.5, 0.0, 0.0], [0.0, 2.0, 0.0]], TRIANGLE].as_flattened());
    assert_near(&corners(&before), [TRIANGLE; 2].as_flattened());
    assert!(std::ptr::eq(mesh_of(&before, 1), mesh_of(&after, 1)));
    assert!(Arc::ptr_eq(&mesh_of(&before, 0).indices, &mesh_of(&after, 0).indices));
}
