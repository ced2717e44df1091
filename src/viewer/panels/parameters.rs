//! The Parameters panel: a control for each parameter and option, by scope, and the scene.

use std::collections::BTreeMap;

use egui::{Button, CollapsingHeader, ComboBox, DragValue, RichText, ScrollArea, Slider, SliderClamping, Ui};

use super::theme;
use crate::host::Loaded;
use crate::lua::{OptionValue, ScriptOption};
use crate::shader::{Constant, Scalar};
use crate::source::SourceOrigin;
use crate::technique::Parameter;
use crate::viewer::session::Session;

const NAME_WIDTH: f32 = 112.0;
const FIELD_WIDTH: f32 = 56.0;
const RESET_WIDTH: f32 = 22.0;

#[derive(Default)]
pub(super) struct Parameters {
    /// An option's value while it is dragged or typed. Each value builds a plan, so only the last is set.
    draft: Option<(String, OptionValue)>,
}

#[derive(Default)]
struct Scope<'a> {
    options: Vec<&'a ScriptOption>,
    parameters: Vec<&'a Parameter>,
}

impl Parameters {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, loaded: &Loaded) {
        show_buttons(ui, session);
        let mut scopes = BTreeMap::<&str, Scope>::new();
        for option in loaded.options() {
            scopes.entry(split(&option.name).0).or_default().options.push(option);
        }
        for parameter in &loaded.plan().parameters {
            scopes.entry(split(&parameter.name).0).or_default().parameters.push(parameter);
        }
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            if scopes.is_empty() {
                theme::hint(ui, "Each shader.parameter and graph:option that the technique uses gets a control here.");
            }
            for (name, Scope { options, mut parameters }) in scopes {
                parameters.sort_by_key(|parameter| parameter.origin.as_ref().map(|origin| origin.line));
                section(ui, if name.is_empty() { &loaded.plan().name } else { name }, ("scope", name), |ui| {
                    options.into_iter().for_each(|option| self.show_option(ui, session, option));
                    parameters.into_iter().for_each(|parameter| show_parameter(ui, session, parameter));
                });
            }
            section(ui, "Scene", ("scene", ""), |ui| show_scene(ui, session));
        });
    }

    fn show_option(&mut self, ui: &mut Ui, session: &mut Session, option: &ScriptOption) {
        let ScriptOption { name, default, choices, origin, .. } = option;
        let mut value =
            self.draft.take_if(|(drafted, _)| drafted == name).map_or(option.value.clone(), |draft| draft.1);
        let help = format!("option {name}, {default} by default");
        let (response, resets) =
            control(ui, name, help, Some(origin), option.value != *default, |ui| match &mut value {
                OptionValue::Bool(is_on) => ui.checkbox(is_on, ""),
                value if !choices.is_empty() => {
                    let menu =
                        ComboBox::from_id_salt(name).width(ui.available_width()).selected_text(value.to_string());
                    let list = |ui: &mut Ui| {
                        choices
                            .iter()
                            .for_each(|choice| _ = ui.selectable_value(value, choice.clone(), choice.to_string()));
                    };
                    menu.show_ui(ui, list).response
                }
                OptionValue::Number(number) => {
                    let is_whole = matches!(default, OptionValue::Number(default) if default.fract() == 0.0);
                    let response = ui.add(DragValue::new(number).speed(if is_whole { 0.1 } else { 0.01 }));
                    // Such an option is often a count, so only typing gives it a fraction.
                    if is_whole && response.drag_stopped() {
                        *number = number.round();
                    }
                    response
                }
                OptionValue::Text(text) => ui.text_edit_singleline(text),
            });
        let is_typed = choices.is_empty() && !matches!(value, OptionValue::Bool(_));
        if resets {
            session.change(|host| host.unset(name));
        } else if is_typed && (response.dragged() || response.has_focus()) {
            self.draft = Some((name.clone(), value));
        } else if value != option.value {
            session.change(|host| host.set(name, value));
        }
    }
}

/// A full name's scope, and the rest of it.
fn split(name: &str) -> (&str, &str) {
    name.rsplit_once('/').unwrap_or(("", name))
}

fn section(ui: &mut Ui, title: &str, id: (&str, &str), add: impl FnOnce(&mut Ui)) {
    ui.add_space(2.0);
    CollapsingHeader::new(RichText::new(title).strong()).id_salt(id).default_open(true).show_unindented(ui, add);
}

fn show_buttons(ui: &mut Ui, session: &mut Session) {
    let settings = session.host.settings();
    ui.add_enabled_ui(!settings.is_empty(), |ui| {
        ui.horizontal(|ui| {
            if ui.button("Copy as --set flags").on_hover_text(flags(session)).clicked() {
                ui.ctx().copy_text(flags(session));
                session.notify("Copied the --set flags");
            }
            if ui.button("Reset all").clicked() {
                settings.iter().for_each(|(name, _)| session.change(|host| host.unset(name)));
            }
        });
    });
}

/// All that has been set, as a command line takes it.
pub(super) fn flags(session: &Session) -> String {
    let flag = |(name, value)| format!("--set {}", quoted(format!("{name}={value}")));
    session.host.settings().into_iter().map(flag).collect::<Vec<_>>().join(" ")
}

fn quoted(word: String) -> String {
    match word.chars().all(|letter| letter.is_alphanumeric() || "/=,.-_+:@".contains(letter)) {
        true => word,
        false if cfg!(windows) => format!("\"{word}\""),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

/// A name, its control, and a button to reset it once it is changed. Also gives whether that was clicked.
fn control<T>(
    ui: &mut Ui,
    name: &str,
    help: String,
    origin: Option<&SourceOrigin>,
    is_changed: bool,
    add: impl FnOnce(&mut Ui) -> T,
) -> (T, bool) {
    let row = |ui: &mut Ui| {
        let color = if is_changed { theme::VALUE } else { theme::TEXT };
        theme::cell(ui, NAME_WIDTH, RichText::new(split(name).1).color(color)).on_hover_ui(|ui| {
            ui.label(help);
            origin.into_iter().for_each(|origin| theme::origin(ui, origin));
        });
        let width = ui.available_width() - RESET_WIDTH - 12.0;
        let result = ui.vertical(|ui| {
            ui.set_width(width);
            add(ui)
        });
        let reset = ui.add_visible(is_changed, Button::new("↺").frame(false));
        (result.inner, reset.on_hover_text("Reset to the default").clicked())
    };
    ui.push_id(name, |ui| ui.horizontal_top(row).inner).inner
}

fn show_parameter(ui: &mut Ui, session: &mut Session, parameter: &Parameter) {
    let Parameter { name, default, origin, .. } = parameter;
    let value = session.host.parameter(name).unwrap_or(*default);
    let (mut numbers, help) =
        (value.numbers().collect::<Vec<_>>(), format!("{} {name}, {default} by default", value.ty()));
    let (edited, resets) =
        control(ui, name, help, origin.as_ref(), value != *default, |ui| edit(ui, parameter, &mut numbers));
    if resets {
        session.change(|host| host.unset(name));
    } else if let Some(edited) = Constant::from_numbers(value.ty(), &numbers).filter(|new| edited && *new != value) {
        session.change(|host| host.set_parameter(name, edited));
    }
}

/// Whether a hand changed the numbers. Widgets also round them, which must not count.
fn edit(ui: &mut Ui, parameter: &Parameter, numbers: &mut [f64]) -> bool {
    let Some((scalar, rows, _)) = parameter.default.ty().shape() else { return false };
    let (rows, has_range) = (usize::from(rows), parameter.min.is_some() && parameter.max.is_some());
    let is_color = parameter.color && scalar == Scalar::Float && matches!(numbers.len(), 3 | 4) && rows > 2;
    let mut changed = false;
    if has_range && !is_color && rows == numbers.len() && scalar != Scalar::Bool {
        numbers.iter_mut().for_each(|number| changed |= slider(ui, parameter, scalar, number));
        return changed;
    }
    let (lines, across) = if rows == numbers.len() { (1, rows) } else { (rows, numbers.len() / rows) };
    for line in 0..lines {
        ui.horizontal(|ui| {
            ui.spacing_mut().button_padding.x = 2.0;
            changed |= is_color && pick_color(ui, numbers);
            let width =
                (ui.available_width() + ui.spacing().item_spacing.x) / across as f32 - ui.spacing().item_spacing.x;
            // A matrix is stored by columns, and shown by rows.
            for number in numbers.iter_mut().skip(line).step_by(lines) {
                changed |= field(ui, parameter, scalar, number, width.min(2.0 * FIELD_WIDTH));
            }
        });
    }
    changed
}

fn slider(ui: &mut Ui, parameter: &Parameter, scalar: Scalar, number: &mut f64) -> bool {
    let (min, max) = (parameter.min.unwrap_or(0.0), parameter.max.unwrap_or(1.0));
    let row = |ui: &mut Ui| {
        ui.spacing_mut().slider_width = (ui.available_width() - FIELD_WIDTH - ui.spacing().item_spacing.x).max(20.0);
        let slider = Slider::new(number, min..=max).clamping(SliderClamping::Edits).show_value(false);
        let slider = if scalar == Scalar::Float { slider } else { slider.integer() };
        ui.add(slider.logarithmic(min > 0.0 && max / min >= 100.0)).changed()
            | field(ui, parameter, scalar, number, FIELD_WIDTH)
    };
    ui.horizontal(row).inner
}

fn field(ui: &mut Ui, parameter: &Parameter, scalar: Scalar, number: &mut f64, width: f32) -> bool {
    if scalar == Scalar::Bool {
        let mut is_on = *number != 0.0;
        let changed = ui.checkbox(&mut is_on, "").changed();
        *number = is_on.into();
        return changed;
    }
    let lowest = if scalar == Scalar::UInt || parameter.color { 0.0 } else { f64::NEG_INFINITY };
    let (min, max) = (parameter.min.unwrap_or(lowest), parameter.max.unwrap_or(f64::INFINITY));
    let largest = parameter.default.numbers().fold(0.0, |largest: f64, number| largest.max(number.abs()));
    let span = [max - min, 2.0 * largest].into_iter().find(|span| span.is_normal()).unwrap_or(2.0);
    let field = DragValue::new(number).range(min..=max).clamp_existing_to_range(false);
    let field = match scalar {
        Scalar::Float => field.speed(span / 300.0).custom_formatter(|number, _| theme::number(number)),
        _ => field.speed((span / 300.0).max(0.1)).max_decimals(0),
    };
    let changed = ui.add_sized([width, ui.spacing().interact_size.y], field).changed();
    if scalar != Scalar::Float {
        *number = number.round();
    }
    changed
}

/// The picker chooses hue and shade. A colour brighter than white keeps its intensity.
fn pick_color(ui: &mut Ui, numbers: &mut [f64]) -> bool {
    let intensity = numbers[..3].iter().copied().fold(1.0, f64::max);
    let mut color = [0, 1, 2].map(|channel| (numbers[channel] / intensity).max(0.0) as f32);
    ui.spacing_mut().interact_size.x = 30.0;
    let changed = ui.color_edit_button_rgb(&mut color).changed();
    if changed {
        numbers
            .iter_mut()
            .zip(color)
            .for_each(|(number, picked)| *number = (f64::from(picked) * intensity * 1e4).round() / 1e4);
    }
    changed
}

fn show_scene(ui: &mut Ui, session: &mut Session) {
    let model = session.host.model();
    let (selection, playing) = (model.selection(), model.playing().map(str::to_owned));
    let animations: Vec<_> = model.animations().map(|(name, _)| name.to_owned()).collect();
    let row = |ui: &mut Ui, name: &str, add: &mut dyn FnMut(&mut Ui)| {
        ui.horizontal(|ui| (theme::cell(ui, NAME_WIDTH, name), add(ui)));
    };
    row(ui, "selection", &mut |ui| match selection.is_empty() {
        true => theme::hint(ui, "click an object"),
        false => _ = ui.add(egui::Label::new(selection.join(", ")).truncate()),
    });
    let mut chosen = playing.clone();
    if !animations.is_empty() {
        row(ui, "animation", &mut |ui| {
            ComboBox::from_id_salt("animation").selected_text(playing.as_deref().unwrap_or("none")).show_ui(ui, |ui| {
                ui.selectable_value(&mut chosen, None, "none");
                animations.iter().for_each(|name| _ = ui.selectable_value(&mut chosen, Some(name.clone()), name));
            });
        });
    }
    if chosen != playing {
        session.change(|host| host.model_mut().play(chosen.as_deref()));
    }
    row(ui, "camera", &mut |ui| {
        if ui.button("Copy as flags").on_hover_text("--eye, --look-at and --fov, for jess render").clicked() {
            let ([width, height], camera) = (session.last_frame().size, *session.host.camera_mut());
            let [eye, target] =
                [camera.eye(width as f32 / height as f32), camera.target()].map(|at| Constant::from(at.to_array()));
            ui.ctx().copy_text(format!("--eye {eye} --look-at {target} --fov {}", camera.fov_degrees()));
            session.notify("Copied the camera's flags");
        }
    });
}
