//! Finds, reads and runs modules.

pub(super) mod files;
pub(super) mod modules;
pub(super) mod resolve;
