//! Tests of the backend.

pub mod device;

mod caching;
mod failures;
mod imports;
mod lasting;
mod passes;
mod pixels;
mod rig;
mod scenes;
mod semantics;
mod textures;
mod triangle;
