//! Combines a preset with flags, or with what a host shows.

use super::Preset;
use crate::host::{Host, Staging};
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
            own = Staging { camera: None, ..with_camera_of(Staging::default(), &own) };
        }
        if flags.camera.is_some() {
            own = with_camera_of(own, &Staging::default());
        }
        let either = |flags: Vec<String>, own| if flags.is_empty() { own } else { flags };
        let ([eye, look_at], [own_eye, own_look_at]) = (flags.aim(), own.aim());
        let staging = Staging {
            path: flags.path.or(own.path),
            animation: flags.animation.or(own.animation),
            variant: flags.variant.or(own.variant),
            select: either(flags.select, own.select),
            hide: either(flags.hide, own.hide),
            camera: flags.camera.or(own.camera),
            fov_degrees: flags.fov_degrees.or(own.fov_degrees),
            allow_read: flags.allow_read,
            origins: [flags.origins, own.origins].concat(),
            ..Staging::default()
        };
        Ok(staging.aimed(eye.or(own_eye), look_at.or(own_look_at)))
    }

    /// Makes a host show the preset. Whatever it does not set gets its default, and a name that the technique lacks
    /// is skipped with a warning. A scene that is open already is not read again.
    ///
    /// In a host that is watching, the builds may yet fail. A [`Trial`](super::Trial) then puts everything back.
    pub fn apply(&self, host: &mut Host) -> Result<(), Diagnostics> {
        if let Some(own) = &self.staging {
            let present = host.staging();
            let is_same_scene = self.unsaid.file || own.shows(present.path.as_deref());
            if !is_same_scene {
                self.check_scene()?;
            }
            let mut staging = own.clone();
            staging.allow_read.clone_from(&host.recipe().allow_read);
            if self.unsaid.scene {
                staging = with_camera_of(Staging { origins: staging.origins, ..present.clone() }, own);
            }
            if is_same_scene {
                staging.path.clone_from(&present.path);
            }
            if self.unsaid.camera && is_same_scene {
                staging = with_camera_of(staging, &present);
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

fn with_camera_of(scene: Staging, other: &Staging) -> Staging {
    let &Staging { eye, look_at, exact, fov_degrees, .. } = other;
    Staging { camera: other.camera.clone(), eye, look_at, exact, fov_degrees, ..scene }
}
