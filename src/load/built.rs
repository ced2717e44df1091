//! Opens a built file for one device, viewport and scene, and makes one from what has been loaded.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::Loaded;
use super::models::OwnModel;
use crate::plan::file::{self, BuiltPlan, Texels};
use crate::plan::{Answer, Circumstances, Plan};
use crate::scene::Image;
use crate::shader::Constant;
use crate::source::{Code, Diagnostic};

/// The plan that a built file has for a device, a viewport and a scene, with its images in order.
pub(crate) struct Built {
    pub plan: Plan,
    pub images: Vec<Arc<Image>>,
    pub models: Arc<[Arc<OwnModel>]>,
    /// The questions that chose the plan, as they are answered here.
    pub answers: Vec<Answer>,
    /// Set if the file has no plan for those answers, so that this is its first.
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

impl Built {
    pub fn read(path: &Path, circumstances: Circumstances) -> Result<Self, Diagnostic> {
        let name = path.display().to_string();
        let bytes = std::fs::read(path)
            .map_err(|error| Diagnostic::error(Code::CannotRead, format!("cannot read {name}: {error}")))?;
        Self::decode(&name, &bytes, circumstances)
    }

    pub fn decode(name: &str, bytes: &[u8], circumstances: Circumstances) -> Result<Self, Diagnostic> {
        let mut plans = file::decode(name, bytes)?;
        let holds = |answer: &Answer| answer.allows(circumstances);
        // Another scene may suit another plan, whose questions need not be those of this one.
        let of_scene = plans.iter().flat_map(|built| &built.answers).filter(|answer| answer.is_of_scene());
        let of_scene: Vec<_> = of_scene.cloned().collect();
        let position = plans.iter().position(|built| built.answers.iter().all(holds)).unwrap_or(0);
        let BuiltPlan { answers, plan, images, models } = plans.swap_remove(position);
        let mismatch = answers.iter().find(|answer| !holds(answer)).map(|answer| {
            let message = format!("{name} was made where {answer}, so it may not draw what its script would draw here");
            Diagnostic::warning(Code::NeedsScript, message)
                .with_help("`jess build` makes a file that is right for every answer")
        });
        let images = plan.images.iter().zip(images).map(|(source, Texels { size, format, bytes })| {
            Arc::new(Image { name: source.name.clone(), size, format, bytes: bytes.to_vec() })
        });
        let answers = answers.iter().filter(|answer| !answer.is_of_scene()).chain(&of_scene);
        let answers = answers.map(|answer| answer.asked_in(circumstances)).collect();
        let unpack = |(source, pack)| OwnModel::unpack(source, pack, circumstances.capabilities.texture_size);
        let models = plan.models.iter().zip(models).map(unpack).collect::<Result<_, _>>()?;
        Ok(Self { images: images.collect(), models, plan, answers, mismatch })
    }
}

/// A plan as a file holds it. `parameters` replace the defaults.
pub(super) fn stored_plan<'a>(loaded: &'a Loaded, parameters: &BTreeMap<String, Constant>) -> BuiltPlan<'a> {
    let mut plan = Plan::clone(loaded.plan());
    for parameter in &mut plan.parameters {
        let value = parameters.get(&parameter.name).filter(|value| value.ty() == parameter.default.ty());
        parameter.default = value.copied().unwrap_or(parameter.default);
    }
    let images =
        loaded.images().iter().map(|image| Texels { size: image.size, format: image.format, bytes: &image.bytes });
    let models = loaded.models.iter().map(|model| model.pack.clone()).collect();
    BuiltPlan { answers: loaded.answers().to_vec(), plan, images: images.collect(), models }
}

/// A file with one plan. `parameters` replace the defaults.
pub(crate) fn encode(loaded: &Loaded, parameters: &BTreeMap<String, Constant>) -> Vec<u8> {
    file::encode(vec![stored_plan(loaded, parameters)])
}
