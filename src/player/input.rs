//! Pointers and keys, on their way to the technique or the camera. The page decides which gets each.

use glam::Vec2;
use wasm_bindgen::prelude::*;

use super::Player;
use crate::host::playback::Action;
use crate::shader::Button;

#[wasm_bindgen]
impl Player {
    /// Whether the technique reads a button or key, by its name in `@jess/input`.
    pub fn takes(&self, name: &str) -> bool {
        Button::from_name(name).is_some_and(|button| self.controls.takes(button))
    }

    /// Whether the technique reads the wheel.
    #[wasm_bindgen(getter, js_name = takesWheel)]
    pub fn takes_wheel(&self) -> bool {
        self.controls.takes_wheel()
    }

    /// Tells the technique that a button or key has gone down or up.
    pub fn press(&mut self, name: &str, is_down: bool) {
        if let Some(button) = Button::from_name(name) {
            self.controls.push(if is_down { Action::Press(button) } else { Action::Release(button) });
        }
    }

    /// Tells the technique where the cursor is, and how far it has moved, in pixels of the picture.
    pub fn point(&mut self, x: f32, y: f32, right: f32, down: f32) {
        self.controls.push(Action::Move { to: [x, y], delta: [right, down] });
    }

    /// Tells the technique of a turn of the wheel.
    #[wasm_bindgen(js_name = turnWheel)]
    pub fn turn_wheel(&mut self, notches: f32) {
        self.controls.push(Action::Wheel(notches));
    }

    /// Turns the camera about its target, by a drag that is measured in heights of the picture.
    pub fn orbit(&mut self, right: f32, down: f32) {
        self.host.camera_mut().orbit(Vec2::new(right, down));
        self.clock.invalidate();
    }

    /// Slides the camera, by a drag that is measured in heights of the picture.
    pub fn pan(&mut self, right: f32, down: f32) {
        self.host.camera_mut().pan(Vec2::new(right, down));
        self.clock.invalidate();
    }

    /// Moves the camera closer by some notches of the wheel.
    pub fn zoom(&mut self, notches: f32) {
        self.host.camera_mut().zoom(notches);
        self.clock.invalidate();
    }
}
