//! Checks what a pass says of the things that it draws: a mesh pass's objects, and a draw pass's indices.

use super::passes::Binder;
use crate::plan::MOST_INSTANCES;
use crate::render::BufferCount;
use crate::shader::Scalar;
use crate::source::Diagnostic;
use crate::technique::declare::{BufferSpec, Declared, Handle, PassSpec, PassWork};
use crate::technique::resolved::{Slot, SlotAccess};

/// The most instances with a buffer of visibility, since one thread goes through all the copies of an object.
const MOST_SIFTED_INSTANCES: u32 = 4096;

impl Binder<'_> {
    pub(super) fn check_objects(&self) -> Result<(), Diagnostic> {
        let PassSpec { work, model, filter, instances, visible, .. } = &self.pass.spec;
        if !matches!(work, PassWork::Mesh(_)) && (model.is_some() || !filter.is_empty() || instances.is_some()) {
            return Err(self.error("chooses objects, but only a mesh pass draws them"));
        }
        let (most, when) = match visible {
            Some(_) => (MOST_SIFTED_INSTANCES, " with a buffer of visibility"),
            None => (MOST_INSTANCES, ""),
        };
        match instances.filter(|&count| count > most) {
            Some(count) => Err(self.error(format!("has {count} instances, but the limit{when} is {most}"))),
            None => Ok(()),
        }
    }

    /// The slot of the buffer that numbers a draw pass's vertices.
    pub(super) fn indices(&self, buffer: Handle) -> Result<Slot, Diagnostic> {
        let vertices = match self.pass.spec.work {
            PassWork::Draw { vertices: PassWork::EVERY_INDEX, .. } | PassWork::DrawIndirect { .. } => 0,
            PassWork::Draw { vertices, .. } => u64::from(vertices),
            _ => return Err(self.error("has indices, but only a draw pass takes them")),
        };
        let resource = self.locations.technique.resource(buffer);
        let fault = match &resource.kind {
            Declared::Buffer(spec) => index_fault(spec, vertices),
            _ => Some("is not a buffer".to_owned()),
        };
        let Some(fault) = fault else {
            return Ok(Slot { source: self.locations.source(buffer)?, access: SlotAccess::Indices, origin: None });
        };
        let error = self.error(format!("takes its indices from {}, which {fault}", resource.label()));
        Err(error.with_related(resource.origin.clone(), "declared here"))
    }
}

fn index_fault(spec: &BufferSpec, vertices: u64) -> Option<String> {
    let (fields, description) = (spec.element.fields(), spec.description());
    let components: usize = fields.iter().map(|field| field.item_type().components() * field.offsets().len()).sum();
    let count = description.bytes([1, 1]) / 4;
    if fields.iter().any(|field| field.item_type().scalar() != Some(Scalar::UInt)) {
        Some("does not hold uints".to_owned())
    } else if description.stride as usize != 4 * components {
        Some("has gaps between its uints: give it the element shader.uint".to_owned())
    } else if matches!(spec.count, BufferCount::Fixed(_)) && count < vertices {
        Some(format!("has {count} of them for {vertices} vertices"))
    } else {
        None
    }
}
