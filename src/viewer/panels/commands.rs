//! Carries out what the keys and the buttons ask for.

use egui::Ui;

use super::keys::Command;
use super::tabs::Tab;
use super::{Workbench, camera, files, parameters, scene, viewport};
use crate::inspect::PngAlpha;
use crate::viewer::session::Session;

impl Workbench {
    pub(super) fn carry_out(&mut self, ui: &Ui, session: &mut Session, command: Command) {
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
            Command::Frame => camera::frame_selection(session),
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
            Command::Pin => {
                // Inspect adds a copy to the plan, which would count towards the pinned version's time.
                if matches!(self.tab, Tab::Graph | Tab::Inspect | Tab::Probe) {
                    self.tab = Tab::Compare;
                }
                self.compare.pin();
            }
            Command::Unpin => session.unpin(),
            Command::Flip if session.comparison().is_none() => session.notify("Press P first, to pin a version"),
            Command::Flip => self.compare.flip(),
            Command::ToggleFlight => {
                self.hands.camera.flies ^= true;
                let flying = "Flying: W, A, S, D, Q and E move, and dragging looks about. C orbits again.";
                session.notify(if self.hands.camera.flies { flying } else { "Orbiting" });
            }
            Command::UseDefaults => {
                let layout = self.kept.use_defaults(session);
                self.arrange(ui.ctx(), &layout);
            }
            Command::Record(extension) => files::record(session, extension),
            // It is tried again until the picture is sharp.
            Command::Screenshot if session.is_reduced() => self.commands.push(Command::Screenshot),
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
            Tab::Scene => ("the scene's flags", scene::flags(session)),
            Tab::Compare => ("the comparison", self.compare.text(session)),
        };
        if text.is_empty() {
            return session.notify("There is nothing to copy");
        }
        ui.ctx().copy_text(text);
        session.notify(format!("Copied {what}"));
    }
}
