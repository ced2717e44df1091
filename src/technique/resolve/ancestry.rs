//! Which passes some contents depend on, before the frame has an order.

use std::collections::{HashMap, HashSet};

use crate::technique::resolved::{Location, ResolvedTechnique};

/// The writers of each resource, and the position of each pass. Intercepts change neither, so they are found once.
pub(super) struct Ancestry {
    writers: Vec<Vec<usize>>,
    positions: HashMap<String, usize>,
    /// Each pass, with each resource whose last version it was written to read. If it also reads an earlier version,
    /// it gets a copy of that, and so need not run before the later writers.
    reads_last: HashSet<(usize, usize)>,
}

impl Ancestry {
    pub fn new(resolved: &ResolvedTechnique) -> Self {
        let reads =
            resolved.passes.iter().enumerate().flat_map(|(position, pass)| pass.reads().map(move |at| (position, at)));
        let whole = reads.filter(|(_, at)| **at == Location::whole(at.resource));
        let reads_last = whole.map(|(position, at)| (position, at.resource)).collect();
        Self { writers: resolved.writers(), positions: resolved.positions(), reads_last }
    }

    /// For each pass, whether it has to run before the contents at `location` exist.
    pub fn of(&self, resolved: &ResolvedTechnique, location: &Location) -> Vec<bool> {
        let Self { writers, positions, reads_last } = self;
        let last_seen =
            |at: &Location| at.after.as_ref().and_then(|after| positions.get(after).copied()).unwrap_or(usize::MAX);
        let mut early_readers: HashMap<usize, Vec<(usize, usize)>> = HashMap::new();
        for (position, pass) in resolved.passes.iter().enumerate() {
            for at in pass.reads().filter(|at| at.after.is_some() && !reads_last.contains(&(position, at.resource))) {
                early_readers.entry(at.resource).or_default().push((last_seen(at), position));
            }
        }

        let mut found = vec![false; resolved.passes.len()];
        // For each resource, how many of its writers have been queued.
        let mut queued = vec![0; resolved.resources.len()];
        let mut writers_up_to = |resource: usize, last: usize| {
            let end = writers[resource].partition_point(|&writer| writer <= last).max(queued[resource]);
            &writers[resource][std::mem::replace(&mut queued[resource], end)..end]
        };
        let mut pending =
            if location.previous { Vec::new() } else { writers_up_to(location.resource, last_seen(location)).to_vec() };
        while let Some(position) = pending.pop() {
            if std::mem::replace(&mut found[position], true) {
                continue;
            }
            for at in resolved.passes[position].reads().filter(|at| !at.previous) {
                pending.extend(writers_up_to(at.resource, last_seen(at)));
            }
            for (resource, _) in resolved.passes[position].writes() {
                pending.extend(writers_up_to(resource, position));
                let overwritten =
                    early_readers.get(&resource).into_iter().flatten().filter(|(seen, _)| *seen < position);
                pending.extend(overwritten.map(|(_, reader)| reader));
            }
        }
        found
    }
}
