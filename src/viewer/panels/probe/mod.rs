//! The Probe panel: why a pixel has its value, one expression over the frame, and the first NaN.

mod listing;

use egui::{Align2, Color32, ComboBox, DragValue, Label, RichText, ScrollArea, StrokeKind, Ui, Vec2};

use super::lens::{self, Readout};
use super::viewport::{Subject, Viewport, Zoom};
use super::{overlay, theme};
use crate::inspect::probe::{NonFinite, Probe, ProbeablePass, Query};
use crate::source::Diagnostics;
use crate::viewer::display::Lens;
use crate::viewer::session::Session;
use listing::{Listing, Place};

#[derive(Default)]
pub(super) struct ProbePanel {
    pub zoom: Zoom,
    /// The name of the pass to probe. With `None`, the last pass is probed.
    pass: Option<String>,
    /// The probed place, from 0 to 1 across the target. So it stays put in a pass whose target has another size.
    point: Option<[f64; 2]>,
    iteration: Option<u32>,
    probe: Option<Result<Probe, Diagnostics>>,
    /// How many frames had been drawn when `probe` was made.
    probed: u64,
    nan: Option<Result<Option<NonFinite>, Diagnostics>>,
    expression: Option<Expression>,
    waiting: Option<WaitingJob>,
    listing: Listing,
    readout: Readout,
}

#[derive(Clone, Copy, PartialEq)]
enum Job {
    Probe,
    FindNan,
}

/// A job blocks the window. So it waits for one redraw, which tells the user what is going on.
#[derive(Clone, Copy)]
struct WaitingJob {
    job: Job,
    is_announced: bool,
}

/// The expression that shows over the whole frame.
struct Expression {
    place: Place,
    channels: usize,
    lens: Lens,
    texture: Option<wgpu::Texture>,
}

impl ProbePanel {
    pub fn choose_pass(&mut self, pass: String) {
        (self.pass, self.expression, self.iteration) = (Some(pass), None, None);
        self.ask(Job::Probe);
    }

    pub fn find_nan(&mut self) {
        self.ask(Job::FindNan);
    }

    /// Goes back to the picture, and says whether an expression was showing.
    pub fn close_expression(&mut self) -> bool {
        self.expression.take().is_some()
    }

    pub fn forget_textures(&mut self) {
        self.expression = None;
        self.readout = Readout::default();
    }

    pub fn text(&self) -> String {
        let nan = self.nan.iter().flatten().flatten().map(|found| format!("{}\n", found.diagnostic));
        nan.chain(self.probe.iter().flatten().map(Probe::to_string)).collect()
    }

    fn ask(&mut self, job: Job) {
        self.waiting = Some(WaitingJob { job, is_announced: false });
    }

    /// The chosen pass, or else the last one.
    fn target(&self, session: &Session) -> Option<ProbeablePass> {
        let mut passes = probeable_passes(session);
        match passes.iter().position(|pass| Some(&pass.name) == self.pass.as_ref()) {
            Some(chosen) => Some(passes.swap_remove(chosen)),
            None => passes.pop(),
        }
    }

    fn pixel(&self, size: [u32; 2]) -> Option<[u32; 2]> {
        self.point.map(|point| [0, 1].map(|axis| ((point[axis] * f64::from(size[axis])) as u32).min(size[axis] - 1)))
    }

    fn aim(&mut self, pixel: [u32; 2], size: [u32; 2]) {
        self.point = Some([0, 1].map(|axis| (f64::from(pixel[axis]) + 0.5) / f64::from(size[axis])));
        self.nan = None;
        self.ask(Job::Probe);
    }

    /// Runs the job that is waiting. The probe also follows the picture whenever that comes to rest.
    fn work(&mut self, ui: &Ui, session: &Session) {
        let is_ready = session.has_drawn_plan() && !ui.input(|input| input.pointer.any_down());
        match self.waiting {
            Some(WaitingJob { job, is_announced: true }) if is_ready => {
                self.waiting = None;
                if job == Job::FindNan {
                    self.search(session);
                }
                self.run(session);
            }
            Some(WaitingJob { job, .. }) => self.waiting = Some(WaitingJob { job, is_announced: true }),
            None if is_ready && self.point.is_some() && self.probed != session.frames() && !session.is_due() => {
                self.nan = None;
                self.ask(Job::Probe);
            }
            None => return,
        }
        if is_ready {
            ui.ctx().request_repaint();
        }
    }

    fn search(&mut self, session: &Session) {
        let found = session.host.find_nan(&session.last_frame());
        if let Ok(Some(NonFinite { pass, pixel, diagnostic, .. })) = &found
            && let Some(ProbeablePass { size, .. }) = probeable_passes(session).iter().find(|known| known.name == *pass)
        {
            self.choose_pass(pass.clone());
            self.aim(*pixel, *size);
            self.listing.reveal(diagnostic.origin.clone());
        }
        self.nan = Some(found);
        // Aiming asked for a probe, but the caller is about to run one.
        self.waiting = None;
    }

    fn run(&mut self, session: &Session) {
        self.probed = session.frames();
        let Some(ProbeablePass { name: pass, size }) = self.target(session) else {
            self.probe = None;
            return;
        };
        let Some(pixel) = self.pixel(size) else { return };
        let (frame, query) = (session.last_frame(), Query { pass, iteration: self.iteration });
        let probe = session.host.probe(&frame, &query, pixel).and_then(|probe| {
            let reading = self.expression.as_ref().and_then(|expression| expression.place.find(&probe));
            match (reading, &mut self.expression) {
                (Some(reading), Some(expression)) => {
                    let texture = session.host.probe_picture(&frame, &query, reading.expression)?;
                    if expression.texture.replace(texture.clone()).is_none() {
                        lens::fit(session, &mut expression.lens, &texture.into());
                        expression.lens.range = first_range(expression.lens);
                    }
                }
                _ => self.expression = None,
            }
            Ok(probe)
        });
        self.probe = Some(probe);
    }

    pub fn show(&mut self, ui: &mut Ui, session: &Session) {
        self.work(ui, session);
        let Some(ProbeablePass { name: pass, size }) = self.target(session) else {
            return theme::hint(ui, "This technique has no pass with a fragment stage to probe.");
        };
        self.show_query(ui, session, &pass, size);
        self.show_expression(ui, session);
        ui.separator();
        match &self.nan {
            Some(Ok(Some(found))) => listing::show_nan(ui, found),
            Some(Ok(None)) => _ = ui.colored_label(theme::VALUE, "No pass makes a NaN or an infinity in this frame."),
            Some(Err(errors)) => show_errors(ui, errors),
            None => {}
        }
        let chosen = self.expression.as_ref().map(|expression| &expression.place);
        let clicked = ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            match &self.probe {
                Some(Ok(probe)) => return self.listing.show(ui, probe, chosen),
                Some(Err(errors)) => show_errors(ui, errors),
                None => theme::hint(
                    ui,
                    "Click a pixel to see the value of every expression that made it. The wheel magnifies.",
                ),
            }
            None
        });
        if let Some((place, value)) = clicked.inner {
            let channels = value.ty().lanes().map_or(4, |(_, lanes)| lanes.into());
            let lens = Lens {
                channels: [0, 1, 2, 3].map(|it| it < channels.min(3)),
                is_light: channels > 2,
                ..Lens::default()
            };
            self.expression = (chosen != Some(&place)).then_some(Expression { place, channels, lens, texture: None });
            self.ask(Job::Probe);
            ui.ctx().request_repaint();
        }
    }

    fn show_query(&mut self, ui: &mut Ui, session: &Session, pass: &str, size: [u32; 2]) {
        theme::row(ui, "Pass", |ui| {
            let menu = ComboBox::from_id_salt("pass").width(ui.available_width() - 84.0).height(480.0).truncate();
            menu.selected_text(pass).show_ui(ui, |ui| {
                for ProbeablePass { name, .. } in probeable_passes(session) {
                    if ui.selectable_label(name == pass, &name).clicked() {
                        self.choose_pass(name);
                    }
                }
            });
            if ui
                .button("Find NaN")
                .on_hover_text("Find the first expression that makes a NaN or an infinity (N)")
                .clicked()
            {
                self.find_nan();
            }
        });
        let Some(mut pixel) = self.pixel(size) else { return };
        theme::row(ui, "Pixel", |ui| {
            let mut field = |axis: usize| ui.add(DragValue::new(&mut pixel[axis]).range(0..=size[axis] - 1)).changed();
            // `|` shows both fields, where `||` would skip the second.
            if field(0) | field(1) {
                self.aim(pixel, size);
            }
            ui.weak(format!("of {}x{}", size[0], size[1]));
            if session.is_due() && session.clock.runs() && ui.button("Probe this frame").clicked() {
                self.ask(Job::Probe);
            }
        });
        if session.clock.pace.evolves || session.clock.pace.settling_frames > 1 {
            theme::hint(ui, "This technique has history, so the values are those of its next frame.");
        }
        let readings = self.probe.iter().flatten().flat_map(|probe| &probe.lines).flat_map(|line| &line.readings);
        if let Some(last) = readings.filter_map(|reading| reading.iteration).max().or(self.iteration) {
            theme::row(ui, "Iteration", |ui| self.show_iteration(ui, last));
        }
    }

    fn show_iteration(&mut self, ui: &mut Ui, last: u32) {
        let (mut is_last, mut number) = (self.iteration.is_none(), self.iteration.unwrap_or(last));
        let is_typed = ui.add(DragValue::new(&mut number).speed(0.1)).changed();
        if ui.checkbox(&mut is_last, "the last that ran").changed() || is_typed {
            self.iteration = (is_typed || !is_last).then_some(number);
            self.ask(Job::Probe);
        }
    }

    fn show_expression(&mut self, ui: &mut Ui, session: &Session) {
        let Some(Expression { place, channels, lens, texture }) = &mut self.expression else { return };
        ui.separator();
        let name = Label::new(RichText::new(place.to_string()).monospace().color(theme::VALUE)).truncate();
        let close = |ui: &mut Ui| ui.button("Back to the picture").on_hover_text("Esc").clicked();
        let closes = egui::Sides::new().shrink_left().show(ui, |ui| ui.add(name), close).1;
        if lens::show_controls(ui, lens, *channels)
            && let Some(texture) = texture
        {
            lens::fit(session, lens, &texture.clone().into());
        }
        self.expression.take_if(|_| closes);
    }

    pub fn show_picture(&mut self, ui: &mut Ui, session: &mut Session, viewport: &mut Viewport) {
        let (subject, lens, channels) = match &self.expression {
            Some(Expression { texture: Some(texture), lens, channels, .. }) => {
                (Subject::Texture(texture.clone()), *lens, *channels)
            }
            _ => (Subject::Picture, Lens::default(), 4),
        };
        if let Some(WaitingJob { job, .. }) = self.waiting {
            let text = if job == Job::Probe { "Probing…" } else { "Looking for a NaN…" };
            overlay::float(ui.ctx(), "job", viewport.rect(), Align2::RIGHT_BOTTOM, |ui| {
                _ = ui.add(Label::new(text).extend())
            });
        }
        let Some(magnified) = viewport.magnify(ui, session, subject, lens, &mut self.zoom) else { return };
        self.readout.show(ui, session, viewport, &magnified, channels);
        if let Some(pixel) = magnified.clicked {
            self.aim(pixel, magnified.slice.size());
            ui.ctx().request_repaint();
        }
        if let Some(ProbeablePass { size, .. }) = self.target(session)
            && let Some(pixel) = self.pixel(size)
        {
            // The mark goes around the pixel, which stays in sight.
            let texel = magnified.texel_rect(pixel, size);
            let mark = texel.expand2((Vec2::splat(9.0) - texel.size()).max(Vec2::ZERO) / 2.0);
            ui.painter().rect_stroke(mark, 0, (3.5, Color32::BLACK), StrokeKind::Outside);
            ui.painter().rect_stroke(mark.expand(1.0), 0, (1.5, Color32::WHITE), StrokeKind::Outside);
        }
    }
}

/// There are none while no script is loaded.
fn probeable_passes(session: &Session) -> Vec<ProbeablePass> {
    session.host.probe_passes(session.last_frame().size).unwrap_or_default()
}

/// The range that an expression is first shown with. It is 0 to 1 for values that lie there or may be a colour,
/// and otherwise the fitted range that the lens has.
fn first_range(Lens { range: [low, high], is_light, .. }: Lens) -> [f32; 2] {
    if low >= 0.0 && (high <= 1.0 || is_light) { [0.0, 1.0] } else { [low, high] }
}

fn show_errors(ui: &mut Ui, errors: &Diagnostics) {
    errors.iter().for_each(|error| _ = ui.colored_label(theme::ERROR, error.to_string()));
}
