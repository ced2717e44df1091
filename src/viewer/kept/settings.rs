//! Putting settings back, keeping them as they change, and giving one up when its default is edited.

use std::collections::{BTreeMap, BTreeSet};

use super::file::{SeenDefault, Setting};
use crate::host::{Host, Tuning};
use crate::load::note::Note;
use crate::load::settings::{self, Kind};
use crate::plan::Answer;
use crate::shader::{Scalar, Type};
use crate::source::{Code, Diagnostic};
use crate::viewer::session::Session;

pub(super) struct Settings {
    /// All that is set in the host.
    present: BTreeMap<String, Setting>,
    /// What flags and presets gave, and those of their names that have that value now. Such a value is not kept.
    given: BTreeMap<String, String>,
    as_given: BTreeSet<String>,
    /// What the file had, until it has been put back. After that, only what `given` stands in for.
    stored: BTreeMap<String, Setting>,
    /// The names that were put back.
    pub restored: Vec<String>,
    stage: Stage,
}

enum Stage {
    /// The technique has yet to load with its flags.
    Opening,
    /// The builder is trying some options and textures. If it fails, the host goes back to `before`.
    Trying { names: Vec<String>, before: Tuning, later: Vec<String> },
    /// It holds the revision and the settings that were last looked at.
    Following(Option<(u64, Tuning)>),
}

impl Settings {
    pub fn new(stored: BTreeMap<String, Setting>) -> Self {
        Self {
            present: BTreeMap::new(),
            given: BTreeMap::new(),
            as_given: BTreeSet::new(),
            stored,
            restored: Vec::new(),
            stage: Stage::Opening,
        }
    }

    pub fn is_restoring(&self) -> bool {
        !matches!(self.stage, Stage::Following(_))
    }

    /// What to keep for next time.
    pub fn kept(&self) -> BTreeMap<String, Setting> {
        let own = self.present.iter().filter(|(name, _)| !self.as_given.contains(*name));
        let stored = self.stored.iter().filter(|(name, _)| self.is_restoring() || self.as_given.contains(*name));
        stored.chain(own).map(|(name, setting)| (name.clone(), setting.clone())).collect()
    }

    /// Takes the next step. Call it only when a technique has loaded and no build is under way.
    pub fn update(&mut self, session: &mut Session) {
        let Some(tuning) = session.host.tuning() else { return };
        match std::mem::replace(&mut self.stage, Stage::Following(None)) {
            Stage::Opening => self.restore(session, tuning),
            Stage::Trying { names, before, mut later } => {
                if session.host.has_technique_errors() {
                    session.change(|host| host.set_tuning(&before));
                    // One bad value must not cost the others, so a group that fails is tried one by one.
                    match &names[..] {
                        [name] => self.give_up(session, name),
                        _ => later.extend(names),
                    }
                    self.try_others(session, before, Vec::from_iter(later.pop()), later);
                } else {
                    self.adopt(names);
                    self.try_others(session, tuning, Vec::from_iter(later.pop()), later);
                }
            }
            Stage::Following(seen) => {
                let now = Some((session.host.revision(), tuning.clone()));
                if seen != now {
                    self.follow(session, &tuning);
                }
                self.stage = Stage::Following(now);
            }
        }
    }

    /// Unsets all that was put back.
    pub fn forget_restored(&mut self, session: &mut Session) {
        let Some(mut tuning) = session.host.tuning() else { return };
        for name in self.restored.drain(..) {
            tuning.parameters.remove(&name);
            tuning.others.remove(&name);
        }
        session.change(|host| host.set_tuning(&tuning));
    }

    fn restore(&mut self, session: &mut Session, mut tuning: Tuning) {
        self.given = values(&tuning).map(|(name, setting)| (name, setting.value)).collect();
        let (mut parameters, mut others, mut bad) = (Vec::new(), Vec::new(), Vec::new());
        for (name, setting) in self.stored.iter().filter(|(name, _)| !self.given.contains_key(*name)) {
            let Some(ty) = &setting.ty else {
                others.push(name.clone());
                continue;
            };
            match parameter_type(ty).and_then(|ty| settings::parse(name, ty, &setting.value).ok()) {
                Some(value) => {
                    tuning.parameters.insert(name.clone(), value);
                    parameters.push(name.clone());
                }
                None => bad.push(name.clone()),
            }
        }
        bad.iter().for_each(|name| self.give_up(session, name));
        session.change(|host| host.set_tuning(&tuning));
        self.adopt(parameters);
        self.try_others(session, tuning, others, Vec::new());
    }

    /// Asks for a build with these options and textures added. With none, restoring is over.
    fn try_others(&mut self, session: &mut Session, before: Tuning, names: Vec<String>, later: Vec<String>) {
        if names.is_empty() {
            return self.follow(session, &before);
        }
        let mut tuning = before.clone();
        for name in &names {
            let Setting { value, is_from_preset, .. } = &self.stored[name];
            tuning.others.insert(name.clone(), value.clone());
            if *is_from_preset {
                let file =
                    Err(Diagnostic::error(Code::Preset, format!("\"{name}\" was kept as an option, not a texture")));
                tuning.notes.push(Note {
                    setting: (name.clone(), value.clone()),
                    origin: None,
                    file,
                    is_optional: true,
                });
            }
        }
        session.change(|host| host.set_tuning(&tuning));
        self.stage = Stage::Trying { names, before, later };
    }

    fn adopt(&mut self, names: Vec<String>) {
        self.present.extend(names.iter().filter_map(|name| self.stored.remove_entry(name)));
        self.restored.extend(names);
    }

    fn give_up(&mut self, session: &mut Session, name: &str) {
        if let Some(Setting { value, .. }) = self.stored.remove(name) {
            session.note(format!("could not restore {name}={value} from last time, so it has its default"));
        }
    }

    /// Takes account of what is set now, and unsets whatever has had its default edited.
    fn follow(&mut self, session: &mut Session, tuning: &Tuning) {
        let now: BTreeMap<_, _> = values(tuning).collect();
        let as_given = now.iter().filter(|(name, setting)| self.given.get(*name) == Some(&setting.value));
        self.as_given = as_given.map(|(name, _)| name.clone()).collect();
        self.stored.retain(|name, _| self.given.contains_key(name));
        let mut before = std::mem::take(&mut self.present);
        for (name, mut setting) in now {
            let seen = before.remove(&name).and_then(|setting| setting.default);
            let default = default_of(&name, &session.host, tuning);
            if let (Some(seen), Some(default)) = (&seen, &default)
                && seen.value != default.value
                && (seen.circumstances == default.circumstances || seen.source != default.source)
            {
                session.change(|host| host.unset(&name));
                if setting.value != default.value {
                    session.note(format!(
                        "{name} takes its new default, {}, in place of {}",
                        default.value, setting.value
                    ));
                }
                continue;
            }
            setting.default = default.or(seen);
            // The viewer may be started from another folder next time.
            if matches!(session.host.find_setting(&name), Some((_, Kind::Texture)))
                && let Ok(path) = std::path::absolute(&setting.value)
            {
                setting.value = path.to_string_lossy().into_owned();
            }
            self.present.insert(name, setting);
        }
        self.restored.retain(|name| self.present.contains_key(name));
    }
}

fn values(tuning: &Tuning) -> impl Iterator<Item = (String, Setting)> {
    let others = tuning.others.iter().map(|(name, value)| (name, value.clone(), None));
    let parameters =
        tuning.parameters.iter().map(|(name, value)| (name, value.to_string(), Some(value.ty().to_string())));
    others.chain(parameters).map(|(name, value, ty)| {
        let is_from_preset = tuning.notes.iter().any(|note| note.setting.0 == *name && note.setting.1 == value);
        (name.clone(), Setting { value, ty, default: None, is_from_preset })
    })
}

fn parameter_type(name: &str) -> Option<Type> {
    let scalars = [Scalar::Float, Scalar::Int, Scalar::UInt].into_iter();
    let vectors = scalars.flat_map(|scalar| (1..=4).map(move |width| Type::of(scalar, width)));
    vectors.chain((2..=4).map(Type::Matrix)).find(|ty| ty.to_string() == name)
}

/// The default of a parameter or an option, if the running technique has one of this name.
fn default_of(name: &str, host: &Host, tuning: &Tuning) -> Option<SeenDefault> {
    let loaded = host.loaded()?;
    let (_, value, origin) = loaded.defaults().find(|(known, ..)| *known == name)?;
    let options = loaded.options().filter(|option| tuning.others.contains_key(&option.name));
    let options = options.map(|option| format!("{}={}", option.name, option.value));
    let answers = loaded.answers().iter().filter(|answer| !matches!(answer, Answer::SceneUses(_, false)));
    Some(SeenDefault {
        value,
        circumstances: options.chain(answers.map(ToString::to_string)).collect::<Vec<_>>().join(", "),
        source: origin.and_then(|origin| origin.file.text.as_ref()).map(|text| crc32fast::hash(text.as_bytes())),
    })
}
