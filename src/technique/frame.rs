//! A technique with every name resolved: the form that compilation works on.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Blend, DrawSet, ImageSource, PassCamera, RasterState, ResourceKind, Threads, Topology};
use crate::render::{LoadOp, Part, Residency, StoreOp, TargetDescription, Usage};
use crate::shader::Program;
use crate::shader::wgsl::WgslModule;
use crate::source::{Diagnostic, SourceOrigin};

/// Memory, and the steps that use it in registration order. The first memory is the output.
#[derive(Clone, Debug)]
pub(super) struct Frame {
    pub name: String,
    pub memories: Vec<Memory>,
    pub steps: Vec<Step>,
}

/// A target or buffer.
#[derive(Clone, Debug)]
pub(super) struct Memory {
    pub name: String,
    pub kind: ResourceKind,
    pub residency: Residency,
    pub alias_class: Option<String>,
    pub initial_usage: Option<Usage>,
    pub final_usage: Option<Usage>,
    pub origin: Option<SourceOrigin>,
    /// Whether it is fine for no step to use it.
    pub optional: bool,
}

impl Memory {
    /// Transient memory that the compiler made up.
    pub fn generated(name: String, kind: ResourceKind, origin: Option<SourceOrigin>) -> Self {
        let residency = Residency::Transient;
        Self {
            name,
            kind,
            residency,
            alias_class: None,
            initial_usage: None,
            final_usage: None,
            origin,
            optional: true,
        }
    }

    pub fn target(&self) -> Option<&TargetDescription> {
        match &self.kind {
            ResourceKind::Target { description, .. } => Some(description),
            ResourceKind::Buffer { .. } => None,
        }
    }

    pub fn target_mut(&mut self) -> Option<&mut TargetDescription> {
        match &mut self.kind {
            ResourceKind::Target { description, .. } => Some(description),
            ResourceKind::Buffer { .. } => None,
        }
    }
}

/// Some of one version of a memory.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Location {
    pub memory: usize,
    pub part: Part,
    /// The full name of the step whose version it is.
    pub after: Option<String>,
    pub previous: bool,
}

impl Location {
    /// The final contents of a whole memory.
    pub fn whole(memory: usize) -> Self {
        Self { memory, ..Self::default() }
    }
}

/// A pass, the author's or the compiler's.
#[derive(Clone, Debug)]
pub(super) struct Step {
    pub name: String,
    pub origin: Option<SourceOrigin>,
    pub generated: bool,
    pub keep: bool,
    pub once: bool,
    pub fused: Vec<String>,
    pub work: StepWork,
    /// Its program, whose textures and buffers are tagged with positions in `slots`. A copy has none.
    pub program: Arc<Program>,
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
pub(super) struct Lowered {
    pub module: Arc<WgslModule>,
    /// For a mesh pass, the module that draws masked materials.
    pub masked: Option<Arc<WgslModule>>,
    pub frustum_cull: bool,
}

/// An indirect step's buffer is the slot with [`Access::Indirect`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum StepWork {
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
pub(super) struct Slot {
    pub source: Source,
    pub access: Access,
    /// Where it is first used.
    pub origin: Option<SourceOrigin>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Source {
    Memory(Location),
    Image(Arc<ImageSource>),
    Solid([f32; 4]),
    Checker,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Access {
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
pub(super) struct Attached {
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
        Diagnostic::error(format!("pass \"{}\" {predicate}", self.name))
    }

    /// Whether it has a depth attachment that it can change.
    pub fn writes_depth(&self) -> bool {
        let changes = self.state.depth_write || self.state.stencil.is_some_and(|stencil| stencil.writes());
        self.depth.as_ref().is_some_and(|depth| changes || depth.load.is_some_and(|load| load != LoadOp::Load))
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

impl Frame {
    pub fn add_memory(&mut self, memory: Memory) -> usize {
        self.memories.push(memory);
        self.memories.len() - 1
    }

    /// The description of the target at a location.
    pub fn target(&self, location: &Location) -> Option<&TargetDescription> {
        self.memories[location.memory].target()
    }

    /// For each memory, the steps that write it, in order and without repeats.
    pub fn writers(&self) -> Vec<Vec<usize>> {
        self.users(|step| step.writes().map(|(memory, _)| memory).collect())
    }

    /// For each memory, the steps that read any version of it, in order and without repeats.
    pub fn readers(&self) -> Vec<Vec<usize>> {
        self.users(|step| step.reads().map(|read| read.memory).collect())
    }

    fn users(&self, memories: impl Fn(&Step) -> Vec<usize>) -> Vec<Vec<usize>> {
        let mut users = vec![Vec::new(); self.memories.len()];
        for (position, step) in self.steps.iter().enumerate() {
            memories(step).into_iter().for_each(|memory| users[memory].push(position));
        }
        users.iter_mut().for_each(Vec::dedup);
        users
    }

    /// Each step's position, by name.
    pub fn positions(&self) -> HashMap<String, usize> {
        self.steps.iter().enumerate().map(|(position, step)| (step.name.clone(), position)).collect()
    }

    /// A location as a script would write it.
    pub fn label(&self, Location { memory, part, after, previous }: &Location) -> String {
        let after = after.as_ref().map_or(String::new(), |step| format!(":after({step})"));
        format!("{}{after}{}{part}", self.memories[*memory].name, if *previous { ":previous()" } else { "" })
    }
}
