//! Merges a fullscreen pass into its only reader, when that reads it at its own pixel.

use std::collections::HashMap;
use std::ops::Add;
use std::sync::Arc;

use super::texel;
use crate::plan::{Capabilities, Work};
use crate::render::{Residency, StoreOp, TargetDescription, TargetShape, TargetSize};
use crate::shader::wgsl::{BindGroup, Binding, BindingKind};
use crate::shader::{Fuser, Joined};
use crate::technique::programs::{self, Earlier};
use crate::technique::resolved::{ResolvedPass, ResolvedTechnique, Slot, SlotAccess, SlotSource};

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
            BindingKind::Uniforms(block) if binding.group == BindGroup::Pass => {
                [0, 0, 0, 0, 0, u64::from(block.size) + 16]
            }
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

/// Passes that become one. Each comes after those that it reads, and the last stays.
#[derive(Default)]
struct Group {
    members: Vec<usize>,
    load: Load,
}

/// Fuses a resolved technique in which every pass survives culling.
pub(super) fn fuse(resolved: &mut ResolvedTechnique, capabilities: &Capabilities, earlier: &Earlier) {
    let mut merged_away = vec![false; resolved.passes.len()];
    for Group { members, .. } in groups(resolved, capabilities) {
        let [ref producers @ .., last] = members[..] else { continue };
        if producers.is_empty() {
            continue;
        }
        let mut pass = merge(resolved, &members);
        if programs::finish(&mut pass, &resolved.resources, false, capabilities, earlier).is_ok() {
            producers.iter().for_each(|&producer| merged_away[producer] = true);
            resolved.passes[last] = pass;
        }
    }
    let mut merged_away = merged_away.into_iter();
    resolved.passes.retain(|_| merged_away.next() == Some(false));
}

fn groups(resolved: &ResolvedTechnique, capabilities: &Capabilities) -> Vec<Group> {
    let producers = producers(resolved);
    let mut groups: Vec<_> = (0..resolved.passes.len()).map(|_| Group::default()).collect();
    for consumer in producers_first(&producers) {
        let pass = &resolved.passes[consumer];
        let mut absorbed = Group::default();
        let mut lost = Vec::new();
        for &(producer, resource) in &producers[consumer] {
            lost.push(resource);
            if (absorbed.load + groups[producer].load + own_load(pass, &lost)).fits(capabilities) {
                let Group { members, load } = std::mem::take(&mut groups[producer]);
                absorbed.members.extend(members);
                absorbed.load = absorbed.load + load;
            } else {
                lost.pop();
            }
        }
        absorbed.members.push(consumer);
        groups[consumer] = Group { load: absorbed.load + own_load(pass, &lost), ..absorbed };
    }
    groups
}

/// The passes, each after those that could merge into it. A pass merges into at most one other, so they form trees.
fn producers_first(producers: &[Vec<(usize, usize)>]) -> Vec<usize> {
    let mut is_root = vec![true; producers.len()];
    producers.iter().flatten().for_each(|&(producer, _)| is_root[producer] = false);
    let mut order: Vec<_> = (0..producers.len()).filter(|&pass| is_root[pass]).collect();
    let mut next = 0;
    while let Some(&pass) = order.get(next) {
        order.extend(producers[pass].iter().map(|&(producer, _)| producer));
        next += 1;
    }
    order.reverse();
    order
}

/// What a pass's own program needs once it no longer binds the `lost` resources.
fn own_load(pass: &ResolvedPass, lost: &[usize]) -> Load {
    let bindings = pass.lowered.as_ref().map_or(&[][..], |lowered| &lowered.module.bindings);
    let is_lost = |binding: &Binding| {
        let slot = pass.slot(binding.tag).filter(|_| matches!(binding.kind, BindingKind::Texture(_)));
        slot.and_then(Slot::location).is_some_and(|at| lost.contains(&at.resource))
    };
    let is_needed = |binding: &&Binding| match &binding.kind {
        BindingKind::Sampler { textures, .. } => {
            bindings.iter().any(|t| textures.contains(&(t.group, t.binding)) && !is_lost(t))
        }
        _ => !is_lost(binding),
    };
    Load([1, pass.program.len() as u64, 0, 0, 0, 0]) + Load::of(bindings.iter().filter(is_needed))
}

/// For each pass, the passes that could merge into it, each with the memory that would be lost.
fn producers(resolved: &ResolvedTechnique) -> Vec<Vec<(usize, usize)>> {
    let (writers, readers) = (resolved.writers(), resolved.readers());
    let mut producers = vec![Vec::new(); resolved.passes.len()];
    for resource in 0..resolved.resources.len() {
        if let (&[producer], &[consumer]) = (&writers[resource][..], &readers[resource][..])
            && can_produce(resolved, &resolved.passes[producer], resource)
            && can_consume(resolved, &resolved.passes[consumer], resource)
        {
            producers[consumer].push((producer, resource));
        }
    }
    for (pass, producers) in resolved.passes.iter().zip(&mut producers).filter(|(_, producers)| !producers.is_empty()) {
        let far = pass.program.far_reads();
        let is_far =
            |resource| far.iter().any(|&slot| pass.slots[slot].location().is_some_and(|at| at.resource == resource));
        producers.retain(|&(_, resource)| !is_far(resource));
    }
    producers
}

/// A pass that uses subgroups is never fused, since another pass may group its pixels differently.
fn is_plain_fullscreen(pass: &ResolvedPass) -> bool {
    pass.work == Some(Work::Fullscreen) && !pass.once && pass.camera.is_none() && !pass.program.uses_subgroups()
}

/// Whether all that a pass does is to compute every texel of `resource`, and can do it later.
fn can_produce(resolved: &ResolvedTechnique, pass: &ResolvedPass, resource: usize) -> bool {
    let known = &resolved.resources[resource];
    let can_vanish = known.target().is_some_and(|target| is_one_image(target) && texel::is_predictable(target.format));
    let only_draws = matches!(&pass.colors[..], [color] if color.target.resource == resource && color.overwrites() && color.store == StoreOp::Store)
        && pass.depth.is_none()
        && !pass.slots.iter().any(Slot::stores);
    // An earlier version may be overwritten before the reader runs.
    let can_wait = pass.reads().all(|at| at.after.is_none());
    known.residency == Residency::Transient
        && can_vanish
        && is_plain_fullscreen(pass)
        && !pass.keep
        && only_draws
        && can_wait
        && pass.covers_every_pixel()
}

/// Whether a pass runs once for each texel of `resource`, and reads only this frame's.
fn can_consume(resolved: &ResolvedTechnique, pass: &ResolvedPass, resource: usize) -> bool {
    is_plain_fullscreen(pass)
        && has_pixels_of(resolved, pass, resource)
        && pass.reads().all(|at| at.resource != resource || !at.previous)
}

/// Whether a pass draws at the size of `resource`, in every viewport.
fn has_pixels_of(resolved: &ResolvedTechnique, pass: &ResolvedPass, resource: usize) -> bool {
    let same_pixels = pass.attachments().next().and_then(|attached| {
        let (own, read) = (resolved.target(&attached.target)?, resolved.resources[resource].target()?);
        let same_floor = matches!(own.size, TargetSize::Absolute(..)) || own.least_side() == read.least_side();
        Some(own.samples == 1 && same_floor && read.matches_size(0, own, attached.target.part.mip.unwrap_or(0)))
    });
    same_pixels == Some(true)
}

/// Whether a slot holds one image, with a texel under each of the pass's pixels. An import may have any size.
pub(super) fn is_aligned(resolved: &ResolvedTechnique, pass: &ResolvedPass, slot: usize) -> bool {
    pass.slots[slot].location().is_some_and(|at| {
        let resource = &resolved.resources[at.resource];
        matches!(resource.residency, Residency::Transient | Residency::Persistent)
            && resource.target().is_some_and(is_one_image)
            && has_pixels_of(resolved, pass, at.resource)
    })
}

fn is_one_image(target: &TargetDescription) -> bool {
    (target.shape, target.mips, target.samples) == (TargetShape::Flat, 1, 1)
}

/// The last of `members`, with the others' programs ahead of its own.
fn merge(resolved: &ResolvedTechnique, members: &[usize]) -> ResolvedPass {
    let (mut fuser, mut slots, mut values) = (Fuser::new(), Vec::<Slot>::new(), HashMap::new());
    let mut outputs = Vec::new();
    for (index, pass) in members.iter().map(|&member| &resolved.passes[member]).enumerate() {
        let join = |slot: &Slot| match slot.location().and_then(|at| values.get(&at.resource)) {
            Some(&value) if slot.access != SlotAccess::Measure => value,
            _ => {
                // One colour can fill textures of different types, which cannot share a binding.
                let is_shared = !matches!(slot.source, SlotSource::Solid(_));
                let is_same = |known: &Slot| is_shared && (&known.source, known.access) == (&slot.source, slot.access);
                Joined::Slot(slots.iter().position(is_same).unwrap_or_else(|| {
                    slots.push(slot.clone());
                    slots.len() - 1
                }))
            }
        };
        let joined: Vec<_> = pass.slots.iter().map(join).collect();
        outputs = fuser.append(&pass.program, &joined, |slot| is_aligned(resolved, pass, slot));
        if let ([color], true) = (&pass.colors[..], index + 1 < members.len())
            && let Some(target) = resolved.target(&color.target)
        {
            values.insert(
                color.target.resource,
                fuser.hand_on(outputs[0], |code, value| texel::stored(code, value, target.format)),
            );
        }
    }

    // The result goes by the name of the last pass in it that its author wrote.
    let passes = || members.iter().map(|&member| &resolved.passes[member]);
    let last = &resolved.passes[members[members.len() - 1]];
    let named = passes().rfind(|pass| !pass.generated).filter(|_| last.generated && !last.keep).unwrap_or(last);
    ResolvedPass {
        name: named.name.clone(),
        origin: named.origin.clone(),
        generated: named.generated,
        fused: passes()
            .filter(|pass| !pass.generated && pass.name != named.name)
            .map(|pass| pass.name.clone())
            .collect(),
        program: Arc::new(fuser.finish(&outputs)),
        slots,
        lowered: None,
        ..last.clone()
    }
}
