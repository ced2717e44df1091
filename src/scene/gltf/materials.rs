//! The materials that the shown meshes use.

mod extensions;
mod properties;

use std::collections::{BTreeMap, BTreeSet};

use glam::Mat2;
use gltf::json::texture::Info;
use gltf::json::{self, Index};

use self::extensions::SPECULAR_GLOSSINESS;
pub(in crate::scene) use self::properties::{MaterialProperty, map_at};
use super::document::extension;
use super::faults::{Result, Within, invalid, known};
use super::file::File;
use super::geometry::NormalMapping;
use super::textures::{Images, Map, Reference, Wanted};
use crate::plan::{LARGEST_FACTOR, MaterialExtension, MaterialFactor, MaterialMap};
use crate::scene::{AlphaMode, ColorSpace, Material};

/// Whether this is the name of an extension whose factors and maps are read.
pub(super) fn is_material_extension(name: &str) -> bool {
    name == SPECULAR_GLOSSINESS || MaterialExtension::ALL.iter().any(|extension| extension.gltf_name() == name)
}

/// Materials whose images have yet to be decoded.
pub(super) struct Materials {
    drafts: BTreeMap<Index<json::Material>, Draft>,
    /// For each image, the first one that has the same URI or view. Only that one is decoded.
    first_images: Vec<usize>,
}

#[derive(Default)]
struct Draft {
    /// It has no textures yet.
    material: Material,
    maps: BTreeMap<MaterialMap, Map>,
    needs_emissive_map: bool,
}

impl Materials {
    pub fn new(file: &File) -> Self {
        let first_images = file.document.images.first_alike(|image| Some((&image.uri, image.buffer_view)));
        Self { drafts: BTreeMap::new(), first_images }
    }

    /// Reads a material, unless that has been done, and says which coordinates its tangents follow if it needs any.
    pub fn add(&mut self, file: &File, index: Index<json::Material>) -> Result<Option<NormalMapping>> {
        if !self.drafts.contains_key(&index) {
            let source = file.warnings.tolerate(file.document.materials.get(index), "the default material is used")?;
            let draft = source.map(|source| self.draft(file, index, source)).transpose()?;
            self.drafts.insert(index, draft.unwrap_or_default());
        }
        let Draft { material, maps, .. } = &self.drafts[&index];
        let in_tangent_space = [MaterialMap::Normal, MaterialMap::ClearcoatNormal, MaterialMap::Anisotropy];
        let mapped = in_tangent_space.iter().find_map(|map| maps.get(map)).map(Map::normal_mapping);
        let along_u = NormalMapping { uv_set: 0, turn: Mat2::IDENTITY };
        Ok(mapped.or(material.has(MaterialExtension::Anisotropy).then_some(along_u)))
    }

    pub fn wanted_images(&self) -> Vec<Wanted> {
        let maps = self.drafts.values().flat_map(|draft| draft.maps.values());
        maps.map(|map| map.image).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// A material that was added, with its textures.
    pub fn finish(&self, index: Index<json::Material>, images: &Images) -> Material {
        let Draft { material, maps, needs_emissive_map } = &self.drafts[&index];
        let mut material = material.clone();
        maps.iter().for_each(|(&kind, map)| material.set_texture(kind, map.texture(images)));
        // An emissive map is mostly black, under a factor of 1. Without the map, the whole surface would glow.
        if *needs_emissive_map && material.emissive_texture.is_none() {
            material.emissive = [0.0; 3];
        }
        // With no map to scale it, glossiness goes into the roughness, where every technique finds it.
        let glossiness = material.factor(MaterialFactor::Glossiness)[0];
        if glossiness > 0.0 && material.texture(MaterialMap::SpecularColor).is_none() {
            material.roughness -= glossiness;
            material.set_factor(MaterialFactor::Glossiness, &[0.0]);
        }
        material
    }

    fn draft(&self, file: &File, index: Index<json::Material>, source: &json::Material) -> Result<Draft> {
        let mut material = factors(source);
        let mut references = BTreeMap::from(references(source));
        let infos = extensions::read(file.warnings, index, source, &mut material);
        references.extend(infos.iter().map(|(kind, info)| typed(*kind, info)));
        let mut maps = BTreeMap::new();
        for (kind, reference) in references {
            let Some(reference) = reference else { continue };
            let map = reference.and_then(|reference| Map::read(file, reference)).within("material", index);
            let Some(mut map) = file.warnings.tolerate(map, "drawn without that map")?.flatten() else { continue };
            if map.uv_set > 1 {
                let fault = invalid(format!("material {index} maps a texture by TEXCOORD_{}", map.uv_set));
                file.warnings.add(fault, "drawn with TEXCOORD_1 instead");
            }
            map.image.0 = self.first_images[map.image.0];
            maps.insert(kind, map);
        }
        let mode = known(&source.alpha_mode, "alphaMode").within("material", index);
        let alpha = match file.warnings.tolerate(mode, "drawn opaque")? {
            Some(json::material::AlphaMode::Opaque) | None => AlphaMode::Opaque,
            Some(json::material::AlphaMode::Mask) => AlphaMode::Mask(source.alpha_cutoff.unwrap_or_default().0),
            Some(json::material::AlphaMode::Blend) => AlphaMode::Blend,
        };
        let needs_emissive_map = source.emissive_texture.is_some();
        Ok(Draft { material: Material { alpha, ..material }, maps, needs_emissive_map })
    }
}

/// A map, and the reference to it if the material has one.
type Referred = (MaterialMap, Option<Result<Reference>>);

/// The references to a material's core maps.
fn references(material: &json::Material) -> [Referred; 5] {
    // The `gltf` crate reads the transforms of three maps, and leaves those of the other two as JSON.
    let untyped = |texture, uv_set, extensions| {
        let transform = extension("KHR_texture_transform", extensions)?;
        Ok(Reference { texture, space: ColorSpace::Linear, uv_set, transform })
    };
    let (normal, occlusion) = (material.normal_texture.as_ref(), material.occlusion_texture.as_ref());
    let normal = normal.map(|map| untyped(map.index, map.tex_coord, map.extensions.as_ref().map(|all| &all.others)));
    let occlusion =
        occlusion.map(|map| untyped(map.index, map.tex_coord, map.extensions.as_ref().map(|all| &all.others)));
    [
        typed(MaterialMap::BaseColor, &material.pbr_metallic_roughness.base_color_texture),
        typed(MaterialMap::MetallicRoughness, &material.pbr_metallic_roughness.metallic_roughness_texture),
        (MaterialMap::Normal, normal),
        (MaterialMap::Occlusion, occlusion),
        typed(MaterialMap::Emissive, &material.emissive_texture),
    ]
}

fn typed(map: MaterialMap, info: &Option<Info>) -> Referred {
    let space = if map.is_srgb() { ColorSpace::Srgb } else { ColorSpace::Linear };
    let reference = |info: &Info| {
        let transform = info.extensions.as_ref().and_then(|all| all.texture_transform.clone());
        Ok(Reference { texture: info.index, space, uv_set: info.tex_coord, transform })
    };
    (map, info.as_ref().map(reference))
}

/// An opaque material with the core factors, and no textures.
fn factors(source: &json::Material) -> Material {
    let (pbr, extensions) = (&source.pbr_metallic_roughness, source.extensions.as_ref());
    let in_range = |value: f32| value.clamp(0.0, LARGEST_FACTOR);
    let strength = extensions.and_then(|all| all.emissive_strength.as_ref());
    let strength = strength.map_or(1.0, |strength| in_range(strength.emissive_strength.0));
    let mut material = Material {
        emissive: source.emissive_factor.0.map(|factor| in_range(in_range(factor) * strength)),
        double_sided: source.double_sided,
        unlit: extensions.is_some_and(|all| all.unlit.is_some()),
        ..Material::default()
    };
    MaterialProperty::BaseColor.set(&mut material, &pbr.base_color_factor.0);
    let numbers = [
        (MaterialProperty::Metallic, pbr.metallic_factor.0),
        (MaterialProperty::Roughness, pbr.roughness_factor.0),
        (MaterialProperty::NormalScale, source.normal_texture.as_ref().map_or(1.0, |map| map.scale)),
        (MaterialProperty::OcclusionStrength, source.occlusion_texture.as_ref().map_or(1.0, |map| map.strength.0)),
    ];
    numbers.into_iter().for_each(|(property, number)| property.set(&mut material, &[number]));
    material
}
