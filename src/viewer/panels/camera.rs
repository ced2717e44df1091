//! How hands move the camera: about a point, or flying through the scene.

use egui::{Context, PointerButton, Response};
use glam::{Vec2, Vec3};

use crate::gpu::Input;
use crate::scene::{OrbitCamera, Sphere};
use crate::shader::Button;
use crate::viewer::session::Session;

/// At a speed of 1, flight covers this share of the scene's radius in a second.
const RADII_PER_SECOND: f32 = 0.4;
/// How much faster it is with Shift.
const HURRY: f32 = 4.0;
/// One notch of the wheel flies as far as this many seconds do.
const SECONDS_PER_NOTCH: f32 = 0.15;
/// A frame that is slower than this does not fly any further, so that a hitch never loses the user.
const LONGEST_STEP: f32 = 0.25;

pub(super) struct Camera {
    pub flies: bool,
    pub speed: f32,
    /// The flight keys that are down.
    pub keys: Input,
}

impl Default for Camera {
    fn default() -> Self {
        Self { flies: false, speed: 1.0, keys: Input::default() }
    }
}

/// The way that a key flies, as [`OrbitCamera::fly`] takes it.
pub(super) fn flight_key(key: Button) -> Option<Vec3> {
    Some(match key {
        Button::W => Vec3::Z,
        Button::S => Vec3::NEG_Z,
        Button::D => Vec3::X,
        Button::A => Vec3::NEG_X,
        Button::E => Vec3::Y,
        Button::Q => Vec3::NEG_Y,
        _ => return None,
    })
}

/// Whether a drag slides the picture, rather than turning it.
pub(super) fn pans(response: &Response) -> bool {
    response.dragged() && (!response.dragged_by(PointerButton::Primary) || response.ctx.input(|it| it.modifiers.shift))
}

impl Camera {
    /// Follows a drag over a picture that is `height` points high.
    pub fn drag(&self, response: &Response, height: f32, session: &mut Session) {
        let drag = Vec2::from(<[f32; 2]>::from(response.drag_delta() / height));
        if drag == Vec2::ZERO {
            return;
        }
        let [width, height] = session.full_size().map(|side| side as f32);
        // In flight Shift hurries, and games look about with the right button, so only the middle one pans.
        move_camera(session, |camera| match self.flies {
            true if response.dragged_by(PointerButton::Middle) => camera.pan(drag),
            true => camera.look(drag, width / height),
            false if pans(response) => camera.pan(drag),
            false => camera.orbit(drag),
        });
    }

    pub fn turn_wheel(&self, notches: f32, session: &mut Session) {
        if notches == 0.0 {
            return;
        }
        let ahead = Vec3::Z * notches * SECONDS_PER_NOTCH * self.distance_per_second(session);
        move_camera(session, |camera| if self.flies { camera.fly(ahead) } else { camera.zoom(notches) });
    }

    /// Flies as the keys say, and returns whether any is down.
    pub fn fly(&mut self, context: &Context, session: &mut Session) -> bool {
        let is_down = |&&key: &&Button| self.keys.is_down(key) || self.keys.is_pressed(key);
        let way: Vec3 = Button::ALL.iter().filter(is_down).filter_map(|&key| flight_key(key)).sum();
        self.keys.next_frame();
        let Some(way) = way.try_normalize() else { return false };
        let (seconds, hurries) = context.input(|input| (input.stable_dt.min(LONGEST_STEP), input.modifiers.shift));
        let distance = self.distance_per_second(session) * seconds * if hurries { HURRY } else { 1.0 };
        move_camera(session, |camera| camera.fly(way * distance));
        context.request_repaint();
        true
    }

    fn distance_per_second(&self, session: &Session) -> f32 {
        session.host.model().scene_to_draw().bounds.usable().radius * RADII_PER_SECOND * self.speed
    }
}

pub(super) fn move_camera(session: &mut Session, change: impl FnOnce(&mut OrbitCamera)) {
    change(session.host.camera_mut());
    session.invalidate();
}

/// Frames what is selected, or else all that is not hidden.
pub(super) fn frame_selection(session: &mut Session) {
    let scene = session.host.model().scene();
    let has_selection = scene.objects.iter().any(|object| object.selected);
    let hides_some = scene.objects.iter().any(|object| object.hidden);
    let framed = scene.objects.iter().filter(|it| if has_selection { it.selected } else { hides_some && !it.hidden });
    let spheres = framed.map(|object| scene.meshes[object.mesh].bounds.transformed(object.transform));
    let poles = |Sphere { center, radius }| Vec3::AXES.map(|axis| [center - axis * radius, center + axis * radius]);
    let points: Vec<_> = spheres.flat_map(poles).flatten().map(|point| point.to_array()).collect();
    let bounds = if points.is_empty() { scene.bounds } else { Sphere::around(&points) };
    move_camera(session, |camera| camera.frame(bounds));
}
