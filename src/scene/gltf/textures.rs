//! A material's maps: which image each shows, and how it is sampled.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Mat2, Mat3, Vec2};
use gltf::json::extensions::texture::TextureTransform;
use gltf::json::texture::{MagFilter, MinFilter, Sampler, WrappingMode};
use gltf::json::{self, Index};
use serde::Deserialize;

use super::document::extension;
use super::faults::{Result, Within, invalid, known};
use super::file::File;
use super::geometry::NormalMapping;
use super::uri::{self, Content};
use crate::scene::decode::Decoding;
use crate::scene::{ColorSpace, Image, Texture};
use crate::shader::{Filter, Wrap};

/// The position of an image in the file, and how it is decoded. A file may use one image both as colour and as data.
pub(super) type Wanted = (usize, ColorSpace);

/// Every wanted image, or `None` for one that could not be decoded.
pub(super) type Images = BTreeMap<Wanted, Option<Arc<Image>>>;

/// A material's use of a texture, as the file gives it.
pub(super) struct Reference {
    pub texture: Index<json::Texture>,
    pub space: ColorSpace,
    pub uv_set: u32,
    pub transform: Option<TextureTransform>,
}

/// All of a [`Texture`] but its pixels.
pub(super) struct Map {
    pub image: Wanted,
    /// The number of the file's `TEXCOORD` attribute. A mesh keeps only 0 and 1 as UVs.
    pub uv_set: u32,
    transform: Mat3,
    sampling: Sampling,
}

impl Map {
    /// Follows a reference. There is no map if the texture leaves its image to an extension that jess lacks.
    pub fn read(file: &File, reference: Reference) -> Result<Option<Self>> {
        let texture = file.document.textures.get(reference.texture)?;
        let Some(image) = source(texture).within("texture", reference.texture)? else { return Ok(None) };
        file.document.images.get(image).within("texture", reference.texture)?;

        let sampling =
            texture.sampler.map(|index| Sampling::read(file.document.samplers.get(index)?).within("sampler", index));
        let sampling = sampling.transpose().within("texture", reference.texture);
        let sampling = file.warnings.tolerate(sampling, "the default sampler is used")?.flatten().unwrap_or_default();

        let TextureTransform { offset, rotation, scale, tex_coord, .. } = reference.transform.unwrap_or_default();
        // v runs down the image, so glTF's counter-clockwise turn is a negative one.
        let transform = Mat3::from_scale_angle_translation(Vec2::from(scale.0), -rotation.0, Vec2::from(offset.0));
        let uv_set = tex_coord.unwrap_or(reference.uv_set);
        Ok(Some(Self { image: (image.value(), reference.space), uv_set, transform, sampling }))
    }

    /// The finished texture, unless its image could not be decoded.
    pub fn texture(&self, images: &Images) -> Option<Texture> {
        let image = images.get(&self.image)?.clone()?;
        let Sampling { magnify, minify, mip, wrap } = self.sampling;
        Some(Texture { image, magnify, minify, mip, wrap, uv_set: self.uv_set.min(1), transform: self.transform })
    }

    /// What tangents must follow, if this is a normal map.
    pub fn normal_mapping(&self) -> NormalMapping {
        let linear = Mat2::from_mat3(self.transform);
        // Stretching along u and v leaves tangents as they are. Calling it no turn lets materials share one mesh.
        let only_stretches =
            linear.x_axis.y == 0.0 && linear.y_axis.x == 0.0 && linear.x_axis.x > 0.0 && linear.y_axis.y > 0.0;
        let turns = !only_stretches && linear.determinant().is_normal();
        NormalMapping { uv_set: self.uv_set.min(1) as usize, turn: if turns { linear } else { Mat2::IDENTITY } }
    }
}

/// The image of a texture: its WebP one, or else its plain one, or else its KTX2 one.
///
/// KTX2 comes last because jess decodes it to plain pixels, so it saves no memory and has lost some detail.
fn source(texture: &json::Texture) -> Result<Option<Index<json::Image>>> {
    #[derive(Deserialize)]
    struct Alternative {
        source: Option<Index<json::Image>>,
    }
    let alternative = |name| {
        let found: Option<Alternative> = extension(name, texture.extensions.as_ref().map(|all| &all.others))?;
        Ok(found.and_then(|found| found.source))
    };
    // The `gltf` crate gives this index to a texture that has no source.
    let plain = Some(texture.source).filter(|source| source.value() != u32::MAX as usize);
    let (webp, ktx): (Result<_>, Result<_>) = (alternative("EXT_texture_webp"), alternative("KHR_texture_basisu"));
    Ok(webp?.or(plain).or(ktx?))
}

/// Decodes an image, or warns of why it cannot be.
pub(super) fn decode(file: &File, (position, space): Wanted, max_size: u32) -> Result<Option<Arc<Image>>> {
    let image = file.document.images.at(position)?;
    let path = image.uri.as_ref().filter(|uri| !uri::is_data(uri));
    let name = path.map_or_else(|| format!("image {position}"), |path| format!("image {position} ({path})"));
    let bytes = match (&image.uri, image.buffer_view) {
        (Some(uri), _) => file.fetch(uri, Content::Image).map(Cow::Owned),
        (None, Some(view)) => file.view(view).map(|(bytes, _)| Cow::Borrowed(bytes)),
        (None, None) => Err(invalid("it has neither a URI nor a buffer view")),
    };
    let decoding =
        Decoding { name: &name, space, max_size, is_in_model: true, reserve: &|bytes| file.reserve(bytes, 1) };
    let decoded = bytes.within("image", position).and_then(|bytes| decoding.decode(&bytes));
    file.warnings.tolerate(decoded.map(Arc::new), "drawn without it")
}

/// The fields of a [`Texture`] that a sampler sets.
#[derive(Clone, Copy)]
struct Sampling {
    magnify: Filter,
    minify: Filter,
    mip: Option<Filter>,
    wrap: [Wrap; 2],
}

impl Default for Sampling {
    fn default() -> Self {
        Self { magnify: Filter::Linear, minify: Filter::Linear, mip: Some(Filter::Linear), wrap: [Wrap::Repeat; 2] }
    }
}

impl Sampling {
    fn read(sampler: &Sampler) -> Result<Self> {
        use Filter::{Linear, Nearest};
        let magnify = match sampler.mag_filter.map(|filter| known(&filter, "magFilter")).transpose()? {
            Some(MagFilter::Nearest) => Nearest,
            Some(MagFilter::Linear) | None => Linear,
        };
        let (minify, mip) = match sampler.min_filter.map(|filter| known(&filter, "minFilter")).transpose()? {
            Some(MinFilter::Nearest) => (Nearest, None),
            Some(MinFilter::Linear) => (Linear, None),
            Some(MinFilter::NearestMipmapNearest) => (Nearest, Some(Nearest)),
            Some(MinFilter::LinearMipmapNearest) => (Linear, Some(Nearest)),
            Some(MinFilter::NearestMipmapLinear) => (Nearest, Some(Linear)),
            Some(MinFilter::LinearMipmapLinear) | None => (Linear, Some(Linear)),
        };
        let wrap = [known(&sampler.wrap_s, "wrapS")?, known(&sampler.wrap_t, "wrapT")?].map(|mode| match mode {
            WrappingMode::ClampToEdge => Wrap::Clamp,
            WrappingMode::MirroredRepeat => Wrap::Mirror,
            WrappingMode::Repeat => Wrap::Repeat,
        });
        Ok(Self { magnify, minify, mip, wrap })
    }
}
