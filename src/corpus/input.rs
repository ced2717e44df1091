//! The mouse and keyboard as a test scripts them.

use crate::gpu::Input;
use crate::shader::Button;

/// What happens just before one frame, in the order of the fields.
#[derive(Default)]
pub(super) struct InputStep {
    pub mouse: Option<[f32; 2]>,
    pub press: Vec<Button>,
    pub release: Vec<Button>,
    pub wheel: f32,
}

/// The cursor and the input of each frame that has a step.
#[derive(Default)]
pub(super) struct ScriptedInput(Vec<([f32; 2], Input)>);

impl ScriptedInput {
    /// Adds a frame. The cursor has not moved in the first, wherever it is.
    pub fn push(&mut self, step: &InputStep) {
        let (before, mut input) = self.at(self.frames());
        let mouse = step.mouse.unwrap_or(before);
        if !self.0.is_empty() {
            input.mouse_delta = [mouse[0] - before[0], mouse[1] - before[1]];
        }
        step.press.iter().for_each(|&button| input.press_at(button, mouse));
        step.release.iter().for_each(|&button| input.release(button));
        input.wheel = step.wheel;
        self.0.push((mouse, input));
    }

    /// How many frames have a step.
    pub fn frames(&self) -> u32 {
        self.0.len() as u32
    }

    /// The cursor and the input of a frame. After the last step, everything stays where that left it.
    pub fn at(&self, frame: u32) -> ([f32; 2], Input) {
        self.0.get(frame as usize).copied().unwrap_or_else(|| {
            let (mouse, mut input) = self.0.last().copied().unwrap_or_default();
            input.next_frame();
            (mouse, input)
        })
    }
}
