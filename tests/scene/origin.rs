//! Models at map coordinates.

use jess::scene::Model;
use jess::scene::glam::{DVec3, Vec3, dvec3};
use serde_json::{Value, json};

use super::builder::{Gltf, TRIANGLE, corners, mesh_of};

/// No 32-bit float is within a centimetre of its z.
const PLACE: DVec3 = dvec3(500_000.123, 41.5, 5_000_000.321);

fn with_nodes(nodes: Value) -> Gltf {
    let mut gltf = Gltf::triangle();
    gltf.json["nodes"] = nodes;
    gltf
}

/// Asserts that the first object is `TRIANGLE` at a place in the file's coordinates, and near the world's origin.
#[track_caller]
fn stands_at(model: &Model, place: DVec3) {
    for (corner, expected) in corners(model).into_iter().map(Vec3::from).zip(TRIANGLE) {
        let error = model.scene().to_file(corner) - place - Vec3::from(expected).as_dvec3();
        assert!(corner.length() < 50.0 && error.length() < 1e-4, "{corner} is off by {error}");
    }
}

#[test]
fn nodes_keep_all_their_digits() {
    let (DVec3 { x, y, z }, half) = (PLACE, 0.5_f64.sqrt());
    let turn = |sign: f64| [sign * half, 0.0, 0.0, half];
    for nodes in [
        json!([{ "mesh": 0, "translation": [x, y, z] }]),
        json!([{ "mesh": 0 }, { "children": [0], "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1] }]),
        // The file has z up, and its root turns that to y.
        json!([{ "mesh": 0, "translation": [x, -z, y], "rotation": turn(1.0) }, { "children": [0], "rotation": turn(-1.0) }]),
        // The file is in feet.
        json!([
            { "mesh": 0, "translation": (PLACE / 0.3048).to_array(), "scale": vec![1.0 / 0.3048; 3] },
            { "children": [0], "scale": vec![0.3048; 3] },
        ]),
    ] {
        let model = with_nodes(nodes).model();
        stands_at(&model, PLACE);
        assert!((model.scene().bounds.radius - half as f32).abs() < 1e-4, "it is framed as it would be at the origin");
    }
}

#[test]
fn large_coordinates_that_cancel_need_no_origin() {
    let back = json!({ "children": [0], "translation": [-500_000, -41, -5_000_000] });
    let model = with_nodes(json!([{ "mesh": 0, "translation": PLACE.to_array() }, back])).model();
    assert_eq!(model.scene().origin, DVec3::ZERO);
    stands_at(&model, dvec3(0.123, 0.5, 0.321));
}

#[test]
fn far_vertices_are_centred_in_model_space() {
    let place = dvec3(500_000.0, 8.0, 5_000_000.5);
    let mut gltf = Gltf::new(&TRIANGLE.map(|corner| (Vec3::from(corner) + place.as_vec3()).to_array()));
    for (translation, expected) in [(DVec3::ZERO, place), (0.25 - place, DVec3::splat(0.25))] {
        gltf.json["nodes"][0]["translation"] = json!(translation.to_array());
        let model = gltf.model();
        stands_at(&model, expected);
        assert!(mesh_of(&model, 0).bounds.center.length() < 100.0);
    }
}

#[test]
fn instances_are_placed_before_rounding() {
    let mut gltf = with_nodes(json!([{ "mesh": 0, "translation": [0.123, 0, 0.321] }]));
    let attributes = json!({ "TRANSLATION": gltf.floats(&[[500_000.0, 41.5, 5_000_000.0]]) });
    gltf.json["nodes"][0]["extensions"] = json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } });
    stands_at(&gltf.model(), PLACE);
}

#[test]
fn a_skin_follows_its_far_joints_wherever_its_node_is() {
    let mut gltf = Gltf::triangle();
    gltf.skin();
    gltf.push("nodes", json!({ "children": [1, 2], "translation": PLACE.to_array() }));
    stands_at(&gltf.model(), PLACE);
}

#[test]
fn an_animation_keeps_the_digits_that_it_does_not_set() {
    let mut gltf = with_nodes(json!([{ "mesh": 0 }, { "children": [0], "translation": PLACE.to_array() }]));
    gltf.animate(json!({ "node": 0, "path": "translation" }), "LINEAR", &[0.0, 1.0], &[[0.0; 3], [0.0, 0.0, 0.1]]);
    gltf.animate(json!({ "node": 1, "path": "scale" }), "LINEAR", &[0.0, 1.0], &[[1.0; 3], [1.0, 1.0, 3.0]]);
    let mut model = gltf.model();
    for (animation, moved) in [("0", 0.05), ("1", 0.0)] {
        model.play(Some(animation)).unwrap();
        model.pose(0.5);
        stands_at(&model, PLACE + DVec3::Z * moved);
    }
}

#[test]
fn a_translation_moves_smoothly_between_far_keys() {
    let (from, to) = ([500_000.0, 0.0, 5_000_000.0], [500_001.0, 0.0, 5_000_002.0]);
    for (interpolation, keys, along) in [
        ("STEP", vec![from, to], 0.0),
        ("LINEAR", vec![from, to], 0.1),
        ("CUBICSPLINE", vec![[0.0; 3], from, [0.0; 3], [0.0; 3], to, [0.0; 3]], 0.028),
    ] {
        let mut gltf = with_nodes(json!([{ "mesh": 0, "translation": from }]));
        gltf.animate(json!({ "node": 0, "path": "translation" }), interpolation, &[0.0, 1.0], &keys);
        let mut model = gltf.model();
        model.play(Some("0")).unwrap();
        model.pose(0.1);
        stands_at(&model, Vec3::from(from).as_dvec3() + dvec3(1.0, 0.0, 2.0) * along);
    }
}

#[test]
fn a_files_camera_picks_the_exact_point() {
    let camera = json!({ "camera": 0, "translation": (PLACE + dvec3(0.21, 0.32, 3.0)).to_array() });
    let mut gltf = with_nodes(json!([{ "mesh": 0, "translation": PLACE.to_array() }, camera]));
    gltf.json["cameras"] = json!([{ "type": "perspective", "perspective": { "yfov": 1, "znear": 1e-25 } }]);
    let model = gltf.model();
    let (scene, middle) = (model.scene(), [0.5; 2].into());
    let hit = scene.pick(model.cameras()[0].view(1.0, scene.bounds).ray(middle)).unwrap();
    assert!(scene.to_file(hit.position).distance(PLACE + dvec3(0.21, 0.32, 0.0)) < 1e-5, "{hit:?}");
}

#[test]
fn a_stray_object_does_not_hold_the_model_back() {
    let far = json!({ "mesh": 0, "translation": PLACE.to_array() });
    let model = with_nodes(json!([far, far, { "mesh": 0 }])).model();
    stands_at(&model, PLACE);
    assert!(model.scene().bounds.radius < 1.0, "it is not framed");
}

#[test]
fn only_a_model_that_needs_it_is_moved_and_only_along_its_far_axes() {
    let origin = |translation: [f64; 3], scale: f64| {
        with_nodes(json!([{ "mesh": 0, "translation": translation, "scale": vec![scale; 3] }])).model().scene().origin
    };
    assert_eq!(origin([600.0, 0.0, 0.0], 1.0), DVec3::ZERO);
    assert_eq!(origin([2000.25, 3.0, 0.0], 1.0), dvec3(2001.0, 0.0, 0.0));
    assert_eq!(origin([90_000.0, 0.0, 0.0], 2000.0), DVec3::ZERO);
    assert_eq!(origin([300_000.0, 500.0, 0.0], 2000.0), dvec3(301_000.0, 0.0, 0.0));
}
