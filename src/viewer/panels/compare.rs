//! The Compare panel, and the wipe and the labels over the picture while a version is pinned.

use egui::{Align2, Button, Color32, CursorIcon, Id, Label, Rect, RichText, ScrollArea, Sense, Slider, Ui, pos2, vec2};

use super::keys::Command;
use super::viewport::Viewport;
use super::{overlay, theme};
use crate::gpu::Pixels;
use crate::render::Part;
use crate::viewer::blend::Mix;
use crate::viewer::session::Session;

/// How near to the wipe's line a drag moves it, in points.
const GRIP: f32 = 8.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum View {
    Wipe,
    Flip,
    Difference,
}

pub(super) struct Compare {
    view: View,
    split: f32,
    flips_to_pinned: bool,
    gain: f32,
    /// Whether a pin has been asked for, and waits for a plan that Inspect has added nothing to.
    wants_pin: bool,
    /// How the pictures differed, and the session's frame count at the time.
    counted: Option<(u64, String)>,
}

impl Default for Compare {
    fn default() -> Self {
        Self { view: View::Wipe, split: 0.5, flips_to_pinned: false, gain: 4.0, wants_pin: false, counted: None }
    }
}

impl Compare {
    pub fn pin(&mut self) {
        self.wants_pin = true;
    }

    /// Shows the other version whole.
    pub fn flip(&mut self) {
        self.flips_to_pinned = !(self.view == View::Flip && self.flips_to_pinned);
        self.view = View::Flip;
    }

    /// Runs before each layout, whether or not the panel shows.
    pub fn update(&mut self, session: &mut Session) {
        let is_plain = session.host.loaded().is_some_and(|loaded| loaded.captures().is_empty());
        if self.wants_pin && is_plain && session.has_drawn_plan() {
            self.wants_pin = false;
            session.pin();
        }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, commands: &mut Vec<Command>) {
        let is_pinned = session.comparison().is_some();
        ui.horizontal(|ui| {
            if ui
                .button(if is_pinned { "Pin this version instead" } else { "Pin this version" })
                .on_hover_text("P")
                .clicked()
            {
                commands.push(Command::Pin);
            }
            if ui.add_enabled(is_pinned, Button::new("Unpin")).on_hover_text("Shift+P").clicked() {
                commands.push(Command::Unpin);
            }
        });
        if !is_pinned {
            let help = "Pin the running version, then edit the script or tune its parameters. Both versions go on \
                drawing, with the same camera, time and input.";
            return theme::hint(ui, help);
        }
        self.show_views(ui, commands);
        self.count_differences(session);
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            theme::heading(ui, "Measured");
            for (name, value) in self.facts(session) {
                theme::fact(ui, name, value);
            }
            theme::heading(ui, "Settings that differ");
            let changes = changes(session);
            if changes.is_empty() {
                theme::hint(ui, "None. Tune something in Parameters, or save the script.");
            }
            changes.into_iter().for_each(|change| _ = ui.add(Label::new(change).wrap()));
        });
    }

    fn show_views(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        theme::row(ui, "Show", |ui| {
            for (view, name) in [(View::Wipe, "Wipe"), (View::Flip, "Flip"), (View::Difference, "Difference")] {
                ui.selectable_value(&mut self.view, view, name);
            }
        });
        match self.view {
            View::Wipe => {
                theme::row(ui, "Line", |ui| _ = ui.add(Slider::new(&mut self.split, 0.0..=1.0).show_value(false)))
            }
            View::Flip => theme::row(ui, "Version", |ui| {
                let other = if self.flips_to_pinned { "Show the live one" } else { "Show the pinned one" };
                commands.extend(ui.button(other).on_hover_text("X").clicked().then_some(Command::Flip));
            }),
            View::Difference => theme::row(ui, "Brighten", |ui| {
                ui.add(Slider::new(&mut self.gain, 1.0..=255.0).logarithmic(true).max_decimals(0).suffix("x"));
            }),
        }
    }

    /// Counting reads both pictures back, so it is done only when they have come to rest.
    fn count_differences(&mut self, session: &Session) {
        self.counted.take_if(|(frames, _)| *frames != session.frames());
        if self.counted.is_some() || session.is_due() {
            return;
        }
        let read = |picture: Option<&wgpu::Texture>| session.host.gpu().read_texture(picture?, Part::default()).ok();
        let pinned = read(session.comparison().and_then(|comparison| comparison.picture()));
        self.counted = read(session.picture()).zip(pinned).map(|(a, b)| (session.frames(), differences(&a, &b)));
    }

    fn facts(&self, session: &Session) -> Vec<(&'static str, String)> {
        let Some(comparison) = session.comparison() else { return Vec::new() };
        let mut facts = match comparison.gpu_times() {
            [Some(pinned), Some(live)] => vec![
                ("Pinned", format!("{pinned:.3} ms on the GPU")),
                ("Live", format!("{live:.3} ms on the GPU, {:.2} times as long", live / pinned.max(1e-9))),
            ],
            _ => vec![("GPU time", "this adapter has no timestamp queries".to_owned())],
        };
        let is_running = session.clock.runs() && !session.clock.is_paused;
        let uncounted = if is_running { "pause to count those that differ" } else { "counted at rest" };
        facts.push(("Pixels", self.counted.as_ref().map_or(uncounted, |(_, text)| text).to_owned()));
        facts
    }

    pub fn text(&self, session: &Session) -> String {
        let facts = self.facts(session).into_iter().map(|(name, value)| format!("{name}: {value}"));
        facts.chain(changes(session)).map(|line| line + "\n").collect()
    }

    /// Mixes the pinned version into the picture, and labels each.
    pub fn show_over(&mut self, ui: &Ui, session: &Session, viewport: &mut Viewport) {
        let Some(comparison) = session.comparison() else { return };
        let rect = viewport.picture_rect(session);
        if self.view == View::Wipe {
            self.show_line(ui, rect);
        }
        viewport.mix_with_pinned(match self.view {
            View::Wipe => Mix { split: self.split, gain: 0.0 },
            View::Flip => Mix { split: f32::from(self.flips_to_pinned), gain: 0.0 },
            View::Difference => Mix { split: 0.0, gain: self.gain },
        });
        let sides = [("Pinned", Align2::LEFT_BOTTOM, true), ("Live", Align2::RIGHT_BOTTOM, false)];
        for ((name, corner, is_pinned), time) in sides.into_iter().zip(comparison.gpu_times()) {
            let is_shown = self.view != View::Flip || self.flips_to_pinned == is_pinned;
            let text = time.map_or(name.to_owned(), |time| format!("{name}  {time:.2} ms"));
            let color = if is_shown { theme::TEXT } else { theme::LINE };
            overlay::float(ui.ctx(), name, viewport.rect(), corner, |ui| {
                ui.add(Label::new(RichText::new(text).color(color)).extend());
            });
        }
    }

    fn show_line(&mut self, ui: &Ui, picture: Rect) {
        let line = |split: f32| pos2(picture.left() + picture.width() * split, picture.center().y);
        let grip = Rect::from_center_size(line(self.split), vec2(2.0 * GRIP, picture.height())).intersect(picture);
        let response = ui.interact(grip, Id::unique("wipe"), Sense::DRAG).on_hover_cursor(CursorIcon::ResizeHorizontal);
        if let Some(position) = response.interact_pointer_pos() {
            self.split = ((position.x - picture.left()) / picture.width()).clamp(0.0, 1.0);
        }
        let (middle, painter) = (line(self.split), ui.painter_at(picture));
        painter.vline(middle.x, picture.y_range(), (3.0, Color32::from_black_alpha(120)));
        painter.vline(middle.x, picture.y_range(), (1.0, theme::TEXT));
        painter.circle(middle, GRIP, theme::CANVAS, (1.5, theme::TEXT));
    }
}

/// Whether the wipe's line is being dragged. That changes neither picture.
pub(super) fn is_wiping(ui: &Ui) -> bool {
    ui.ctx().is_being_dragged(Id::unique("wipe"))
}

/// A line for each parameter, option and texture that the two versions give different values.
fn changes(session: &Session) -> Vec<String> {
    let Some(pinned) = session.comparison().map(|comparison| &comparison.values) else { return Vec::new() };
    let live = session.values();
    let names: std::collections::BTreeSet<_> = pinned.keys().chain(live.keys()).collect();
    let change = |name: &String| {
        let [before, after] = [pinned, &live].map(|values| values.get(name).map_or("none", String::as_str));
        (before != after).then(|| format!("{name}: {before} → {after}"))
    };
    names.into_iter().filter_map(change).collect()
}

/// Says how two 8-bit pictures differ. Alpha does not count, since the window does not show it.
fn differences(a: &Pixels, b: &Pixels) -> String {
    let (mut count, mut largest) = (0_u64, 0);
    for (a, b) in a.bytes.chunks_exact(4).zip(b.bytes.chunks_exact(4)).filter(|(a, b)| a[..3] != b[..3]) {
        count += 1;
        largest = (0..3).map(|channel| a[channel].abs_diff(b[channel])).fold(largest, u8::max);
    }
    let share = 100.0 * count as f64 / (a.bytes.len() / 4) as f64;
    if count == 0 {
        "all the same".to_owned()
    } else {
        format!("{count} differ ({share:.1}%), by up to {largest} of 255")
    }
}
