//! The Parameters panel: presets, undo, and a control for each parameter, option and texture, by scope.

mod changes;
mod history;
mod numbers;
mod presets;
mod row;
mod slots;
mod textures;
mod thumbnail;

use std::collections::BTreeMap;

use egui::{Button, CollapsingHeader, ComboBox, DragValue, RichText, ScrollArea, Ui};

use self::changes::Changes;
use self::history::Way;
use self::presets::PresetRow;
use self::row::{Click, Row, split};
use self::slots::{Slot, slots};
use self::textures::Textures;
use super::{keys, theme};
use crate::load::settings::Kind;
use crate::load::{Loaded, Source};
use crate::lua::{OptionValue, ScriptOption};
use crate::plan::Parameter;
use crate::preset::is_toml;
use crate::shader::Constant;
use crate::viewer::session::Session;

#[derive(Default)]
pub(super) struct Parameters {
    /// The technique that the rest belongs to.
    source: Option<Source>,
    /// An option's name and value while it is dragged or typed. Setting it builds a plan, so that waits until the
    /// user lets go.
    draft: Option<(String, OptionValue)>,
    changes: Changes,
    presets: PresetRow,
    textures: Textures,
}

#[derive(Default)]
struct Scope<'a> {
    options: Vec<&'a ScriptOption>,
    parameters: Vec<&'a Parameter>,
    textures: Vec<&'a Slot<'a>>,
}

impl Parameters {
    /// Runs before each layout, whether or not the panel shows.
    pub fn update(&mut self, ui: &Ui, session: &mut Session) {
        let recipe = session.host.recipe();
        if self.source.as_ref() != Some(&recipe.source) {
            // `--preset` was for the first technique, not for one that is dropped on the window.
            let changes = Changes::new(recipe.preset.clone().filter(|_| self.source.is_none()));
            *self = Self { source: Some(recipe.source.clone()), changes, ..Self::default() };
        }
        self.changes.update(ui, session);
        self.textures.update(ui, session, &mut self.changes);
        let dropped = ui.input(|input| input.raw.dropped_files.clone());
        for file in dropped.iter().filter(|file| is_toml(file.path())) {
            self.changes.switch(session, file.path());
        }
    }

    pub fn forget_textures(&mut self) {
        self.textures.thumbnails = Default::default();
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, loaded: &Loaded) {
        self.presets.show(ui, session, &mut self.changes);
        self.show_buttons(ui, session);
        self.changes.show_refusal(ui, session);
        let slots = slots(loaded);
        let mut scopes = BTreeMap::<&str, Scope>::new();
        for option in loaded.options() {
            scopes.entry(split(&option.name).0).or_default().options.push(option);
        }
        for parameter in &loaded.plan().parameters {
            scopes.entry(split(&parameter.name).0).or_default().parameters.push(parameter);
        }
        for slot in &slots {
            scopes.entry(split(&slot.name).0).or_default().textures.push(slot);
        }
        let has_own_scope = scopes.contains_key(&*loaded.plan().name);
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            if scopes.is_empty() {
                theme::hint(
                    ui,
                    "Each shader.parameter, graph:option and texture of the technique gets a control here.",
                );
            }
            for (name, Scope { options, mut parameters, textures }) in scopes {
                parameters.sort_by_key(|parameter| parameter.origin.as_ref().map(|origin| origin.line));
                let title = match name {
                    "" if has_own_scope => "top level",
                    "" => &loaded.plan().name,
                    _ => name,
                };
                section(ui, title, name, |ui| {
                    options.into_iter().for_each(|option| self.show_option(ui, session, option));
                    parameters.into_iter().for_each(|parameter| self.show_parameter(ui, session, parameter));
                    textures.into_iter().for_each(|slot| self.textures.show(ui, session, &mut self.changes, slot));
                });
            }
        });
    }

    fn show_buttons(&mut self, ui: &mut Ui, session: &mut Session) {
        let settings = session.host.settings();
        // A file is harder to find again than a number, and a slot may have no default to go back to.
        let kind = |name: &str| session.host.find_setting(name).map(|(_, kind)| kind);
        let can_reset = settings.iter().any(|(name, _)| matches!(kind(name), Some(Kind::Parameter(_) | Kind::Option)));
        ui.horizontal(|ui| {
            for (way, label, shortcut) in [(Way::Undo, "Undo", "Ctrl+Z"), (Way::Redo, "Redo", "Ctrl+Shift+Z")] {
                let button = ui.add_enabled(self.changes.can_go(&session.host, way), Button::new(label));
                if button.on_hover_text(keys::native(shortcut)).clicked() {
                    self.changes.go(session, way);
                }
            }
            let reset = ui.add_enabled(can_reset, Button::new("Reset all"));
            if reset.on_hover_text("Reset every parameter and option. Textures keep their files").clicked() {
                session.change(|host| host.unset_values());
            }
            let copy = ui.add_enabled(!settings.is_empty(), Button::new("Copy as --set flags"));
            if copy.on_hover_text(flags(session)).clicked() {
                ui.ctx().copy_text(flags(session));
                session.notify("Copied the --set flags");
            }
        });
    }

    fn show_parameter(&mut self, ui: &mut Ui, session: &mut Session, parameter: &Parameter) {
        let Parameter { name, default, origin, .. } = parameter;
        let value = session.host.parameter(name).unwrap_or(*default);
        let mut numbers: Vec<_> = value.numbers().collect();
        let help = format!("{} {name}, {default} by default", value.ty());
        let row = Row { name, help, origin: origin.as_ref(), is_changed: value != *default, has_default: true };
        let (is_edited, click) = row.show(ui, |ui| numbers::edit(ui, parameter, &mut numbers));
        match (click, Constant::from_numbers(value.ty(), &numbers).filter(|new| is_edited && *new != value)) {
            (Some(Click::Write), _) => self.changes.write_to_source(session, name),
            (None, Some(edited)) if edited != *default => session.change(|host| host.set_parameter(name, edited)),
            (Some(Click::Reset), _) | (None, Some(_)) => session.change(|host| host.unset(name)),
            (None, None) => {}
        }
    }

    fn show_option(&mut self, ui: &mut Ui, session: &mut Session, option: &ScriptOption) {
        let ScriptOption { name, default, choices, origin, .. } = option;
        // The build of what is set may have failed, or not have ended, so the running plan's value can be out of date.
        let set = session.host.recipe().settings.iter().find(|(set, _)| set == name);
        let present =
            set.and_then(|(_, text)| default.parse_like(text)).unwrap_or_else(|| match session.host.tuning() {
                Some(_) => default.clone(),
                None => option.value.clone(),
            });
        let mut value = self.draft.take_if(|(drafted, _)| drafted == name).map_or(present.clone(), |draft| draft.1);
        let help = format!("option {name}, {default} by default");
        let row = Row { name, help, origin: Some(origin), is_changed: present != *default, has_default: true };
        let (response, click) = row.show(ui, |ui| match &mut value {
            OptionValue::Bool(is_on) => ui.checkbox(is_on, ""),
            value if !choices.is_empty() => {
                let menu = ComboBox::from_id_salt(name).width(ui.available_width()).selected_text(value.to_string());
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
        if click == Some(Click::Write) {
            self.changes.write_to_source(session, name);
        } else if click == Some(Click::Reset) {
            session.change(|host| host.unset(name));
        } else if is_typed && (response.dragged() || response.has_focus()) {
            self.draft = Some((name.clone(), value));
        } else if value != present && !(is_typed && ui.input(|input| input.key_pressed(egui::Key::Escape))) {
            session.change(|host| if value == *default { host.unset(name) } else { host.set(name, value) });
        }
    }
}

fn section(ui: &mut Ui, title: &str, scope: &str, add: impl FnOnce(&mut Ui)) {
    ui.add_space(2.0);
    let header = CollapsingHeader::new(RichText::new(title).strong()).id_salt(("scope", scope));
    header.default_open(true).show_unindented(ui, add);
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
