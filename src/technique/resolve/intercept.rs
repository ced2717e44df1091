//! Hands intercepts' replacements to the readers of their targets.

use super::ancestry::Ancestry;
use super::locations::Locations;
use crate::source::{Diagnostics, SourceOrigin};
use crate::technique::resolved::{Location, ResolvedTechnique, Slot, SlotAccess, SlotSource};

/// One intercept.
pub(in crate::technique) struct Replaced {
    pub(super) name: String,
    pub(super) target: Location,
    pub(super) replacement: SlotSource,
    pub(super) origin: Option<SourceOrigin>,
}

pub(super) fn collect(locations: &Locations, errors: &mut Diagnostics) -> Vec<Replaced> {
    let mut replaced = Vec::new();
    for intercept in &locations.technique.intercepts {
        let (name, origin) = (locations.technique.view_name(intercept.target), intercept.origin.clone());
        match (locations.source(intercept.target), locations.source(intercept.replacement)) {
            (Ok(SlotSource::Resource(target)), Ok(replacement)) => {
                replaced.push(Replaced { name, target, replacement, origin })
            }
            (_, replacement) => errors.extend(replacement.err().map(|error| error.at(origin))),
        }
    }
    replaced
}

/// Applies the intercepts in order. Each leaves alone the passes that its replacement depends on,
/// so none can close a cycle.
pub(super) fn apply(resolved: &mut ResolvedTechnique, replaced: &[Replaced]) {
    if replaced.is_empty() {
        return;
    }
    let ancestry = Ancestry::new(resolved);
    let written: Vec<Vec<Slot>> = resolved.passes.iter().map(|pass| pass.slots.clone()).collect();
    for Replaced { target, replacement, .. } in replaced {
        let feeds_replacement = match replacement {
            SlotSource::Resource(replacement) => ancestry.of(resolved, replacement),
            _ => vec![false; resolved.passes.len()],
        };
        let readers = resolved.passes.iter_mut().zip(&written).zip(feeds_replacement).filter(|(_, feeds)| !feeds);
        for (slot, written) in readers.flat_map(|((pass, written), _)| pass.slots.iter_mut().zip(written)) {
            let names_target = [slot.location(), written.location()].contains(&Some(target));
            if names_target && matches!(slot.access, SlotAccess::Read | SlotAccess::Measure) {
                slot.source = replacement.clone();
            }
        }
        resolved.resources[target.resource].optional = true;
    }
}
