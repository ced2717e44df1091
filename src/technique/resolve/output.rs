//! The output's stand-in. A window's texture can only be drawn to, so a technique that does more
//! with it works on a target of its own, which a last pass presents.

use super::Replaced;
use crate::plan::{Attachment, Capabilities, Work};
use crate::render::{TargetDescription, TargetFormat};
use crate::shader::{
    Declaration, DeclarationKind, Dimension, Emitter, Expression, Filter, Program, SampleKind, Sampler, Tag,
    TextureType, Type,
};
use crate::source::{Code, Diagnostic, SourceOrigin};
use crate::technique::declare::OUTPUT;
use crate::technique::resolved::{
    Location, ResolvedPass, ResolvedResource, ResolvedTechnique, Slot, SlotAccess, SlotSource,
};

/// The stand-in's name.
pub(in crate::technique) const STAND_IN: &str = "output:drawn";

/// Calls the stand-in `output` and the output by the stand-in's name, and says whether there is a stand-in.
pub(in crate::technique) fn swap_output_names(resolved: &mut ResolvedTechnique) -> bool {
    let stand_in = resolved.resources.iter().position(|resource| resource.name == STAND_IN);
    if let Some(stand_in) = stand_in {
        resolved.resources[stand_in].name = std::mem::replace(&mut resolved.resources[OUTPUT].name, STAND_IN.into());
    }
    stand_in.is_some()
}

pub(super) fn stand_in(resolved: &mut ResolvedTechnique, replaced: &mut [Replaced], capabilities: &Capabilities) {
    let slots = || {
        resolved
            .passes
            .iter()
            .flat_map(|pass| &pass.slots)
            .filter(|slot| slot.location().is_some_and(|at| at.resource == OUTPUT))
    };
    let (is_read, is_stored) = (slots().any(Slot::reads), slots().any(Slot::stores));
    let drawn_once =
        resolved.passes.iter().any(|pass| pass.once && pass.writes().any(|(resource, _)| resource == OUTPUT));
    let names_output = |source: &SlotSource| matches!(source, SlotSource::Resource(at) if at.resource == OUTPUT);
    let intercept =
        replaced.iter().rfind(|replaced| replaced.target.resource == OUTPUT || names_output(&replaced.replacement));
    let output = &mut resolved.resources[OUTPUT];
    let mut drawn = ResolvedResource::generated(STAND_IN.into(), output.kind.clone(), None);
    let (Some(real), Some(description)) = (output.target_mut(), drawn.target_mut()) else { return };
    if !(is_read || is_stored || drawn_once || intercept.is_some() || real.neighbor_mips > 1) {
        return;
    }
    *real = TargetDescription::new(real.format, real.size);
    if is_stored && !capabilities.format(description.format).store {
        description.format = TargetFormat::Rgba16Float;
    }

    let origin = intercept.and_then(|replaced| replaced.origin.clone());
    let drawn = resolved.add_resource(drawn);
    let replacements = replaced.iter_mut().flat_map(|Replaced { target, replacement, .. }| match replacement {
        SlotSource::Resource(replacement) => vec![target, replacement],
        _ => vec![target],
    });
    let locations = resolved.passes.iter_mut().flat_map(ResolvedPass::locations_mut).chain(replacements);
    locations.filter(|at| at.resource == OUTPUT).for_each(|at| at.resource = drawn);
    resolved.passes.push(presenting_pass(
        "output:present".into(),
        SlotSource::Resource(Location::whole(drawn)),
        OUTPUT,
        origin,
    ));
}

/// The error for a technique that works on the output, but leaves drawing it to another.
pub(in crate::technique) fn lone_extension(resolved: &ResolvedTechnique, replaced: &[Replaced]) -> Option<Diagnostic> {
    let Replaced { target, origin, .. } =
        replaced.iter().find(|replaced| replaced.name == resolved.resources[OUTPUT].name)?;
    let is_read_unwritten =
        resolved.writers()[target.resource].is_empty() && !resolved.readers()[target.resource].is_empty();
    is_read_unwritten.then(|| {
        let error = Diagnostic::error(
            Code::NoOutput,
            format!("\"{}\" intercepts \"output\", which no pass writes", resolved.name),
        );
        error
            .at(origin.clone())
            .with_help("an extension follows another technique: name that one, and add this with --with")
    })
}

/// Presents texel for texel where the sizes match, since a linear filter is not exact even there.
/// It follows the intercepts, which decide what is presented.
pub(super) fn present_exactly(resolved: &mut ResolvedTechnique) {
    let Some(present) = resolved.passes.last().filter(|pass| pass.generated) else { return };
    let shown = present.slots[0].location().and_then(|at| Some((resolved.target(at)?, at.part.mip.unwrap_or(0))));
    let is_same_size = shown
        .zip(resolved.resources[OUTPUT].target())
        .is_some_and(|((shown, mip), output)| shown.matches_size(mip, output, 0));
    if let Some(present) = resolved.passes.last_mut().filter(|_| is_same_size) {
        present.program = sampling_program(Filter::Nearest).into();
    }
}

/// A pass that stretches a 2D colour texture over a target.
pub(in crate::technique) fn presenting_pass(
    name: String,
    source: SlotSource,
    target: usize,
    origin: Option<SourceOrigin>,
) -> ResolvedPass {
    let program = sampling_program(Filter::Linear);
    let slots = vec![Slot { source, access: SlotAccess::Read, origin: None }];
    ResolvedPass {
        colors: vec![Attachment::replacing(Location::whole(target))],
        ..ResolvedPass::generated(name, Some(Work::Fullscreen), program, slots, origin)
    }
}

fn sampling_program(filter: Filter) -> Program {
    let mut texture = Declaration::texture("source", TextureType::new(Dimension::D2, SampleKind::Float));
    texture.tag = Some(Tag::Slot(0));
    let mut program = Program::new();
    program.begin_stage(None);
    let mut code = Emitter::new(&mut program);
    let (texture, sampler) = (
        code.read(&texture),
        code.read(&Declaration::new(
            "source",
            DeclarationKind::Sampler(Some(Sampler { filter, ..Sampler::default() })),
        )),
    );
    let uv = code.read(&Declaration::new("uv", DeclarationKind::Varying(Type::VEC2F)));
    let color = code.value(Expression::sample(texture, sampler, uv));
    program.set_fragment(&[color]);
    program
}
