//! Measures how long each resource is in use, and shares memory between those that never meet.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use super::{PassId, RenderGraph, Residency, ResourceId};

/// The positions in the compiled order of a resource's first and last pass, both inclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Lifetime {
    pub first: usize,
    pub last: usize,
}

impl Lifetime {
    /// Whether some pass lies in both.
    pub fn overlaps(self, other: Self) -> bool {
        self.first <= other.last && other.first <= self.last
    }
}

/// Transient resources that share one allocation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AliasGroup {
    /// In order of first use. There is at least one.
    pub members: Vec<ResourceId>,
}

/// For each resource, its lifetime if a pass of `order` uses it. A resource whose history is read
/// lasts until the frame ends, which is when it is copied.
pub(super) fn lifetimes(graph: &RenderGraph, order: &[PassId]) -> Vec<Option<Lifetime>> {
    let mut lifetimes = vec![None; graph.resources.len()];
    for (position, &pass) in order.iter().enumerate() {
        for resource in graph[pass].resources() {
            lifetimes[resource.index()].get_or_insert(Lifetime { first: position, last: position }).last = position;
        }
    }
    // History is registered after its source, so going backwards also serves history of history.
    for (index, resource) in graph.resources.iter().enumerate().rev() {
        if let Some(source) = resource.history_of.filter(|_| lifetimes[index].is_some()) {
            let last = order.len() - 1;
            lifetimes[source.index()].get_or_insert(Lifetime { first: last, last }).last = last;
        }
    }
    lifetimes
}

/// A description as a key. A registered target's scale is never NaN, so it equals itself.
#[derive(PartialEq, Hash)]
struct Pooled(super::Storage);

impl Eq for Pooled {}

/// The alias groups of the resources that have one description and class.
#[derive(Default)]
struct Pool {
    /// The groups that are still in use, each with the last pass that uses it, soonest first.
    busy: BinaryHeap<Reverse<(usize, usize)>>,
    free: BinaryHeap<Reverse<usize>>,
}

/// Puts each used transient resource, in order of first use, into the earliest group that is free.
pub(super) fn group(graph: &RenderGraph, lifetimes: &[Option<Lifetime>], share: bool) -> Vec<AliasGroup> {
    let transients = graph.resources().filter(|(_, resource)| resource.residency == Residency::Transient);
    let mut used: Vec<_> = transients.filter_map(|(id, _)| Some((id, lifetimes[id.index()]?))).collect();
    used.sort_by_key(|(_, lifetime)| lifetime.first);

    let mut groups: Vec<AliasGroup> = Vec::new();
    let mut pools: HashMap<_, Pool> = HashMap::new();
    for (id, lifetime) in used {
        let pool = pools.entry((Pooled(graph[id].storage), &graph[id].alias_class)).or_default();
        while let Some(&Reverse((_, group))) = pool.busy.peek().filter(|busy| share && busy.0.0 < lifetime.first) {
            pool.busy.pop();
            pool.free.push(Reverse(group));
        }
        let Reverse(group) = pool.free.pop().unwrap_or_else(|| {
            groups.push(AliasGroup { members: Vec::new() });
            Reverse(groups.len() - 1)
        });
        groups[group].members.push(id);
        pool.busy.push(Reverse((lifetime.last, group)));
    }
    groups
}
