//! From handles to places in a resolved technique.

use std::collections::HashMap;
use std::sync::Arc;

use crate::plan::ImageSource;
use crate::plan::scene::SceneTable;
use crate::render::Residency;
use crate::shader::{Declaration, Tag};
use crate::source::{Code, Diagnostic, SourceOrigin};
use crate::technique::declare::view::Version;
use crate::technique::declare::{Declared, Handle, Technique};
use crate::technique::resolved::{Location, ResolvedResource, SlotSource};

/// A technique, with where each of its resources lies.
pub(super) struct Locations<'a> {
    pub technique: &'a Technique,
    sources: Vec<SlotSource>,
    /// The positions of the scene's tables among the resources, by name.
    tables: HashMap<String, usize>,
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
                _ if declared.scene_rows().is_some() => Residency::Scene,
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
                optional: residency == Residency::Scene || technique.optional.contains(&position),
                restarts: has_texels && !persistent,
                skips_fill: matches!(&declared.kind, Declared::Buffer(spec) if !spec.clears)
                    || matches!(&declared.kind, Declared::Target(spec) if !spec.clears),
            });
        }
        let tables = scene_tables(technique, &mut resources);
        (Self { technique, sources, tables }, resources)
    }

    /// The scene's table of this name.
    pub fn scene_table(&self, name: &str) -> Result<SlotSource, Diagnostic> {
        let missing = || Diagnostic::error(Code::UnknownName, format!("the scene has no table \"{name}\""));
        Ok(SlotSource::Resource(Location::whole(*self.tables.get(name).ok_or_else(missing)?)))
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

/// Adds a resource for each of the scene's tables that a program declares, and gives the positions of all tables.
fn scene_tables(technique: &Technique, resources: &mut Vec<ResolvedResource>) -> HashMap<String, usize> {
    let known = resources.iter().enumerate().filter(|(_, resource)| resource.residency == Residency::Scene);
    let mut tables: HashMap<_, _> = known.map(|(position, resource)| (resource.name.clone(), position)).collect();
    let declarations = technique.programs().flat_map(|program| program.declarations());
    for (_, declaration) in declarations.filter(|(_, declaration)| declaration.tag == Some(Tag::Scene)) {
        // The sampler of a table has its tag too, but is no table.
        let table =
            SceneTable::from_name(&declaration.name).filter(|table| table.declaration().kind == declaration.kind);
        let Some(table) = table else { continue };
        tables.entry(table.name()).or_insert_with(|| {
            let resource = ResolvedResource::generated(table.name(), table.kind(), in_script(declaration));
            resources.push(ResolvedResource { residency: Residency::Scene, ..resource });
            resources.len() - 1
        });
    }
    tables
}

/// `@jess/scene` declares every table, so the useful place is that of the script which called it.
fn in_script(declaration: &Declaration) -> Option<SourceOrigin> {
    Some(declaration.origin.as_ref()?.in_script().clone())
}
