//! What every VM keeps while a script runs: call sites, limits, errors and the sandbox.

pub(super) mod budget;
pub(super) mod errors;
pub(super) mod sandbox;
pub(super) mod sites;
pub(super) mod undefined;
