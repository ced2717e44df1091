//! Finds, reads and runs modules.

mod files;
mod modules;
mod paths;
mod resolve;
mod scripts;

#[cfg(feature = "cli")]
pub(crate) use files::builtin_modules;
pub(super) use modules::Modules;
pub(super) use paths::{builtin_name, normalize, stem};
pub use scripts::Scripts;
