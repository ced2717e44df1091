//! What floats over the picture, with or without the panels: errors, progress and notices.

use std::time::Duration;

use egui::{Align2, Area, Context, Id, Label, ProgressBar, Rect, Ui};

use super::{errors, theme};
use crate::source::Diagnostic;
use crate::viewer::session::Session;

const NOTICE_LASTS: Duration = Duration::from_secs(4);
/// A build that ends sooner is not announced over the picture.
pub const SLOW_BUILD: Duration = Duration::from_millis(500);
const MARGIN: f32 = 8.0;

pub(super) fn show(context: &Context, viewport: Rect, session: &Session, shows_warnings: bool) {
    let mut diagnostics = session.diagnostics().to_vec();
    let has_errors = diagnostics.iter().any(Diagnostic::is_error);
    diagnostics.retain(|diagnostic| if has_errors { diagnostic.is_error() } else { shows_warnings });
    if !diagnostics.is_empty() {
        errors::show_card(context, viewport, &diagnostics);
    }
    if context.input(|input| !input.raw.hovered_files.is_empty()) {
        float(context, "drop", viewport, Align2::CENTER_CENTER, |ui| {
            _ = ui.label("Drop a script, a model or an image")
        });
    } else if let Some(progress) = session.progress().filter(|progress| progress.done < progress.total) {
        float(context, "progress", viewport, Align2::CENTER_CENTER, |ui| {
            ui.label(format!("Loading the scene: {} of {} images and meshes", progress.done, progress.total));
            ui.add(
                ProgressBar::new(progress.done as f32 / progress.total as f32).desired_width(280.0).desired_height(6.0),
            );
        });
    } else if let Some(elapsed) = session.build_time() {
        show_build(context, viewport, elapsed, session.picture().is_none() && !has_errors);
    }
    if let Some((text, age)) = session.notice().filter(|&(_, age)| age < NOTICE_LASTS) {
        float(context, "notice", viewport, Align2::CENTER_BOTTOM, |ui| _ = ui.label(text));
        context.request_repaint_after(NOTICE_LASTS - age);
    }
}

/// Counts the seconds of a build: in the middle of an empty viewport, or in a corner once it proves slow.
fn show_build(context: &Context, viewport: Rect, elapsed: Duration, is_empty: bool) {
    let seconds = if elapsed.as_secs() > 0 { format!(" {} s", elapsed.as_secs()) } else { String::new() };
    let label = |verb: &str| Label::new(format!("{verb}…{seconds}")).extend();
    if is_empty {
        float(context, "loading", viewport, Align2::CENTER_CENTER, |ui| _ = ui.add(label("Loading")));
    } else if elapsed >= SLOW_BUILD {
        float(context, "building", viewport, Align2::RIGHT_TOP, |ui| _ = ui.add(label("Building")));
    }
    context.request_repaint_after(SLOW_BUILD);
}

/// Shows a card at an edge or in the middle of the viewport. The mouse goes through it.
pub(super) fn float(context: &Context, name: &str, viewport: Rect, place: Align2, add: impl FnOnce(&mut Ui)) {
    let area = Area::new(Id::unique(name)).pivot(place).fixed_pos(place.pos_in_rect(&viewport.shrink(MARGIN)));
    area.interactable(false).fade_in(false).show(context, |ui| {
        ui.set_max_width((viewport.width() - 2.0 * MARGIN).max(40.0));
        theme::card(theme::LINE).show(ui, add);
    });
}
