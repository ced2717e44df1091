//! Copies the earlier versions of a resource that are gone by the time they are read.
//!
//! The copies are registered first, so each runs as soon as its version is written.

use std::collections::HashMap;

use super::{Replaced, copy_pass};
use crate::render::Part;
use crate::source::{Code, Diagnostic, Diagnostics};
use crate::technique::resolved::{Location, ResolvedPass, ResolvedResource, ResolvedTechnique, SlotSource};

/// Points each read of a version that will be gone at a copy of it.
pub(super) fn add(resolved: &mut ResolvedTechnique, replaced: &[Replaced], errors: &mut Diagnostics) {
    let versions = Versions { writers: resolved.writers(), positions: resolved.positions(), replaced };
    let (mut copies, mut snapshots) = (Vec::new(), HashMap::new());
    for position in 0..resolved.passes.len() {
        let pass = &resolved.passes[position];
        let wanted: Vec<_> = pass.reads().filter(|at| at.after.is_some()).cloned().collect();
        for at in wanted {
            let writer = match versions.writer_to_copy(resolved, position, &at) {
                Ok(Some(writer)) => &resolved.passes[writer],
                Ok(None) => continue,
                Err(error) => {
                    errors.push(error);
                    continue;
                }
            };
            let (source, once) = (Location { after: Some(writer.name.clone()), ..at.clone() }, writer.once);
            let pass = &resolved.passes[position];
            let slot = pass.slots.iter().find(|slot| slot.location() == Some(&at));
            let origin = slot.and_then(|slot| slot.origin.clone()).or(pass.origin.clone());
            let snapshot = *snapshots.entry(source.clone()).or_insert_with(|| {
                let (name, kind) =
                    (format!("{}:copy", resolved.label(&source)), resolved.resources[at.resource].kind.clone());
                let snapshot = resolved.add_resource(ResolvedResource::generated(name.clone(), kind, origin.clone()));
                copies.push(ResolvedPass { once, ..copy_pass(name, source, snapshot, origin) });
                snapshot
            });
            resolved.passes[position].redirect_reads(&at, &Location { part: at.part, ..Location::whole(snapshot) });
        }
    }
    resolved.passes.splice(..0, copies);
}

struct Versions<'a> {
    writers: Vec<Vec<usize>>,
    positions: HashMap<String, usize>,
    replaced: &'a [Replaced],
}

impl Versions<'_> {
    /// The position of the pass whose version a location names.
    fn of(&self, at: &Location) -> Option<usize> {
        match &at.after {
            Some(after) => self.positions.get(after).copied(),
            None => self.writers[at.resource].last().copied().filter(|_| !at.previous),
        }
    }

    /// The pass to make a copy after, if the pass at `reader` needs one in order to read `at`.
    fn writer_to_copy(
        &self,
        resolved: &ResolvedTechnique,
        reader: usize,
        at: &Location,
    ) -> Result<Option<usize>, Diagnostic> {
        // The graph reports a version that does not exist.
        let Some(version) = self.of(at).filter(|version| self.writers[at.resource].binary_search(version).is_ok())
        else {
            return Ok(None);
        };
        let meets = |(resource, part): (usize, Part)| resource == at.resource && part.overlaps(at.part);
        let is_once = |&writer: &usize| resolved.passes[writer].once;
        let writers = &self.writers[at.resource];
        if writers.iter().any(is_once) {
            let touching = writers.iter().copied().filter(|&writer| resolved.passes[writer].writes().any(meets));
            let (earlier, later): (Vec<_>, Vec<_>) = touching.partition(|&writer| writer <= version);
            if later.is_empty() {
                return Ok(None);
            }
            // What `once` passes made is not made again in the next frame, so only a copy keeps it.
            if earlier.iter().all(is_once) {
                return Ok(earlier.last().copied());
            }
            if is_once(&version) || later.iter().any(is_once) {
                return Err(partly_once(resolved, reader, at));
            }
        }
        let pass = &resolved.passes[reader];
        let overwrites = version < reader && pass.writes().any(meets);
        // An intercept's replacement is made from its target, so reading one is reading that version too.
        let is_read =
            |it: &&Replaced| matches!(&it.replacement, SlotSource::Resource(to) if pass.reads().any(|at| at == to));
        let mut reads = pass.reads().chain(self.replaced.iter().filter(is_read).map(|it| &it.target));
        let reads_later = reads.any(|other| meets((other.resource, other.part)) && self.of(other) > Some(version));
        Ok((overwrites || reads_later).then_some(version))
    }
}

fn partly_once(resolved: &ResolvedTechnique, reader: usize, at: &Location) -> Diagnostic {
    let pass = &resolved.passes[reader];
    let message = format!(
        "pass \"{}\" reads \"{}\", a version that lies between passes that run once and passes that run every frame",
        pass.name,
        resolved.label(at)
    );
    Diagnostic::error(Code::Order, message)
        .at(pass.origin.clone())
        .with_help("read one mip and layer at a time, or give the `once` passes a target of their own")
}
