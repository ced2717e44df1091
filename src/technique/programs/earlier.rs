//! What the last compilation lowered. An edit changes few passes, so a reload need not lower the others again.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::limits;
use crate::plan::{Threads, Work};
use crate::shader::Program;
use crate::technique::resolved::{Lowered, ResolvedPass, ResolvedResource, Slot};

/// All that a lowering depends on, besides the program.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Variant {
    Mesh { jitter: bool },
    Other { fold_workgroups: bool, threads_fit_stores: bool },
}

impl Variant {
    /// `jitter` is whether the technique has any. A pass with a camera of its own takes none.
    pub fn of(pass: &ResolvedPass, resources: &[ResolvedResource], jitter: bool) -> Self {
        match pass.work {
            Some(Work::Mesh(_)) => Self::Mesh { jitter: jitter && pass.camera.is_none() },
            _ => Self::Other {
                fold_workgroups: limits::may_overflow_x(pass),
                threads_fit_stores: threads_fit_stores(pass, resources),
            },
        }
    }
}

/// Whether a pass has one thread for each texel of every target that it stores to.
fn threads_fit_stores(pass: &ResolvedPass, resources: &[ResolvedResource]) -> bool {
    let Some(Work::Compute(Threads::Texels(over, mip))) = pass.work else { return false };
    let stored = pass.slots.iter().filter(|slot| slot.stores()).filter_map(Slot::location);
    let mut targets = stored.filter_map(|at| Some((resources[at.resource].target()?, at.part.mip.unwrap_or(0))));
    targets.all(|(target, its_mip)| (target.size, target.least_side(), its_mip) == (over.size, over.least_side(), mip))
}

/// Lowerings by the name of their pass. A name has several if the optimiser has changed the pass.
type Lowerings = HashMap<String, Vec<(Variant, Arc<Program>, Lowered)>>;

#[derive(Default)]
pub(crate) struct Earlier {
    /// Those of the last compilation that succeeded.
    last: Lowerings,
    /// Those of the one that is running.
    next: Mutex<Lowerings>,
}

impl Earlier {
    pub(super) fn find(&self, pass: &ResolvedPass, variant: Variant) -> Option<Lowered> {
        let mut namesakes = self.last.get(&pass.name)?.iter();
        let found = namesakes.find(|(known, program, _)| *known == variant && program.has_code_of(&pass.program));
        found.map(|(.., lowered)| lowered.clone())
    }

    pub(super) fn keep(&self, pass: &ResolvedPass, variant: Variant, lowered: &Lowered) {
        let mut next = self.next.lock().unwrap_or_else(PoisonError::into_inner);
        next.entry(pass.name.clone()).or_default().push((variant, pass.program.clone(), lowered.clone()));
    }

    /// Ends a compilation. One that has failed may have left passes out, so the one before it stays.
    pub(in crate::technique) fn end(&mut self, has_succeeded: bool) {
        let next = std::mem::take(&mut self.next).into_inner().unwrap_or_else(PoisonError::into_inner);
        if has_succeeded {
            self.last = next;
        }
    }
}
