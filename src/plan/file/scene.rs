//! The scene and the camera that a file carries. As in `schema/`, the quoted names are the file format.

use serde_json::Value;

use super::Files;
use super::stored::{Opened, Stored, field, record};

/// A model, and how it is shown.
#[derive(Clone, PartialEq)]
pub(crate) struct BuiltScene<Model = Files> {
    /// It is `None` for the built-in scene.
    pub model: Option<Model>,
    pub shot: Shot,
}

/// What the scene's flags said. Points are in the model's own coordinates, with all their digits.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Shot {
    pub animation: Option<String>,
    pub variant: Option<String>,
    pub select: Vec<String>,
    pub hide: Vec<String>,
    pub camera: Option<String>,
    pub eye: Option<[f64; 3]>,
    pub look_at: Option<[f64; 3]>,
    pub fov_degrees: Option<f32>,
}

record! { BuiltScene<Vec<(String, usize)>> { "model" => model, "shot" => shot } }
record! { Shot {
    "animation" => animation, "variant" => variant, "select" => select, "hide" => hide, "camera" => camera,
    "eye" => eye, "look_at" => look_at, "fov" => fov_degrees
} }
