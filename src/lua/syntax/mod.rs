//! Turns a module's text into bytecode with markers. Nothing here needs a VM.

pub(super) mod check;
pub(super) mod chunk;
pub(super) mod position;
pub(super) mod rewrite;
