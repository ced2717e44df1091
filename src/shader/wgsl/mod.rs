//! Lowers a validated program to WGSL.

mod module;

pub use module::*;
