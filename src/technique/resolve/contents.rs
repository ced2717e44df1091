//! Decides what memory holds when a pass starts on it, and how long that lasts.

use std::collections::{HashMap, HashSet};

use crate::plan::ResourceKind;
use crate::render::{LoadOp, Part, Residency};
use crate::source::{Code, Diagnostic, Diagnostics};
use crate::technique::frame::{Access, Attached, Frame, Memory, Source};

/// The layers written so far, by memory and mip. `None` stands for all of them.
#[derive(Default)]
struct Written(HashMap<(usize, Option<u32>), HashSet<Option<u32>>>);

impl Written {
    fn touches(&self, memory: usize, Part { mip, layer }: Part) -> bool {
        let overlaps = |layers: &HashSet<_>| layer.is_none() || layers.contains(&layer) || layers.contains(&None);
        self.0.get(&(memory, mip)).is_some_and(overlaps)
    }
}

/// Gives every write a load: the first writer of memory that does not persist starts afresh, and
/// later ones continue, unless they replace every pixel.
pub(super) fn choose_loads(Frame { memories, steps, .. }: &mut Frame) {
    let mut written = Written::default();
    for step in steps {
        let (covers, writes_depth) = (step.covers_every_pixel(), step.writes_depth());
        let default = |attached: &Attached| {
            let memory = &memories[attached.at.memory];
            let continues = written.touches(attached.at.memory, attached.at.part.one_image());
            if continues || memory.residency == Residency::Persistent { LoadOp::Load } else { memory.fresh_start() }
        };
        for color in &mut step.colors {
            let replaces = covers && color.overwrites();
            color.load = color.load.or(Some(if replaces { LoadOp::DontCare } else { default(color) }));
        }
        if let Some(depth) = &mut step.depth {
            depth.load = writes_depth.then(|| depth.load.unwrap_or(default(depth)));
        }
        for slot in &mut step.slots {
            match &slot.source {
                Source::Memory(at) if slot.stores() && !written.touches(at.memory, at.part.one_mip()) => {
                    let memory = &memories[at.memory];
                    if memory.residency == Residency::Transient {
                        slot.access = Access::Store(memory.fresh_start());
                    }
                }
                Source::Memory(at) if slot.access == Access::Measure => memories[at.memory].optional = true,
                _ => {}
            }
        }
        for (memory, part) in step.writes() {
            written.0.entry((memory, part.mip)).or_default().insert(part.layer);
        }
    }
}

/// Makes memory persistent if a pass writes it only once, or if it is a buffer of constant data.
pub(in crate::technique) fn persist(frame: &mut Frame, errors: &mut Diagnostics) {
    let (writers, readers) = (frame.writers(), frame.readers());
    for ((memory, writers), readers) in frame.memories.iter_mut().zip(writers).zip(readers) {
        let once = writers.iter().map(|&writer| &frame.steps[writer]).find(|writer| writer.once);
        let has_data = matches!(&memory.kind, ResourceKind::Buffer { data, .. } if !data.is_empty());
        match (memory.residency, once) {
            (Residency::Imported, Some(step)) => {
                let message = format!(
                    "pass \"{}\" runs once, but the host may replace the import \"{}\" every frame",
                    step.name, memory.name
                );
                errors.push(
                    Diagnostic::error(Code::Unwritten, message)
                        .at(step.origin.clone())
                        .with_help("draw to a target, and copy that in another pass"),
                );
            }
            (Residency::Transient, Some(_)) => memory.residency = Residency::Persistent,
            (Residency::Transient, None) if has_data && writers.is_empty() && !readers.is_empty() => {
                memory.residency = Residency::Persistent;
            }
            _ => {}
        }
    }
}

impl Memory {
    /// A target's clear. A buffer has none: a write that does not load it starts from its data.
    fn fresh_start(&self) -> LoadOp {
        match self.kind {
            ResourceKind::Target { clear, .. } => LoadOp::Clear(clear),
            ResourceKind::Buffer { .. } => LoadOp::DontCare,
        }
    }
}
