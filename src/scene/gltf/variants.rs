//! The other materials that `KHR_materials_variants` gives a primitive.

use std::collections::BTreeMap;

use gltf::json::{Index, Material};
use serde::Deserialize;

use super::document::{Document, Primitive, extension};
use super::faults::Result;
use super::nodes::{distinct, name_or_index};

pub(super) const EXTENSION: &str = "KHR_materials_variants";

#[derive(Deserialize)]
pub(super) struct Variant {
    name: Option<String>,
}

#[derive(Deserialize)]
struct Mappings {
    #[serde(default)]
    mappings: Vec<Mapping>,
}

#[derive(Deserialize)]
struct Mapping {
    material: Index<Material>,
    variants: Vec<Index<Variant>>,
}

pub(super) fn names(document: &Document) -> Vec<String> {
    let name = |position| {
        let variant = document.variants.at(position).ok();
        name_or_index(variant.and_then(|variant| variant.name.as_ref()), position)
    };
    let mut names: Vec<_> = (0..document.variants.len()).map(name).collect();
    distinct(names.iter_mut());
    names
}

/// The material of each variant that the primitive lists. If it lists one twice, the first counts.
pub(super) fn materials(document: &Document, primitive: &Primitive) -> Result<BTreeMap<usize, Index<Material>>> {
    let mappings: Option<Mappings> = extension(EXTENSION, primitive.extensions.as_ref())?;
    let mut materials = BTreeMap::new();
    for Mapping { material, variants } in mappings.into_iter().flat_map(|all| all.mappings) {
        for variant in variants {
            document.variants.get(variant)?;
            materials.entry(variant.value()).or_insert(material);
        }
    }
    Ok(materials)
}
