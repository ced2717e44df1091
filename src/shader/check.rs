//! What tests and the probe watch in a program, and no frame pays for.
//!
//! A script's program holds no checks. It carries a twin for each kind of check that was written: the same program with
//! those checks and all that they read. `instrument/` makes a twin report them.

use std::sync::Arc;

use super::{Declaration, Program};

/// A statement that only a twin has. It lowers to nothing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Check {
    /// A Bool must hold (the Bool). It has the script's message, and the Bool's value.
    Assert(Option<Arc<str>>),
    /// The lines that have this number have run (perhaps a Bool, without which they have not).
    Reached(u32),
    /// A function that holds checks runs even if nothing reads its results (the `Call`).
    Call(Twin),
}

/// The checks that a twin has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Twin {
    /// The script's assertions.
    Asserting,
    /// The marks that coverage counts.
    Counting,
}

impl Check {
    /// The twin that has it.
    pub fn twin(&self) -> Twin {
        match *self {
            Self::Assert(_) => Twin::Asserting,
            Self::Reached(_) => Twin::Counting,
            Self::Call(twin) => twin,
        }
    }
}

impl Program {
    /// The program with its checks of one kind, if it was written with any.
    pub(crate) fn twin(&self, twin: Twin) -> Option<&Arc<Program>> {
        self.twins[twin as usize].as_ref()
    }

    /// The declarations that only its assertions read.
    pub(crate) fn asserted_declarations(&self) -> impl Iterator<Item = &Declaration> {
        let all = self.twin(Twin::Asserting).into_iter().flat_map(|twin| &twin.declarations);
        all.filter(|declaration| !self.declarations.contains(declaration))
    }

    #[cfg(feature = "lua")]
    pub(crate) fn set_twin(&mut self, twin: Twin, program: Option<Arc<Program>>) {
        self.twins[twin as usize] = program;
    }
}
