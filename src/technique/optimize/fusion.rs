//! Merges a fullscreen pass into its only reader, when that reads it at its own pixel.

use std::collections::HashMap;
use std::ops::Add;
use std::sync::Arc;

use super::texel;
use crate::plan::Capabilities;
use crate::render::{Residency, StoreOp, TargetShape, TargetSize};
use crate::shader::wgsl::{Binding, BindingKind};
use crate::shader::{Fuser, Joined};
use crate::technique::frame::{Access, Frame, Slot, Source, Step, StepWork};
use crate::technique::programs;

/// A driver takes more than linear time to compile a program, and an edit to any of its passes
/// recompiles it, so a long chain is cut into programs no larger than this.
const MOST_PASSES: u64 = 32;
const MOST_EXPRESSIONS: u64 = 8192;

/// What a program needs: passes, expressions, textures, samplers, buffers and parameter bytes.
#[derive(Clone, Copy, Default)]
struct Load([u64; 6]);

impl Add for Load {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] + other.0[index]))
    }
}

impl Load {
    fn of<'a>(bindings: impl Iterator<Item = &'a Binding>) -> Self {
        let load = |binding: &Binding| match &binding.kind {
            BindingKind::Texture(_) => [0, 0, 1, 0, 0, 0],
            BindingKind::Sampler { .. } => [0, 0, 0, 1, 0, 0],
            BindingKind::Buffer { .. } => [0, 0, 0, 0, 1, 0],
            BindingKind::Uniforms(block) if binding.group == 1 => [0, 0, 0, 0, 0, u64::from(block.size) + 16],
            _ => [0; 6],
        };
        bindings.map(|binding| Self(load(binding))).fold(Self::default(), Self::add)
    }

    fn fits(self, capabilities: &Capabilities) -> bool {
        let Capabilities { sampled_textures, samplers, storage_buffers, uniform_bytes, .. } = *capabilities;
        let most = [
            MOST_PASSES,
            MOST_EXPRESSIONS,
            sampled_textures.into(),
            samplers.into(),
            storage_buffers.into(),
            uniform_bytes,
        ];
        self.0.into_iter().zip(most).all(|(needed, most)| needed <= most)
    }
}

/// Steps that become one. Each comes after those that it reads, and the last stays.
#[derive(Default)]
struct Group {
    members: Vec<usize>,
    load: Load,
}

/// Fuses a frame in which every step survives culling.
pub(super) fn fuse(frame: &mut Frame, capabilities: &Capabilities) {
    let mut merged_away = vec![false; frame.steps.len()];
    for Group { members, .. } in groups(frame, capabilities) {
        let [ref producers @ .., last] = members[..] else { continue };
        if producers.is_empty() {
            continue;
        }
        let mut step = merge(frame, &members);
        if programs::finish(&mut step, &frame.memories, false, capabilities).is_ok() {
            producers.iter().for_each(|&producer| merged_away[producer] = true);
            frame.steps[last] = step;
        }
    }
    let mut merged_away = merged_away.into_iter();
    frame.steps.retain(|_| merged_away.next() == Some(false));
}

fn groups(frame: &Frame, capabilities: &Capabilities) -> Vec<Group> {
    let producers = producers(frame);
    let mut groups: Vec<_> = (0..frame.steps.len()).map(|_| Group::default()).collect();
    for consumer in producers_first(&producers) {
        let step = &frame.steps[consumer];
        let mut absorbed = Group::default();
        let mut lost = Vec::new();
        for &(producer, memory) in &producers[consumer] {
            lost.push(memory);
            if (absorbed.load + groups[producer].load + own_load(step, &lost)).fits(capabilities) {
                let Group { members, load } = std::mem::take(&mut groups[producer]);
                absorbed.members.extend(members);
                absorbed.load = absorbed.load + load;
            } else {
                lost.pop();
            }
        }
        absorbed.members.push(consumer);
        groups[consumer] = Group { load: absorbed.load + own_load(step, &lost), ..absorbed };
    }
    groups
}

/// Every step after its producers. Each has at most one consumer, so they form a forest.
fn producers_first(producers: &[Vec<(usize, usize)>]) -> Vec<usize> {
    let mut is_root = vec![true; producers.len()];
    producers.iter().flatten().for_each(|&(producer, _)| is_root[producer] = false);
    let mut order: Vec<_> = (0..producers.len()).filter(|&step| is_root[step]).collect();
    let mut next = 0;
    while let Some(&step) = order.get(next) {
        order.extend(producers[step].iter().map(|&(producer, _)| producer));
        next += 1;
    }
    order.reverse();
    order
}

/// What a step's own program needs once it no longer binds the `lost` memories.
fn own_load(step: &Step, lost: &[usize]) -> Load {
    let bindings = step.lowered.as_ref().map_or(&[][..], |lowered| &lowered.module.bindings);
    let is_lost = |binding: &Binding| {
        let slot = binding
            .tag
            .and_then(|tag| step.slots.get(tag as usize))
            .filter(|_| matches!(binding.kind, BindingKind::Texture(_)));
        slot.and_then(Slot::location).is_some_and(|at| lost.contains(&at.memory))
    };
    let is_needed = |binding: &&Binding| match &binding.kind {
        BindingKind::Sampler { textures, .. } => {
            bindings.iter().any(|t| textures.contains(&(t.group, t.binding)) && !is_lost(t))
        }
        _ => !is_lost(binding),
    };
    Load([1, step.program.len() as u64, 0, 0, 0, 0]) + Load::of(bindings.iter().filter(is_needed))
}

/// For each step, the steps that could merge into it, each with the memory that would be lost.
fn producers(frame: &Frame) -> Vec<Vec<(usize, usize)>> {
    let (writers, readers) = (frame.writers(), frame.readers());
    let mut producers = vec![Vec::new(); frame.steps.len()];
    for memory in 0..frame.memories.len() {
        if let (&[producer], &[consumer]) = (&writers[memory][..], &readers[memory][..])
            && can_produce(frame, &frame.steps[producer], memory)
            && can_consume(frame, &frame.steps[consumer], memory)
        {
            producers[consumer].push((producer, memory));
        }
    }
    for (step, producers) in frame.steps.iter().zip(&mut producers).filter(|(_, producers)| !producers.is_empty()) {
        let far = step.program.far_reads();
        let is_far =
            |memory| far.iter().any(|&tag| step.slots[tag as usize].location().is_some_and(|at| at.memory == memory));
        producers.retain(|&(_, memory)| !is_far(memory));
    }
    producers
}

fn is_plain_fullscreen(step: &Step) -> bool {
    step.work == StepWork::Fullscreen && !step.once && step.camera.is_none()
}

/// Whether all that a step does is to compute every texel of `memory`, and can do it later.
fn can_produce(frame: &Frame, step: &Step, memory: usize) -> bool {
    let known = &frame.memories[memory];
    let is_one_image = known
        .target()
        .is_some_and(|t| (t.shape, t.mips, t.samples) == (TargetShape::Flat, 1, 1) && texel::is_predictable(t.format));
    let only_draws = matches!(&step.colors[..], [color] if color.at.memory == memory && color.overwrites() && color.store == StoreOp::Store)
        && step.depth.is_none()
        && !step.slots.iter().any(Slot::stores);
    // An earlier version may be overwritten before the reader runs.
    let can_wait = step.reads().all(|at| at.after.is_none());
    known.residency == Residency::Transient
        && is_one_image
        && is_plain_fullscreen(step)
        && !step.keep
        && only_draws
        && can_wait
        && step.covers_every_pixel()
}

/// Whether a step runs once for each texel of `memory`, and reads only this frame's.
fn can_consume(frame: &Frame, step: &Step, memory: usize) -> bool {
    let same_pixels = step.attachments().next().and_then(|attached| {
        let (own, read) = (frame.target(&attached.at)?, frame.memories[memory].target()?);
        let same_floor = matches!(own.size, TargetSize::Absolute(..)) || own.least_side() == read.least_side();
        Some(own.samples == 1 && same_floor && read.matches_size(0, own, attached.at.part.mip.unwrap_or(0)))
    });
    is_plain_fullscreen(step) && same_pixels == Some(true) && step.reads().all(|at| at.memory != memory || !at.previous)
}

/// The last of `members`, with the others' programs ahead of its own.
fn merge(frame: &Frame, members: &[usize]) -> Step {
    let (mut fuser, mut slots, mut values) = (Fuser::new(), Vec::<Slot>::new(), HashMap::new());
    let mut outputs = Vec::new();
    for (index, step) in members.iter().map(|&member| &frame.steps[member]).enumerate() {
        let join = |slot: &Slot| match slot.location().and_then(|at| values.get(&at.memory)) {
            Some(&value) if slot.access != Access::Measure => value,
            _ => {
                // One colour can fill textures of different types, which cannot share a binding.
                let is_shared = !matches!(slot.source, Source::Solid(_));
                let is_same = |known: &Slot| is_shared && (&known.source, known.access) == (&slot.source, slot.access);
                Joined::Tag(slots.iter().position(is_same).unwrap_or_else(|| {
                    slots.push(slot.clone());
                    slots.len() - 1
                }) as u32)
            }
        };
        outputs = fuser.append(&step.program, &step.slots.iter().map(join).collect::<Vec<_>>());
        if let ([color], true) = (&step.colors[..], index + 1 < members.len())
            && let Some(target) = frame.target(&color.at)
        {
            values.insert(
                color.at.memory,
                fuser.hand_on(outputs[0], |code, value| texel::stored(code, value, target.format)),
            );
        }
    }

    // The result goes by the name of the last pass in it that its author wrote.
    let steps = || members.iter().map(|&member| &frame.steps[member]);
    let last = &frame.steps[members[members.len() - 1]];
    let named = steps().rfind(|step| !step.generated).filter(|_| last.generated && !last.keep).unwrap_or(last);
    Step {
        name: named.name.clone(),
        origin: named.origin.clone(),
        generated: named.generated,
        fused: steps()
            .filter(|step| !step.generated && step.name != named.name)
            .map(|step| step.name.clone())
            .collect(),
        program: Arc::new(fuser.finish(&outputs)),
        slots,
        lowered: None,
        ..last.clone()
    }
}
