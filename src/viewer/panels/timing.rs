//! The Timing panel: CPU and GPU time by pass, memory, and the last reload.

use std::collections::VecDeque;

use egui::{Align2, Color32, FontId, Rect, ScrollArea, Sense, Ui, pos2, vec2};

use super::theme;
use crate::gpu::{PassTiming, Timings, median};
use crate::viewer::session::Session;

/// Times are medians of this many frames, which are drawn even if the picture is at rest.
const FRAMES: usize = 9;
const COLUMN: f32 = 72.0;

#[derive(Default)]
pub(super) struct Timing {
    samples: VecDeque<Timings>,
    /// The frame count when the last sample was taken.
    sampled: u64,
    /// The plan and size that the samples are of.
    measured: (u64, [u32; 2]),
    keeps_measuring: bool,
    sorts_by_cost: bool,
}

/// One row of the table: a pass, or the whole frame.
struct Line {
    name: String,
    ran: bool,
    cpu_ms: Option<f64>,
    gpu_ms: Option<f64>,
}

impl Line {
    fn cost(&self) -> f64 {
        self.gpu_ms.or(self.cpu_ms).unwrap_or(0.0)
    }
}

impl Timing {
    pub fn restart(&mut self) {
        self.samples.clear();
    }

    pub fn wants_frames(&self) -> bool {
        self.keeps_measuring || self.samples.len() < FRAMES
    }

    fn sample(&mut self, session: &mut Session) {
        let Some(plan) = session.host.loaded().map(|loaded| loaded.plan().clone()) else { return };
        let subject = (plan.id, session.last_frame().size);
        if self.measured != subject {
            self.measured = subject;
            self.restart();
        }
        if self.sampled == session.frames() && !self.samples.is_empty() {
            return;
        }
        self.sampled = session.frames();
        // If no frame follows, no later redraw would pick up this one's times, so they are waited for.
        let is_last = !session.is_due();
        let renderer = session.host.renderer_mut();
        let latest = if is_last { renderer.wait_for_timings() } else { renderer.timings() };
        let is_of_plan =
            |timings: &&Timings| timings.passes.iter().map(|it| &it.name).eq(plan.passes.iter().map(|it| &it.name));
        self.samples.extend(latest.filter(is_of_plan).cloned());
        self.samples.drain(..self.samples.len().saturating_sub(FRAMES));
    }

    fn median(&self, time: impl Fn(&Timings) -> Option<f64>) -> Option<f64> {
        median(self.samples.iter().filter_map(time).collect())
    }

    /// The table's rows: the frame, then the passes that ran, then the `once` passes that did not.
    fn lines(&self) -> Vec<Line> {
        let Some(latest) = self.samples.back() else { return Vec::new() };
        let (cpu_ms, gpu_ms) = (self.median(|frame| Some(frame.cpu_ms)), self.median(|frame| frame.gpu_ms));
        let passes = latest.passes.iter().enumerate().map(|(index, pass)| Line {
            name: name(pass),
            ran: pass.ran,
            cpu_ms: self.median(|frame| Some(frame.passes[index].cpu_ms)),
            gpu_ms: self.median(|frame| frame.passes[index].gpu_ms),
        });
        let mut lines = vec![Line { name: "whole frame".to_owned(), ran: true, cpu_ms, gpu_ms }];
        lines.extend(passes);
        if self.sorts_by_cost {
            lines[1..].sort_by(|a, b| b.cost().total_cmp(&a.cost()));
        }
        lines.sort_by_key(|line| !line.ran);
        lines
    }

    pub fn text(&self) -> String {
        let line =
            |line: &Line| format!("{}\t{}\t{}\n", line.name, milliseconds(line.cpu_ms), milliseconds(line.gpu_ms));
        self.lines().iter().map(line).collect()
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        self.sample(session);
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            show_facts(ui, session);
            ui.add_space(6.0);
            let help = format!("Times are medians of the last {FRAMES} frames. This draws more, even at rest.");
            ui.horizontal(|ui| {
                ui.checkbox(&mut self.keeps_measuring, "Keep measuring").on_hover_text(help);
                ui.checkbox(&mut self.sorts_by_cost, "Slowest first");
            });
            ui.spacing_mut().item_spacing.y = 2.0;
            show_line(ui, ["pass", "CPU ms", "GPU ms"], theme::FAINT, 0.0);
            let lines = self.lines();
            let longest = lines.iter().skip(1).map(Line::cost).fold(1e-9, f64::max);
            for (index, line) in lines.iter().enumerate() {
                let times = [milliseconds(line.cpu_ms), milliseconds(line.gpu_ms)];
                match index {
                    0 => show_line(ui, [&line.name, &times[0], &times[1]], theme::VALUE, 0.0),
                    _ if line.ran => {
                        show_line(ui, [&line.name, &times[0], &times[1]], theme::TEXT, line.cost() / longest)
                    }
                    _ => show_line(ui, [&line.name, "", "ran once"], theme::FAINT, 0.0),
                }
            }
            if lines.is_empty() && session.clock.is_paused {
                theme::hint(ui, "Play or step to measure a frame.");
            }
        });
    }
}

/// A fused pass goes by the names of all that it runs.
fn name(pass: &PassTiming) -> String {
    let others = pass.fused.iter().filter(|name| **name != pass.name);
    others.chain([&pass.name]).map(String::as_str).collect::<Vec<_>>().join(" + ")
}

fn milliseconds(time: Option<f64>) -> String {
    time.map_or("-".to_owned(), |time| format!("{time:.3}"))
}

fn show_facts(ui: &mut Ui, session: &Session) {
    let (renderer, adapter) = (session.host.renderer(), session.host.gpu().adapter().get_info());
    let (memory, drawn) = (renderer.memory(), renderer.drawn());
    ui.spacing_mut().item_spacing.y = 1.0;
    theme::fact(ui, "Adapter", format!("{}, {:?}", adapter.name, adapter.backend));
    theme::fact(ui, "Memory", format!("{} with the scene", theme::bytes(memory.total_bytes)));
    theme::transient_memory(ui, memory.transient_bytes, memory.transient_bytes_unaliased);
    theme::fact(ui, "Meshes", format!("{} objects in {} draws", drawn.objects, drawn.draws));
    if let Some((elapsed, pipelines)) = session.last_reload() {
        let plural = if pipelines == 1 { "" } else { "s" };
        theme::fact(ui, "Last reload", format!("{} ms, with {pipelines} new pipeline{plural}", elapsed.as_millis()));
    }
}

/// Shows a name and two times. Behind the name, a bar fills `share` of its column.
fn show_line(ui: &mut Ui, [name, cpu, gpu]: [&str; 3], color: Color32, share: f64) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width() - 8.0, 19.0), Sense::hover());
    let names = Rect::from_min_max(rect.min, pos2(rect.right() - 2.0 * COLUMN, rect.bottom()));
    let painter = ui.painter();
    painter.rect_filled(
        names.with_max_x(names.left() + names.width() * share as f32),
        2,
        theme::ACCENT.gamma_multiply(0.6),
    );
    let font = FontId::proportional(13.0);
    let written = painter.with_clip_rect(names).text(
        names.left_center() + vec2(4.0, 0.0),
        Align2::LEFT_CENTER,
        name,
        font,
        color,
    );
    for (text, column) in [(cpu, 1.0), (gpu, 0.0)] {
        painter.text(
            rect.right_center() - vec2(column * COLUMN, 0.0),
            Align2::RIGHT_CENTER,
            text,
            theme::code_font(),
            color,
        );
    }
    if written.right() > names.right() {
        response.on_hover_text(name);
    }
}
