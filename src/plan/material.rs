//! The names by which a mesh pass reads the material of what it draws.

use std::sync::LazyLock;

use super::{MaterialFactor, MaterialMap};
use crate::shader::{Dimension, SampleKind, TextureType, Type};

static SLOTS: LazyLock<Vec<(MaterialSlot, String, Type)>> = LazyLock::new(|| MaterialSlot::all().collect());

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
    /// An extension's factor, which has its default where the material lacks the extension.
    Factor(MaterialFactor),
    /// The material's sRGB maps of extensions, as the layers of one array. A stage could not bind a texture for each.
    ExtensionColorMaps,
    /// The same of its linear maps.
    ExtensionDataMaps,
    /// For an extension's map: its layer in one of those arrays or -1, then 1 if it has mips, and its two wrap modes.
    Layer(MaterialMap),
    /// For an extension's map: its width and height, and then 1 if it is not filtered.
    Size(MaterialMap),
    /// For an extension's map: how many copies of it fill its layer, across and down.
    Copies(MaterialMap),
}

impl MaterialSlot {
    /// Every slot, with its name and type.
    pub fn all() -> impl Iterator<Item = (Self, String, Type)> {
        let array = Type::Texture(TextureType::new(Dimension::D2Array, SampleKind::Float));
        let fixed = [
            (Self::BaseColorFactor, "baseColorFactor", Type::VEC4F),
            (Self::MetallicFactor, "metallicFactor", Type::FLOAT),
            (Self::RoughnessFactor, "roughnessFactor", Type::FLOAT),
            (Self::EmissiveFactor, "emissiveFactor", Type::VEC3F),
            (Self::NormalScale, "normalScale", Type::FLOAT),
            (Self::OcclusionStrength, "occlusionStrength", Type::FLOAT),
            (Self::AlphaCutoff, "alphaCutoff", Type::FLOAT),
            (Self::Blended, "blended", Type::FLOAT),
            (Self::Unlit, "unlit", Type::FLOAT),
            (Self::ExtensionColorMaps, "extensionColorMaps", array),
            (Self::ExtensionDataMaps, "extensionDataMaps", array),
        ];
        let of_factor = |&factor: &MaterialFactor| {
            let ty = if factor.default_value().len() == 3 { Type::VEC3F } else { Type::FLOAT };
            (Self::Factor(factor), factor.name(), ty)
        };
        let of_map = |&map: &MaterialMap| {
            let common = [
                (Self::Texture(map), "Texture", Type::TEXTURE_2D),
                (Self::Transform(map), "Transform", Type::MAT3F),
                (Self::UvSet(map), "UvSet", Type::FLOAT),
            ];
            let layered = [
                (Self::Layer(map), "Layer", Type::VEC4F),
                (Self::Size(map), "Size", Type::VEC3F),
                (Self::Copies(map), "Copies", Type::VEC2F),
            ];
            let slots = common.into_iter().chain(layered.into_iter().filter(move |_| map.extension().is_some()));
            slots.map(move |(slot, suffix, ty)| (slot, [map.name(), suffix].concat(), ty))
        };
        let named = fixed.into_iter().chain(MaterialFactor::ALL.iter().map(of_factor));
        named.map(|(slot, name, ty)| (slot, name.to_owned(), ty)).chain(MaterialMap::ALL.iter().flat_map(of_map))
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
