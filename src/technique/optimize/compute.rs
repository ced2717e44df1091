//! Runs fullscreen passes as compute, which is far faster on a GPU with little raster hardware.

use std::sync::Arc;

use super::texel;
use crate::render::{LoadOp, Residency, StoreOp, TargetShape};
use crate::shader::{Code, Declaration, Texel};
use crate::technique::declare::OUTPUT;
use crate::technique::frame::{Access, Attached, Frame, Slot, Step, StepWork};
use crate::technique::view::texture_type;
use crate::technique::{Capabilities, Threads, programs};

/// Converts each pass whose program, attachments and formats allow it.
pub(super) fn convert(frame: &mut Frame, capabilities: &Capabilities, storage_output: bool) {
    let is_storable = |frame: &Frame, color: &Attached| {
        let memory = &frame.memories[color.at.memory];
        let is_ours = memory.residency != Residency::Imported || color.at.memory == OUTPUT && storage_output;
        let stores = memory.target().is_some_and(|target| {
            let is_slice = matches!(target.shape, TargetShape::Volume(_));
            target.samples == 1
                && !is_slice
                && capabilities.format(target.format).store
                && target.format.storage_name().is_some()
                && texel::is_predictable(target.format)
        });
        is_ours && stores && color.overwrites() && color.store == StoreOp::Store
    };
    for position in 0..frame.steps.len() {
        let step = &frame.steps[position];
        let only_colors = step.work == StepWork::Fullscreen && step.depth.is_none() && step.camera.is_none();
        if only_colors
            && step.colors.iter().all(|color| is_storable(frame, color))
            && step.covers_every_pixel()
            && let Some(mut converted) = converted(frame, step)
            && programs::finish(&mut converted, &frame.memories, false, capabilities).is_ok()
        {
            frame.steps[position] = converted;
        }
    }
}

fn converted(frame: &Frame, step: &Step) -> Option<Step> {
    let (mut slots, mut outputs) = (step.slots.clone(), Vec::new());
    for color in &step.colors {
        let target = frame.target(&color.at)?;
        let mut texture = Declaration::texture(frame.label(&color.at), texture_type(target, color.at.part));
        texture.tag = Some(slots.len() as u32);
        // Every texel is stored, so nothing needs clearing.
        slots.push(Slot::new(
            color.at.clone(),
            Access::Store(color.load.filter(|load| *load == LoadOp::Load).unwrap_or(LoadOp::DontCare)),
        ));
        // A store may round otherwise than a draw, so the value is rounded first.
        outputs.push(Texel { texture, convert: |code: &mut Code, value| texel::stored(code, value, target.format) });
    }
    let first = &step.colors.first()?.at;
    let mut extent = *frame.target(first)?;
    extent.shape = TargetShape::Flat;
    Some(Step {
        work: StepWork::Compute(Threads::Texels(extent, first.part.mip.unwrap_or(0))),
        program: Arc::new(step.program.as_compute(&outputs)?),
        slots,
        colors: Vec::new(),
        lowered: None,
        ..step.clone()
    })
}
