//! Finds, reads and runs modules.
//!
//! A script reads only within its scope: the projects of the entry file and its extensions, the folders of their
//! aliases, and those that the user allows. What a script is told never depends on whether a file outside the scope
//! exists. The one exception is Luau's search for an alias, which reads the configuration files above a module.

mod aliases;
mod configuration;
mod data;
mod files;
mod modules;
mod paths;
mod resolve;
mod scripts;

#[cfg(feature = "cli")]
pub(crate) use files::builtin_modules;
pub(super) use modules::Modules;
#[cfg(feature = "cli")]
pub(crate) use modules::read_scope;
pub(super) use paths::stem;
pub use scripts::Scripts;
