//! The Scene panel: the camera, the animation, the variant, and the tree of nodes.

mod tree;

use egui::{ComboBox, Slider, Ui};

use super::camera::{Camera, move_camera};
use super::parameters::quoted;
use super::theme;
use crate::viewer::session::Session;

#[derive(Default)]
pub(super) struct ScenePanel {
    tree: tree::Tree,
}

impl ScenePanel {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, camera: &mut Camera) {
        show_camera(ui, session, camera);
        show_file_cameras(ui, session);
        show_animation(ui, session);
        show_variant(ui, session);
        ui.separator();
        self.tree.show(ui, session);
    }
}

fn show_camera(ui: &mut Ui, session: &mut Session, camera: &mut Camera) {
    theme::row(ui, "Camera", |ui| {
        ui.selectable_value(&mut camera.flies, false, "Orbit").on_hover_text("Turn about a point (C)");
        ui.selectable_value(&mut camera.flies, true, "Fly").on_hover_text("Move through the scene (C)");
        let mut degrees = f64::from(session.host.standing_camera().fov_degrees());
        let field = theme::number_field(&mut degrees).range(1.0..=170.0);
        if ui.add(field.speed(0.2).suffix("°")).on_hover_text("The vertical field of view").changed() {
            let aspect = aspect(session);
            session.change(|host| {
                let camera = host.camera_mut();
                camera.aim(Some(camera.eye(aspect)), None, Some(degrees as f32))
            });
        }
        if ui.button("Copy as flags").on_hover_text(flags(session)).clicked() {
            ui.ctx().copy_text(flags(session));
            session.notify("Copied the scene's flags");
        }
    });
    if camera.flies {
        theme::row(ui, "Speed", |ui| ui.add(Slider::new(&mut camera.speed, 0.01..=10.0).logarithmic(true)));
        theme::hint(ui, "W, A, S and D move, Q and E go down and up, and Shift hurries. Drag to look about.");
    }
}

fn show_file_cameras(ui: &mut Ui, session: &mut Session) {
    let (cameras, bounds) = (session.host.model().cameras(), session.host.model().scene_to_draw().bounds);
    if cameras.is_empty() {
        return;
    }
    theme::row(ui, "Go to", |ui| {
        ComboBox::from_id_salt("cameras").selected_text("one of the model's cameras").show_ui(ui, |ui| {
            for camera in cameras {
                if ui.selectable_label(false, &camera.name).clicked() {
                    move_camera(session, |own| *own = camera.orbit(bounds));
                }
            }
        });
    });
}

fn show_animation(ui: &mut Ui, session: &mut Session) {
    let model = session.host.model();
    if model.animations().next().is_none() {
        return;
    }
    let mut chosen = model.playing();
    theme::row(ui, "Animation", |ui| {
        ComboBox::from_id_salt("animation").selected_text(chosen.unwrap_or("none")).show_ui(ui, |ui| {
            ui.selectable_value(&mut chosen, None, "none");
            for (name, _) in model.animations() {
                ui.selectable_value(&mut chosen, Some(name), name);
            }
        });
    });
    if chosen != model.playing() {
        let chosen = chosen.map(str::to_owned);
        session.change(|host| host.model_mut().play(chosen.as_deref()));
    }
}

fn show_variant(ui: &mut Ui, session: &mut Session) {
    let model = session.host.model();
    if model.variants().next().is_none() {
        return;
    }
    let mut chosen = model.variant();
    theme::row(ui, "Variant", |ui| {
        ComboBox::from_id_salt("variant").selected_text(chosen.unwrap_or("none")).show_ui(ui, |ui| {
            ui.selectable_value(&mut chosen, None, "none");
            for name in model.variants() {
                ui.selectable_value(&mut chosen, Some(name), name);
            }
        });
    });
    if chosen != model.variant() {
        let chosen = chosen.map(str::to_owned);
        session.change(|host| host.model_mut().set_variant(chosen.as_deref()));
    }
}

fn aspect(session: &Session) -> f32 {
    let [width, height] = session.full_size();
    width as f32 / height as f32
}

/// The camera, the animation, the variant and the selected and hidden nodes, as a command line takes them.
pub(super) fn flags(session: &Session) -> String {
    let (camera, model) = (session.host.standing_camera(), session.host.model());
    let [eye, target] = [camera.eye(aspect(session)), camera.target()]
        .map(|at| model.scene_to_draw().to_file(at).to_array().map(|number| number.to_string()).join(","));
    let mut words = vec![format!("--eye {eye} --look-at {target} --fov {}", camera.fov_degrees())];
    let flag = |flag: &str, name: &str| format!("--{flag}={}", quoted(name.to_owned()));
    words.extend(model.playing().map(|name| flag("animation", name)));
    words.extend(model.variant().map(|name| flag("variant", name)));
    words.extend(model.selection().iter().map(|name| flag("select", name)));
    words.extend(model.hidden().iter().map(|name| flag("hide", name)));
    words.join(" ")
}
