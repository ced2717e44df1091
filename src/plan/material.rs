//! The names by which a mesh pass reads the material of what it draws.

use std::sync::LazyLock;

use crate::shader::Type;

static SLOTS: LazyLock<Vec<(MaterialSlot, String, Type)>> = LazyLock::new(|| MaterialSlot::all().collect());

/// One of a material's textures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum MaterialMap {
    BaseColor,
    MetallicRoughness,
    Normal,
    Occlusion,
    Emissive,
}

/// A value or texture that each draw fills from its material. The factors mean what glTF's do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum MaterialSlot {
    BaseColorFactor,
    MetallicFactor,
    RoughnessFactor,
    /// With the emissive strength multiplied in.
    EmissiveFactor,
    /// Zero where the material has no normal map.
    NormalScale,
    OcclusionStrength,
    /// Zero unless the material is masked.
    AlphaCutoff,
    /// 1 where alpha blends, and 0 where the surface is opaque or masked.
    Blended,
    /// 1 where the material takes no light, and otherwise 0.
    Unlit,
    /// White where the material has none, or a flat normal.
    Texture(MaterialMap),
    /// Takes `(uv, 1)` to the coordinates that the texture is sampled at.
    Transform(MaterialMap),
    /// 0 for `uv` and 1 for `uv1`.
    UvSet(MaterialMap),
}

impl MaterialSlot {
    /// Every slot, with its name and type.
    pub fn all() -> impl Iterator<Item = (Self, String, Type)> {
        let factors = [
            (Self::BaseColorFactor, "baseColorFactor", Type::VEC4F),
            (Self::MetallicFactor, "metallicFactor", Type::FLOAT),
            (Self::RoughnessFactor, "roughnessFactor", Type::FLOAT),
            (Self::EmissiveFactor, "emissiveFactor", Type::VEC3F),
            (Self::NormalScale, "normalScale", Type::FLOAT),
            (Self::OcclusionStrength, "occlusionStrength", Type::FLOAT),
            (Self::AlphaCutoff, "alphaCutoff", Type::FLOAT),
            (Self::Blended, "blended", Type::FLOAT),
            (Self::Unlit, "unlit", Type::FLOAT),
        ];
        let maps = [
            (MaterialMap::BaseColor, "baseColor"),
            (MaterialMap::MetallicRoughness, "metallicRoughness"),
            (MaterialMap::Normal, "normal"),
            (MaterialMap::Occlusion, "occlusion"),
            (MaterialMap::Emissive, "emissive"),
        ];
        let of_map = |(map, name): (MaterialMap, &str)| {
            [
                (Self::Texture(map), format!("{name}Texture"), Type::TEXTURE_2D),
                (Self::Transform(map), format!("{name}Transform"), Type::MAT3F),
                (Self::UvSet(map), format!("{name}UvSet"), Type::FLOAT),
            ]
        };
        factors.into_iter().map(|(slot, name, ty)| (slot, name.to_owned(), ty)).chain(maps.into_iter().flat_map(of_map))
    }

    /// Its name and type.
    pub(crate) fn signature(self) -> (String, Type) {
        SLOTS
            .iter()
            .find(|slot| slot.0 == self)
            .map_or((String::new(), Type::Void), |(_, name, ty)| (name.clone(), *ty))
    }

    /// Finds a slot, and its type, by name.
    pub fn from_name(name: &str) -> Option<(Self, Type)> {
        SLOTS.iter().find(|slot| slot.1 == name).map(|&(slot, _, ty)| (slot, ty))
    }
}
