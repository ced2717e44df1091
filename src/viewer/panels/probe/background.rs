//! Starts jobs on the window's last frame, and keeps the window looking for their results.

use std::sync::Arc;
use std::time::Duration;

use egui::{Context, Id};

use crate::host::Moment;
use crate::inspect::{Background, Pending};
use crate::source::Diagnostics;
use crate::viewer::session::Session;

/// The panels share one `Background`, which starts with the first job. It lives in egui's memory, and so goes
/// when the window's own device does.
pub fn start<T: Send + 'static>(
    context: &Context,
    session: &Session,
    work: impl FnOnce(&Moment) -> Result<T, Diagnostics> + Send + 'static,
) -> Result<Pending<T>, Diagnostics> {
    let id = Id::unique("background");
    let background = context.data_mut(|data| data.get_temp_mut_or_default::<Arc<Background>>(id).clone());
    context.request_repaint();
    Ok(background.start(session.host.moment(&session.last_frame())?, work))
}

/// The result of a job, if it has come. If not, the window looks again, less often the longer the job takes.
pub fn result<T>(context: &Context, pending: &Pending<T>) -> Option<Result<T, Diagnostics>> {
    let result = pending.take();
    let wait = (pending.started.elapsed() / 4).clamp(Duration::from_millis(20), Duration::from_millis(400));
    context.request_repaint_after(if result.is_some() { Duration::ZERO } else { wait });
    result
}
