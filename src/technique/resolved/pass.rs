//! One pass of a frame, with all that it touches.

use std::sync::Arc;

use super::Location;
use crate::plan::{Blend, DrawSet, ImageSource, PassCamera, RasterState, Threads, Topology};
use crate::render::{LoadOp, Part, StoreOp};
use crate::shader::wgsl::WgslModule;
use crate::shader::{Compare, Program};
use crate::source::{Code, Diagnostic, SourceOrigin};

/// A pass, the author's or the compiler's.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub name: String,
    pub origin: Option<SourceOrigin>,
    pub generated: bool,
    pub keep: bool,
    pub once: bool,
    pub fused: Vec<String>,
    pub work: StepWork,
    /// Its program, whose textures and buffers are tagged with positions in `slots`. A copy has none.
    pub program: Arc<Program>,
    /// Whether its program can discard.
    pub discards: bool,
    /// What it reads and stores to, attachments apart.
    pub slots: Vec<Slot>,
    pub colors: Vec<Attached>,
    pub depth: Option<Attached>,
    pub state: RasterState,
    pub camera: Option<PassCamera>,
    /// Set once the program is final and has passed its checks.
    pub lowered: Option<Lowered>,
}

#[derive(Clone, Debug)]
pub(crate) struct Lowered {
    pub module: Arc<WgslModule>,
    /// For a mesh pass, the module that draws masked materials.
    pub masked: Option<Arc<WgslModule>>,
    pub frustum_cull: bool,
}

/// An indirect step's buffer is the slot with [`Access::Indirect`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum StepWork {
    Mesh(DrawSet),
    Fullscreen,
    Draw {
        topology: Topology,
        vertices: u32,
        instances: u32,
    },
    DrawIndirect(Topology),
    Compute(Threads),
    ComputeIndirect,
    /// From its first slot to its second.
    Copy,
}

#[derive(Clone, Debug)]
pub(crate) struct Slot {
    pub source: Source,
    pub access: Access,
    /// Where it is first used.
    pub origin: Option<SourceOrigin>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Source {
    Memory(Location),
    Image(Arc<ImageSource>),
    Solid([f32; 4]),
    Checker,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Access {
    /// Only its size, which for memory is worked out without binding it.
    Measure,
    Read,
    /// The single samples of a multisampled target.
    ReadSamples,
    Indirect,
    /// The load is [`LoadOp::Load`] until the defaults are applied.
    Store(LoadOp),
}

/// An attachment.
#[derive(Clone, Debug)]
pub(crate) struct Attached {
    pub at: Location,
    /// `None` until the defaults are applied, and afterwards for read-only depth.
    pub load: Option<LoadOp>,
    pub store: StoreOp,
    pub blend: Option<Blend>,
    pub write_mask: [bool; 4],
    /// The memory that its samples resolve to.
    pub resolve: Option<usize>,
}

impl Attached {
    /// Whether a fragment leaves nothing of what was under it.
    pub fn overwrites(&self) -> bool {
        self.blend.is_none() && self.write_mask == [true; 4]
    }

    /// An attachment that is wholly replaced.
    pub fn replacing(memory: usize) -> Self {
        let (at, load) = (Location::whole(memory), Some(LoadOp::DontCare));
        Self { at, load, store: StoreOp::Store, blend: None, write_mask: [true; 4], resolve: None }
    }
}

impl Slot {
    pub fn new(location: Location, access: Access) -> Self {
        Self { source: Source::Memory(location), access, origin: None }
    }

    pub fn location(&self) -> Option<&Location> {
        match &self.source {
            Source::Memory(location) => Some(location),
            _ => None,
        }
    }

    pub fn location_mut(&mut self) -> Option<&mut Location> {
        match &mut self.source {
            Source::Memory(location) => Some(location),
            _ => None,
        }
    }

    pub fn redirect(&mut self, location: Location) {
        self.source = Source::Memory(location);
    }

    pub fn reads(&self) -> bool {
        matches!(self.access, Access::Read | Access::ReadSamples | Access::Indirect)
    }

    pub fn stores(&self) -> bool {
        matches!(self.access, Access::Store(_))
    }
}

impl Step {
    /// A step that the compiler made up, with nothing attached.
    pub fn generated(
        name: String,
        work: StepWork,
        program: Program,
        slots: Vec<Slot>,
        origin: Option<SourceOrigin>,
    ) -> Self {
        Self {
            name,
            origin,
            generated: true,
            keep: false,
            once: false,
            fused: Vec::new(),
            work,
            program: Arc::new(program),
            discards: false,
            slots,
            colors: Vec::new(),
            depth: None,
            state: RasterState::default(),
            camera: None,
            lowered: None,
        }
    }

    /// An error that starts with its name.
    pub fn error(&self, predicate: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error(Code::Pass, format!("pass \"{}\" {predicate}", self.name))
    }

    /// Whether it has a depth attachment that it can change.
    pub fn writes_depth(&self) -> bool {
        let changes = self.state.depth_write || self.state.stencil.is_some_and(|stencil| stencil.writes());
        self.depth.as_ref().is_some_and(|depth| changes || depth.load.is_some_and(|load| load != LoadOp::Load))
    }

    /// Whether every sample of its attachments gets a fragment.
    pub fn covers_every_pixel(&self) -> bool {
        let RasterState { depth_compare, stencil, alpha_to_coverage, wireframe, .. } = self.state;
        let tests = self.depth.is_some() && (depth_compare != Compare::Always || stencil.is_some());
        self.work == StepWork::Fullscreen && !(tests || alpha_to_coverage || wireframe || self.discards)
    }

    pub fn attachments(&self) -> impl Iterator<Item = &Attached> {
        self.colors.iter().chain(&self.depth)
    }

    /// The contents that it reads, in slots or as read-only depth.
    pub fn reads(&self) -> impl Iterator<Item = &Location> {
        let tested = self.depth.iter().filter(|_| !self.writes_depth()).map(|depth| &depth.at);
        self.slots.iter().filter(|slot| slot.reads()).filter_map(Slot::location).chain(tested)
    }

    /// Each memory that it writes, with the mips and layers touched.
    pub fn writes(&self) -> impl Iterator<Item = (usize, Part)> {
        let attached = self.colors.iter().chain(self.depth.iter().filter(|_| self.writes_depth()));
        let resolved = self.colors.iter().filter_map(|color| Some((color.resolve?, Part::default())));
        let stored = self.slots.iter().filter(|slot| slot.stores()).filter_map(Slot::location);
        let stored =
            stored.map(|at| (at.memory, if self.work == StepWork::Copy { at.part } else { at.part.one_mip() }));
        attached.map(|attached| (attached.at.memory, attached.at.part.one_image())).chain(resolved).chain(stored)
    }

    /// Every location that it names.
    pub fn locations_mut(&mut self) -> impl Iterator<Item = &mut Location> {
        let attached = self.colors.iter_mut().chain(&mut self.depth).map(|attached| &mut attached.at);
        self.slots.iter_mut().filter_map(Slot::location_mut).chain(attached)
    }
}
