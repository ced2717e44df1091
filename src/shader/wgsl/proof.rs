//! What a lowering knows of the text that it has written, so that a backend need not check it as it runs.
//!
//! Only a lowering can make a proof. No built file stores one, and one stops holding once its module's text is changed.

use std::fmt;
use std::sync::Arc;

use super::bindings::Bindings;
use super::{Stages, WgslModule};
use crate::shader::ValidProgram;

/// What is known to hold whenever a module runs. By default nothing is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[doc(hidden)]
pub struct Proven {
    /// Every loop ends.
    pub loops_end: bool,
    /// Every index and texel that is accessed is in range.
    pub stays_in_range: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Proof {
    /// The text that it is about.
    source: Arc<str>,
    proven: Proven,
}

impl Proof {
    pub(super) fn new(valid: &ValidProgram, bindings: &Bindings, source: &str) -> Self {
        // The renderer gives the indices into the objects and the materials, and no test guards them.
        let reads_objects = bindings.object_stages != Stages::default();
        // The lowering writes every loop with `text::counted_loop`, which ends whatever its body does.
        let proven = Proven { loops_end: true, stays_in_range: !reads_objects && valid.program.stays_in_range() };
        Self { source: source.into(), proven }
    }
}

impl fmt::Debug for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.proven.fmt(f)
    }
}

impl WgslModule {
    /// What is known of its text as that is now.
    #[doc(hidden)]
    pub fn proven(&self) -> Proven {
        let proof = self.proof.as_ref().filter(|proof| *proof.source == self.source);
        proof.map_or_else(Proven::default, |proof| proof.proven)
    }

    /// Replaces the text by one that adds no loop and no access to it, so that what was proven still holds.
    #[cfg(feature = "gpu")]
    pub(crate) fn simplify_source(&mut self, source: String) {
        self.proof = Some(Proof { source: source.as_str().into(), proven: self.proven() });
        self.source = source;
    }
}
