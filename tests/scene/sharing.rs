//! A model's memory follows the size of its file, however many of its parts use the same data.

use std::sync::Arc;

use jess::scene::{Model, ModelLoader};
use serde_json::json;

use super::builder::*;

const VERTICES: usize = 9000;
const USERS: usize = 200;

/// Loads within 1 MiB, which a copy of the shared data for each of its users would pass many times over.
#[track_caller]
fn frugally(gltf: &Gltf) -> Model {
    let model = load_with(ModelLoader::new().max_bytes(1 << 20), &gltf.glb()).unwrap();
    assert_eq!(model.warnings(), []);
    model
}

fn position(vertex: usize) -> [f32; 3] {
    [vertex as f32, (vertex % 3 / 2) as f32, 0.0]
}

/// One primitive of many triangles.
fn large() -> Gltf {
    let mut gltf = Gltf::new(&(0..VERTICES).map(position).collect::<Vec<_>>());
    gltf.attribute("NORMAL", &vec![[0.0, 0.0, 1.0]; VERTICES]);
    gltf
}

#[test]
fn a_primitive_keeps_only_the_vertices_that_it_uses() {
    let mut gltf = large();
    gltf.attribute("_NUMBER", &(0..VERTICES).map(|vertex| [vertex as f32]).collect::<Vec<_>>());
    gltf.primitive()["targets"] = json!([{ "POSITION": 1 }]);
    gltf.json["meshes"][0]["weights"] = json!([2]);
    let triangle = |user: usize| [VERTICES - 1 - user, 5 * user, 4000 + user];
    let primitives: Vec<_> = (0..USERS)
        .map(|user| {
            let mut primitive = gltf.primitive().clone();
            primitive["indices"] = json!(gltf.accessor(UNSIGNED_INT, &triangle(user).map(|vertex| [vertex as u32])));
            primitive
        })
        .collect();
    gltf.json["meshes"][0]["primitives"] = json!(primitives);

    let model = frugally(&gltf);
    let morphed = (0..USERS).flat_map(triangle).map(position).map(|[x, y, _]| [x, y, 2.0]);
    assert_eq!(corners(&model), morphed.collect::<Vec<_>>());
    assert!(model.scene().meshes.iter().all(|mesh| mesh.positions.len() == 3));
    let mesh = mesh_of(&model, 7);
    let numbers: Vec<_> = mesh.indices.iter().map(|&index| mesh.extra["_NUMBER"][index as usize][0] as usize).collect();
    assert_eq!(numbers, triangle(7));
}

#[test]
fn unused_vertices_are_neither_checked_nor_framed() {
    let mut gltf = Gltf::new(&[[1e6; 3], TRIANGLE[0], [f32::NAN; 3], TRIANGLE[1], TRIANGLE[2]]);
    gltf.attribute("NORMAL", &[[0.0, 0.0, 1.0]; 5]);
    gltf.primitive()["indices"] = json!(gltf.accessor(UNSIGNED_BYTE, &[[1_u8], [3], [4]]));
    assert_eq!(gltf.model().scene().bounds, Gltf::triangle().model().scene().bounds);
}

#[test]
fn accessors_and_views_of_the_same_bytes_are_one_mesh() {
    let mut gltf = large();
    for _ in 1..USERS {
        let (mut accessor, mut mesh) = (gltf.json["accessors"][0].clone(), gltf.json["meshes"][0].clone());
        accessor["bufferView"] = json!(gltf.push("bufferViews", gltf.json["bufferViews"][0].clone()));
        mesh["primitives"][0]["attributes"]["POSITION"] = json!(gltf.push("accessors", accessor));
        let mesh = gltf.push("meshes", mesh);
        gltf.push("nodes", json!({ "mesh": mesh }));
    }
    let model = frugally(&gltf);
    assert_eq!((model.scene().objects.len(), model.scene().meshes.len()), (USERS, 1));
}

#[test]
fn sparse_morph_targets_stay_sparse() {
    let mut gltf = large();
    let values = json!({ "bufferView": gltf.view(bytemuck::cast_slice(&[0.0_f32, 0.0, 1.0])) });
    let targets: Vec<_> = (0..USERS as u8)
        .map(|vertex| {
            let indices = json!({ "bufferView": gltf.view(&[vertex]), "componentType": UNSIGNED_BYTE });
            let sparse = json!({ "count": 1, "indices": indices, "values": values });
            let accessor = json!({ "componentType": FLOAT, "count": VERTICES, "type": "VEC3", "sparse": sparse });
            json!({ "POSITION": gltf.push("accessors", accessor) })
        })
        .collect();
    gltf.primitive()["targets"] = json!(targets);
    gltf.json["meshes"][0]["weights"] = json!([0, 0, 0, 5]);
    let depths: Vec<_> = corners(&frugally(&gltf))[..5].iter().map(|corner| corner[2]).collect();
    assert_eq!(depths, [0.0, 0.0, 0.0, 5.0, 0.0]);
}

#[test]
fn nodes_share_a_morphed_mesh_unless_their_weights_can_differ() {
    let mut gltf = Gltf::triangle();
    gltf.primitive()["targets"] = json!([{ "POSITION": 0 }]);
    gltf.json["nodes"] = json!([1, 1, 2, 1].map(|weight| json!({ "mesh": 0, "weights": [weight] })));
    gltf.animate(json!({ "node": 3, "path": "weights" }), "STEP", &[0.0], &[[4.0]]);
    let mut model = gltf.model();
    model.play(Some("0")).unwrap();
    assert!(std::ptr::eq(mesh_of(&model, 0), mesh_of(&model, 1)));
    assert_eq!([0, 1, 2, 3].map(|object| mesh_of(&model, object).positions[1][0]), [2.0, 2.0, 3.0, 5.0]);
}

#[test]
fn channels_share_their_keys() {
    let mut gltf = Gltf::triangle();
    let times: Vec<_> = (0..VERTICES).map(|key| key as f32).collect();
    gltf.animate(json!({ "node": 0, "path": "scale" }), "LINEAR", &times, &vec![[2.0; 3]; VERTICES]);
    gltf.json["animations"] = json!(vec![gltf.json["animations"][0].clone(); USERS]);
    assert_eq!(frugally(&gltf).animations().count(), USERS);
}

#[test]
fn images_of_the_same_bytes_are_decoded_once() {
    let mut gltf = Gltf::triangle();
    gltf.material(
        json!({ "emissiveTexture": { "index": 0 }, "pbrMetallicRoughness": { "baseColorTexture": { "index": 1 } } }),
    );
    let twin = gltf.push("images", gltf.json["images"][0].clone());
    gltf.push("textures", json!({ "source": twin }));
    let material = gltf.model().scene().materials[0].clone();
    assert!(Arc::ptr_eq(&material.emissive_texture.unwrap().image, &material.base_color_texture.unwrap().image));
}
