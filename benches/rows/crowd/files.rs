//! Writes the crowds as GLB files.

use serde_json::{Value, json};

use crate::Outcome;

/// A square of triangles, each with a mesh and a material of its own.
pub fn materials(count: usize) -> Vec<u8> {
    let each = |item: &dyn Fn(usize) -> Value| Vec::from_iter((0..count).map(item));
    let (side, tilt) = (side(count), |index: usize| index as f32 * 1e-5);
    let corners: Vec<_> = (0..count).map(|index| [0.0, 0.0, 0.0, 1.0, 0.0, tilt(index), 0.0, 1.0, 0.0]).collect();
    let binary: &[u8] = bytemuck::cast_slice(&corners);
    let document = json!({
        "asset": { "version": "2.0" },
        "buffers": [{ "byteLength": binary.len() }],
        "bufferViews": [{ "buffer": 0, "byteLength": binary.len(), "byteStride": 12 }],
        "accessors": each(&|index| json!({
            "bufferView": 0, "byteOffset": 36 * index, "componentType": 5126, "count": 3, "type": "VEC3",
            "min": [0, 0, 0], "max": [1, 1, tilt(index)],
        })),
        "materials": each(&|index| json!({ "pbrMetallicRoughness": {
            "baseColorFactor": [index as f32 / count as f32, 0.5, 0.2, 1], "metallicFactor": 0,
        } })),
        "meshes": each(&|index| json!({ "primitives": [{ "attributes": { "POSITION": index }, "material": index }] })),
        "nodes": each(&|index| json!({ "mesh": index, "translation": [index % side, index / side, 0] })),
        "scenes": [{ "nodes": each(&|index| json!(index)) }],
    });
    glb(&document, binary)
}

/// A square of copies of a model with one skin. Each has its own nodes, skin and channels of the model's last
/// animation, which is named `run`.
pub fn copies(model: &[u8], count: usize) -> Outcome<Vec<u8>> {
    let (mut document, binary) = chunks(model).ok_or("the model is not a GLB file")?;
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let (skin, roots) = (document["skins"][0].clone(), document["scenes"][0]["nodes"].clone());
    let animation = list(&document["animations"]).pop().ok_or("the model has no animation")?;
    let (mut nodes, mut skins, mut channels, mut tops) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for index in 0..count {
        let first = nodes.len() as u64;
        let moved = |node: &Value| json!(node.as_u64().map(|node| node + first));
        let all_moved = |nodes: &Value| Value::from_iter(list(nodes).iter().map(moved));
        for mut node in list(&document["nodes"]) {
            node.get_mut("children").into_iter().for_each(|children| *children = all_moved(children));
            node.get_mut("skin").into_iter().for_each(|skin| *skin = json!(index));
            nodes.push(node);
        }
        skins.push(json!({ "inverseBindMatrices": skin["inverseBindMatrices"], "joints": all_moved(&skin["joints"]) }));
        for mut channel in list(&animation["channels"]) {
            channel["target"]["node"] = moved(&channel["target"]["node"]);
            channels.push(channel);
        }
        tops.push(nodes.len());
        let place = [index % side(count) * 60, 0, index / side(count) * 160];
        nodes.push(json!({ "children": all_moved(&roots), "translation": place }));
    }
    (document["nodes"], document["skins"], document["scenes"]) =
        (json!(nodes), json!(skins), json!([{ "nodes": tops }]));
    document["animations"] = json!([{ "name": "run", "samplers": animation["samplers"], "channels": channels }]);
    Ok(glb(&document, binary))
}

fn side(count: usize) -> usize {
    (count as f64).sqrt().ceil() as usize
}

fn chunks(glb: &[u8]) -> Option<(Value, &[u8])> {
    let length = u32::from_le_bytes(*glb.get(12..)?.first_chunk()?) as usize;
    Some((serde_json::from_slice(glb.get(20..20 + length)?).ok()?, glb.get(28 + length..)?))
}

fn glb(document: &Value, binary: &[u8]) -> Vec<u8> {
    let mut text = document.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let [version, whole, text_length, binary_length] =
        [2, 28 + text.len() + binary.len(), text.len(), binary.len()].map(|word| (word as u32).to_le_bytes());
    [&b"glTF"[..], &version, &whole, &text_length, b"JSON", &text, &binary_length, b"BIN\0", binary].concat()
}
