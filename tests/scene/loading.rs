//! File forms, paths, scenes and progress.

use std::fs;
use std::sync::Mutex;

use jess::scene::{Model, ModelLoader};
use serde_json::{Value, json};

use super::builder::*;

#[test]
fn every_file_form_gives_the_same_model() {
    let gltf = Gltf::triangle();
    let as_windows_saves_it = format!("\u{feff}{}", gltf.embedded().replace('\n', "\r\n"));
    let escaped: String = gltf.binary.iter().map(|byte| format!("%{byte:02X}")).collect();
    let texts = [gltf.embedded(), as_windows_saves_it, gltf.text(&format!("data:,{escaped}"))];
    for bytes in texts.map(String::into_bytes).into_iter().chain([gltf.glb()]) {
        assert_near(&corners(&load(&bytes).unwrap()), &TRIANGLE);
    }
}

#[test]
fn an_integer_may_be_written_as_any_whole_number() {
    fn as_floats(value: &mut Value) {
        match value {
            Value::Number(number) => *value = json!(number.as_f64()),
            Value::Array(list) => list.iter_mut().for_each(as_floats),
            Value::Object(fields) => fields.values_mut().for_each(as_floats),
            _ => {}
        }
    }
    let mut gltf = super::fuzz::everything();
    let expected = corners(&gltf.model());
    as_floats(&mut gltf.json);
    assert!(gltf.json.to_string().contains("5126.0"));
    assert_eq!((corners(&gltf.model()), gltf.model().warnings()), (expected, &[][..]));
    let with_exponent = Gltf::triangle().embedded().replace("5126", "5.126e3");
    assert_near(&corners(&load(with_exponent.as_bytes()).unwrap()), &TRIANGLE);
}

#[test]
fn the_habits_of_careless_exporters_do_no_harm() {
    let mut gltf = Gltf::triangle();
    gltf.json["nodes"][0]["name"] = json!("caf?");
    gltf.json["accessors"][0]["normalized"] = Value::Null;
    let in_lines = gltf.embedded().replace("data:", "DATA:").replace("base64,AAAA", "base64,AAAA\\r\\n");
    let mut bytes: Vec<_> = in_lines.bytes().map(|byte| if byte == b'?' { 0xE9 } else { byte }).collect();
    bytes.extend([0; 3]);
    let model = load(&bytes).unwrap();
    assert_eq!((corners(&model), model.warnings()), (TRIANGLE.to_vec(), &[][..]));
}

#[test]
fn a_name_that_looks_escaped_may_be_the_files_own() {
    let folder = tempfile::tempdir().unwrap();
    let gltf = Gltf::triangle();
    fs::write(folder.path().join("a%20#1.bin"), &gltf.binary).unwrap();
    fs::write(folder.path().join("a.gltf"), gltf.text("a%20#1.bin")).unwrap();
    assert_near(&corners(&Model::load(folder.path().join("a.gltf")).unwrap()), &TRIANGLE);
}

#[test]
fn unknown_glb_chunks_are_skipped() {
    let mut bytes = Gltf::triangle().glb();
    bytes.extend(b"\x04\0\0\0NOTEabcd");
    let length = bytes.len() as u32;
    bytes[8..12].copy_from_slice(&length.to_le_bytes());
    assert_near(&corners(&load(&bytes).unwrap()), &TRIANGLE);
}

#[test]
fn uris_are_relative_to_the_file_and_may_be_encoded_or_raw() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("my modèls");
    fs::create_dir_all(folder.join("maps")).unwrap();
    fs::write(folder.join("maps").join("a ❤.png"), png([1, 2, 3, 4])).unwrap();
    for uri in [
        "maps/a ❤.png",
        "maps/a%20%E2%9D%A4.png",
        "./maps\\a ❤.png",
        "Maps/A ❤.PNG",
        "maps/a ❤.png?v=2",
        "no/../maps/a ❤.png",
    ] {
        let gltf = Gltf::textured(uri);
        fs::write(folder.join("100% raw.bin"), &gltf.binary).unwrap();
        fs::write(folder.join("box ♻.gltf"), gltf.text("100% raw.bin")).unwrap();
        let model = Model::load(folder.join("box ♻.gltf")).unwrap();
        assert_eq!(model.scene().materials[0].base_color_texture.as_ref().unwrap().image.bytes[..4], [1, 2, 3, 4]);
    }
}

#[test]
fn every_path_read_or_missed_is_reported() {
    let folder = tempfile::tempdir().unwrap();
    let [model, buffer, image] = ["a.gltf", "b.bin", "c.png"].map(|name| folder.path().join(name));
    let load = || {
        let mut paths = Vec::new();
        let loaded = ModelLoader::new().load(&model, &mut paths);
        (loaded.map(|model| model.warnings().len()).map_err(|error| error.message), paths)
    };
    assert_eq!(load(), (Err(format!("cannot read {}: no such file", model.display())), vec![model.clone()]));

    let (gltf, all) = (Gltf::textured("c.png"), vec![model.clone(), buffer.clone(), image.clone()]);
    fs::write(&model, gltf.text("b.bin")).unwrap();
    assert!(matches!(load(), (Err(message), paths) if message.contains("b.bin: no such file") && paths == all));
    fs::write(&buffer, &gltf.binary).unwrap();
    assert_eq!(load(), (Ok(1), all.clone()));
    fs::write(&image, png([0; 4])).unwrap();
    assert_eq!(load(), (Ok(0), all));
}

#[test]
fn progress_counts_up_through_images_and_meshes() {
    let mut gltf = Gltf::triangle();
    gltf.material(json!({ "emissiveTexture": { "index": 0 } }));
    let seen = Mutex::new(Vec::new());
    let report = |progress: jess::scene::Progress| seen.lock().unwrap().push((progress.done, progress.total));
    load_with(ModelLoader::new().on_progress(&report), &gltf.glb()).unwrap();
    assert_eq!(*seen.lock().unwrap(), [(0, 2), (1, 2), (2, 2)]);
}

#[test]
fn the_default_scene_shows_or_else_the_first_or_else_every_node() {
    let mut gltf = Gltf::triangle();
    gltf.json["nodes"] = json!([{ "mesh": 0, "name": "a" }, { "mesh": 0, "name": "b" }]);
    let shown = |gltf: &Gltf| {
        let model = gltf.model();
        (0..).map_while(|object| model.node_name(object)).collect::<String>()
    };
    assert_eq!(shown(&gltf), "ab");
    gltf.json["scenes"] = json!([{ "nodes": [0] }, { "nodes": [1] }, {}]);
    assert_eq!(shown(&gltf), "a");
    gltf.json["scene"] = json!(1);
    assert_eq!(shown(&gltf), "b");
    gltf.json["scene"] = json!(2);
    assert!(gltf.model().warnings()[0].message.ends_with("model.glb: the scene has nothing to draw"));
}

#[test]
fn transforms_compose_down_the_hierarchy() {
    let mut gltf = Gltf::triangle();
    gltf.json["nodes"] = json!([
        { "mesh": 0, "scale": [-2, 1, 1], "translation": [0, 0, 3] },
        { "children": [0], "rotation": [0, 0, 0.71, 0.71] },
        { "children": [1], "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 10, 0, 0, 1] },
    ]);
    let model = gltf.model();
    assert_near(&corners(&model), &[[10.0, 0.0, 3.0], [10.0, -2.0, 3.0], [9.0, 0.0, 3.0]]);
    assert!(model.scene().objects[0].transform.determinant() < 0.0);
}

#[test]
fn a_deep_hierarchy_does_not_overflow_the_stack() {
    let mut gltf = Gltf::triangle();
    for child in 0..20_000 {
        gltf.push("nodes", json!({ "children": [child], "translation": [0, 0, 1] }));
    }
    let model = gltf.model();
    assert_eq!(model.scene().to_file(corners(&model)[0].into()).to_array(), [0.0, 0.0, 20_000.0]);
}

#[test]
fn required_extensions_are_refused_by_name_and_optional_ones_are_a_warning() {
    let mut gltf = Gltf::triangle();
    gltf.json["extensionsUsed"] = json!(["KHR_materials_unlit", "EXT_texture_avif"]);
    assert!(gltf.model().warnings()[0].message.contains("drawn without EXT_texture_avif,"));
    gltf.json["extensionsRequired"] = gltf.json["extensionsUsed"].clone();
    let message = load(&gltf.glb()).unwrap_err().message;
    assert!(message.ends_with("model.glb: it requires EXT_texture_avif, which jess does not support"));
}
