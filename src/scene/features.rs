//! The answers that a scene gives to `render.sceneUses`.

use super::{AlphaMode, LightKind, Material, Scene};
use crate::plan::SceneFeatures;

impl Scene {
    /// A host asks this in every frame in which the scene has changed, so a plain material has to be quick.
    pub(crate) fn features(&self) -> SceneFeatures {
        let has_directional = self.lights.iter().any(|light| light.kind == LightKind::Directional);
        self.materials.iter().map(Material::features).collect::<SceneFeatures>()
            | feature("lights", !self.lights.is_empty())
            | feature("directionalLight", has_directional)
            | feature("lamps", self.lights.len() > usize::from(has_directional))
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
