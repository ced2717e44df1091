//! A buffer as a table. Only the rows on the screen are read back.

use std::ops::Range;

use egui::{Align2, DragValue, Frame, Rect, ScrollArea, Sense, Ui, pos2, vec2};

use super::theme;
use crate::plan::scene::SceneTable;
use crate::shader::{Constant, Element, Field, Type};
use crate::viewer::session::Session;

const ROW_HEIGHT: f32 = 18.0;
const INDEX_WIDTH: f32 = 84.0;
const NUMBER_WIDTH: f32 = 80.0;
/// The most rows that can be scrolled through at once. egui scrolls in `f32` points, which cannot tell many more apart.
const PAGE: u64 = 100_000;
/// The most items of one array that get a column. Every column is laid out in every frame.
const SHOWN_ITEMS: usize = 64;

#[derive(Default)]
pub(super) struct Table {
    /// The element at the top of the scrolled page.
    first: u64,
    /// Which elements `rows` holds.
    indices: Range<u64>,
    /// How many frames had been drawn when `rows` was read.
    frames: u64,
    rows: Vec<Vec<Constant>>,
}

impl Table {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        buffer: Option<&wgpu::Buffer>,
        columns: &Columns,
        count: u64,
    ) {
        Frame::new().fill(theme::CANVAS).inner_margin(12).show(ui, |ui| {
            let mut rows = ScrollArea::vertical().auto_shrink(false);
            ui.horizontal(|ui| {
                let plural = if count == 1 { "" } else { "s" };
                ui.label(format!("{count} element{plural} of {} bytes. Start at", columns.stride));
                if ui.add(DragValue::new(&mut self.first).range(0..=count.saturating_sub(1))).changed() {
                    rows = rows.clone().vertical_scroll_offset(0.0);
                }
            });
            ScrollArea::horizontal().auto_shrink(false).show(ui, |ui| {
                show_header(ui, &columns.fields);
                ui.spacing_mut().item_spacing.y = 0.0;
                let page = count.saturating_sub(self.first).min(PAGE) as usize;
                rows.show_rows(ui, ROW_HEIGHT, page, |ui, visible| {
                    let visible = self.first + visible.start as u64..self.first + visible.end as u64;
                    if let Some(buffer) = buffer {
                        self.read(session, buffer, columns, visible);
                    }
                    for (index, values) in self.indices.clone().zip(&self.rows) {
                        show_row(ui, &columns.fields, index, values);
                    }
                });
            });
        });
    }

    fn read(&mut self, session: &Session, buffer: &wgpu::Buffer, columns: &Columns, rows: Range<u64>) {
        if rows == self.indices && session.frames() == self.frames {
            return;
        }
        let stride = u64::from(columns.stride);
        // Reading fails when the device is lost, which the window reports by itself.
        let bytes = session.host.gpu().read_buffer(buffer, rows.start * stride..rows.end * stride).unwrap_or_default();
        let columns = &columns.fields;
        let row =
            |row: &[u8]| columns.iter().map(|it| Constant::read_from(it.ty, &row[it.offset as usize..])).collect();
        self.rows = bytes.chunks_exact(stride as usize).map(row).collect();
        self.indices = rows;
        self.frames = session.frames();
    }

    /// The rows on the screen, with tabs between the fields.
    pub fn text(&self) -> String {
        let line = |(index, values): (u64, &Vec<Constant>)| {
            format!("{index}\t{}\n", values.iter().map(Constant::to_string).collect::<Vec<_>>().join("\t"))
        };
        self.indices.clone().zip(&self.rows).map(line).collect()
    }
}

/// What the table shows of each element.
pub(super) struct Columns {
    fields: Vec<Field>,
    stride: u32,
}

impl Columns {
    /// The scene's geometry and tree hold the bits of Floats in UInts, so those are shown as what they stand for.
    pub fn new(element: &Element, table: Option<SceneTable>) -> Self {
        let field = |name: &str, ty, offset| Field { name: name.to_owned(), ty, offset };
        let vector_and_word = |Field { name, offset, .. }: &Field| {
            [field(name, Type::VEC3F, *offset), field(&format!("{name}Word"), Type::UINT, offset + 12)]
        };
        let fields = match table {
            Some(SceneTable::Geometry) => vec![field("words", Type::VEC4U, 0), field("floats", Type::VEC4F, 0)],
            Some(SceneTable::Tree) => element.fields().iter().flat_map(vector_and_word).collect(),
            _ => spread_arrays(element),
        };
        Self { fields, stride: element.stride() }
    }
}

/// The fields, with each of an array's first items as a field of its own.
fn spread_arrays(element: &Element) -> Vec<Field> {
    let mut columns = Vec::new();
    for field in element.fields() {
        for (item, offset) in field.offsets().enumerate().take(SHOWN_ITEMS) {
            let name = field.ty.items().map_or(field.name.clone(), |_| format!("{}[{item}]", field.name));
            columns.push(Field { name, ty: field.item_type(), offset: offset as u32 });
        }
    }
    columns
}

fn title(field: &Field) -> String {
    format!("{} {}", field.name, field.ty).trim_start().to_owned()
}

fn width(field: &Field) -> f32 {
    (field.ty.components() as f32 * NUMBER_WIDTH).max(title(field).chars().count() as f32 * 7.3) + 20.0
}

/// Takes the room for one row, and returns it with the right edge of each field.
fn allocate(ui: &mut Ui, columns: &[Field]) -> (Rect, Vec<f32>) {
    let total = INDEX_WIDTH + columns.iter().map(width).sum::<f32>() + 12.0;
    let (rect, _) = ui.allocate_exact_size(vec2(total, ROW_HEIGHT), Sense::hover());
    let advance = |edge: &mut f32, field| {
        *edge += width(field);
        Some(*edge)
    };
    (rect, columns.iter().scan(rect.left() + INDEX_WIDTH, advance).collect())
}

fn write(ui: &Ui, row: Rect, right: f32, text: impl ToString, color: egui::Color32) {
    ui.painter().text(pos2(right, row.center().y), Align2::RIGHT_CENTER, text, theme::code_font(), color);
}

fn show_header(ui: &mut Ui, columns: &[Field]) {
    let (rect, edges) = allocate(ui, columns);
    write(ui, rect, rect.left() + INDEX_WIDTH, "index", theme::FAINT);
    for (field, edge) in columns.iter().zip(edges) {
        write(ui, rect, edge, title(field), theme::VALUE);
        ui.painter().hline(edge - width(field) + 20.0..=edge, rect.bottom(), (1.0, theme::LINE));
    }
}

fn show_row(ui: &mut Ui, columns: &[Field], index: u64, values: &[Constant]) {
    let (rect, edges) = allocate(ui, columns);
    if index % 2 == 1 {
        ui.painter().rect_filled(rect, 0, theme::PANEL);
    }
    write(ui, rect, rect.left() + INDEX_WIDTH, index, theme::FAINT);
    for (value, edge) in values.iter().zip(edges) {
        for (number, after) in value.numbers().zip((0..value.ty().components()).rev()) {
            let color = if number.is_finite() { theme::TEXT } else { theme::ERROR };
            write(ui, rect, edge - after as f32 * NUMBER_WIDTH, theme::number(number), color);
        }
    }
}
