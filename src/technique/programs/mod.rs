//! Finishes each step's program for the memory that it ended up with, and lowers it.

mod interface;
mod limits;
mod measure;
mod mesh;

use std::sync::Arc;

use super::Capabilities;
use super::frame::{Frame, Lowered, Memory, Slot, Source, Step, StepWork};
use crate::shader::wgsl::{self, WgslModule};
use crate::shader::{DeclarationKind, Program, ValidationError};
use crate::source::{Diagnostic, Diagnostics};

/// Finishes every step that has a program and is not finished yet.
pub(super) fn finish_all(frame: &mut Frame, jitter: bool, capabilities: &Capabilities, errors: &mut Diagnostics) {
    for step in frame.steps.iter_mut().filter(|step| step.lowered.is_none() && step.work != StepWork::Copy) {
        let faults = finish(step, &frame.memories, jitter, capabilities).err().unwrap_or_default();
        errors.extend(faults.into_iter().map(|fault| fault.at(step.origin.clone())));
    }
}

/// Sets `step.lowered`, unless its program is wrong, or does not suit the step or the device.
pub(super) fn finish(
    step: &mut Step,
    memories: &[Memory],
    jitter: bool,
    capabilities: &Capabilities,
) -> Result<(), Vec<Diagnostic>> {
    describe_textures(Arc::make_mut(&mut step.program), &step.slots, memories);
    if let Some(measured) = measure::inline_sizes(&step.program, &step.slots, memories).map_err(diagnostics)? {
        step.program = Arc::new(measured);
    }
    let lowered = match step.work {
        StepWork::Mesh(_) => mesh::lower(step, jitter)?,
        _ => Lowered { module: lower((*step.program).clone(), false)?, masked: None, frustum_cull: false },
    };
    let mut faults = interface::check(step, &lowered.module, memories, capabilities);
    faults.extend(limits::check(step, lowered.masked.as_ref().unwrap_or(&lowered.module), capabilities));
    step.lowered = faults.is_empty().then_some(lowered);
    if faults.is_empty() { Ok(()) } else { Err(faults) }
}

/// Tells the program what it could not know of its textures when it was written.
fn describe_textures(program: &mut Program, slots: &[Slot], memories: &[Memory]) {
    let tagged: Vec<_> =
        program.declarations().filter_map(|(id, known)| Some((id, slots.get(known.tag? as usize)?))).collect();
    for (id, slot) in tagged {
        let DeclarationKind::Texture { storage_format, mipmapped, .. } = &mut program.declaration_mut(id).kind else {
            continue;
        };
        let target = slot.location().and_then(|at| Some((memories[at.memory].target()?, at.part)));
        *storage_format = target.and_then(|(target, _)| target.format.storage_name()).map(str::to_owned);
        *mipmapped = matches!(slot.source, Source::Image(_) | Source::Checker)
            || target.is_some_and(|(target, part)| target.mips > 1 && part.mip.is_none());
    }
}

fn lower(mut program: Program, objects: bool) -> Result<Arc<WgslModule>, Vec<Diagnostic>> {
    program.fold_constants().map_err(diagnostics)?;
    program.prune_varyings();
    let mut options = wgsl::Options::default();
    options.objects = objects;
    Ok(Arc::new(wgsl::lower_with(&program.validate().map_err(diagnostics)?, &options)))
}

fn diagnostics(errors: Vec<ValidationError>) -> Vec<Diagnostic> {
    errors.into_iter().map(Into::into).collect()
}
