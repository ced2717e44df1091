//! The window: it shows a technique, reloads it on save, and has panels to tune and inspect it.
//!
//! A technique never draws to the window. It draws to a texture of the format that `jess render` uses, and that
//! picture is then shown under the panels. So the two have the same colours, the last good picture outlives
//! any failure, and a panel can repaint without running the technique or advancing its history.

mod app;
mod blend;
mod display;
mod gui;
mod kept;
mod panels;
mod refresh;
mod screen;
mod session;
mod title;

use std::path::PathBuf;
use std::time::Duration;

use winit::event_loop::EventLoop;

pub use self::kept::user_state_folder;
use crate::host::Staging;
use crate::load::Recipe;
use crate::source::{Code, Diagnostic, Diagnostics};

/// What to open.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The technique.
    pub recipe: Recipe,
    /// The scene and the camera.
    pub staging: Staging,
    /// The window's size in pixels. With `None`, it follows the display's scale.
    pub size: Option<[u32; 2]>,
    /// Whether the panels show at first. Errors show either way.
    pub panels: bool,
    /// Whether PNG screenshots keep the alpha channel. Otherwise they are opaque, as the window is.
    pub screenshot_alpha: bool,
    /// The folder that keeps each technique's settings, camera and panels from one run to the next. With `None`,
    /// nothing is restored or kept. What the other options give beats what was kept.
    pub state_folder: Option<PathBuf>,
}

impl Options {
    /// A technique over the scene that it carries, or else the built-in one, with the panels.
    pub fn new(recipe: impl Into<Recipe>) -> Self {
        Self {
            recipe: recipe.into(),
            staging: Staging::carried(),
            size: None,
            panels: true,
            screenshot_alpha: false,
            state_folder: None,
        }
    }
}

/// What the window has to tell its terminal.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// The first frame of a revision is on the screen.
    #[non_exhaustive]
    Loaded {
        /// The revision's number, from 1.
        revision: u64,
        /// The time since the file was saved, or since the change in a panel.
        elapsed: Duration,
        /// How many pipelines were new.
        pipelines_built: u64,
        /// The warnings of what was loaded.
        warnings: Diagnostics,
    },
    /// A build, a frame or the device failed. The last good picture stays.
    Failed(Diagnostics),
    /// A line that a script printed, or news such as where a screenshot went.
    Note(String),
}

/// Opens the window, and returns when it is closed. Call it once, on the main thread.
///
/// # Errors
/// If there is no display, or no GPU that can draw to it. Faults of the technique are events.
pub fn run(options: Options, mut listener: impl FnMut(Event)) -> Result<(), Diagnostic> {
    let event_loop = EventLoop::new().map_err(|error| no_display(&error))?;
    let mut app = app::App::new(options, event_loop.create_proxy(), &mut listener);
    let ended = event_loop.run_app(&mut app);
    app.finish()?;
    ended.map_err(|_| Diagnostic::error(Code::Window, "the connection to the display was lost"))
}

/// The error for a window that cannot open. winit starts its message with a place in its own source, which is cut off.
fn no_display(error: &dyn std::error::Error) -> Diagnostic {
    let text = error.to_string();
    let cause = text.split_once(".rs:").and_then(|(_, rest)| rest.split_once(": ")).map_or(&*text, |(_, cause)| cause);
    Diagnostic::error(Code::Window, format!("cannot open a window: {}", cause.trim_end_matches('.')))
        .with_help("`jess render FILE -o picture.png` works without a display")
}
