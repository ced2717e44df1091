//! A pass's WGSL beside its source. A line on either side lights up the lines that go with it on the other.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use egui::{Align2, Color32, ComboBox, Rect, Response, ScrollArea, Sense, Ui, UiBuilder, vec2};

use super::super::{editor, keys};
use super::theme;
use crate::plan::Plan;
use crate::render::PassKind;
use crate::source::{SourceFile, SourceOrigin};
use crate::technique::Compiled;

const ROW: f32 = 16.0;
const GUTTER: f32 = 40.0;
/// The characters of a line that show.
const LONGEST_LINE: usize = 400;
/// A line that is scrolled to has this many above it.
const CONTEXT: usize = 8;

/// A position in `Code::files`, and a line of that file.
type Line = (usize, u32);

pub(super) struct Code {
    /// The plan, the pass, and whether it is shown as it runs.
    subject: (Arc<Plan>, String, bool),
    pub text: String,
    wgsl: Column,
    /// For each line of the WGSL, the expression that it came from.
    origins: Vec<Option<SourceOrigin>>,
    /// For each line of the WGSL, the line of that expression and then those of the calls that led to it.
    sources: Vec<Vec<Line>>,
    /// The lines that any WGSL came from.
    used: HashSet<Line>,
    files: Vec<(Arc<SourceFile>, Column)>,
    file: usize,
    hovered: Option<Line>,
    clicked: Option<Line>,
}

struct Column {
    lines: Vec<String>,
    /// The characters in the longest line.
    width: usize,
    /// A line that it has yet to scroll to, from 0.
    to_reveal: Option<usize>,
}

pub(super) fn show_legend(ui: &mut Ui, code: Option<&Code>) {
    theme::heading(ui, "Reading it");
    if code.is_some_and(|code| code.used.is_empty()) {
        return theme::hint(
            ui,
            "jess made or changed this program. Choose As declared to match its lines to the source.",
        );
    }
    theme::hint(ui, "Point at a line on either side to light up its match, and click to scroll the other side to it.");
    theme::hint(ui, keys::native("Double-click a line to open it in your editor. Ctrl+C copies the WGSL."));
}

impl Code {
    pub fn is_of(&self, compiled: &Compiled, pass: &str, is_optimized: bool) -> bool {
        Arc::ptr_eq(&self.subject.0, &compiled.plan) && self.subject.1 == pass && self.subject.2 == is_optimized
    }

    /// It is `None` for a pass with no program, such as a copy.
    pub fn new(compiled: &Compiled, pass: &str, is_optimized: bool) -> Option<Self> {
        let authored = compiled.passes.iter().find(|known| known.name == pass);
        let running = compiled.plan.passes.iter().find(|known| known.name == pass).map(|pass| &pass.shader.module);
        let module = running.filter(|_| is_optimized).or(authored.map(|pass| &pass.module)).or(running)?;
        let declared = compiled.graph.graph().find_pass(pass).map(|id| &compiled.graph.graph()[id]);
        let is_mesh = declared.is_some_and(|pass| pass.kind == PassKind::Mesh);
        let origins = authored.filter(|pass| pass.module == *module).and_then(|pass| pass.line_origins(is_mesh));
        let mut code = Self {
            subject: (compiled.plan.clone(), pass.to_owned(), is_optimized),
            text: module.source.clone(),
            wgsl: Column::new(&module.source),
            origins: origins.unwrap_or_default(),
            sources: Vec::new(),
            used: HashSet::new(),
            files: Vec::new(),
            file: 0,
            hovered: None,
            clicked: None,
        };
        code.find_sources(declared.and_then(|pass| pass.origin.as_ref()));
        Some(code)
    }

    /// Lists the files, and scrolls both sides to where the pass's own work starts.
    fn find_sources(&mut self, declared: Option<&SourceOrigin>) {
        let files = &mut self.files;
        let mut line = |origin: &SourceOrigin| {
            let known = files.iter().position(|(file, _)| file.name == origin.file.name);
            let file = known.unwrap_or_else(|| {
                files.push((origin.file.clone(), Column::new(origin.file.text.as_deref().unwrap_or_default())));
                files.len() - 1
            });
            (file, origin.line)
        };
        let declaration = declared.iter().flat_map(|&origin| std::iter::once(origin).chain(origin.callers()));
        let declaration: Vec<_> = declaration.map(&mut line).collect();
        for origin in &self.origins {
            let mut lines = Vec::from_iter(origin.as_ref().map(&mut line));
            // The calls that declare the pass lead to all of its code, so they would tell nothing.
            let calls = origin.iter().flat_map(SourceOrigin::callers).map(&mut line);
            lines.extend(calls.filter(|call| !declaration.contains(call)));
            self.sources.push(lines);
        }
        self.used = self.sources.iter().flatten().copied().collect();
        // Each file opens at the pass's declaration, or else at the first line that the WGSL uses.
        let mut firsts = BTreeMap::new();
        let own = declaration.first().filter(|own| self.used.is_empty() || self.used.iter().any(|it| it.0 == own.0));
        for &(file, line) in own.into_iter().chain(self.sources.iter().flatten()) {
            firsts.entry(file).or_insert(line);
        }
        // One of the author's own files shows first, if the WGSL uses any.
        let best = firsts.keys().min_by_key(|&&file| self.files[file].0.name.starts_with("@jess/"));
        self.file = best.copied().unwrap_or(0);
        firsts.into_iter().for_each(|(file, line)| self.files[file].1.reveal_line(line));
        self.wgsl.to_reveal = self.sources.iter().position(|lines| lines.iter().any(|line| line.0 == self.file));
    }

    pub fn show(&mut self, ui: &mut Ui) {
        let (whole, _) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
        let (left, right) = whole.split_left_right_at_fraction(0.52);
        ui.painter().vline(left.right(), whole.y_range(), (1.0, theme::LINE));
        let mut half = |rect: Rect| ui.new_child(UiBuilder::new().max_rect(rect.shrink(6.0)));
        let (mut left, mut right) = (half(left), half(right));
        let hovered = self.hovered.take();
        self.show_source(&mut left, hovered.or(self.clicked));
        self.show_wgsl(&mut right, hovered.or(self.clicked));
        if self.hovered != hovered {
            ui.ctx().request_repaint();
        }
    }

    fn show_source(&mut self, ui: &mut Ui, lit: Option<Line>) {
        let Some((shown, _)) = self.files.get(self.file) else { return theme::hint(ui, "jess added this pass.") };
        let menu = ComboBox::from_id_salt("file").width(ui.available_width()).height(400.0).truncate();
        menu.selected_text(&shown.name).show_ui(ui, |ui| {
            for (index, (file, _)) in self.files.iter().enumerate() {
                ui.selectable_value(&mut self.file, index, &file.name);
            }
        });
        let (file, column) = &mut self.files[self.file];
        let line = |row: usize| (self.file, row as u32 + 1);
        let look = |row| (self.used.is_empty() || self.used.contains(&line(row)), lit == Some(line(row)));
        let Some((row, response)) = column.show(ui, &file.name, look) else { return };
        let line = line(row);
        self.hovered = self.used.contains(&line).then_some(line);
        if response.clicked() {
            self.clicked = self.hovered;
            self.wgsl.to_reveal = self.sources.iter().position(|lines| lines.contains(&line));
            ui.ctx().request_repaint();
        }
        if response.double_clicked() {
            editor::open(ui.ctx(), &SourceOrigin::in_file(file.clone(), line.1, 1));
        }
    }

    fn show_wgsl(&mut self, ui: &mut Ui, lit: Option<Line>) {
        theme::cell(ui, ui.available_width(), format!("WGSL of {}", self.subject.1));
        let sources = |row: usize| self.sources.get(row).map_or(&[][..], Vec::as_slice);
        let look = |row| {
            (self.used.is_empty() || !sources(row).is_empty(), lit.is_some_and(|lit| sources(row).contains(&lit)))
        };
        let Some((row, response)) = self.wgsl.show(ui, "wgsl", look) else { return };
        self.hovered = sources(row).iter().find(|line| line.0 == self.file).or(sources(row).first()).copied();
        if let Some((file, line)) = self.hovered.filter(|_| response.clicked()) {
            (self.clicked, self.file) = (self.hovered, file);
            self.files[file].1.reveal_line(line);
            ui.ctx().request_repaint();
        }
        if let Some(Some(origin)) = self.origins.get(row) {
            if response.double_clicked() {
                editor::open(ui.ctx(), origin);
            }
            if origin.file.name != self.files[self.file].0.name {
                response.on_hover_text_at_pointer(theme::place(origin));
            }
        }
    }
}

impl Column {
    fn new(text: &str) -> Self {
        let shown = |line: &str| line.chars().take(LONGEST_LINE).collect::<String>().replace('\t', "  ");
        let lines: Vec<_> = text.trim_start_matches('\u{feff}').lines().map(shown).collect();
        Self { width: lines.iter().map(|line| line.chars().count()).max().unwrap_or(0), lines, to_reveal: None }
    }

    fn reveal_line(&mut self, line: u32) {
        self.to_reveal = (line as usize).checked_sub(1);
    }

    /// `look` says whether a row has a match, and whether it is lit. It returns the row under the mouse.
    fn show(&mut self, ui: &mut Ui, name: &str, look: impl Fn(usize) -> (bool, bool)) -> Option<(usize, Response)> {
        let mut scroll = ScrollArea::both().id_salt(name).auto_shrink(false);
        if let Some(row) = self.to_reveal.take() {
            let last = (self.lines.len() as f32 * ROW - ui.available_height()).max(0.0);
            scroll = scroll.scroll_offset(vec2(0.0, (row.saturating_sub(CONTEXT) as f32 * ROW).min(last)));
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        let letter = ui.painter().layout_no_wrap("0".to_owned(), theme::code_font(), theme::TEXT).size().x;
        let size = vec2((GUTTER + letter * (self.width + 2) as f32).max(ui.available_width()), ROW);
        let rows = |ui: &mut Ui, rows: Range<usize>| {
            let mut hovered = None;
            for row in rows {
                let ((rect, response), (has_match, is_lit)) = (ui.allocate_exact_size(size, Sense::CLICK), look(row));
                ui.painter().rect_filled(rect, 0, if is_lit { theme::LIT } else { Color32::TRANSPARENT });
                let write = |x, anchor, text: &str, color| {
                    ui.painter().text(rect.left_center() + vec2(x, 0.0), anchor, text, theme::code_font(), color)
                };
                write(GUTTER - 10.0, Align2::RIGHT_CENTER, &(row + 1).to_string(), theme::FAINT);
                write(
                    GUTTER,
                    Align2::LEFT_CENTER,
                    &self.lines[row],
                    if has_match { theme::TEXT } else { theme::FAINT },
                );
                hovered = hovered.or(response.hovered().then_some((row, response)));
            }
            hovered
        };
        scroll.show_rows(ui, ROW, self.lines.len(), rows).inner
    }
}
