//! What the keys do, and the list that says so.

use egui::os::OperatingSystem;
use egui::{Context, Event, Key, Modifiers, RichText, Ui};

use super::{Tab, theme};
use crate::shader::Button;
use crate::viewer::session::Session;

/// What a key or a button asks for.
#[derive(Clone, PartialEq)]
pub(super) enum Command {
    Open(Tab),
    /// Inspects a resource: as the named pass left it, or else as the frame did.
    Inspect(String, Option<String>),
    /// Moves this many places through the inspector's list.
    Browse(isize),
    Probe(String),
    FindNan,
    Frame,
    TogglePanels,
    ToggleKeys,
    ToggleWarnings,
    Cancel,
    Pause,
    Step,
    Rewind,
    ResetHistory,
    Reload,
    ReopenDevice,
    Screenshot,
    /// Starts or stops recording. With no extension, it records the best format that the machine can write.
    Record(Option<&'static str>),
    Pin,
    Unpin,
    Flip,
    ToggleFlight,
    UseDefaults,
    Copy,
    Quit,
}

const MOUSE: &[(&str, &str)] = &[
    ("Drag", "Orbit"),
    ("Right or Shift drag", "Pan"),
    ("Wheel", "Zoom. In Inspect and Probe, magnify"),
    ("Click", "Select. In Probe, probe that pixel"),
    ("Drop a file", "Open a script, model or image"),
];

const KEYS: &[(&str, &str)] = &[
    ("F", "Frame the selection or the scene"),
    ("Esc", "Select nothing"),
    ("Space", "Pause or play"),
    (".", "Step one frame"),
    ("Home", "Rewind to time 0"),
    ("R", "Reset history"),
    ("C", "Orbit, or fly with W, A, S, D, Q and E"),
    ("1 to 7", "Open a panel"),
    ("P, Shift+P", "Pin this version to compare with, or unpin"),
    ("X", "Flip between the pinned and the live version"),
    ("Ctrl+Z, Ctrl+Shift+Z", "Undo or redo a change of settings"),
    ("PgUp, PgDn", "Inspect the previous or next resource"),
    ("N", "Find the first NaN"),
    ("S", "Save a screenshot"),
    ("V, Shift+V", "Record a video or a GIF, or stop"),
    ("Ctrl+C", "Copy the panel as text"),
    ("H", "Hide or show the panels"),
    ("Ctrl+plus, Ctrl+minus", "Scale the panels"),
    ("F5", "Reload"),
    ("Shift+F5", "Restart the GPU device"),
    ("F1 or ?", "This list"),
    ("Ctrl+Q", "Quit"),
];

pub(super) fn pressed(ui: &Ui) -> Vec<Command> {
    let is_typing = ui.ctx().text_edit_focused();
    // Space belongs to a focused widget, and Escape to an open menu.
    let is_taken = |key| match key {
        Key::Space => ui.ctx().egui_wants_keyboard_input(),
        Key::Escape => ui.ctx().any_popup_open(),
        _ => false,
    };
    let events = ui.input(|input| input.events.clone());
    let commands = events.into_iter().filter_map(|event| match event {
        Event::Copy => Some(Command::Copy),
        Event::Key { key, pressed: true, repeat, modifiers, .. } if !is_taken(key) => {
            command(key, modifiers).filter(|command| !repeat || matches!(command, Command::Step | Command::Browse(_)))
        }
        _ => None,
    });
    // In a field, Ctrl+W deletes a word.
    let quits = ui.input(|input| input.key_pressed(Key::Q));
    commands.filter(|command| !is_typing || (quits && *command == Command::Quit)).collect()
}

fn command(key: Key, modifiers: Modifiers) -> Option<Command> {
    Some(match key {
        Key::Q | Key::W if modifiers.command => Command::Quit,
        // Many desktops keep Alt+Space, so Control too gets Space back from a technique that reads it.
        Key::Space => Command::Pause,
        _ if modifiers.command || modifiers.ctrl => return None,
        Key::F => Command::Frame,
        Key::Escape => Command::Cancel,
        Key::Period => Command::Step,
        Key::Home => Command::Rewind,
        Key::R => Command::ResetHistory,
        Key::Num1 => Command::Open(Tab::Parameters),
        Key::Num2 => Command::Open(Tab::Graph),
        Key::Num3 => Command::Open(Tab::Inspect),
        Key::Num4 => Command::Open(Tab::Probe),
        Key::Num5 => Command::Open(Tab::Timing),
        Key::Num6 => Command::Open(Tab::Scene),
        Key::Num7 => Command::Open(Tab::Compare),
        Key::C => Command::ToggleFlight,
        Key::P if modifiers.shift => Command::Unpin,
        Key::P => Command::Pin,
        Key::X => Command::Flip,
        Key::V => Command::Record(modifiers.shift.then_some("gif")),
        Key::PageUp => Command::Browse(-1),
        Key::PageDown => Command::Browse(1),
        Key::N => Command::FindNan,
        Key::S => Command::Screenshot,
        Key::H => Command::TogglePanels,
        Key::F5 if modifiers.shift => Command::ReopenDevice,
        Key::F5 => Command::Reload,
        Key::F1 | Key::Questionmark => Command::ToggleKeys,
        _ => return None,
    })
}

pub(super) fn window(context: &Context, is_open: &mut bool, session: &Session) {
    let window = egui::Window::new("Mouse and keys").open(is_open).collapsible(false).resizable(false);
    window.anchor(egui::Align2::CENTER_CENTER, [0.0, 0.0]).show(context, |ui| {
        ui.set_width(460.0);
        ui.spacing_mut().item_spacing.y = 1.0;
        egui::ScrollArea::vertical()
            .auto_shrink([false, true])
            .min_scrolled_height(context.content_rect().height() - 90.0)
            .show(ui, |ui| {
                if let Some(taken) = taken(session) {
                    ui.colored_label(theme::WARNING, taken);
                }
                for (title, rows) in [("Mouse", MOUSE), ("Keys", KEYS)] {
                    theme::heading(ui, title);
                    for (input, meaning) in rows {
                        ui.horizontal(|ui| {
                            theme::cell(ui, 170.0, RichText::new(native(input)).monospace().color(theme::VALUE));
                            ui.label(*meaning);
                        });
                    }
                }
            });
    });
}

/// Says what the technique takes from the viewer, if it takes anything.
pub(super) fn taken(session: &Session) -> Option<String> {
    let buttons = Button::ALL.iter().filter(|&&button| session.controls.takes(button)).map(|button| button.name());
    let names: Vec<_> = buttons.chain(session.controls.takes_wheel().then_some("the wheel")).collect();
    let way_out = native("Hold Alt for the viewer's own.");
    (!names.is_empty()).then(|| format!("This technique reads {}. {way_out}", names.join(", ")))
}

/// A text that mentions Ctrl or Alt, with the names that those keys have on this system.
pub(super) fn native(text: &str) -> String {
    named_for(OperatingSystem::from_target_os(), text)
}

/// The shortcuts ask for egui's `command`, which is Cmd on macOS.
fn named_for(system: OperatingSystem, text: &str) -> String {
    if system.is_mac() { text.replace("Ctrl", "Cmd").replace("Alt", "Option") } else { text.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn macos_has_its_own_names_for_the_modifiers() {
        let text = "Ctrl+Z, Ctrl+Shift+Z, Alt";
        assert_eq!(named_for(OperatingSystem::Mac, text), "Cmd+Z, Cmd+Shift+Z, Option");
        assert_eq!(named_for(OperatingSystem::Windows, text), text);
    }

    #[test]
    fn on_macos_cmd_quits_and_control_with_a_letter_does_nothing() {
        assert!(command(Key::Q, Modifiers::MAC_CMD | Modifiers::COMMAND) == Some(Command::Quit));
        assert!(command(Key::Q, Modifiers::CTRL).is_none() && command(Key::S, Modifiers::CTRL).is_none());
        assert!(command(Key::Space, Modifiers::CTRL) == Some(Command::Pause));
    }
}
