//! The flags that say which frames a command with no window draws: their times, and their input.

use clap::Args;
use glam::Vec2;

use crate::host::{Frame, Input};
use crate::record::FRAME_RATES;
use crate::shader::Button;

const DEFAULT_FPS: f64 = 60.0;

#[derive(Args)]
#[command(next_help_heading = "Frames")]
pub struct FrameFlags {
    /// How many frames to draw; frame k is at TIME + k/FPS. Without it, render waits for a picture that converges
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub frames: Option<u32>,
    /// The time of the first frame
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = number, allow_hyphen_values = true)]
    time: f32,
    /// How many frames make a second [default: 60, or 50 for a GIF]
    #[arg(long, value_name = "N", value_parser = frame_rate)]
    pub fps: Option<f64>,
    /// Put the cursor here, in pixels from the top left; repeat it to move through each point in turn
    #[arg(long = "mouse", value_name = "X,Y", value_parser = position, allow_hyphen_values = true)]
    cursor_path: Vec<Vec2>,
    /// Hold a button or key from the first frame on, such as MouseLeft, W or Space
    #[arg(long = "press", value_name = "NAME", value_parser = button)]
    buttons: Vec<Button>,
}

impl FrameFlags {
    pub fn fps(&self) -> f64 {
        self.fps.unwrap_or(DEFAULT_FPS)
    }

    /// The frames to draw. There is one, unless `--frames` asks for more.
    pub fn frames(&self, size: [u32; 2]) -> impl ExactSizeIterator<Item = Frame<'static>> {
        (0..self.count()).map(move |index| self.frame(size, index))
    }

    pub fn frame(&self, size: [u32; 2], index: u32) -> Frame<'static> {
        Frame {
            time: (f64::from(self.time) + f64::from(index) / self.fps()) as f32,
            delta_time: self.fps().recip() as f32,
            mouse: self.cursor(index).into(),
            input: self.input(index),
            ..Frame::new(size)
        }
    }

    pub fn count(&self) -> u32 {
        self.frames.unwrap_or(1)
    }

    /// The cursor is at the path's first point in the first frame and at its last in the last. Each leg takes the
    /// same time.
    fn cursor(&self, index: u32) -> Vec2 {
        let Some(legs) = self.cursor_path.len().checked_sub(1) else { return Vec2::ZERO };
        let travelled = f64::from(index) * legs as f64 / f64::from((self.count() - 1).max(1));
        let [from, to] = [travelled.floor(), travelled.ceil()].map(|point| self.cursor_path[point as usize]);
        from + (to - from) * travelled.fract() as f32
    }

    fn input(&self, index: u32) -> Input {
        let mut input = Input::default();
        self.buttons.iter().for_each(|&button| input.press_at(button, self.cursor(0).into()));
        if index > 0 {
            input.next_frame();
            input.mouse_delta = (self.cursor(index) - self.cursor(index - 1)).into();
        }
        input
    }
}

fn number(text: &str) -> Result<f32, &'static str> {
    text.trim().parse().ok().filter(|number: &f32| number.is_finite()).ok_or("expected a number")
}

fn frame_rate(text: &str) -> Result<f64, String> {
    let (slowest, fastest) = FRAME_RATES.into_inner();
    let rate = text.parse().ok().filter(|rate| FRAME_RATES.contains(rate));
    rate.ok_or_else(|| format!("expected a number from {slowest} to {fastest}"))
}

fn position(text: &str) -> Result<Vec2, &'static str> {
    let position = text.split_once(',').and_then(|(x, y)| Some(Vec2::new(number(x).ok()?, number(y).ok()?)));
    position.ok_or("expected two numbers of pixels from the top left, such as 10,20")
}

fn button(name: &str) -> Result<Button, String> {
    name.parse::<Button>().map_err(|error| format!("{}\n\n{}", error.message, error.help.unwrap_or_default()))
}
