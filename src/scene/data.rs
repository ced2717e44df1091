//! The plain data that a renderer draws. A file's nodes and animations only change it between frames.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Mat3, Mat4, Vec3};

use super::material::Extras;
use super::posed::Posing;
use super::{Light, Names};
use crate::shader::{Filter, Wrap};

/// Meshes, materials and the objects that place them.
///
/// A program may edit a scene freely between frames. A renderer uploads a mesh or image again when its
/// `Arc` has been replaced, and an object when it has changed.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Scene {
    /// The geometry that objects share. A skinned or morphed object has a mesh of its own.
    pub meshes: Vec<Arc<Mesh>>,
    /// The materials that objects share.
    pub materials: Vec<Material>,
    /// What is drawn. An object's `objectId` is its position here plus one.
    pub objects: Vec<Object>,
    /// What `@jess/scene` lists as lights.
    pub lights: Vec<Light>,
    pub(crate) names: Names,
    /// What cameras frame and shadows cover.
    pub bounds: Sphere,
    /// Where the world's origin lies in the coordinates of the scene's file. It is zero unless the model stood too far
    /// out for 32-bit floats, and was moved.
    pub origin: glam::DVec3,
    /// By mesh: the joints and weights from which a renderer makes each skinned or morphed one.
    pub(super) posings: Vec<Option<Posing>>,
    /// Whether it comes from a file, no animation has played, and no program has had the chance to edit it.
    pub(super) is_still: bool,
}

/// A bounding sphere.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sphere {
    /// Its centre.
    pub center: Vec3,
    /// Its radius.
    pub radius: f32,
}

/// One mesh, drawn once with one material.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Object {
    /// A position in [`Scene::meshes`].
    pub mesh: usize,
    /// A position in [`Scene::materials`].
    pub material: usize,
    /// Model space to world space.
    pub transform: Mat4,
    /// Whether passes with `draw = "selected"` draw it.
    pub selected: bool,
    /// Whether every pass leaves it out.
    pub hidden: bool,
}

/// What a mesh's indices list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Primitive {
    #[default]
    Triangles,
    Lines,
    Points,
}

/// Indexed geometry in model space. An empty attribute reads as zero, or as white for colours.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Mesh {
    /// What the indices list.
    pub primitive: Primitive,
    /// The vertices of each triangle, line or point, as positions in the attributes.
    pub indices: Arc<[u32]>,
    /// The `position` input.
    pub positions: Arc<[[f32; 3]]>,
    /// The `normal` input.
    pub normals: Arc<[[f32; 3]]>,
    /// The `tangent` input, with the bitangent's sign in `w`.
    pub tangents: Arc<[[f32; 4]]>,
    /// The `uv` and `uv1` inputs.
    pub uvs: [Arc<[[f32; 2]]>; 2],
    /// The `color` input, linear.
    pub colors: Arc<[[f32; 4]]>,
    /// Other attributes by their glTF names, padded with zeros, for `shader.input`.
    pub extra: BTreeMap<String, Arc<[[f32; 4]]>>,
    /// Encloses the positions.
    pub bounds: Sphere,
}

/// What a material's alpha does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum AlphaMode {
    /// Alpha is ignored.
    #[default]
    Opaque,
    /// Pixels with less alpha than this are discarded.
    Mask(f32),
    /// The surface is blended over what lies behind it.
    Blend,
}

/// A glTF metallic-roughness material. Colours are linear.
///
/// [`Material::set_factor`] and [`Material::set_texture`] add what glTF's extensions have, such as sheen.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Material {
    pub base_color: [f32; 4],
    pub metallic: f32,
    pub roughness: f32,
    /// The emissive factor, multiplied by the emissive strength.
    pub emissive: [f32; 3],
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    pub alpha: AlphaMode,
    pub double_sided: bool,
    pub unlit: bool,
    pub base_color_texture: Option<Texture>,
    pub metallic_roughness_texture: Option<Texture>,
    pub normal_texture: Option<Texture>,
    pub occlusion_texture: Option<Texture>,
    pub emissive_texture: Option<Texture>,
    pub(super) extras: Option<Arc<Extras>>,
}

impl Default for Material {
    /// glTF's default: white, metallic and rough.
    fn default() -> Self {
        Self {
            base_color: [1.0; 4],
            metallic: 1.0,
            roughness: 1.0,
            emissive: [0.0; 3],
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha: AlphaMode::Opaque,
            double_sided: false,
            unlit: false,
            base_color_texture: None,
            metallic_roughness_texture: None,
            normal_texture: None,
            occlusion_texture: None,
            emissive_texture: None,
            extras: None,
        }
    }
}

/// An image as a material uses it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Texture {
    /// The pixels.
    pub image: Arc<Image>,
    /// The filter when it is magnified.
    pub magnify: Filter,
    /// The filter when it is minified.
    pub minify: Filter,
    /// The filter between mips, or `None` to use mip 0 alone.
    pub mip: Option<Filter>,
    /// What lies past the image's edges, across and down.
    pub wrap: [Wrap; 2],
    /// 0 for `uv` and 1 for `uv1`.
    pub uv_set: u32,
    /// Takes `(uv, 1)` to the coordinates sampled.
    pub transform: Mat3,
}

/// A decoded image, top row first. The renderer makes its mips.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Image {
    /// What messages call it.
    pub name: String,
    /// Width and height.
    pub size: [u32; 2],
    /// `Rgba8Unorm`, `Rgba8UnormSrgb`, `Rgba16Float` or `Rgba32Float`.
    pub format: crate::render::TargetFormat,
    /// The rows, with no padding.
    pub bytes: Vec<u8>,
}

impl std::fmt::Debug for Image {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} ({}x{} {})", self.name, self.size[0], self.size[1], self.format)
    }
}
