//! Hands intercepts' replacements to the readers of their targets.

use std::collections::HashMap;

use super::names::Names;
use crate::source::{Diagnostic, Diagnostics, SourceOrigin};
use crate::technique::frame::{Access, Frame, Location, Slot, Source};
use crate::technique::graph::Schedule;

/// One intercept.
pub(in crate::technique) struct Replaced {
    name: String,
    pub(super) target: Location,
    pub(super) replacement: Source,
    pub(super) origin: Option<SourceOrigin>,
}

pub(super) fn collect(names: &Names, errors: &mut Diagnostics) -> Vec<Replaced> {
    let mut replaced = Vec::new();
    for intercept in &names.technique.intercepts {
        let (name, origin) = (names.technique.view_name(intercept.target), intercept.origin.clone());
        match (names.source(intercept.target), names.source(intercept.replacement)) {
            (Ok(Source::Memory(target)), Ok(replacement)) => {
                replaced.push(Replaced { name, target, replacement, origin })
            }
            (_, replacement) => errors.extend(replacement.err().map(|error| error.at(origin))),
        }
    }
    replaced
}

/// Applies the intercepts in order. Each leaves alone the passes that its replacement depends on,
/// so none can close a cycle.
pub(super) fn apply(frame: &mut Frame, replaced: &[Replaced]) {
    if replaced.is_empty() {
        return;
    }
    let ancestry = Ancestry::new(frame);
    let written: Vec<Vec<Slot>> = frame.steps.iter().map(|step| step.slots.clone()).collect();
    for Replaced { target, replacement, .. } in replaced {
        let feeds_replacement = match replacement {
            Source::Memory(replacement) => ancestry.of(frame, replacement),
            _ => vec![false; frame.steps.len()],
        };
        let readers = frame.steps.iter_mut().zip(&written).zip(feeds_replacement).filter(|(_, feeds)| !feeds);
        for (slot, written) in readers.flat_map(|((step, written), _)| step.slots.iter_mut().zip(written)) {
            let names_target = [slot.location(), written.location()].contains(&Some(target));
            if names_target && matches!(slot.access, Access::Read | Access::Measure) {
                slot.source = replacement.clone();
            }
        }
        frame.memories[target.memory].optional = true;
    }
}

/// What a frame's steps write and are called, which intercepts do not change.
struct Ancestry {
    writers: Vec<Vec<usize>>,
    positions: HashMap<String, usize>,
}

impl Ancestry {
    fn new(frame: &Frame) -> Self {
        Self { writers: frame.writers(), positions: frame.positions() }
    }

    /// For each step, whether it has to run before the contents at `location` exist.
    fn of(&self, frame: &Frame, location: &Location) -> Vec<bool> {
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

/// A warning for each of the author's culled passes. Those that an intercept displaced share one.
pub(in crate::technique) fn culling_warnings(frame: &Frame, schedule: &Schedule, replaced: &[Replaced]) -> Diagnostics {
    let mut culled: Vec<_> = schedule.compiled.culled().iter().map(|pass| pass.index()).collect();
    culled.retain(|&position| !frame.steps[position].generated);
    let (mut warnings, mut ancestry) = (Diagnostics::default(), None);
    for Replaced { name, target, origin, .. } in replaced.iter().rev() {
        if culled.is_empty() {
            break;
        }
        let feeds_target = ancestry.get_or_insert_with(|| Ancestry::new(frame)).of(frame, target);
        let displaced = culled.extract_if(.., |position| feeds_target[*position]);
        let names: Vec<_> = displaced.map(|position| format!("\"{}\"", frame.steps[position].name)).collect();
        let passes = match &names[..] {
            [] => continue,
            [name] => format!("pass {name} is"),
            names => format!("passes {} are", names.join(", ")),
        };
        warnings.push(
            Diagnostic::warning(format!("{passes} culled: nothing uses \"{name}\" once it is intercepted"))
                .at(origin.clone()),
        );
    }
    warnings.extend(culled.into_iter().map(|position| {
        let step = &frame.steps[position];
        let warning = Diagnostic::warning(format!("pass \"{}\" is culled: nothing uses what it writes", step.name));
        warning
            .at(step.origin.clone())
            .with_help("read what it writes in a pass that reaches the output, or give it keep = true")
    }));
    warnings
}
