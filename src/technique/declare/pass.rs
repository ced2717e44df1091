//! The passes that a technique declares.

use std::sync::Arc;

use super::{Handle, Reference};
use crate::plan::{DrawSet, ModelSource, ObjectFilter, PassCamera, RasterState, Topology};
use crate::render::{PassKind, TargetDescription, TargetFormat, TargetSize};
use crate::shader::{Formula, Program};
use crate::source::SourceOrigin;

/// A pass of a technique.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pass {
    /// Unique among the technique's passes.
    pub name: String,
    /// What it was declared with.
    pub spec: PassSpec,
}

/// What a pass is declared with. What it reads and stores to follows from its program.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PassSpec {
    /// What it does with its program.
    pub work: PassWork,
    /// Its program.
    pub program: Arc<Program>,
    /// Where it was declared.
    pub origin: Option<SourceOrigin>,
    /// What fills the program's slots and replaces its parameters.
    pub bind: Vec<Bind>,
    /// The pass that it registers just ahead of.
    pub before: Option<Reference>,
    /// Whether it survives culling even if nothing uses its work.
    pub keep: bool,
    /// Whether its outputs persist, and it runs again only when what it depends on changes.
    pub once: bool,
    /// For a draw pass, a buffer of UInts that number its vertices.
    pub indices: Option<Handle>,
    /// What a mesh pass draws in place of the scene.
    pub model: Option<Arc<ModelSource>>,
    /// Narrows what a mesh pass draws.
    pub filter: ObjectFilter,
    /// How many times a mesh pass draws each object, with `instanceIndex` counting them from 0.
    pub instances: Option<u32>,
    /// Its colour attachments.
    pub colors: Vec<Attachment>,
    /// Its depth attachment, which is read-only if `state` writes neither depth nor stencil.
    pub depth: Option<Attachment>,
    /// If it draws with no attachment, and only stores, the target whose size and samples it is rasterised at.
    pub area: TargetDescription,
    /// Its fixed-function state.
    pub state: RasterState,
    /// A camera that replaces the main one in its semantics.
    pub camera: Option<PassCamera>,
    /// For a mesh pass, a buffer with a UInt for each object. The pass leaves out those that have 0.
    pub visible: Option<Handle>,
}

impl PassSpec {
    /// A pass with no attachments and nothing bound.
    pub fn new(work: PassWork, program: impl Into<Arc<Program>>, origin: Option<SourceOrigin>) -> Self {
        Self {
            work,
            program: program.into(),
            origin,
            bind: Vec::new(),
            before: None,
            keep: false,
            once: false,
            indices: None,
            model: None,
            filter: ObjectFilter::default(),
            instances: None,
            colors: Vec::new(),
            depth: None,
            area: TargetDescription::new(TargetFormat::Depth32Float, TargetSize::Viewport(1.0)),
            state: RasterState::default(),
            camera: None,
            visible: None,
        }
    }
}

/// What a pass does with its program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum PassWork {
    /// Draws some of the scene.
    Mesh(DrawSet),
    /// Shades every pixel.
    Fullscreen,
    /// Draws vertices that the program makes up.
    Draw { topology: Topology, vertices: u32, instances: u32 },
    /// The same, counted by a buffer's first four uints, or five with indices.
    DrawIndirect { topology: Topology, buffer: Handle },
    /// Dispatches threads.
    Compute(Over),
}

impl PassWork {
    /// As the number of vertices of a pass with indices, one for each index.
    pub const EVERY_INDEX: u32 = u32::MAX;

    /// `mesh`, `fullscreen`, `draw` or `compute`.
    pub fn name(self) -> &'static str {
        self.kind().name()
    }

    pub(in crate::technique) fn kind(self) -> PassKind {
        match self {
            Self::Mesh(_) => PassKind::Mesh,
            Self::Fullscreen => PassKind::Fullscreen,
            Self::Draw { .. } | Self::DrawIndirect { .. } => PassKind::Draw,
            Self::Compute(_) => PassKind::Compute,
        }
    }
}

/// What a compute pass runs over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Over {
    /// One thread for each texel of a target or of a view of one, or each element of a buffer.
    Resource(Handle),
    /// This many threads on each axis.
    Threads([u32; 3]),
    /// As many workgroups as a buffer's first three uints say.
    Indirect(Handle),
}

/// A target, or one mip and layer of it, that a pass draws to.
pub type Attachment = crate::plan::Attachment<Handle>;

/// Fills one of a program's slots, or replaces one of its parameters, for one pass.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Bind {
    /// The slot's or parameter's name, or any unambiguous tail of it.
    pub name: String,
    /// What it gets.
    pub value: Bound,
    /// Where it was bound.
    pub origin: Option<SourceOrigin>,
    /// Whether it was written for a program that has since been swapped out, so that the present
    /// one need not use it.
    pub(in crate::technique) inherited: bool,
}

impl Bind {
    /// Binds `value` to `name`.
    pub fn new(name: impl Into<String>, value: Bound, origin: Option<SourceOrigin>) -> Self {
        Self { name: name.into(), value, origin, inherited: false }
    }
}

/// What a slot or parameter is given.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Bound {
    /// A target, image or buffer, for a slot.
    Resource(Handle),
    /// A value, for a parameter. A constant converts to the parameter's type where it fits, and
    /// fills a texture slot as one colour.
    Value(Formula),
}
