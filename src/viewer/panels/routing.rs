//! Decides who gets each key, mouse button and turn of the wheel.
//!
//! The technique has first claim to what it reads, then the fly camera to its keys, and then the viewer's shortcuts and
//! orbit camera. Holding Alt passes over the first who has a claim. Holding Control passes over all but the viewer.

use egui::{Context, Event, Key, Modifiers, PointerButton, Pos2, Rect, Response};

use super::camera::{Camera, flight_key};
use super::viewport::notches;
use crate::shader::Button;
use crate::viewer::session::{Action, Session};

#[derive(Clone, Copy, PartialEq)]
enum Claim {
    Technique(Button),
    Flight(Button),
}

#[derive(Default)]
pub(super) struct Router {
    /// The keys that are down and claimed, by their place on the keyboard. A key is let go by whoever got its press.
    held: Vec<(Key, Claim)>,
    is_shifted: bool,
    /// The mouse buttons whose last press went to the technique. They may be up again by now.
    taken: Vec<PointerButton>,
    /// Where the cursor last was over the picture. It is `None` if it has left since.
    cursor: Option<Pos2>,
}

impl Router {
    /// Takes the keys that are claimed out of `events`, before the panels see them.
    pub fn route_keys(
        &mut self,
        context: &Context,
        events: &mut Vec<Event>,
        session: &mut Session,
        camera: &mut Camera,
    ) {
        let is_typing = context.text_edit_focused() || context.any_popup_open();
        events.retain(|event| match *event {
            Event::Key { key, physical_key, pressed, modifiers, .. } => {
                let place = physical_key.unwrap_or(key);
                let held = self.held.iter().position(|&(held, _)| held == place);
                match (pressed, held) {
                    // The key is repeating.
                    (true, Some(_)) => false,
                    (true, None) => {
                        let claim = claim(key, place, modifiers, session, camera).filter(|_| !is_typing);
                        self.held.extend(claim.map(|claim| (place, claim)));
                        claim.inspect(|&claim| tell(claim, true, session, camera)).is_none()
                    }
                    (false, Some(index)) => {
                        tell(self.held.remove(index).1, false, session, camera);
                        false
                    }
                    (false, None) => true,
                }
            }
            Event::ModifiersChanged(modifiers) => {
                self.shift(modifiers.shift && !is_typing, session);
                true
            }
            // The window will not hear of what is let go while another has the focus.
            Event::WindowFocused(false) => {
                self.held.drain(..).for_each(|(_, claim)| tell(claim, false, session, camera));
                self.shift(false, session);
                true
            }
            _ => true,
        });
    }

    fn shift(&mut self, is_down: bool, session: &mut Session) {
        let is_shifted = is_down && session.controls.takes(Button::Shift);
        if std::mem::replace(&mut self.is_shifted, is_shifted) != is_shifted {
            session.controls.push(if is_shifted {
                Action::Press(Button::Shift)
            } else {
                Action::Release(Button::Shift)
            });
        }
    }

    /// Gives the technique the cursor and, if `offers_buttons`, the presses and the wheel that it reads. The picture
    /// lies at `placement`. It returns the notches of the wheel that are left for the viewer.
    pub fn route_mouse(
        &mut self,
        response: &Response,
        placement: Rect,
        offers_buttons: bool,
        session: &mut Session,
    ) -> f32 {
        let (events, modifiers) = response.ctx.input(|input| (input.events.clone(), input.modifiers));
        let is_offered =
            |modifiers: Modifiers| offers_buttons && !modifiers.alt && !modifiers.command && !modifiers.ctrl;
        let scale = session.full_size()[0] as f32 / placement.width();
        let position = response.interact_pointer_pos().or(response.hover_pos());
        if let Some(position) = position.filter(|&position| Some(position) != self.cursor) {
            let before = self.cursor.filter(|_| is_offered(modifiers)).unwrap_or(position);
            let (to, delta) = ((position - placement.min) * scale, (position - before) * scale);
            session.controls.push(Action::Move { to: to.into(), delta: delta.into() });
        }
        self.cursor = position;
        for event in events {
            let Event::PointerButton { button, pressed: true, modifiers, .. } = event else { continue };
            self.taken.retain(|&taken| taken != button);
            let wanted = mouse_button(button).filter(|&wanted| session.controls.takes(wanted));
            if let Some(wanted) = wanted.filter(|_| response.is_pointer_button_down_on() && is_offered(modifiers)) {
                self.taken.push(button);
                // Shift may have gone down while a field had the keys. This click takes them from it.
                self.shift(modifiers.shift, session);
                session.controls.push(Action::Press(wanted));
            }
        }
        let notches = notches(response);
        if notches != 0.0 && is_offered(modifiers) && session.controls.takes_wheel() {
            session.controls.push(Action::Wheel(notches));
            return 0.0;
        }
        notches
    }

    /// Lets go of the technique's mouse buttons, wherever the cursor is and whichever tab is open.
    pub fn release_buttons(&self, context: &Context, session: &mut Session) {
        let released =
            self.taken.iter().filter(|&&button| context.input(|input| input.pointer.button_released(button)));
        released
            .filter_map(|&button| mouse_button(button))
            .for_each(|button| session.controls.push(Action::Release(button)));
    }

    /// Whether the drag or the click that `response` has is the technique's.
    pub fn has_taken(&self, response: &Response) -> bool {
        self.taken.iter().any(|&button| response.dragged_by(button) || response.clicked_by(button))
    }
}

/// Who gets a key that has just gone down. `key` is what it is labelled, and `place` what a US keyboard has there.
fn claim(key: Key, place: Key, modifiers: Modifiers, session: &Session, camera: &Camera) -> Option<Claim> {
    if modifiers.command || modifiers.ctrl {
        return None;
    }
    // Shift turns `1` into `!`, which is no button, so the key's place stands in for it.
    let read = button(key).or(button(place)).filter(|&button| session.controls.takes(button));
    let flown = button(place).filter(|&button| camera.flies && flight_key(button).is_some());
    let mut claims = read.map(Claim::Technique).into_iter().chain(flown.map(Claim::Flight));
    claims.nth(usize::from(modifiers.alt))
}

fn tell(claim: Claim, is_down: bool, session: &mut Session, camera: &mut Camera) {
    match (claim, is_down) {
        (Claim::Technique(button), true) => session.controls.push(Action::Press(button)),
        (Claim::Technique(button), false) => session.controls.push(Action::Release(button)),
        (Claim::Flight(button), true) => camera.keys.press(button),
        (Claim::Flight(button), false) => camera.keys.release(button),
    }
}

fn button(key: Key) -> Option<Button> {
    let keys = Button::ALL.iter().filter(|&&button| button != Button::Shift);
    keys.copied().find(|button| Key::from_name(button.name()) == Some(key))
}

fn mouse_button(button: PointerButton) -> Option<Button> {
    match button {
        PointerButton::Primary => Some(Button::MouseLeft),
        PointerButton::Secondary => Some(Button::MouseRight),
        PointerButton::Middle => Some(Button::MouseMiddle),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_that_a_script_can_name_can_be_pressed() {
        let reached: Vec<_> = Key::ALL.iter().filter_map(|&key| button(key)).collect();
        let keys = Button::ALL.iter().filter(|&&button| !button.is_mouse() && button != Button::Shift);
        assert_eq!(keys.filter(|key| !reached.contains(key)).collect::<Vec<_>>(), [&Button::Shift; 0]);
    }
}
