//! What a script may ask of the scene, so that a scene pays only for what it uses.

use std::ops::BitOr;

/// The names that `render.sceneUses` takes. Built files hold them, so none may be renamed.
pub(crate) const SCENE_FEATURES: &[&str] = &[
    "anisotropy",
    "blend",
    "clearcoat",
    "diffuseTransmission",
    "directionalLight",
    "dispersion",
    "ior",
    "iridescence",
    "lamps",
    "lights",
    "motion",
    "sheen",
    "specular",
    "transmission",
    "volume",
    // One for each map of an extension.
    "anisotropyTexture",
    "clearcoatTexture",
    "clearcoatNormalTexture",
    "clearcoatRoughnessTexture",
    "diffuseTransmissionTexture",
    "diffuseTransmissionColorTexture",
    "iridescenceTexture",
    "iridescenceThicknessTexture",
    "sheenColorTexture",
    "sheenRoughnessTexture",
    "specularTexture",
    "specularColorTexture",
    "thicknessTexture",
    "transmissionTexture",
];

/// A set of the [`SCENE_FEATURES`]. A plan that is made for one set draws any scene that uses no more than that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct SceneFeatures(u64);

#[cfg_attr(not(feature = "gpu"), allow(dead_code))]
impl SceneFeatures {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self((1 << SCENE_FEATURES.len()) - 1);

    /// The set of one feature. It is empty for a name that is not listed.
    pub fn named(name: &str) -> Self {
        Self(SCENE_FEATURES.iter().position(|known| *known == name).map_or(0, |position| 1 << position))
    }

    pub fn has(self, name: &str) -> bool {
        self.0 & Self::named(name).0 != 0
    }
}

impl BitOr for SceneFeatures {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl FromIterator<Self> for SceneFeatures {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().fold(Self::NONE, Self::bitor)
    }
}
