//! The workbench: the panels around the picture, and what the mouse and the keys do.

mod badges;
mod camera;
mod commands;
mod compare;
mod editor;
mod errors;
mod files;
mod graph;
mod inspect;
mod keys;
mod lens;
mod overlay;
mod parameters;
mod probe;
mod routing;
mod scene;
mod table;
mod tabs;
pub(super) mod theme;
mod timing;
mod transport;
mod viewport;

use std::time::{Duration, Instant};

use egui::{CentralPanel, Context, Event, Frame, Panel, Sense, Ui, vec2};

use super::Options;
use super::kept::{Kept, Layout};
use super::session::Session;
use keys::Command;
pub(super) use overlay::SLOW_BUILD;
use tabs::Tab;
use viewport::{Hands, Showing, Viewport};

/// A window smaller than this, in points, has no room for panels.
const SMALLEST: egui::Vec2 = vec2(560.0, 280.0);
/// A drag counts as going on for this long after it ends, so that the picture does not sharpen between two turns of
/// the wheel.
const LINGER: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(super) struct Workbench {
    shows_panels: bool,
    shows_keys: bool,
    shows_warnings: bool,
    quits: bool,
    screenshot_alpha: bool,
    tab: Tab,
    /// The width of the tabs, in points, and how often that has been set other than by dragging their edge.
    width: (f32, u32),
    /// When the user last dragged, scrolled or flew.
    moved: Option<Instant>,
    hands: Hands,
    kept: Kept,
    scene: scene::ScenePanel,
    compare: compare::Compare,
    parameters: parameters::Parameters,
    graph: graph::GraphPanel,
    inspector: inspect::Inspector,
    probe: probe::ProbePanel,
    timing: timing::Timing,
    transport: transport::Transport,
    /// The commands of the buttons that were clicked. They are carried out with the keys', before the next layout.
    commands: Vec<Command>,
}

impl Workbench {
    pub fn new(options: &Options) -> Self {
        Self {
            shows_panels: options.panels,
            screenshot_alpha: options.screenshot_alpha,
            width: (Layout::default().width, 0),
            kept: Kept::new(options),
            ..Self::default()
        }
    }

    /// Writes what is kept for next time.
    pub fn close(&mut self, session: &mut Session) {
        self.kept.write(session);
    }

    /// Takes the keys of the technique and of the fly camera out of `events`.
    pub fn route_keys(&mut self, context: &Context, events: &mut Vec<Event>, session: &mut Session) {
        self.hands.router.route_keys(context, events, session, &mut self.hands.camera);
    }

    pub fn wants_to_quit(&self) -> bool {
        self.quits
    }

    /// Drops the panels' textures, which belong to a device that has been lost.
    pub fn forget_textures(&mut self) {
        self.inspector.forget_textures();
        self.probe.forget_textures();
        self.parameters.forget_textures();
        self.graph.forget_textures();
    }

    /// Lays out the whole window, and returns what is to be drawn under it.
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) -> Showing {
        for command in std::mem::take(&mut self.commands).into_iter().chain(keys::pressed(ui)) {
            self.carry_out(ui, session, command);
        }
        files::take_dropped(ui, session);
        editor::report(ui.ctx(), session);
        self.keep(ui.ctx(), session);
        session.check_recording();
        self.compare.update(session);
        self.parameters.update(ui, session);
        let has_panels =
            self.shows_panels && ui.available_size().x >= SMALLEST.x && ui.available_size().y >= SMALLEST.y;
        let compares = session.comparison().map(|comparison| comparison.wants_frames());
        session.host.renderer_mut().set_timing(has_panels || compares.is_some());
        session.clock.never_rests =
            (has_panels && self.tab == Tab::Timing && self.timing.wants_frames()) || compares == Some(true);
        self.inspector.keep_capture(session, self.tab == Tab::Inspect);
        if has_panels {
            self.show_panels(ui, session);
        }
        let showing = CentralPanel::no_frame().show(ui, |ui| self.show_center(ui, session, has_panels)).inner;
        self.hands.router.release_buttons(ui.ctx(), session);
        self.note_motion(ui, session);
        keys::window(ui.ctx(), &mut self.shows_keys, session);
        if !self.commands.is_empty() {
            ui.ctx().request_repaint();
        }
        showing
    }

    /// Restores what was kept from last time, and keeps what has changed since.
    fn keep(&mut self, context: &Context, session: &mut Session) {
        let layout = Layout {
            is_shown: self.shows_panels,
            tab: self.tab.name().to_owned(),
            width: self.width.0,
            scale: context.zoom_factor(),
            flies: self.hands.camera.flies,
            speed: self.hands.camera.speed,
        };
        if let Some(restored) = self.kept.update(session, layout) {
            self.arrange(context, &restored);
        }
        self.kept.next_write().into_iter().for_each(|wait| context.request_repaint_after(wait));
    }

    fn arrange(&mut self, context: &Context, layout: &Layout) {
        (self.shows_panels, self.tab) = (layout.is_shown, Tab::named(&layout.tab).unwrap_or_default());
        // egui remembers a panel's width by its id, so a new width takes a new id.
        self.width = (layout.width, self.width.1 + 1);
        (self.hands.camera.flies, self.hands.camera.speed) = (layout.flies, layout.speed);
        context.set_zoom_factor(layout.scale);
        context.request_repaint();
    }

    /// Flies the camera, and tells the session whether the user is moving anything.
    fn note_motion(&mut self, ui: &Ui, session: &mut Session) {
        let flies = self.hands.camera.fly(ui.ctx(), session);
        let drags = ui.input(|input| input.pointer.is_decidedly_dragging()) && !compare::is_wiping(ui);
        if flies || drags || std::mem::take(&mut self.hands.has_scrolled) {
            self.moved = Some(Instant::now());
        }
        // These panels read values and times from the picture, so it has to be the real one.
        let is_measured = matches!(self.tab, Tab::Inspect | Tab::Probe | Tab::Timing);
        let left = self.moved.and_then(|moved| LINGER.checked_sub(moved.elapsed())).filter(|_| !is_measured);
        session.set_moving(left.is_some());
        // Letting go of a button brings a redraw by itself.
        if let Some(left) = left.filter(|_| !ui.input(|input| input.pointer.any_down())) {
            ui.ctx().request_repaint_after(left);
        }
    }

    fn show_panels(&mut self, ui: &mut Ui, session: &mut Session) {
        let frame = Frame::new().fill(theme::PANEL).inner_margin(vec2(10.0, 6.0));
        Panel::bottom("transport").resizable(false).exact_size(34.0).frame(frame).show(ui, |ui| {
            self.transport.show(ui, session, &mut self.commands);
        });
        // Every tab has the same width, so that changing tabs never resizes the picture.
        let widest = (ui.available_width() - 200.0).max(340.0);
        let panel = Panel::right(("tabs", self.width.1)).default_size(self.width.0).size_range(340.0..=widest);
        let shown = panel.frame(frame).show(ui, |ui| {
            let (area, _) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
            let ui = &mut ui.new_child(egui::UiBuilder::new().max_rect(area));
            ui.shrink_clip_rect(area.expand(4.0));
            self.commands.extend(tabs::show(ui, self.tab).map(Command::Open));
            self.show_tab(ui, session);
        });
        // A narrow window squeezes the panel too, and that is not the user's choice of width.
        if ui.input(|input| input.pointer.is_decidedly_dragging()) {
            self.width.0 = shown.response.rect.width().round();
        }
    }

    fn show_tab(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some(loaded) = session.host.loaded().filter(|_| session.has_technique()).cloned() else {
            return theme::hint(ui, "No technique has loaded yet.");
        };
        match (self.tab, loaded.compiled()) {
            (Tab::Parameters, _) => self.parameters.show(ui, session, &loaded),
            (Tab::Timing, _) => self.timing.show(ui, session),
            (Tab::Scene, _) => self.scene.show(ui, session, &mut self.hands.camera),
            (Tab::Compare, _) => self.compare.show(ui, session, &mut self.commands),
            (_, None) => theme::hint(ui, "A built file keeps no graph or source. Open its script to see inside it."),
            (Tab::Graph, Some(compiled)) => self.graph.show(ui, session, compiled, &mut self.commands),
            (Tab::Inspect, Some(compiled)) => self.inspector.show(ui, session, &loaded, &compiled.graph),
            (Tab::Probe, Some(_)) => self.probe.show(ui, session),
        }
    }

    fn show_center(&mut self, ui: &mut Ui, session: &mut Session, has_panels: bool) -> Showing {
        let mut viewport = Viewport::new(ui, &mut self.hands);
        let loaded = session.host.loaded().cloned();
        match (self.tab, loaded.as_ref().and_then(|loaded| loaded.compiled())) {
            (Tab::Graph, Some(compiled)) if has_panels => {
                self.graph.show_canvas(ui, session, compiled, &mut self.commands);
            }
            (Tab::Inspect, Some(_)) => self.inspector.show_resource(ui, session, &mut viewport),
            (Tab::Probe, Some(_)) if has_panels => {
                viewport.offers_buttons = false;
                self.probe.show_picture(ui, session, &mut viewport);
            }
            _ => {
                viewport.show_picture(ui, session);
                self.compare.show_over(ui, session, &mut viewport);
            }
        }
        badges::show_recording(ui.ctx(), viewport.rect(), session);
        if badges::show_restored(ui.ctx(), viewport.rect(), session, &mut self.kept) {
            self.commands.push(Command::UseDefaults);
        }
        overlay::show(ui.ctx(), viewport.rect(), session, has_panels && self.shows_warnings);
        viewport.finish()
    }
}
