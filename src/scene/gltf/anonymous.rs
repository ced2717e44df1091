//! Takes the paths of its author's machine out of a model that is to be shipped.
//!
//! Exporters write them into URIs, into the names of images and buffers, and into `extras`. Each is cut down to the
//! name of its file. A model that has none keeps its bytes.

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::store::Pack;
use super::{container, uri};

/// A pack that gives the same model, and names no folder outside the model's own.
pub(crate) fn without_paths(pack: &Pack) -> Pack {
    let Some(Ok((original, binary))) = pack.get("").map(|bytes| container::parse(bytes)) else { return pack.clone() };
    let (mut json, mut renamed) = (original.clone(), BTreeMap::new());
    clean(&mut json, false, &mut |uri| {
        // Two folders may hold files of one name, so each gets a number. No URI that is kept starts with `..`.
        let fresh = format!("../{}/{}", renamed.len(), file_name(uri));
        uri.clone_from(renamed.entry(uri.clone()).or_insert(fresh));
    });
    if json == original {
        return pack.clone();
    }
    let files = pack.iter().map(|(uri, bytes)| (renamed.get(uri).unwrap_or(uri).clone(), bytes.clone()));
    let text = json.to_string().into_bytes();
    let model = match binary {
        Some(binary) => glb(text, binary),
        None => text,
    };
    files.chain([(String::new(), model.into())]).collect()
}

/// Every string within `value` is a remark if `is_remark` is set: nothing refers to it, so it is free to change.
/// The JSON parser limits how deep this goes.
fn clean(value: &mut Value, is_remark: bool, rename: &mut impl FnMut(&mut String)) {
    match value {
        Value::String(text) if is_remark && is_absolute(text) => *text = file_name(text),
        Value::Array(items) => items.iter_mut().for_each(|item| clean(item, is_remark, rename)),
        Value::Object(fields) => {
            let is_file = ["uri", "mimeType", "byteLength"].iter().any(|&key| fields.contains_key(key));
            for (key, field) in fields {
                match field {
                    Value::String(uri) if key == "uri" && !is_remark && leaves_folder(uri) => rename(uri),
                    _ => clean(field, is_remark || key == "extras" || (is_file && key == "name"), rename),
                }
            }
        }
        _ => {}
    }
}

fn leaves_folder(uri: &str) -> bool {
    let path = || percent_decode_str(uri).decode_utf8_lossy();
    !uri::is_data(uri) && (is_absolute(&path()) || path().split(['/', '\\']).any(|part| part == ".."))
}

/// Whether it is an absolute path on any system. The model may come from another than this one.
fn is_absolute(text: &str) -> bool {
    let has_drive = matches!(text.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic());
    let is_file_uri = text.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("file:"));
    has_drive || is_file_uri || text.starts_with(['/', '\\'])
}

fn file_name(path: &str) -> String {
    percent_decode_str(path).decode_utf8_lossy().rsplit(['/', '\\']).next().unwrap_or_default().to_owned()
}

fn glb(mut json: Vec<u8>, binary: &[u8]) -> Vec<u8> {
    json.resize(json.len().next_multiple_of(4), b' ');
    let word = |number: usize| (number as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(28 + json.len() + binary.len())].concat();
    [&header, &word(json.len())[..], b"JSON", &json, &word(binary.len()), b"BIN\0", binary].concat()
}
