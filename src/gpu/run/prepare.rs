//! The slow part of loading a plan, which any thread may do: pipelines and images.

use std::fmt;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::once::OncePasses;
use crate::gpu::device::Device;
use crate::gpu::handle::Gpu;
use crate::gpu::memory::images::{GpuImage, check_image_memory};
use crate::gpu::pipeline::{Pipeline, Program, RasterKey, Variant};
use crate::gpu::scene::{SceneNeeds, ShaderNeeds};
use crate::plan::{Plan, PlanPass};
use crate::scene::{Image, Scene};
use crate::source::{Code, Diagnostic, Diagnostics};

/// A plan with its pipelines built and its images uploaded, ready for
/// [`Renderer::install`](crate::gpu::Renderer::install). Clones are cheap.
#[derive(Clone)]
pub struct Prepared(pub(crate) Arc<PreparedPlan>);

pub(crate) struct PreparedPlan {
    pub plan: Arc<Plan>,
    pub passes: Vec<PreparedPass>,
    pub images: Vec<Arc<GpuImage>>,
    pub needs: SceneNeeds,
    pub once: OncePasses,
    pipelines_built: u64,
}

pub(crate) struct PreparedPass {
    /// In the order of [`PlanPass::shaders`].
    pub programs: Vec<Arc<Program>>,
    /// What each of those reads of the scene, if the pass draws meshes.
    pub needs: Vec<ShaderNeeds>,
    /// By [`Variant::index`]. Other passes than mesh passes have only the default variant.
    pub pipelines: Vec<OnceLock<Pipeline>>,
}

impl Gpu {
    /// Builds the pipelines that `plan` needs to draw `scene`, and uploads `images`, which are
    /// [`Plan::images`] decoded. It submits nothing, so it may run beside a thread that draws.
    ///
    /// Pipelines are shared by content, and images by `Arc`, with the other plans that are alive.
    pub fn prepare(&self, plan: Arc<Plan>, images: &[Arc<Image>], scene: &Scene) -> Result<Prepared, Diagnostics> {
        let (device, mut needs) = (&self.0.device, SceneNeeds::default());
        let passes = plan.passes.iter().map(|pass| PreparedPass::new(self, &plan, pass, &mut needs));
        let passes = passes.collect::<Result<Vec<_>, _>>()?;
        let images = self.upload_plan_images(&plan, images)?;
        needs.preload(device, &self.0.images, scene)?;
        let once = OncePasses::new(&plan, &images);
        let mut prepared = PreparedPlan { plan, passes, images, needs, once, pipelines_built: 0 };
        prepared.pipelines_built = prepared.build_pipelines(device, &Variant::all_in(scene))?;
        self.0.programs.trim();
        device.check_answers()?;
        Ok(Prepared(Arc::new(prepared)))
    }

    fn upload_plan_images(&self, plan: &Plan, images: &[Arc<Image>]) -> Result<Vec<Arc<GpuImage>>, Diagnostic> {
        if images.len() != plan.images.len() {
            let (name, wanted, given) = (&plan.name, plan.images.len(), images.len());
            return Err(Diagnostic::error(
                Code::Internal,
                format!("technique \"{name}\" has {wanted} images, but was given {given}"),
            ));
        }
        check_image_memory(&self.0.device, images)?;
        let sources = images.iter().zip(&plan.images);
        sources
            .map(|(image, source)| {
                self.0.images.get(&self.0.device, image).map_err(|error| error.at(source.origin.clone()))
            })
            .collect()
    }
}

impl Prepared {
    /// The plan.
    pub fn plan(&self) -> &Arc<Plan> {
        &self.0.plan
    }

    /// How many pipelines preparing it built, as opposed to finding them cached.
    pub fn pipelines_built(&self) -> u64 {
        self.0.pipelines_built
    }
}

impl fmt::Debug for Prepared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Prepared").field(&self.plan().name).finish()
    }
}

impl PreparedPlan {
    /// Builds whichever pipelines are missing for a scene with these variants, and counts them.
    pub fn build_pipelines(&self, device: &Device, variants: &[Variant]) -> Result<u64, Diagnostics> {
        let mut missing = Vec::new();
        for (pass, prepared) in self.plan.passes.iter().zip(&self.passes) {
            let variants = if pass.work.draw_set().is_some() { variants } else { &[Variant::PLAIN] };
            let drawn = variants.iter().filter(|variant| pass.work.draw_set().is_none_or(|set| variant.is_in(set)));
            let unbuilt = drawn.filter(|variant| prepared.pipelines[variant.index()].get().is_none());
            missing.extend(unbuilt.map(|&variant| (pass, prepared, variant)));
        }
        let build = |&(pass, prepared, variant): &(&PlanPass, &PreparedPass, Variant)| {
            let key = (!pass.work.is_compute()).then(|| RasterKey::new(&self.plan, pass, variant));
            let (pipeline, built) = prepared.programs[variant.shader()].pipeline(device, pass, key)?;
            prepared.pipelines[variant.index()].get_or_init(|| pipeline);
            Ok(built)
        };
        let outcomes: Vec<Result<bool, Diagnostic>> = missing.par_iter().map(build).collect();
        let built = outcomes.iter().filter(|outcome| matches!(outcome, Ok(true))).count();
        let errors: Diagnostics = outcomes.into_iter().filter_map(Result::err).collect();
        if errors.is_empty() { Ok(built as u64) } else { Err(errors) }
    }
}

impl PreparedPass {
    fn new(gpu: &Gpu, plan: &Plan, pass: &PlanPass, scene_needs: &mut SceneNeeds) -> Result<Self, Diagnostic> {
        let (mut programs, mut needs) = (Vec::new(), Vec::new());
        for (index, shader) in pass.shaders().enumerate() {
            let program = gpu.0.programs.get(&gpu.0.device, plan, pass, shader)?;
            needs.extend(pass.work.draw_set().map(|set| scene_needs.add(&shader.module, &program, set, index)));
            programs.push(program);
        }
        let variants = if pass.work.draw_set().is_some() { Variant::COUNT } else { 1 };
        Ok(Self { programs, needs, pipelines: vec![OnceLock::new(); variants] })
    }
}
