//! Tests of the backend.

pub mod device;
pub mod platforms;

mod batching;
mod caching;
mod drivers;
mod failures;
mod features;
mod imports;
mod lasting;
mod once;
mod passes;
mod pixels;
mod poses;
mod proofs;
mod rig;
mod scenes;
mod semantics;
mod sharing;
mod textures;
mod triangle;
