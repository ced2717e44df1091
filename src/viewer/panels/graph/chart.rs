//! The chart of lifetimes: a column for each pass in order, and a row for each piece of memory.

use std::sync::Arc;

use egui::epaint::{Galley, TextShape};
use egui::{Align2, Color32, FontId, Painter, Rangef, Rect, ScrollArea, Sense, Ui, pos2, vec2};

use super::{Chosen, storage, summary, theme};
use crate::render::{CompiledGraph, Lifetime, Residency, ResourceId};
use crate::viewer::session::Session;

const ROW: f32 = 26.0;
const LABELS: f32 = 84.0;
const HEADER: f32 = 140.0;
const MARGIN: f32 = 12.0;
/// The passes' names lean by this many radians.
const LEAN: f32 = 1.15;

pub(super) fn show_legend(ui: &mut Ui) {
    theme::heading(ui, "Reading it");
    theme::hint(ui, "Time runs to the right, a column for each pass. Each row is one allocation, with its size.");
    theme::hint(ui, "Bars in one row are resources that take turns in the same memory. Gold ones outlast the frame.");
    theme::hint(ui, "Under a bar, a filled dot is a write and a ring is a read.");
}

struct Chart<'a> {
    painter: Painter,
    compiled: &'a CompiledGraph,
    /// Where the first row and column meet.
    corner: egui::Pos2,
    column: f32,
    right: f32,
}

pub(super) fn show(ui: &mut Ui, compiled: &CompiledGraph, session: &Session, chosen: &mut Option<Chosen>) {
    let (graph, rows) = (compiled.graph(), compiled.allocations());
    let (passes, beside) = (compiled.order().len().max(1) as f32, LABELS + HEADER * 0.4);
    let column = ((ui.available_width() - beside) / passes).clamp(14.0, 150.0);
    ScrollArea::both().auto_shrink(false).show(ui, |ui| {
        let size = vec2(beside + column * passes, HEADER + ROW * rows.len() as f32 + MARGIN);
        let (response, painter) = ui.allocate_painter(size, Sense::CLICK);
        let chart = Chart {
            painter,
            compiled,
            corner: response.rect.min + vec2(LABELS, HEADER),
            column,
            right: response.rect.right(),
        };
        chart.draw_columns(response.rect, chosen.as_ref());
        let is_hovered = |rect: Rect| response.hover_pos().is_some_and(|pointer| rect.contains(pointer));
        let mut hovered = None;
        for (row, members) in rows.iter().enumerate() {
            let label = pos2(chart.corner.x - MARGIN, chart.cell(row, 0).center().y - 3.0);
            let bytes = theme::bytes(storage(&graph[members[0]], session).bytes(session.last_frame().size));
            chart.painter.text(label, Align2::RIGHT_CENTER, bytes, theme::code_font(), theme::FAINT);
            for (turn, &id) in members.iter().enumerate() {
                let is_chosen = matches!(chosen, Some(Chosen::Resource(name)) if *name == graph[id].name);
                hovered = hovered.or(is_hovered(chart.draw_bar(row, members, turn, is_chosen)).then_some(&graph[id]));
            }
        }
        if let Some(pointer) = response.hover_pos().filter(|_| response.clicked()) {
            let pass = compiled.order().get(((pointer.x - chart.corner.x) / column) as usize);
            let pass = pass.filter(|_| pointer.x >= chart.corner.x).map(|&id| Chosen::Pass(graph[id].name.clone()));
            *chosen = hovered.map(|resource| Chosen::Resource(resource.name.clone())).or(pass);
        }
        if let Some(resource) = hovered {
            response.on_hover_text_at_pointer(format!("{}\n{}", resource.name, summary(resource, session)));
        }
    });
}

impl Chart<'_> {
    fn cell(&self, row: usize, position: usize) -> Rect {
        Rect::from_min_size(self.corner + vec2(self.column * position as f32, ROW * row as f32), vec2(self.column, ROW))
    }

    fn draw_columns(&self, whole: Rect, chosen: Option<&Chosen>) {
        for (position, &id) in self.compiled.order().iter().enumerate() {
            let (name, column) =
                (&self.compiled.graph()[id].name, self.cell(0, position).with_max_y(whole.bottom() - MARGIN));
            if !self.painter.clip_rect().intersects(column.expand(HEADER)) {
                continue;
            }
            let is_chosen = matches!(chosen, Some(Chosen::Pass(chosen)) if chosen == name);
            if is_chosen || position % 2 == 0 {
                self.painter.rect_filled(column, 0, if is_chosen { theme::LINE } else { theme::PANEL });
            }
            let color = if is_chosen { theme::VALUE } else { theme::TEXT };
            let text = self.painter.layout_no_wrap(name.clone(), FontId::proportional(11.5), color);
            self.painter.add(TextShape::new(column.center_top() - vec2(7.0, 8.0), text, color).with_angle(-LEAN));
        }
    }

    /// A name that is too long for its bar goes in the `free` space beside it, or else loses its start.
    fn draw_name(&self, name: &str, bar: Rect, free: Rangef) {
        let lay_out = |text: String| self.painter.layout_no_wrap(text, FontId::proportional(11.5), Color32::WHITE);
        let fits = |text: &Arc<Galley>| text.size().x + 6.0 <= bar.width();
        let mut tails = name.char_indices().skip(1).map(|(start, _)| lay_out(format!("…{}", &name[start..])));
        let (text, left) = match lay_out(name.to_owned()) {
            whole if fits(&whole) => (Some(whole), bar.left()),
            whole if bar.right() + whole.size().x + 6.0 < free.max => (Some(whole), bar.right()),
            whole
                if let left = bar.left() - whole.size().x - 6.0
                    && left > free.min =>
            {
                (Some(whole), left)
            }
            _ => (tails.find(fits), bar.left()),
        };
        if let Some(text) = text {
            self.painter.galley(pos2(left + 3.0, bar.center().y - text.size().y / 2.0), text, Color32::WHITE);
        }
    }

    fn draw_bar(&self, row: usize, members: &[ResourceId], turn: usize, is_chosen: bool) -> Rect {
        let (graph, order, id) = (self.compiled.graph(), self.compiled.order(), members[turn]);
        let is_transient = graph[id].residency == Residency::Transient;
        let whole = Lifetime { first: 0, last: order.len().saturating_sub(1) };
        let Lifetime { first, last } = self.compiled.lifetime(id).filter(|_| is_transient).unwrap_or(whole);
        let cells = self.cell(row, first).union(self.cell(row, last));
        if !self.painter.clip_rect().intersects(cells) {
            return cells;
        }
        let bar = Rect::from_min_max(cells.min + vec2(1.5, 2.0), cells.max - vec2(1.5, 8.0));
        let color = if is_transient { theme::hue(turn) } else { theme::WARNING.gamma_multiply(0.7) };
        self.painter.rect_filled(
            bar,
            3,
            theme::CANVAS.lerp_to_gamma(color.to_opaque(), if is_transient { 0.75 } else { 0.45 }),
        );
        if is_chosen {
            self.painter.rect_stroke(bar, 3, (1.5, theme::VALUE), egui::StrokeKind::Outside);
        }
        let before = members[..turn].last().and_then(|&before| self.compiled.lifetime(before));
        let next = members.get(turn + 1).and_then(|&next| self.compiled.lifetime(next));
        let free = Rangef::new(
            before.map_or(self.corner.x, |before| self.cell(row, before.last).right().midpoint(bar.left())),
            next.map_or(self.right, |next| self.cell(row, next.first).left()),
        );
        self.draw_name(&graph[id].name, bar, free);
        for (position, &pass) in order.iter().enumerate().take(last + 1).skip(first) {
            let dot = self.cell(row, position).center_bottom() - vec2(0.0, 3.5);
            if graph[pass].writes.iter().any(|write| write.resource == id) {
                self.painter.circle_filled(dot, 2.8, theme::TEXT);
            } else if graph[pass].reads.iter().any(|read| read.resource == id) {
                self.painter.circle_stroke(dot, 2.3, (1.0, theme::TEXT));
            }
        }
        cells
    }
}
