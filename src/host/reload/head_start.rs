//! The part of a host's first build that needs no device, and so can be done while one opens.

use std::path::PathBuf;

use super::builder::catch_panic;
use crate::host::scene_view::{SceneView, Staging};
use crate::load::{Loader, Recipe};
use crate::plan::Capabilities;
use crate::scene::{Model, ModelLoader, Progress};
use crate::source::Diagnostics;

/// A scene, and a loader that may have loaded the technique for it already.
pub(crate) struct HeadStart {
    pub(super) capabilities: Capabilities,
    pub(super) loader: Loader,
    pub(in crate::host) scene: SceneView,
    /// What the scene was opened from, with the files that were read. It is `None` for the default scene.
    pub(in crate::host) opened: Option<(Staging, Vec<PathBuf>)>,
}

impl HeadStart {
    /// With the built-in scene.
    pub fn new(capabilities: Capabilities) -> Self {
        let (loader, scene) = (Loader::new(capabilities.clone()), SceneView::new(Model::builtin()));
        Self { capabilities, loader, scene, opened: None }
    }

    /// Whether [`HeadStart::open`] would give another scene than the built-in one.
    pub fn needs(&mut self, staging: &Staging, recipe: &Recipe) -> Result<bool, Diagnostics> {
        Ok(!staging.is_blank() || catch_panic(|| Ok(self.loader.carried(recipe)?.is_some()))?)
    }

    /// Takes the scene that [`Host::open_scene`](crate::host::Host::open_scene) would open.
    pub fn open(
        &mut self,
        staging: Staging,
        recipe: &Recipe,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<(), Diagnostics> {
        let loader = ModelLoader::new().max_image_size(self.capabilities.texture_size).on_progress(progress);
        let mut paths = Vec::new();
        self.scene = catch_panic(|| Ok(SceneView::load(&staging, self.loader.carried(recipe)?, loader, &mut paths)?))?;
        self.opened = Some((staging, paths));
        Ok(())
    }

    /// Loads the recipe, so that the host's first build finds it cached. If the adapter turns out to prefer compute, that
    /// build lowers only the passes that it converts.
    pub fn load_technique(&mut self, recipe: &Recipe) -> Result<(), Diagnostics> {
        self.loader.set_scene(self.scene.model.scene_to_draw());
        catch_panic(|| self.loader.load_ahead(recipe))
    }

    /// The lines that the script printed. If they are left, the host's first build gives them.
    pub fn take_printed(&mut self) -> Vec<String> {
        self.loader.take_printed()
    }
}
