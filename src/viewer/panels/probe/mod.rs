//! The Probe panel: why a pixel has its value, one expression over the frame, the first NaN, and assertions.

mod assertions;
pub(super) mod background;
mod job;
mod listing;

use egui::{Align2, Color32, ComboBox, DragValue, Label, RichText, ScrollArea, StrokeKind, Ui, Vec2};

use super::lens::{self, Readout};
use super::viewport::{Subject, Viewport, Zoom};
use super::{errors, overlay, theme};
use crate::gpu::Pixels;
use crate::inspect::Pending;
use crate::inspect::probe::{Assertions, NonFinite, Probe, ProbeablePass, Query};
use crate::source::Diagnostics;
use crate::viewer::display::Lens;
use crate::viewer::session::Session;
use assertions::Click;
use job::{Findings, Job, Kind};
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
    /// How many frames had been drawn when the latest job started.
    probed: u64,
    nan: Option<Result<Option<NonFinite>, Diagnostics>>,
    assertions: Option<Result<Assertions, Diagnostics>>,
    expression: Option<Expression>,
    activity: Activity,
    listing: Listing,
    readout: Readout,
}

#[derive(Default)]
enum Activity {
    #[default]
    Idle,
    /// A job starts once the plan has drawn a frame and the mouse has let go.
    Asked(Kind),
    Running(Kind, Pending<Findings>),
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
        self.nan = None;
        self.ask(Kind::Probe);
    }

    pub fn find_nan(&mut self) {
        self.ask(Kind::FindNan);
    }

    /// Goes back to the picture, and says whether an expression was showing.
    pub fn close_expression(&mut self) -> bool {
        self.expression.take().is_some()
    }

    pub fn forget_textures(&mut self) {
        self.expression = None;
        self.readout = Readout::default();
        self.activity = Activity::Idle;
    }

    pub fn text(&self) -> String {
        if let Some(status) = self.status() {
            return status;
        }
        let nan = self.nan.iter().flatten().flatten().map(|found| format!("{}\n", found.diagnostic));
        let failed = self.assertions.iter().flatten().flat_map(|found| &found.failure);
        nan.chain(failed.map(|failure| format!("{}\n", failure.diagnostic(""))))
            .chain(self.probe.iter().flatten().map(Probe::to_string))
            .collect()
    }

    /// Asks for a job, in place of any earlier one. That one's findings never show.
    fn ask(&mut self, kind: Kind) {
        self.activity = Activity::Asked(kind);
    }

    /// What the user is waiting for, if anything.
    fn status(&self) -> Option<String> {
        match &self.activity {
            Activity::Idle => None,
            Activity::Running(kind, pending) if let seconds @ 1.. = pending.started.elapsed().as_secs() => {
                Some(format!("{} {seconds} s", kind.status()))
            }
            Activity::Asked(kind) | Activity::Running(kind, _) => Some(kind.status().to_owned()),
        }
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
        self.point = Some(point(pixel, size));
        self.nan = None;
        self.ask(Kind::Probe);
    }

    /// Starts the job that was asked for, or takes its findings. They are renewed whenever the picture comes to rest.
    fn work(&mut self, ui: &Ui, session: &Session) {
        let is_ready = session.has_drawn_plan() && !ui.input(|input| input.pointer.any_down());
        let is_stale = is_ready && self.probed != session.frames() && !session.is_due();
        match &self.activity {
            &Activity::Asked(kind) if is_ready => self.start(ui, session, kind),
            Activity::Running(kind, pending) if let Some(findings) = background::result(ui.ctx(), pending) => {
                self.finish(session, *kind, findings);
            }
            Activity::Idle if is_stale && self.nan.is_some() => self.start(ui, session, Kind::FindNan),
            Activity::Idle if is_stale && (self.point.is_some() || session.host.has_assertions()) => {
                self.start(ui, session, Kind::Probe)
            }
            _ => {}
        }
    }

    fn start(&mut self, ui: &Ui, session: &Session, kind: Kind) {
        self.probed = session.frames();
        let aim = self.target(session).and_then(|ProbeablePass { name, size }| {
            Some((Query { pass: name, iteration: self.iteration }, self.pixel(size)?))
        });
        if kind == Kind::Probe && aim.is_none() && !session.host.has_assertions() {
            (self.probe, self.activity) = (None, Activity::Idle);
            return;
        }
        let expression = self.expression.as_ref().map(|expression| expression.place.clone());
        let job = Job { kind, passes: probeable_passes(session), aim, expression };
        match background::start(ui.ctx(), session, |moment| job.run(moment)) {
            Ok(pending) => self.activity = Activity::Running(kind, pending),
            Err(errors) => self.finish(session, kind, Err(errors)),
        }
    }

    fn finish(&mut self, session: &Session, kind: Kind, findings: Result<Findings, Diagnostics>) {
        self.activity = Activity::Idle;
        let Findings { nan, assertions, probe, picture } = match findings {
            Ok(findings) => findings,
            Err(errors) if kind == Kind::FindNan => return self.nan = Some(Err(errors)),
            Err(errors) => return self.probe = Some(Err(errors)),
        };
        if let Some(NonFinite { pass, pixel, diagnostic }) = &nan
            && let Some(ProbeablePass { size, .. }) = probeable_passes(session).iter().find(|known| known.name == *pass)
        {
            if self.target(session).is_none_or(|probed| probed.name != *pass) {
                self.iteration = None;
            }
            (self.pass, self.point) = (Some(pass.clone()), Some(point(*pixel, *size)));
            self.listing.reveal(diagnostic.origin.clone());
        }
        if kind == Kind::FindNan {
            self.nan = Some(Ok(nan));
        }
        (self.probe, self.assertions) = (probe, Some(assertions));
        match (picture, &mut self.expression) {
            (Some(picture), Some(expression)) => expression.take_picture(session, &picture),
            _ => self.expression = None,
        }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &Session) {
        self.work(ui, session);
        self.show_assertions(ui, session);
        let Some(ProbeablePass { name: pass, size }) = self.target(session) else {
            return theme::hint(ui, "This technique has no pass with a fragment stage to probe.");
        };
        self.show_query(ui, session, &pass, size);
        self.show_expression(ui, session);
        ui.separator();
        match &self.nan {
            Some(Ok(Some(found))) => listing::show_fault(ui, &found.diagnostic),
            Some(Ok(None)) => _ = ui.colored_label(theme::VALUE, "No pass makes a NaN or an infinity in this frame."),
            Some(Err(errors)) => errors::show_list(ui, errors),
            None => {}
        }
        let chosen = self.expression.as_ref().map(|expression| &expression.place);
        let status = self.status();
        let clicked = ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            // The last findings stay in place, faded, until the next come.
            ui.multiply_opacity(if status.is_some() && self.probe.is_some() { 0.45 } else { 1.0 });
            match &self.probe {
                Some(Ok(probe)) => return self.listing.show(ui, probe, chosen),
                Some(Err(errors)) => errors::show_list(ui, errors),
                None if let Some(status) = &status => theme::hint(ui, status),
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
            if self.expression.is_some() {
                self.ask(Kind::Probe);
            }
        }
        if matches!(self.activity, Activity::Asked(_)) && session.has_drawn_plan() {
            ui.ctx().request_repaint();
        }
    }

    fn show_assertions(&mut self, ui: &mut Ui, session: &Session) {
        if !session.host.has_assertions() {
            self.assertions = None;
            return;
        }
        match assertions::show(ui, self.assertions.as_ref()) {
            Some(Click::Check) => self.ask(Kind::Probe),
            Some(Click::Probe { pass, pixel, origin }) => {
                self.choose_pass(pass);
                self.target(session).into_iter().for_each(|target| self.aim(pixel, target.size));
                self.listing.reveal(origin);
            }
            None => {}
        }
        ui.separator();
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
                self.ask(Kind::Probe);
            }
        });
        if self.pass.is_none() && probeable_passes(session).len() > 1 {
            theme::hint(ui, "This is the frame's last pass. The menu has the ones that came before it.");
        }
        let has_history = session.clock.pace.evolves || session.clock.pace.settling_frames > 1;
        if has_history && !session.host.renderer().is_held() {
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
            self.ask(Kind::Probe);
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
        if let Some(text) = self.status() {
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

impl Expression {
    fn take_picture(&mut self, session: &Session, pixels: &Pixels) {
        let texture = lens::upload(session.host.gpu(), pixels.size, pixels.format, &pixels.bytes);
        if self.texture.replace(texture).is_none() {
            lens::fit_pixels(&mut self.lens, pixels);
            self.lens.range = first_range(self.lens);
        }
    }
}

/// A pixel's centre, from 0 to 1 across a target.
fn point(pixel: [u32; 2], size: [u32; 2]) -> [f64; 2] {
    [0, 1].map(|axis| (f64::from(pixel[axis]) + 0.5) / f64::from(size[axis]))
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
