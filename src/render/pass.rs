//! Passes, and what they read and write.

use super::{LoadOp, Part, ResourceId, StoreOp};
use crate::source::SourceOrigin;

/// What a pass does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PassKind {
    /// Draws the scene.
    Mesh,
    /// Shades every pixel.
    Fullscreen,
    /// Draws vertices that its program makes up.
    Draw,
    /// Dispatches threads.
    Compute,
    /// Copies one resource to another.
    Copy,
}

impl PassKind {
    /// Its name in dumps and messages.
    pub fn name(self) -> &'static str {
        match self {
            Self::Mesh => "mesh",
            Self::Fullscreen => "fullscreen",
            Self::Draw => "draw",
            Self::Compute => "compute",
            Self::Copy => "copy",
        }
    }

    /// The least capable queue that could run it.
    pub fn queue(self) -> Queue {
        match self {
            Self::Mesh | Self::Fullscreen | Self::Draw => Queue::Graphics,
            Self::Compute => Queue::Compute,
            Self::Copy => Queue::Transfer,
        }
    }
}

/// A kind of GPU queue. It is a statement of intent: every pass runs on one queue, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Queue {
    Graphics,
    Compute,
    Transfer,
}

/// How a pass reads a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ReadKind {
    /// A render target, sampled or loaded.
    Texture,
    /// A depth target, sampled or loaded.
    DepthTexture,
    /// A depth target, as a read-only attachment.
    DepthTest,
    /// A buffer, loaded.
    Buffer,
    /// A buffer, as the pass's counts.
    Indirect,
    /// A buffer, as the numbers of the pass's vertices.
    Indices,
    /// Any resource, as the source of a copy.
    Copy,
}

/// How a pass writes a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WriteKind {
    /// A render target, as a colour attachment.
    Color,
    /// A depth target, as the depth attachment.
    Depth,
    /// A render target, as where a multisampled attachment resolves to.
    Resolve,
    /// A render target or buffer that the program stores to, and may load.
    Storage,
    /// Any resource, as the destination of a copy.
    Copy,
}

/// One thing that a pass reads.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Read {
    /// The resource.
    pub resource: ResourceId,
    /// How it is read.
    pub kind: ReadKind,
    /// Its mip and layer. For an attachment, `None` stands for 0.
    pub part: Part,
    /// The pass whose version is read. Without one, it is the last version.
    pub after: Option<String>,
    /// Where it is read.
    pub origin: Option<SourceOrigin>,
}

impl Read {
    /// A read of a whole resource's final contents.
    pub fn new(resource: ResourceId, kind: ReadKind) -> Self {
        Self { resource, kind, part: Part::default(), after: None, origin: None }
    }

    /// The same read, of one mip or layer.
    #[must_use]
    pub fn part(self, part: Part) -> Self {
        Self { part, ..self }
    }

    /// The same read, of what a pass left in the resource.
    #[must_use]
    pub fn after(self, pass: impl Into<String>) -> Self {
        Self { after: Some(pass.into()), ..self }
    }

    /// The mips and layers that it touches.
    pub(super) fn footprint(&self) -> Part {
        if self.kind == ReadKind::DepthTest { self.part.one_image() } else { self.part }
    }
}

/// One thing that a pass writes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Write {
    /// The resource.
    pub resource: ResourceId,
    /// How it is written.
    pub kind: WriteKind,
    /// Its mip and layer. `None` stands for 0 in an attachment, and for mip 0 in storage.
    pub part: Part,
    /// Whether the pass continues the version before it or replaces it.
    pub load: LoadOp,
    /// Whether the new version outlives the pass.
    pub store: StoreOp,
    /// The pass whose version this one means to continue, which has to be the writer before it.
    pub after: Option<String>,
    /// Where it is written.
    pub origin: Option<SourceOrigin>,
}

impl Write {
    /// A write that is stored.
    pub fn new(resource: ResourceId, kind: WriteKind, load: LoadOp) -> Self {
        Self { resource, kind, part: Part::default(), load, store: StoreOp::Store, after: None, origin: None }
    }

    /// The same write, to one mip or layer.
    #[must_use]
    pub fn part(self, part: Part) -> Self {
        Self { part, ..self }
    }

    /// The same write, thrown away when the pass ends.
    #[must_use]
    pub fn discard(self) -> Self {
        Self { store: StoreOp::Discard, ..self }
    }

    /// The same write, on top of what a pass left in the resource.
    #[must_use]
    pub fn after(self, pass: impl Into<String>) -> Self {
        Self { after: Some(pass.into()), ..self }
    }

    /// The mips and layers that it touches.
    pub(super) fn footprint(&self) -> Part {
        match self.kind {
            WriteKind::Color | WriteKind::Depth | WriteKind::Resolve => self.part.one_image(),
            WriteKind::Storage => self.part.one_mip(),
            WriteKind::Copy => self.part,
        }
    }
}

impl Part {
    /// What an attachment covers.
    pub(crate) fn one_image(self) -> Self {
        Self { mip: self.mip.or(Some(0)), layer: self.layer.or(Some(0)) }
    }

    /// What a storage texture covers.
    pub(crate) fn one_mip(self) -> Self {
        Self { mip: self.mip.or(Some(0)), ..self }
    }
}

/// A unit of GPU work.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pass {
    /// Unique among the graph's passes.
    pub name: String,
    /// The package or subsystem that declared it.
    pub owner: String,
    /// Where it was declared.
    pub origin: Option<SourceOrigin>,
    /// What it does.
    pub kind: PassKind,
    /// What it reads.
    pub reads: Vec<Read>,
    /// What it writes.
    pub writes: Vec<Write>,
    /// Whether it survives culling even if nothing uses its work.
    pub keep: bool,
    /// The passes that an optimiser merged into it, in order.
    pub fused: Vec<String>,
}

impl Pass {
    /// A pass that touches nothing yet.
    pub fn new(name: impl Into<String>, owner: impl Into<String>, kind: PassKind) -> Self {
        let (name, owner) = (name.into(), owner.into());
        Self { name, owner, origin: None, kind, reads: Vec::new(), writes: Vec::new(), keep: false, fused: Vec::new() }
    }

    /// The same pass, declared at `origin`.
    #[must_use]
    pub fn at(self, origin: impl Into<Option<SourceOrigin>>) -> Self {
        Self { origin: origin.into(), ..self }
    }

    /// The same pass with one more read.
    #[must_use]
    pub fn read(mut self, read: Read) -> Self {
        self.reads.push(read);
        self
    }

    /// The same pass with one more write.
    #[must_use]
    pub fn write(mut self, write: Write) -> Self {
        self.writes.push(write);
        self
    }

    /// The same pass, never culled.
    #[must_use]
    pub fn keep(self) -> Self {
        Self { keep: true, ..self }
    }

    /// Every resource that it touches, with repeats.
    pub(super) fn resources(&self) -> impl Iterator<Item = ResourceId> {
        self.reads.iter().map(|read| read.resource).chain(self.writes.iter().map(|write| write.resource))
    }

    /// The place of one of its reads or writes, or else its own.
    pub(super) fn place(&self, origin: &Option<SourceOrigin>) -> Option<SourceOrigin> {
        origin.as_ref().or(self.origin.as_ref()).cloned()
    }
}
