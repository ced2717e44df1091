//! Combines a preset with flags, or with what a host shows.

use super::{Preset, Unsaid};
use crate::host::{Host, Inherits, Staging};
use crate::load::Recipe;
use crate::load::note::Note;
use crate::source::{Code, Diagnostic, Diagnostics};

impl Preset {
    /// Adds its settings to a recipe. Those that the recipe has already override them.
    pub fn lay_under(&self, recipe: &mut Recipe) {
        let mut notes = self.notes();
        notes.retain(|note| recipe.settings.iter().all(|(name, _)| *name != note.setting.0));
        recipe.settings.splice(..0, notes.iter().map(|note| note.setting.clone()));
        recipe.notes.extend(notes);
    }

    /// Its scene and camera, with whatever `flags` says in place of its own.
    pub fn staging_under(&self, flags: Staging) -> Result<Staging, Diagnostic> {
        let Some(mut own) = self.staging.clone() else { return Ok(flags) };
        if flags.path.is_none() {
            self.check_scene()?;
        } else if !self.unsaid.file && !own.shows(flags.path.as_deref()) {
            // Its names are those of another model.
            own = Staging { camera: None, ..Staging::default().with_camera_of(&own) };
        }
        // Of a built file's own scene, only what the preset leaves out remains.
        let Inherits { model, names, camera } = flags.inherits;
        let Unsaid { file, scene, camera: lacks_camera } = self.unsaid;
        let inherits = Inherits { model: model && file, names: names && scene, camera: camera && lacks_camera };
        Ok(Staging { inherits, ..flags }.over(own))
    }

    /// Makes a host show the preset. Whatever it does not set gets its default, and a name that the technique lacks
    /// is skipped with a warning. A scene that is open already is not read again.
    ///
    /// In a host that is watching, the builds may yet fail. A [`Trial`](super::Trial) then puts everything back.
    pub fn apply(&self, host: &mut Host) -> Result<(), Diagnostics> {
        if let Some(own) = &self.staging {
            let present = host.staging();
            let is_same_scene =
                self.unsaid.file || (own.shows(present.path.as_deref()) && !present.follows_technique());
            if !is_same_scene {
                self.check_scene()?;
            }
            let mut staging = own.clone();
            staging.allow_read.clone_from(&host.recipe().allow_read);
            if self.unsaid.scene {
                staging = Staging { origins: staging.origins, ..present.clone() }.with_camera_of(own);
            }
            if is_same_scene {
                staging.path.clone_from(&present.path);
                staging.inherits = present.inherits;
            }
            if self.unsaid.camera && is_same_scene {
                staging = staging.with_camera_of(&present);
            }
            host.restage(staging)?;
        }
        host.replace_settings(self.notes().into_iter().map(|note| Note { is_optional: true, ..note }).collect())
    }

    /// A note for each setting, including any that was added since the file was read.
    fn notes(&self) -> Vec<Note> {
        let note = |setting: &(String, String)| match self.notes.iter().find(|note| note.setting == *setting) {
            Some(note) => note.clone(),
            None => Note { setting: setting.clone(), origin: None, file: Ok(setting.1.clone()), is_optional: false },
        };
        self.settings.iter().map(note).collect()
    }

    /// Fails if the scene's file is outside the project, or is missing.
    fn check_scene(&self) -> Result<(), Diagnostic> {
        if let Some(refusal) = &self.scene_refusal {
            return Err(refusal.clone());
        }
        match self.staging.as_ref().and_then(|staging| staging.path.as_ref()) {
            Some(path) if !path.exists() => {
                let message = format!("cannot read {}: no such file", path.display());
                Err(Diagnostic::error(Code::CannotRead, message).at(self.scene_origin.clone()))
            }
            _ => Ok(()),
        }
    }
}
