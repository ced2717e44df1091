//! Finishes each step's program for the memory that it ended up with, and lowers it.

mod interface;
mod limits;
mod measure;
mod mesh;

use std::sync::{Arc, Mutex};
use std::thread;

use super::frame::{Frame, Lowered, Memory, Slot, Source, Step, StepWork};
use crate::plan::Capabilities;
use crate::shader::wgsl::{self, WgslModule};
use crate::shader::{DeclarationKind, Program, Stage, ValidationError};
use crate::source::{Diagnostic, Diagnostics};

/// The fewest expressions that are worth starting a thread for.
const THREAD_SHARE: usize = 1024;

/// Finishes every step that has a program and is not finished yet. This is most of a reload's
/// compile time, and the steps do not depend on each other, so threads share them.
pub(super) fn finish_all(frame: &mut Frame, jitter: bool, capabilities: &Capabilities, errors: &mut Diagnostics) {
    let steps = frame.steps.iter_mut().filter(|step| step.lowered.is_none() && step.work != StepWork::Copy);
    let mut jobs: Vec<_> = steps.map(|step| (step, Vec::new())).collect();
    let shares = jobs.len().min(jobs.iter().map(|(step, _)| step.program.len()).sum::<usize>() / THREAD_SHARE);
    let threads = if shares > 1 { thread::available_parallelism().map_or(1, usize::from).min(shares) } else { 1 };

    let queue = Mutex::new(jobs.iter_mut());
    let next = || queue.lock().ok()?.next();
    let work = || {
        while let Some((step, faults)) = next() {
            *faults = finish(step, &frame.memories, jitter, capabilities).err().unwrap_or_default();
        }
    };
    thread::scope(|scope| {
        // A thread that cannot start leaves its share to the others.
        (1..threads).for_each(|_| drop(thread::Builder::new().spawn_scoped(scope, work)));
        work();
    });
    for (step, faults) in jobs {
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
    if program.has_stage(Stage::Vertex) {
        program.prune_varyings();
    }
    let options = wgsl::Options { objects };
    Ok(Arc::new(wgsl::lower_with(&program.validate().map_err(diagnostics)?, &options)))
}

fn diagnostics(errors: Vec<ValidationError>) -> Vec<Diagnostic> {
    errors.into_iter().map(Into::into).collect()
}
