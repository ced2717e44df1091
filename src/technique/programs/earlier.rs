//! What the last compilation lowered. An edit changes few passes, so a reload need not lower the others again.

use std::collections::HashMap;
use std::sync::Arc;

use super::limits;
use crate::plan::Work;
use crate::shader::Program;
use crate::technique::resolved::{Lowered, ResolvedPass};

/// All that a lowering depends on, besides the program.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Variant {
    Mesh { jitter: bool },
    Other { fold_workgroups: bool },
}

impl Variant {
    /// `jitter` is whether the technique has any. A pass with a camera of its own takes none.
    pub fn of(pass: &ResolvedPass, jitter: bool) -> Self {
        match pass.work {
            Some(Work::Mesh(_)) => Self::Mesh { jitter: jitter && pass.camera.is_none() },
            _ => Self::Other { fold_workgroups: limits::may_overflow_x(pass) },
        }
    }
}

/// The passes of the last compilation that passed its checks, by name.
#[derive(Default)]
pub(crate) struct Earlier(HashMap<String, (Variant, Arc<Program>, Lowered)>);

impl Earlier {
    pub(in crate::technique) fn of(passes: &[ResolvedPass], jitter: bool) -> Self {
        let entry = |pass: &ResolvedPass| {
            Some((pass.name.clone(), (Variant::of(pass, jitter), pass.program.clone(), pass.lowered.clone()?)))
        };
        Self(passes.iter().filter_map(entry).collect())
    }

    pub(super) fn find(&self, pass: &ResolvedPass, variant: Variant) -> Option<Lowered> {
        let (known, program, lowered) = self.0.get(&pass.name)?;
        (*known == variant && program.has_code_of(&pass.program)).then(|| lowered.clone())
    }
}
