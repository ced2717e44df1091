//! Looks into a loaded or running technique: the probe, graph JSON, WGSL text, captures and pictures.

mod atomic;
#[cfg(feature = "cli")]
mod capture;
mod describe;
#[cfg(feature = "cli")]
mod modules;
mod picture;
pub(crate) mod probe;

pub(crate) use atomic::write_atomically;
#[cfg(feature = "cli")]
pub(crate) use capture::{Contents, parse_capture};
pub use describe::describe;
#[cfg(feature = "cli")]
pub(crate) use modules::{all_modules, one_module, wgsl_text};
#[cfg(feature = "cli")]
pub(crate) use picture::picture_format;
pub(crate) use picture::save_picture;
