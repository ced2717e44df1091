//! Textures and buffers: making them, filling them, and reading them back.

pub(super) mod allocation;
pub(super) mod images;
pub(super) mod limits;
mod object;
mod pixels;
pub(super) mod readback;
#[cfg(feature = "viewer")]
pub(super) mod saved;
pub(super) mod stacks;
pub(super) mod transfer;

pub(crate) use object::{Bytes, Memory, MemoryRequest, Object, Target, texture_usages};
pub use pixels::Pixels;
