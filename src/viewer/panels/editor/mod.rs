//! Opens a place in the user's editor. No shell runs, so a path is only ever an argument.

mod choice;
mod known;

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use egui::{Context, Id};

use crate::source::SourceOrigin;
use crate::viewer::session::Session;
use known::Place;

/// For this long after an editor starts, the window keeps looking whether it has failed.
const WATCHED_FOR: Duration = Duration::from_secs(3);
const WATCHED_EVERY: Duration = Duration::from_millis(250);

#[cfg(windows)]
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

/// What the user has yet to be told. It lives in egui's memory, so a link needs only its `Ui`.
#[derive(Default)]
struct News {
    notice: Option<String>,
    started: Option<Instant>,
}

fn news(context: &Context) -> Arc<Mutex<News>> {
    context.data_mut(|data| data.get_temp_mut_or_default::<Arc<Mutex<News>>>(Id::unique("editor")).clone())
}

/// Starts the editor, and returns at once.
pub(super) fn open(context: &Context, origin: &SourceOrigin) {
    let shared = news(context);
    let mut news = shared.lock().unwrap_or_else(PoisonError::into_inner);
    let started = place(origin).and_then(|place| choice::command(&place)).and_then(|it| start(it, shared.clone()));
    news.started = started.is_ok().then(Instant::now);
    let opening = |program| format!("Opening {} with {program}", super::theme::place(origin));
    news.notice = Some(started.map_or_else(|refusal| refusal, opening));
    context.request_repaint();
}

/// Turns what has become of a click on a link into a notice.
pub(super) fn report(context: &Context, session: &mut Session) {
    let news = news(context);
    let mut news = news.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(notice) = news.notice.take() {
        session.notify(notice);
    }
    if news.started.is_some_and(|started| started.elapsed() < WATCHED_FOR) {
        context.request_repaint_after(WATCHED_EVERY);
    }
}

fn place(origin: &SourceOrigin) -> Result<Place, String> {
    let name = &origin.file.name;
    if name.starts_with("@jess/") {
        return Err(format!("{name} is built into jess, so it has no file to open"));
    }
    // An absolute path cannot be taken for one of the editor's flags.
    let file = std::path::absolute(name).ok().filter(|file| file.is_file());
    let file = file.ok_or_else(|| format!("Cannot open {name}: there is no such file"))?;
    let column = origin.column.max(1) as usize;
    let bytes_before = |line: &str| crate::source::token(line.trim_start_matches('\u{feff}'), column as u32).start;
    let byte = origin.source_line().map_or(column, |line| bytes_before(line) + 1);
    Ok(Place { file, line: origin.line.max(1), column, byte })
}

/// Runs a command, and returns its program's name. A thread waits for it, so that it leaves no zombie.
fn start(mut command: Command, news: Arc<Mutex<News>>) -> Result<String, String> {
    let program = Path::new(command.get_program()).file_name().unwrap_or_default().to_string_lossy().into_owned();
    // The viewer's own output may be the events that a program reads.
    command.stdin(Stdio::null()).stdout(Stdio::null());
    // Ctrl+C in the viewer's terminal must not end an editor that has unsaved work.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NEW_PROCESS_GROUP);
    let mut child = command.spawn().map_err(|error| format!("Cannot start the editor {program}: {error}"))?;
    let name = program.clone();
    std::thread::spawn(move || {
        if let Some(status) = child.wait().ok().filter(|status| !status.success()) {
            let notice = format!("{name} could not open the file ({status}). Set JESS_EDITOR to choose an editor.");
            news.lock().unwrap_or_else(PoisonError::into_inner).notice = Some(notice);
        }
    });
    Ok(program)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_with_no_file_says_why() {
        let refusal = |name| place(&SourceOrigin::new("any", name, 1, 1)).err().unwrap();
        assert_eq!(refusal("@jess/effect.luau"), "@jess/effect.luau is built into jess, so it has no file to open");
        assert_eq!(refusal("gone.jsl"), "Cannot open gone.jsl: there is no such file");
    }
}
