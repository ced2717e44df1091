//! Turns declarations into a [`ResolvedTechnique`], in which nothing is left to infer.

mod ancestry;
mod binds;
mod contents;
mod copies;
mod geometry;
mod intercept;
mod locations;
mod material_rows;
mod model_ids;
mod once;
mod output;
mod passes;
mod shape;
mod slots;
mod snapshots;
mod unattached;
mod warnings;

pub(super) use contents::persist;
pub(super) use copies::{copy_pass, resolve_samples};
pub(super) use intercept::Replaced;
pub(super) use model_ids::model_id_warning;
pub(super) use once::check_once_writers;
pub(super) use output::{STAND_IN, lone_extension, presenting_pass, swap_output_names};
pub(super) use warnings::culling_warnings;

use super::declare::{Technique, before};
use super::resolved::ResolvedTechnique;
use crate::plan::Capabilities;
use crate::source::Diagnostics;
use locations::Locations;

/// The frame, without the passes that have errors, and the targets that are intercepted in it.
pub(super) fn resolve(
    technique: &Technique,
    capabilities: &Capabilities,
    errors: &mut Diagnostics,
) -> (ResolvedTechnique, Vec<Replaced>) {
    let (order, misplaced) = before::registration_order(technique);
    errors.extend(misplaced);
    let (locations, resources) = Locations::new(technique);
    let passes = passes::of_passes(&locations, &order, errors);
    let mut resolved = ResolvedTechnique { name: technique.name().to_owned(), resources, passes };
    if errors.is_empty() {
        material_rows::narrow(&mut resolved);
    }

    let mut replaced = intercept::collect(&locations, errors);
    unattached::attach_stand_ins(technique, &mut resolved);
    shape::share_least_sizes(&mut resolved, errors);
    shape::cover_least_sizes(&mut resolved);
    output::stand_in(&mut resolved, &mut replaced, capabilities);
    intercept::apply(&mut resolved, &replaced);
    output::present_exactly(&mut resolved);
    contents::choose_loads(&mut resolved);
    copies::resolve_samples(&mut resolved, capabilities);
    snapshots::add(&mut resolved, &replaced, errors);
    contents::persist(&mut resolved, errors);
    (resolved, replaced)
}
