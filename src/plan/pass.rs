//! One pass of a plan: its program, what it does with it, and what it draws to.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{Blend, DrawSet, ObjectFilter, PassCamera, RasterState, ResourcePart, Topology, Transfer};
use crate::render::{BufferDescription, LoadOp, StoreOp, TargetDescription};
use crate::shader::Sampler;
use crate::shader::wgsl::{Binding, WgslModule};
use crate::source::SourceOrigin;

/// One pass.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlanPass {
    /// The author's name for it, for labels and timings.
    pub name: String,
    /// The author's passes that were fused into it, in order.
    #[doc(hidden)]
    pub fused: Vec<String>,
    /// Where it was declared.
    #[doc(hidden)]
    pub origin: Option<SourceOrigin>,
    /// Whether it, with its transfers, runs only when its program, size, uniforms or something
    /// that it reads or draws has changed.
    #[doc(hidden)]
    pub once: bool,
    /// Transfers that run just before it.
    #[doc(hidden)]
    pub before: Vec<Transfer>,
    /// Its program.
    #[doc(hidden)]
    pub shader: Shader,
    /// What it does with the program.
    #[doc(hidden)]
    pub work: Work,
    /// The position in the plan of the buffer that decides its work. For indirect work it holds the counts, and for a
    /// mesh pass a UInt for each object, which is 0 if the object is left out.
    #[doc(hidden)]
    pub counts: Option<usize>,
    /// For a draw pass, the position in the plan of a buffer of UInts that number its vertices.
    #[doc(hidden)]
    pub indices: Option<usize>,
    /// For a mesh pass that does not draw the scene, a position in [`Plan::models`](super::Plan::models).
    #[doc(hidden)]
    pub model: Option<usize>,
    /// Narrows what a mesh pass draws.
    #[doc(hidden)]
    pub filter: ObjectFilter,
    /// How many times a mesh pass draws each object. An object's first instance is a multiple of this.
    #[doc(hidden)]
    pub instances: u32,
    /// For a mesh pass, the program for masked materials, which also discards by their alpha.
    #[doc(hidden)]
    pub masked: Option<Shader>,
    /// Whether a mesh pass skips the objects outside its camera's frustum.
    #[doc(hidden)]
    pub frustum_cull: bool,
    /// A camera that replaces the main one in its semantics.
    #[doc(hidden)]
    pub camera: Option<PassCamera>,
    /// Its colour attachments.
    #[doc(hidden)]
    pub colors: Vec<Attachment<ResourcePart>>,
    /// Its depth attachment. With no load it is read-only, so the pass may also sample it.
    #[doc(hidden)]
    pub depth: Option<Attachment<ResourcePart>>,
    /// Its fixed-function state, if it draws.
    #[doc(hidden)]
    pub state: RasterState,
    /// Transfers that run just after it.
    #[doc(hidden)]
    pub after: Vec<Transfer>,
}

/// A lowered program, with what fills its bindings.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shader {
    /// The WGSL and its interface.
    pub module: Arc<WgslModule>,
    /// One for each of the module's bindings, in order.
    pub inputs: Vec<Input>,
}

/// What fills a binding.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Input {
    /// Semantics, or the plan's parameters by name, as the binding's block lays them out.
    Uniforms,
    /// A buffer or some of a target. A part with a layer is viewed as a 2D texture.
    Resource(ResourcePart),
    /// A position in [`Plan::images`](super::Plan::images).
    Image(usize),
    /// One colour, in a texture of the binding's type. A depth texture holds the first channel.
    Solid([f32; 4]),
    /// A checkerboard.
    Checker,
    /// A sampler. Its filter is already nearest where no device could filter its texture.
    Sampler(Sampler),
    /// The scene's objects.
    Objects,
    /// The table of materials, or the block, a texture or a sampler of the one being drawn. Members and textures are
    /// named as [`MaterialSlot`](super::MaterialSlot) names them.
    Material,
}

/// What a pass does with its program.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Work {
    /// Draws some of the scene.
    Mesh(DrawSet),
    /// Draws three vertices that cover the target.
    Fullscreen,
    /// Draws vertices that the program makes up. With indices, it draws no more than there are.
    Draw { topology: Topology, vertices: u32, instances: u32 },
    /// The same, counted by a buffer's first four uints, or five with indices.
    DrawIndirect(Topology),
    /// Dispatches threads.
    Compute(Threads),
    /// Dispatches as many workgroups as a buffer's first three uints say. Every thread is in bounds.
    ComputeIndirect,
}

/// How many threads a compute pass runs. It is the `threadCount` semantic, which the program
/// already checks; the backend rounds it up to whole workgroups.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
#[non_exhaustive]
pub enum Threads {
    /// This many on each axis.
    Fixed([u32; 3]),
    /// One for each texel of a mip of a target so described.
    Texels(TargetDescription, u32),
    /// One for each element of a buffer so described.
    Elements(BufferDescription),
}

/// A target that a pass draws to. `T` names the target: a technique has handles, and a plan has positions.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
#[non_exhaustive]
pub struct Attachment<T> {
    /// One mip of one layer, or of one slice of a volume. Where the mip or layer is not named, it is 0.
    pub target: T,
    /// What it holds at the start. Where a technique gives none, a target's first writer clears it and later
    /// writers load it, except that a fullscreen pass which covers every pixel replaces it.
    pub load: Option<LoadOp>,
    /// What becomes of it when the pass ends.
    pub store: StoreOp,
    /// How fragments join it.
    pub blend: Option<Blend>,
    /// Which of red, green, blue and alpha are written.
    pub write_mask: [bool; 4],
    /// Where its samples resolve to. The compiler sets this.
    pub(crate) resolve: Option<T>,
}

impl<T> Attachment<T> {
    /// An attachment with the default load, that is stored and not blended.
    pub fn new(target: T) -> Self {
        Self { target, load: None, store: StoreOp::Store, blend: None, write_mask: [true; 4], resolve: None }
    }

    /// An attachment that is wholly replaced.
    pub(crate) fn replacing(target: T) -> Self {
        Self { load: Some(LoadOp::DontCare), ..Self::new(target) }
    }

    /// The same choices for a target that is named another way.
    pub(crate) fn onto<U>(&self, target: U, resolve: Option<U>) -> Attachment<U> {
        let Self { load, store, blend, write_mask, .. } = *self;
        Attachment { target, load, store, blend, write_mask, resolve }
    }

    /// Whether a fragment leaves nothing of what was under it.
    pub(crate) fn overwrites(&self) -> bool {
        self.blend.is_none() && self.write_mask == [true; 4]
    }
}

impl Hash for Input {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Self::Resource(part) => part.hash(state),
            Self::Image(position) => position.hash(state),
            Self::Solid(color) => color.map(f32::to_bits).hash(state),
            Self::Sampler(sampler) => sampler.hash(state),
            Self::Uniforms | Self::Checker | Self::Objects | Self::Material => {}
        }
    }
}

impl Work {
    /// Whether it dispatches threads, as opposed to drawing.
    pub fn is_compute(self) -> bool {
        matches!(self, Self::Compute(_) | Self::ComputeIndirect)
    }

    /// What it draws of the scene, if it is a mesh pass.
    pub fn draw_set(self) -> Option<DrawSet> {
        match self {
            Self::Mesh(set) => Some(set),
            _ => None,
        }
    }
}

impl Threads {
    /// How many there are on each axis, at a viewport size.
    pub fn count(self, viewport: [u32; 2]) -> [u32; 3] {
        match self {
            Self::Fixed(threads) => threads,
            Self::Texels(target, mip) => target.extent(viewport, mip),
            Self::Elements(buffer) => [buffer.elements(viewport).try_into().unwrap_or(u32::MAX), 1, 1],
        }
    }
}

impl Shader {
    /// Each binding, with what fills it.
    pub fn bindings(&self) -> impl Iterator<Item = (&Binding, &Input)> {
        self.module.bindings.iter().zip(&self.inputs)
    }
}

#[doc(hidden)]
impl PlanPass {
    /// Its shader and then, for a mesh pass, the one for masked materials.
    pub fn shaders(&self) -> impl Iterator<Item = &Shader> {
        std::iter::once(&self.shader).chain(&self.masked)
    }

    /// Whether any of its shaders has such an input.
    pub fn binds(&self, is_wanted: impl Fn(&Input) -> bool) -> bool {
        self.shaders().any(|shader| shader.inputs.iter().any(&is_wanted))
    }

    /// Its colour attachments, and then its depth attachment. They all have the same size and sample count.
    pub fn attachments(&self) -> impl Iterator<Item = &Attachment<ResourcePart>> {
        self.colors.iter().chain(&self.depth)
    }

    /// Whether a resource is one of its attachments, or what one resolves to.
    pub fn attaches(&self, resource: usize) -> bool {
        let mut targets = self.attachments().flat_map(|attached| attached.resolve.into_iter().chain([attached.target]));
        targets.any(|target| target.resource == resource)
    }

    /// The resources that it stores or draws to, without those of its transfers.
    pub fn writes(&self) -> impl Iterator<Item = usize> {
        let stored = self.shader.bindings().filter_map(|(binding, input)| match input {
            Input::Resource(stored) if binding.kind.is_stored_to() => Some(*stored),
            _ => None,
        });
        let drawn = self.attachments().filter(|attached| attached.load.is_some());
        stored
            .chain(drawn.flat_map(|attached| attached.resolve.into_iter().chain([attached.target])))
            .map(|written| written.resource)
    }

    /// The threads of a compute pass, unless a buffer counts them.
    pub fn thread_count(&self, viewport: [u32; 2]) -> Option<[u32; 3]> {
        match self.work {
            Work::Compute(threads) => Some(threads.count(viewport)),
            _ => None,
        }
    }

    /// The workgroups to dispatch for those threads.
    pub fn workgroups(&self, viewport: [u32; 2]) -> Option<[u32; 3]> {
        self.shader.module.workgroups(self.thread_count(viewport)?)
    }
}
