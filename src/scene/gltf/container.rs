//! From a file's bytes to its JSON, if it is a glTF that can be shown.

use serde_json::Value;

use super::faults::{Result, invalid};
use super::materials::is_material_extension;

const EXTENSIONS: [&str; 14] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

/// Extensions that hold metadata, sound, physics or behaviour. The picture is right without them, so they get no
/// warning, and a file that requires one still opens.
const NOT_VISUAL: [&str; 12] = [
    "EXT_instance_features",
    "EXT_mesh_features",
    "EXT_mesh_manifold",
    "EXT_structural_metadata",
    "KHR_audio_emitter",
    "KHR_implicit_shapes",
    "KHR_interactivity",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_physics_rigid_bodies",
    "KHR_xmp",
    "KHR_xmp_json_ld",
];

/// The JSON of a `.gltf` or `.glb`, and the binary chunk of a `.glb`.
pub(super) fn parse(bytes: &[u8]) -> Result<(Value, Option<&[u8]>)> {
    let (text, binary) = if bytes.starts_with(b"glTF") { split_glb(bytes)? } else { (bytes, None) };
    let json = parse_json(text)?;
    check_version(&json)?;
    match unsupported(&json["extensionsRequired"]) {
        Some(names) => Err(invalid(format!("it requires {names}, which jess does not support"))),
        None => Ok((json, binary)),
    }
}

/// The warning for the optional extensions that the file uses and jess lacks.
pub(super) fn ignored_extensions(json: &Value) -> Option<String> {
    unsupported(&json["extensionsUsed"]).map(|names| format!("drawn without {names}, which jess does not support"))
}

fn parse_json(bytes: &[u8]) -> Result<Value> {
    if bytes.starts_with(&[0xFF, 0xFE]) || bytes.starts_with(&[0xFE, 0xFF]) {
        return Err(invalid("it is saved as UTF-16, and glTF must be UTF-8"));
    }
    // Some exporters write names in another encoding, and some pad a GLB's JSON with zeros instead of spaces.
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\0');
    if text.is_empty() {
        return Err(invalid("the file is empty"));
    }
    serde_json::from_str(text).map_err(|error| {
        if error.is_eof() {
            invalid(format!("the file is cut short: its JSON stops at line {} column {}", error.line(), error.column()))
        } else {
            invalid(format!("not glTF, or damaged: {error}"))
        }
    })
}

/// A GLB is a signature, a version and a length, and then chunks. Each chunk is a length, a kind and its data.
fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let size = bytes.len();
    let cut_short = || invalid(format!("the file is cut short or damaged: its GLB chunks do not fit in {size} bytes"));
    let word = |offset: usize| -> Result<usize> {
        let word = bytes.get(offset..).and_then(<[u8]>::first_chunk).ok_or_else(cut_short)?;
        Ok(u32::from_le_bytes(*word) as usize)
    };
    let version = word(4)?;
    if version != 2 {
        return Err(invalid(format!("it is a version {version} GLB, and jess reads version 2")));
    }
    let (mut offset, end) = (12, word(8)?);
    let (mut json, mut binary) = (None, None);
    while offset < end {
        let length = word(offset)?;
        let data = bytes.get(offset + 8..).and_then(|rest| rest.get(..length)).ok_or_else(cut_short)?;
        match &bytes[offset + 4..offset + 8] {
            b"JSON" => json = json.or(Some(data)),
            b"BIN\0" => binary = binary.or(Some(data)),
            _ => {}
        }
        offset += 8 + length;
    }
    Ok((json.ok_or_else(|| invalid("the GLB has no JSON chunk"))?, binary))
}

/// A later 2.x file can be read as 2.0, unless its `minVersion` says otherwise.
fn check_version(json: &Value) -> Result<()> {
    let version = json["asset"]["version"].as_str().ok_or_else(|| invalid("not glTF: it has no asset.version"))?;
    let implied = if version.starts_with("2.") { "2.0" } else { version };
    match json["asset"]["minVersion"].as_str().unwrap_or(implied) {
        "2.0" => Ok(()),
        needed => Err(invalid(format!("it needs glTF {needed}, and jess reads 2.0"))),
    }
}

/// The names in a list of extensions that jess lacks, joined by commas.
fn unsupported(list: &Value) -> Option<String> {
    let names = list.as_array()?.iter().filter_map(Value::as_str);
    let is_known = |name: &&str| EXTENSIONS.contains(name) || NOT_VISUAL.contains(name) || is_material_extension(name);
    let names: Vec<_> = names.filter(|name| !is_known(name)).collect();
    (!names.is_empty()).then(|| names.join(", "))
}
