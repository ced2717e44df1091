//! Runs fullscreen passes as compute, which is far faster on a GPU with little raster hardware.

use std::sync::Arc;

use super::texel;
use crate::plan::{Capabilities, ResourceKind, Threads};
use crate::render::{ClearValue, LoadOp, Residency, StoreOp, TargetDescription, TargetFormat, TargetShape};
use crate::shader::{Declaration, Emitter, ExpressionId, Texel};
use crate::technique::declare::OUTPUT;
use crate::technique::frame::{Access, Attached, Frame, Location, Memory, Slot, Step, StepWork};
use crate::technique::view::texture_type;
use crate::technique::{programs, resolve};

/// Converts each pass whose program, attachments and formats allow it.
pub(super) fn convert(frame: &mut Frame, capabilities: &Capabilities, storage_output: bool) {
    for position in 0..frame.steps.len() {
        let step = &frame.steps[position];
        let is_storable = |color: &Attached| {
            let is_ours = frame.memories[color.at.memory].residency != Residency::Imported;
            (is_ours || color.at.memory == OUTPUT && storage_output)
                && frame.target(&color.at).is_some_and(|target| can_store(target, capabilities))
        };
        if step.colors.iter().all(is_storable)
            && let Some(converted) = converted(frame, step, texel::stored, capabilities)
        {
            frame.steps[position] = converted;
        }
    }
    if storage_output {
        encode_output(frame, capabilities);
    }
}

fn can_store(target: &TargetDescription, capabilities: &Capabilities) -> bool {
    let (format, is_slice) = (target.format, matches!(target.shape, TargetShape::Volume(_)));
    target.samples == 1 && !is_slice && capabilities.format(format).store && texel::is_predictable(format)
}

/// No device stores to an sRGB texture, so the output's only writer applies the curve itself, and
/// stores to a linear twin whose bytes are then copied.
fn encode_output(frame: &mut Frame, capabilities: &Capabilities) -> Option<()> {
    let output = *frame.memories[OUTPUT].target().filter(|output| output.format.is_srgb())?;
    let (&[position], []) = (&frame.writers()[OUTPUT][..], &frame.readers()[OUTPUT][..]) else { return None };
    let mut step = Some(&frame.steps[position]).filter(|step| step.colors.len() == 1)?.clone();

    let description = Some(output.without_srgb()).filter(|twin| can_store(twin, capabilities))?;
    let kind = ResourceKind::Target { description, clear: ClearValue::default_for(description.format) };
    let twin = frame.add_memory(Memory::generated("output:encoded".into(), kind, None));
    (step.colors[0].at, step.colors[0].load) = (Location::whole(twin), Some(LoadOp::DontCare));
    frame.steps[position] = converted(frame, &step, texel::srgb_encoded, capabilities)?;
    frame.steps.insert(position + 1, resolve::copy_step("output:copy".into(), Location::whole(twin), OUTPUT, None));
    Some(())
}

/// A step as compute, if it only replaces every pixel of its colour targets. `convert` makes each
/// value exact in its format, since a store may round otherwise than a draw.
fn converted(
    frame: &Frame,
    step: &Step,
    convert: impl Fn(&mut Emitter, ExpressionId, TargetFormat) -> ExpressionId,
    capabilities: &Capabilities,
) -> Option<Step> {
    let replaces = step.covers_every_pixel()
        && step.colors.iter().all(|color| color.overwrites() && color.store == StoreOp::Store);
    let first = &step.colors.first().filter(|_| replaces && step.depth.is_none() && step.camera.is_none())?.at;
    let (mut slots, mut outputs) = (step.slots.clone(), Vec::new());
    for color in &step.colors {
        let (target, convert) = (frame.target(&color.at)?, &convert);
        let texture = Declaration::texture(frame.label(&color.at), texture_type(target, color.at.part));
        let texture = Declaration { tag: Some(slots.len() as u32), ..texture };
        outputs.push(Texel { texture, convert: move |code: &mut Emitter, value| convert(code, value, target.format) });
        // Every texel is stored, so nothing needs clearing.
        let load = color.load.filter(|load| *load == LoadOp::Load).unwrap_or(LoadOp::DontCare);
        slots.push(Slot::new(color.at.clone(), Access::Store(load)));
    }
    let extent = TargetDescription { shape: TargetShape::Flat, ..*frame.target(first)? };
    let mut converted = Step {
        work: StepWork::Compute(Threads::Texels(extent, first.part.mip.unwrap_or(0))),
        program: Arc::new(step.program.as_compute(&outputs)?),
        slots,
        colors: Vec::new(),
        lowered: None,
        ..step.clone()
    };
    programs::finish(&mut converted, &frame.memories, false, capabilities).is_ok().then_some(converted)
}
