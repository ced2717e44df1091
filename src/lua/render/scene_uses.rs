//! `render.sceneUses`. Any module may ask it, so its answers belong to the VM and not to one technique.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use mlua::{Lua, Result, Value};

use crate::lua::binding::{argument, raise};
use crate::lua::question::Question;
use crate::lua::require::Modules;
use crate::lua::runtime::state;
use crate::plan::{SCENE_FEATURES, SceneFeatures};
use crate::source::{Code, Diagnostic, did_you_mean};

pub(crate) struct SceneQuestions {
    /// What the top level of a module is told. A module runs once, so in a VM that declares techniques for several
    /// scenes this has every feature.
    for_modules: Cell<SceneFeatures>,
    /// What all other code is told.
    for_techniques: Cell<SceneFeatures>,
    asked: RefCell<Vec<Question>>,
}

impl SceneQuestions {
    pub fn install(lua: &Lua) {
        let (for_modules, for_techniques) = (SceneFeatures::ALL.into(), SceneFeatures::ALL.into());
        lua.set_app_data(Rc::new(Self { for_modules, for_techniques, asked: RefCell::default() }));
    }

    /// Says that the VM serves only a scene with these features.
    pub fn fix(&self, features: SceneFeatures) {
        self.for_modules.set(features);
    }

    /// Runs `declare` for a scene with these features. It also gives all that has been asked since the last call.
    pub fn answering<T>(&self, features: SceneFeatures, declare: impl FnOnce() -> T) -> (T, Vec<Question>) {
        let before = self.for_techniques.replace(features);
        let result = declare();
        self.for_techniques.set(before);
        (result, self.asked.take())
    }
}

pub(super) fn scene_uses(lua: &Lua, [feature]: [Value; 1]) -> Result<bool> {
    let feature: String = argument(lua, "a feature of the scene", &feature)?;
    if !SCENE_FEATURES.contains(&feature.as_str()) {
        let message = format!("a scene has no feature named \"{feature}\"{}", did_you_mean(&feature, SCENE_FEATURES));
        let help = format!("the features are {}", SCENE_FEATURES.join(", "));
        return Err(raise(Diagnostic::error(Code::UnknownName, message).with_help(help)));
    }
    let questions = state::<SceneQuestions>(lua);
    let features = if state::<Modules>(lua).is_loading() { &questions.for_modules } else { &questions.for_techniques };
    let answer = features.get().has(&feature);
    let (question, mut asked) = (Question::SceneUses { feature, answer }, questions.asked.borrow_mut());
    if !asked.contains(&question) {
        asked.push(question);
    }
    Ok(answer)
}
