//! Which passes some contents depend on, before the frame has an order.

use std::collections::HashMap;

use crate::technique::resolved::{Location, ResolvedTechnique};

/// The writers of each resource, and the position of each pass. Intercepts change neither, so they are found once.
pub(super) struct Ancestry {
    writers: Vec<Vec<usize>>,
    positions: HashMap<String, usize>,
}

impl Ancestry {
    pub fn new(resolved: &ResolvedTechnique) -> Self {
        Self { writers: resolved.writers(), positions: resolved.positions() }
    }

    /// For each pass, whether it has to run before the contents at `location` exist.
    pub fn of(&self, resolved: &ResolvedTechnique, location: &Location) -> Vec<bool> {
        let Self { writers, positions } = self;
        let last_seen =
            |at: &Location| at.after.as_ref().and_then(|after| positions.get(after).copied()).unwrap_or(usize::MAX);
        let mut early_readers: HashMap<usize, Vec<(usize, usize)>> = HashMap::new();
        for (position, pass) in resolved.passes.iter().enumerate() {
            for at in pass.reads().filter(|at| at.after.is_some()) {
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
