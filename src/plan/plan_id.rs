//! A plan's id: a hash of what it runs, leaving out origins and the folders that files lie in.

use std::fmt::{self, Debug, Write};

use super::{Geometry, Plan, Raster, ResourceKind, Shader, Work};
use crate::shader::{Formula, Program};

struct Fingerprint(u64);

impl Write for Fingerprint {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.bytes(text.as_bytes());
        Ok(())
    }
}

impl Fingerprint {
    fn bytes(&mut self, bytes: &[u8]) {
        let (words, rest) = bytes.as_chunks();
        let words = words.iter().map(|&word| u64::from_le_bytes(word)).chain(rest.iter().map(|&byte| byte.into()));
        self.0 = words.fold(self.0, |hash, word| (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29));
    }

    /// Derived `Debug` text is the same on every machine, which `Hash` is not.
    fn add(&mut self, value: impl Debug) {
        let _ = write!(self, "{value:?};");
    }

    fn shader(&mut self, shader: &Shader) {
        self.bytes(shader.module.source.as_bytes());
        self.add(&shader.inputs);
    }

    fn formula(&mut self, formula: &Formula) {
        let mut program = Program::new();
        let value = formula.push_onto(&mut program, None);
        for id in program.reach([value], true) {
            match program.declared(id) {
                Some(declaration) => self.add(&declaration.name),
                None => self.add(&program[id].kind),
            }
            program[id].operands.iter().for_each(|operand| self.add(operand.index()));
        }
    }

    fn raster(&mut self, Raster { geometry, camera, colors, depth, state }: &Raster) {
        match geometry {
            Geometry::Mesh { draw, masked: _, frustum_cull } => self.add((draw, frustum_cull)),
            geometry => self.add(geometry),
        }
        camera.iter().flat_map(|camera| [&camera.view, &camera.projection]).for_each(|matrix| self.formula(matrix));
        self.add((colors, depth, state));
    }
}

impl Plan {
    /// What [`Plan::id`] should be.
    pub(crate) fn compute_id(&self) -> u64 {
        of(self)
    }
}

fn of(plan: &Plan) -> u64 {
    let mut id = Fingerprint(0xcbf2_9ce4_8422_2325);
    id.add((&plan.name, &plan.start, &plan.finish, &plan.captures));
    for resource in &plan.resources {
        id.add((&resource.name, resource.residency, resource.allocation, resource.usages));
        match &resource.kind {
            ResourceKind::Buffer { description, element, data } => {
                id.add((description, element, data.len()));
                id.bytes(data);
            }
            target => id.add(target),
        }
    }
    plan.images.iter().for_each(|image| id.add((&image.name, image.path.file_name(), image.srgb)));
    plan.parameters.iter().for_each(|parameter| id.add((&parameter.name, parameter.default)));
    plan.jitter.iter().for_each(|jitter| id.formula(jitter));
    for pass in &plan.passes {
        id.add((&pass.name, &pass.fused, pass.once, &pass.before, &pass.after));
        id.shader(&pass.shader);
        match &pass.work {
            Work::Raster(raster) => id.raster(raster),
            Work::Compute(threads) => id.add(threads),
        }
    }
    id.0
}
