//! The graph as a backend runs it.

use std::sync::Arc;

use super::cells::Cells;
use super::versions::{Links, Versions};
use super::{
    AliasGroup, Dependency, GraphError, GraphErrorKind, Lifetime, PassId, RenderGraph, Residency, ResourceId, alias,
    cull, order,
};

/// A graph with its order, lifetimes and memory decided. Its `Display` is the dump.
#[derive(Clone, Debug)]
pub struct CompiledGraph {
    graph: Arc<RenderGraph>,
    order: Vec<PassId>,
    culled: Vec<PassId>,
    links: Vec<Links>,
    lifetimes: Vec<Option<Lifetime>>,
    alias_groups: Vec<AliasGroup>,
}

impl RenderGraph {
    /// Orders the passes, drops dead work and plans memory.
    ///
    /// # Errors
    /// Every fault that takes more than one declaration to see.
    pub fn compile(&self) -> Result<CompiledGraph, Vec<GraphError>> {
        self.clone().into_compiled(true)
    }

    /// As [`RenderGraph::compile`], but resources share memory only if `share` is set.
    pub(crate) fn into_compiled(self, share: bool) -> Result<CompiledGraph, Vec<GraphError>> {
        let cells = Cells::new(&self);
        let (sorted, live) = self.schedule(&cells)?;
        let (order, mut culled): (Vec<_>, Vec<_>) = sorted.into_iter().partition(|pass| live[pass.0]);
        culled.sort_unstable();
        // Linked again without the culled passes, so that no dependency runs through one.
        let links = Versions::resolve(&self, &cells, |pass| live[pass.0]).links;
        let lifetimes = alias::lifetimes(&self, &order);
        let alias_groups = alias::group(&self, &lifetimes, share);
        Ok(CompiledGraph { graph: Arc::new(self), order, culled, links, lifetimes, alias_groups })
    }

    /// Every pass in order, and for each whether it survives.
    fn schedule(&self, cells: &Cells) -> Result<(Vec<PassId>, Vec<bool>), Vec<GraphError>> {
        let versions = Versions::resolve(self, cells, |_| true);
        match (order::sort(self, &versions.links), cull::survivors(self, &versions), self.unused()) {
            (Ok(sorted), Ok(live), unused) if unused.is_empty() && versions.errors.is_empty() => Ok((sorted, live)),
            (sorted, live, unused) => {
                Err(unused.into_iter().chain(versions.errors).chain(sorted.err()).chain(live.err()).collect())
            }
        }
    }

    fn unused(&self) -> Vec<GraphError> {
        let mut used = vec![false; self.resources.len()];
        for id in self.passes.iter().flat_map(|pass| pass.resources()) {
            used[self[id].history_of.unwrap_or(id).index()] = true;
        }
        let unused = self
            .resources
            .iter()
            .zip(used)
            .filter(|(resource, used)| !used && resource.residency == Residency::Transient);
        unused
            .map(|(resource, _)| {
                GraphErrorKind::UnusedResource { resource: resource.name.clone() }.at(resource.origin.clone())
            })
            .collect()
    }
}

impl CompiledGraph {
    /// What was declared.
    pub fn graph(&self) -> &RenderGraph {
        &self.graph
    }

    /// The surviving passes, in the order that they run.
    pub fn order(&self) -> &[PassId] {
        &self.order
    }

    /// The passes whose work nothing uses, in registration order.
    pub fn culled(&self) -> &[PassId] {
        &self.culled
    }

    /// The surviving passes that a surviving pass has to follow, once for each resource and reason.
    pub fn dependencies(&self, pass: PassId) -> &[Dependency] {
        &self.links[pass.0].dependencies
    }

    /// The version that each read of a surviving pass sees. Version 0 is what a resource holds
    /// when the frame starts, and each surviving write adds one.
    pub fn versions_read(&self, pass: PassId) -> &[u32] {
        &self.links[pass.0].read
    }

    /// The version that each write of a surviving pass makes.
    pub fn versions_written(&self, pass: PassId) -> &[u32] {
        &self.links[pass.0].written
    }

    /// When a resource is in use, if a surviving pass needs it.
    pub fn lifetime(&self, resource: ResourceId) -> Option<Lifetime> {
        self.lifetimes[resource.index()]
    }

    /// The allocations of the transient resources. Each used one is in exactly one group.
    pub fn alias_groups(&self) -> &[AliasGroup] {
        &self.alias_groups
    }

    /// The resources of each texture or buffer: the alias groups, and then each that has its own.
    pub fn allocations(&self) -> Vec<Vec<ResourceId>> {
        let used = self.graph.resources().filter(|(id, _)| self.lifetime(*id).is_some());
        let alone =
            used.filter(|(_, resource)| resource.residency != super::Residency::Transient).map(|(id, _)| vec![id]);
        self.alias_groups.iter().map(|group| group.members.clone()).chain(alone).collect()
    }

    /// The bytes that transient resources take at a viewport size.
    pub fn transient_bytes(&self, viewport: [u32; 2]) -> u64 {
        self.bytes(self.alias_groups.iter().map(|group| group.members[0]), viewport)
    }

    /// The bytes that they would take if none shared memory.
    pub fn unaliased_bytes(&self, viewport: [u32; 2]) -> u64 {
        self.bytes(self.alias_groups.iter().flat_map(|group| group.members.iter().copied()), viewport)
    }

    fn bytes(&self, resources: impl Iterator<Item = ResourceId>, viewport: [u32; 2]) -> u64 {
        resources.map(|id| self.graph[id].storage.bytes(viewport)).fold(0, u64::saturating_add)
    }
}
