//! From handles to places in a resolved technique.

use std::sync::Arc;

use crate::plan::ImageSource;
use crate::render::Residency;
use crate::source::Diagnostic;
use crate::technique::declare::view::Version;
use crate::technique::declare::{Declared, Handle, Technique};
use crate::technique::resolved::{Location, ResolvedResource, SlotSource};

/// A technique, with where each of its resources lies.
pub(super) struct Locations<'a> {
    pub technique: &'a Technique,
    sources: Vec<SlotSource>,
}

impl<'a> Locations<'a> {
    /// Also gives the memory of the technique's targets and buffers.
    pub fn new(technique: &'a Technique) -> (Self, Vec<ResolvedResource>) {
        let (mut sources, mut resources) = (Vec::new(), Vec::new());
        for (position, declared) in technique.resources.iter().enumerate() {
            let (name, origin) = (declared.name.clone(), declared.origin.clone());
            let (kind, persistent, alias_class, usages) = match &declared.kind {
                Declared::Target(spec) => {
                    (spec.kind(), spec.persistent, &spec.alias_class, (spec.initial_usage, spec.final_usage))
                }
                Declared::Buffer(spec) => (spec.kind(), spec.persistent, &spec.alias_class, (None, None)),
                Declared::Image { path, srgb } => {
                    sources.push(SlotSource::Image(Arc::new(ImageSource {
                        name,
                        path: path.clone(),
                        srgb: *srgb,
                        origin,
                    })));
                    continue;
                }
            };
            let has_texels = kind.target().is_some() && !kind.data().is_empty();
            let residency = match (declared.imported, persistent || has_texels) {
                (true, _) => Residency::Imported,
                (_, true) => Residency::Persistent,
                _ => Residency::Transient,
            };
            let ((initial_usage, final_usage), alias_class) = (usages, alias_class.clone());
            sources.push(SlotSource::Resource(Location::whole(resources.len())));
            resources.push(ResolvedResource {
                name,
                kind,
                residency,
                alias_class,
                initial_usage,
                final_usage,
                origin,
                optional: technique.optional.contains(&position),
                restarts: has_texels && !persistent,
            });
        }
        (Self { technique, sources }, resources)
    }

    /// What a handle names. It fails for a version of a pass that does not exist.
    pub fn source(&self, handle: Handle) -> Result<SlotSource, Diagnostic> {
        let view = self.technique.view(handle);
        let SlotSource::Resource(Location { resource, .. }) = self.sources[view.resource] else {
            return Ok(self.sources[view.resource].clone());
        };
        let after = match &view.version {
            Version::After(pass) => {
                Some(self.technique.find_pass(pass).ok_or_else(|| self.technique.unknown_pass(pass))?)
            }
            _ => None,
        };
        let (after, previous) = (after.map(|pass| pass.name.clone()), view.version == Version::Previous);
        Ok(SlotSource::Resource(Location { resource, part: view.part, after, previous }))
    }
}
