//! Damages a file that uses every feature, at random.

use fastrand::Rng;
use jess::scene::glam::vec2;
use jess::scene::{Model, ModelLoader, OrbitCamera};
use serde_json::{Value, json};

use super::builder::*;

pub fn everything() -> Gltf {
    let mut gltf = Gltf::triangle();
    gltf.attribute("TEXCOORD_0", &[[0.0, 1.0], [1.0, 1.0], [0.0, 0.0]]);
    gltf.attribute("NORMAL", &[[0.0, 0.0, 1.0]; 3]);
    gltf.attribute("_HEAT", &[[0.5]; 3]);
    gltf.skin();
    let map = json!({ "index": 0, "extensions": { "KHR_texture_transform": { "rotation": 1, "texCoord": 0 } } });
    gltf.material(json!({ "normalTexture": map, "emissiveTexture": map, "alphaMode": "MASK", "alphaCutoff": 0.5 }));
    gltf.json["textures"][0]["sampler"] = json!(gltf.push("samplers", json!({ "minFilter": 9987, "wrapS": 10497 })));

    let indices = gltf.accessor(UNSIGNED_SHORT, &[[0_u16]; 3]);
    let encoded = meshopt::encode_index_buffer(&[0, 1, 2], 3).unwrap();
    gltf.compress(indices, &encoded, json!({ "mode": "TRIANGLES", "count": 3, "byteStride": 2 }));
    gltf.primitive()["indices"] = json!(indices);
    gltf.primitive()["mode"] = json!(4);
    let encoded = meshopt::encode_vertex_buffer(&[[0.0_f32; 3]; 3]).unwrap();
    let offsets = gltf.floats(&TRIANGLE);
    gltf.compress(
        offsets,
        &encoded,
        json!({ "mode": "ATTRIBUTES", "filter": "EXPONENTIAL", "count": 3, "byteStride": 12 }),
    );
    let sparse_indices = json!({ "bufferView": gltf.view(&[1]), "componentType": UNSIGNED_BYTE });
    let sparse = json!({ "count": 1, "indices": sparse_indices, "values": { "bufferView": 0, "byteOffset": 12 } });
    gltf.json["accessors"][offsets]["sparse"] = sparse;
    gltf.primitive()["targets"] = json!([{ "POSITION": offsets, "NORMAL": offsets }]);

    let camera = gltf.push("cameras", json!({ "type": "perspective", "perspective": { "yfov": 1, "znear": 0.1 } }));
    let instancing = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 0 } } });
    let child = gltf.push("nodes", json!({ "mesh": 0, "weights": [1], "camera": camera, "extensions": instancing }));
    gltf.json["nodes"][2] = json!({ "children": [child], "scale": [1, 2, 3], "rotation": [0, 0, 0, 1] });
    gltf.json["scene"] = json!(gltf.push("scenes", json!({ "nodes": [0, 1, 2] })));
    gltf.animate(json!({ "node": 1, "path": "rotation" }), "LINEAR", &[0.0, 1.0], &[[0.0, 0.0, 0.0, 1.0], [0.5; 4]]);
    gltf.animate(json!({ "node": 0, "path": "weights" }), "CUBICSPLINE", &[0.0, 1.0], &[[0.5]; 6]);

    let variants = json!({ "variants": [{ "name": "other" }] });
    let lights = json!({ "lights": [{ "type": "spot", "range": 2 }] });
    gltf.json["extensions"] = json!({ "KHR_materials_variants": variants, "KHR_lights_punctual": lights });
    let mappings = json!([{ "material": gltf.push("materials", json!({})), "variants": [0] }]);
    gltf.primitive()["extensions"] = json!({ "KHR_materials_variants": { "mappings": mappings } });
    gltf.json["nodes"][1]["extensions"] =
        json!({ "KHR_lights_punctual": { "light": 0 }, "KHR_node_visibility": { "visible": false } });
    for pointer in [
        "/nodes/0/weights/0",
        "/nodes/1/extensions/KHR_node_visibility/visible",
        "/materials/0/normalTexture/extensions/KHR_texture_transform/rotation",
        "/cameras/0/perspective/znear",
        "/extensions/KHR_lights_punctual/lights/0/spot/outerConeAngle",
    ] {
        let channel = json!({ "sampler": 0, "target": super::pointers::target(pointer) });
        gltf.json["animations"][1]["channels"].as_array_mut().unwrap().push(channel);
    }
    gltf
}

fn pointers(value: &Value, path: String, found: &mut Vec<String>) {
    match value {
        Value::Array(list) => {
            list.iter().enumerate().for_each(|(key, each)| pointers(each, format!("{path}/{key}"), found))
        }
        Value::Object(map) => map.iter().for_each(|(key, each)| pointers(each, format!("{path}/{key}"), found)),
        _ => {}
    }
    found.push(path);
}

fn mutate(json: &mut Value, places: &[String], rng: &mut Rng) {
    let other = json.pointer(rng.choice(places).unwrap()).cloned().unwrap_or_default();
    let Some(value) = json.pointer_mut(rng.choice(places).unwrap()) else { return };
    let extremes = json!([-1, 255, 65536, 5121, 5126, u32::MAX, u64::MAX, 1e-40, 3e38, -3e38, 1e300, 0.5]);
    let words = ["SCALAR", "VEC3", "VEC4", "MAT4", "STEP", "weights", "scale", "INDICES", "OCTAHEDRAL", "QUATERNION"];
    match (rng.u8(..8), value) {
        (0..4, value @ Value::Number(_)) => *value = json!(rng.u8(..14)),
        (4..7, value @ Value::Number(_)) => *value = rng.choice(extremes.as_array().unwrap()).unwrap().clone(),
        (0..7, value @ Value::String(_)) => *value = json!(rng.choice(words)),
        (0..7, Value::Object(map)) if !map.is_empty() => {
            let key = rng.choice(map.keys()).unwrap().clone();
            map.remove(&key);
        }
        (0..3, Value::Array(list)) => drop(list.pop()),
        (3..7, Value::Array(list)) => list.extend(list.first().cloned()),
        (_, value) => *value = other,
    }
}

fn damaged(original: &Gltf, places: &[String], rng: &mut Rng) -> Vec<u8> {
    let mut gltf = original.clone();
    (0..rng.u8(..3)).for_each(|_| mutate(&mut gltf.json, places, rng));
    for _ in 0..rng.u8(..3) {
        let word = rng.choice([0, 1, u32::MAX, f32::MAX.to_bits(), f32::MIN.to_bits(), rng.clone().u32(..)]).unwrap();
        *rng.choice(gltf.binary.as_chunks_mut().0).unwrap() = word.to_le_bytes();
    }
    let mut bytes = gltf.glb();
    if rng.u8(..16) == 0 {
        bytes[rng.usize(..24)] = rng.u8(..);
    }
    bytes
}

/// What the renderer relies on.
pub fn assert_sound(model: &Model) {
    let scene = model.scene();
    for object in &scene.objects {
        assert!(
            object.mesh < scene.meshes.len() && object.material < scene.materials.len() && object.transform.is_finite()
        );
    }
    for mesh in &scene.meshes {
        let count = mesh.positions.len();
        let lengths =
            [mesh.normals.len(), mesh.tangents.len(), mesh.uvs[0].len(), mesh.uvs[1].len(), mesh.colors.len()];
        let mut lengths = lengths.into_iter().chain(mesh.extra.values().map(|values| values.len()));
        assert!(lengths.all(|length| length == 0 || length == count));
        assert!(mesh.indices.iter().all(|&index| (index as usize) < count));
    }
    let view = OrbitCamera::framing(scene.bounds).view(1.0, scene.bounds);
    assert!((view.projection * view.view).is_finite());
    assert!(scene.pick(view.ray(vec2(0.5, 0.5))).is_none_or(|hit| hit.object < scene.objects.len()));
}

#[test]
fn a_damaged_file_is_refused_or_gives_a_sound_model() {
    let original = everything();
    let mut places = Vec::new();
    pointers(&original.json, String::new(), &mut places);
    let rounds = crate::support::cases(1500);
    let (mut clean, mut warned, mut refused) = (0, 0, 0);
    for seed in 0..rounds {
        let bytes = damaged(&original, &places, &mut Rng::with_seed(seed));
        let outcome = std::panic::catch_unwind(|| {
            let mut model = load_with(ModelLoader::new().max_bytes(16 << 20), &bytes)?;
            model.set_variant(Some("0")).ok();
            for animation in 0..model.animations().count() {
                assert_sound(&model);
                model.play(Some(&animation.to_string())).unwrap();
                model.pose(0.4);
            }
            assert_sound(&model);
            Ok::<_, jess::source::Diagnostic>(model.warnings().len())
        });
        match outcome.unwrap_or_else(|_| panic!("seed {seed} panicked")) {
            Ok(0) => clean += 1,
            Ok(_) => warned += 1,
            Err(error) => {
                assert!(error.message.contains("model.glb: "), "seed {seed}: {error}");
                refused += 1;
            }
        }
    }
    let outcomes = [clean, warned, refused];
    assert!(outcomes.iter().all(|&count| count > rounds / 8), "one of the outcomes is barely tried: {outcomes:?}");
}
