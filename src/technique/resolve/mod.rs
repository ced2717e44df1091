//! Turns declarations into a [`Frame`], in which nothing is left to infer.

mod ancestry;
mod binds;
mod contents;
mod copies;
mod intercept;
mod names;
mod output;
mod shape;
mod slots;
mod steps;
mod warnings;

pub(super) use contents::persist;
pub(super) use copies::{copy_step, resolve_samples};
pub(super) use intercept::Replaced;
pub(super) use output::{STAND_IN, lone_extension, presenting_step, without_stand_in};
pub(super) use warnings::culling_warnings;

use super::frame::Frame;
use super::{Technique, arrange};
use crate::plan::Capabilities;
use crate::source::Diagnostics;
use names::Names;

/// The frame, without the passes that have errors, and the targets that are intercepted in it.
pub(super) fn resolve(
    technique: &Technique,
    capabilities: &Capabilities,
    errors: &mut Diagnostics,
) -> (Frame, Vec<Replaced>) {
    let (order, misplaced) = arrange::registration_order(technique);
    errors.extend(misplaced);
    let (names, memories) = Names::new(technique);
    let steps = steps::of_passes(&names, &order, errors);
    let mut frame = Frame { name: technique.name().to_owned(), memories, steps };

    let mut replaced = intercept::collect(&names, errors);
    shape::share_least_sizes(&mut frame, errors);
    shape::cover_least_sizes(&mut frame);
    output::stand_in(&mut frame, &mut replaced, capabilities);
    intercept::apply(&mut frame, &replaced);
    output::present_exactly(&mut frame);
    contents::choose_loads(&mut frame);
    copies::resolve_samples(&mut frame, capabilities);
    copies::snapshot_versions(&mut frame);
    contents::persist(&mut frame, errors);
    (frame, replaced)
}
