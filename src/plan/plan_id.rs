//! A plan's id: a hash of what it runs, leaving out origins and the folders that files lie in.

use std::hash::{Hash, Hasher};

use super::{Plan, PlanPass, ResourceKind};
use crate::shader::wgsl::BindingKind;
use crate::shader::{Formula, Program};

/// A hasher that gives the same on every machine: it has no random key, and widens every integer to 64 bits.
struct Fingerprint(u64);

impl Hasher for Fingerprint {
    fn write(&mut self, bytes: &[u8]) {
        let (words, rest) = bytes.as_chunks();
        words.iter().for_each(|&word| self.write_u64(u64::from_le_bytes(word)));
        rest.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn write_u16(&mut self, number: u16) {
        self.write_u64(number.into());
    }

    fn write_u32(&mut self, number: u32) {
        self.write_u64(number.into());
    }

    fn write_usize(&mut self, number: usize) {
        self.write_u64(number as u64);
    }

    fn write_u64(&mut self, number: u64) {
        self.0 = (!self.0 ^ number).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

impl Fingerprint {
    fn add(&mut self, value: impl Hash) {
        value.hash(self);
    }

    fn add_formula(&mut self, formula: &Formula) {
        let mut program = Program::new();
        let value = formula.push_onto(&mut program, None);
        for id in program.reach([value], true) {
            match program.declared(id) {
                Some(declaration) => self.add(&declaration.name),
                None => self.add(&program[id]),
            }
        }
    }

    fn add_pass(&mut self, pass: &PlanPass) {
        self.add((&pass.name, &pass.fused, pass.once, &pass.before, &pass.after));
        self.add((&pass.shader.module.source, &pass.shader.inputs));
        for binding in &pass.shader.module.bindings {
            // Passes that share their WGSL differ in the parameters and constants that fill it.
            if let BindingKind::Uniforms(block) = &binding.kind {
                block.members.iter().for_each(|member| self.add((&member.name, member.constant)));
            }
        }
        self.add((pass.work, pass.counts, pass.frustum_cull, &pass.colors, pass.depth, pass.state));
        self.add((pass.indices, pass.model, &pass.filter, pass.instances));
        if let Some(camera) = &pass.camera {
            self.add_formula(&camera.view);
            self.add_formula(&camera.projection);
        }
    }
}

impl Plan {
    /// What [`Plan::id`] should be.
    pub(crate) fn compute_id(&self) -> u64 {
        let mut id = Fingerprint(0xcbf2_9ce4_8422_2325);
        id.add((&self.name, &self.start, &self.finish, &self.captures));
        for resource in &self.resources {
            id.add((&resource.name, resource.residency, resource.allocation, resource.usages));
            match &resource.kind {
                ResourceKind::Buffer { description, element, data } => id.add((description, element, data)),
                ResourceKind::Target { description, clear, data } => id.add((description, clear, data)),
            }
        }
        for image in &self.images {
            id.add((&image.name, image.path.file_name().map(|name| name.to_string_lossy()), image.srgb));
        }
        for model in &self.models {
            id.add((&model.name, model.path.file_name().map(|name| name.to_string_lossy())));
        }
        self.parameters.iter().for_each(|parameter| id.add((&parameter.name, parameter.default)));
        self.jitter.iter().for_each(|jitter| id.add_formula(jitter));
        self.passes.iter().for_each(|pass| id.add_pass(pass));
        id.finish()
    }
}
