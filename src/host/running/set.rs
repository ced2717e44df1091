//! Changing parameters, options and the rest of the recipe.

use std::fmt::Display;

use super::Host;
use super::state::SettingsCheck;
use crate::load::Recipe;
use crate::load::settings::{self, Kind};
use crate::shader::Constant;
use crate::source::{Code, Diagnostic, Diagnostics};

impl Host {
    /// Sets a parameter, an option or a texture slot as `--set` does, by its name or any unambiguous
    /// tail of it. The value survives reloads.
    pub fn set(&mut self, name: &str, value: impl Display) -> Result<(), Diagnostics> {
        let value = value.to_string();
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

    /// The names and values that have been set, as `--set` takes them. One that the running technique lacks
    /// is left out.
    #[doc(hidden)]
    pub fn settings(&self) -> Vec<(String, String)> {
        let parameters = self.parameters.iter().map(|(name, value)| (name.clone(), value.to_string()));
        let applies = |setting: &(String, String)| {
            self.current.as_ref().is_none_or(|current| current.names.resolve(std::slice::from_ref(setting)).is_ok())
        };
        self.recipe.settings.iter().cloned().chain(parameters).filter(applies).collect()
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

    fn forget_section(&mut self) {
        if let Some(current) = &mut self.current {
            current.section.take();
        }
    }
}
