//! The one integration binary. Each module tests the layer it is named after.

mod render;
mod shader;
mod source;
mod support;
mod technique;

#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod corpus;
#[cfg(feature = "cli")]
mod gpu;
#[cfg(feature = "cli")]
mod host;
#[cfg(feature = "cli")]
mod layers;
#[cfg(feature = "cli")]
mod load;
#[cfg(feature = "cli")]
mod lsp;
#[cfg(feature = "cli")]
#[path = "script/mod.rs"]
mod lua;
// Its samples are for a Unix shell.
#[cfg(all(feature = "cli", unix))]
mod manual;
#[cfg(feature = "cli")]
mod rays;
#[cfg(feature = "cli")]
mod scene;
#[cfg(feature = "cli")]
mod stored;
// It drives the window through X11, and reads `/proc`.
#[cfg(all(feature = "cli", target_os = "linux"))]
mod viewer;
