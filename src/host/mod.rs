//! What the viewer, the commands and embedders share: loading, caching and reloading.
//!
//! A [`Recipe`] says what to load. A [`Loader`] turns it into a plan with no GPU, and a [`Host`]
//! draws that plan and swaps in another when a file is saved.

#[cfg(feature = "viewer")]
mod atomic;
mod builder;
mod built;
mod cache;
#[cfg(feature = "cli")]
mod capture;
mod describe;
mod frame;
mod images;
mod loaded;
mod loader;
#[cfg(feature = "cli")]
mod modules;
#[cfg(feature = "viewer")]
mod picture;
#[cfg(feature = "viewer")]
pub(crate) mod probe;
mod recipe;
mod report;
mod retarget;
mod running;
mod settings;
mod source;
mod stage;
mod watch;
mod worker;

#[cfg(feature = "viewer")]
pub(crate) use atomic::write_atomically;
#[cfg(feature = "cli")]
pub(crate) use built::encode_with_settings;
#[cfg(feature = "cli")]
pub(crate) use capture::{Contents, parse_capture};
pub use describe::describe;
pub use frame::Frame;
pub use loaded::Loaded;
pub use loader::{Counters, Loader};
#[cfg(feature = "cli")]
pub(crate) use modules::{all_modules, one_module, wgsl_text};
#[cfg(feature = "cli")]
pub(crate) use picture::picture_format;
#[cfg(feature = "viewer")]
pub(crate) use picture::save_picture;
pub use recipe::Recipe;
pub use report::Report;
#[cfg(feature = "cli")]
pub(crate) use report::diagnostic_json;
pub use running::{Host, Reload};
pub use source::Source;
pub use stage::Staging;

/// Runs the manual's samples as tests.
#[cfg(all(doctest, feature = "lua"))]
#[doc = include_str!("../../docs/embedding.md")]
struct Manual;
