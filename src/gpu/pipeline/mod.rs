//! Pipelines and their layouts, cached by what they contain so that a reload builds only those that changed.

// A browser compiles the WGSL as it is, so there most of this goes unused, and naga is left out of the player.
#[cfg_attr(target_family = "wasm", allow(dead_code, unused_imports))]
mod amend;
pub(super) mod few_materials;
mod groups;
mod layout;
mod nameless;
mod program;
mod state;
mod trusted;
mod variant;
mod vertex;

pub use amend::amended_for;
pub(crate) use amend::{LAVAPIPE_TURNS, REMEMBERED_STORES, WATCH_BINDING};
pub(crate) use groups::{BoundResource, Groups, numbered};
pub(crate) use program::{Pipeline, Program, ProgramCache};
pub(crate) use state::RasterKey;
pub(crate) use variant::{Coverage, Variant, is_mirrored};
pub(crate) use vertex::{AttributeSource, StreamKey, plain_name};
