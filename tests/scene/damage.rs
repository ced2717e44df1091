//! Damage that the picture cannot do without is refused, with the file, the place and the cause.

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
    assert_refused(b"\xFF\xFE{\0}\0", "it is saved as UTF-16");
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
    assert_refused(gltf.text("file://example.invalid/a.bin").as_bytes(), "only data URIs and paths to files");
    assert_refused(gltf.text("data:;base64,@@@@").as_bytes(), "not base64");
    assert_refused(gltf.text(".").as_bytes(), "not a file");
}

#[test]
fn each_wrong_field_is_named() {
    let cases: &[(&str, Value, &str)] = &[
        ("/nodes/1/children", json!([1]), "node 1 is its own ancestor"),
        ("/nodes/1/children", json!([3]), "node 3 is a child of both node 1 and node 2"),
        ("/meshes/0/primitives/0/indices", json!("all"), "meshes[0].primitives[0].indices: invalid type"),
        ("/accessors/0/count", json!(2.5), "accessors[0].count: invalid type"),
        ("/nodes/0/mesh", json!(7), "node 0: mesh 7 does not exist: the file has 1"),
        ("/nodes/0/scale", json!([1e39, 1, 1]), "node 0: its transform is too large"),
        ("/accessors/0/count", json!("three"), "accessors[0].count: invalid type"),
        ("/accessors/0/count", json!(u64::MAX), "POSITION: accessor 0: its 18446744073709551615 elements do not fit"),
        ("/accessors/0/count", json!(2), "index 2 is out of range for 2 vertices"),
        ("/accessors/0/type", json!("VEC2"), "its type, VEC2, does not suit this use"),
        ("/accessors/0/componentType", json!(1), "its componentType is not one that glTF defines"),
        ("/accessors/0", json!({ "componentType": FLOAT, "count": 1_u64 << 31, "type": "VEC3" }), "has no data"),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), "buffer view 0: it ends at byte"),
        ("/bufferViews/0/byteStride", json!(4), "elements overlap"),
        ("/meshes/0/primitives/0/mode", json!(9), "mesh 0: primitive 0: its mode"),
    ];
    for (pointer, value, cause) in cases {
        let mut gltf = everything();
        gltf.set(pointer, value.clone());
        assert_refused(&gltf.glb(), cause);
    }
}

#[test]
fn positions_must_be_finite() {
    assert_refused(&Gltf::new(&[[f32::NAN; 3]; 3]).glb(), "accessor 0 holds a number that is not finite");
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
