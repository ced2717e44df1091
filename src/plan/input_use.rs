//! Which of the mouse's and the keyboard's inputs a plan reads.

use super::Plan;
use crate::shader::wgsl::BindingKind;
use crate::shader::{Button, ButtonSet, Formula, InputSemantic, Semantic};

/// What a plan reads of `@jess/input`, so that a program can keep the rest for itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct InputUse {
    /// Whether it reads `mouseDelta`.
    pub mouse_delta: bool,
    /// Whether it reads `clickPosition`.
    pub click_position: bool,
    /// Whether it reads `wheel`.
    pub wheel: bool,
    /// Whether it reads `shader.mouse`.
    pub mouse: bool,
    pub(crate) down: ButtonSet,
    pub(crate) pressed: ButtonSet,
}

impl InputUse {
    /// Whether it asks if a button is down, or was pressed.
    pub fn reads(&self, button: Button) -> bool {
        self.down.contains(button) || self.pressed.contains(button)
    }

    fn add(&mut self, semantic: Semantic) {
        match semantic {
            Semantic::Mouse => self.mouse = true,
            Semantic::Input(InputSemantic::MouseDelta) => self.mouse_delta = true,
            Semantic::Input(InputSemantic::ClickPosition) => self.click_position = true,
            Semantic::Input(InputSemantic::Wheel) => self.wheel = true,
            Semantic::Input(InputSemantic::Down(button)) => self.down.set(button, true),
            Semantic::Input(InputSemantic::Pressed(button)) => self.pressed.set(button, true),
            _ => {}
        }
    }
}

impl Plan {
    /// The inputs that its passes, their cameras and its jitter read. Culled passes and unused values do not count.
    pub fn input_use(&self) -> InputUse {
        let bindings = self.passes.iter().flat_map(|pass| pass.shaders()).flat_map(|shader| &shader.module.bindings);
        let members = bindings.flat_map(|binding| match &binding.kind {
            BindingKind::Uniforms(block) => &block.members[..],
            _ => &[],
        });
        let cameras = self.passes.iter().filter_map(|pass| pass.camera.as_ref());
        let formulas = cameras.flat_map(|camera| [&camera.view, &camera.projection]).chain(&self.jitter);

        let mut used = InputUse::default();
        for semantic in members.filter_map(|member| member.semantic).chain(formulas.flat_map(Formula::semantics)) {
            used.add(semantic);
        }
        used
    }
}
