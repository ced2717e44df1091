//! A probe's source lines, each with the values of its expressions.

use std::collections::HashSet;
use std::fmt;

use egui::text::LayoutJob;
use egui::{Align2, CollapsingHeader, Color32, Label, Rect, Response, RichText, Sense, TextFormat, Ui, vec2};

use super::super::editor;
use super::theme;
use crate::inspect::probe::{Line, Probe, Reading};
use crate::shader::{Constant, Scalar};
use crate::source::{Diagnostic, SourceOrigin, token};

const GUTTER: f32 = 30.0;
const LABEL_WIDTH: f32 = 76.0;
const ROW_HEIGHT: f32 = 15.0;

/// Where an expression was written. Unlike its id, this may survive a reload.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Place {
    file: String,
    line: u32,
    column: u32,
    label: String,
    /// Luau may have run the expression several times. This says which time, from 0.
    repeat: usize,
}

impl Place {
    fn new(line: &Line, reading: &Reading, repeat: usize) -> Self {
        let (file, label) = (line.origin.file.name.clone(), reading.label.clone());
        Self { file, line: line.origin.line, column: reading.column, label, repeat }
    }

    pub fn find<'a>(&self, probe: &'a Probe) -> Option<&'a Reading> {
        let line =
            probe.lines.iter().find(|line| line.origin.line == self.line && line.origin.file.name == self.file)?;
        line.readings.iter().filter(|it| it.column == self.column && it.label == self.label).nth(self.repeat)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} at {}:{}:{}",
            self.label,
            self.file.rsplit(['/', '\\']).next().unwrap_or_default(),
            self.line,
            self.column
        )
    }
}

#[derive(Default)]
pub(super) struct Listing {
    /// The expressions that Luau ran several times, and that show every one of their values.
    unfolded: HashSet<Place>,
    /// The value under the cursor, whose token lights up in its line.
    hovered: Option<Place>,
    /// A line that the listing has yet to scroll to.
    to_reveal: Option<SourceOrigin>,
}

impl Listing {
    pub fn reveal(&mut self, origin: Option<SourceOrigin>) {
        self.to_reveal = origin;
    }

    /// Shows the listing, and returns the value that was clicked, if one was.
    pub fn show(&mut self, ui: &mut Ui, probe: &Probe, chosen: Option<&Place>) -> Option<(Place, Constant)> {
        ui.add(Label::new(sentence(&probe.fate.to_string())).wrap());
        for output in &probe.outputs {
            ui.horizontal(|ui| {
                let (rect, _) = ui.allocate_exact_size(vec2(22.0, 16.0), Sense::hover());
                ui.painter().rect(
                    rect,
                    2,
                    swatch(output).unwrap_or_default(),
                    (1.0, theme::LINE),
                    egui::StrokeKind::Inside,
                );
                ui.label(RichText::new(theme::numbers(output.numbers())).monospace().color(color(output)));
            });
        }
        if !probe.lines.is_empty() {
            theme::hint(ui, "Click a value to see it over the whole frame.");
        }
        let mut files: Vec<_> = probe.lines.chunk_by(|a, b| a.origin.file.name == b.origin.file.name).collect();
        files.sort_by_key(|lines| remoteness(lines));
        let (lit, mut clicked) = (self.hovered.take(), None);
        for lines in &files {
            let name = &lines[0].origin.file.name;
            let reveals = self.to_reveal.as_ref().is_some_and(|origin| origin.file.name == *name);
            let header = CollapsingHeader::new(RichText::new(name).monospace().strong()).open(reveals.then_some(true));
            header.default_open(remoteness(lines) == remoteness(files[0])).show_unindented(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 1.0;
                for line in *lines {
                    clicked = self.show_line(ui, line, lit.as_ref().or(chosen), chosen).or(clicked.take());
                }
            });
        }
        if self.hovered != lit {
            ui.ctx().request_repaint();
        }
        clicked
    }

    fn show_line(
        &mut self,
        ui: &mut Ui,
        line: &Line,
        lit: Option<&Place>,
        chosen: Option<&Place>,
    ) -> Option<(Place, Constant)> {
        ui.add_space(4.0);
        let is_here = |file: &str, number| number == line.origin.line && file == line.origin.file.name;
        let source = show_source(ui, &line.origin, lit.filter(|place| is_here(&place.file, place.line)));
        if self.to_reveal.take_if(|origin| is_here(&origin.file.name, origin.line)).is_some() {
            source.scroll_to_me(Some(egui::Align::Center));
        }
        let mut clicked = None;
        let mut last_iteration = None;
        for repeats in line.readings.chunk_by(|a, b| a.column == b.column && a.label == b.label) {
            let first = Place::new(line, &repeats[0], 0);
            let is_unfolded = self.unfolded.contains(&first);
            // While the repeats are folded, only one shows: the first that is not finite, or else the first.
            let foremost = repeats.iter().position(|reading| !reading.is_finite()).unwrap_or(0);
            for (repeat, reading) in repeats.iter().enumerate().filter(|&(repeat, _)| is_unfolded || repeat == foremost)
            {
                let place = Place::new(line, reading, repeat);
                let count = (repeats.len() > 1).then(|| format!("{} of {}", repeat + 1, repeats.len()));
                // An iteration is noted only where it differs from the one above.
                let iteration = reading.iteration.filter(|_| reading.iteration != last_iteration);
                last_iteration = reading.iteration.or(last_iteration);
                let (value, fold) = show_reading(ui, reading, chosen == Some(&place), iteration, count);
                if fold.is_some_and(|fold| fold.clicked()) && !self.unfolded.remove(&first) {
                    self.unfolded.insert(first.clone());
                }
                if value.hovered() {
                    clicked = value.clicked().then(|| (place.clone(), reading.value));
                    self.hovered = Some(place);
                }
            }
        }
        clicked
    }
}

/// Ranks a file for the listing: 0 for the author's own, 1 for a built-in technique or effect, 2 for a library.
fn remoteness(lines: &[Line]) -> u8 {
    lines[0].origin.file.name.strip_prefix("@jess/").map_or(0, |module| if module.contains('/') { 1 } else { 2 })
}

pub(super) fn show_fault(ui: &mut Ui, diagnostic: &Diagnostic) {
    theme::card(theme::ERROR).show(ui, |ui| {
        ui.add(Label::new(RichText::new(sentence(&diagnostic.message)).color(theme::ERROR)).wrap());
        diagnostic.origin.iter().for_each(|origin| theme::origin(ui, origin));
    });
}

fn sentence(text: &str) -> String {
    let mut letters = text.trim_end_matches('.').chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}

fn show_source(ui: &mut Ui, origin: &SourceOrigin, lit: Option<&Place>) -> Response {
    let text = origin.source_line().unwrap_or_default();
    let token = lit.map_or(0..0, |place| token(text, place.column.max(1)));
    let indent = text.len() - text.trim_start().len();
    let [start, end] = [token.start, token.end].map(|offset| offset.max(indent));
    let (mut job, plain) = (LayoutJob::default(), TextFormat::simple(theme::code_font(), theme::TEXT));
    job.append(&text[indent..start], 0.0, plain.clone());
    job.append(&text[start..end], 0.0, TextFormat { background: theme::ACCENT, ..plain.clone() });
    job.append(&text[end..], 0.0, plain);
    job.wrap.max_width = ui.available_width() - GUTTER - 16.0;
    let galley = ui.painter().layout_job(job);
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width() - 8.0, galley.size().y + 4.0), Sense::CLICK);
    ui.painter().rect_filled(rect, 2, theme::CANVAS);
    ui.painter().text(
        rect.min + vec2(GUTTER - 4.0, 2.0),
        Align2::RIGHT_TOP,
        origin.line,
        theme::code_font(),
        theme::FAINT,
    );
    ui.painter().galley(rect.min + vec2(GUTTER + 4.0, 2.0), galley, theme::TEXT);
    if response.double_clicked() {
        editor::open(ui.ctx(), origin);
    }
    response.on_hover_text("Double-click to open this line in your editor")
}

/// Shows one value. It returns the response of the value, and that of its count of repeats, which unfolds them.
fn show_reading(
    ui: &mut Ui,
    reading: &Reading,
    is_chosen: bool,
    iteration: Option<u32>,
    count: Option<String>,
) -> (Response, Option<Response>) {
    let value = &reading.value;
    let rows = value.ty().shape().filter(|&(_, _, columns)| columns > 1).map_or(1, |(_, rows, _)| usize::from(rows));
    let size = vec2(ui.available_width() - 8.0, ROW_HEIGHT * rows as f32);
    let (rect, response) = ui.allocate_exact_size(size, Sense::CLICK);
    if !ui.is_rect_visible(rect) {
        return (response, None);
    }
    if is_chosen || response.hovered() {
        ui.painter().rect_filled(rect, 2, if is_chosen { theme::ACCENT.gamma_multiply(0.6) } else { theme::RAISED });
    }
    let write = |area: Rect, anchor: Align2, text: String, color| {
        ui.painter().with_clip_rect(area).text(anchor.pos_in_rect(&area), anchor, text, theme::code_font(), color)
    };
    let (label, rest) = rect.split_left_right_at_x(rect.left() + LABEL_WIDTH + 14.0);
    write(label, Align2::RIGHT_TOP, reading.label.clone(), theme::FAINT);
    let written = write(rest.with_min_x(rest.left() + 20.0), Align2::LEFT_TOP, value_text(value, rows), color(value));
    if let Some(color) = swatch(value) {
        ui.painter().rect_filled(Rect::from_min_size(rest.min + vec2(6.0, 2.5), vec2(9.0, 9.0)), 1, color);
    }
    let iteration = iteration.map(|iteration| format!("iteration {iteration}"));
    let notes: Vec<_> = iteration.into_iter().chain(count.clone()).collect();
    let note = write(rest.with_min_x(written.right() + 6.0), Align2::RIGHT_TOP, notes.join(", "), theme::FAINT);
    let fold = count.map(|_| {
        let help = "Luau ran this several times. Click to show or hide the others.";
        ui.interact(note, response.id.with("fold"), Sense::CLICK).on_hover_text(help)
    });
    (response.on_hover_ui(|ui| _ = ui.label(reading.text())), fold)
}

/// A matrix is stored by columns, and shown by rows.
fn value_text(value: &Constant, rows: usize) -> String {
    let row = |row| theme::numbers(value.numbers().skip(row).step_by(rows));
    match value.ty().scalar() {
        Some(Scalar::Bool) => value.to_string().replace(',', ", "),
        _ => (0..rows).map(row).collect::<Vec<_>>().join("\n"),
    }
}

fn color(value: &Constant) -> Color32 {
    if value.numbers().all(f64::is_finite) { theme::VALUE } else { theme::ERROR }
}

/// The value as a colour, if it is a vector that could be one.
fn swatch(value: &Constant) -> Option<Color32> {
    let lanes: Vec<_> = value.numbers().map(|lane| lane as f32).collect();
    let is_color = matches!(value.ty().lanes(), Some((Scalar::Float | Scalar::Half, 3 | 4)))
        && lanes.iter().all(|lane| *lane >= 0.0);
    is_color.then(|| egui::Rgba::from_rgb(lanes[0], lanes[1], lanes[2]).into())
}
