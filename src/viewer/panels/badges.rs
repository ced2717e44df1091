//! The cards in the picture's corners that say what state the viewer is in.

use std::time::Duration;

use egui::{Align2, Area, Context, Id, Label, Rect, RichText, vec2};

use super::{overlay, theme};
use crate::viewer::kept::Kept;
use crate::viewer::session::Session;

/// How often to ask whether a recording has been written.
const CHECK_EVERY: Duration = Duration::from_millis(100);

pub(super) fn show_recording(context: &Context, viewport: Rect, session: &Session) {
    let text = match session.recording.length() {
        Some(length) => format!("● Recording {:.1} s. V stops.", length.as_secs_f32()),
        None if session.recording.is_finishing() => "Writing the recording…".to_owned(),
        None => return,
    };
    overlay::float(context, "recording", viewport, Align2::LEFT_TOP, |ui| {
        ui.add(Label::new(RichText::new(text).color(theme::ERROR)).extend());
    });
    context.request_repaint_after(CHECK_EVERY);
}

/// Says what was restored from last time, and returns whether the user asked for the defaults instead.
pub(super) fn show_restored(context: &Context, viewport: Rect, session: &Session, kept: &mut Kept) -> bool {
    let has_corner = || !session.recording.is_on() && !session.diagnostics().has_errors();
    let Some(restored) = kept.announcement().filter(|_| has_corner()) else { return false };
    let area = Area::new(Id::unique("restored")).fixed_pos(viewport.min + vec2(8.0, 8.0)).fade_in(false);
    let card = area.show(context, |ui| {
        theme::card(theme::ACCENT).show(ui, |ui| {
            ui.set_max_width((viewport.width() - 36.0).max(120.0));
            ui.horizontal_wrapped(|ui| {
                let resets = ui.button("Use defaults").on_hover_text("Undo what was restored").clicked();
                ui.label(restored);
                (resets, ui.add(egui::Button::new("×").frame(false)).on_hover_text("Close").clicked())
            })
        })
    });
    let (resets, closes) = card.inner.inner.inner;
    if closes {
        kept.dismiss();
    }
    resets
}
