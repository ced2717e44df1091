//! The web player: a [`Host`] that draws a built file on a browser's canvas.
//!
//! The page in `page/` owns the document, and calls the methods of [`Player`]. None of them waits for the GPU. A method
//! that fails throws the diagnostic's text.

mod canvas;
mod input;
mod settings;

use wasm_bindgen::prelude::*;
use web_time::Instant;
use wgpu::web_sys::HtmlCanvasElement;

use self::canvas::Canvas;
use crate::gpu::Input;
use crate::host::playback::{Clock, Controls, Pace};
use crate::host::{Frame, Host, Recipe, Source};
use crate::source::{Diagnostic, Diagnostics};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = reportError)]
    fn report_error(error: JsError);
}

/// A panic ends in a trap that says nothing, so its message is sent to the page first.
#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| report_error(JsError::new(&panic.to_string()))));
}

/// Errors on their way to the page.
pub struct Failure(Diagnostics);

impl<E: Into<Diagnostics>> From<E> for Failure {
    fn from(errors: E) -> Self {
        Self(errors.into())
    }
}

impl From<Failure> for JsValue {
    fn from(Failure(errors): Failure) -> Self {
        Vec::from_iter(errors.iter().map(text)).join("\n").into()
    }
}

/// A diagnostic without its place, since whoever sees the page does not have the script.
fn text(diagnostic: &Diagnostic) -> String {
    match &diagnostic.help {
        Some(help) => format!("{}\nhelp: {help}", diagnostic.message),
        None => diagnostic.message.clone(),
    }
}

/// One built file, running on a device of its own.
#[wasm_bindgen]
pub struct Player {
    host: Host,
    canvas: Canvas,
    clock: Clock,
    controls: Controls,
    /// The cursor and the input of the last frame.
    pointed: ([f32; 2], Input),
    /// The host's revision when the plan was last looked at.
    followed_revision: u64,
}

#[wasm_bindgen]
impl Player {
    /// Loads a built file for a picture of this size. The canvas is left alone until the first frame.
    pub async fn open(element: HtmlCanvasElement, file: Vec<u8>, width: u32, height: u32) -> Result<Self, Failure> {
        let canvas = Canvas::open(element).await?;
        let mut recipe = Recipe::new(Source::built(file));
        recipe.size = canvas.fit([width, height]);
        recipe.output = Some(canvas.format());
        // A built file's passes are fixed, and measuring the adapter would wait for it.
        recipe.compute = Some(false);
        let mut player = Self {
            host: Host::load(canvas.gpu(), recipe)?,
            canvas,
            clock: Clock::default(),
            controls: Controls::default(),
            pointed: Default::default(),
            followed_revision: 0,
        };
        player.follow_plan();
        Ok(player)
    }

    /// Draws a frame of this size, if one is due and the GPU is ready for it. It returns whether it drew.
    pub fn draw(&mut self, width: u32, height: u32) -> Result<bool, Failure> {
        self.canvas.gpu().check()?;
        let size = self.canvas.fit([width, height]);
        if self.canvas.size() != Some(size) {
            self.note_resize();
        }
        self.clock.animates = self.host.model().playing().is_some();
        self.controls.keep_up_with(&mut self.clock);
        if !self.clock.is_due() || self.canvas.is_behind() {
            return Ok(false);
        }
        let tick = self.clock.tick(Instant::now());
        if tick.advances {
            self.pointed = self.controls.next_frame();
        }
        let (mouse, input) = self.pointed;
        let frame = Frame { delta_time: tick.delta_time, mouse, input, ..Frame::new(size) };
        let frame = frame.at(self.clock.seconds() as f32);
        tick.ready(self.host.renderer_mut(), size)?;
        self.canvas.draw(size, |output| self.host.render(&Frame { output: Some(output), ..frame }))?;
        self.follow_plan();
        Ok(true)
    }

    /// Whether the GPU has yet to finish a frame.
    #[wasm_bindgen(getter, js_name = isBusy)]
    pub fn is_busy(&self) -> bool {
        self.canvas.is_busy()
    }

    /// Whether it has more frames to draw, even if nothing changes.
    #[wasm_bindgen(getter, js_name = isDue)]
    pub fn is_due(&self) -> bool {
        self.clock.is_due()
    }

    /// Whether the picture goes on changing for as long as it is not paused.
    #[wasm_bindgen(getter)]
    pub fn runs(&self) -> bool {
        self.clock.runs()
    }

    /// Stops or starts the time.
    pub fn pause(&mut self, is_paused: bool) {
        self.clock.is_paused = is_paused;
        self.clock.interrupt();
    }

    /// Pauses, and makes the next frame a step of a sixtieth of a second that ends at this time.
    #[wasm_bindgen(js_name = stepTo)]
    pub fn step_to(&mut self, seconds: f64) {
        self.clock.step_to(seconds);
    }

    /// Makes the time since the last frame not count, as when the page was hidden.
    pub fn interrupt(&mut self) {
        self.clock.interrupt();
    }

    /// Goes back to time 0, with no history.
    pub fn restart(&mut self) {
        self.clock.seek(0.0);
        self.forget_history();
    }
}

impl Player {
    fn forget_history(&mut self) {
        self.host.reset_history();
        self.clock.restart();
    }

    /// A new size empties the targets that follow it. A simulation then has to begin again, or it would go unseeded.
    fn note_resize(&mut self) {
        if self.clock.pace.has_sized_state {
            self.forget_history();
        }
        self.clock.invalidate();
    }

    /// Takes account of what the plan reads, if a new size or variant has brought another plan.
    fn follow_plan(&mut self) {
        if std::mem::replace(&mut self.followed_revision, self.host.revision()) != self.host.revision() {
            self.controls.uses = vec![self.host.input_use()];
            self.clock.pace = Pace::of(self.host.loaded().into_iter().map(|loaded| &**loaded.plan()));
            self.clock.animates = self.host.model().playing().is_some();
        }
    }
}
