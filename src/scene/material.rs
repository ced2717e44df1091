//! A material's maps by their kind, and what glTF's extensions add to it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Material, Texture};
use crate::plan::{MaterialExtension, MaterialFactor, MaterialMap, SceneFeatures};

/// The factors and maps of a material's extensions.
///
/// A renderer compares every material with its own copy in each frame. Copies share these, so that takes one step.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Extras {
    factors: BTreeMap<MaterialFactor, [f32; 3]>,
    textures: BTreeMap<MaterialMap, Texture>,
    /// The extensions and maps that those add up to, which a host asks for in every frame.
    features: SceneFeatures,
}

impl Extras {
    fn count_features(&mut self) {
        let of_factors = self.factors.keys().map(|factor| factor.extension());
        let extensions = of_factors.chain(self.textures.keys().filter_map(|map| map.extension()));
        let maps = self.textures.keys().map(|map| SceneFeatures::named(&format!("{}Texture", map.name())));
        self.features = extensions.map(|extension| SceneFeatures::named(extension.name())).chain(maps).collect();
    }
}

/// `Arc` skips the comparison of contents at one address only if they are `Eq`. No factor is NaN.
impl Eq for Extras {}

impl Material {
    /// The one or three numbers of an extension's factor. They are glTF's default unless they were set.
    pub fn factor(&self, factor: MaterialFactor) -> &[f32] {
        let default = factor.default_value();
        let set = self.extras.as_ref().and_then(|extras| extras.factors.get(&factor));
        set.map_or(default, |numbers| &numbers[..default.len()])
    }

    /// Sets an extension's factor, which gives the material that extension.
    ///
    /// Each number is held to [the factor's range](MaterialFactor::range). One number fills a whole colour.
    ///
    /// ```
    /// use jess::scene::{Material, MaterialExtension, MaterialFactor};
    ///
    /// let mut glass = Material::new([1.0; 4], 0.0, 0.1);
    /// glass.set_factor(MaterialFactor::Transmission, &[1.0]);
    /// assert!(glass.has(MaterialExtension::Transmission));
    /// ```
    pub fn set_factor(&mut self, factor: MaterialFactor, numbers: &[f32]) {
        let [least, most] = factor.range();
        let zero_is_infinite = matches!(factor, MaterialFactor::Ior | MaterialFactor::AttenuationDistance);
        let default = factor.default_value()[0];
        let held = [0, 1, 2].map(|position| match numbers.get(position).or(numbers.last()) {
            Some(0.0) if zero_is_infinite => most,
            Some(number) if !number.is_nan() => number.clamp(least, most),
            _ => default,
        });
        let extras = Arc::make_mut(self.extras.get_or_insert_default());
        if extras.factors.insert(factor, held).is_none() {
            extras.count_features();
        }
    }

    /// Whether any factor or map of an extension has been set, even to its default.
    pub fn has(&self, extension: MaterialExtension) -> bool {
        self.extension_features().has(extension.name())
    }

    pub(super) fn extension_features(&self) -> SceneFeatures {
        self.extras.as_ref().map_or(SceneFeatures::NONE, |extras| extras.features)
    }

    /// Whether what lies behind it shows through, as with glass.
    pub fn is_transmissive(&self) -> bool {
        !self.unlit && self.factor(MaterialFactor::Transmission)[0] > 0.0
    }

    /// One of its maps, if it has that.
    pub fn texture(&self, map: MaterialMap) -> Option<&Texture> {
        match map {
            MaterialMap::BaseColor => self.base_color_texture.as_ref(),
            MaterialMap::MetallicRoughness => self.metallic_roughness_texture.as_ref(),
            MaterialMap::Normal => self.normal_texture.as_ref(),
            MaterialMap::Occlusion => self.occlusion_texture.as_ref(),
            MaterialMap::Emissive => self.emissive_texture.as_ref(),
            _ => self.extras.as_ref()?.textures.get(&map),
        }
    }

    /// The same, to change.
    pub fn texture_mut(&mut self, map: MaterialMap) -> Option<&mut Texture> {
        if map.extension().is_some() {
            return Arc::make_mut(self.extras.as_mut()?).textures.get_mut(&map);
        }
        self.core_field(map)?.as_mut()
    }

    /// Gives it a map, or takes one away.
    pub fn set_texture(&mut self, map: MaterialMap, texture: Option<Texture>) {
        if let Some(field) = self.core_field(map) {
            *field = texture;
        } else if texture.is_some() || self.texture(map).is_some() {
            let extras = Arc::make_mut(self.extras.get_or_insert_default());
            extras.textures.remove(&map);
            extras.textures.extend(texture.map(|texture| (map, texture)));
            extras.count_features();
        }
    }

    fn core_field(&mut self, map: MaterialMap) -> Option<&mut Option<Texture>> {
        match map {
            MaterialMap::BaseColor => Some(&mut self.base_color_texture),
            MaterialMap::MetallicRoughness => Some(&mut self.metallic_roughness_texture),
            MaterialMap::Normal => Some(&mut self.normal_texture),
            MaterialMap::Occlusion => Some(&mut self.occlusion_texture),
            MaterialMap::Emissive => Some(&mut self.emissive_texture),
            _ => None,
        }
    }

    /// The maps that it has of any extension, in their order.
    pub(crate) fn extension_textures(&self) -> impl Iterator<Item = (MaterialMap, &Texture)> {
        self.extras.iter().flat_map(|extras| &extras.textures).map(|(&map, texture)| (map, texture))
    }

    /// `==`, but with images compared by address, so that it never reads their pixels.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        let address = |texture: &Texture| Arc::as_ptr(&texture.image);
        let has_same_image = |map| self.texture(map).map(address) == other.texture(map).map(address);
        let shares_extras = self.extras.as_ref().map(Arc::as_ptr) == other.extras.as_ref().map(Arc::as_ptr);
        // `Arc` skips the comparison of contents at one address.
        MaterialMap::CORE.into_iter().all(has_same_image)
            && (shares_extras || self.extension_textures().all(|(map, _)| has_same_image(map)))
            && self == other
    }
}
