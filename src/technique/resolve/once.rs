//! Refuses the orders of writers that `once` cannot honour.

use std::collections::HashMap;

use crate::render::Part;
use crate::source::{Code, Diagnostic};
use crate::technique::resolved::{ResolvedPass, ResolvedTechnique};

/// An error for each surviving `once` pass that writes where an every-frame pass has written before it. From the
/// second frame on, that pass would write alone.
pub(in crate::technique) fn check_once_writers(resolved: &ResolvedTechnique, survivors: &[bool]) -> Vec<Diagnostic> {
    let mut every_frame = HashMap::<usize, Vec<(Part, &ResolvedPass)>>::new();
    let mut errors = Vec::new();
    for (pass, _) in resolved.passes.iter().zip(survivors).filter(|(_, survives)| **survives) {
        for (resource, part) in pass.writes() {
            let earlier = every_frame.entry(resource).or_default();
            if !pass.once {
                earlier.push((part, pass));
            } else if let Some((_, first)) = earlier.iter().find(|(written, _)| written.overlaps(part)) {
                let message = format!(
                    "pass \"{}\" runs once, but writes \"{}\" after \"{}\", which runs every frame",
                    pass.name, resolved.resources[resource].name, first.name
                );
                let error = Diagnostic::error(Code::Order, message).at(pass.origin.clone());
                errors.push(
                    error
                        .with_related(first.origin.clone(), "this would undo it in the next frame")
                        .with_help("give both passes `once` or neither, or give this one a target of its own"),
                );
            }
        }
    }
    errors
}
