//! From handles to places in a frame.

use std::sync::Arc;

use crate::plan::ImageSource;
use crate::render::Residency;
use crate::source::Diagnostic;
use crate::technique::frame::{Location, Memory, Source};
use crate::technique::view::Version;
use crate::technique::{Declared, Handle, Technique};

/// A technique, with where each of its resources lies.
pub(super) struct Names<'a> {
    pub technique: &'a Technique,
    sources: Vec<Source>,
}

impl<'a> Names<'a> {
    /// Also gives the memory of the technique's targets and buffers.
    pub fn new(technique: &'a Technique) -> (Self, Vec<Memory>) {
        let (mut sources, mut memories) = (Vec::new(), Vec::new());
        for resource in &technique.resources {
            let (name, origin) = (resource.name.clone(), resource.origin.clone());
            let (kind, persistent, alias_class, usages) = match &resource.kind {
                Declared::Target(spec) => {
                    (spec.kind(), spec.persistent, &spec.alias_class, (spec.initial_usage, spec.final_usage))
                }
                Declared::Buffer(spec) => (spec.kind(), spec.persistent, &spec.alias_class, (None, None)),
                Declared::Image { path, srgb } => {
                    sources.push(Source::Image(Arc::new(ImageSource {
                        name,
                        path: path.clone(),
                        srgb: *srgb,
                        origin,
                    })));
                    continue;
                }
            };
            let residency = match (resource.imported, persistent) {
                (true, _) => Residency::Imported,
                (_, true) => Residency::Persistent,
                _ => Residency::Transient,
            };
            let ((initial_usage, final_usage), alias_class) = (usages, alias_class.clone());
            sources.push(Source::Memory(Location::whole(memories.len())));
            memories.push(Memory {
                name,
                kind,
                residency,
                alias_class,
                initial_usage,
                final_usage,
                origin,
                optional: false,
            });
        }
        (Self { technique, sources }, memories)
    }

    /// What a handle names. It fails for a version of a pass that does not exist.
    pub fn source(&self, handle: Handle) -> Result<Source, Diagnostic> {
        let view = self.technique.view(handle);
        let Source::Memory(Location { memory, .. }) = self.sources[view.resource] else {
            return Ok(self.sources[view.resource].clone());
        };
        let after = match &view.version {
            Version::After(pass) => {
                Some(self.technique.find_pass(pass).ok_or_else(|| self.technique.unknown_pass(pass))?)
            }
            _ => None,
        };
        let (after, previous) = (after.map(|pass| pass.name.clone()), view.version == Version::Previous);
        Ok(Source::Memory(Location { memory, part: view.part, after, previous }))
    }
}
