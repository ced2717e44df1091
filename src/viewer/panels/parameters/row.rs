//! The frame of one setting's row: its name, its control, and its buttons.

use egui::{Button, Rect, RichText, Sense, Shape, Stroke, Ui, pos2, vec2};

use super::theme;
use crate::source::SourceOrigin;

const NAME_WIDTH: f32 = 112.0;
const BUTTON_WIDTH: f32 = 18.0;

pub(super) struct Row<'a> {
    /// The full name.
    pub name: &'a str,
    pub help: String,
    pub origin: Option<&'a SourceOrigin>,
    pub is_changed: bool,
    /// Whether it is the kind of setting that has a default to write over.
    pub has_default: bool,
}

/// A button at the end of a row.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Click {
    Write,
    Reset,
}

impl Row<'_> {
    /// Returns the result of `add`, which makes the control, and the button that was clicked.
    pub fn show<T>(self, ui: &mut Ui, add: impl FnOnce(&mut Ui) -> T) -> (T, Option<Click>) {
        let Self { name, help, origin, is_changed, has_default } = self;
        let row = |ui: &mut Ui| {
            let color = if is_changed { theme::VALUE } else { theme::TEXT };
            theme::cell(ui, NAME_WIDTH, RichText::new(split(name).1).color(color)).on_hover_ui(|ui| {
                ui.label(help);
                origin.into_iter().for_each(|origin| theme::origin(ui, origin));
            });
            let width = ui.available_width() - 2.0 * BUTTON_WIDTH - 18.0;
            let result = ui.vertical(|ui| {
                ui.set_width(width);
                add(ui)
            });
            ui.spacing_mut().item_spacing.x = 0.0;
            let writes = write_button(ui, is_changed && has_default);
            let reset = Button::new(RichText::new("↺").size(17.0)).frame(false).min_size(vec2(BUTTON_WIDTH, 0.0));
            let resets = ui.add_visible(is_changed, reset).on_hover_text("Reset to the default").clicked();
            (result.inner, resets.then_some(Click::Reset).or(writes.then_some(Click::Write)))
        };
        ui.push_id(name, |ui| ui.horizontal_top(row).inner).inner
    }
}

/// A full name's scope, and the rest of it.
pub(super) fn split(name: &str) -> (&str, &str) {
    name.rsplit_once('/').unwrap_or(("", name))
}

/// The fonts have no pencil, so it is painted.
fn write_button(ui: &mut Ui, is_shown: bool) -> bool {
    let sense = if is_shown { Sense::click() } else { Sense::hover() };
    let (rect, response) = ui.allocate_exact_size(vec2(BUTTON_WIDTH, ui.spacing().interact_size.y), sense);
    if !is_shown {
        return false;
    }
    let Rect { min, max } = Rect::from_center_size(rect.center() - vec2(2.0, 0.0), vec2(11.0, 11.0));
    let tip = [pos2(min.x + 3.5, max.y - 0.8), pos2(min.x, max.y), pos2(min.x + 0.8, max.y - 3.5)];
    let end = [pos2(max.x - 2.7, min.y), pos2(max.x, min.y + 2.7)];
    let color = if response.hovered() { theme::VALUE } else { theme::TEXT };
    ui.painter().add(Shape::closed_line([&tip[..], &end].concat(), Stroke::new(1.0, color)));
    response.on_hover_text("Write to source: make this the default in the script").clicked()
}
