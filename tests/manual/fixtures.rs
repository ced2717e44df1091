//! The files that a shell sample finds in its folder.
//!
//! | The sample gets | From |
//! | --- | --- |
//! | Each Luau block above it that starts with `-- NAME.jsl` or `-- NAME.luau` | The page |
//! | Any other `NAME.jsl` or `examples/NAME.jsl` that it names | `examples/`, if there is such a file |
//! | `my.jsl` | `examples/glow.jsl` |
//! | The file after `--scene` | A triangle, with the node and the animation that the sample names |
//! | The image in `--set NAME=FILE` | A small gradient |
//!
//! Nothing else is made up, so a sample that names a script which no reader has fails.

use std::fs;
use std::path::Path;

use base64::Engine;
use image::{DynamicImage, Rgb, RgbImage};
use serde_json::json;

use super::{Block, repository};
use crate::support::Project;

/// Writes the files for one sample into `folder`. `above` holds the page's earlier blocks.
pub(super) fn write(scratch: &Project, folder: &str, sample: &str, above: &[Block]) {
    let add = |name: &str, contents: &[u8]| scratch.write(&format!("{folder}/{name}"), contents);
    let words: Vec<_> = sample.split_whitespace().map(|word| word.trim_matches(['\'', '"'])).collect();
    let values = |flag: &'static str| words.windows(2).filter(move |pair| pair[0] == flag).map(|pair| pair[1]);

    for &word in words.iter().filter(|word| word.ends_with(".jsl")) {
        let example = if word == "my.jsl" { "glow.jsl" } else { word.trim_start_matches("examples/") };
        add_example(scratch, &format!("{folder}/{word}"), example);
    }
    for block in above.iter().filter(|block| block.language == "lua") {
        let heading = block.text.strip_prefix("-- ").and_then(|text| text.split([':', ' ', '\n']).next());
        if let Some(name) = heading.filter(|name| name.ends_with(".jsl") || name.ends_with(".luau")) {
            add(name, block.text.as_bytes());
        }
    }
    for name in values("--scene") {
        let model = triangle(values("--select").next(), values("--animation").next());
        add(name, &if name.ends_with(".glb") { binary_container(model) } else { model });
    }
    for (_, name) in values("--set").filter_map(|setting| setting.split_once('=')) {
        let gradient = DynamicImage::from(RgbImage::from_fn(8, 4, |x, y| Rgb([x as u8 * 32, y as u8 * 64, 128])));
        match name.rsplit('.').next() {
            Some("png" | "jpg") => gradient.save(add(name, &[])).unwrap(),
            Some("hdr" | "exr") => gradient.to_rgb32f().save(add(name, &[])).unwrap(),
            _ => {}
        }
    }
}

/// Copies a file of `examples/`, if there is one of that name, with the modules and images that it names.
fn add_example(scratch: &Project, destination: &str, example: &str) {
    let Ok(contents) = fs::read(repository().join("examples").join(example)) else { return };
    scratch.write(destination, &contents);
    for name in String::from_utf8_lossy(&contents).split('"').filter_map(|text| text.strip_prefix("./")) {
        let name = if name.contains('.') { name.to_owned() } else { format!("{name}.jsl") };
        add_example(scratch, Path::new(destination).with_file_name(&name).to_str().unwrap(), &name);
    }
}

/// A glTF file. Its triangle's three corners also serve as the three keys of its animation.
fn triangle(node: Option<&str>, animation: Option<&str>) -> Vec<u8> {
    let (corners, times) = ([0.0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0], [0.0f32, 1.0, 2.0]);
    let bytes: Vec<_> = corners.iter().chain(&times).flat_map(|number| number.to_le_bytes()).collect();
    let data = base64::engine::general_purpose::STANDARD.encode(&bytes);
    let model = json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "name": node.unwrap_or("triangle"), "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "animations": [{
            "name": animation.unwrap_or("slide"),
            "channels": [{ "sampler": 0, "target": { "node": 0, "path": "translation" } }],
            "samplers": [{ "input": 1, "output": 0 }],
        }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0] },
            { "bufferView": 1, "componentType": 5126, "count": 3, "type": "SCALAR", "min": [0], "max": [2] },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }, { "buffer": 0, "byteOffset": 36, "byteLength": 12 }],
        "buffers": [{ "byteLength": bytes.len(), "uri": format!("data:application/octet-stream;base64,{data}") }],
    });
    model.to_string().into_bytes()
}

/// Wraps a glTF file's JSON as a `.glb` file.
fn binary_container(mut json: Vec<u8>) -> Vec<u8> {
    json.resize(json.len().next_multiple_of(4), b' ');
    let (version, length) = (2u32, json.len() as u32);
    let header = [*b"glTF", version.to_le_bytes(), (length + 20).to_le_bytes(), length.to_le_bytes(), *b"JSON"];
    [header.concat(), json].concat()
}
