//! Which steps some contents depend on, before the frame has an order.

use std::collections::HashMap;

use crate::technique::frame::{Frame, Location};

/// What a frame's steps write and are called, which intercepts do not change.
pub(super) struct Ancestry {
    writers: Vec<Vec<usize>>,
    positions: HashMap<String, usize>,
}

impl Ancestry {
    pub fn new(frame: &Frame) -> Self {
        Self { writers: frame.writers(), positions: frame.positions() }
    }

    /// For each step, whether it has to run before the contents at `location` exist.
    pub fn of(&self, frame: &Frame, location: &Location) -> Vec<bool> {
        let Self { writers, positions } = self;
        let last_seen =
            |at: &Location| at.after.as_ref().and_then(|after| positions.get(after).copied()).unwrap_or(usize::MAX);
        let mut early_readers: HashMap<usize, Vec<(usize, usize)>> = HashMap::new();
        for (position, step) in frame.steps.iter().enumerate() {
            for at in step.reads().filter(|at| at.after.is_some()) {
                early_readers.entry(at.memory).or_default().push((last_seen(at), position));
            }
        }

        let mut found = vec![false; frame.steps.len()];
        // For each memory, how many of its writers have been queued.
        let mut queued = vec![0; frame.memories.len()];
        let mut writers_up_to = |memory: usize, last: usize| {
            let end = writers[memory].partition_point(|&writer| writer <= last).max(queued[memory]);
            &writers[memory][std::mem::replace(&mut queued[memory], end)..end]
        };
        let mut pending =
            if location.previous { Vec::new() } else { writers_up_to(location.memory, last_seen(location)).to_vec() };
        while let Some(position) = pending.pop() {
            if std::mem::replace(&mut found[position], true) {
                continue;
            }
            for at in frame.steps[position].reads().filter(|at| !at.previous) {
                pending.extend(writers_up_to(at.memory, last_seen(at)));
            }
            for (memory, _) in frame.steps[position].writes() {
                pending.extend(writers_up_to(memory, position));
                let overwritten = early_readers.get(&memory).into_iter().flatten().filter(|(seen, _)| *seen < position);
                pending.extend(overwritten.map(|(_, reader)| reader));
            }
        }
        found
    }
}
