//! The bar under the picture: time, and the buttons for what the keys do.

use egui::{Align, Button, DragValue, Layout, RichText, Slider, SliderClamping, Ui};

use super::keys::{self, Command};
use super::theme;
use crate::viewer::session::Session;

/// The slider covers at least this many seconds, and doubles when the clock passes its end.
const SHORTEST_SPAN: f64 = 10.0;

#[derive(Default)]
pub(super) struct Transport {
    /// How many seconds the slider covers.
    span: f64,
}

impl Transport {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, commands: &mut Vec<Command>) {
        let mut button = |ui: &mut Ui, text: RichText, help: &str, command| {
            let response = ui.add(Button::new(text).min_size(egui::vec2(52.0, 0.0))).on_hover_text(help);
            commands.extend(response.clicked().then_some(command));
            response
        };
        let mut chosen_format = None;
        let is_wide = ui.available_width() > 900.0;
        ui.horizontal_centered(|ui| {
            button(ui, if session.clock.is_paused { "Play" } else { "Pause" }.into(), "Space", Command::Pause);
            button(ui, "Step".into(), "Draw one more frame ( . )", Command::Step);
            ui.spacing_mut().slider_width = if is_wide { 200.0 } else { 70.0 };
            self.scrub(ui, session);
            let help = "Start history, persistent resources and frame counts again (R)";
            button(ui, "Reset history".into(), help, Command::ResetHistory);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                button(ui, "Keys".into(), "List the keys (F1)", Command::ToggleKeys);
                button(ui, "Screenshot".into(), "Save the picture in the working folder (S)", Command::Screenshot);
                if session.recording.is_on() {
                    button(ui, RichText::new("Stop").color(theme::ERROR), "Stop recording (V)", Command::Record(None));
                } else if ui.available_width() > 70.0 {
                    let help = "Record the picture in the working folder (V). Right-click to choose a format.";
                    button(ui, "Record".into(), help, Command::Record(None)).context_menu(|ui| {
                        for extension in ["mp4", "webm", "gif"] {
                            if ui.button(format!("Record a .{extension} file")).clicked() {
                                chosen_format = Some(Command::Record(Some(extension)));
                            }
                        }
                    });
                }
                if is_wide {
                    button(ui, "Hide panels".into(), "H shows them again", Command::TogglePanels);
                    button(ui, "Frame".into(), "Frame the selection or the scene (F)", Command::Frame);
                }
                let warnings = session.diagnostics().iter().filter(|diagnostic| !diagnostic.is_error()).count();
                if warnings > 0 {
                    let text = format!("{warnings} warning{}", if warnings == 1 { "" } else { "s" });
                    button(ui, RichText::new(text).color(theme::WARNING), "Show or hide them", Command::ToggleWarnings);
                }
                ui.add(egui::Label::new(RichText::new(status(session)).weak()).truncate());
            });
        });
        commands.extend(chosen_format);
    }

    /// Shows the slider and the field that set the time. An animation loops, so for one the slider covers one round.
    fn scrub(&mut self, ui: &mut Ui, session: &mut Session) {
        let (model, mut seconds) = (session.host.model(), session.clock.seconds());
        let playing = model.animations().find(|&(name, length)| Some(name) == model.playing() && length > 0.0);
        if let Some((_, length)) = playing {
            self.span = length.into();
            seconds = if seconds > self.span { seconds % self.span } else { seconds };
        } else if seconds > self.span
            || self.span < SHORTEST_SPAN
            || (seconds == 0.0 && !ui.ctx().egui_is_using_pointer())
        {
            self.span = SHORTEST_SPAN * (seconds / SHORTEST_SPAN).max(1.0).log2().ceil().exp2();
        }
        let slider = Slider::new(&mut seconds, 0.0..=self.span).clamping(SliderClamping::Edits).smart_aim(false);
        let slid = ui.add(slider.show_value(false)).on_hover_text("Scrub time");
        let field = DragValue::new(&mut seconds).speed(0.01).range(0.0..=1e9).fixed_decimals(2).suffix(" s");
        if slid.changed() | ui.add_sized([64.0, 20.0], field).changed() {
            session.clock.is_paused = true;
            session.clock.seek(seconds);
        }
    }
}

fn status(session: &Session) -> String {
    let state = if session.host.is_building() {
        "building"
    } else if session.is_reduced() {
        "reduced"
    } else if session.clock.is_paused {
        "paused"
    } else if session.clock.runs() {
        "running"
    } else if session.is_due() && session.clock.pace.settling_frames > 1 {
        "converging"
    } else {
        "at rest"
    };
    let [width, height] = session.last_frame().size;
    let reads_input = if keys::taken(session).is_some() { "Alt for the viewer's own controls, " } else { "" };
    format!("{}{width}x{height}, {state}", keys::native(reads_input))
}
