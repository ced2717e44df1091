//! From the frame as declared to the frame that runs. Nothing here changes the picture.

mod capture;
mod compute;
mod fusion;
mod texel;

use std::collections::HashSet;

use super::declare::OUTPUT;
use super::frame::{Frame, Location, Step};
use super::graph::{self, Schedule};
use super::{CompileOptions, Technique};
use crate::plan::Capabilities;
use crate::render::Residency;
use crate::source::Diagnostics;

pub(super) struct Optimized {
    pub frame: Frame,
    pub schedule: Schedule,
    /// Where each capture lies once the frame ends.
    pub captures: Vec<Location>,
}

pub(super) fn optimize(
    technique: &Technique,
    mut frame: Frame,
    declared: &Schedule,
    capabilities: &Capabilities,
    options: &CompileOptions,
) -> Result<Optimized, Diagnostics> {
    frame.memories.iter_mut().skip(1).for_each(|memory| memory.optional = true);
    let captures = capture::add(technique, &mut frame, &options.captures, capabilities)?;
    drop_culled(&mut frame, captures.is_empty().then(|| declared.survivors()))?;
    if !options.plain {
        present_in_place(&mut frame);
        fusion::fuse(&mut frame, capabilities);
    }
    if options.compute && !options.plain {
        compute::convert(&mut frame, capabilities, options.storage_output);
    }
    Ok(Optimized { schedule: graph::schedule(&frame, !options.plain)?, frame, captures })
}

/// Removes the steps and resolves that nothing needs. `live` says which survive, if that is known.
fn drop_culled(frame: &mut Frame, mut live: Option<Vec<bool>>) -> Result<(), Diagnostics> {
    let live = loop {
        let live =
            live.take().map_or_else(|| graph::schedule(frame, false).map(|schedule| schedule.survivors()), Ok)?;
        // A version is named by its writer, which has to stay even if it wrote another mip.
        let survivors = frame.steps.iter_mut().zip(&live).filter(|(_, live)| **live);
        let named: HashSet<_> =
            survivors.flat_map(|(step, _)| step.locations_mut()).filter_map(|at| at.after.clone()).collect();
        let missing = frame.steps.iter_mut().zip(&live).filter(|(step, live)| !**live && named.contains(&step.name));
        if missing.map(|(step, _)| step.keep = true).count() == 0 {
            break live;
        }
    };
    let mut live = live.into_iter();
    frame.steps.retain(|_| live.next().unwrap_or(true));
    let readers = frame.readers();
    for color in frame.steps.iter_mut().flat_map(|step| &mut step.colors) {
        color.resolve.take_if(|memory| readers[*memory].is_empty());
    }
    Ok(())
}

/// Draws straight to the output, if what is presented is just like it and nothing else reads that.
fn present_in_place(frame: &mut Frame) {
    let presents = |step: &Step| step.generated && step.colors.iter().any(|color| color.at.memory == OUTPUT);
    let Some(position) = frame.steps.iter().rposition(presents) else { return };
    let Some(shown) = frame.steps[position].slots[0].location().filter(|at| **at == Location::whole(at.memory)) else {
        return;
    };
    let (shown, memory) = (shown.memory, &frame.memories[shown.memory]);
    let draws = |&writer: &usize| frame.steps[writer].colors.iter().any(|color| color.at.memory == shown);
    let is_alike = memory.residency == Residency::Transient && memory.target() == frame.memories[OUTPUT].target();
    if is_alike && frame.readers()[shown] == [position] && frame.writers()[shown].iter().all(draws) {
        frame.steps.remove(position);
        let colors = frame.steps.iter_mut().flat_map(|step| &mut step.colors);
        colors.filter(|color| color.at.memory == shown).for_each(|color| color.at.memory = OUTPUT);
    }
}
