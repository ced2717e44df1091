//! The output's stand-in. A window's texture can only be drawn to, so a technique that does more
//! with it works on a target of its own, which a last pass presents.

use super::Replaced;
use crate::plan::Capabilities;
use crate::render::{TargetDescription, TargetFormat};
use crate::shader::{
    Declaration, DeclarationKind, Dimension, Emitter, Expression, Filter, Program, SampleKind, Sampler, TextureType,
    Type,
};
use crate::source::{Code, Diagnostic, SourceOrigin};
use crate::technique::declare::OUTPUT;
use crate::technique::frame::{Access, Attached, Frame, Location, Memory, Slot, Source, Step, StepWork};

/// The stand-in's name.
pub(in crate::technique) const STAND_IN: &str = "output:drawn";

/// The same fault with the stand-in called `output`, as its author knows it.
pub(in crate::technique) fn without_stand_in(mut fault: Diagnostic) -> Diagnostic {
    let related = fault.related.iter_mut().map(|related| &mut related.message);
    for message in related.chain([&mut fault.message]) {
        *message = message.replace(&format!("\"{STAND_IN}"), "\"output");
    }
    fault
}

pub(super) fn stand_in(frame: &mut Frame, replaced: &mut [Replaced], capabilities: &Capabilities) {
    let slots = || {
        frame
            .steps
            .iter()
            .flat_map(|step| &step.slots)
            .filter(|slot| slot.location().is_some_and(|at| at.memory == OUTPUT))
    };
    let (is_read, is_stored) = (slots().any(Slot::reads), slots().any(Slot::stores));
    let drawn_once = frame.steps.iter().any(|step| step.once && step.writes().any(|(memory, _)| memory == OUTPUT));
    let names_output = |source: &Source| matches!(source, Source::Memory(at) if at.memory == OUTPUT);
    let intercept =
        replaced.iter().rfind(|replaced| replaced.target.memory == OUTPUT || names_output(&replaced.replacement));
    let output = &mut frame.memories[OUTPUT];
    let mut drawn = Memory::generated(STAND_IN.into(), output.kind.clone(), None);
    let (Some(real), Some(description)) = (output.target_mut(), drawn.target_mut()) else { return };
    if !(is_read || is_stored || drawn_once || intercept.is_some() || real.neighbor_mips > 1) {
        return;
    }
    *real = TargetDescription::new(real.format, real.size);
    if is_stored && !capabilities.format(description.format).store {
        description.format = TargetFormat::Rgba16Float;
    }

    let origin = intercept.and_then(|replaced| replaced.origin.clone());
    let drawn = frame.add_memory(drawn);
    let replacements = replaced.iter_mut().flat_map(|Replaced { target, replacement, .. }| match replacement {
        Source::Memory(replacement) => vec![target, replacement],
        _ => vec![target],
    });
    let locations = frame.steps.iter_mut().flat_map(Step::locations_mut).chain(replacements);
    locations.filter(|at| at.memory == OUTPUT).for_each(|at| at.memory = drawn);
    frame.steps.push(presenting_step("output:present".into(), Source::Memory(Location::whole(drawn)), OUTPUT, origin));
}

/// The error for a technique that works on the output, but leaves drawing it to another.
pub(in crate::technique) fn lone_extension(frame: &Frame, replaced: &[Replaced]) -> Option<Diagnostic> {
    let Replaced { target, origin, .. } =
        replaced.iter().find(|replaced| replaced.name == frame.memories[OUTPUT].name)?;
    let is_read_unwritten = frame.writers()[target.memory].is_empty() && !frame.readers()[target.memory].is_empty();
    is_read_unwritten.then(|| {
        let error = Diagnostic::error(
            Code::NoOutput,
            format!("\"{}\" intercepts \"output\", which no pass writes", frame.name),
        );
        error
            .at(origin.clone())
            .with_help("an extension follows another technique: name that one, and add this with --with")
    })
}

/// Presents texel for texel where the sizes match, since a linear filter is not exact even there.
/// It follows the intercepts, which decide what is presented.
pub(super) fn present_exactly(frame: &mut Frame) {
    let Some(present) = frame.steps.last().filter(|step| step.generated) else { return };
    let shown = present.slots[0].location().and_then(|at| Some((frame.target(at)?, at.part.mip.unwrap_or(0))));
    let is_same_size = shown
        .zip(frame.memories[OUTPUT].target())
        .is_some_and(|((shown, mip), output)| shown.matches_size(mip, output, 0));
    if let Some(present) = frame.steps.last_mut().filter(|_| is_same_size) {
        present.program = sampling_program(Filter::Nearest).into();
    }
}

/// A pass that stretches a 2D colour texture over a target.
pub(in crate::technique) fn presenting_step(
    name: String,
    source: Source,
    target: usize,
    origin: Option<SourceOrigin>,
) -> Step {
    let program = sampling_program(Filter::Linear);
    let slots = vec![Slot { source, access: Access::Read, origin: None }];
    Step {
        colors: vec![Attached::replacing(target)],
        ..Step::generated(name, StepWork::Fullscreen, program, slots, origin)
    }
}

fn sampling_program(filter: Filter) -> Program {
    let mut texture = Declaration::texture("source", TextureType::new(Dimension::D2, SampleKind::Float));
    texture.tag = Some(0);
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
