//! glTF, images and cameras, as CPU data.
//!
//! A [`Scene`] is what a renderer draws: flat lists of meshes, materials and objects, which a program
//! can fill by itself. A [`Model`] holds a scene together with the named nodes, skins and animations
//! that move it.
//!
//! ```
//! use jess::scene::glam::{Mat4, Vec3};
//! use jess::scene::{Material, Mesh, OrbitCamera, Scene};
//!
//! let mut scene = Scene::default();
//! let ball = scene.add_mesh(Mesh::sphere(32));
//! let gold = scene.add_material(Material::new([1.0, 0.77, 0.34, 1.0], 1.0, 0.3));
//! scene.add_object(ball, gold, Mat4::from_translation(Vec3::Y));
//! let view = OrbitCamera::framing(scene.bounds).view(16.0 / 9.0, scene.bounds);
//! assert!(view.near < view.far);
//! ```

mod animation;
mod bounds;
mod build;
mod builtin;
mod camera;
mod data;
mod decode;
mod deform;
mod features;
mod files;
mod gltf;
mod light;
mod material;
mod model;
mod morph;
mod names;
mod orbit;
mod origin;
mod pick;
mod posed;
mod reach;
mod rig;
mod shapes;
pub(crate) mod tree;

pub use glam;

pub use self::gltf::{ModelLoader, Progress};
pub(crate) use self::gltf::{Pack, without_paths};
pub use crate::plan::{MaterialExtension, MaterialFactor, MaterialMap};
pub use camera::{Camera, View};
pub use data::*;
pub use decode::ColorSpace;
pub(crate) use deform::Deformable;
pub use light::{Light, LightKind};
pub use model::{Model, OutlineNode};
pub(crate) use morph::Attribute;
pub(crate) use names::Names;
pub use orbit::OrbitCamera;
pub(crate) use origin::widen;
pub use pick::{Hit, Ray};
pub(crate) use posed::PosedMesh;
