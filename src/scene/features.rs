//! The answers that a scene gives to `render.sceneUses`.

use super::{AlphaMode, Material, Scene};
use crate::plan::SceneFeatures;

impl Scene {
    /// A host asks this in every frame in which the scene has changed, so a plain material has to be quick.
    pub(crate) fn features(&self) -> SceneFeatures {
        self.materials.iter().map(Material::features).collect::<SceneFeatures>()
            | feature("lights", !self.lights.is_empty())
            | feature("motion", !self.is_still)
    }
}

impl Material {
    fn features(&self) -> SceneFeatures {
        feature("blend", self.alpha == AlphaMode::Blend) | self.extension_features()
    }
}

fn feature(name: &str, is_used: bool) -> SceneFeatures {
    if is_used { SceneFeatures::named(name) } else { SceneFeatures::NONE }
}
