//! Runs a [`Plan`](crate::plan::Plan) over a [`Scene`](crate::scene::Scene).
//!
//! Work is split by how often it has to be done:
//!
//! | When | What | Where |
//! | --- | --- | --- |
//! | Once | The device, and caches keyed by content | [`Gpu`] |
//! | For each plan, on any thread | Pipelines and images | [`Gpu::prepare`] |
//! | For each plan and size | Memory and bind groups | [`Renderer::install`] |
//! | For each frame | Changed uniforms and objects, and commands | [`Renderer::record`] |
//!
//! The plan has made every decision, so nothing here knows of history, versions or captures.

mod adapter;
mod allocation;
mod bind;
mod capabilities;
mod command;
mod convert;
mod device;
mod encode;
mod failure;
mod frame;
mod images;
mod imports;
mod layout;
mod limits;
mod measure;
mod memory;
mod once;
mod pipelines;
mod pixels;
mod prepare;
mod readback;
mod renderer;
mod running;
mod scene;
mod semantics;
mod timing;
mod transfer;
mod uniforms;
mod utility;

pub use allocation::MemoryUse;
pub use convert::{target_format, texture_format};
pub use device::{Counters, Gpu};
pub use frame::Frame;
pub use pixels::Pixels;
pub use prepare::Prepared;
pub use renderer::Renderer;
pub use scene::Drawn;
#[cfg(feature = "viewer")]
pub(crate) use timing::median;
pub use timing::{PassTiming, Timings};
pub use wgpu;
