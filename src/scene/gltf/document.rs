//! Gives the JSON its types, one part at a time.
//!
//! A part that does not fit its type is kept as an error, which matters only to whatever uses the part.

use std::collections::BTreeMap;

use gltf::json::mesh::Mode;
use gltf::json::validation::Checked;
use gltf::json::{self, Accessor, Index};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use serde_path_to_error::{Path, Segment};

use super::faults::{Result, Warnings, invalid};
use super::{lights, variants};

/// A part is parsed again each time that a field is dropped, so it is given up after this many.
const MAX_DROPPED_FIELDS: usize = 16;

pub(super) struct Document {
    pub accessors: List<Accessor>,
    pub animations: List<Animation>,
    pub buffers: List<json::Buffer>,
    pub views: List<json::buffer::View>,
    pub cameras: List<json::Camera>,
    pub images: List<json::Image>,
    pub lights: List<lights::Source>,
    pub materials: List<json::Material>,
    pub meshes: List<Mesh>,
    pub nodes: Vec<json::Node>,
    /// For each node, as [`super::nodes::exact_matrix`] gives it.
    pub exact_matrices: Vec<Option<glam::DMat4>>,
    pub samplers: List<json::texture::Sampler>,
    pub scenes: List<Scene>,
    pub skins: List<json::Skin>,
    pub textures: List<json::Texture>,
    pub variants: List<variants::Variant>,
    /// The scene to show, if the file names one.
    pub scene: Option<Result<Index<Scene>>>,
}

/// The `gltf` crate's channel must have a node, and one that an extension aims has none.
#[derive(Deserialize)]
pub(super) struct Animation {
    pub name: Option<String>,
    pub channels: Vec<Channel>,
    pub samplers: Vec<json::animation::Sampler>,
}

#[derive(Deserialize)]
pub(super) struct Channel {
    pub sampler: usize,
    #[serde(default)]
    pub target: ChannelTarget,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ChannelTarget {
    pub node: Option<Index<json::Node>>,
    pub path: String,
    pub extensions: Option<Map<String, Value>>,
}

/// The `gltf` crate's mesh drops every morph target but those of positions, normals and tangents.
#[derive(Deserialize)]
pub(super) struct Mesh {
    pub primitives: Vec<Primitive>,
    pub weights: Option<Vec<f32>>,
}

/// Accessors by the names of their attributes, such as `POSITION`.
pub(super) type Attributes = BTreeMap<String, Index<Accessor>>;

#[derive(Deserialize)]
pub(super) struct Primitive {
    pub attributes: Attributes,
    pub indices: Option<Index<Accessor>>,
    pub material: Option<Index<json::Material>>,
    #[serde(default)]
    pub mode: Checked<Mode>,
    #[serde(default)]
    pub targets: Vec<Attributes>,
    pub extensions: Option<Map<String, Value>>,
}

/// The `gltf` crate's scene must have nodes, and glTF's need not.
#[derive(Deserialize)]
pub(super) struct Scene {
    #[serde(default)]
    pub nodes: Vec<Index<json::Node>>,
}

impl Document {
    pub fn read(mut json: Value, warnings: &Warnings) -> Result<Self> {
        normalize(&mut json);
        let scene = json
            .get("scene")
            .map(|scene| Index::deserialize(scene).map_err(|error| invalid(format!("scene: {error}"))));
        let mut extension = |name| {
            let json = json.pointer_mut(&format!("/extensions/{name}")).map(Value::take).unwrap_or_default();
            Reader { json, warnings }
        };
        let lights = extension(lights::EXTENSION).list("lights", "light", |key| key != "type");
        let lights = warnings.tolerate(lights, "the lights are left out")?;
        let variants = extension(variants::EXTENSION).list("variants", "variant", |_| true);
        let variants = warnings.tolerate(variants, "the variants are left out")?;
        let nodes = json.get("nodes").and_then(Value::as_array).into_iter().flatten();
        let exact_matrices = nodes.map(super::nodes::exact_matrix).collect();
        let mut reader = Reader { json, warnings };
        let in_a_mesh = |field: &str| !["primitives", "attributes", "POSITION", "indices", "mode"].contains(&field);
        Ok(Self {
            accessors: reader.list("accessors", "accessor", |_| false)?,
            animations: reader.list("animations", "animation", |_| false)?,
            buffers: reader.list("buffers", "buffer", |_| false)?,
            views: reader.list("bufferViews", "buffer view", |field| field == "target")?,
            cameras: reader.list("cameras", "camera", |field| field == "aspectRatio")?,
            images: reader.list("images", "image", |field| field == "mimeType")?,
            lights: lights.unwrap_or(List { kind: "light", parts: Vec::new() }),
            materials: reader.list("materials", "material", |_| true)?,
            meshes: reader.list("meshes", "mesh", in_a_mesh)?,
            nodes: reader.list("nodes", "node", |_| true)?.parts.into_iter().collect::<Result<_>>()?,
            exact_matrices,
            samplers: reader.list("samplers", "sampler", |_| true)?,
            scenes: reader.list("scenes", "scene", |_| false)?,
            skins: reader.list("skins", "skin", |field| field == "skeleton")?,
            textures: reader.list("textures", "texture", |_| true)?,
            variants: variants.unwrap_or(List { kind: "variant", parts: Vec::new() }),
            scene,
        })
    }

    /// Checks an index into `nodes`.
    pub fn node_position(&self, index: Index<json::Node>) -> Result<usize> {
        let (position, count) = (index.value(), self.nodes.len());
        if position < count { Ok(position) } else { Err(missing("node", position, count)) }
    }
}

/// One of the file's lists.
pub(super) struct List<T> {
    /// What messages call one of its parts.
    kind: &'static str,
    parts: Vec<Result<T>>,
}

impl<T> List<T> {
    /// Follows one of the file's indices.
    pub fn get(&self, index: Index<T>) -> Result<&T> {
        self.at(index.value())
    }

    pub fn at(&self, position: usize) -> Result<&T> {
        let part = self.parts.get(position).ok_or_else(|| missing(self.kind, position, self.len()))?;
        part.as_ref().map_err(Clone::clone)
    }

    pub fn len(&self) -> usize {
        self.parts.len()
    }

    /// For each part, the position of the first one that has the same key. A part with no key is like no other.
    pub fn first_alike<'a, Key: Ord>(&'a self, key: impl Fn(&'a T) -> Option<Key>) -> Vec<usize> {
        let mut firsts = BTreeMap::new();
        let first = |(position, part): (usize, &'a Result<T>)| match part.as_ref().ok().and_then(&key) {
            Some(key) => *firsts.entry(key).or_insert(position),
            None => position,
        };
        self.parts.iter().enumerate().map(first).collect()
    }
}

/// Reads one extension out of those of a part.
pub(super) fn extension<T: DeserializeOwned>(name: &str, all: Option<&Map<String, Value>>) -> Result<Option<T>> {
    let value = all.and_then(|all| all.get(name));
    value.map(T::deserialize).transpose().map_err(|error| invalid(format!("{name}: {error}")))
}

fn missing(kind: &str, position: usize, count: usize) -> crate::source::Diagnostic {
    invalid(format!("{kind} {position} does not exist: the file has {count}"))
}

struct Reader<'a> {
    json: Value,
    warnings: &'a Warnings,
}

impl Reader<'_> {
    /// Takes the list at `key` out of the JSON. `can_drop` says which fields, besides the name, a part can do without.
    fn list<T: DeserializeOwned>(
        &mut self,
        key: &str,
        kind: &'static str,
        can_drop: fn(&str) -> bool,
    ) -> Result<List<T>> {
        let values = match self.json.get_mut(key).map(Value::take) {
            Some(Value::Array(values)) => values,
            Some(_) => return Err(invalid(format!("{key} is not a list"))),
            None => Vec::new(),
        };
        let parts = values.into_iter().enumerate().map(|(position, value)| self.part(key, position, value, can_drop));
        Ok(List { kind, parts: parts.collect() })
    }

    /// Parses a part, dropping each field that does not fit its type, so that the field takes its default.
    fn part<T: DeserializeOwned>(
        &self,
        key: &str,
        position: usize,
        mut value: Value,
        can_drop: fn(&str) -> bool,
    ) -> Result<T> {
        let mut faults = Vec::new();
        loop {
            let error = match serde_path_to_error::deserialize(&value) {
                Ok(part) => {
                    faults.into_iter().for_each(|fault| self.warnings.add(fault, "it is ignored"));
                    return Ok(part);
                }
                Err(error) => error,
            };
            let separator = if error.path().iter().next().is_some() { "." } else { ": " };
            let fault = invalid(format!("{key}[{position}]{separator}{error}"));
            if faults.len() == MAX_DROPPED_FIELDS || drop_field(&mut value, error.path(), can_drop).is_none() {
                return Err(fault);
            }
            faults.push(fault);
        }
    }
}

/// Removes the innermost field on a path, if it can be done without.
fn drop_field(mut value: &mut Value, path: &Path, can_drop: fn(&str) -> bool) -> Option<Value> {
    let segments: Vec<_> = path.iter().collect();
    let (depth, field) = segments.iter().enumerate().rev().find_map(|(depth, segment)| match segment {
        Segment::Map { key } => Some((depth, key)),
        _ => None,
    })?;
    if field != "name" && !can_drop(field) {
        return None;
    }
    for segment in &segments[..depth] {
        value = match segment {
            Segment::Map { key } => value.get_mut(key)?,
            Segment::Seq { index } => value.get_mut(index)?,
            _ => return None,
        };
    }
    value.as_object_mut()?.remove(field)
}

/// Makes integers of whole numbers, since glTF lets an integer be written `5126.0` or `1e3`. Also removes the fields
/// that are `null`, which some exporters write for a field that they do not use.
fn normalize(value: &mut Value) {
    const LARGEST_EXACT: f64 = (1_u64 << 53) as f64;
    match value {
        Value::Number(number) if number.is_f64() => {
            let is_whole = |number: &f64| number.fract() == 0.0 && (0.0..LARGEST_EXACT).contains(number);
            if let Some(whole) = number.as_f64().filter(is_whole) {
                *value = Value::from(whole as u64);
            }
        }
        Value::Array(list) => list.iter_mut().for_each(normalize),
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(normalize);
        }
        _ => {}
    }
}
