//! A render technique host: shaders and render graphs written in Luau, run through wgpu.
//!
//! ```text
//! .jsl --lua--> Technique --compile--> Plan --gpu--> pixels
//! ```
//!
//! [`source`], [`render`], [`shader`] and [`technique`] need only `std`. The features `lua`, `gpu`,
//! `viewer` and `cli` add the other layers.
//!
//! What these pages show keeps working in later releases. Items that they hide serve the tests and the binary, and
//! may change in any release.

#![warn(missing_docs)]

#[doc(hidden)]
pub mod plan;
pub mod render;
pub mod shader;
pub mod source;
pub mod technique;

#[cfg(feature = "lua")]
pub mod lua;

#[cfg(feature = "gpu")]
pub mod gpu;
#[cfg(feature = "gpu")]
pub mod host;
#[cfg(feature = "gpu")]
mod load;
#[cfg(feature = "gpu")]
pub mod scene;

#[cfg(all(feature = "player", target_family = "wasm"))]
mod player;

#[cfg(feature = "viewer")]
#[doc(hidden)]
pub mod inspect;
#[cfg(feature = "viewer")]
#[doc(hidden)]
pub mod preset;
#[cfg(feature = "viewer")]
#[doc(hidden)]
pub mod record;
#[cfg(feature = "viewer")]
pub mod viewer;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "cli")]
mod corpus;
#[cfg(feature = "cli")]
mod lsp;
