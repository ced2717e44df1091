//! The render graph IR: passes say what they read and write, and the graph works out the rest.
//!
//! A [`RenderGraph`] is declared, and compiles to a [`CompiledGraph`]: an order, the passes that
//! were culled, each resource's lifetime, and the resources that share memory.
//!
//! Every write makes a new version of the mips and layers that it touches. These rules hold for
//! each mip and layer on its own:
//!
//! - Writers run in registration order. One that loads continues the version before it, and any
//!   other replaces it.
//! - A plain read sees the last version, so it follows every writer.
//! - A read [`after`](Read::after) a pass sees what that pass left, so it also precedes the next
//!   writer. No other read is ever ordered before a write.
//! - Where that leaves a choice, the earliest-registered ready pass goes first.
//!
//! ```
//! use jess::render::*;
//!
//! let description = |format| TargetDescription::new(format, TargetSize::Viewport(1.0));
//! let mut graph = RenderGraph::new("glow");
//! let scene = graph.add_resource(Resource::render_target("scene", description(TargetFormat::Rgba16Float)))?;
//! let output = Resource::render_target("output", description(TargetFormat::Bgra8UnormSrgb));
//! let output = graph.add_resource(output.with_residency(Residency::Imported))?;
//!
//! let fullscreen = |name| Pass::new(name, "demo", PassKind::Fullscreen);
//! let replace = |target| Write::new(target, WriteKind::Color, LoadOp::DontCare);
//! graph.add_pass(fullscreen("tonemap").read(Read::new(scene, ReadKind::Texture)).write(replace(output)))?;
//! let sky = graph.add_pass(fullscreen("sky").write(replace(scene)))?;
//!
//! assert_eq!(graph.compile().unwrap().order()[0], sky);
//! # Ok::<(), GraphError>(())
//! ```

mod alias;
mod attachment;
mod cells;
mod check;
mod compiled;
mod cull;
mod description;
mod dot;
mod dump;
mod error;
mod format;
mod graph;
mod order;
mod pass;
mod resource;
#[cfg(any(feature = "gpu", feature = "lua"))]
pub(crate) mod srgb;
mod transitions;
mod versions;

pub use alias::{AliasGroup, Lifetime};
pub use attachment::{ClearValue, LoadOp, StoreOp};
pub use compiled::CompiledGraph;
pub use description::{
    BufferCount, BufferDescription, Part, Residency, SceneRows, TargetDescription, TargetShape, TargetSize, Usages,
};
pub use error::{GraphError, GraphErrorKind};
pub use format::TargetFormat;
pub use graph::{PassId, RenderGraph, ResourceId};
pub use pass::{Pass, PassKind, Queue, Read, ReadKind, Write, WriteKind};
pub use resource::{Resource, Storage};
pub use transitions::{Transition, Transitions, Usage};
pub use versions::{Dependency, DependencyKind};
