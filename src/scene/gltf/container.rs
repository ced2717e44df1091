//! From a file's bytes to its JSON, if it is a glTF that can be shown.

use gltf::json::Root;
use serde_json::Value;

use super::Result;

const EXTENSIONS: [&str; 7] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_transform",
];

/// The JSON of a `.gltf` or `.glb`, and the latter's binary chunk.
pub(super) fn parse(bytes: &[u8]) -> Result<(Root, Option<&[u8]>)> {
    let (text, binary) = if bytes.starts_with(b"glTF") { split_glb(bytes)? } else { (bytes, None) };
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    if text.is_empty() {
        return Err("the file is empty".to_owned());
    }
    let mut json: Value = serde_json::from_slice(text).map_err(|error| match error.is_eof() {
        true => format!("the file is cut short: its JSON stops at line {} column {}", error.line(), error.column()),
        false => format!("not glTF, or damaged: {error}"),
    })?;
    check_version(&json)?;
    check_required_extensions(&json)?;
    fill_gaps(&mut json);
    let root = serde_path_to_error::deserialize(json).map_err(|error| error.to_string())?;
    Ok((root, binary))
}

/// A warning of the optional extensions that the file uses in vain.
pub(super) fn ignored_extensions(root: &Root) -> Option<String> {
    let ignored = unsupported(root.extensions_used.iter().map(String::as_str))?;
    Some(format!("drawn without {ignored}, which jess does not support"))
}

fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let cut_short = || format!("the file is cut short or damaged: its GLB chunks do not fit in {} bytes", bytes.len());
    let word = |offset: usize| {
        let word = bytes.get(offset..).and_then(<[u8]>::first_chunk).ok_or_else(cut_short)?;
        Ok::<_, String>(u32::from_le_bytes(*word) as usize)
    };
    if word(4)? != 2 {
        return Err(format!("it is a version {} GLB, and jess reads version 2", word(4)?));
    }
    let (mut offset, mut chunks) = (12, Vec::new());
    while offset < word(8)? {
        let length = word(offset)?;
        let data = bytes.get(offset + 8..).and_then(|rest| rest.get(..length)).ok_or_else(cut_short)?;
        chunks.push((&bytes[offset + 4..offset + 8], data));
        offset += 8 + length;
    }
    let chunk = |kind: &[u8]| chunks.iter().find(|chunk| chunk.0 == kind).map(|chunk| chunk.1);
    Ok((chunk(b"JSON").ok_or("the GLB has no JSON chunk")?, chunk(b"BIN\0")))
}

fn check_version(json: &Value) -> Result<()> {
    let version = json["asset"]["version"].as_str().ok_or("not glTF: it has no asset.version")?;
    let needed =
        json["asset"]["minVersion"].as_str().unwrap_or(if version.starts_with("2.") { "2.0" } else { version });
    if needed == "2.0" { Ok(()) } else { Err(format!("it needs glTF {needed}, and jess reads 2.0")) }
}

fn check_required_extensions(json: &Value) -> Result<()> {
    match unsupported(json["extensionsRequired"].as_array().into_iter().flatten().filter_map(Value::as_str)) {
        Some(names) => Err(format!("it requires {names}, which jess does not support")),
        None => Ok(()),
    }
}

fn unsupported<'a>(names: impl Iterator<Item = &'a str>) -> Option<String> {
    let names: Vec<_> = names.filter(|name| !EXTENSIONS.contains(name)).collect();
    (!names.is_empty()).then(|| names.join(", "))
}

/// glTF allows a scene with no nodes, and a channel that moves no node. The `gltf` crate's types do not.
fn fill_gaps(json: &mut Value) {
    fn objects<'a>(json: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut serde_json::Map<String, Value>> {
        json.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_object_mut)
    }
    for scene in objects(json, "scenes") {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    for channels in objects(json, "animations").filter_map(|animation| animation.get_mut("channels")?.as_array_mut()) {
        channels.retain(|channel| !channel["target"]["node"].is_null());
    }
}
