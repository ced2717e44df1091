//! Fonts, colours and the few widgets that every panel uses.

use std::sync::Arc;

use egui::{
    Color32, Context, CursorIcon, FontData, FontDefinitions, FontFamily, FontId, Frame, Label, Response, RichText,
    Sense, Stroke, TextStyle, Ui, Visuals, vec2,
};

use crate::source::SourceOrigin;

pub const PANEL: Color32 = Color32::from_rgb(30, 32, 37);
pub const CANVAS: Color32 = Color32::from_rgb(20, 21, 25);
pub const RAISED: Color32 = Color32::from_rgb(48, 51, 59);
pub const LINE: Color32 = Color32::from_rgb(62, 66, 76);
pub const TEXT: Color32 = Color32::from_rgb(222, 225, 231);
pub const FAINT: Color32 = Color32::from_rgb(150, 156, 168);
pub const ACCENT: Color32 = Color32::from_rgb(58, 112, 196);
/// Behind a line of code that is lit.
pub const LIT: Color32 = Color32::from_rgb(40, 66, 108);
pub const VALUE: Color32 = Color32::from_rgb(140, 200, 255);
pub const WARNING: Color32 = Color32::from_rgb(240, 190, 90);
pub const ERROR: Color32 = Color32::from_rgb(255, 120, 110);

pub fn install(context: &Context) {
    let mut fonts = FontDefinitions::empty();
    for (name, bytes) in [("text", epaint_default_fonts::UBUNTU_LIGHT), ("code", epaint_default_fonts::HACK_REGULAR)] {
        fonts.font_data.insert(name.to_owned(), Arc::new(FontData::from_static(bytes)));
    }
    fonts.families.insert(FontFamily::Proportional, vec!["text".to_owned(), "code".to_owned()]);
    fonts.families.insert(FontFamily::Monospace, vec!["code".to_owned(), "text".to_owned()]);
    context.set_fonts(fonts);
    context.set_theme(egui::Theme::Dark);
    context.global_style_mut(|style| {
        style.visuals = visuals();
        style.spacing.item_spacing = vec2(6.0, 5.0);
        style.spacing.button_padding = vec2(7.0, 2.0);
        style.spacing.interact_size.y = 20.0;
        style.interaction.selectable_labels = false;
        style.text_styles.insert(TextStyle::Monospace, code_font());
        style.text_styles.insert(TextStyle::Small, FontId::proportional(11.5));
    });
}

fn visuals() -> Visuals {
    let mut visuals = Visuals { panel_fill: PANEL, window_fill: PANEL, extreme_bg_color: CANVAS, ..Visuals::dark() };
    (visuals.selection.bg_fill, visuals.selection.stroke.color) = (ACCENT, Color32::WHITE);
    (visuals.slider_trailing_fill, visuals.weak_text_color) = (true, Some(FAINT));
    let widgets = &mut visuals.widgets;
    (widgets.noninteractive.fg_stroke.color, widgets.inactive.fg_stroke.color) = (TEXT, TEXT);
    (widgets.inactive.bg_fill, widgets.inactive.weak_bg_fill) = (LINE, RAISED);
    widgets.noninteractive.bg_stroke.color = RAISED;
    visuals
}

pub fn code_font() -> FontId {
    FontId::monospace(12.0)
}

/// A colour for the item at this index. Each hue is a golden angle from the last, so neighbours always differ.
pub fn hue(index: usize) -> Color32 {
    egui::ecolor::Hsva::new((0.58 + index as f32 * 0.381_966).fract(), 0.72, 0.42, 1.0).into()
}

/// The frame of anything that floats over the picture.
pub fn card(edge: Color32) -> Frame {
    Frame::new().fill(CANVAS.gamma_multiply(0.95)).stroke(Stroke::new(1.0, edge)).corner_radius(5).inner_margin(8)
}

pub fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(8.0);
    ui.label(RichText::new(text.to_uppercase()).small().color(FAINT).extra_letter_spacing(0.8));
}

pub fn hint(ui: &mut Ui, text: impl Into<String>) {
    ui.add(Label::new(RichText::new(text).weak()).wrap());
}

/// A label of a fixed width, so that what follows lines up.
pub fn cell(ui: &mut Ui, width: f32, text: impl Into<RichText>) -> Response {
    let layout = egui::Layout::left_to_right(egui::Align::Center);
    let add = |ui: &mut Ui| {
        ui.set_min_width(width);
        ui.add(Label::new(text.into()).truncate().show_tooltip_when_elided(false))
    };
    ui.allocate_ui_with_layout(vec2(width, ui.spacing().interact_size.y), layout, add).inner
}

/// A named row of a form.
pub fn row<T>(ui: &mut Ui, name: &str, add: impl FnOnce(&mut Ui) -> T) -> T {
    let row = ui.horizontal(|ui| {
        cell(ui, 76.0, RichText::new(name).weak());
        add(ui)
    });
    row.inner
}

pub fn fact(ui: &mut Ui, name: &str, value: impl Into<String>) {
    row(ui, name, |ui| ui.add(Label::new(value.into()).wrap()));
}

/// The memory of the resources that last only within a frame, and what sharing it saves.
pub fn transient_memory(ui: &mut Ui, shared: u64, unshared: u64) {
    let saving = if unshared > shared { format!(", or {} without sharing", bytes(unshared)) } else { String::new() };
    fact(ui, "Transient", bytes(shared) + &saving);
}

/// A place as `file:line:column`, which editors can open.
pub fn place(origin: &SourceOrigin) -> String {
    format!("{}:{}:{}", origin.file.name, origin.line, origin.column.max(1))
}

/// A place that a click opens in the editor, and a right click copies.
pub fn link(ui: &mut Ui, origin: &SourceOrigin) {
    let text = RichText::new(place(origin)).monospace().color(VALUE).underline();
    let response = ui.add(Label::new(text).wrap().sense(Sense::CLICK)).on_hover_cursor(CursorIcon::PointingHand);
    if response.secondary_clicked() {
        ui.ctx().copy_text(place(origin));
    } else if response.on_hover_text("Click to open in your editor. Right-click to copy.").clicked() {
        super::editor::open(ui.ctx(), origin);
    }
}

/// Where something was declared, as a link, with its line.
pub fn origin(ui: &mut Ui, origin: &SourceOrigin) {
    link(ui, origin);
    if let Some(line) = origin.source_line() {
        Frame::new().fill(CANVAS).corner_radius(3).inner_margin(5).show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.add(Label::new(RichText::new(line.trim()).monospace()).wrap());
        });
    }
}

/// A number to drag or type, shown as [`number`] spells it. Typing takes effect when the field is left, unless by
/// Escape. egui would also read back text that was never edited, and so round a value that the user only looked at.
pub fn number_field(value: &mut f64) -> egui::DragValue<'_> {
    let shown = number(*value);
    let parse = move |text: &str| Some(text).filter(|text| *text != shown)?.trim().replace('−', "-").parse().ok();
    let field = egui::DragValue::new(value).update_while_editing(false).clamp_existing_to_range(false);
    field.custom_formatter(|value, _| number(value)).custom_parser(parse)
}

pub fn bytes(count: u64) -> String {
    match count {
        0..1_000 => format!("{count} B"),
        1_000..1_000_000 => format!("{:.1} kB", count as f64 / 1e3),
        1_000_000..1_000_000_000 => format!("{:.1} MB", count as f64 / 1e6),
        _ => format!("{:.2} GB", count as f64 / 1e9),
    }
}

/// Spells a whole number exactly, and any other to about four digits.
pub fn number(value: f64) -> String {
    match value.abs() {
        size if !size.is_finite() || value.fract() == 0.0 && size < 5e9 => value.to_string(),
        size if !(1e-3..1e6).contains(&size) => format!("{value:.3e}"),
        size => {
            let decimals = (3.0 - size.log10().floor()).max(1.0) as usize;
            let text = format!("{value:.decimals$}");
            // A zero stays after the point, since the value is not whole.
            let kept = text.trim_end_matches('0').len();
            text[..kept + usize::from(text[..kept].ends_with('.'))].to_owned()
        }
    }
}

pub fn numbers(values: impl IntoIterator<Item = f64>) -> String {
    values.into_iter().map(number).collect::<Vec<_>>().join(", ")
}
