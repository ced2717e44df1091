//! From a recipe to a plan, doing only the steps that no cache can answer.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use super::cache::Recent;
use super::carried::Carried;
use super::images::Images;
use super::loaded::Planned;
use super::models::{Models, OwnModel};
use super::names::unmatched;
use super::note::Note;
use super::settings::{SettingNames, Textures};
use super::source::{Content, Declared, Trace};
use super::{Loaded, Recipe, Source};
use crate::plan::retarget::retarget;
use crate::plan::{Capabilities, Circumstances, ImageSource, Plan, SceneFeatures};
use crate::render::TargetFormat;
use crate::scene::{Image, Scene};
use crate::source::{Code, Diagnostic, Diagnostics};
use crate::technique::{Compiled, Earlier, Technique};

/// How many script runs are kept, and how many plans.
const CACHED: usize = 16;

/// How much work has been done, and how much was saved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// Plans made.
    pub compiles: u64,
    /// Loads and frames that found their plan already made.
    pub cache_hits: u64,
    /// Times that a source was run or read.
    pub script_runs: u64,
    /// Image files decoded.
    pub images_decoded: u64,
}

/// Runs scripts, compiles them and decodes their images, with no GPU.
///
/// A script runs once for each distinct set of answers to the questions that it asked. The last 16
/// runs and plans are kept, until another source is loaded or [`Loader::forget`] is called.
pub struct Loader {
    pub(super) capabilities: Capabilities,
    /// What `render.sceneUses` answers from.
    pub(crate) scene: SceneFeatures,
    /// What the caches of runs and plans were filled from.
    subject: Option<Subject>,
    runs: Recent<Arc<Declared>, CACHED>,
    plans: Recent<Arc<Planned>, CACHED>,
    /// This outlives any change of files, since a pass is taken from it only if its program is the same.
    earlier: Earlier,
    images: Images,
    models: Models,
    trace: Trace,
    /// The image files of the latest plan. The cache does not list those that failed, and they have to be watched
    /// too.
    wanted_images: Vec<PathBuf>,
    counters: Counters,
    /// Whether `counters` has the next plan already.
    is_counted: bool,
    /// While this is above zero, a slow script is stopped.
    pub(crate) waiting_saves: Arc<AtomicUsize>,
}

/// The parts of a recipe that no cached run outlives a change to.
#[derive(PartialEq)]
struct Subject {
    source: Source,
    extensions: Vec<PathBuf>,
    output: Option<TargetFormat>,
    allow_read: Vec<PathBuf>,
}

impl Loader {
    /// A loader that checks techniques against a device's capabilities.
    pub fn new(capabilities: Capabilities) -> Self {
        Self {
            capabilities,
            scene: SceneFeatures::ALL,
            subject: None,
            runs: Recent::default(),
            plans: Recent::default(),
            earlier: Earlier::default(),
            images: Images::default(),
            models: Models::default(),
            trace: Trace::default(),
            wanted_images: Vec::new(),
            counters: Counters::default(),
            is_counted: false,
            waiting_saves: Arc::default(),
        }
    }

    /// Makes later plans only for what this scene uses, which makes them quicker. Until then they suit any scene.
    pub fn set_scene(&mut self, scene: &Scene) {
        self.scene = scene.features();
    }

    /// Makes a recipe's plan, or finds it. A setting that names nothing in it is an error.
    pub fn load(&mut self, recipe: &Recipe) -> Result<Loaded, Diagnostics> {
        let mut loaded = self.load_leniently(recipe)?;
        let settings = SettingNames::of(&loaded).resolve(recipe)?;
        Arc::make_mut(&mut loaded.warnings).extend(settings.warnings);
        Ok(loaded)
    }

    /// Every error and warning. Unlike [`Loader::load`], it accepts a module that returns no technique.
    pub fn check(&mut self, recipe: &Recipe) -> Diagnostics {
        self.check_for(recipe, None)
    }

    /// [`Loader::check`], with the warnings that come of drawing `scene`, if there is one.
    pub(crate) fn check_for(&mut self, recipe: &Recipe, scene: Option<&Scene>) -> Diagnostics {
        let warnings = self.declare(recipe, self.scene).and_then(|declared| match declared.content {
            #[cfg(feature = "lua")]
            Content::Library(_) => Ok(declared.warnings.clone()),
            _ => {
                let loaded = self.load(recipe)?;
                let of_scene = scene.into_iter().flat_map(|scene| loaded.scene_warnings(scene));
                Ok(loaded.warnings().iter().cloned().chain(of_scene).collect())
            }
        });
        warnings.unwrap_or_else(|errors| errors)
    }

    /// Forgets all that came from files, so that the next load sees them as they are then.
    pub fn forget(&mut self) {
        self.forget_changed(|_| true);
        self.forget_runs();
    }

    /// The totals so far.
    pub fn counters(&self) -> Counters {
        Counters { images_decoded: self.images.decoded, ..self.counters }
    }

    /// The lines that scripts have printed since this was last called.
    #[doc(hidden)]
    pub fn take_printed(&mut self) -> Vec<String> {
        std::mem::take(&mut self.trace.printed)
    }

    /// The scene that a recipe's source carries, if it is a built file. It runs no script.
    pub(crate) fn carried(&mut self, recipe: &Recipe) -> Result<Option<Arc<Carried>>, Diagnostic> {
        self.turn_to(recipe);
        Ok(recipe.source.built_file(&mut self.trace)?.and_then(|file| file.carried.clone()))
    }

    /// Fills the caches for the next load, which may differ in [`Recipe::compute`]. The two count as one.
    pub(crate) fn load_ahead(&mut self, recipe: &Recipe) -> Result<(), Diagnostics> {
        self.load(recipe)?;
        self.is_counted = true;
        Ok(())
    }

    /// Ignores settings that name nothing, as an edit to the script may have left them.
    pub(crate) fn load_leniently(&mut self, recipe: &Recipe) -> Result<Loaded, Diagnostics> {
        // Which models a technique has is known only once it has run. If they use more than the scene, it runs again.
        let mut model_features = SceneFeatures::NONE;
        loop {
            let loaded = self.load_with(recipe, model_features)?;
            if loaded.fits_scene(self.scene) || loaded.model_features == model_features {
                return Ok(loaded);
            }
            model_features = loaded.model_features;
        }
    }

    fn load_with(&mut self, recipe: &Recipe, model_features: SceneFeatures) -> Result<Loaded, Diagnostics> {
        let declared = self.declare(recipe, self.scene | model_features)?;
        let planned = self.plan(declared, recipe)?;
        let images = self.images(&planned, recipe)?;
        let models = self.models(&planned)?;
        let mut warnings = planned.warnings.clone();
        for (position, (source, model)) in planned.plan.models.iter().zip(&*models).enumerate() {
            warnings.extend(model.warnings.iter().map(|warning| warning.clone().at(source.origin.clone())));
            warnings.extend(unmatched(&planned.plan, Some(position), &model.scene));
        }
        let model_features = models.iter().map(|model| model.scene.features()).chain([model_features]).collect();
        Ok(Loaded { warnings: Arc::new(warnings), planned, images, models, model_features })
    }

    /// Forgets only what came from the changed files. Saving an image runs no script, and saving a script decodes no
    /// image.
    pub(crate) fn forget_changed(&mut self, changed: impl Fn(&Path) -> bool) {
        if self.trace.paths.iter().any(|path| changed(path)) {
            self.forget_runs();
        }
        self.models.forget(&changed);
        self.images.forget(changed);
    }

    /// Every file that the caches or the latest failure depend on.
    pub(crate) fn paths(&self) -> BTreeSet<&Path> {
        let wanted = self.trace.paths.iter().chain(&self.wanted_images);
        wanted.map(PathBuf::as_path).chain(self.images.paths()).chain(self.models.paths()).collect()
    }

    /// Takes the images and models that another loader has decoded.
    #[cfg(feature = "viewer")]
    pub(crate) fn borrow_files(&mut self, loaded: &Loaded) {
        self.models.borrow(&loaded.models);
        for (source, image) in loaded.plan().images.iter().zip(loaded.images()) {
            self.images.insert(source, image.clone());
        }
    }

    fn forget_runs(&mut self) {
        self.runs.clear();
        self.plans.clear();
        self.trace.paths.clear();
        self.trace.built = None;
    }

    /// Empties the caches if they were filled from something else.
    fn turn_to(&mut self, recipe: &Recipe) {
        let subject = Some(Subject {
            source: recipe.source.clone(),
            extensions: recipe.extensions.clone(),
            output: recipe.output,
            allow_read: recipe.allow_read.clone(),
        });
        if self.subject != subject {
            self.subject = subject;
            self.forget_runs();
        }
    }

    fn declare(&mut self, recipe: &Recipe, scene: SceneFeatures) -> Result<Arc<Declared>, Diagnostics> {
        self.turn_to(recipe);
        let circumstances = Circumstances { capabilities: &self.capabilities, viewport_height: recipe.size[1], scene };
        if let Some(declared) = self.runs.find(|declared| declared.serves(recipe, circumstances)) {
            return Ok(declared.clone());
        }
        self.counters.script_runs += 1;
        let declared = Arc::new(Declared::read(recipe, circumstances, &self.waiting_saves, &mut self.trace)?);
        self.runs.insert(declared.clone());
        Ok(declared)
    }

    fn plan(&mut self, declared: Arc<Declared>, recipe: &Recipe) -> Result<Arc<Planned>, Diagnostics> {
        let (textures, options) = (Textures::of(&declared, recipe)?, recipe.compile_options());
        let is_wanted = |known: &Arc<Planned>| {
            Arc::ptr_eq(&known.declared, &declared) && known.textures == textures && known.options == options
        };
        let uncounted = u64::from(!std::mem::take(&mut self.is_counted));
        if let Some(planned) = self.plans.find(is_wanted) {
            self.counters.cache_hits += uncounted;
            return Ok(planned.clone());
        }
        self.counters.compiles += uncounted;
        let mut warnings = declared.warnings.clone();
        let (mut plan, compiled) = match &declared.content {
            Content::Technique(technique) => {
                let (technique, compiled) = self.compile(technique, &textures, recipe)?;
                warnings.extend(compiled.warnings.clone());
                (compiled.plan.clone(), Some((technique, compiled)))
            }
            Content::Built(built) => (Arc::new(adapt(&built.plan, &textures, recipe)?), None),
            #[cfg(feature = "lua")]
            Content::Library(error) => return Err(error.clone().into()),
        };
        if let Some(format) = recipe.output {
            retarget(&mut plan, format, &self.capabilities)?;
        }
        let planned = Arc::new(Planned { declared, textures, options, compiled, plan, warnings });
        self.plans.insert(planned.clone());
        Ok(planned)
    }

    fn compile(
        &mut self,
        technique: &Arc<Technique>,
        textures: &Textures,
        recipe: &Recipe,
    ) -> Result<(Arc<Technique>, Compiled), Diagnostics> {
        let mut technique = technique.clone();
        for (name, path) in &textures.files {
            Arc::make_mut(&mut technique).set_texture(name, path.into())?;
        }
        for (name, &is_srgb) in &textures.is_srgb {
            Arc::make_mut(&mut technique).set_color_space(name, is_srgb);
        }
        let compiled = technique.compile_after(&mut self.earlier, &self.capabilities, &recipe.compile_options())?;
        Ok((technique, compiled))
    }

    fn models(&mut self, Planned { declared, plan, .. }: &Planned) -> Result<Arc<[Arc<OwnModel>]>, Diagnostics> {
        match &declared.content {
            Content::Built(built) => Ok(built.models.clone()),
            _ => self.models.load(&plan.models, declared.scope.as_ref(), self.capabilities.texture_size),
        }
    }

    fn images(&mut self, planned: &Planned, recipe: &Recipe) -> Result<Arc<[Arc<Image>]>, Diagnostics> {
        let embedded = |index: usize| match &planned.declared.content {
            Content::Built(built) if built.plan.images[index].path == planned.plan.images[index].path => {
                Some(&built.images[index])
            }
            _ => None,
        };
        let indices = 0..planned.plan.images.len();
        let files: Vec<_> = indices
            .clone()
            .filter(|&index| embedded(index).is_none())
            .map(|index| placed(planned.plan.images[index].clone(), recipe))
            .collect();
        self.wanted_images = files.iter().map(|image| image.path.clone()).collect();
        check_confined(planned, &files, recipe)?;
        let mut decoded = self.images.load(&files, self.capabilities.texture_size)?.into_iter();
        let embedded = |index: usize| Some(relabelled(embedded(index)?, &planned.plan.images[index], planned));
        Ok(indices.filter_map(|index| embedded(index).or_else(|| decoded.next())).collect())
    }
}

/// The image, with the line of the preset that names its file as the place for any error.
fn placed(image: ImageSource, recipe: &Recipe) -> ImageSource {
    let names_it = |note: &&Note| note.file.as_ref().is_ok_and(|file| image.path == Path::new(file));
    let origin = recipe.notes.iter().find(names_it).and_then(|note| note.origin.clone());
    ImageSource { origin: origin.or(image.origin), ..image }
}

/// A built file's image in the colour space that was set. One that holds floats was made linear when it was built.
fn relabelled(image: &Arc<Image>, source: &ImageSource, planned: &Planned) -> Arc<Image> {
    let format = match (image.format, planned.textures.is_srgb.get(&source.name)) {
        (TargetFormat::Rgba8Unorm, Some(true)) => TargetFormat::Rgba8UnormSrgb,
        (TargetFormat::Rgba8UnormSrgb, Some(false)) => TargetFormat::Rgba8Unorm,
        _ => return image.clone(),
    };
    Arc::new(Image { format, ..Image::clone(image) })
}

/// Refuses the images that a script names outside its project. A file that a setting names is the user's own choice.
/// It is checked at every load, since a file can be replaced by a link while it is watched.
fn check_confined(planned: &Planned, files: &[ImageSource], recipe: &Recipe) -> Result<(), Diagnostics> {
    let Some(scope) = &planned.declared.scope else { return Ok(()) };
    // A preset's textures were checked when it was opened. The text that it gives an option was not.
    let typed = recipe.settings.iter().filter(|setting| recipe.note(setting).is_none()).map(|(_, value)| value);
    let chosen: Vec<_> = typed.chain(planned.textures.files.values()).map(Path::new).collect();
    let is_users = |image: &ImageSource| chosen.contains(&&*image.path);
    let refusal = |image: &ImageSource| Some(scope.check(&image.path).err()?.at(image.origin.clone()));
    let errors: Diagnostics = files.iter().filter(|image| !is_users(image)).filter_map(refusal).collect();
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

/// A built plan with other files in its texture slots. Nothing else about it can change.
fn adapt(plan: &Plan, textures: &Textures, recipe: &Recipe) -> Result<Plan, Diagnostic> {
    if let Some(capture) = recipe.captures.first() {
        let message = format!("cannot capture \"{}\": a built file keeps only its output", capture.resource);
        return Err(Diagnostic::error(Code::NeedsScript, message).with_help("open the script that it was built from"));
    }
    let mut plan = plan.clone();
    for image in &mut plan.images {
        if let Some(path) = textures.files.get(&image.name) {
            image.path = path.into();
        }
        image.srgb = textures.is_srgb.get(&image.name).copied().unwrap_or(image.srgb);
    }
    Ok(plan)
}
