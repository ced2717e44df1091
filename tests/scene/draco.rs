//! Meshes under `KHR_draco_mesh_compression`. `compressed/README.md` describes the grid that the files hold.

use jess::scene::glam::{Vec3, vec3};
use jess::scene::{Model, ModelLoader};
use jess::source::Code;
use serde_json::json;

use super::builder::*;
use super::fuzz::assert_sound;

const STREAM: &str = "/meshes/0/primitives/0/extensions/KHR_draco_mesh_compression";

fn edgebreaker() -> Gltf {
    Gltf::from_glb(include_bytes!("compressed/edgebreaker.glb"))
}

fn sequential() -> Gltf {
    Gltf::from_glb(include_bytes!("compressed/sequential.glb"))
}

fn number(gltf: &Gltf, pointer: &str) -> usize {
    gltf.json.pointer(pointer).map_or(0, |value| value.as_u64().unwrap() as usize)
}

/// Where the stream lies in the buffer.
fn stream(gltf: &Gltf) -> std::ops::Range<usize> {
    let view = number(gltf, &format!("{STREAM}/bufferView"));
    let [offset, length] = ["byteOffset", "byteLength"].map(|key| number(gltf, &format!("/bufferViews/{view}/{key}")));
    offset..offset + length
}

fn cut_in_half(gltf: &mut Gltf) {
    let view = number(gltf, &format!("{STREAM}/bufferView"));
    gltf.json["bufferViews"][view]["byteLength"] = json!(stream(gltf).len() / 2);
}

fn set_count(gltf: &mut Gltf, accessor: &str, count: u64) {
    let accessor = number(gltf, &format!("/meshes/0/primitives/0/{accessor}"));
    gltf.json["accessors"][accessor]["count"] = json!(count);
}

#[track_caller]
fn assert_heights(model: &Model, height: fn(f32, f32) -> f32) {
    let corners = corners(model);
    assert_eq!(corners.len(), 96);
    assert!(corners.iter().all(|&[x, y, z]| (z - height(x, y)).abs() < 0.01), "{corners:?}");
}

#[test]
fn both_methods_give_every_attribute_at_its_vertex() {
    for gltf in [edgebreaker(), sequential()] {
        let model = gltf.model();
        assert_eq!(model.warnings(), []);
        assert_heights(&model, |x, y| x * y);
        let mesh = mesh_of(&model, 0);
        assert_eq!(mesh.positions.len(), 25);
        for (vertex, &[x, y, _]) in mesh.positions.iter().enumerate() {
            assert!(Vec3::from(mesh.normals[vertex]).abs_diff_eq(vec3(-y, -x, 1.0).normalize(), 0.01));
            let [u, v] = mesh.uvs[0][vertex];
            assert!((u - x).abs() < 1e-3 && (v - (1.0 - y)).abs() < 1e-3);
            let expected = [240.0 * x, 240.0 * y, 0.0, 255.0].map(|byte| byte.round() / 255.0);
            assert_eq!(mesh.colors[vertex], expected);
            assert_eq!(mesh.extra["_STEPS"][vertex][0], (4.0 * (x + y)).round());
        }
        for &[a, b, c] in corners(&model).as_chunks().0 {
            let [a, b, c] = [a, b, c].map(Vec3::from);
            assert!((b - a).cross(c - a).z > 0.0, "a triangle is turned over");
        }
    }
}

#[test]
fn compressed_joints_and_plain_morph_targets_move_the_right_vertices() {
    let mut skinned = edgebreaker();
    let joint = number(&skinned, "/skins/0/joints/1");
    skinned.json["nodes"][joint]["translation"] = json!([0, 0, 1]);
    assert_heights(&skinned.model(), |x, y| x * y + y);

    let mut morphed = sequential();
    morphed.json["meshes"][0]["weights"] = json!([1]);
    assert_heights(&morphed.model(), |x, y| x * y + x);
}

#[test]
fn the_stream_decides_the_number_of_vertices() {
    let mut gltf = edgebreaker();
    set_count(&mut gltf, "attributes/POSITION", 23);
    let model = gltf.model();
    assert_eq!((model.warnings().len(), mesh_of(&model, 0).normals.len()), (0, 25));
}

#[test]
fn a_missing_attribute_is_a_warning_and_a_damaged_stream_is_an_error() {
    let mut gltf = sequential();
    gltf.set(&format!("{STREAM}/attributes/COLOR_0"), json!(99));
    let message = gltf.model().warnings()[0].message.clone();
    assert!(message.ends_with("attribute COLOR_0: the Draco data has no attribute 99; drawn without it"), "{message}");

    cut_in_half(&mut gltf);
    let message = load(&gltf.glb()).unwrap_err().message;
    assert!(
        message.contains("mesh 0: primitive 0: buffer view 1: its Draco data is damaged or cut short"),
        "{message}"
    );
}

#[test]
fn a_plain_copy_stands_in_for_a_damaged_stream() {
    let mut gltf = Gltf::triangle();
    let stream = json!({ "bufferView": gltf.view(b"DRACO"), "attributes": { "POSITION": 0 } });
    gltf.primitive()["extensions"] = json!({ "KHR_draco_mesh_compression": stream });
    let model = gltf.model();
    assert_near(&corners(&model), &TRIANGLE);
    assert!(model.warnings()[0].message.ends_with("its uncompressed data is used"));
}

#[test]
fn counts_past_the_memory_limit_are_refused_before_decoding() {
    for accessor in ["indices", "attributes/POSITION"] {
        for count in [1 << 32, u64::MAX] {
            let mut gltf = edgebreaker();
            set_count(&mut gltf, accessor, count);
            assert_eq!(load(&gltf.glb()).unwrap_err().code, Code::SizeLimit);
        }
    }
}

#[test]
fn a_stream_far_larger_than_declared_is_refused() {
    let mut gltf = edgebreaker();
    set_count(&mut gltf, "indices", 3);
    let message = load(&gltf.glb()).unwrap_err().message;
    assert!(message.ends_with("its Draco data is far larger than its accessors declare"), "{message}");
}

#[test]
fn a_damaged_stream_is_refused_or_gives_a_sound_model() {
    let mut rng = fastrand::Rng::with_seed(3);
    for original in [edgebreaker(), sequential()] {
        for _ in 0..crate::support::cases(300) {
            let mut gltf = original.clone();
            let stream = stream(&gltf);
            for _ in 0..rng.u8(1..4) {
                let reach = rng.choice([40, stream.len()]).unwrap();
                gltf.binary[stream.start + rng.usize(..reach)] = rng.u8(..);
            }
            match load_with(ModelLoader::new().max_bytes(16 << 20), &gltf.glb()) {
                Ok(model) => assert_sound(&model),
                Err(error) => assert!(error.message.contains("model.glb: mesh 0: primitive 0: "), "{error}"),
            }
        }
    }
}
