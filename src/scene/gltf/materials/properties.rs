//! Where a material's factors and maps lie in its JSON. A path is a JSON pointer from the material, less its first `/`.

use crate::plan::{LARGEST_FACTOR, MaterialFactor, MaterialMap};
use crate::scene::{AlphaMode, Material};

/// A factor that a file or its animations can set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::scene) enum MaterialProperty {
    BaseColor,
    Metallic,
    Roughness,
    NormalScale,
    OcclusionStrength,
    AlphaCutoff,
    Extension(MaterialFactor),
}

impl MaterialProperty {
    pub fn at(path: &str) -> Option<Self> {
        Some(match path {
            "pbrMetallicRoughness/baseColorFactor" => Self::BaseColor,
            "pbrMetallicRoughness/metallicFactor" => Self::Metallic,
            "pbrMetallicRoughness/roughnessFactor" => Self::Roughness,
            "normalTexture/scale" => Self::NormalScale,
            "occlusionTexture/strength" => Self::OcclusionStrength,
            "alphaCutoff" => Self::AlphaCutoff,
            _ => {
                let (extension, rest) = path.strip_prefix("extensions/")?.split_once('/')?;
                let is_there = |factor: &&MaterialFactor| {
                    factor.extension().gltf_name() == extension && path_in_extension(**factor) == Some(rest)
                };
                Self::Extension(*MaterialFactor::ALL.iter().find(is_there)?)
            }
        })
    }

    /// How many numbers it has.
    pub fn width(self) -> usize {
        match self {
            Self::BaseColor => 4,
            Self::Extension(factor) => factor.default_value().len(),
            _ => 1,
        }
    }

    /// Sets it within its range. It gives a material no extension or alpha mask that it lacks.
    pub fn set(self, material: &mut Material, numbers: &[f32]) {
        if numbers.len() < self.width() {
            return;
        }
        let first = numbers[0];
        match self {
            Self::BaseColor => material.base_color = std::array::from_fn(|at| numbers[at].clamp(0.0, LARGEST_FACTOR)),
            Self::Metallic => material.metallic = first.clamp(0.0, 1.0),
            Self::Roughness => material.roughness = first.clamp(0.0, 1.0),
            Self::NormalScale => material.normal_scale = first.clamp(-LARGEST_FACTOR, LARGEST_FACTOR),
            Self::OcclusionStrength => material.occlusion_strength = first.clamp(0.0, 1.0),
            Self::AlphaCutoff => {
                if let AlphaMode::Mask(cutoff) = &mut material.alpha {
                    *cutoff = first;
                }
            }
            Self::Extension(factor) if !material.has(factor.extension()) => {}
            // glTF lets no animation make the index of refraction infinite, or change one that is.
            Self::Extension(ior @ MaterialFactor::Ior) => {
                if material.factor(ior)[0] < ior.range()[1] {
                    material.set_factor(ior, &[first.max(1.0)]);
                }
            }
            Self::Extension(factor) => material.set_factor(factor, numbers),
        }
    }
}

/// Where a factor lies within its extension, if a file can give it there.
pub(super) fn path_in_extension(factor: MaterialFactor) -> Option<&'static str> {
    match factor {
        MaterialFactor::Glossiness => None,
        MaterialFactor::ClearcoatNormalScale => Some("clearcoatNormalTexture/scale"),
        _ => Some(factor.name()),
    }
}

/// The map at a path such as `normalTexture`.
pub(in crate::scene) fn map_at(path: &str) -> Option<MaterialMap> {
    let (holder, key) = path.rsplit_once('/').unwrap_or(("", path));
    let map = *MaterialMap::ALL.iter().find(|map| key.strip_suffix("Texture") == Some(map.name()))?;
    let is_there = match (map, map.extension()) {
        (_, Some(extension)) => holder.strip_prefix("extensions/") == Some(extension.gltf_name()),
        (MaterialMap::BaseColor | MaterialMap::MetallicRoughness, None) => holder == "pbrMetallicRoughness",
        (_, None) => holder.is_empty(),
    };
    is_there.then_some(map)
}
