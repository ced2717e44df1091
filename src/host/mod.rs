//! What the viewer, the commands and embedders share: drawing a technique, and reloading it.
//!
//! A [`Recipe`] says what to load. A [`Loader`] turns it into a plan with no GPU, and a [`Host`]
//! draws that plan and swaps in another when a file is saved.
//!
//! `running` is the side of the thread that draws, and `reload` is the side of the thread that builds.
//! The first imports the second, and never the other way round.

// Some of the crate's own methods here serve only the viewer or the commands.
#![cfg_attr(not(feature = "cli"), allow(dead_code))]

#[cfg(any(feature = "viewer", all(feature = "player", target_family = "wasm")))]
pub(crate) mod playback;
mod reload;
mod running;
mod scene_view;

#[cfg(feature = "cli")]
pub(crate) use reload::{HeadStart, Watcher};
pub use running::{Host, Reload};
#[cfg(feature = "viewer")]
pub(crate) use running::{Moment, Pinned, Tuning};
#[cfg(feature = "viewer")]
pub(crate) use scene_view::Inherits;
pub use scene_view::Staging;

pub use crate::gpu::{Frame, Input};
pub use crate::load::{Counters, Loaded, Loader, Recipe, Source};
pub use crate::source::Report;

/// Runs the manual's samples as tests.
#[cfg(all(doctest, feature = "lua"))]
#[doc = include_str!("../../docs/embedding.md")]
struct Manual;
