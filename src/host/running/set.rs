//! Changing parameters, options and the rest of the recipe.

use std::collections::BTreeMap;
use std::fmt::Display;

use super::Host;
use super::state::SettingsCheck;
use crate::load::Recipe;
use crate::load::note::Note;
use crate::load::settings::{self, Kind, SettingNames, Settings};
use crate::shader::Constant;
use crate::source::{Code, Diagnostic, Diagnostics};

/// All that has been set in a host, including what the present options leave with nothing to name.
#[derive(Clone, Debug)]
pub(crate) struct Tuning {
    /// Options and textures.
    pub others: BTreeMap<String, String>,
    pub parameters: BTreeMap<String, Constant>,
    pub notes: Vec<Note>,
}

/// Values are the same wherever they came from.
impl PartialEq for Tuning {
    fn eq(&self, other: &Self) -> bool {
        self.others == other.others && self.parameters == other.parameters
    }
}

impl Host {
    /// Sets a parameter, an option or a texture slot as `--set` does, by its name or any unambiguous
    /// tail of it. The value survives reloads.
    pub fn set(&mut self, name: &str, value: impl Display) -> Result<(), Diagnostics> {
        let value = value.to_string();
        // The value is the caller's own, even if a preset has given the same.
        self.recipe.notes.retain(|note| note.setting.1 != value);
        let Some(current) = &self.current else {
            return self.configure(|recipe| settings::replace(&mut recipe.settings, name, Some(&value)));
        };
        let (name, kind) = current.names.find(name).map(|(name, kind)| (name.to_owned(), kind))?;
        match kind {
            Kind::Parameter(ty) => Ok(self.set_parameter(&name, settings::parse(&name, ty, &value)?)?),
            _ if self.recipe.settings.contains(&(name.clone(), value.clone())) => Ok(()),
            _ => self
                .change(SettingsCheck::Passed, |recipe| settings::replace(&mut recipe.settings, &name, Some(&value))),
        }
    }

    /// Sets a parameter. That writes a uniform and builds nothing, so it suits every frame.
    pub fn set_parameter(&mut self, name: &str, value: impl Into<Constant>) -> Result<(), Diagnostic> {
        let value = value.into();
        let (name, Kind::Parameter(ty)) = self.current()?.names.find(name)? else {
            return Err(
                Diagnostic::error(Code::Setting, format!("\"{name}\" is not a parameter")).with_help("use `Host::set`")
            );
        };
        let converted = Constant::from_numbers(ty, &value.numbers().collect::<Vec<_>>());
        let converted = converted.filter(|value| value.numbers().all(f64::is_finite));
        let converted = converted.ok_or_else(|| settings::mismatch(name, ty, &value.to_string()))?;
        if self.parameters.insert(name.to_owned(), converted) != Some(converted) {
            self.forget_section();
        }
        Ok(())
    }

    /// The value that frames give a parameter: the one set, or else its default.
    #[doc(hidden)]
    pub fn parameter(&self, name: &str) -> Option<Constant> {
        let current = self.current.as_ref()?;
        let (name, Kind::Parameter(ty)) = current.names.find(name).ok()? else { return None };
        let declared = || current.loaded.plan().parameters.iter().find(|parameter| parameter.name == name);
        // A save may have changed the parameter's type since it was set.
        let set = self.parameters.get(name).copied().filter(|value| value.ty() == ty);
        set.or_else(|| Some(declared()?.default))
    }

    /// Gives a parameter, an option or a texture slot back its default.
    pub fn unset(&mut self, name: &str) -> Result<(), Diagnostics> {
        let name = self.current()?.names.find(name)?.0.to_owned();
        if self.parameters.remove(&name).is_some() {
            self.forget_section();
        }
        self.change(SettingsCheck::Passed, |recipe| settings::replace(&mut recipe.settings, &name, None))
    }

    /// Gives every parameter and option back its default, even those that the present options leave out.
    /// Textures stay as they are.
    pub(crate) fn unset_values(&mut self) -> Result<(), Diagnostics> {
        let mut kept = self.recipe.settings.clone();
        kept.retain(|(name, _)| matches!(self.find_setting(name), Some((_, Kind::Texture | Kind::ColorSpace))));
        self.parameters.clear();
        self.forget_section();
        self.change(SettingsCheck::Passed, |recipe| recipe.settings = kept)
    }

    /// The names and values that have been set, as `--set` takes them. One that the running technique lacks
    /// is left out.
    #[doc(hidden)]
    pub fn settings(&self) -> Vec<(String, String)> {
        let parameters = self.parameters.iter().map(|(name, value)| (name.clone(), value.to_string()));
        let applies =
            |setting: &(String, String)| self.current.as_ref().is_none_or(|current| current.names.accepts(setting));
        self.recipe.settings.iter().cloned().chain(parameters).filter(applies).collect()
    }

    /// The full name that a tail stands for in the running technique, and what it names.
    pub(crate) fn find_setting(&self, tail: &str) -> Option<(&str, Kind)> {
        self.current.as_ref()?.names.find(tail).ok()
    }

    /// All that has been set. It is `None` while a build has yet to accept the settings.
    pub(crate) fn tuning(&self) -> Option<Tuning> {
        (self.state.settings == SettingsCheck::Passed).then(|| Tuning {
            others: self.recipe.settings.iter().cloned().collect(),
            parameters: self.parameters.clone(),
            notes: self.recipe.notes.clone(),
        })
    }

    /// Puts back what [`Host::tuning`] gave. It builds only if an option or a texture differs.
    pub(crate) fn set_tuning(&mut self, tuning: &Tuning) -> Result<(), Diagnostics> {
        let needs_build = self.tuning().is_none_or(|present| present.others != tuning.others);
        self.parameters.clone_from(&tuning.parameters);
        self.forget_section();
        if !needs_build {
            return Ok(());
        }
        self.state.settings = SettingsCheck::Passed;
        let settings = tuning.others.clone().into_iter().collect();
        self.build_or_undo(
            Recipe { settings, notes: tuning.notes.clone(), ..self.recipe.clone() },
            SettingsCheck::Passed,
        )
    }

    /// Replaces all that has been set by the settings of a preset.
    pub(crate) fn replace_settings(&mut self, notes: Vec<Note>) -> Result<(), Diagnostics> {
        let settings = notes.iter().map(|note| note.setting.clone()).collect();
        let recipe = Recipe { settings, notes, ..self.recipe.clone() };
        let now = self.current.as_ref().and_then(|current| current.names.resolve(&recipe).ok());
        let is_all_known = now.as_ref().is_some_and(|settings| !settings.has_skipped);
        let Settings { parameters, others, notes, .. } = now.unwrap_or_default();
        let tuning = Tuning { others: others.into_iter().collect(), parameters, notes };
        if is_all_known && self.tuning().is_some_and(|present| present.others == tuning.others) {
            return self.set_tuning(&tuning);
        }
        // Only the build can tell which names the new options bring. Until then, those that are known take effect.
        let before = std::mem::replace(&mut self.parameters, tuning.parameters);
        self.forget_section();
        self.build_or_undo(recipe, SettingsCheck::Pending).inspect_err(|_| self.parameters = before)
    }

    /// Gives pending settings their full names, once a technique with these names has been built from them.
    /// `checked` holds the settings that the build checked, if it checked any.
    pub(super) fn accept_settings(&mut self, names: &SettingNames, checked: Option<Vec<(String, String)>>) {
        // The builder checks settings only once. If the renderer refused the technique of that build, the
        // settings are still pending here, and a later build that checked none has to apply them.
        if self.state.settings == SettingsCheck::Pending
            && let Ok(settings) = names.resolve(&self.recipe)
            && checked.map_or(!settings.has_skipped, |checked| checked == self.recipe.settings)
        {
            self.parameters.extend(settings.parameters);
            (self.recipe.settings, self.recipe.notes) = (settings.others, settings.notes);
            self.state.settings = SettingsCheck::Passed;
        }
    }

    /// What the host builds. Once a build has accepted its settings, the parameters among them move out, and
    /// only options and textures stay.
    pub(crate) fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    /// Edits the recipe: its captures, its extensions or even its source. If that changes it, it is built again.
    pub fn configure(&mut self, edit: impl FnOnce(&mut Recipe)) -> Result<(), Diagnostics> {
        self.change(SettingsCheck::Pending, edit)
    }

    /// Goes back to the technique as its author wrote it: forgets settings, captures and history, and
    /// raises the revision.
    pub fn reset(&mut self) -> Result<(), Diagnostics> {
        let mut recipe = self.recipe.clone();
        recipe.settings.clear();
        recipe.notes.clear();
        recipe.captures.clear();
        self.build_or_undo(recipe, SettingsCheck::Passed)?;
        self.parameters.clear();
        self.forget_section();
        self.reset_history();
        Ok(())
    }

    /// Starts history, persistent contents, `once` passes and the frame count again.
    #[doc(hidden)]
    pub fn reset_history(&mut self) {
        self.renderer.reset_history();
    }

    /// `check` says whether the settings that `edit` writes have been checked against the technique already.
    fn change(&mut self, check: SettingsCheck, edit: impl FnOnce(&mut Recipe)) -> Result<(), Diagnostics> {
        let mut recipe = self.recipe.clone();
        edit(&mut recipe);
        if recipe == self.recipe { Ok(()) } else { self.build_or_undo(recipe, check) }
    }

    fn build_or_undo(&mut self, recipe: Recipe, check: SettingsCheck) -> Result<(), Diagnostics> {
        let old_recipe = std::mem::replace(&mut self.recipe, recipe);
        let old_check = self.state.settings;
        let old_build = self.state.last_build.clone();
        if check == SettingsCheck::Pending && self.recipe.settings != old_recipe.settings {
            self.state.settings = SettingsCheck::Pending;
        }
        self.rebuild().inspect_err(|_| {
            self.recipe = old_recipe;
            self.state.settings = old_check;
            self.state.last_build = old_build;
            // The builder gets the old recipe back too, so that a later `watch` watches that one's files.
            // The host still has the old technique, so it drops the result.
            self.request_build();
            self.worker.finish();
            self.worker.take_result();
        })
    }

    pub(super) fn forget_section(&mut self) {
        if let Some(current) = &mut self.current {
            current.section.take();
        }
    }
}
