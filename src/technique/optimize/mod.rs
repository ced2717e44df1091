//! From the frame as declared to the frame that runs. Nothing here changes the picture.

mod blend;
mod capture;
mod clears;
mod compute;
mod fusion;
mod output;
mod texel;

use std::collections::HashSet;

use super::declare::{Bound, Reference, Technique};
use super::programs::Earlier;
use super::resolved::{Location, ResolvedPass, ResolvedTechnique};
use super::schedule::Schedule;
use super::{CompileOptions, programs, schedule};
use crate::plan::Capabilities;
use crate::shader::Fixed;
use crate::source::Diagnostics;

pub(super) struct Optimized {
    pub resolved: ResolvedTechnique,
    pub schedule: Schedule,
    /// Where each capture lies once the frame ends.
    pub captures: Vec<Location>,
}

pub(super) fn optimize(
    technique: &Technique,
    mut resolved: ResolvedTechnique,
    declared: &Schedule,
    earlier: &Earlier,
    capabilities: &Capabilities,
    options: &CompileOptions,
) -> Result<Optimized, Diagnostics> {
    resolved.resources.iter_mut().skip(1).for_each(|resource| resource.optional = true);
    let captures = capture::add(technique, &mut resolved, &options.captures, capabilities)?;
    drop_culled(&mut resolved, captures.is_empty().then(|| declared.survivors()))?;
    if !options.plain {
        output::draw_in_place(&mut resolved);
        fusion::fuse(&mut resolved, capabilities, earlier);
    }
    if options.compute && !options.plain {
        if options.storage_output {
            output::store_in_place(&mut resolved, capabilities, earlier);
        }
        compute::convert(&mut resolved, capabilities, earlier, options.storage_output);
        if options.storage_output {
            output::encode(&mut resolved, capabilities, earlier);
        }
        clears::split(&mut resolved, capabilities, earlier);
    }
    let fixed = |pass: &ResolvedPass| fixed_constants(technique, pass, options.plain);
    programs::share(&mut resolved, technique.jitter.is_some(), capabilities, earlier, fixed);
    Ok(Optimized { schedule: schedule::schedule(&resolved, !options.plain)?, resolved, captures })
}

/// The constants that stay in a pass's WGSL, even where that costs a pipeline. A pass that binds values is meant to
/// be one of several with its program, so it keeps none.
fn fixed_constants(technique: &Technique, pass: &ResolvedPass, plain: bool) -> Fixed {
    let declared = technique.find_pass(&Reference::new(&pass.name, "", None));
    let mut binds = declared.into_iter().flat_map(|declared| &declared.spec.bind);
    if plain {
        Fixed::All
    } else if binds.any(|bind| matches!(bind.value, Bound::Value(_))) {
        Fixed::None
    } else {
        Fixed::FloatsAndLoopCounts
    }
}

/// Removes the passes and resolves that nothing needs. `live` says which survive, if that is known.
fn drop_culled(resolved: &mut ResolvedTechnique, mut live: Option<Vec<bool>>) -> Result<(), Diagnostics> {
    let live = loop {
        let live =
            live.take().map_or_else(|| schedule::schedule(resolved, false).map(|schedule| schedule.survivors()), Ok)?;
        // `after` names a version by its writer. That writer has to stay, even if the read is of a mip that it did
        // not write.
        let survivors = resolved.passes.iter_mut().zip(&live).filter(|(_, live)| **live);
        let named: HashSet<_> =
            survivors.flat_map(|(pass, _)| pass.locations_mut()).filter_map(|at| at.after.clone()).collect();
        let missing =
            resolved.passes.iter_mut().zip(&live).filter(|(pass, live)| !**live && named.contains(&pass.name));
        let mut is_settled = true;
        for (pass, _) in missing {
            (pass.keep, is_settled) = (true, false);
        }
        if is_settled {
            break live;
        }
    };
    let mut live = live.into_iter();
    resolved.passes.retain(|_| live.next().unwrap_or(true));
    let readers = resolved.readers();
    for color in resolved.passes.iter_mut().flat_map(|pass| &mut pass.colors) {
        color.resolve.take_if(|at| readers[at.resource].is_empty());
    }
    Ok(())
}
