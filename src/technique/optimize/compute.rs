//! Runs fullscreen passes as compute, which is far faster on a GPU with little raster hardware.

use std::sync::Arc;

use super::texel;
use crate::plan::{Attachment, Capabilities, ResourceKind, Threads, Work};
use crate::render::{LoadOp, Residency, StoreOp, TargetDescription, TargetFormat, TargetShape};
use crate::shader::{Declaration, Emitter, ExpressionId, Tag, Texel};
use crate::technique::declare::OUTPUT;
use crate::technique::declare::view::texture_type;
use crate::technique::programs::{self, Earlier};
use crate::technique::resolve;
use crate::technique::resolved::{Location, ResolvedPass, ResolvedResource, ResolvedTechnique, Slot, SlotAccess};

/// Converts each pass whose program, attachments and formats allow it.
pub(super) fn convert(
    resolved: &mut ResolvedTechnique,
    capabilities: &Capabilities,
    earlier: &Earlier,
    storage_output: bool,
) {
    for position in 0..resolved.passes.len() {
        let pass = &resolved.passes[position];
        let is_storable = |color: &Attachment<Location>| {
            let is_ours = resolved.resources[color.target.resource].residency != Residency::Imported;
            (is_ours || color.target.resource == OUTPUT && storage_output)
                && resolved.target(&color.target).is_some_and(|target| can_store(target, capabilities))
        };
        if pass.colors.iter().all(is_storable)
            && let Some(converted) = converted(resolved, pass, texel::stored, capabilities, earlier)
        {
            resolved.passes[position] = converted;
        }
    }
    if storage_output {
        encode_output(resolved, capabilities, earlier);
    }
}

fn can_store(target: &TargetDescription, capabilities: &Capabilities) -> bool {
    let (format, is_slice) = (target.format, matches!(target.shape, TargetShape::Volume(_)));
    target.samples == 1 && !is_slice && capabilities.format(format).store && texel::is_predictable(format)
}

/// No device stores to an sRGB texture, so the output's only writer applies the curve itself, and
/// stores to a linear twin whose bytes are then copied.
fn encode_output(resolved: &mut ResolvedTechnique, capabilities: &Capabilities, earlier: &Earlier) -> Option<()> {
    let output = *resolved.resources[OUTPUT].target().filter(|output| output.format.is_srgb())?;
    let (&[position], []) = (&resolved.writers()[OUTPUT][..], &resolved.readers()[OUTPUT][..]) else { return None };
    let mut pass = Some(&resolved.passes[position]).filter(|pass| pass.colors.len() == 1)?.clone();

    let description = Some(output.without_srgb()).filter(|twin| can_store(twin, capabilities))?;
    let kind = ResourceKind::blank_target(description);
    let twin = resolved.add_resource(ResolvedResource::generated("output:encoded".into(), kind, None));
    (pass.colors[0].target, pass.colors[0].load) = (Location::whole(twin), Some(LoadOp::DontCare));
    resolved.passes[position] = converted(resolved, &pass, texel::srgb_encoded, capabilities, earlier)?;
    resolved.passes.insert(position + 1, resolve::copy_pass("output:copy".into(), Location::whole(twin), OUTPUT, None));
    Some(())
}

/// A pass as compute, if it only replaces every pixel of its colour targets. `convert` makes each
/// value exact in its format, since a store and a draw may round differently.
fn converted(
    resolved: &ResolvedTechnique,
    pass: &ResolvedPass,
    convert: impl Fn(&mut Emitter, ExpressionId, TargetFormat) -> ExpressionId,
    capabilities: &Capabilities,
    earlier: &Earlier,
) -> Option<ResolvedPass> {
    let replaces = pass.covers_every_pixel()
        && pass.colors.iter().all(|color| color.overwrites() && color.store == StoreOp::Store);
    let first = &pass.colors.first().filter(|_| replaces && pass.depth.is_none() && pass.camera.is_none())?.target;
    let (mut slots, mut outputs) = (pass.slots.clone(), Vec::new());
    for color in &pass.colors {
        let (target, convert) = (resolved.target(&color.target)?, &convert);
        let texture = Declaration::texture(resolved.label(&color.target), texture_type(target, color.target.part));
        let texture = Declaration { tag: Some(Tag::Slot(slots.len())), ..texture };
        outputs.push(Texel { texture, convert: move |code: &mut Emitter, value| convert(code, value, target.format) });
        // Every texel is stored, so nothing needs clearing.
        let load = color.load.filter(|load| *load == LoadOp::Load).unwrap_or(LoadOp::DontCare);
        slots.push(Slot::new(color.target.clone(), SlotAccess::Store(load)));
    }
    let extent = TargetDescription { shape: TargetShape::Flat, ..*resolved.target(first)? };
    let mut converted = ResolvedPass {
        work: Some(Work::Compute(Threads::Texels(extent, first.part.mip.unwrap_or(0)))),
        program: Arc::new(pass.program.as_compute(&outputs)?),
        slots,
        colors: Vec::new(),
        lowered: None,
        ..pass.clone()
    };
    programs::finish(&mut converted, &resolved.resources, false, capabilities, earlier).is_ok().then_some(converted)
}
