//! Decides what memory holds when a pass starts on it, and how long that lasts.

use std::collections::{HashMap, HashSet};

use crate::plan::{Attachment, ResourceKind};
use crate::render::{LoadOp, Part, Residency};
use crate::source::{Code, Diagnostic, Diagnostics};
use crate::technique::resolved::{Location, ResolvedResource, ResolvedTechnique, SlotAccess, SlotSource};

/// The layers written so far, by memory and mip. `None` stands for all of them.
#[derive(Default)]
struct Written(HashMap<(usize, Option<u32>), HashSet<Option<u32>>>);

impl Written {
    fn touches(&self, resource: usize, Part { mip, layer }: Part) -> bool {
        let overlaps = |layers: &HashSet<_>| layer.is_none() || layers.contains(&layer) || layers.contains(&None);
        self.0.get(&(resource, mip)).is_some_and(overlaps)
    }
}

/// Gives every write a load: the first writer of memory that does not persist starts afresh, and
/// later ones continue, unless they replace every pixel.
pub(super) fn choose_loads(ResolvedTechnique { resources, passes, .. }: &mut ResolvedTechnique) {
    let mut written = Written::default();
    for pass in passes {
        let (covers, writes_depth) = (pass.covers_every_pixel(), pass.writes_depth());
        let default = |attached: &Attachment<Location>| {
            let resource = &resources[attached.target.resource];
            let continues = written.touches(attached.target.resource, attached.target.part.one_image());
            if continues || resource.residency == Residency::Persistent { LoadOp::Load } else { resource.fresh_start() }
        };
        for color in &mut pass.colors {
            let replaces = covers && color.overwrites();
            color.load = color.load.or(Some(if replaces { LoadOp::DontCare } else { default(color) }));
        }
        if let Some(depth) = &mut pass.depth {
            depth.load = writes_depth.then(|| depth.load.unwrap_or(default(depth)));
        }
        for slot in &mut pass.slots {
            match &slot.source {
                SlotSource::Resource(at) if slot.stores() && !written.touches(at.resource, at.part.one_mip()) => {
                    let resource = &resources[at.resource];
                    if resource.residency == Residency::Transient {
                        let load = if resource.skips_fill { LoadOp::DontCare } else { resource.fresh_start() };
                        slot.access = SlotAccess::Store(load);
                    }
                }
                SlotSource::Resource(at) if slot.access == SlotAccess::Measure => {
                    resources[at.resource].optional = true
                }
                _ => {}
            }
        }
        for (resource, part) in pass.writes() {
            written.0.entry((resource, part.mip)).or_default().insert(part.layer);
        }
    }
}

/// Makes memory persistent if a pass writes it only once, or if it is a buffer of constant data.
pub(in crate::technique) fn persist(resolved: &mut ResolvedTechnique, errors: &mut Diagnostics) {
    let (writers, readers) = (resolved.writers(), resolved.readers());
    for ((resource, writers), readers) in resolved.resources.iter_mut().zip(writers).zip(readers) {
        let once = writers.iter().map(|&writer| &resolved.passes[writer]).find(|writer| writer.once);
        let has_data = matches!(&resource.kind, ResourceKind::Buffer { data, .. } if !data.is_empty());
        match (resource.residency, once) {
            (Residency::Imported, Some(pass)) => {
                let message = format!(
                    "pass \"{}\" runs once, but the host may replace the import \"{}\" every frame",
                    pass.name, resource.name
                );
                errors.push(
                    Diagnostic::error(Code::Unwritten, message)
                        .at(pass.origin.clone())
                        .with_help("draw to a target, and copy that in another pass"),
                );
            }
            (Residency::Transient, Some(_)) => resource.residency = Residency::Persistent,
            (Residency::Transient, None) if has_data && writers.is_empty() && !readers.is_empty() => {
                resource.residency = Residency::Persistent;
            }
            _ => {}
        }
    }
}

impl ResolvedResource {
    /// A target's clear. A buffer has none: a write that does not load it starts from its data.
    fn fresh_start(&self) -> LoadOp {
        match self.kind {
            ResourceKind::Target { clear, .. } => LoadOp::Clear(clear),
            ResourceKind::Buffer { .. } => LoadOp::DontCare,
        }
    }
}
