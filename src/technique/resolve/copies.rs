//! Makes copy passes, and adds the resolves that reads of multisampled targets need.
//!
//! The new passes are registered first, so each runs as soon as what it reads is written.

use std::collections::HashMap;

use crate::plan::{Attachment, Capabilities, Work};
use crate::render::{LoadOp, Part, TargetDescription};
use crate::shader::{
    Compare, Declaration, Emitter, Expression, ExpressionKind, Operation, Program, Semantic, Tag, TextureArgument,
    TextureOperation,
};
use crate::source::SourceOrigin;
use crate::technique::declare::view::texture_type;
use crate::technique::resolved::{Location, ResolvedPass, ResolvedResource, ResolvedTechnique, Slot, SlotAccess};

/// A pass that copies a part of some resource to the same part of another.
pub(in crate::technique) fn copy_pass(
    name: String,
    from: Location,
    to: usize,
    origin: Option<SourceOrigin>,
) -> ResolvedPass {
    let to = Location { part: from.part, ..Location::whole(to) };
    let slots = vec![Slot::new(from, SlotAccess::Read), Slot::new(to, SlotAccess::Store(LoadOp::DontCare))];
    ResolvedPass::generated(name, None, Program::new(), slots, origin)
}

/// Points each read of a multisampled target, but for its single samples, at a resolve of it.
pub(in crate::technique) fn resolve_samples(resolved: &mut ResolvedTechnique, capabilities: &Capabilities) {
    let (writers, positions) = (resolved.writers(), resolved.positions());
    let generated = resolved.resources.iter().enumerate().filter(|(_, resource)| resource.optional);
    let mut known: HashMap<_, _> = generated.map(|(position, resource)| (resource.name.clone(), position)).collect();
    let mut added = Vec::new();
    for position in 0..resolved.passes.len() {
        for slot in 0..resolved.passes[position].slots.len() {
            let read = &resolved.passes[position].slots[slot];
            let Some(at) = read.location().filter(|_| read.access == SlotAccess::Read).cloned() else { continue };
            if resolved.target(&at).is_none_or(|target| target.samples == 1) {
                continue;
            }
            let writers = &writers[at.resource];
            let writer = match at.after.as_ref().map(|after| positions.get(after)) {
                Some(Some(writer)) if writers.contains(writer) => Some(*writer),
                // The graph reports a version that does not exist.
                Some(_) => continue,
                None => writers.last().copied(),
            };
            let after = at.after.filter(|_| writer != writers.last().copied());
            let samples = Location { after, ..Location::whole(at.resource) };
            let single_sampled =
                *known.entry(format!("{}:resolved", resolved.label(&samples))).or_insert_with_key(|name| {
                    let (single_sampled, pass) = add_resolve(resolved, name, samples, writer, capabilities);
                    added.extend(pass);
                    single_sampled
                });
            resolved.passes[position].slots[slot]
                .redirect(Location { previous: at.previous, ..Location::whole(single_sampled) });
        }
    }
    let copies = resolved.passes.iter().take_while(|pass| pass.is_copy()).count();
    resolved.passes.splice(copies..copies, added);
}

/// Adds the memory for the resolve of one version. Its writer resolves into that where the device
/// can do so, and otherwise the returned pass does.
fn add_resolve(
    resolved: &mut ResolvedTechnique,
    name: &str,
    samples: Location,
    writer: Option<usize>,
    capabilities: &Capabilities,
) -> (usize, Option<ResolvedPass>) {
    let source = &resolved.resources[samples.resource];
    let mut resource = ResolvedResource::generated(name.into(), source.kind.clone(), source.origin.clone());
    let (Some(&description), Some(single)) = (source.target(), resource.target_mut()) else {
        return (samples.resource, None);
    };
    single.samples = 1;
    let (origin, single_sampled) = (resource.origin.clone(), resolved.add_resource(resource));

    let writer = writer.map(|writer| &mut resolved.passes[writer]);
    let once = writer.as_ref().is_some_and(|writer| writer.once);
    let color =
        writer.and_then(|writer| writer.colors.iter_mut().find(|color| color.target.resource == samples.resource));
    if let Some(color) = color.filter(|_| capabilities.format(description.format).resolve) {
        color.resolve = Some(Location::whole(single_sampled));
        return (single_sampled, None);
    }
    let (program, slots) = (resolving_program(&description), vec![Slot::new(samples, SlotAccess::ReadSamples)]);
    let mut pass =
        ResolvedPass { once, ..ResolvedPass::generated(name.into(), Some(Work::Fullscreen), program, slots, origin) };
    if description.format.is_depth() {
        (pass.depth, pass.state.depth_compare) =
            (Some(Attachment::replacing(Location::whole(single_sampled))), Compare::Always);
    } else {
        pass.colors.push(Attachment::replacing(Location::whole(single_sampled)));
    }
    (single_sampled, Some(pass))
}

/// The mean of a colour's samples, or the first sample of a depth or an integer.
fn resolving_program(description: &TargetDescription) -> Program {
    let mut ty = texture_type(description, Part::default());
    ty.multisampled = true;
    let mut texture = Declaration::texture("samples", ty);
    texture.tag = Some(Tag::Slot(0));

    let mut program = Program::new();
    program.begin_stage(None);
    let mut code = Emitter::new(&mut program);
    let (texture, position) = (code.read(&texture), code.value(Semantic::FragCoord));
    let texel = code.swizzle(position, "xy");
    let load = |code: &mut Emitter, sample: u32| {
        let sample = (TextureArgument::Sample, code.literal(sample));
        code.value(Expression::texture(TextureOperation::Load, [texture, texel], [sample]))
    };
    let first = load(&mut code, 0);
    if description.format.is_depth() {
        program.push(Expression::new(ExpressionKind::WriteDepth, [first]));
        program.set_fragment(&[]);
    } else if description.format.is_uint() {
        program.set_fragment(&[first]);
    } else {
        // No device has more samples than this, and a larger count is reported elsewhere.
        let sum = (1..description.samples.min(64)).fold(first, |sum, sample| {
            let next = load(&mut code, sample);
            code.apply(Operation::Add, [sum, next])
        });
        let mean = code.with(Operation::Divide, sum, description.samples as f32);
        program.set_fragment(&[mean]);
    }
    program
}
