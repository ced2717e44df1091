//! The window's title, which also counts the seconds of a redraw that is stuck.
//!
//! Some drivers compile a shader when it is first drawn, and hold the window's thread until they are done.
//! Nothing can be presented meanwhile. The title needs no GPU, so another thread keeps it going.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use winit::window::Window;

/// A redraw that takes this long is counted in the title, and the count is renewed this often.
const STUCK: Duration = Duration::from_secs(2);

enum Redraw {
    Started,
    /// It holds the title that the window should have from now on.
    Ended(String),
}

/// Dropping it ends its thread.
pub(super) struct Title(Sender<Redraw>);

impl Title {
    pub fn new(window: &Arc<Window>) -> Self {
        let (sender, redraws) = mpsc::channel();
        // The thread must not keep the window alive after its event loop has ended.
        let window = Arc::downgrade(window);
        std::thread::spawn(move || {
            follow(&redraws, STUCK, |title| {
                if let Some(window) = window.upgrade() {
                    window.set_title(title);
                }
            });
        });
        Self(sender)
    }

    pub fn start_redraw(&self) {
        self.0.send(Redraw::Started).ok();
    }

    pub fn end_redraw(&self, title: String) {
        self.0.send(Redraw::Ended(title)).ok();
    }
}

/// Calls `show` whenever the title has to change.
fn follow(redraws: &Receiver<Redraw>, stuck: Duration, show: impl Fn(&str)) {
    let mut title = "jess".to_owned();
    let mut shown = title.clone();
    let mut started: Option<Instant> = None;
    loop {
        let wanted = match redraws.recv_timeout(if started.is_some() { stuck } else { Duration::MAX }) {
            Ok(Redraw::Started) => {
                started = Some(Instant::now());
                continue;
            }
            Ok(Redraw::Ended(new_title)) => {
                started = None;
                title = new_title;
                title.clone()
            }
            Err(RecvTimeoutError::Timeout) => {
                let seconds = started.map_or(0, |started| started.elapsed().as_secs());
                format!("{title} (waiting for the GPU driver, {seconds} s)")
            }
            Err(RecvTimeoutError::Disconnected) => return,
        };
        if wanted != shown {
            show(&wanted);
            shown = wanted;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_redraw_that_does_not_end_is_counted_until_it_does() {
        let (sender, redraws) = mpsc::channel();
        let (show, shown) = mpsc::channel();
        std::thread::spawn(move || {
            follow(&redraws, Duration::from_millis(1), |title| show.send(title.to_owned()).unwrap());
        });
        let title = Title(sender);
        title.end_redraw("glow.jsl - jess".to_owned());
        assert_eq!(shown.recv().unwrap(), "glow.jsl - jess");
        title.start_redraw();
        assert!(shown.recv().unwrap().starts_with("glow.jsl - jess (waiting for the GPU driver, "));
        title.end_redraw("glow.jsl - jess".to_owned());
        drop(title);
        assert_eq!(shown.iter().last().unwrap(), "glow.jsl - jess");
    }
}
