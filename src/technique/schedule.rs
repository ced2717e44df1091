//! Declares a frame in the graph IR, and compiles that.

use super::declare::OUTPUT;
use super::frame::{Access, Attached, Frame, Location, Memory, Slot, Step, StepWork};
use crate::render::{
    CompiledGraph, GraphError, LoadOp, Pass, PassKind, Read, ReadKind, RenderGraph, Resource, ResourceId, Storage,
    Write, WriteKind,
};
use crate::source::Diagnostics;

/// A frame's compiled graph. Its passes are numbered as the frame's steps are.
pub(super) struct Schedule {
    pub compiled: CompiledGraph,
    /// For each memory that is in the graph, its resource and, if that is read, its history.
    pub resources: Vec<[Option<ResourceId>; 2]>,
}

impl Schedule {
    /// For each step, whether it survives culling.
    pub fn survivors(&self) -> Vec<bool> {
        let mut live = vec![false; self.compiled.graph().passes().len()];
        self.compiled.order().iter().for_each(|pass| live[pass.index()] = true);
        live
    }
}

/// Orders, culls and, if `share` is set, aliases.
pub(super) fn schedule(frame: &Frame, share: bool) -> Result<Schedule, Diagnostics> {
    let mut builder = Builder { frame, graph: RenderGraph::new(&frame.name), resources: Vec::new() };
    builder.add_resources().map_err(|error| Diagnostics::from_iter([error]))?;
    let rejected: Diagnostics = frame.steps.iter().filter_map(|step| builder.add_step(step).err()).collect();
    if rejected.has_errors() {
        return Err(rejected);
    }
    let compiled = builder.graph.into_compiled(share).map_err(Diagnostics::from_iter)?;
    Ok(Schedule { compiled, resources: builder.resources })
}

struct Builder<'a> {
    frame: &'a Frame,
    graph: RenderGraph,
    resources: Vec<[Option<ResourceId>; 2]>,
}

impl Builder<'_> {
    fn add_resources(&mut self) -> Result<(), GraphError> {
        let memories = &self.frame.memories;
        let mut wanted: Vec<_> = memories.iter().map(|memory| [!memory.optional, false]).collect();
        for step in &self.frame.steps {
            step.writes().for_each(|(memory, _)| wanted[memory][0] = true);
            step.reads().for_each(|read| wanted[read.memory] = [true, wanted[read.memory][1] || read.previous]);
        }
        self.resources = vec![[None; 2]; memories.len()];
        // The output comes last, where a reader of the dump looks for it.
        for memory in (OUTPUT + 1..memories.len()).chain([OUTPUT]).filter(|&memory| wanted[memory][0]) {
            let id = self.graph.add_resource(resource(&memories[memory]))?;
            self.resources[memory] = [Some(id), wanted[memory][1].then(|| self.graph.history(id)).transpose()?];
        }
        Ok(())
    }

    fn add_step(&mut self, step: &Step) -> Result<(), GraphError> {
        let owner = step.origin.as_ref().map(|origin| &*origin.file.owner).filter(|owner| !owner.is_empty());
        let owner = if step.generated { "jess" } else { owner.unwrap_or("host") };
        let mut pass = Pass::new(&step.name, owner, kind(step.work)).at(step.origin.clone());
        (pass.keep, pass.fused) = (step.keep, step.fused.clone());
        pass.reads = self.reads(step);
        pass.writes = self.writes(step);
        self.graph.add_pass(pass).map(drop)
    }

    /// Sorted and without repeats, so that the order of a program's lines does not show in dumps.
    fn reads(&self, step: &Step) -> Vec<Read> {
        let slots = step.slots.iter().filter(|slot| slot.reads()).filter_map(|slot| {
            let mut read = self.read(slot.location()?, self.read_kind(step, slot))?;
            read.origin.clone_from(&slot.origin);
            Some(read)
        });
        let tested = step.depth.iter().filter(|_| !step.writes_depth());
        let mut reads: Vec<_> =
            slots.chain(tested.filter_map(|depth| self.read(&depth.at, ReadKind::DepthTest))).collect();
        let key = |read: &Read| (read.resource, read.part.mip, read.part.layer, read.after.clone(), read.kind as u8);
        reads.sort_by_key(key);
        reads.dedup_by(|a, b| key(a) == key(b));
        reads
    }

    fn read_kind(&self, step: &Step, slot: &Slot) -> ReadKind {
        match slot.location().map(|at| self.frame.memories[at.memory].kind.storage()) {
            _ if step.work == StepWork::Copy => ReadKind::Copy,
            _ if slot.access == Access::Indirect => ReadKind::Indirect,
            Some(Storage::Buffer(_)) => ReadKind::Buffer,
            Some(Storage::DepthTarget(_)) => ReadKind::DepthTexture,
            _ => ReadKind::Texture,
        }
    }

    fn writes(&self, step: &Step) -> Vec<Write> {
        let attach = |attached: &Attached, kind| {
            let mut write = self.write(&attached.at, kind, attached.load.unwrap_or(LoadOp::Load))?;
            write.store = attached.store;
            Some(write)
        };
        let colors = step.colors.iter().map(|color| attach(color, WriteKind::Color));
        let depth = step.depth.iter().filter(|_| step.writes_depth()).map(|depth| attach(depth, WriteKind::Depth));
        let resolves = step
            .colors
            .iter()
            .map(|color| self.write(&Location::whole(color.resolve?), WriteKind::Resolve, LoadOp::DontCare));
        let kind = if step.work == StepWork::Copy { WriteKind::Copy } else { WriteKind::Storage };
        let stores = step.slots.iter().map(|slot| {
            let Access::Store(load) = slot.access else { return None };
            let mut write = self.write(slot.location()?, kind, load)?;
            write.origin.clone_from(&slot.origin);
            Some(write)
        });
        colors.chain(depth).chain(resolves).chain(stores).flatten().collect()
    }

    fn read(&self, at: &Location, kind: ReadKind) -> Option<Read> {
        let mut read = Read::new(self.resources[at.memory][usize::from(at.previous)]?, kind).part(at.part);
        read.after.clone_from(&at.after);
        Some(read)
    }

    fn write(&self, at: &Location, kind: WriteKind, load: LoadOp) -> Option<Write> {
        let mut write = Write::new(self.resources[at.memory][0]?, kind, load).part(at.part);
        write.after.clone_from(&at.after);
        Some(write)
    }
}

fn resource(memory: &Memory) -> Resource {
    let resource = Resource::new(&memory.name, memory.kind.storage());
    let mut resource = resource.with_residency(memory.residency).at(memory.origin.clone());
    resource.alias_class.clone_from(&memory.alias_class);
    (resource.initial_usage, resource.final_usage) = (memory.initial_usage, memory.final_usage);
    resource
}

fn kind(work: StepWork) -> PassKind {
    match work {
        StepWork::Mesh(_) => PassKind::Mesh,
        StepWork::Fullscreen => PassKind::Fullscreen,
        StepWork::Draw { .. } | StepWork::DrawIndirect(_) => PassKind::Draw,
        StepWork::Compute(_) | StepWork::ComputeIndirect => PassKind::Compute,
        StepWork::Copy => PassKind::Copy,
    }
}
