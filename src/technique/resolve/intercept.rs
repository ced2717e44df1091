//! Hands intercepts' replacements to the readers of their targets.

use super::ancestry::Ancestry;
use super::names::Names;
use crate::source::{Diagnostics, SourceOrigin};
use crate::technique::frame::{Access, Frame, Location, Slot, Source};

/// One intercept.
pub(in crate::technique) struct Replaced {
    pub(super) name: String,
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
