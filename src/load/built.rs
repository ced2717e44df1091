//! Opens a built file for one device, viewport and scene, and makes one from what has been loaded.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::Loaded;
use super::carried::Carried;
use super::models::OwnModel;
use super::source::Content;
use crate::plan::file::{self, BuiltPlan, BuiltScene, Contents, Packing, Texels};
use crate::plan::{Answer, Circumstances, Plan};
use crate::scene::{Image, without_paths};
use crate::shader::Constant;
use crate::source::{Code, Diagnostic};

/// All that a built file holds.
pub(crate) struct BuiltFile {
    /// What messages call it.
    name: String,
    /// The images of these are positions in `images`.
    plans: Vec<BuiltPlan<usize>>,
    images: Vec<Arc<Image>>,
    pub carried: Option<Arc<Carried>>,
}

/// The plan that a built file has for a device, a viewport and a scene, with its images in order.
pub(crate) struct Built {
    pub plan: Plan,
    pub images: Vec<Arc<Image>>,
    pub models: Arc<[Arc<OwnModel>]>,
    /// The questions that chose the plan, as they are answered here.
    pub answers: Vec<Answer>,
    /// The answers that the plan was made for.
    made_for: Vec<Answer>,
    /// Set if the file has no plan for the answers here, so that this is only its nearest.
    pub mismatch: Option<Diagnostic>,
}

/// Whether a file is meant as a built one, damaged or not.
#[cfg(feature = "lua")]
pub(crate) fn is_built_file(path: &Path) -> bool {
    use std::io::Read;
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jess")) {
        return true;
    }
    let mut start = [0; 5];
    // Reading a pipe would take bytes from the script in it.
    let was_read = path.is_file() && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    was_read && file::MAGIC.starts_with(&start)
}

impl BuiltFile {
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let name = path.display().to_string();
        let bytes = std::fs::read(path)
            .map_err(|error| Diagnostic::error(Code::CannotRead, format!("cannot read {name}: {error}")))?;
        Self::decode(&name, &bytes)
    }

    pub fn decode(name: &str, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let Contents { plans, images, scene } = file::decode(name, bytes)?;
        let names: BTreeMap<_, _> =
            plans.iter().flat_map(|built| built.images.iter().zip(&built.plan.images)).collect();
        let images = images.into_iter().enumerate().map(|(position, Texels { size, format, bytes })| {
            let name = names.get(&position).map(|source| source.name.clone()).unwrap_or_default();
            Arc::new(Image { name, size, format, bytes })
        });
        let carried = scene.map(|scene| Arc::new(Carried::new(name, scene)));
        Ok(Self { name: name.to_owned(), images: images.collect(), plans, carried })
    }

    /// The first plan that draws the right picture in these circumstances.
    pub fn choose(&self, circumstances: Circumstances) -> Result<Built, Diagnostic> {
        let Self { name, plans, .. } = self;
        let holds = |answer: &Answer| answer.allows(circumstances);
        // Another scene may suit another plan, whose questions need not be those of this one.
        let of_scene = plans.iter().flat_map(|built| &built.answers).filter(|answer| answer.is_of_scene());
        let right = plans.iter().find(|built| built.answers.iter().all(holds));
        // Later plans expect more of the scene, so they leave less of it out.
        let nearest = || plans.iter().rfind(|built| built.answers.iter().all(|it| it.is_of_scene() || holds(it)));
        let chosen = right.or_else(nearest).unwrap_or(&plans[0]);
        let BuiltPlan { answers, plan, images, models } = chosen.clone();
        let mismatch = answers.iter().find(|answer| !holds(answer)).map(|answer| {
            let message = format!("{name} was made where {answer}, so it may not draw what its script would draw here");
            Diagnostic::warning(Code::NeedsScript, message)
                .with_help("`jess build SCRIPT -o OUT` makes a file that is right for every answer")
        });
        let images = images.into_iter().map(|position| self.images[position].clone()).collect();
        let questions = answers.iter().filter(|answer| !answer.is_of_scene()).chain(of_scene);
        let asked = questions.map(|answer| answer.asked_in(circumstances)).collect();
        let unpack = |(source, pack)| OwnModel::unpack(source, pack, circumstances.capabilities.texture_size);
        let models = plan.models.iter().zip(models).map(unpack).collect::<Result<_, _>>()?;
        Ok(Built { images, models, plan, answers: asked, made_for: answers, mismatch })
    }
}

/// What was loaded, if it came from a built file that had no plan for the circumstances.
pub(super) fn misfit(loaded: &Loaded) -> Option<&Built> {
    match &loaded.planned.declared.content {
        Content::Built(built) if built.mismatch.is_some() => Some(built),
        _ => None,
    }
}

/// A plan as a file holds it. `parameters` replace the defaults.
pub(super) fn stored_plan<'a>(
    loaded: &'a Loaded,
    parameters: &BTreeMap<String, Constant>,
) -> BuiltPlan<Texels<&'a [u8]>> {
    let mut plan = Plan::clone(loaded.plan());
    for parameter in &mut plan.parameters {
        let value = parameters.get(&parameter.name).filter(|value| value.ty() == parameter.default.ty());
        parameter.default = value.copied().unwrap_or(parameter.default);
    }
    let images =
        loaded.images().iter().map(|image| Texels { size: image.size, format: image.format, bytes: &image.bytes[..] });
    let models = loaded.models.iter().map(|model| without_paths(&model.pack)).collect();
    // A plan that did not suit its answers keeps those that it was made for, so that the new file warns too.
    let answers = misfit(loaded).map_or(loaded.answers(), |built| &built.made_for);
    BuiltPlan { answers: answers.to_vec(), plan, images: images.collect(), models }
}

/// A file with one plan. `parameters` replace the defaults.
pub(crate) fn encode(
    loaded: &Loaded,
    parameters: &BTreeMap<String, Constant>,
    scene: Option<BuiltScene>,
) -> Result<Vec<u8>, Diagnostic> {
    file::encode(vec![stored_plan(loaded, parameters)], scene, Packing::Quick)
}
