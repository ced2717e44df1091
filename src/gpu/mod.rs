//! Runs a [`Plan`](crate::technique::Plan) over a [`Scene`](crate::scene::Scene).
//!
//! Work is split by how often it has to be done:
//!
//! | When | What | Where |
//! | --- | --- | --- |
//! | Once | The device, and caches keyed by content | [`Gpu`] |
//! | For each plan, on any thread | Pipelines and images | `Gpu::prepare` |
//! | For each plan and size | Memory and bind groups | `Renderer::install` |
//! | For each frame | Changed uniforms and objects, and commands | `Renderer::record` |
//!
//! The plan has made every decision, so nothing here knows of history, versions or captures.

mod device;
mod handle;
mod memory;
mod pipeline;
mod run;
mod scene;

pub use device::Counters;
#[doc(hidden)]
pub use device::Platform;
#[doc(hidden)]
pub use device::convert::{target_format, texture_format};
pub use handle::Gpu;
pub use memory::Pixels;
#[doc(hidden)]
pub use memory::allocation::MemoryUse;
#[doc(hidden)]
pub use pipeline::amended_for;
pub use run::frame::Frame;
pub use run::input::Input;
#[doc(hidden)]
pub use run::prepare::Prepared;
pub use run::renderer::Renderer;
#[cfg(feature = "viewer")]
pub(crate) use run::renderer::{snapshot::Snapshot, thumbnails::Thumbnail};
#[cfg(feature = "viewer")]
pub(crate) use run::timing::median;
#[doc(hidden)]
pub use run::timing::{PassTiming, Timings};
#[doc(hidden)]
pub use scene::Drawn;
pub use wgpu;
