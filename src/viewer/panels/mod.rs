//! The workbench: the panels around the picture, and what the mouse and the keys do.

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
mod table;
pub(super) mod theme;
mod timing;
mod transport;
mod viewport;

use egui::{Align2, CentralPanel, FontId, Frame, Panel, Sense, Ui, vec2};

use super::Options;
use super::session::Session;
use crate::inspect::PngAlpha;
use keys::Command;
pub(super) use overlay::SLOW_BUILD;
use viewport::{Showing, Viewport};

/// A window smaller than this, in points, has no room for panels.
const SMALLEST: egui::Vec2 = vec2(560.0, 280.0);

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Parameters,
    Graph,
    Inspect,
    Probe,
    Timing,
}

impl Tab {
    const ALL: [(Self, &str); 5] = [
        (Self::Parameters, "Parameters"),
        (Self::Graph, "Graph"),
        (Self::Inspect, "Inspect"),
        (Self::Probe, "Probe"),
        (Self::Timing, "Timing"),
    ];
}

#[derive(Default)]
pub(super) struct Workbench {
    shows_panels: bool,
    shows_keys: bool,
    shows_warnings: bool,
    quits: bool,
    screenshot_alpha: bool,
    tab: Tab,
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
        Self { shows_panels: options.panels, screenshot_alpha: options.screenshot_alpha, ..Self::default() }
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
        self.parameters.update(ui, session);
        let has_panels =
            self.shows_panels && ui.available_size().x >= SMALLEST.x && ui.available_size().y >= SMALLEST.y;
        session.host.renderer_mut().set_timing(has_panels);
        session.clock.never_rests = has_panels && self.tab == Tab::Timing && self.timing.wants_frames();
        self.inspector.keep_capture(session, self.tab == Tab::Inspect);
        if has_panels {
            self.show_panels(ui, session);
        }
        let showing = CentralPanel::no_frame().show(ui, |ui| self.show_center(ui, session, has_panels)).inner;
        keys::window(ui.ctx(), &mut self.shows_keys);
        if !self.commands.is_empty() {
            ui.ctx().request_repaint();
        }
        showing
    }

    fn show_panels(&mut self, ui: &mut Ui, session: &mut Session) {
        let frame = Frame::new().fill(theme::PANEL).inner_margin(vec2(10.0, 6.0));
        Panel::bottom("transport").resizable(false).exact_size(34.0).frame(frame).show(ui, |ui| {
            self.transport.show(ui, session, &mut self.commands);
        });
        // Every tab has the same width, so that changing tabs never resizes the picture.
        let widest = (ui.available_width() - 200.0).max(340.0);
        Panel::right("tabs").default_size(400.0).size_range(340.0..=widest).frame(frame).show(ui, |ui| {
            let (area, _) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
            let ui = &mut ui.new_child(egui::UiBuilder::new().max_rect(area));
            ui.shrink_clip_rect(area.expand(4.0));
            self.show_tabs(ui);
            self.show_tab(ui, session);
        });
    }

    fn show_tabs(&mut self, ui: &mut Ui) {
        let (bar, _) = ui.allocate_exact_size(vec2(ui.available_width(), 28.0), Sense::hover());
        ui.painter().hline(bar.x_range(), bar.bottom(), (1.0, theme::LINE));
        let size = vec2(bar.width() / Tab::ALL.len() as f32, bar.height());
        for (index, (tab, name)) in Tab::ALL.into_iter().enumerate() {
            let rect = egui::Rect::from_min_size(bar.min + vec2(size.x * index as f32, 0.0), size);
            let response = ui.interact(rect, egui::Id::unique(name), Sense::click());
            let color = if tab == self.tab || response.hovered() { theme::TEXT } else { theme::FAINT };
            ui.painter().text(rect.center(), Align2::CENTER_CENTER, name, FontId::proportional(13.5), color);
            if tab == self.tab {
                ui.painter().hline(rect.x_range(), bar.bottom(), (2.0, theme::VALUE));
            }
            if response.clicked() {
                self.commands.push(Command::Open(tab));
            }
        }
        ui.add_space(4.0);
    }

    fn show_tab(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some(loaded) = session.host.loaded().cloned() else {
            return theme::hint(ui, "No technique has loaded yet.");
        };
        match (self.tab, loaded.compiled()) {
            (Tab::Parameters, _) => self.parameters.show(ui, session, &loaded),
            (Tab::Timing, _) => self.timing.show(ui, session),
            (_, None) => theme::hint(ui, "A built file keeps no graph or source. Open its script to see inside it."),
            (Tab::Graph, Some(compiled)) => self.graph.show(ui, session, compiled, &mut self.commands),
            (Tab::Inspect, Some(compiled)) => self.inspector.show(ui, session, &loaded, &compiled.graph),
            (Tab::Probe, Some(_)) => self.probe.show(ui, session),
        }
    }

    fn show_center(&mut self, ui: &mut Ui, session: &mut Session, has_panels: bool) -> Showing {
        let mut viewport = Viewport::new(ui);
        let loaded = session.host.loaded().cloned();
        match (self.tab, loaded.as_ref().and_then(|loaded| loaded.compiled())) {
            (Tab::Graph, Some(compiled)) if has_panels => {
                self.graph.show_canvas(ui, session, compiled, &mut self.commands);
            }
            (Tab::Inspect, Some(_)) => self.inspector.show_resource(ui, session, &mut viewport),
            (Tab::Probe, Some(_)) if has_panels => self.probe.show_picture(ui, session, &mut viewport),
            _ => viewport.show_picture(ui, session),
        }
        overlay::show(ui.ctx(), viewport.rect(), session, has_panels && self.shows_warnings);
        viewport.finish()
    }

    fn carry_out(&mut self, ui: &Ui, session: &mut Session, command: Command) {
        match command {
            Command::Open(tab) => {
                (self.tab, self.shows_panels) = (tab, true);
                self.timing.restart();
            }
            Command::Inspect(resource, after) => {
                self.tab = Tab::Inspect;
                self.inspector.choose(resource, after);
            }
            Command::Probe(pass) => {
                self.tab = Tab::Probe;
                self.probe.choose_pass(pass);
            }
            Command::Browse(by) => {
                self.tab = Tab::Inspect;
                self.inspector.browse(session, by);
            }
            Command::FindNan => {
                (self.tab, self.shows_panels) = (Tab::Probe, true);
                self.probe.find_nan();
            }
            // `reset` and `close_expression` return whether there was anything to undo. If not, a later arm runs.
            Command::Frame if self.tab == Tab::Graph => self.graph.frame(),
            Command::Frame if self.tab == Tab::Inspect && self.inspector.zoom.reset() => {}
            Command::Frame if self.tab == Tab::Probe && self.probe.zoom.reset() => {}
            Command::Frame => viewport::frame_selection(session),
            Command::TogglePanels => self.shows_panels ^= true,
            Command::ToggleKeys => self.shows_keys ^= true,
            Command::ToggleWarnings => self.shows_warnings ^= true,
            Command::Cancel if self.shows_keys => self.shows_keys = false,
            Command::Cancel if self.tab == Tab::Probe && self.probe.close_expression() => {}
            Command::Cancel if self.tab == Tab::Graph && self.graph.go_back() => {}
            Command::Cancel => viewport::select(session, None),
            Command::Pause => session.clock.is_paused ^= true,
            Command::Step => session.clock.step(),
            Command::Rewind => {
                session.clock.seek(0.0);
                session.reset_history();
            }
            Command::ResetHistory => session.reset_history(),
            Command::Reload => session.change(|host| host.reload()),
            Command::ReopenDevice => session.restart_device(),
            Command::Screenshot => {
                let inspected = self.inspector.shown(session).filter(|_| self.tab == Tab::Inspect);
                files::save_screenshot(session, inspected, PngAlpha::kept_if(self.screenshot_alpha));
            }
            Command::Copy => self.copy(ui, session),
            Command::Quit => self.quits = true,
        }
    }

    fn copy(&self, ui: &Ui, session: &mut Session) {
        let (what, text) = match self.tab {
            Tab::Parameters => ("the --set flags", parameters::flags(session)),
            Tab::Graph => self.graph.copied(session),
            Tab::Inspect => ("the values", self.inspector.text()),
            Tab::Probe => ("the probe", self.probe.text()),
            Tab::Timing => ("the times", self.timing.text()),
        };
        if text.is_empty() {
            return session.notify("There is nothing to copy");
        }
        ui.ctx().copy_text(text);
        session.notify(format!("Copied {what}"));
    }
}
