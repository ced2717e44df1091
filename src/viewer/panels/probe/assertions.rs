//! The part of the Probe panel that says whether the frame's assertions hold.

use egui::Ui;

use super::listing::show_fault;
use crate::inspect::probe::Assertions;
use crate::source::{Diagnostics, SourceOrigin};
use crate::viewer::panels::{errors, theme};

/// What the user has clicked.
pub(super) enum Click {
    Check,
    /// Probes the pixel at which an assertion has failed.
    Probe {
        pass: String,
        pixel: [u32; 2],
        origin: Option<SourceOrigin>,
    },
}

/// Shows the findings of the last job, if there has been one.
pub(super) fn show(ui: &mut Ui, found: Option<&Result<Assertions, Diagnostics>>) -> Option<Click> {
    let failure = found.and_then(|found| found.as_ref().ok()?.failure.as_ref());
    let click = theme::row(ui, "Assertions", |ui| {
        let check = ui.button("Check").on_hover_text("Check every assert on a Bool, in this frame");
        if let Some(failure) = failure
            && let Some((pass, pixel)) = failure.pixel()
            && ui.button("Probe the failure").clicked()
        {
            return Some(Click::Probe { pass: pass.into(), pixel, origin: failure.diagnostic("").origin });
        }
        check.clicked().then_some(Click::Check)
    });
    match found {
        Some(Ok(Assertions { failure, warnings, .. })) => {
            match failure {
                Some(failure) => show_fault(ui, &failure.diagnostic("")),
                None => _ = ui.colored_label(theme::VALUE, "No assertion fails in this frame."),
            }
            errors::show_list(ui, warnings);
        }
        Some(Err(faults)) => errors::show_list(ui, faults),
        None => {}
    }
    click
}
