//! What a backend runs: plain data, with every decision made but the viewport's size.
//!
//! History, captures, resolves and the copies that versions need are all ordinary resources,
//! transfers and passes here, so a backend knows nothing of them.

#[cfg(feature = "gpu")]
mod answer;
mod capabilities;
mod extensions;
#[cfg(any(feature = "lua", feature = "gpu"))]
mod features;
#[cfg(feature = "gpu")]
pub(crate) mod file;
#[cfg(feature = "gpu")]
pub(crate) mod filtering;
mod input_use;
mod material;
mod objects;
mod pass;
mod plan_id;
#[cfg(feature = "gpu")]
pub(crate) mod retarget;
pub(crate) mod scene;
mod state;
pub(crate) mod target_data;

use std::path::PathBuf;
use std::sync::Arc;

#[cfg(feature = "gpu")]
pub(crate) use answer::{Answer, Circumstances};
pub use capabilities::{Capabilities, FormatSupport};
#[cfg(feature = "gpu")]
pub(crate) use extensions::LARGEST_FACTOR;
pub use extensions::{MaterialExtension, MaterialFactor, MaterialMap};
#[cfg(feature = "lua")]
pub(crate) use features::SCENE_FEATURES;
#[cfg(any(feature = "lua", feature = "gpu"))]
pub(crate) use features::SceneFeatures;
pub use input_use::InputUse;
pub use material::MaterialSlot;
pub(crate) use objects::MOST_INSTANCES;
pub use objects::{ModelSource, ObjectFilter, ObjectNames};
pub use pass::{Attachment, Input, PlanPass, Shader, Threads, Work};
pub use state::{
    Blend, BlendEquation, BlendFactor, BlendOperation, Cull, DrawSet, PassCamera, RasterState, Stencil, StencilOp,
    Topology,
};

use crate::render::{BufferDescription, ClearValue, Part, Residency, Storage, TargetDescription, Usages};
use crate::shader::{Constant, Element, Formula};
use crate::source::SourceOrigin;

/// The limit of [`Plan::converges`].
pub(crate) const MOST_CONVERGING_FRAMES: u32 = 1 << 20;

/// A compiled technique.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Plan {
    /// The technique's name.
    pub name: String,
    /// A hash of what it runs, stable across runs and machines. Origins do not count.
    #[doc(hidden)]
    pub id: u64,
    /// The targets and buffers that its passes use. The first is `output`.
    #[doc(hidden)]
    pub resources: Vec<PlanResource>,
    /// The images that its passes sample.
    #[doc(hidden)]
    pub images: Vec<ImageSource>,
    /// The models of its own that its mesh passes draw.
    #[doc(hidden)]
    pub models: Vec<ModelSource>,
    /// The parameters that its passes and formulas read.
    #[doc(hidden)]
    pub parameters: Vec<Parameter>,
    /// A Vec2f: the value of the `jitter` semantic, which programs already apply where it belongs.
    #[doc(hidden)]
    pub jitter: Option<Formula>,
    /// The most frames that a still picture takes to settle. It is 1 unless the technique says that it converges.
    pub converges: u32,
    /// Transfers that run before the first pass of every frame.
    #[doc(hidden)]
    pub start: Vec<Transfer>,
    /// The passes, in order.
    pub passes: Vec<PlanPass>,
    /// Transfers that run after the last pass of every frame.
    #[doc(hidden)]
    pub finish: Vec<Transfer>,
    /// For each capture asked of the compiler, in order, the persistent or imported resource that
    /// holds it once the frame ends.
    #[doc(hidden)]
    pub captures: Vec<ResourcePart>,
}

/// A uniform that the host may change between frames.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// Its full name, such as `bloom/strength`.
    pub name: String,
    /// Its value until the host sets another, which has the same type.
    pub default: Constant,
    /// Where a slider starts.
    pub min: Option<f64>,
    /// Where a slider ends.
    pub max: Option<f64>,
    /// Whether it is a linear colour.
    pub color: bool,
    /// Where it was declared.
    pub origin: Option<SourceOrigin>,
}

/// An image file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ImageSource {
    /// The name it was declared with.
    pub name: String,
    /// Where it is, absolute or from the working folder.
    pub path: PathBuf,
    /// Whether an 8- or 16-bit file is sRGB. Float files are always linear.
    pub srgb: bool,
    /// Where it was declared.
    pub origin: Option<SourceOrigin>,
}

/// A target or buffer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlanResource {
    /// Unique in the plan. Persistent and history contents pass from one plan to the next when
    /// name and kind are equal.
    pub name: String,
    /// What it is.
    pub kind: ResourceKind,
    /// Who owns it.
    pub residency: Residency,
    /// Resources with the same number share one texture or buffer. Numbers are dense, from 0.
    pub allocation: usize,
    /// How the plan uses it. An allocation needs the usages of all its resources.
    pub usages: Usages,
    /// Where it was declared.
    pub origin: Option<SourceOrigin>,
}

/// A target or buffer, with what it holds at first if it is persistent or history.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum ResourceKind {
    /// `data` fills whole mips from the first, and the rest are `clear`.
    Target { description: TargetDescription, clear: ClearValue, data: Arc<[u8]> },
    /// `data` fills the start of the buffer, and the rest is zero.
    Buffer { description: BufferDescription, element: Element, data: Arc<[u8]> },
}

impl ResourceKind {
    /// Its description, if it is a target.
    pub fn target(&self) -> Option<&TargetDescription> {
        match self {
            Self::Target { description, .. } => Some(description),
            Self::Buffer { .. } => None,
        }
    }

    /// A target that starts as its format's default clear value.
    pub(crate) fn blank_target(description: TargetDescription) -> Self {
        Self::Target { description, clear: ClearValue::default_for(description.format), data: Arc::default() }
    }

    /// The bytes that it starts with, if it has any.
    pub fn data(&self) -> &Arc<[u8]> {
        match self {
            Self::Target { data, .. } | Self::Buffer { data, .. } => data,
        }
    }

    /// What the graph IR knows of it.
    pub fn storage(&self) -> Storage {
        match *self {
            Self::Target { description, .. } => Storage::Target(description),
            Self::Buffer { description, .. } => Storage::Buffer(description),
        }
    }
}

/// A resource of the plan, or some of a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ResourcePart {
    /// A position in [`Plan::resources`].
    pub resource: usize,
    /// The mip and layer.
    pub part: Part,
}

/// Work that needs no program.
#[derive(Clone, Debug, PartialEq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Transfer {
    /// Sets a target's part to a value. The target has the attachment usage, unless the value is zero.
    Clear { target: ResourcePart, value: ClearValue },
    /// Sets a buffer to its `data`, and the rest of it to zero. It also gives a persistent target its first contents again.
    Fill { buffer: usize },
    /// Copies a buffer, or a part of a target, to the same part of a resource described alike.
    /// One format may be the sRGB twin of the other, and then the bytes are kept.
    Copy { from: usize, to: usize, part: Part },
}

impl Transfer {
    /// The position of the resource that it writes.
    pub fn destination(&self) -> usize {
        match *self {
            Self::Clear { target, .. } => target.resource,
            Self::Fill { buffer: to } | Self::Copy { to, .. } => to,
        }
    }
}

impl Plan {
    /// Every transfer, in order.
    #[doc(hidden)]
    pub fn transfers(&self) -> impl Iterator<Item = &Transfer> {
        let around_passes = self.passes.iter().flat_map(|pass| pass.before.iter().chain(&pass.after));
        self.start.iter().chain(around_passes).chain(&self.finish)
    }

    /// For each resource, whether any pass or transfer writes it.
    #[doc(hidden)]
    pub fn written(&self) -> Vec<bool> {
        let mut written = vec![false; self.resources.len()];
        let by_passes = self.passes.iter().flat_map(PlanPass::writes);
        by_passes.chain(self.transfers().map(Transfer::destination)).for_each(|resource| written[resource] = true);
        written
    }
}
