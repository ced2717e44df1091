//! From a recipe to a plan with its images, with no device and no threads of its own.
//!
//! A [`Recipe`] says what to load, and a [`Loader`] does only the steps that its caches cannot answer.

#[cfg(feature = "cli")]
pub(crate) mod build;
pub(crate) mod built;
mod cache;
pub(crate) mod carried;
mod images;
mod lights;
mod loaded;
mod loader;
mod models;
mod names;
pub(crate) mod note;
mod recipe;
pub(crate) mod settings;
mod source;

pub use loaded::Loaded;
pub use loader::{Counters, Loader};
pub use recipe::Recipe;
pub use source::Source;
