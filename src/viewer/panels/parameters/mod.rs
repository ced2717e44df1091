//! The Parameters panel: a control for each parameter and option, by scope, and the scene.

mod numbers;
mod scene;

use std::collections::BTreeMap;

use egui::{Button, CollapsingHeader, ComboBox, DragValue, RichText, ScrollArea, Ui};

use super::theme;
use crate::load::Loaded;
use crate::lua::{OptionValue, ScriptOption};
use crate::plan::Parameter;
use crate::shader::Constant;
use crate::source::SourceOrigin;
use crate::viewer::session::Session;

const NAME_WIDTH: f32 = 112.0;
const RESET_WIDTH: f32 = 22.0;

#[derive(Default)]
pub(super) struct Parameters {
    /// An option's name and value while it is dragged or typed. Setting it builds a plan, so that waits until the
    /// user lets go.
    draft: Option<(String, OptionValue)>,
}

#[derive(Default)]
struct Scope<'a> {
    options: Vec<&'a ScriptOption>,
    parameters: Vec<&'a Parameter>,
}

impl Parameters {
    /// Runs before each layout, whether or not the panel shows.
    pub fn update(&mut self, _ui: &Ui, _session: &mut Session) {}

    pub fn forget_textures(&mut self) {}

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
            section(ui, "Scene", ("scene", ""), |ui| scene::show(ui, session));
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
                    let response = ui.add(
                        DragValue::new(number)
                            .speed(if is_whole { 0.1 } else { 0.01 })
                            .custom_formatter(|number, _| number.to_string()),
                    );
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

/// Quotes a word for the platform's shell, if it needs that.
pub(super) fn quoted(word: String) -> String {
    match word.chars().all(|letter| letter.is_alphanumeric() || "/=,.-_+:@".contains(letter)) {
        true => word,
        false if cfg!(windows) => format!("\"{word}\""),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

/// Shows a row with a name, the control that `add` makes, and a reset button if the value is changed.
/// It returns the result of `add`, and whether the reset button was clicked.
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
    let mut numbers: Vec<_> = value.numbers().collect();
    let help = format!("{} {name}, {default} by default", value.ty());
    let (edited, resets) =
        control(ui, name, help, origin.as_ref(), value != *default, |ui| numbers::edit(ui, parameter, &mut numbers));
    if resets {
        session.change(|host| host.unset(name));
    } else if let Some(edited) = Constant::from_numbers(value.ty(), &numbers).filter(|new| edited && *new != value) {
        session.change(|host| host.set_parameter(name, edited));
    }
}
