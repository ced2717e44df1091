//! Each kind of damage gets a message that names the file and the cause.

use jess::scene::ModelLoader;
use serde_json::{Value, json};

use super::builder::*;
use super::fuzz::everything;

#[track_caller]
fn assert_refused(bytes: &[u8], cause: &str) {
    let message = load(bytes).map(drop).expect_err(cause).message;
    assert!(message.contains("model.glb: ") && message.contains(cause), "{message:?} does not say {cause:?}");
}

#[test]
fn other_files_are_not_gltf() {
    assert_refused(b"", "the file is empty");
    assert_refused(b"solid cube\n", "not glTF, or damaged: expected value at line 1 column 1");
    assert_refused(b"[1, 2]", "not glTF: it has no asset.version");
    assert_refused(br#"{ "asset": { "version": "1.0" } }"#, "it needs glTF 1.0, and jess reads 2.0");
    assert_refused(b"glTF\x01\0\0\0", "version 1 GLB");
    assert_refused(b"glTF\x02\0\0\0\0\0\0\0", "no JSON chunk");
}

#[test]
fn a_half_written_file_is_cut_short() {
    let gltf = Gltf::triangle();
    for bytes in [gltf.glb(), gltf.embedded().into_bytes()] {
        (4..bytes.len()).step_by(7).for_each(|length| assert_refused(&bytes[..length], "cut short"));
    }
    assert_refused(gltf.text("data:;base64,AAAA").as_bytes(), "buffer 0 is cut short: it has 3 of 36 bytes");
}

#[test]
fn uris_that_are_not_files_are_refused() {
    let gltf = Gltf::triangle();
    assert_refused(gltf.text("https://example.invalid/a.bin").as_bytes(), "only data URIs and paths to files");
    assert_refused(gltf.text("data:;base64,@@@@").as_bytes(), "not base64");
    assert_refused(gltf.text(".").as_bytes(), "not a file");
}

#[test]
fn each_wrong_field_is_named() {
    let cases: &[(&str, Value, &str)] = &[
        ("/nodes/1/children", json!([1]), "node 1 is its own ancestor"),
        ("/nodes/2/children", json!([3, 3]), "node 3 is a child of both"),
        ("/nodes/1/children", json!([99]), "a child of node 1: node 99 does not exist"),
        ("/nodes/0/mesh", json!(7), "node 0: mesh 7 does not exist: the file has 1"),
        ("/nodes/0/scale", json!([1e39, 1, 1]), "node 0: its transform is too large"),
        ("/scene", json!(4), "scene 4 does not exist"),
        ("/accessors/0/count", json!("three"), "accessors[0].count: invalid type"),
        ("/accessors/0/count", json!(u64::MAX), "POSITION: accessor 0: its 18446744073709551615 elements do not fit"),
        ("/accessors/0/count", json!(2), "index 2 is out of range for 2 vertices"),
        ("/accessors/0/type", json!("VEC2"), "its type, VEC2, does not suit this use"),
        ("/accessors/0/componentType", json!(1), "its componentType is not one that glTF defines"),
        ("/accessors/0", json!({ "componentType": FLOAT, "count": 1_u64 << 31, "type": "VEC3" }), "has no data"),
        ("/accessors/1/count", json!(2), "accessor 1 has 2 elements where 3 are needed"),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), "buffer view 0: it ends at byte"),
        ("/bufferViews/0/byteStride", json!(4), "elements overlap"),
        ("/meshes/0/primitives/0/mode", json!(9), "mesh 0: primitive 0: its mode"),
        ("/meshes/0/primitives/0/material", json!(3), "material 3 does not exist"),
        ("/textures/0/source", json!(5), "image 5 does not exist"),
        ("/images/0/bufferView", json!(0), "image 0: not a PNG, JPEG, WebP, TGA, HDR or EXR image"),
        ("/skins/0/joints", json!([1]), "its mesh uses joint 1, but its skin has 1"),
        ("/cameras/0/perspective/znear", json!(0), "camera 0: its znear"),
        ("/animations/0/samplers/0/interpolation", json!("CUBICSPLINE"), "has 2 elements where 6 are needed"),
    ];
    for (pointer, value, cause) in cases {
        let mut gltf = everything();
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        match gltf.json.pointer_mut(parent).unwrap() {
            Value::Array(list) => list[key.parse::<usize>().unwrap()] = value.clone(),
            object => object[key] = value.clone(),
        }
        assert_refused(&gltf.glb(), cause);
    }
}

#[test]
fn positions_and_times_must_make_sense() {
    assert_refused(&Gltf::new(&[[f32::NAN; 3]; 3]).glb(), "accessor 0 holds a number that is not finite");
    let mut gltf = Gltf::triangle();
    gltf.animate(json!({ "node": 0, "path": "scale" }), "LINEAR", &[1.0, 0.0], &[[1.0; 3]; 2]);
    assert_refused(&gltf.glb(), "animation 0: channel 0: accessor 1 must hold one or more times, in order");
}

#[test]
fn meshopt_parameters_are_checked_before_the_decoder_sees_them() {
    let encoded = meshopt::encode_vertex_buffer(&TRIANGLE).unwrap();
    for (extension, cause) in [
        (json!({ "mode": "ATTRIBUTES", "count": 3, "byteStride": 6 }), "cannot be 3 elements of 6 bytes"),
        (json!({ "mode": "TRIANGLES", "count": 4, "byteStride": 2 }), "cannot be 4 elements of 2 bytes"),
        (json!({ "mode": "ATTRIBUTES", "count": 1 << 28, "byteStride": 12 }), "compressed bytes cannot hold"),
        (json!({ "mode": "INDICES", "count": 3, "byteStride": 4 }), "its meshopt data is damaged"),
    ] {
        let mut gltf = Gltf::triangle();
        gltf.compress(0, &encoded, extension);
        assert_refused(&gltf.glb(), cause);
    }
}

#[test]
fn limits_are_named() {
    let refusal = |loader, gltf: &Gltf| load_with(loader, &gltf.glb()).unwrap_err().message;
    assert!(
        refusal(ModelLoader::new().max_image_size(1), &everything()).contains("2x2, and the limit is 1 to 1 pixels")
    );
    let large = Gltf::new(&vec![[0.0; 3]; 90_000]);
    assert!(refusal(ModelLoader::new().max_bytes(1 << 20), &large).contains("more memory than the limit of 1 MiB"));
}
