//! The materials that the shown meshes use.

use std::collections::{BTreeMap, BTreeSet};

use gltf::json::texture::Info;
use gltf::json::{self, Index};

use super::document::extension;
use super::faults::{Result, Within, invalid, known};
use super::file::File;
use super::geometry::NormalMapping;
use super::textures::{Images, Map, Reference, Wanted};
use crate::scene::{AlphaMode, ColorSpace, Material};

/// The largest half float. Factors are held to it, since most colour targets can hold no more.
const LARGEST_FACTOR: f32 = 65504.0;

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
    /// Base colour, metallic-roughness, normal, occlusion and emissive.
    maps: [Option<Map>; 5],
    needs_emissive_map: bool,
}

impl Materials {
    pub fn new(file: &File) -> Self {
        let first_images = file.document.images.first_alike(|image| Some((&image.uri, image.buffer_view)));
        Self { drafts: BTreeMap::new(), first_images }
    }

    /// Reads a material, unless that has been done, and says how its normal map lies if it has one.
    pub fn add(&mut self, file: &File, index: Index<json::Material>) -> Result<Option<NormalMapping>> {
        if !self.drafts.contains_key(&index) {
            let source = file.warnings.tolerate(file.document.materials.get(index), "the default material is used")?;
            let draft = source.map(|source| self.draft(file, index, source)).transpose()?;
            self.drafts.insert(index, draft.unwrap_or_default());
        }
        let [_, _, normal, ..] = &self.drafts[&index].maps;
        Ok(normal.as_ref().map(Map::normal_mapping))
    }

    pub fn wanted_images(&self) -> Vec<Wanted> {
        let maps = self.drafts.values().flat_map(|draft| draft.maps.iter().flatten());
        maps.map(|map| map.image).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// A material that was added, with its textures.
    pub fn finish(&self, index: Index<json::Material>, images: &Images) -> Material {
        let Draft { material, maps, needs_emissive_map } = &self.drafts[&index];
        let [base_color_texture, metallic_roughness_texture, normal_texture, occlusion_texture, emissive_texture] =
            maps.each_ref().map(|map| map.as_ref()?.texture(images));
        // An emissive map is mostly black, under a factor of 1. Without the map, the whole surface would glow.
        let has_lost_emissive_map = *needs_emissive_map && emissive_texture.is_none();
        Material {
            emissive: if has_lost_emissive_map { [0.0; 3] } else { material.emissive },
            base_color_texture,
            metallic_roughness_texture,
            normal_texture,
            occlusion_texture,
            emissive_texture,
            ..material.clone()
        }
    }

    fn draft(&self, file: &File, index: Index<json::Material>, source: &json::Material) -> Result<Draft> {
        let mut maps = <[Option<Map>; 5]>::default();
        for (slot, reference) in maps.iter_mut().zip(references(source)) {
            let Some(reference) = reference else { continue };
            let map = reference.and_then(|reference| Map::read(file, reference)).within("material", index);
            let Some(mut map) = file.warnings.tolerate(map, "drawn without that map")?.flatten() else { continue };
            if map.uv_set > 1 {
                let fault = invalid(format!("material {index} maps a texture by TEXCOORD_{}", map.uv_set));
                file.warnings.add(fault, "drawn with TEXCOORD_1 instead");
            }
            map.image.0 = self.first_images[map.image.0];
            *slot = Some(map);
        }
        let mode = known(&source.alpha_mode, "alphaMode").within("material", index);
        let alpha = match file.warnings.tolerate(mode, "drawn opaque")? {
            Some(json::material::AlphaMode::Opaque) | None => AlphaMode::Opaque,
            Some(json::material::AlphaMode::Mask) => AlphaMode::Mask(source.alpha_cutoff.unwrap_or_default().0),
            Some(json::material::AlphaMode::Blend) => AlphaMode::Blend,
        };
        let needs_emissive_map = source.emissive_texture.is_some();
        Ok(Draft { material: Material { alpha, ..factors(source) }, maps, needs_emissive_map })
    }
}

/// The references to a material's maps, in the order of [`Draft::maps`].
fn references(material: &json::Material) -> [Option<Result<Reference>>; 5] {
    // The `gltf` crate reads the transforms of three maps, and leaves those of the other two as JSON.
    let typed = |info: &Option<Info>, space| {
        let info = info.as_ref()?;
        let transform = info.extensions.as_ref().and_then(|all| all.texture_transform.clone());
        Some(Ok(Reference { texture: info.index, space, uv_set: info.tex_coord, transform }))
    };
    let untyped = |texture, uv_set, extensions| {
        let transform = extension("KHR_texture_transform", extensions)?;
        Ok(Reference { texture, space: ColorSpace::Linear, uv_set, transform })
    };
    let (normal, occlusion) = (material.normal_texture.as_ref(), material.occlusion_texture.as_ref());
    [
        typed(&material.pbr_metallic_roughness.base_color_texture, ColorSpace::Srgb),
        typed(&material.pbr_metallic_roughness.metallic_roughness_texture, ColorSpace::Linear),
        normal.map(|map| untyped(map.index, map.tex_coord, map.extensions.as_ref().map(|all| &all.others))),
        occlusion.map(|map| untyped(map.index, map.tex_coord, map.extensions.as_ref().map(|all| &all.others))),
        typed(&material.emissive_texture, ColorSpace::Srgb),
    ]
}

/// An opaque material with no textures.
fn factors(material: &json::Material) -> Material {
    let (pbr, extensions) = (&material.pbr_metallic_roughness, material.extensions.as_ref());
    let in_range = |value: f32| value.clamp(0.0, LARGEST_FACTOR);
    let strength = extensions.and_then(|all| all.emissive_strength.as_ref());
    let strength = strength.map_or(1.0, |strength| in_range(strength.emissive_strength.0));
    let normal_scale = material.normal_texture.as_ref().map_or(1.0, |map| map.scale);
    Material {
        base_color: pbr.base_color_factor.0.map(in_range),
        metallic: pbr.metallic_factor.0.clamp(0.0, 1.0),
        roughness: pbr.roughness_factor.0.clamp(0.0, 1.0),
        emissive: material.emissive_factor.0.map(|factor| in_range(in_range(factor) * strength)),
        normal_scale: normal_scale.clamp(-LARGEST_FACTOR, LARGEST_FACTOR),
        occlusion_strength: material.occlusion_texture.as_ref().map_or(1.0, |map| map.strength.0.clamp(0.0, 1.0)),
        double_sided: material.double_sided,
        unlit: extensions.is_some_and(|all| all.unlit.is_some()),
        ..Material::default()
    }
}
