//! The slow part of loading a plan, which any thread may do: pipelines and images.

use std::fmt;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::models::PreparedModel;
use super::once::OncePasses;
use crate::gpu::device::Device;
use crate::gpu::handle::Gpu;
use crate::gpu::memory::images::{Alpha, GpuImage, check_image_memory, needs_halving};
use crate::gpu::pipeline::{Pipeline, Program, REMEMBERED_STORES, RasterKey, Variant, few_materials};
use crate::gpu::scene::{SceneNeeds, ShaderNeeds, tables};
use crate::plan::{Plan, PlanPass, filtering};
use crate::render::TargetFormat;
use crate::scene::{Image, Scene};
use crate::shader::Semantic;
use crate::shader::wgsl::BindingKind;
use crate::source::{Code, Diagnostic, Diagnostics};

/// A plan with its pipelines built and its images uploaded, ready for
/// [`Renderer::install`](crate::gpu::Renderer::install). Clones are cheap.
#[derive(Clone)]
pub struct Prepared(pub(crate) Arc<PreparedPlan>);

pub(crate) struct PreparedPlan {
    pub plan: Arc<Plan>,
    pub passes: Vec<PreparedPass>,
    pub images: Vec<Arc<GpuImage>>,
    pub models: Vec<PreparedModel>,
    pub needs: SceneNeeds,
    pub once: OncePasses,
    /// Whether it has been changed to suit a scene with few materials.
    pub is_for_few_materials: bool,
    pipelines_built: u64,
    warnings: Diagnostics,
}

pub(crate) struct PreparedPass {
    /// In the order of [`PlanPass::shaders`].
    pub programs: Vec<Arc<Program>>,
    /// What each of those reads of the scene, if the pass draws meshes.
    pub needs: Vec<ShaderNeeds>,
    /// By [`Variant::index`]. A pass that draws no meshes has only the plain variant and its mirror image.
    pub pipelines: Vec<OnceLock<Pipeline>>,
    /// Whether it places its triangles with the camera, so that a mirrored camera turns them over.
    pub follows_camera: bool,
}

impl Gpu {
    /// Builds the pipelines that `plan` needs to draw `scene`, and uploads `images`, which are
    /// [`Plan::images`] decoded. It submits nothing, so it may run beside a thread that draws.
    ///
    /// Pipelines are shared by content, and images by `Arc`, with the other plans that are alive.
    #[doc(hidden)]
    pub fn prepare(&self, plan: Arc<Plan>, images: &[Arc<Image>], scene: &Scene) -> Result<Prepared, Diagnostics> {
        self.prepare_with_models(plan, images, &[], scene)
    }

    /// The same for a plan that may have [`Plan::models`], which `models` are the scenes of.
    pub(crate) fn prepare_with_models(
        &self,
        mut plan: Arc<Plan>,
        images: &[Arc<Image>],
        models: &[Arc<Scene>],
        scene: &Scene,
    ) -> Result<Prepared, Diagnostics> {
        check_given(&plan, "images", plan.images.len(), images.len())?;
        check_given(&plan, "models", plan.models.len(), models.len())?;
        let (device, mut needs) = (&self.0.device, SceneNeeds::default());
        let mut warnings = filtering::fit(&mut plan, &device.capabilities);
        let most_materials = models.iter().map(|model| model.materials.len()).fold(scene.materials.len(), usize::max);
        let is_for_few_materials =
            few_materials::are_few(device, most_materials) && few_materials::drop_tables(&mut plan);
        let mut model_needs: Vec<_> = models.iter().map(|_| SceneNeeds::default()).collect();
        let passes = plan.passes.iter().map(|pass| {
            PreparedPass::new(self, &plan, pass, pass.model.map_or(&mut needs, |model| &mut model_needs[model]))
        });
        let passes = passes.collect::<Result<Vec<_>, _>>()?;
        warnings.extend(self.warning());
        for (pass, prepared) in plan.passes.iter().zip(&passes) {
            warnings.extend(hidden_stores_warning(pass, prepared));
            warnings.extend(forgotten_stores_warning(pass, prepared));
        }
        let halved = images.iter().chain(needs.images(&scene.materials)).filter(|image| needs_halving(device, image));
        warnings.extend(halved.map(|image| halving_warning(image)));
        let images = self.upload_plan_images(&plan, images)?;
        needs.preload(device, &self.0.images, scene)?;
        tables::prepare(&plan, scene);
        let models = models.iter().zip(model_needs).zip(&plan.models).map(|((model, needs), source)| {
            PreparedModel::new(device, &self.0.images, model, needs).map_err(|error| error.at(source.origin.clone()))
        });
        let models = models.collect::<Result<Vec<_>, _>>()?;
        let once = OncePasses::new(&plan, &images, &models);
        let mut prepared = PreparedPlan {
            plan,
            passes,
            images,
            models,
            needs,
            once,
            is_for_few_materials,
            pipelines_built: 0,
            warnings,
        };
        prepared.pipelines_built = prepared.build_pipelines(device, &Variant::all_in(scene), &[])?;
        self.0.programs.trim();
        device.check_answers()?;
        Ok(Prepared(Arc::new(prepared)))
    }

    fn upload_plan_images(&self, plan: &Plan, images: &[Arc<Image>]) -> Result<Vec<Arc<GpuImage>>, Diagnostic> {
        check_image_memory(&self.0.device, images)?;
        let sources = images.iter().zip(&plan.images);
        sources
            .map(|(image, source)| {
                self.0
                    .images
                    .get(&self.0.device, image, alpha_of(image))
                    .map_err(|error| error.at(source.origin.clone()))
            })
            .collect()
    }
}

fn check_given(plan: &Plan, noun: &str, wanted: usize, given: usize) -> Result<(), Diagnostic> {
    if wanted == given {
        return Ok(());
    }
    Err(Diagnostic::error(
        Code::Usage,
        format!("technique \"{}\" has {wanted} {noun}, but was given {given}", plan.name),
    ))
}

/// An sRGB picture's alpha says how much of it shows. Any other image holds data, or is already multiplied by its alpha.
fn alpha_of(image: &Image) -> Alpha {
    let is_see_through = || image.bytes.as_chunks::<4>().0.iter().any(|&[.., alpha]| alpha < u8::MAX);
    if image.format == TargetFormat::Rgba8UnormSrgb && is_see_through() { Alpha::Coverage } else { Alpha::Data }
}

fn halving_warning(image: &Image) -> Diagnostic {
    let message =
        format!("image \"{}\" is rounded to 16-bit floats, since this device cannot filter 32-bit ones", image.name);
    Diagnostic::warning(Code::DeviceLimit, message)
}

fn hidden_stores_warning(pass: &PlanPass, prepared: &PreparedPass) -> Option<Diagnostic> {
    prepared.programs[0].amendments.lets_hidden_fragments_store(pass).then(|| {
        let message = format!(
            "hidden fragments of pass \"{}\" store too, since this device cannot test their depth first",
            pass.name
        );
        Diagnostic::warning(Code::DeviceLimit, message)
            .at(pass.origin.clone())
            .with_help("load the depth in the shader, and store only where the fragment is in front")
    })
}

fn forgotten_stores_warning(pass: &PlanPass, prepared: &PreparedPass) -> Option<Diagnostic> {
    prepared.programs[0].amendments.forgets_stores(&pass.shader.module).then(|| {
        let message = format!(
            "on Metal, a load in pass \"{}\" is sure to see only the last {REMEMBERED_STORES} texels that its thread stored",
            pass.name
        );
        Diagnostic::warning(Code::DeviceLimit, message)
            .at(pass.origin.clone())
            .with_help("if it loads an older one, use a buffer, or call shader.barrier() between the store and the load")
    })
}

impl Prepared {
    /// Where this device cannot draw the plan as it was written.
    pub fn warnings(&self) -> &Diagnostics {
        &self.0.warnings
    }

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
    /// `mirrored` says for each pass whether its camera is mirrored. Where it says nothing, it is not.
    pub fn build_pipelines(
        &self,
        device: &Device,
        variants: &[Variant],
        mirrored: &[bool],
    ) -> Result<u64, Diagnostics> {
        let mut missing = Vec::new();
        for (position, (pass, prepared)) in self.plan.passes.iter().zip(&self.passes).enumerate() {
            let variants = pass.model.map_or(variants, |model| &self.models[model].variants);
            let variants = if pass.work.draw_set().is_some() { variants } else { &[Variant::PLAIN] };
            let drawn = variants.iter().filter(|variant| pass.work.draw_set().is_none_or(|set| variant.is_in(set)));
            let seen = drawn.map(|variant| variant.seen_through(mirrored.get(position) == Some(&true)));
            let unbuilt = seen.filter(|variant| prepared.pipelines[variant.index()].get().is_none());
            missing.extend(unbuilt.map(|variant| (pass, prepared, variant)));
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
        let variants = if pass.work.draw_set().is_some() { Variant::COUNT } else { 2 };
        Ok(Self { programs, needs, pipelines: vec![OnceLock::new(); variants], follows_camera: follows_camera(pass) })
    }
}

fn follows_camera(pass: &PlanPass) -> bool {
    let vertex_bindings = pass.shader.module.bindings.iter().filter(|binding| binding.stages.vertex);
    let mut members = vertex_bindings.flat_map(|binding| match &binding.kind {
        BindingKind::Uniforms(block) => &block.members[..],
        _ => &[],
    });
    members.any(|member| matches!(member.semantic, Some(Semantic::Projection | Semantic::ViewProjection)))
}
