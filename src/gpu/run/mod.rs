//! Prepares a plan, and draws frames of it.

mod bind;
mod clock;
mod command;
mod encode;
pub(super) mod frame;
mod imports;
pub(super) mod input;
mod length;
mod loop_watch;
mod models;
mod once;
#[cfg(feature = "viewer")]
mod original;
pub(super) mod prepare;
pub(super) mod renderer;
mod running;
mod semantics;
mod spans;
mod tables;
pub(super) mod timing;
mod transfers;
mod uniforms;
