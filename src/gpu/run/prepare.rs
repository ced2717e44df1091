//! The slow part of loading a plan, which any thread may do: pipelines and images.

use std::fmt;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::Gpu;
use super::device::lock;
use super::images::GpuImage;
use super::once::OncePasses;
use super::pipelines::{Pipeline, Program, RasterKey};
use super::scene::{SceneNeeds, ShaderNeeds, Variant};
use crate::plan::{DrawSet, Geometry, Input, Plan, PlanPass, Shader, Work};
use crate::scene::{Image, Scene};
use crate::source::{Code, Diagnostic, Diagnostics};

/// A plan with its pipelines built and its images uploaded, ready for
/// [`Renderer::install`](super::Renderer::install). Clones are cheap.
#[derive(Clone)]
pub struct Prepared(pub(super) Arc<PreparedPlan>);

pub(super) struct PreparedPlan {
    pub plan: Arc<Plan>,
    pub passes: Vec<PreparedPass>,
    pub images: Vec<Arc<GpuImage>>,
    pub needs: SceneNeeds,
    pub once: OncePasses,
    pipelines_built: u64,
}

pub(super) struct PreparedPass {
    /// In the order of [`PlanPass::shaders`].
    pub shaders: Vec<PreparedShader>,
    /// By [`Variant::index`]. Other passes than mesh passes have only the default variant.
    pub pipelines: Vec<OnceLock<Pipeline>>,
}

pub(super) struct PreparedShader {
    pub program: Arc<Program>,
    pub needs: ShaderNeeds,
}

impl Gpu {
    /// Builds the pipelines that `plan` needs to draw `scene`, and uploads `images`, which are
    /// [`Plan::images`] decoded. It submits nothing, so it may run beside a thread that draws.
    ///
    /// Pipelines are shared by content, and images by `Arc`, with the other plans that are alive.
    pub fn prepare(&self, plan: Arc<Plan>, images: &[Arc<Image>], scene: &Scene) -> Result<Prepared, Diagnostics> {
        let mut needs = SceneNeeds::default();
        let passes = plan.passes.iter().map(|pass| PreparedPass::new(self, pass, &mut needs));
        let passes = passes.collect::<Result<Vec<_>, _>>()?;
        let images = self.upload_plan_images(&plan, images)?;
        needs.preload(self, scene)?;
        let once = OncePasses::new(&plan, &images);
        let mut prepared = PreparedPlan { plan, passes, images, needs, once, pipelines_built: 0 };
        prepared.pipelines_built = prepared.build_pipelines(self, &Variant::all_in(scene))?;
        lock(&self.0.programs).trim();
        self.check_answers()?;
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
        self.check_image_memory(images)?;
        let sources = images.iter().zip(&plan.images);
        sources.map(|(image, source)| self.image(image).map_err(|error| error.at(source.origin.clone()))).collect()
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
    pub fn build_pipelines(&self, gpu: &Gpu, variants: &[Variant]) -> Result<u64, Diagnostics> {
        let mut missing = Vec::new();
        for (pass, prepared) in self.plan.passes.iter().zip(&self.passes) {
            let variants = if pass.draw_set().is_some() { variants } else { &[Variant::PLAIN] };
            let drawn = variants.iter().filter(|variant| pass.draw_set().is_none_or(|set| variant.is_in(set)));
            let unbuilt = drawn.filter(|variant| prepared.pipelines[variant.index()].get().is_none());
            missing.extend(unbuilt.map(|&variant| (pass, prepared, variant)));
        }
        let build = |&(pass, prepared, variant): &(&PlanPass, &PreparedPass, Variant)| {
            let key = match &pass.work {
                Work::Raster(raster) => Some(RasterKey::new(&self.plan, raster, variant)),
                Work::Compute(_) => None,
            };
            let (pipeline, built) = prepared.shaders[variant.shader()].program.pipeline(gpu, pass, key)?;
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
    fn new(gpu: &Gpu, pass: &PlanPass, needs: &mut SceneNeeds) -> Result<Self, Diagnostic> {
        let prepare = |(index, shader): (usize, &Shader)| {
            let program = gpu.program(pass, shader)?;
            let needs = pass.draw_set().map(|set| needs.add(&shader.module, &program, set, index)).unwrap_or_default();
            Ok(PreparedShader { program, needs })
        };
        let variants = if pass.draw_set().is_some() { Variant::COUNT } else { 1 };
        Ok(Self {
            shaders: pass.shaders().enumerate().map(prepare).collect::<Result<_, Diagnostic>>()?,
            pipelines: vec![OnceLock::new(); variants],
        })
    }
}

impl PlanPass {
    /// Its shader and then, for a mesh pass, the one for masked materials.
    pub(super) fn shaders(&self) -> impl Iterator<Item = &Shader> {
        let masked = match self.geometry() {
            Some(Geometry::Mesh { masked, .. }) => Some(masked),
            _ => None,
        };
        std::iter::once(&self.shader).chain(masked)
    }

    /// Whether any of its shaders has such an input.
    pub(super) fn binds(&self, is_wanted: impl Fn(&Input) -> bool) -> bool {
        self.shaders().any(|shader| shader.inputs.iter().any(&is_wanted))
    }

    /// Whether a resource is one of its attachments, or what one resolves to.
    pub(super) fn attaches(&self, resource: usize) -> bool {
        let Work::Raster(raster) = &self.work else { return false };
        let colors = raster.colors.iter().flat_map(|color| color.resolve.into_iter().chain([color.target]));
        colors.chain(raster.depth.map(|depth| depth.target)).any(|target| target.resource == resource)
    }

    /// What a mesh pass draws.
    pub(super) fn draw_set(&self) -> Option<DrawSet> {
        match self.geometry() {
            Some(Geometry::Mesh { draw, .. }) => Some(*draw),
            _ => None,
        }
    }

    pub(super) fn geometry(&self) -> Option<&Geometry> {
        match &self.work {
            Work::Raster(raster) => Some(&raster.geometry),
            Work::Compute(_) => None,
        }
    }
}
