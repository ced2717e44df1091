//! Adds the resolves and copies that some reads need.
//!
//! The new steps are registered first, so each runs as soon as what it reads is written.

use std::collections::HashMap;

use crate::plan::Capabilities;
use crate::render::{LoadOp, Part, TargetDescription};
use crate::shader::{
    Compare, Declaration, Emitter, Expression, ExpressionKind, Operation, Program, Semantic, TextureArgument,
    TextureOperation,
};
use crate::source::SourceOrigin;
use crate::technique::frame::{Access, Attached, Frame, Location, Memory, Slot, Step, StepWork};
use crate::technique::view::texture_type;

/// A step that copies a part of some memory to the same part of another.
pub(in crate::technique) fn copy_step(name: String, from: Location, to: usize, origin: Option<SourceOrigin>) -> Step {
    let to = Location { part: from.part, ..Location::whole(to) };
    let slots = vec![Slot::new(from, Access::Read), Slot::new(to, Access::Store(LoadOp::DontCare))];
    Step::generated(name, StepWork::Copy, Program::new(), slots, origin)
}

/// Gives a pass a copy of an earlier version, if it cannot run before that is overwritten: because
/// it is a later writer itself, or reads a later version too.
pub(super) fn snapshot_versions(frame: &mut Frame) {
    let (writers, positions) = (frame.writers(), frame.positions());
    let version = |at: &Location| match &at.after {
        Some(after) => positions.get(after).copied(),
        None => writers[at.memory].last().copied().filter(|_| !at.previous),
    };
    let (mut copies, mut snapshots) = (Vec::new(), HashMap::new());
    for position in 0..frame.steps.len() {
        for slot in 0..frame.steps[position].slots.len() {
            let (step, read) = (&frame.steps[position], &frame.steps[position].slots[slot]);
            let Some(at) = read.location().filter(|at| read.reads() && at.after.is_some()).cloned() else { continue };
            let Some(writer) = version(&at) else { continue };
            let meets = |(memory, part): (usize, Part)| memory == at.memory && part.overlaps(at.part);
            let overwrites = writer < position && step.writes().any(meets);
            if !overwrites
                && !step.reads().any(|other| meets((other.memory, other.part)) && version(other) > Some(writer))
            {
                continue;
            }
            let origin = read.origin.clone().or(step.origin.clone());
            let snapshot = *snapshots.entry(at.clone()).or_insert_with(|| {
                let name = format!("{}:copy", frame.label(&at));
                let memory = Memory::generated(name.clone(), frame.memories[at.memory].kind.clone(), origin.clone());
                let snapshot = frame.add_memory(memory);
                copies.push(Step { once: frame.steps[writer].once, ..copy_step(name, at.clone(), snapshot, origin) });
                snapshot
            });
            frame.steps[position].slots[slot].redirect(Location { part: at.part, ..Location::whole(snapshot) });
        }
    }
    frame.steps.splice(..0, copies);
}

/// Points each read of a multisampled target, but for its single samples, at a resolve of it.
pub(in crate::technique) fn resolve_samples(frame: &mut Frame, capabilities: &Capabilities) {
    let (writers, positions) = (frame.writers(), frame.positions());
    let generated = frame.memories.iter().enumerate().filter(|(_, memory)| memory.optional);
    let mut known: HashMap<_, _> = generated.map(|(position, memory)| (memory.name.clone(), position)).collect();
    let mut added = Vec::new();
    for position in 0..frame.steps.len() {
        for slot in 0..frame.steps[position].slots.len() {
            let read = &frame.steps[position].slots[slot];
            let Some(at) = read.location().filter(|_| read.access == Access::Read).cloned() else { continue };
            if frame.target(&at).is_none_or(|target| target.samples == 1) {
                continue;
            }
            let writers = &writers[at.memory];
            let writer = match at.after.as_ref().map(|after| positions.get(after)) {
                Some(Some(writer)) if writers.contains(writer) => Some(*writer),
                // The graph reports a version that does not exist.
                Some(_) => continue,
                None => writers.last().copied(),
            };
            let after = at.after.filter(|_| writer != writers.last().copied());
            let samples = Location { after, ..Location::whole(at.memory) };
            let resolved = *known.entry(format!("{}:resolved", frame.label(&samples))).or_insert_with_key(|name| {
                let (resolved, step) = add_resolve(frame, name, samples, writer, capabilities);
                added.extend(step);
                resolved
            });
            frame.steps[position].slots[slot].redirect(Location { previous: at.previous, ..Location::whole(resolved) });
        }
    }
    let copies = frame.steps.iter().take_while(|step| step.work == StepWork::Copy).count();
    frame.steps.splice(copies..copies, added);
}

/// Adds the memory for the resolve of one version. Its writer resolves into that where the device
/// can do so, and otherwise the returned step does.
fn add_resolve(
    frame: &mut Frame,
    name: &str,
    samples: Location,
    writer: Option<usize>,
    capabilities: &Capabilities,
) -> (usize, Option<Step>) {
    let source = &frame.memories[samples.memory];
    let mut memory = Memory::generated(name.into(), source.kind.clone(), source.origin.clone());
    let (Some(&description), Some(single)) = (source.target(), memory.target_mut()) else {
        return (samples.memory, None);
    };
    single.samples = 1;
    let (origin, resolved) = (memory.origin.clone(), frame.add_memory(memory));

    let writer = writer.map(|writer| &mut frame.steps[writer]);
    let once = writer.as_ref().is_some_and(|writer| writer.once);
    let color = writer.and_then(|writer| writer.colors.iter_mut().find(|color| color.at.memory == samples.memory));
    if let Some(color) = color.filter(|_| capabilities.format(description.format).resolve) {
        color.resolve = Some(resolved);
        return (resolved, None);
    }
    let (program, slots) = (resolving_program(&description), vec![Slot::new(samples, Access::ReadSamples)]);
    let mut step = Step { once, ..Step::generated(name.into(), StepWork::Fullscreen, program, slots, origin) };
    if description.format.is_depth() {
        (step.depth, step.state.depth_compare) = (Some(Attached::replacing(resolved)), Compare::Always);
    } else {
        step.colors.push(Attached::replacing(resolved));
    }
    (resolved, Some(step))
}

/// The mean of a colour's samples, or the first sample of a depth or an integer.
fn resolving_program(description: &TargetDescription) -> Program {
    let mut ty = texture_type(description, Part::default());
    ty.multisampled = true;
    let mut texture = Declaration::texture("samples", ty);
    texture.tag = Some(0);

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
