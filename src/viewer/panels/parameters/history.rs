//! Undo and redo. Changes are found by comparing what is set, so it does not matter which panel or key made them.

use std::collections::VecDeque;
use std::path::PathBuf;

use egui::{Event, Key, Ui};

use crate::host::{Host, Staging, Tuning};
use crate::viewer::session::Session;

const MOST_STEPS: usize = 200;

#[derive(Default)]
pub(super) struct History {
    /// The file of the preset that was last switched to or saved.
    pub preset: Option<PathBuf>,
    /// What was set at the end of the last step.
    present: Option<Tuning>,
    past: VecDeque<Step>,
    future: Vec<Step>,
    /// Whether the user has done anything yet. Until then any change is the viewer's own, and is no step.
    has_begun: bool,
}

struct Step {
    tuning: Tuning,
    switch: Option<Switch>,
}

/// What else there is to put back, for a step that switched presets.
pub(super) struct Switch {
    pub preset: Option<PathBuf>,
    /// The scene and the camera, if the switch changed them.
    pub staging: Option<Staging>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Way {
    Undo,
    Redo,
}

impl History {
    /// Notes a finished change, and carries out the keys. It has to run before the controls take this pass's input.
    pub fn update(&mut self, ui: &Ui, session: &mut Session) {
        if session.is_restoring {
            self.present = None;
            return;
        }
        let is_typing = ui.ctx().text_edit_focused();
        let (has_acted, is_under_way, ways) = ui.input(|input| {
            let acts = |event: &Event| matches!(event, Event::PointerButton { .. } | Event::Key { .. });
            let has_acted = input.events.iter().any(acts) || !input.raw.dropped_files.is_empty();
            // A control may still change in the pass that lets go of it. A press shows that the last gesture is over.
            let pointer = &input.pointer;
            let is_under_way = !pointer.any_pressed() && (pointer.any_down() || pointer.any_released() || is_typing);
            (has_acted, is_under_way, input.events.iter().filter_map(way).collect::<Vec<_>>())
        });
        self.has_begun |= has_acted;
        if !is_under_way {
            self.record(&session.host, None);
            ways.into_iter().for_each(|way| self.go(session, way));
        }
    }

    /// Makes a step of what has changed since the last.
    pub fn record(&mut self, host: &Host, switch: Option<Switch>) {
        let Some(now) = host.tuning() else { return };
        let has_moved = switch.as_ref().is_some_and(|switch| switch.staging.is_some());
        let has_changed = |before: &Tuning| self.has_begun && (*before != now || has_moved);
        if let Some(tuning) = self.present.take().filter(has_changed) {
            self.future.clear();
            self.past.push_back(Step { tuning, switch });
            self.past.drain(..self.past.len().saturating_sub(MOST_STEPS));
        }
        self.present = Some(now);
    }

    /// Takes what has changed since the last step as no step of its own.
    pub fn overlook(&mut self, host: &Host) {
        self.present = host.tuning();
        // The step that led here may now change nothing.
        self.past.pop_back_if(|step| step.switch.is_none() && Some(&step.tuning) == self.present.as_ref());
    }

    pub fn can_go(&self, host: &Host, way: Way) -> bool {
        let has_changed = self.present.is_some() && host.tuning().is_some_and(|now| self.present != Some(now));
        match way {
            Way::Undo => has_changed || !self.past.is_empty(),
            Way::Redo => !has_changed && !self.future.is_empty(),
        }
    }

    pub fn go(&mut self, session: &mut Session, way: Way) {
        self.record(&session.host, None);
        let step = if way == Way::Undo { self.past.pop_back() } else { self.future.pop() };
        let Some(Step { tuning, switch }) = step else {
            return session.notify(if way == Way::Undo {
                "There is nothing to undo"
            } else {
                "There is nothing to redo"
            });
        };
        session.change(|host| host.set_tuning(&tuning));
        let switch = switch.map(|switch| self.switch_back(session, switch));
        if let Some(tuning) = self.present.replace(tuning) {
            let back = Step { tuning, switch };
            if way == Way::Undo { self.future.push(back) } else { self.past.push_back(back) }
        }
    }

    /// Returns the switch that leads forth again.
    fn switch_back(&mut self, session: &mut Session, Switch { preset, staging }: Switch) -> Switch {
        let left = staging.as_ref().map(|_| session.host.staging());
        if let Some(staging) = staging {
            session.change(|host| host.restage(staging));
        }
        Switch { preset: std::mem::replace(&mut self.preset, preset), staging: left }
    }
}

fn way(event: &Event) -> Option<Way> {
    let &Event::Key { key, pressed: true, modifiers, .. } = event else { return None };
    match key {
        _ if !modifiers.command || modifiers.alt => None,
        Key::Z if !modifiers.shift => Some(Way::Undo),
        Key::Z | Key::Y => Some(Way::Redo),
        _ => None,
    }
}
