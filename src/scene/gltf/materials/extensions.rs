//! The factors and maps of a material's extensions, which the `gltf` crate leaves as JSON.

use gltf::json::texture::Info;
use gltf::json::{self, Index};
use serde::Deserialize;
use serde_json::Value;

use super::properties::{MaterialProperty, path_in_extension};
use crate::plan::{MaterialExtension, MaterialFactor, MaterialMap};
use crate::scene::Material;
use crate::scene::gltf::faults::{Result, Warnings, inside, invalid};

pub(in crate::scene::gltf) const SPECULAR_GLOSSINESS: &str = "KHR_materials_pbrSpecularGlossiness";

/// The maps that a material's extensions give it. `None` takes one of the core maps away.
pub(super) type Infos = Vec<(MaterialMap, Option<Info>)>;

/// Sets the factors of each extension that a material has, and gives their maps.
pub(super) fn read(
    warnings: &Warnings,
    index: Index<json::Material>,
    source: &json::Material,
    material: &mut Material,
) -> Infos {
    // An unlit material has no use for any of them.
    let Some(all) = source.extensions.as_ref().filter(|_| !material.unlit) else { return Infos::new() };
    let open = |name: &'static str| Some(Extension { warnings, index, name, json: all.others.get(name)? });
    // glTF allows none of the others beside this one.
    if let Some(extension) = open(SPECULAR_GLOSSINESS).filter(Extension::is_sound) {
        return extension.read_specular_glossiness(material);
    }
    let present = MaterialExtension::ALL.iter().filter_map(|&which| Some((which, open(which.gltf_name())?)));
    present.filter(|(_, extension)| extension.is_sound()).flat_map(|(which, it)| it.read(which, material)).collect()
}

/// One extension of one material. A damaged field of it is left out, with a warning.
struct Extension<'a> {
    warnings: &'a Warnings,
    index: Index<json::Material>,
    name: &'static str,
    json: &'a Value,
}

impl Extension<'_> {
    fn is_sound(&self) -> bool {
        let checked = self.json.as_object().ok_or_else(|| invalid("it is not an object"));
        self.tolerate(checked).is_some()
    }

    fn read(&self, which: MaterialExtension, material: &mut Material) -> Infos {
        for &factor in MaterialFactor::ALL.iter().filter(|factor| factor.extension() == which) {
            if let Some(path) = path_in_extension(factor) {
                material.set_factor(factor, &self.numbers(path, factor.default_value()));
            }
        }
        let maps = MaterialMap::ALL.iter().filter(|map| map.extension() == Some(which));
        maps.map(|&map| (map, self.info(&format!("{}Texture", map.name())))).collect()
    }

    /// A dielectric of infinite index reflects exactly its specular colour head on. The diffuse colour needs no change:
    /// shading dims it by the largest channel of that reflection, as this extension asks.
    fn read_specular_glossiness(&self, material: &mut Material) -> Infos {
        let specular: Vec<_> = self.numbers("specularFactor", &[1.0; 3]).iter().map(|it| it.min(1.0)).collect();
        let glossiness = self.numbers("glossinessFactor", &[1.0])[0].clamp(0.0, 1.0);
        let map = self.info("specularGlossinessTexture");
        MaterialProperty::BaseColor.set(material, &self.numbers("diffuseFactor", &[1.0; 4]));
        material.set_factor(MaterialFactor::Ior, &[0.0]);
        material.set_factor(MaterialFactor::SpecularColor, &specular);
        material.set_factor(MaterialFactor::Glossiness, &[glossiness]);
        (material.metallic, material.roughness) = (0.0, 1.0);
        vec![
            (MaterialMap::BaseColor, self.info("diffuseTexture")),
            (MaterialMap::MetallicRoughness, None),
            (MaterialMap::SpecularColor, map),
        ]
    }

    /// The number or list at a path, which must be as long as its default.
    fn numbers(&self, path: &str, default: &[f32]) -> Vec<f32> {
        let Some(value) = self.json.pointer(&format!("/{path}")) else { return default.to_vec() };
        let (numbers, expected) = match default.len() {
            1 => (f32::deserialize(value).map(|number| vec![number]), "a number".to_owned()),
            width => (Vec::deserialize(value), format!("a list of {width} numbers")),
        };
        let numbers = numbers.ok().filter(|numbers| numbers.len() == default.len());
        let checked = numbers.ok_or_else(|| invalid(format!("{path} is not {expected}")));
        self.tolerate(checked).unwrap_or_else(|| default.to_vec())
    }

    fn info(&self, key: &str) -> Option<Info> {
        self.tolerate(Info::deserialize(self.json.get(key)?).map_err(|error| invalid(format!("{key}: {error}"))))
    }

    fn tolerate<T>(&self, part: Result<T>) -> Option<T> {
        let place = |fault| inside(format_args!("material {}: {}", self.index, self.name), fault);
        part.map_err(|fault| self.warnings.add(place(fault), "it is ignored")).ok()
    }
}
