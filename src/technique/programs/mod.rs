//! Finishes each pass's program for the memory that it ended up with, and lowers it.

mod earlier;
mod instances;
mod interface;
mod limits;
mod measure;
mod mesh;
mod share;
#[cfg(feature = "viewer")]
pub(super) mod trace;

use std::sync::{Arc, Mutex};
use std::thread;

pub(crate) use self::earlier::Earlier;
use self::earlier::Variant;
pub(super) use self::share::share;
use super::resolved::{Lowered, ResolvedPass, ResolvedResource, ResolvedTechnique, Slot, SlotSource};
use crate::plan::Capabilities;
use crate::shader::wgsl::WgslModule;
use crate::shader::{DeclarationKind, Program, Stage, ValidationError, wgsl};
use crate::source::{Diagnostic, Diagnostics};

/// The fewest expressions that are worth starting a thread for.
const THREAD_SHARE: usize = 1024;

/// Finishes every pass that has a program and is not finished yet. Lowering is most of the work, and the passes do not
/// depend on each other, so threads share those that `earlier` lacks.
pub(super) fn finish_all(
    resolved: &mut ResolvedTechnique,
    jitter: bool,
    capabilities: &Capabilities,
    earlier: &Earlier,
    errors: &mut Diagnostics,
) {
    let finisher = Finisher { resources: &resolved.resources, jitter, capabilities, earlier };
    let passes = resolved.passes.iter_mut().filter(|pass| pass.lowered.is_none() && !pass.is_copy());
    let mut jobs: Vec<_> = passes.map(|pass| (finisher.look_up(pass), pass)).collect();

    let left: Vec<_> = jobs.iter_mut().filter(|(result, pass)| result.is_ok() && pass.lowered.is_none()).collect();
    let shares = left.len().min(left.iter().map(|(_, pass)| pass.program.len()).sum::<usize>() / THREAD_SHARE);
    let threads = if shares > 1 { thread::available_parallelism().map_or(1, usize::from).min(shares) } else { 1 };
    let queue = Mutex::new(left.into_iter());
    let next = || queue.lock().ok()?.next();
    let work = || {
        while let Some((result, pass)) = next() {
            *result = finisher.lower(pass);
        }
    };
    thread::scope(|scope| {
        // A thread that cannot start leaves its share to the others.
        (1..threads).for_each(|_| drop(thread::Builder::new().spawn_scoped(scope, work)));
        work();
    });
    for (result, pass) in jobs {
        errors.extend(result.err().into_iter().flatten().map(|fault| fault.at(pass.origin.clone())));
    }
}

/// Sets `pass.lowered`, unless its program is wrong, or does not suit the pass or the device.
pub(super) fn finish(
    pass: &mut ResolvedPass,
    resources: &[ResolvedResource],
    jitter: bool,
    capabilities: &Capabilities,
    earlier: &Earlier,
) -> Result<(), Vec<Diagnostic>> {
    let finisher = Finisher { resources, jitter, capabilities, earlier };
    finisher.look_up(pass)?;
    if pass.lowered.is_some() { Ok(()) } else { finisher.lower(pass) }
}

struct Finisher<'a> {
    resources: &'a [ResolvedResource],
    jitter: bool,
    capabilities: &'a Capabilities,
    earlier: &'a Earlier,
}

impl Finisher<'_> {
    /// Fills in what a pass's program could not know, and sets `pass.lowered` if the last compilation had that program.
    fn look_up(&self, pass: &mut ResolvedPass) -> Result<(), Vec<Diagnostic>> {
        let resources = self.resources;
        describe_textures(Arc::make_mut(&mut pass.program), &pass.slots, resources);
        if let Some(measured) = measure::inline_sizes(&pass.program, &pass.slots, resources).map_err(diagnostics)? {
            pass.program = Arc::new(measured);
        }
        if std::mem::take(&mut pass.must_number_copies) {
            pass.program = Arc::new(instances::number_copies(&pass.program, pass.instances).map_err(diagnostics)?);
        }
        let variant = Variant::of(pass, resources, self.jitter);
        // A mesh pass has a second form, which may fit where the earlier one no longer does.
        pass.lowered = self.earlier.find(pass, variant).filter(|lowered| self.faults(pass, lowered).is_empty());
        if let Some(lowered) = &pass.lowered {
            self.earlier.keep(pass, variant, lowered);
        }
        Ok(())
    }

    fn lower(&self, pass: &mut ResolvedPass) -> Result<(), Vec<Diagnostic>> {
        let variant = Variant::of(pass, self.resources, self.jitter);
        let lowered = match variant {
            Variant::Mesh { jitter } => lower_mesh(pass, jitter, self.capabilities)?,
            Variant::Other { fold_workgroups, threads_fit_stores } => {
                let options = wgsl::Options { fold_workgroups, threads_fit_stores, ..Default::default() };
                let module = lower((*pass.program).clone(), options)?;
                Lowered { module, masked: None, frustum_cull: false }
            }
        };
        let faults = self.faults(pass, &lowered);
        self.earlier.keep(pass, variant, &lowered);
        pass.lowered = faults.is_empty().then_some(lowered);
        if faults.is_empty() { Ok(()) } else { Err(faults) }
    }

    fn faults(&self, pass: &ResolvedPass, lowered: &Lowered) -> Vec<Diagnostic> {
        let mut faults = interface::check(pass, &lowered.module, self.resources, self.capabilities);
        faults.extend(limits::check(pass, lowered.masked.as_ref().unwrap_or(&lowered.module), self.capabilities));
        faults
    }
}

/// A material table takes a buffer and a varying. A program that leaves no room for them has its material bound for
/// each draw instead.
fn lower_mesh(pass: &ResolvedPass, jitter: bool, capabilities: &Capabilities) -> Result<Lowered, Vec<Diagnostic>> {
    let lowered = mesh::lower(&pass.program, jitter, true)?;
    let fits = lowered.masked.iter().all(|masked| limits::check(pass, masked, capabilities).is_empty());
    if fits { Ok(lowered) } else { mesh::lower(&pass.program, jitter, false) }
}

/// Tells the program what it could not know of its textures when it was written.
fn describe_textures(program: &mut Program, slots: &[Slot], resources: &[ResolvedResource]) {
    let tagged: Vec<_> =
        program.declarations().filter_map(|(id, known)| Some((id, slots.get(known.tag?.slot()?)?))).collect();
    for (id, slot) in tagged {
        let DeclarationKind::Texture { storage_format, mipmapped, .. } = &mut program.declaration_mut(id).kind else {
            continue;
        };
        let target = slot.location().and_then(|at| Some((resources[at.resource].target()?, at.part)));
        *storage_format = target.and_then(|(target, _)| target.format.storage_name()).map(str::to_owned);
        *mipmapped = matches!(slot.source, SlotSource::Image(_) | SlotSource::Checker)
            || target.is_some_and(|(target, part)| target.mips > 1 && part.mip.is_none());
    }
}

fn lower(mut program: Program, options: wgsl::Options) -> Result<Arc<WgslModule>, Vec<Diagnostic>> {
    simplify(&mut program).map_err(diagnostics)?;
    Ok(Arc::new(wgsl::lower_with(&program.validate().map_err(diagnostics)?, &options)))
}

fn simplify(program: &mut Program) -> Result<(), Vec<ValidationError>> {
    program.fold_constants()?;
    if program.has_stage(Stage::Vertex) {
        program.prune_varyings();
    }
    Ok(())
}

fn diagnostics(errors: Vec<ValidationError>) -> Vec<Diagnostic> {
    errors.into_iter().map(Into::into).collect()
}
