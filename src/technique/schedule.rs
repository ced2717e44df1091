//! Declares a resolved technique in the graph IR, and compiles that.

use super::declare::OUTPUT;
use super::resolved::{Location, ResolvedPass, ResolvedResource, ResolvedTechnique, Slot, SlotAccess};
use crate::plan::{Attachment, Work};
use crate::render::{
    CompiledGraph, GraphError, LoadOp, Pass, PassKind, Read, ReadKind, RenderGraph, Resource, ResourceId, Storage,
    Write, WriteKind,
};
use crate::source::Diagnostics;

/// A technique's compiled graph. Its passes are numbered as the frame's passes are.
pub(super) struct Schedule {
    pub compiled: CompiledGraph,
    /// For each resource that is in the graph, its resource and, if that is read, its history.
    pub ids: Vec<[Option<ResourceId>; 2]>,
}

impl Schedule {
    /// For each pass, whether it survives culling.
    pub fn survivors(&self) -> Vec<bool> {
        let mut live = vec![false; self.compiled.graph().passes().len()];
        self.compiled.order().iter().for_each(|pass| live[pass.index()] = true);
        live
    }
}

/// Orders, culls and, if `share` is set, aliases.
pub(super) fn schedule(resolved: &ResolvedTechnique, share: bool) -> Result<Schedule, Diagnostics> {
    let mut builder = Builder { resolved, graph: RenderGraph::new(&resolved.name), ids: Vec::new() };
    builder.add_resources().map_err(|error| Diagnostics::from_iter([error]))?;
    let rejected: Diagnostics = resolved.passes.iter().filter_map(|pass| builder.add_pass(pass).err()).collect();
    if rejected.has_errors() {
        return Err(rejected);
    }
    let compiled = builder.graph.into_compiled(share).map_err(Diagnostics::from_iter)?;
    Ok(Schedule { compiled, ids: builder.ids })
}

struct Builder<'a> {
    resolved: &'a ResolvedTechnique,
    graph: RenderGraph,
    ids: Vec<[Option<ResourceId>; 2]>,
}

impl Builder<'_> {
    fn add_resources(&mut self) -> Result<(), GraphError> {
        let resources = &self.resolved.resources;
        let mut wanted: Vec<_> = resources.iter().map(|resource| [!resource.optional, false]).collect();
        for pass in &self.resolved.passes {
            pass.writes().for_each(|(resource, _)| wanted[resource][0] = true);
            pass.reads().for_each(|read| wanted[read.resource] = [true, wanted[read.resource][1] || read.previous]);
        }
        self.ids = vec![[None; 2]; resources.len()];
        // The output comes last, where a reader of the dump looks for it.
        for resource in (OUTPUT + 1..resources.len()).chain([OUTPUT]).filter(|&resource| wanted[resource][0]) {
            let id = self.graph.add_resource(graph_resource(&resources[resource]))?;
            self.ids[resource] = [Some(id), wanted[resource][1].then(|| self.graph.history(id)).transpose()?];
        }
        Ok(())
    }

    fn add_pass(&mut self, pass: &ResolvedPass) -> Result<(), GraphError> {
        let owner = pass.origin.as_ref().map(|origin| &*origin.file.owner).filter(|owner| !owner.is_empty());
        let owner = if pass.generated { "jess" } else { owner.unwrap_or("host") };
        let mut declared = Pass::new(&pass.name, owner, kind(pass.work)).at(pass.origin.clone());
        (declared.keep, declared.fused) = (pass.keep, pass.fused.clone());
        declared.reads = self.reads(pass);
        declared.writes = self.writes(pass);
        self.graph.add_pass(declared).map(drop)
    }

    /// Sorted and without repeats, so that the order of a program's lines does not show in dumps.
    fn reads(&self, pass: &ResolvedPass) -> Vec<Read> {
        let slots = pass.slots.iter().filter(|slot| slot.reads()).filter_map(|slot| {
            let mut read = self.read(slot.location()?, self.read_kind(pass, slot))?;
            read.origin.clone_from(&slot.origin);
            Some(read)
        });
        let tested = pass.depth.iter().filter(|_| !pass.writes_depth());
        let mut reads: Vec<_> =
            slots.chain(tested.filter_map(|depth| self.read(&depth.target, ReadKind::DepthTest))).collect();
        let key = |read: &Read| (read.resource, read.part.mip, read.part.layer, read.after.clone(), read.kind as u8);
        reads.sort_by_key(key);
        reads.dedup_by(|a, b| key(a) == key(b));
        reads
    }

    fn read_kind(&self, pass: &ResolvedPass, slot: &Slot) -> ReadKind {
        match slot.location().map(|at| self.resolved.resources[at.resource].kind.storage()) {
            _ if pass.is_copy() => ReadKind::Copy,
            _ if slot.access == SlotAccess::Indirect => ReadKind::Indirect,
            _ if slot.access == SlotAccess::Indices => ReadKind::Indices,
            Some(Storage::Buffer(_)) => ReadKind::Buffer,
            Some(storage) if storage.is_depth() => ReadKind::DepthTexture,
            _ => ReadKind::Texture,
        }
    }

    fn writes(&self, pass: &ResolvedPass) -> Vec<Write> {
        let attach = |attached: &Attachment<Location>, kind| {
            let mut write = self.write(&attached.target, kind, attached.load.unwrap_or(LoadOp::Load))?;
            write.store = attached.store;
            Some(write)
        };
        let colors = pass.colors.iter().map(|color| attach(color, WriteKind::Color));
        let depth = pass.depth.iter().filter(|_| pass.writes_depth()).map(|depth| attach(depth, WriteKind::Depth));
        let resolves =
            pass.colors.iter().map(|color| self.write(color.resolve.as_ref()?, WriteKind::Resolve, LoadOp::DontCare));
        let kind = if pass.is_copy() { WriteKind::Copy } else { WriteKind::Storage };
        let stores = pass.slots.iter().map(|slot| {
            let SlotAccess::Store(load) = slot.access else { return None };
            let mut write = self.write(slot.location()?, kind, load)?;
            write.origin.clone_from(&slot.origin);
            Some(write)
        });
        colors.chain(depth).chain(resolves).chain(stores).flatten().collect()
    }

    fn read(&self, at: &Location, kind: ReadKind) -> Option<Read> {
        let mut read = Read::new(self.ids[at.resource][usize::from(at.previous)]?, kind).part(at.part);
        read.after.clone_from(&at.after);
        Some(read)
    }

    fn write(&self, at: &Location, kind: WriteKind, load: LoadOp) -> Option<Write> {
        let mut write = Write::new(self.ids[at.resource][0]?, kind, load).part(at.part);
        write.after.clone_from(&at.after);
        Some(write)
    }
}

fn graph_resource(resource: &ResolvedResource) -> Resource {
    let declared = Resource::new(&resource.name, resource.kind.storage());
    let mut declared = declared.with_residency(resource.residency).at(resource.origin.clone());
    declared.alias_class.clone_from(&resource.alias_class);
    (declared.initial_usage, declared.final_usage) = (resource.initial_usage, resource.final_usage);
    declared
}

fn kind(work: Option<Work>) -> PassKind {
    match work {
        Some(Work::Mesh(_)) => PassKind::Mesh,
        Some(Work::Fullscreen) => PassKind::Fullscreen,
        Some(Work::Draw { .. } | Work::DrawIndirect(_)) => PassKind::Draw,
        Some(Work::Compute(_) | Work::ComputeIndirect) => PassKind::Compute,
        None => PassKind::Copy,
    }
}
