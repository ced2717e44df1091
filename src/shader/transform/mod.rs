//! Rewrites that a technique applies to its programs.

mod code;
mod compute;
mod discard;
mod fuse;
mod locality;
mod outline;
mod splice;
mod stores;

pub(crate) use code::Emitter;
pub(crate) use compute::Raster;
pub(crate) use fuse::{Fuser, Joined};
pub(crate) use outline::{Fixed, Particulars, as_uniform};
