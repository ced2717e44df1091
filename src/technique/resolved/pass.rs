//! One pass of a resolved technique, with all that it touches.

use std::sync::Arc;

use super::Location;
use crate::plan::{Attachment, ImageSource, ModelSource, ObjectFilter, PassCamera, RasterState, Work};
use crate::render::{LoadOp, Part};
use crate::shader::wgsl::WgslModule;
use crate::shader::{Compare, Program, Tag};
use crate::source::{Code, Diagnostic, SourceOrigin};

/// A pass, the author's or the compiler's.
#[derive(Clone, Debug)]
pub(crate) struct ResolvedPass {
    pub name: String,
    pub origin: Option<SourceOrigin>,
    pub generated: bool,
    pub keep: bool,
    pub once: bool,
    pub fused: Vec<String>,
    /// `None` for a copy from its first slot to its second, which becomes a transfer. Indirect work takes its
    /// counts from the slot with [`SlotAccess::Indirect`].
    pub work: Option<Work>,
    /// Its program, whose textures and buffers are tagged with positions in `slots`. A copy has none.
    pub program: Arc<Program>,
    /// Whether its program can discard.
    pub discards: bool,
    /// What it reads and stores to, attachments apart.
    pub slots: Vec<Slot>,
    pub colors: Vec<Attachment<Location>>,
    /// Its load is `None` until the defaults are applied, and afterwards if it is read-only.
    pub depth: Option<Attachment<Location>>,
    pub state: RasterState,
    pub camera: Option<PassCamera>,
    pub model: Option<Arc<ModelSource>>,
    pub filter: ObjectFilter,
    pub instances: u32,
    /// Whether its program has yet to be changed so that `instanceIndex` counts the copies of one object.
    pub must_number_copies: bool,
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

#[derive(Clone, Debug)]
pub(crate) struct Slot {
    pub source: SlotSource,
    pub access: SlotAccess,
    /// Where it is first used.
    pub origin: Option<SourceOrigin>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum SlotSource {
    Resource(Location),
    Image(Arc<ImageSource>),
    Solid([f32; 4]),
    Checker,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SlotAccess {
    /// Only its size, which for memory is worked out without binding it.
    Measure,
    Read,
    /// The single samples of a multisampled target.
    ReadSamples,
    Indirect,
    Indices,
    /// The load is [`LoadOp::Load`] until the defaults are applied.
    Store(LoadOp),
}

impl Slot {
    pub fn new(location: Location, access: SlotAccess) -> Self {
        Self { source: SlotSource::Resource(location), access, origin: None }
    }

    pub fn location(&self) -> Option<&Location> {
        match &self.source {
            SlotSource::Resource(location) => Some(location),
            _ => None,
        }
    }

    pub fn location_mut(&mut self) -> Option<&mut Location> {
        match &mut self.source {
            SlotSource::Resource(location) => Some(location),
            _ => None,
        }
    }

    pub fn redirect(&mut self, location: Location) {
        self.source = SlotSource::Resource(location);
    }

    pub fn reads(&self) -> bool {
        matches!(self.access, SlotAccess::Read | SlotAccess::ReadSamples | SlotAccess::Indirect | SlotAccess::Indices)
    }

    pub fn stores(&self) -> bool {
        matches!(self.access, SlotAccess::Store(_))
    }
}

impl ResolvedPass {
    /// A pass that the compiler made up, with nothing attached.
    pub fn generated(
        name: String,
        work: Option<Work>,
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
            model: None,
            filter: ObjectFilter::default(),
            instances: 1,
            must_number_copies: false,
            lowered: None,
        }
    }

    /// An error that starts with its name.
    pub fn error(&self, predicate: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error(Code::Pass, format!("pass \"{}\" {predicate}", self.name))
    }

    /// Whether it only copies its first slot to its second.
    pub fn is_copy(&self) -> bool {
        self.work.is_none()
    }

    /// The slot that a declaration of its program, or a binding, is tagged with.
    pub fn slot(&self, tag: Option<Tag>) -> Option<&Slot> {
        self.slots.get(tag?.slot()?)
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
        self.work == Some(Work::Fullscreen) && !(tests || alpha_to_coverage || wireframe || self.discards)
    }

    pub fn attachments(&self) -> impl Iterator<Item = &Attachment<Location>> {
        self.colors.iter().chain(&self.depth)
    }

    /// The contents that it reads, in slots or as read-only depth.
    pub fn reads(&self) -> impl Iterator<Item = &Location> {
        let tested = self.depth.iter().filter(|_| !self.writes_depth()).map(|depth| &depth.target);
        self.slots.iter().filter(|slot| slot.reads()).filter_map(Slot::location).chain(tested)
    }

    /// Each resource that it writes, with the mips and layers touched.
    pub fn writes(&self) -> impl Iterator<Item = (usize, Part)> {
        let attached = self.colors.iter().chain(self.depth.iter().filter(|_| self.writes_depth()));
        let resolved = self.colors.iter().filter_map(|color| Some((color.resolve.as_ref()?.resource, Part::default())));
        let stored = self.slots.iter().filter(|slot| slot.stores()).filter_map(Slot::location);
        let stored = stored.map(|at| (at.resource, if self.is_copy() { at.part } else { at.part.one_mip() }));
        attached
            .map(|attached| (attached.target.resource, attached.target.part.one_image()))
            .chain(resolved)
            .chain(stored)
    }

    /// Makes all that it reads from one location come from another.
    pub fn redirect_reads(&mut self, from: &Location, to: &Location) {
        let only_tests = !self.writes_depth();
        let tested = self.depth.iter_mut().filter(|_| only_tests).map(|depth| &mut depth.target);
        let read = self.slots.iter_mut().filter(|slot| slot.reads()).filter_map(Slot::location_mut);
        read.chain(tested).filter(|at| *at == from).for_each(|at| at.clone_from(to));
    }

    /// Every location that it names.
    pub fn locations_mut(&mut self) -> impl Iterator<Item = &mut Location> {
        let attached = self.colors.iter_mut().chain(&mut self.depth).map(|attached| &mut attached.target);
        self.slots.iter_mut().filter_map(Slot::location_mut).chain(attached)
    }
}
