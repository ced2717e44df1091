//! The host as the window runs it: its picture, its clock, and the events to report.

mod captures;
mod comparison;
mod draw;
mod recording;
mod recovery;
mod sizing;

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use self::comparison::Comparison;
use self::recording::Recording;
use self::recovery::Recovery;
use self::sizing::Sizing;
use super::{Event, Options};
use crate::gpu::{Gpu, Input};
pub(super) use crate::host::playback::Action;
use crate::host::playback::{Clock, Controls, Pace};
use crate::host::{Frame, Host, Reload, Staging};
use crate::plan::Plan;
use crate::render::TargetFormat;
use crate::scene::{Progress, View};
use crate::source::Diagnostics;
use crate::technique::Capture;

const PICTURE_FORMAT: TargetFormat = TargetFormat::Bgra8UnormSrgb;

pub(super) struct Session {
    pub host: Host,
    pub clock: Clock,
    pub controls: Controls,
    pub recording: Recording,
    /// Whether what was kept from last time is still being put back. Nothing shows until it has been.
    pub is_restoring: bool,
    /// The plan of a technique that another has been asked to replace.
    replaced: Option<Arc<Plan>>,
    comparison: Option<Comparison>,
    sizing: Sizing,
    /// The last frame that was drawn.
    picture: Option<wgpu::Texture>,
    last_frame: Frame<'static>,
    /// The cursor and the input of the last frame, in the pixels of a picture that is not reduced.
    pointed: ([f32; 2], Input),
    /// The camera of the last frame, for a square picture.
    drawn_camera: Option<View>,
    /// The revision of the last frame whose cost was noted.
    costed_revision: u64,
    /// The last viewport for which the user was told that the picture keeps another size.
    told_viewport: Option<[u32; 2]>,
    /// How many frames have been drawn.
    frames: u64,
    /// The host's revision that the picture shows.
    drawn_revision: u64,
    /// Why the last frame failed. No other frame is tried until something changes.
    failure: Diagnostics,
    /// A capture that the technique could not be built with, and the errors that it caused.
    refused: Option<(Capture, Diagnostics)>,
    /// Whether the first technique and scene are still on their way. Neither shows until both have come.
    is_opening: bool,
    /// When the builder became busy, if it is.
    building_since: Option<Instant>,
    /// How many `Loaded` events there have been. Swaps that are presented together share one.
    announced_revisions: u64,
    unpresented: Option<Swap>,
    last_reload: Option<(Duration, u64)>,
    recovery: Recovery,
    progress: Arc<Mutex<Option<Progress>>>,
    notice: Option<(String, Instant)>,
    events: Vec<Event>,
}

/// The swaps since a frame was last presented.
struct Swap {
    started: Instant,
    pipelines_built: u64,
    warnings: Diagnostics,
}

impl Session {
    pub fn new(gpu: &Gpu, options: &Options, size: [u32; 2], wake: impl Fn() + Clone + Send + Sync + 'static) -> Self {
        let mut recipe = options.recipe.clone();
        (recipe.output, recipe.size) = (Some(PICTURE_FORMAT), size);
        let mut host = Host::new(gpu, recipe);
        let progress = Arc::new(Mutex::new(None));
        let (latest, wake_for_progress) = (progress.clone(), wake.clone());
        host.on_progress(move |progress| {
            *latest.lock().unwrap_or_else(PoisonError::into_inner) = Some(progress);
            wake_for_progress();
        });
        if let Ok(folder) = std::env::current_dir() {
            host.stay_in(folder);
        }
        host.watch(wake);
        let mut session = Self {
            host,
            clock: Clock::default(),
            controls: Controls::default(),
            recording: Recording::default(),
            is_restoring: false,
            replaced: None,
            comparison: None,
            sizing: Sizing::default(),
            picture: None,
            last_frame: Frame::new(size),
            pointed: Default::default(),
            drawn_camera: None,
            costed_revision: 0,
            told_viewport: None,
            frames: 0,
            drawn_revision: 0,
            failure: Diagnostics::default(),
            refused: None,
            is_opening: true,
            building_since: Some(Instant::now()),
            announced_revisions: 0,
            unpresented: None,
            last_reload: None,
            recovery: Recovery::default(),
            progress,
            notice: None,
            events: Vec::new(),
        };
        if options.staging != Staging::carried() {
            session.change(|host| host.open_scene(options.staging.clone()));
        }
        session
    }

    /// Swaps in what has been built. It returns false if all that has happened is that a build began.
    pub fn poll(&mut self) -> bool {
        // This is asked before the loop. If a build ends during the loop, it wakes the window for another poll.
        let is_building = self.host.is_building();
        let mut has_news = !is_building || self.progress().is_some();
        while let Some(reload) = self.host.poll() {
            has_news = true;
            self.events.extend(self.host.take_printed().into_iter().map(Event::Note));
            match reload {
                Reload::Loaded { started, pipelines_built, warnings, .. } => {
                    let empty = || Swap { started, pipelines_built: 0, warnings: Diagnostics::default() };
                    let swap = self.unpresented.get_or_insert_with(empty);
                    swap.pipelines_built += pipelines_built;
                    swap.warnings.extend(warnings);
                    if self.has_technique() {
                        self.replaced = None;
                    }
                    self.follow_plans();
                }
                Reload::Failed(errors) if self.recovery.is_expected(&errors) => {}
                Reload::Failed(errors) if let Some(capture) = self.blamed_capture(&errors) => {
                    self.refused = Some((capture, errors));
                    self.host.configure(|recipe| recipe.captures.clear()).ok();
                }
                Reload::Failed(errors) => {
                    // An earlier swap is announced first. An editor that heard of it later would clear these errors.
                    self.announce();
                    self.events.push(Event::Failed(errors));
                }
            }
        }
        if is_building {
            self.building_since.get_or_insert_with(Instant::now);
        } else {
            self.building_since = None;
            self.is_opening = false;
            self.progress.lock().unwrap_or_else(PoisonError::into_inner).take();
        }
        has_news
    }

    /// Asks for a frame, even if the last one failed.
    pub fn invalidate(&mut self) {
        self.failure = Diagnostics::default();
        self.clock.invalidate();
    }

    /// Changes the host, and asks for a frame. A refusal becomes a notice.
    pub fn change<E: Into<Diagnostics>>(&mut self, edit: impl FnOnce(&mut Host) -> Result<(), E>) {
        match edit(&mut self.host) {
            Ok(()) => self.invalidate(),
            Err(errors) => self.notify(errors.into().to_string()),
        }
    }

    pub fn reset_history(&mut self) {
        self.host.reset_history();
        self.comparison.iter_mut().for_each(Comparison::reset_history);
        self.sizing.follow_viewport();
        self.clock.restart();
        self.invalidate();
    }

    /// Notes that the host has been given another technique. Until that loads, the old one is neither drawn nor tuned,
    /// since settings now belong to the new one.
    pub fn replace_technique(&mut self) {
        self.replaced = self.host.loaded().map(|loaded| loaded.plan().clone());
        self.reset_history();
    }

    /// Whether the technique that the user has asked for has loaded.
    pub fn has_technique(&self) -> bool {
        let is_replaced = |plan| self.replaced.as_ref().is_some_and(|replaced| Arc::ptr_eq(replaced, plan));
        self.host.loaded().is_some_and(|loaded| !is_replaced(loaded.plan()))
    }

    /// Takes account of what the live and the pinned plan read, after either has changed.
    fn follow_plans(&mut self) {
        let pinned = self.comparison.as_ref().map(|comparison| &comparison.pinned().loaded);
        let plans = self.host.loaded().into_iter().chain(pinned).map(|loaded| &**loaded.plan());
        self.controls.uses = plans.clone().map(|plan| plan.input_use()).collect();
        self.clock.pace = Pace::of(plans);
        self.invalidate();
    }

    /// Whether the first technique and scene have come, with what was kept of them.
    fn is_open(&self) -> bool {
        !self.is_opening && !self.is_restoring
    }

    /// Whether every build that was asked for has been swapped in, or has failed.
    pub fn is_settled(&self) -> bool {
        self.building_since.is_none() && !self.host.is_building()
    }

    fn fail(&mut self, errors: Diagnostics) {
        self.clock.give_up();
        self.unpresented = None;
        self.events.push(Event::Failed(errors.clone()));
        self.failure = errors;
    }

    /// Notes that the window now shows the picture.
    pub fn presented(&mut self) {
        if self.is_open() {
            self.announce();
        }
    }

    /// Makes the `Loaded` event for the swaps since the last one, if there were any.
    fn announce(&mut self) {
        let Some(Swap { started, pipelines_built, warnings }) = self.unpresented.take() else { return };
        let elapsed = started.elapsed();
        self.announced_revisions += 1;
        self.last_reload = Some((elapsed, pipelines_built));
        self.events.push(Event::Loaded { revision: self.announced_revisions, elapsed, pipelines_built, warnings });
    }

    /// Shows a line over the picture for a while.
    pub fn notify(&mut self, text: impl Into<String>) {
        self.notice = Some((text.into(), Instant::now()));
    }

    /// Shows a line over the picture, and leaves it in the terminal.
    pub fn note(&mut self, text: String) {
        self.notify(&text);
        self.tell_terminal(text);
    }

    pub fn tell_terminal(&mut self, text: String) {
        self.events.push(Event::Note(text));
    }

    /// The latest notice, and its age.
    pub fn notice(&self) -> Option<(&str, Duration)> {
        self.notice.as_ref().map(|(text, since)| (text.as_str(), since.elapsed()))
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    /// What is wrong now: errors, or else warnings.
    pub fn diagnostics(&self) -> Diagnostics {
        let mut all = self.failure.clone();
        let standing = self.host.diagnostics();
        // The errors of a refused capture are for the Inspect panel to show.
        if self.refused.as_ref().is_none_or(|(_, errors)| *errors != standing) {
            all.extend(standing);
        }
        all
    }

    pub fn picture(&self) -> Option<&wgpu::Texture> {
        self.picture.as_ref()
    }

    /// Whether the running plan has drawn a frame, so that its resources hold something.
    pub fn has_drawn_plan(&self) -> bool {
        self.picture.is_some() && self.drawn_revision == self.host.revision()
    }

    /// The size, time and input of the picture.
    pub fn last_frame(&self) -> Frame<'static> {
        self.last_frame
    }

    /// How many frames have been drawn, which tells whether a readback is still good.
    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// How long the last swap took from save to screen, and how many pipelines it built.
    pub fn last_reload(&self) -> Option<(Duration, u64)> {
        self.last_reload
    }

    /// How long the builder has been busy, if it is.
    pub fn build_time(&self) -> Option<Duration> {
        self.building_since.map(|since| since.elapsed())
    }

    /// How far the scene that is being loaded has come.
    pub fn progress(&self) -> Option<Progress> {
        *self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn title(&self) -> String {
        let path = self.host.recipe().source.path();
        path.map_or_else(|| "jess".to_owned(), |path| format!("{} - jess", path.display()))
    }
}
