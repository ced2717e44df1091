//! Materials, their textures, and the images that those need.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{Mat3, Vec2};
use gltf::json::extensions::texture::TextureTransform;
use gltf::json::texture::{Info, MagFilter, MinFilter, Sampler, WrappingMode};
use gltf::json::{self, Index, Root};
use serde_json::{Map, Value};

use super::file::File;
use super::{Result, Within, extension, get, known};
use crate::scene::decode::Decoding;
use crate::scene::{AlphaMode, ColorSpace, Image, Material, Texture};
use crate::shader::{Filter, Wrap};
use crate::source::{Code, Diagnostic};

/// An image as it is decoded. A file may use one image both as colour and as data.
pub(super) type Wanted = (Index<json::Image>, ColorSpace);
pub(super) type Images = BTreeMap<Wanted, Arc<Image>>;

/// A material's use of a texture.
struct Reference {
    texture: Index<json::Texture>,
    space: ColorSpace,
    uv_set: u32,
    transform: Mat3,
}

impl Reference {
    fn new(texture: Index<json::Texture>, space: ColorSpace, uv_set: u32, placed: Option<TextureTransform>) -> Self {
        let TextureTransform { offset, rotation, scale, tex_coord, .. } = placed.unwrap_or_default();
        // v runs down the image, so glTF's counter-clockwise turn is a negative one.
        let transform = Mat3::from_scale_angle_translation(Vec2::from(scale.0), -rotation.0, Vec2::from(offset.0));
        Self { texture, space, uv_set: tex_coord.unwrap_or(uv_set), transform }
    }

    /// A texture may leave its image to an extension.
    fn wanted(&self, root: &Root) -> Result<Option<Wanted>> {
        let source = get(&root.textures, self.texture, "texture")?.source;
        Ok((source.value() != u32::MAX as usize).then_some((source, self.space)))
    }

    fn texture(&self, root: &Root, images: &Images) -> Result<Option<Texture>> {
        let Some(image) = self.wanted(root)?.and_then(|wanted| images.get(&wanted)) else { return Ok(None) };
        let mut texture =
            Texture { uv_set: self.uv_set.min(1), transform: self.transform, ..Texture::new(image.clone()) };
        if let Some(index) = root.textures[self.texture.value()].sampler {
            sample_as(&mut texture, get(&root.samplers, index, "sampler")?).within("sampler", index)?;
        }
        Ok(Some(texture))
    }
}

/// Base colour, metallic-roughness, normal, occlusion and emissive.
fn references(material: &json::Material) -> Result<[Option<Reference>; 5]> {
    const TRANSFORM: &str = "KHR_texture_transform";
    let plain = |info: &Option<Info>, space| {
        let info = info.as_ref()?;
        let placed = info.extensions.as_ref().and_then(|extensions| extensions.texture_transform.clone());
        Some(Reference::new(info.index, space, info.tex_coord, placed))
    };
    let data = |texture, uv_set, extensions: Option<&Map<String, Value>>| {
        let placed = extension(TRANSFORM, extensions.and_then(|extensions| extensions.get(TRANSFORM)))?;
        Ok::<_, String>(Reference::new(texture, ColorSpace::Linear, uv_set, placed))
    };
    let (normal, occlusion) = (material.normal_texture.as_ref(), material.occlusion_texture.as_ref());
    Ok([
        plain(&material.pbr_metallic_roughness.base_color_texture, ColorSpace::Srgb),
        plain(&material.pbr_metallic_roughness.metallic_roughness_texture, ColorSpace::Linear),
        normal.map(|map| data(map.index, map.tex_coord, map.extensions.as_ref().map(|all| &all.others))).transpose()?,
        occlusion
            .map(|map| data(map.index, map.tex_coord, map.extensions.as_ref().map(|all| &all.others)))
            .transpose()?,
        plain(&material.emissive_texture, ColorSpace::Srgb),
    ])
}

/// The UV set that a material's normal map uses, if it has one.
pub(super) fn mapped_uv_set(root: &Root, index: Index<json::Material>) -> Result<Option<usize>> {
    let [_, _, normal, ..] = references(get(&root.materials, index, "material")?).within("material", index)?;
    Ok(normal.map(|normal| normal.uv_set.min(1) as usize))
}

pub(super) fn wanted_images(root: &Root, used: BTreeSet<Index<json::Material>>) -> Result<Vec<Wanted>> {
    let mut wanted = BTreeSet::new();
    for index in used {
        for reference in references(get(&root.materials, index, "material")?)?.iter().flatten() {
            wanted.extend(reference.wanted(root).within("material", index)?);
        }
    }
    Ok(wanted.into_iter().collect())
}

/// A warning for each material that needs more than two UV sets.
pub(super) fn unread_uv_sets(root: &Root, used: BTreeSet<Index<json::Material>>) -> impl Iterator<Item = String> {
    used.into_iter().filter_map(|index| {
        let references = references(root.materials.get(index.value())?).ok()?;
        let set = references.iter().flatten().map(|reference| reference.uv_set).find(|&set| set > 1)?;
        Some(format!("material {index} maps a texture by TEXCOORD_{set}, and is drawn with TEXCOORD_1 instead"))
    })
}

pub(super) fn image(file: &File, (index, space): Wanted, max_size: u32) -> Result<Arc<Image>> {
    let image = get(&file.root.images, index, "image")?;
    let path = image.uri.as_ref().filter(|uri| !uri.starts_with("data:"));
    let name = path.map_or_else(|| format!("image {index}"), |path| format!("image {index} ({path})"));
    let bytes = match (&image.uri, image.buffer_view) {
        (Some(uri), _) => file.fetch(uri).map(Cow::Owned),
        (None, Some(view)) => file.view(view).map(|(bytes, _)| Cow::Borrowed(bytes)),
        (None, None) => Err("it has neither a URI nor a buffer view".to_owned()),
    };
    let reserve = |bytes| file.reserve(bytes, 1).map_err(|message| Diagnostic::error(Code::SizeLimit, message));
    let decoding = Decoding { name: &name, space, max_size, is_in_model: true, reserve: &reserve };
    decoding.decode(&bytes.within("image", index)?).map(Arc::new).map_err(|error| error.message)
}

pub(super) fn material(root: &Root, index: Index<json::Material>, images: &Images) -> Result<Material> {
    convert(root, get(&root.materials, index, "material")?, images).within("material", index)
}

fn convert(root: &Root, material: &json::Material, images: &Images) -> Result<Material> {
    let [base_color_texture, metallic_roughness_texture, normal_texture, occlusion_texture, emissive_texture] =
        references(material)?.map(|reference| reference.map_or(Ok(None), |reference| reference.texture(root, images)));
    let (factors, extensions) = (&material.pbr_metallic_roughness, material.extensions.as_ref());
    let strength = extensions.and_then(|all| all.emissive_strength.as_ref()).map_or(1.0, |it| it.emissive_strength.0);
    let in_half_range = |value: f32| value.clamp(0.0, 65504.0);
    Ok(Material {
        base_color: factors.base_color_factor.0.map(in_half_range),
        metallic: factors.metallic_factor.0.clamp(0.0, 1.0),
        roughness: factors.roughness_factor.0.clamp(0.0, 1.0),
        emissive: material
            .emissive_factor
            .0
            .map(|factor| in_half_range(in_half_range(factor) * in_half_range(strength))),
        normal_scale: material.normal_texture.as_ref().map_or(1.0, |map| map.scale.clamp(-65504.0, 65504.0)),
        occlusion_strength: material.occlusion_texture.as_ref().map_or(1.0, |map| map.strength.0.clamp(0.0, 1.0)),
        alpha: match known(&material.alpha_mode, "alphaMode")? {
            json::material::AlphaMode::Opaque => AlphaMode::Opaque,
            json::material::AlphaMode::Mask => AlphaMode::Mask(material.alpha_cutoff.unwrap_or_default().0),
            json::material::AlphaMode::Blend => AlphaMode::Blend,
        },
        double_sided: material.double_sided,
        unlit: extensions.is_some_and(|all| all.unlit.is_some()),
        base_color_texture: base_color_texture?,
        metallic_roughness_texture: metallic_roughness_texture?,
        normal_texture: normal_texture?,
        occlusion_texture: occlusion_texture?,
        emissive_texture: emissive_texture?,
    })
}

fn sample_as(texture: &mut Texture, sampler: &Sampler) -> Result<()> {
    use Filter::{Linear, Nearest};
    if sampler.mag_filter.map(|filter| known(&filter, "magFilter")).transpose()? == Some(MagFilter::Nearest) {
        texture.magnify = Nearest;
    }
    (texture.minify, texture.mip) = match sampler.min_filter.map(|filter| known(&filter, "minFilter")).transpose()? {
        Some(MinFilter::Nearest) => (Nearest, None),
        Some(MinFilter::Linear) => (Linear, None),
        Some(MinFilter::NearestMipmapNearest) => (Nearest, Some(Nearest)),
        Some(MinFilter::LinearMipmapNearest) => (Linear, Some(Nearest)),
        Some(MinFilter::NearestMipmapLinear) => (Nearest, Some(Linear)),
        Some(MinFilter::LinearMipmapLinear) | None => (Linear, Some(Linear)),
    };
    texture.wrap = [known(&sampler.wrap_s, "wrapS")?, known(&sampler.wrap_t, "wrapT")?].map(|mode| match mode {
        WrappingMode::ClampToEdge => Wrap::Clamp,
        WrappingMode::MirroredRepeat => Wrap::Mirror,
        WrappingMode::Repeat => Wrap::Repeat,
    });
    Ok(())
}
