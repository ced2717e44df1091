//! The form of a plan in a built file.
//!
//! The quoted names in this folder are the file format, and users have files that hold them. Never change or drop
//! one. The Rust names beside them are free to change, and where a type changes shape, its `Stored` impl goes on
//! reading and writing the old form. A new field needs a default, which is what older files mean.

mod formula;
mod module;
mod pass;
mod plan;
mod resource;
mod value;
