//! Small glTF files, written by the tests that read them.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::{DynamicImage, ImageFormat, Rgba, RgbaImage};
use jess::scene::glam::Vec3;
use jess::scene::{Mesh, Model, ModelLoader};
use jess::source::Diagnostic;
use serde_json::{Value, json};

pub const BYTE: u32 = 5120;
pub const UNSIGNED_BYTE: u32 = 5121;
pub const SHORT: u32 = 5122;
pub const UNSIGNED_SHORT: u32 = 5123;
pub const UNSIGNED_INT: u32 = 5125;
pub const FLOAT: u32 = 5126;

pub const TRIANGLE: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl Gltf {
    /// One node with one mesh of these positions, and no scene, normals, indices or material.
    pub fn new(positions: &[[f32; 3]]) -> Self {
        let json = json!({
            "asset": { "version": "2.0" },
            "buffers": [{}],
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        });
        let mut gltf = Self { json, binary: Vec::new() };
        gltf.floats(positions);
        gltf
    }

    pub fn triangle() -> Self {
        Self::new(&TRIANGLE)
    }

    /// Takes apart a GLB that has both of its chunks.
    pub fn from_glb(bytes: &[u8]) -> Self {
        let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
        let (text, rest) = bytes[20..].split_at(length);
        Self { json: serde_json::from_slice(text).unwrap(), binary: rest[8..].to_vec() }
    }

    /// Appends to one of the file's lists, and returns the index.
    pub fn push(&mut self, list: &str, value: Value) -> usize {
        let list = self.json.as_object_mut().unwrap().entry(list).or_insert(json!([])).as_array_mut().unwrap();
        list.push(value);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() });
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = json!(self.binary.len());
        self.push("bufferViews", view)
    }

    pub fn accessor<T: bytemuck::Pod, const N: usize>(&mut self, component: u32, values: &[[T; N]]) -> usize {
        let view = self.view(bytemuck::cast_slice(values.as_flattened()));
        let shape = match N {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{N}"),
        };
        let accessor = json!({ "bufferView": view, "componentType": component, "count": values.len(), "type": shape });
        self.push("accessors", accessor)
    }

    pub fn floats<const N: usize>(&mut self, values: &[[f32; N]]) -> usize {
        self.accessor(FLOAT, values)
    }

    pub fn normalized<T: bytemuck::Pod, const N: usize>(&mut self, component: u32, values: &[[T; N]]) -> usize {
        let accessor = self.accessor(component, values);
        self.json["accessors"][accessor]["normalized"] = json!(true);
        accessor
    }

    /// Sets what a JSON pointer names. Its parent must exist.
    pub fn set(&mut self, pointer: &str, value: Value) {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        match self.json.pointer_mut(parent).unwrap() {
            Value::Array(list) => list[key.parse::<usize>().unwrap()] = value,
            object => object[key] = value,
        }
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn attribute<const N: usize>(&mut self, name: &str, values: &[[f32; N]]) {
        self.primitive()["attributes"][name] = json!(self.floats(values));
    }

    /// Gives the primitive a material, and the file a texture 0 for it to use.
    pub fn material(&mut self, material: Value) {
        let view = self.view(&png([10, 20, 30, 255]));
        let image = self.push("images", json!({ "bufferView": view, "mimeType": "image/png" }));
        self.push("textures", json!({ "source": image }));
        self.primitive()["material"] = json!(self.push("materials", material));
    }

    /// A triangle with a red base colour map of one texel, and a green emissive map of four.
    pub fn red_and_green() -> Self {
        let mut gltf = Self::triangle();
        let base = json!({ "baseColorTexture": { "index": 0 } });
        gltf.primitive()["material"] = json!(0);
        gltf.push("materials", json!({ "pbrMetallicRoughness": base, "emissiveTexture": { "index": 1 } }));
        for (side, color) in [(1, [255, 0, 0, 255]), (2, [0, 255, 0, 255])] {
            let view = gltf.view(&encode(RgbaImage::from_pixel(side, side, Rgba(color)), ImageFormat::Png));
            let image = gltf.push("images", json!({ "bufferView": view, "mimeType": "image/png" }));
            gltf.push("textures", json!({ "source": image }));
        }
        gltf
    }

    /// A triangle whose base colour is the image at a URI.
    pub fn textured(uri: &str) -> Self {
        let mut gltf = Self::triangle();
        gltf.material(json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }));
        gltf.json["images"][0] = json!({ "uri": uri });
        gltf
    }

    /// Adds an animation of one channel.
    pub fn animate<const N: usize>(&mut self, target: Value, interpolation: &str, times: &[f32], keys: &[[f32; N]]) {
        let (input, output) = (self.floats::<1>(times.as_chunks().0), self.floats(keys));
        let sampler = json!({ "input": input, "output": output, "interpolation": interpolation });
        self.push("animations", json!({ "channels": [{ "sampler": 0, "target": target }], "samplers": [sampler] }));
    }

    /// Hangs the triangle's three corners on node 1, on both nodes equally, and on node 2.
    pub fn skin(&mut self) {
        let joints = [self.push("nodes", json!({})), self.push("nodes", json!({}))];
        self.json["nodes"][0]["skin"] = json!(self.push("skins", json!({ "joints": joints })));
        self.primitive()["attributes"]["JOINTS_0"] = json!(self.accessor(UNSIGNED_BYTE, &[[0_u8, 1, 0, 0]; 3]));
        self.attribute("WEIGHTS_0", &[[1.0, 0.0, 0.0, 0.0], [0.5, 0.5, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0]]);
    }

    /// Moves an accessor's data into a meshopt stream, leaving a fallback buffer that has no data.
    pub fn compress(&mut self, accessor: usize, encoded: &[u8], mut extension: Value) {
        let stream = self.view(encoded);
        for key in ["buffer", "byteOffset", "byteLength"] {
            extension[key] = self.json["bufferViews"][stream][key].clone();
        }
        let length = extension["count"].as_u64().unwrap() * extension["byteStride"].as_u64().unwrap();
        let fallback = self.push("buffers", json!({ "byteLength": length }));
        let extensions = json!({ "EXT_meshopt_compression": extension });
        let view =
            self.push("bufferViews", json!({ "buffer": fallback, "byteLength": length, "extensions": extensions }));
        self.json["accessors"][accessor]["bufferView"] = json!(view);
        self.json["extensionsRequired"] = json!(["EXT_meshopt_compression"]);
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |value: usize| (value as u32).to_le_bytes().to_vec();
        let header = [b"glTF".to_vec(), word(2), word(28 + text.len() + self.binary.len())].concat();
        let chunk = |kind: &[u8], data: &[u8]| [&word(data.len()), kind, data].concat();
        [header, chunk(b"JSON", &text), chunk(b"BIN\0", &self.binary)].concat()
    }

    /// The JSON, with the buffer at `uri`.
    pub fn text(&self, uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"][0]["uri"] = json!(uri);
        format!("{json:#}")
    }

    pub fn embedded(&self) -> String {
        self.text(&format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(&self.binary)))
    }

    #[track_caller]
    pub fn model(&self) -> Model {
        load(&self.glb()).unwrap()
    }

    /// The first object's mesh.
    #[track_caller]
    pub fn mesh(&self) -> Mesh {
        mesh_of(&self.model(), 0).clone()
    }
}

/// Loads the bytes as a file named `model.glb`.
pub fn load(bytes: &[u8]) -> Result<Model, Diagnostic> {
    load_with(ModelLoader::new(), bytes)
}

pub fn load_with(loader: ModelLoader, bytes: &[u8]) -> Result<Model, Diagnostic> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.glb");
    std::fs::write(&path, bytes).unwrap();
    loader.load(&path, &mut Vec::new())
}

pub fn mesh_of(model: &Model, object: usize) -> &Mesh {
    &model.scene().meshes[model.scene().objects[object].mesh]
}

/// Every corner that the model draws, in world space.
pub fn corners(model: &Model) -> Vec<[f32; 3]> {
    let of_object = |(index, object): (usize, &jess::scene::Object)| {
        let (mesh, transform) = (mesh_of(model, index), object.transform);
        mesh.indices.iter().map(move |&index| transform.transform_point3(mesh.positions[index as usize].into()).into())
    };
    model.scene().objects.iter().enumerate().flat_map(of_object).collect()
}

#[track_caller]
pub fn assert_near(actual: &[[f32; 3]], expected: &[[f32; 3]]) {
    let near = |(&a, &b): (&[f32; 3], &[f32; 3])| Vec3::from(a).abs_diff_eq(b.into(), 1e-4);
    assert!(actual.len() == expected.len() && actual.iter().zip(expected).all(near), "{actual:?} is not {expected:?}");
}

pub fn encode(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

pub fn png(color: [u8; 4]) -> Vec<u8> {
    encode(RgbaImage::from_pixel(2, 2, Rgba(color)), ImageFormat::Png)
}
