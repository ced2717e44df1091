//! What a backend runs: plain data, with every decision made but the viewport's size.
//!
//! History, captures, resolves and the copies that versions need are all ordinary resources,
//! transfers and passes here, so a backend knows nothing of them.

mod capabilities;
#[cfg(feature = "gpu")]
pub(crate) mod file;
mod material;
mod plan_id;
#[cfg(feature = "gpu")]
pub(crate) mod retarget;
mod state;

use std::path::PathBuf;
use std::sync::Arc;

pub use capabilities::{Capabilities, FormatSupport};
pub use material::{MaterialMap, MaterialSlot};
pub use state::*;

use crate::render::{BufferDescription, ClearValue, LoadOp, Part, Residency, StoreOp, TargetDescription, Usages};
use crate::shader::wgsl::WgslModule;
use crate::shader::{Constant, Element, Formula, Sampler};
use crate::source::SourceOrigin;

/// A compiled technique.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "gpu", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Plan {
    /// The technique's name.
    pub name: String,
    /// A hash of what it runs, stable across runs and machines. Origins do not count.
    pub id: u64,
    /// The targets and buffers that its passes use. The first is `output`.
    pub resources: Vec<PlanResource>,
    /// The images that its passes sample.
    pub images: Vec<ImageSource>,
    /// The parameters that its passes and formulas read.
    pub parameters: Vec<Parameter>,
    /// A Vec2f: the value of the `jitter` semantic, which programs already apply where it belongs.
    pub jitter: Option<Formula>,
    /// Transfers that run before the first pass of every frame.
    pub start: Vec<Transfer>,
    /// The passes, in order.
    pub passes: Vec<PlanPass>,
    /// Transfers that run after the last pass of every frame.
    pub finish: Vec<Transfer>,
    /// For each capture asked of the compiler, in order, the persistent or imported resource that
    /// holds it once the frame ends.
    pub captures: Vec<ResourcePart>,
}

/// A uniform that the host may change between frames.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "gpu", derive(serde::Serialize, serde::Deserialize))]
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
#[cfg_attr(feature = "gpu", derive(serde::Serialize, serde::Deserialize))]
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
#[cfg_attr(feature = "gpu", derive(serde::Serialize, serde::Deserialize))]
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

/// A target or buffer, with what it holds at first if it is persistent. History starts as zero.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "gpu", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum ResourceKind {
    Target {
        description: TargetDescription,
        clear: ClearValue,
    },
    /// `data` fills the start of the buffer, and the rest is zero.
    Buffer {
        description: BufferDescription,
        element: Element,
        data: Arc<[u8]>,
    },
}

/// A resource of the plan, or some of a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "gpu", derive(serde::Serialize, serde::Deserialize))]
pub struct ResourcePart {
    /// A position in [`Plan::resources`].
    pub resource: usize,
    /// The mip and layer.
    pub part: Part,
}

/// Work that needs no program.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "gpu", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Transfer {
    /// Sets a target's part to a value. The target has the attachment usage, unless the value is zero.
    Clear { target: ResourcePart, value: ClearValue },
    /// Sets a buffer to its `data`, and the rest of it to zero.
    Fill { buffer: usize },
    /// Copies a buffer, or a part of a target, to the same part of a resource described alike.
    /// One format may be the sRGB twin of the other, and then the bytes are kept.
    Copy { from: usize, to: usize, part: Part },
}

/// One pass.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "gpu", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct PlanPass {
    /// The author's name for it, for labels and timings.
    pub name: String,
    /// The author's passes that were fused into it, in order.
    pub fused: Vec<String>,
    /// Where it was declared.
    pub origin: Option<SourceOrigin>,
    /// Whether it, with its transfers, runs only when its program, size, uniforms or something
    /// that it reads or draws has changed.
    pub once: bool,
    /// Transfers that run just before it.
    pub before: Vec<Transfer>,
    /// Its program.
    pub shader: Shader,
    /// What it does with the program.
    pub work: Work,
    /// Transfers that run just after it.
    pub after: Vec<Transfer>,
}

/// A lowered program, with what fills its bindings.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "gpu", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Shader {
    /// The WGSL and its interface.
    pub module: Arc<WgslModule>,
    /// One for each of the module's bindings, in order.
    pub inputs: Vec<Input>,
}

/// What fills a binding.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "gpu", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Input {
    /// Semantics, or the plan's parameters by name, as the binding's block lays them out.
    Uniforms,
    /// A buffer or some of a target. A part with a layer is viewed as a 2D texture.
    Resource(ResourcePart),
    /// A position in [`Plan::images`].
    Image(usize),
    /// One colour, in a texture of the binding's type. A depth texture holds the first channel.
    Solid([f32; 4]),
    /// A checkerboard.
    Checker,
    /// A sampler. Its filter is already nearest where its texture cannot be filtered.
    Sampler(Sampler),
    /// The scene's objects.
    Objects,
    /// The block, texture or sampler of the material being drawn. Members and textures are named
    /// as [`MaterialSlot`] names them.
    Material,
}

/// What a pass does with its program.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "gpu", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Work {
    /// Draws.
    Raster(Box<Raster>),
    /// Dispatches.
    Compute(Threads),
}

/// How many threads a compute pass runs. It is the `threadCount` semantic, which the program
/// already checks; the backend rounds it up to whole workgroups.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "gpu", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Threads {
    /// This many on each axis.
    Fixed([u32; 3]),
    /// One for each texel of a mip of a target so described.
    Texels(TargetDescription, u32),
    /// One for each element of a buffer so described.
    Elements(BufferDescription),
    /// As many workgroups as this buffer's first three uints say. Every thread is in bounds.
    Indirect(usize),
}

/// A pass that draws.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "gpu", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Raster {
    /// What it draws.
    pub geometry: Geometry,
    /// A camera that replaces the main one in its semantics.
    pub camera: Option<PassCamera>,
    /// Its colour attachments.
    pub colors: Vec<ColorTarget>,
    /// Its depth attachment.
    pub depth: Option<DepthTarget>,
    /// Its fixed-function state.
    pub state: RasterState,
}

/// What a raster pass draws.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "gpu", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Geometry {
    /// Three vertices that cover the target.
    Fullscreen,
    /// The scene. Masked materials use `masked`, which also discards by their alpha. Objects
    /// outside the camera's frustum are skipped if `frustum_cull` is set.
    Mesh { draw: DrawSet, masked: Shader, frustum_cull: bool },
    /// Vertices that the program makes up.
    Procedural { topology: Topology, vertices: u32, instances: u32 },
    /// The same, counted by a buffer's first four uints.
    Indirect { topology: Topology, buffer: usize },
}

/// A colour attachment.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "gpu", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct ColorTarget {
    /// One mip of one layer, or of one slice of a volume. `None` in the part stands for 0.
    pub target: ResourcePart,
    /// Where its samples resolve to.
    pub resolve: Option<ResourcePart>,
    /// What it holds at the start. A backend clears to zero for `DontCare`.
    pub load: LoadOp,
    /// What becomes of it.
    pub store: StoreOp,
    /// How fragments join it.
    pub blend: Option<Blend>,
    /// Which of red, green, blue and alpha are written.
    pub write_mask: [bool; 4],
}

/// A depth attachment.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "gpu", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct DepthTarget {
    /// One mip of one layer. `None` in the part stands for 0.
    pub target: ResourcePart,
    /// For depth and stencil alike. `None` makes it read-only, so the pass may also sample it.
    pub ops: Option<(LoadOp, StoreOp)>,
}
