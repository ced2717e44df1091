//! What the viewer keeps of each technique from one run to the next: settings, camera and panels.
//!
//! The technique first loads with its flags and preset alone. What was kept is then put back under them, before any
//! frame is drawn. So stale or damaged state can never keep a technique from opening. What a flag gave is not kept
//! unless the user changes it, so a flag lasts for one run.

mod file;
mod settings;
mod stage;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub(super) use self::file::Layout;
pub use self::file::user_state_folder;
use self::file::{State, Unusable};
use self::settings::Settings;
use self::stage::Stages;
use super::Options;
use super::session::Session;
use crate::load::Source;
use crate::preset::Preset;

/// A change is written this long after it is made, so a viewer that is killed loses no more than that.
const WRITE_AFTER: Duration = Duration::from_millis(400);

#[derive(Default)]
pub(super) struct Kept {
    folder: Option<PathBuf>,
    /// Whether `--no-ui` is what hides the panels.
    hides_panels: bool,
    /// Whether a preset has chosen the camera, even if only to frame the scene.
    has_preset_camera: bool,
    open: Option<Open>,
}

/// The state of the technique that is open.
struct Open {
    source: Source,
    /// It is `None` if nothing may be written.
    path: Option<PathBuf>,
    settings: Settings,
    stages: Stages,
    panels: Layout,
    has_restored_panels: bool,
    /// What the file holds, and when what differs from that is to be written.
    written: State,
    write_at: Option<Instant>,
    banner: Banner,
}

/// The card that says what was restored.
enum Banner {
    NotYet,
    /// It stays until the user changes something that is kept, which makes the state differ from this.
    Shown(String, Box<State>),
    Gone,
}

impl Kept {
    pub fn new(options: &Options) -> Self {
        let preset = options.recipe.preset.as_ref().and_then(|path| Preset::read(path).ok());
        Self {
            folder: options.state_folder.clone(),
            hides_panels: !options.panels,
            has_preset_camera: preset.is_some_and(|preset| preset.staging.is_some()),
            open: None,
        }
    }

    /// Runs before each layout, with the panels as they are. It returns how to arrange them instead, if they are
    /// being restored.
    pub fn update(&mut self, session: &mut Session, mut panels: Layout) -> Option<Layout> {
        if self.open.as_ref().is_none_or(|open| open.source != session.host.recipe().source) {
            return self.open_technique(session);
        }
        let open = self.open.as_mut()?;
        self.hides_panels &= !panels.is_shown;
        if self.hides_panels {
            panels.is_shown = open.panels.is_shown;
        }
        open.panels = panels;
        open.update(session, !self.has_preset_camera);
        if open.write_at.is_some_and(|due| due <= Instant::now()) {
            self.write(session);
        }
        None
    }

    fn open_technique(&mut self, session: &mut Session) -> Option<Layout> {
        self.write(session);
        let is_first = self.open.is_none();
        let identity = file::identity(session.host.recipe());
        let mut path = self.folder.as_ref().zip(identity.as_ref()).map(|(folder, it)| folder.join(file::file_name(it)));
        let mut state = State::default();
        match path.as_deref().map(|path| read(path, session)) {
            Some(Some(read)) => state = read,
            _ => path = None,
        }
        state.technique = identity.unwrap_or_default();
        let restores_panels = is_first && state.panels != Layout::default();
        let panels = Layout { is_shown: state.panels.is_shown && !self.hides_panels, ..state.panels.clone() };
        session.is_restoring = !state.settings.is_empty() || !state.scenes.is_empty();
        self.has_preset_camera &= is_first;
        let open = self.open.insert(Open {
            source: session.host.recipe().source.clone(),
            path,
            settings: Settings::new(state.settings.clone()),
            stages: Stages::new(state.scenes.clone()),
            panels: state.panels.clone(),
            has_restored_panels: restores_panels && !self.hides_panels,
            written: state,
            write_at: None,
            banner: Banner::NotYet,
        });
        open.update(session, !self.has_preset_camera);
        restores_panels.then_some(panels)
    }

    /// How soon [`Self::update`] has to run again, if there is something to write.
    pub fn next_write(&self) -> Option<Duration> {
        Some(self.open.as_ref()?.write_at?.saturating_duration_since(Instant::now()))
    }

    /// Writes what has changed, at once.
    pub fn write(&mut self, session: &mut Session) {
        let Some(open) = &mut self.open else { return };
        open.write_at = None;
        let state = open.state();
        let Some(path) = open.path.as_ref().filter(|_| state != open.written) else { return };
        match state.write(path) {
            Ok(()) => open.written = state,
            Err(error) => {
                session.note(format!("settings will not be kept for next time: {}", error.message));
                open.path = None;
            }
        }
    }

    /// The sentence that says what was restored, for as long as it should show.
    pub fn announcement(&self) -> Option<String> {
        match &self.open.as_ref()?.banner {
            Banner::Shown(text, _) => Some(text.clone()),
            Banner::NotYet | Banner::Gone => None,
        }
    }

    pub fn dismiss(&mut self) {
        self.open.iter_mut().for_each(|open| open.banner = Banner::Gone);
    }

    /// Takes back all that was restored, and returns how to arrange the panels.
    pub fn use_defaults(&mut self, session: &mut Session) -> Layout {
        if let Some(open) = &mut self.open {
            open.settings.forget_restored(session);
            open.stages.forget_restored(session);
            session.reset_history();
        }
        self.dismiss();
        Layout { is_shown: !self.hides_panels, ..Layout::default() }
    }
}

impl Open {
    fn update(&mut self, session: &mut Session, restores_stage: bool) {
        if session.is_settled() && session.has_technique() {
            self.settings.update(session);
            if matches!(self.banner, Banner::NotYet) && !self.settings.is_restoring() {
                if restores_stage {
                    self.stages.restore(session);
                }
                self.announce(session);
            }
        }
        session.is_restoring &= matches!(self.banner, Banner::NotYet);
        if !matches!(self.banner, Banner::NotYet) {
            self.stages.update(&session.host);
        }
        let state = self.state();
        if matches!(&self.banner, Banner::Shown(_, announced) if **announced != state) {
            self.banner = Banner::Gone;
        }
        if state != self.written && self.path.is_some() {
            self.write_at.get_or_insert_with(|| Instant::now() + WRITE_AFTER);
        }
    }

    fn announce(&mut self, session: &mut Session) {
        let counted = |count: usize, what: &str| format!("{count} {what}{}", if count == 1 { "" } else { "s" });
        // A setting that the technique has no use for just now is still kept, but is no news.
        let settings = self.settings.restored.iter().filter(|name| session.host.find_setting(name).is_some()).count();
        let hidden = self.stages.restored.hidden.len();
        let parts = [
            (settings > 0).then(|| counted(settings, "setting")),
            self.stages.restored.camera.map(|_| "the camera".to_owned()),
            self.stages.restored.variant.as_ref().map(|_| "the variant".to_owned()),
            (hidden > 0).then(|| counted(hidden, "hidden node")),
            self.has_restored_panels.then(|| "the panels".to_owned()),
        ];
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        self.banner = Banner::Gone;
        if !parts.is_empty() {
            session.tell_terminal(format!("restored from last time: {}", parts.join(", ")));
            self.banner =
                Banner::Shown(format!("Restored from last time: {}", parts.join(", ")), Box::new(self.state()));
        }
    }

    fn state(&self) -> State {
        State {
            technique: self.written.technique.clone(),
            settings: self.settings.kept(),
            scenes: self.stages.kept.clone(),
            panels: self.panels.clone(),
        }
    }
}

/// Reads a state file. If it cannot be used it tells the user, and returns `None` if it may not be replaced either.
fn read(path: &Path, session: &mut Session) -> Option<State> {
    let name = path.display();
    match State::read(path) {
        Ok(state) => Some(state),
        Err(Unusable::Damaged(why)) => {
            let aside = path.with_extension("damaged");
            let moved = std::fs::rename(path, &aside);
            let fate = if moved.is_ok() { format!("; it is now {}", aside.display()) } else { String::new() };
            session.note(format!("nothing is restored, since {name} is damaged: {why}{fate}"));
            moved.ok().map(|()| State::default())
        }
        Err(Unusable::Unreadable(why)) => {
            session.note(format!("nothing is restored or kept, since {name} cannot be read: {why}"));
            None
        }
    }
}
