//! Gives the device a plan with all that was loaded for it.

use crate::gpu::{Gpu, Prepared};
use crate::load::Loaded;
use crate::scene::Scene;
use crate::source::Diagnostics;

/// Builds the pipelines that a technique needs to draw `scene`, and uploads its images and those of its models.
pub(in crate::host) fn prepare(gpu: &Gpu, loaded: &Loaded, scene: &Scene) -> Result<Prepared, Diagnostics> {
    gpu.prepare_with_models(loaded.plan().clone(), loaded.images(), &loaded.model_scenes(), scene)
}
