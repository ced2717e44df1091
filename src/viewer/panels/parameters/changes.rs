//! The changes that may fail or take a while: a preset, a texture's file, and a write to the source.

use std::path::{Path, PathBuf};

use egui::{Label, RichText, Ui};

use super::history::{History, Switch, Way};
use super::theme;
use crate::host::{Host, Staging};
use crate::load::Loaded;
use crate::load::settings::Kind;
use crate::preset::{Preset, Trial, write_default};
use crate::source::{Code, Diagnostics, Report};
use crate::viewer::session::Session;

/// The panel shows no more errors than this. The terminal gets them all.
const MOST_SHOWN: usize = 3;

#[derive(Default)]
pub(super) struct Changes {
    history: History,
    pending: Option<Pending>,
    refusal: Option<Refusal>,
    /// The models and images that the user has had open. A preset may name them wherever they lie.
    seen: Vec<PathBuf>,
    /// The settings that were written to their source, each with the default that it had. They are unset once the
    /// reload brings another default. Any sooner, and the old one would show for a moment.
    written: Vec<(String, String)>,
}

/// A change whose build has not ended.
struct Pending {
    trial: Trial,
    /// For a preset, its file and what the scene and the camera were before it.
    preset: Option<(PathBuf, Staging)>,
}

/// Why the last change was not made.
struct Refusal {
    errors: Diagnostics,
    preset: Option<PathBuf>,
}

impl Changes {
    pub fn new(preset: Option<PathBuf>) -> Self {
        let mut changes = Self::default();
        changes.history.preset = preset;
        changes
    }

    /// The file of the preset that was last switched to or saved.
    pub fn preset(&self) -> Option<&PathBuf> {
        self.history.preset.as_ref()
    }

    pub fn update(&mut self, ui: &Ui, session: &mut Session) {
        if self.pending.is_some() && !session.host.is_building() {
            session.poll();
            self.finish(session);
        }
        if self.pending.is_none() {
            self.unset_written(session);
            self.history.update(ui, session);
        }
    }

    pub fn can_go(&self, host: &Host, way: Way) -> bool {
        self.pending.is_none() && self.history.can_go(host, way)
    }

    pub fn go(&mut self, session: &mut Session, way: Way) {
        self.history.go(session, way);
    }

    /// Switches to a preset that may have been downloaded.
    pub fn switch(&mut self, session: &mut Session, path: &Path) {
        self.note_open_files(&session.host);
        let mut recipe = session.host.recipe().clone();
        recipe.allow_read.extend(self.seen.iter().cloned());
        self.apply(session, path, Preset::open(path, &recipe));
    }

    pub fn save(&mut self, session: &mut Session, path: PathBuf) {
        self.note_open_files(&session.host);
        match Preset::of(&session.host).write(&path) {
            Ok(()) => {
                session.note(format!("saved {}", path.display()));
                (self.history.preset, self.refusal) = (Some(path), None);
            }
            Err(error) => self.refuse(session, error.into()),
        }
    }

    /// Fills a texture slot from a file, or with `None` gives it back its default.
    pub fn set_texture(&mut self, session: &mut Session, name: &str, file: Option<&str>) {
        self.attempt(session, None, |host| match file {
            Some(file) => host.set(name, file),
            None => host.unset(name),
        });
    }

    pub fn write_to_source(&mut self, session: &mut Session, name: &str) {
        match write_default(&session.host, name) {
            Ok(origin) => {
                self.refusal = None;
                let default = session.host.loaded().and_then(|loaded| default_of(loaded, name));
                self.written.extend(default.map(|default| (name.to_owned(), default)));
                session.note(format!("wrote {name} to {}:{}", origin.file.name, origin.line));
            }
            Err(error) => self.refuse(session, error.into()),
        }
    }

    /// Shows errors in the panel until the next change, and leaves them in the terminal.
    pub fn refuse(&mut self, session: &mut Session, errors: Diagnostics) {
        for error in errors.iter() {
            session.note(Report::Short.format(error));
        }
        self.refusal = Some(Refusal { errors, preset: None });
    }

    pub fn show_refusal(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some(Refusal { errors, preset }) = &self.refusal else { return };
        let outside = preset.clone().filter(|_| errors.iter().any(|error| error.code == Code::OutsideProject));
        let card = theme::card(theme::ERROR).show(ui, |ui| {
            ui.set_width(ui.available_width());
            for error in errors.iter().take(MOST_SHOWN) {
                let place = error.origin.as_ref().map(|origin| theme::place(origin) + ": ").unwrap_or_default();
                ui.add(Label::new(RichText::new(place + &error.message).color(theme::ERROR)).wrap());
                error.help.iter().filter(|_| outside.is_none()).for_each(|help| theme::hint(ui, help));
            }
            if errors.len() > MOST_SHOWN {
                theme::hint(ui, format!("and {} more", errors.len() - MOST_SHOWN));
            }
            let buttons = ui.horizontal(|ui| {
                let closes = ui.button("Close").clicked();
                let trust = |ui: &mut Ui| ui.button("Open anyway").on_hover_text("Let this preset read any file");
                (closes, outside.is_some() && trust(ui).clicked())
            });
            buttons.inner
        });
        match (card.inner, outside) {
            ((true, _), _) => self.refusal = None,
            ((_, true), Some(path)) => self.apply(session, &path, Preset::read(&path)),
            _ => {}
        }
    }

    fn apply(&mut self, session: &mut Session, path: &Path, preset: Result<Preset, Diagnostics>) {
        match preset {
            Ok(preset) => self.attempt(session, Some(path), |host| preset.apply(host)),
            Err(errors) => self.refuse(session, errors),
        }
    }

    /// Starts a change that is taken back if its build fails.
    fn attempt(
        &mut self,
        session: &mut Session,
        preset: Option<&Path>,
        change: impl FnOnce(&mut Host) -> Result<(), Diagnostics>,
    ) {
        if self.pending.is_none() {
            self.history.record(&session.host, None);
        }
        let (trial, staging) = (Trial::begin(&session.host), session.host.staging());
        if let Err(errors) = change(&mut session.host) {
            self.refuse(session, errors);
            return self.refusal.iter_mut().for_each(|refusal| refusal.preset = preset.map(Path::to_owned));
        }
        session.invalidate();
        self.refusal = None;
        // If an earlier change is still being built, the two stand or fall together.
        let pending = self.pending.get_or_insert(Pending { trial, preset: None });
        if let Some(path) = preset {
            let staging = pending.preset.take().map_or(staging, |(_, earlier)| earlier);
            pending.preset = Some((path.to_owned(), staging));
        }
    }

    fn finish(&mut self, session: &mut Session) {
        let Some(Pending { trial, preset }) = self.pending.take() else { return };
        let (preset, staging) = preset.unzip();
        match trial.finish(&mut session.host) {
            Ok(()) => {
                let staging = staging.filter(|before| *before != session.host.staging());
                let switch = preset.map(|path| Switch { preset: self.history.preset.replace(path), staging });
                self.history.record(&session.host, switch);
                let warnings = session.host.diagnostics().into_iter();
                let skipped = warnings.filter(|it| matches!(it.code, Code::UnknownName | Code::Setting));
                skipped.take(1).for_each(|warning| session.notify(warning.to_string()));
            }
            // The terminal has had these errors from the build.
            Err(errors) => {
                session.notify(errors[0].to_string());
                session.invalidate();
                self.refusal = Some(Refusal { errors, preset });
            }
        }
    }

    fn unset_written(&mut self, session: &mut Session) {
        let Some(loaded) = session.host.loaded().filter(|_| !self.written.is_empty()).cloned() else { return };
        let has_reloaded = |(name, old): &mut (String, String)| default_of(&loaded, name).as_ref() != Some(old);
        for (name, _) in self.written.extract_if(.., has_reloaded).collect::<Vec<_>>() {
            session.change(|host| host.unset(&name));
            self.history.overlook(&session.host);
        }
    }

    fn note_open_files(&mut self, host: &Host) {
        let is_texture = |name: &str| host.find_setting(name).is_some_and(|(_, kind)| kind == Kind::Texture);
        let textures = host.settings().into_iter().filter(|(name, _)| is_texture(name));
        for file in textures.map(|(_, file)| file.into()).chain(host.staging().path) {
            if !self.seen.contains(&file) && file.is_file() {
                self.seen.push(file);
            }
        }
    }
}

fn default_of(loaded: &Loaded, name: &str) -> Option<String> {
    loaded.defaults().find(|(known, ..)| *known == name).map(|(_, default, _)| default)
}
