//! The rows for the selection, the animation and the camera.

use egui::{ComboBox, Ui};

use super::{NAME_WIDTH, theme};
use crate::shader::Constant;
use crate::viewer::session::Session;

pub(super) fn show(ui: &mut Ui, session: &mut Session) {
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
            let [width, height] = session.last_frame().size;
            let camera = *session.host.camera_mut();
            let [eye, target] =
                [camera.eye(width as f32 / height as f32), camera.target()].map(|at| Constant::from(at.to_array()));
            ui.ctx().copy_text(format!("--eye {eye} --look-at {target} --fov {}", camera.fov_degrees()));
            session.notify("Copied the camera's flags");
        }
    });
}
