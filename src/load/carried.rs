//! The scene that a built file carries.

use std::sync::OnceLock;

use crate::plan::file::BuiltScene;
use crate::scene::{Model, ModelLoader};
use crate::source::Diagnostic;

/// Two are equal if they hold the same, whichever files they came from.
pub(crate) struct Carried {
    /// What messages call it.
    name: String,
    pub scene: BuiltScene,
    decoded: OnceLock<Result<Model, Diagnostic>>,
}

impl Carried {
    pub fn new(file_name: &str, scene: BuiltScene) -> Self {
        Self { name: format!("the scene in {file_name}"), scene, decoded: OnceLock::new() }
    }

    /// The model at rest. It is decoded when first asked for, since a host that has another scene never needs it.
    pub fn model(&self, loader: ModelLoader) -> Result<Model, Diagnostic> {
        let Some(pack) = &self.scene.model else { return Ok(Model::builtin()) };
        self.decoded.get_or_init(|| loader.unpack(&self.name, pack)).clone()
    }
}

impl PartialEq for Carried {
    fn eq(&self, other: &Self) -> bool {
        self.scene == other.scene
    }
}

/// This lets `Arc` skip the comparison for two clones. A shot's numbers come from JSON, so none is NaN.
impl Eq for Carried {}
