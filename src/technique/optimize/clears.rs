//! Clears colour attachments by compute. Where raster hardware is scarce, it clears no faster than it draws.

use super::compute::{can_store, converted};
use super::texel;
use crate::plan::{Attachment, Capabilities, Work};
use crate::render::{ClearValue, LoadOp, Residency, StoreOp};
use crate::shader::{Constant, Emitter, Program, Type};
use crate::technique::programs::Earlier;
use crate::technique::resolved::{Location, ResolvedPass, ResolvedTechnique};

/// Gives each clear that can be stored a pass of its own, just ahead of the pass that had it.
pub(super) fn split(resolved: &mut ResolvedTechnique, capabilities: &Capabilities, earlier: &Earlier) {
    for mut pass in std::mem::take(&mut resolved.passes) {
        for index in 0..pass.colors.len() {
            if let Some(clear) = clearing(resolved, &pass, &pass.colors[index], capabilities, earlier) {
                resolved.passes.push(clear);
                pass.colors[index].load = Some(LoadOp::Load);
            }
        }
        resolved.passes.push(pass);
    }
}

fn clearing(
    resolved: &ResolvedTechnique,
    pass: &ResolvedPass,
    color: &Attachment<Location>,
    capabilities: &Capabilities,
    earlier: &Earlier,
) -> Option<ResolvedPass> {
    let value = match color.load? {
        LoadOp::Clear(ClearValue::Color(channels)) => Constant::from(channels),
        LoadOp::Clear(ClearValue::Uint(value)) => Constant::from_bits(Type::VEC4U, [value; 4]),
        _ => return None,
    };
    // The clear would run in every frame, and so wipe what a `once` pass drew.
    let is_redrawn = !pass.once && resolved.resources[color.target.resource].residency == Residency::Transient;
    resolved
        .target(&color.target)
        .filter(|target| is_redrawn && color.store == StoreOp::Store && can_store(target, capabilities))?;

    let mut program = Program::new();
    program.begin_stage(None);
    let value = Emitter::new(&mut program).literal(value);
    program.set_fragment(&[value]);
    let name = format!("{}:clear({})", pass.name, resolved.label(&color.target));
    let fill = ResolvedPass {
        colors: vec![Attachment::replacing(color.target.clone())],
        ..ResolvedPass::generated(name, Some(Work::Fullscreen), program, Vec::new(), pass.origin.clone())
    };
    converted(resolved, &fill, texel::for_store, capabilities, earlier)
}
