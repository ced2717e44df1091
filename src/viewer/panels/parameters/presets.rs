//! The row that saves and switches named presets.

use std::path::PathBuf;

use egui::{Button, ComboBox, Key, TextEdit, Ui, vec2};

use super::changes::Changes;
use super::theme;
use crate::preset::{Shelf, name_of};
use crate::viewer::session::Session;

const MENU_WIDTH: f32 = 140.0;
const BUTTON_WIDTH: f32 = 66.0;

#[derive(Default)]
pub(super) struct PresetRow {
    /// The name that is being typed.
    name: String,
}

impl PresetRow {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, changes: &mut Changes) {
        let Some(shelf) = session.host.recipe().source.path().and_then(Shelf::of) else { return };
        ui.horizontal(|ui| {
            if let Some(path) = menu(ui, &shelf, changes.preset()) {
                changes.switch(session, &path);
            }
            let width = ui.available_width() - BUTTON_WIDTH - ui.spacing().item_spacing.x;
            let field = TextEdit::singleline(&mut self.name).hint_text("name of a new preset");
            let field = ui.add_sized([width, ui.spacing().interact_size.y], field);
            let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));

            let is_named = !self.name.trim().is_empty();
            let target = if is_named { Some(shelf.path(&self.name)) } else { changes.preset().cloned().map(Ok) };
            let path = target.as_ref().and_then(|target| target.as_ref().ok());
            let is_taken = path.is_some_and(|path| path.exists());
            let label = if is_taken { "Replace" } else { "Save" };
            let button = ui.add_enabled(target.is_some(), Button::new(label).min_size(vec2(BUTTON_WIDTH, 0.0)));
            let mut button =
                button.on_disabled_hover_text("Type a name, to save the settings, the camera and the scene");
            if let Some(path) = path {
                button =
                    button.on_hover_text(format!("Save the settings, the camera and the scene in {}", path.display()));
            }
            match target.filter(|_| button.clicked() || is_entered && is_named) {
                Some(Ok(_)) if is_taken && !button.clicked() => {
                    session.notify("A preset has that name. Click Replace to save over it");
                }
                Some(Ok(path)) => {
                    self.name.clear();
                    changes.save(session, path);
                }
                Some(Err(error)) => changes.refuse(session, error.into()),
                None => {}
            }
        });
    }
}

/// Returns the preset that was clicked. The folder is listed while the menu is open, so a new file shows at once.
fn menu(ui: &mut Ui, shelf: &Shelf, current: Option<&PathBuf>) -> Option<PathBuf> {
    let title = current.map_or("Presets".to_owned(), |path| name_of(path));
    let list = |ui: &mut Ui| {
        let paths = shelf.list();
        if paths.is_empty() {
            ui.set_width(260.0);
            ui.vertical(|ui| {
                theme::hint(ui, format!("None yet. Those that you save go in {}", shelf.folder.display()))
            });
        }
        let clicked = |path: &PathBuf| ui.selectable_label(current == Some(path), name_of(path)).clicked();
        paths.into_iter().filter(clicked).collect::<Vec<_>>().pop()
    };
    let shown = ui.allocate_ui(vec2(MENU_WIDTH, ui.spacing().interact_size.y), |ui| {
        ComboBox::from_id_salt("presets").width(MENU_WIDTH).truncate().selected_text(title).show_ui(ui, list).inner
    });
    shown.inner.flatten()
}
