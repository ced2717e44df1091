//! Shortens the last step of a frame, in which the picture reaches the output.

use std::sync::Arc;

use super::compute::{Convert, can_store, converted};
use super::{fusion, texel};
use crate::plan::{Capabilities, ResourceKind, Work};
use crate::render::{LoadOp, Residency};
use crate::shader::{Emitter, ExpressionId};
use crate::technique::declare::OUTPUT;
use crate::technique::programs::{self, Earlier};
use crate::technique::resolve;
use crate::technique::resolved::{Location, ResolvedPass, ResolvedResource, ResolvedTechnique, SlotAccess};

/// Lets passes draw straight to the output, if the target that is presented is described as the output is and nothing
/// else reads it.
pub(super) fn draw_in_place(resolved: &mut ResolvedTechnique) {
    let presents =
        |pass: &ResolvedPass| pass.generated && pass.colors.iter().any(|color| color.target.resource == OUTPUT);
    let Some(position) = resolved.passes.iter().rposition(presents) else { return };
    let Some(shown) = resolved.passes[position].slots[0].location().filter(|at| **at == Location::whole(at.resource))
    else {
        return;
    };
    let (shown, resource) = (shown.resource, &resolved.resources[shown.resource]);
    let draws = |&writer: &usize| resolved.passes[writer].colors.iter().any(|color| color.target.resource == shown);
    let is_alike =
        resource.residency == Residency::Transient && resource.target() == resolved.resources[OUTPUT].target();
    if is_alike && resolved.readers()[shown] == [position] && resolved.writers()[shown].iter().all(draws) {
        resolved.passes.remove(position);
        let colors = resolved.passes.iter_mut().flat_map(|pass| &mut pass.colors);
        colors.filter(|color| color.target.resource == shown).for_each(|color| color.target.resource = OUTPUT);
    }
}

/// Lets a compute pass store straight to the output, if the last pass only shows its target and nothing else reads that.
pub(super) fn store_in_place(
    resolved: &mut ResolvedTechnique,
    capabilities: &Capabilities,
    earlier: &Earlier,
) -> Option<()> {
    let output = *resolved.resources[OUTPUT].target().filter(|it| can_store(&it.without_srgb(), capabilities))?;
    let last = only_drawer(resolved)?;
    let shown = shown_target(resolved, &resolved.passes[last])?;
    let format = resolved.resources[shown].target().map(|it| it.format).filter(|&it| texel::is_predictable(it))?;
    let (&[writer], &[_]) = (&resolved.writers()[shown][..], &resolved.readers()[shown][..]) else { return None };

    let mut pass = resolved.passes[writer].clone();
    let slot = pass.slots.iter().position(|it| it.stores() && it.location().is_some_and(|at| at.resource == shown))?;
    // A clear would still have to be shown in the texels that the pass leaves out.
    let is_uncleared = pass.slots[slot].access == SlotAccess::Store(LoadOp::DontCare);
    let is_compute = matches!(pass.work, Some(Work::Compute(_) | Work::ComputeIndirect));
    if !is_compute || !is_uncleared || pass.slots[slot].location() != Some(&Location::whole(shown)) {
        return None;
    }
    let convert = |code: &mut Emitter, color: ExpressionId| texel::passed_on(code, color, format, output.format);
    pass.program = Arc::new(pass.program.with_stores_converted(slot, convert)?);
    pass.lowered = None;

    let count = resolved.resources.len();
    let stored = if output.format.is_srgb() { add_twin(resolved, capabilities)? } else { OUTPUT };
    pass.slots[slot].redirect(Location::whole(stored));
    if programs::finish(&mut pass, &resolved.resources, false, capabilities, earlier).is_err() {
        resolved.resources.truncate(count);
        return None;
    }
    let shows = &resolved.passes[last];
    pass.fused.extend(shows.fused.iter().chain((!shows.generated).then_some(&shows.name)).cloned());
    resolved.passes[writer] = pass;
    resolved.passes.splice(last..=last, (stored != OUTPUT).then(|| copy_to_output(stored)));
    Some(())
}

/// The transient target whose texels a pass draws unchanged, each at its own pixel, if it does nothing else.
fn shown_target(resolved: &ResolvedTechnique, pass: &ResolvedPass) -> Option<usize> {
    let slot = pass.program.copied_slot().filter(|&slot| fusion::is_aligned(resolved, pass, slot))?;
    let at = pass.slots[slot].location().filter(|at| **at == Location::whole(at.resource))?;
    let is_transient = resolved.resources[at.resource].residency == Residency::Transient;
    (is_transient && pass.depth.is_none() && !pass.once).then_some(at.resource)
}

/// No device stores to an sRGB texture, so the output's only writer applies the curve itself, and
/// stores to a linear twin whose bytes are then copied.
pub(super) fn encode(resolved: &mut ResolvedTechnique, capabilities: &Capabilities, earlier: &Earlier) -> Option<()> {
    let position = only_drawer(resolved)?;
    let twin = add_twin(resolved, capabilities)?;
    let mut pass = resolved.passes[position].clone();
    (pass.colors[0].target, pass.colors[0].load) = (Location::whole(twin), Some(LoadOp::DontCare));
    let convert: Convert = |code, color, _| texel::srgb_encoded(code, color);
    resolved.passes[position] = converted(resolved, &pass, convert, capabilities, earlier)?;
    resolved.passes.insert(position + 1, copy_to_output(twin));
    Some(())
}

/// The one pass that touches the output, if it replaces every pixel and draws to nothing else.
fn only_drawer(resolved: &ResolvedTechnique) -> Option<usize> {
    let (&[position], []) = (&resolved.writers()[OUTPUT][..], &resolved.readers()[OUTPUT][..]) else { return None };
    let pass = &resolved.passes[position];
    let replaces = matches!(&pass.colors[..], [color] if color.target.resource == OUTPUT && color.overwrites());
    (replaces && pass.covers_every_pixel()).then_some(position)
}

/// Adds a target for an sRGB output's bytes, if the device can store to one.
fn add_twin(resolved: &mut ResolvedTechnique, capabilities: &Capabilities) -> Option<usize> {
    let output = resolved.resources[OUTPUT].target().filter(|output| output.format.is_srgb())?;
    let description = Some(output.without_srgb()).filter(|twin| can_store(twin, capabilities))?;
    let twin = ResolvedResource::generated("output:encoded".into(), ResourceKind::blank_target(description), None);
    // With memory of its own, a renderer can make it the output's, and leave out the copy.
    Some(resolved.add_resource(ResolvedResource { alias_class: Some(twin.name.clone()), ..twin }))
}

fn copy_to_output(twin: usize) -> ResolvedPass {
    resolve::copy_pass("output:copy".into(), Location::whole(twin), OUTPUT, None)
}
