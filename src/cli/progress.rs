//! Shows that slow work is still going on.

use std::io::IsTerminal;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::print;
use crate::scene::Progress;

/// How often the line on a terminal is redrawn. Work that ends sooner shows nothing.
const TERMINAL_PERIOD: Duration = Duration::from_millis(300);
/// How often a line is added when stderr is a log, where nothing can be redrawn.
const LOG_PERIOD: Duration = Duration::from_secs(10);

/// Says on stderr what a command is doing and for how long, from when that proves slow until it is dropped.
///
/// It has a thread of its own, since the command's may sit in one call to the driver for a minute.
pub struct Activity {
    bar: ProgressBar,
    /// Dropping the sender ends the thread.
    ticker: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Activity {
    /// `what` follows the word "still", as in "compiling the technique".
    pub fn start(what: &'static str) -> Self {
        let bar = ProgressBar::hidden().with_message(what);
        let (stop, stopped) = mpsc::channel();
        let shown = bar.clone();
        let thread = std::thread::spawn(move || {
            if std::io::stderr().is_terminal() {
                repeat(TERMINAL_PERIOD, &stopped, || redraw(&shown));
            } else {
                repeat(LOG_PERIOD, &stopped, || print::note(log_line(&shown)));
            }
        });
        Self { bar, ticker: Some((stop, thread)) }
    }

    /// Notes how many of the work's steps are done.
    pub fn advance(&self, done: usize, total: usize) {
        advance(&self.bar, done, total);
    }

    /// [`Self::advance`] as a callback for the scene's loader.
    pub fn reporter(&self) -> impl Fn(Progress) + Send + Sync + use<> {
        let bar = self.bar.clone();
        move |progress| advance(&bar, progress.done, progress.total)
    }
}

impl Drop for Activity {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.ticker.take() {
            drop(stop);
            thread.join().ok();
        }
        self.bar.finish_and_clear();
    }
}

fn advance(bar: &ProgressBar, done: usize, total: usize) {
    bar.set_length(total as u64);
    bar.set_position(done as u64);
}

fn repeat(period: Duration, stopped: &Receiver<()>, show: impl Fn()) {
    while stopped.recv_timeout(period) == Err(RecvTimeoutError::Timeout) {
        show();
    }
}

fn redraw(bar: &ProgressBar) {
    let template = match bar.length() {
        Some(_) => "{spinner} {msg} [{bar:30}] {pos}/{len} {elapsed}",
        None => "{spinner} {msg} {elapsed}",
    };
    let style = ProgressStyle::with_template(template).expect("the templates are valid");
    bar.set_style(style.progress_chars("=> ").tick_chars("|/-\\ "));
    if bar.is_hidden() {
        bar.set_draw_target(ProgressDrawTarget::stderr());
    }
    bar.tick();
}

fn log_line(bar: &ProgressBar) -> String {
    let steps = bar.length().map(|total| format!(", {} of {total} done", bar.position())).unwrap_or_default();
    format!("still {} after {} s{steps}", bar.message(), bar.elapsed().as_secs())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_keep_coming_until_the_work_ends() {
        let bar = ProgressBar::hidden().with_message("rendering");
        advance(&bar, 2, 30);
        let (stop, stopped) = mpsc::channel();
        let (write, written) = mpsc::channel();
        let ticker = std::thread::spawn(move || {
            repeat(Duration::from_millis(1), &stopped, || write.send(log_line(&bar)).unwrap());
        });
        for _ in 0..3 {
            let line = written.recv().unwrap();
            assert!(line.starts_with("still rendering after ") && line.ends_with(" s, 2 of 30 done"), "{line}");
        }
        drop(stop);
        ticker.join().unwrap();
    }
}
