//! Rewrites that a technique applies to its programs.

mod code;
mod compute;
mod discard;
mod fuse;
mod locality;
mod splice;

pub(crate) use code::Emitter;
pub(crate) use compute::Texel;
pub(crate) use fuse::{Fuser, Joined};
