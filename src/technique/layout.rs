//! A plan's resources: which are needed, where each lies, and how it is used.

use super::declare::OUTPUT;
use super::resolved::{Location, ResolvedTechnique};
use super::schedule::Schedule;
use crate::plan::{PlanResource, ResourceKind, ResourcePart, Transfer};
use crate::render::{ClearValue, CompiledGraph, LoadOp, Part, ReadKind, Residency, Usages, WriteKind};
use crate::source::Diagnostic;

pub(super) struct Layout {
    pub resources: Vec<PlanResource>,
    /// For each resource, the positions in `resources` of it and of its history.
    positions: Vec<[Option<usize>; 2]>,
}

impl Layout {
    pub fn new(resolved: &ResolvedTechnique, Schedule { compiled, ids }: &Schedule) -> Self {
        let (graph, usages) = (compiled.graph(), usages(compiled));
        let mut groups = vec![None; usages.len()];
        for (number, group) in compiled.alias_groups().iter().enumerate() {
            group.members.iter().for_each(|member| groups[member.index()] = Some(number));
        }
        let (mut allocations, mut count) = (vec![None; compiled.alias_groups().len()], 0);
        let mut allocate = || {
            count += 1;
            count - 1
        };

        let mut layout = Self { resources: Vec::new(), positions: vec![[None; 2]; ids.len()] };
        for (resource, ids) in ids.iter().enumerate() {
            for (age, id) in ids.iter().enumerate().filter_map(|(age, id)| Some((age, (*id)?))) {
                if compiled.lifetime(id).is_none() && (resource, age) != (OUTPUT, 0) {
                    continue;
                }
                let kind = &resolved.resources[resource].kind;
                layout.positions[resource][age] = Some(layout.resources.len());
                layout.resources.push(PlanResource {
                    name: graph[id].name.clone(),
                    kind: if age == 0 { kind.clone() } else { history_of(kind) },
                    residency: graph[id].residency,
                    allocation: match groups[id.index()] {
                        Some(group) => *allocations[group].get_or_insert_with(&mut allocate),
                        None => allocate(),
                    },
                    usages: usages[id.index()],
                    origin: graph[id].origin.clone(),
                });
            }
        }
        layout
    }

    /// Marks a captured table of the scene as a source of copies, and gives it a place even if no pass reads it.
    pub fn keep_if_table(&mut self, resolved: &ResolvedTechnique, resource: usize) {
        let table = &resolved.resources[resource];
        if table.residency != Residency::Scene {
            return;
        }
        let position = *self.positions[resource][0].get_or_insert_with(|| {
            self.resources.push(PlanResource {
                name: table.name.clone(),
                kind: table.kind.clone(),
                residency: Residency::Scene,
                allocation: self.resources.iter().map(|other| other.allocation + 1).max().unwrap_or(0),
                usages: Usages::default(),
                origin: table.origin.clone(),
            });
            self.resources.len() - 1
        });
        self.resources[position].usages.copy_source = true;
    }

    /// Where a location that a surviving pass names lies.
    pub fn place(&self, at: &Location) -> Result<ResourcePart, Diagnostic> {
        let resource = self.positions[at.resource][usize::from(at.previous)];
        let resource = resource.ok_or_else(|| Diagnostic::bug("a pass uses a resource that was given no memory"))?;
        Ok(ResourcePart { resource, part: at.part })
    }

    /// The copies that turn this frame's contents into the next one's history.
    pub fn history_copies(&self) -> impl Iterator<Item = Transfer> {
        self.positions
            .iter()
            .filter_map(|&[from, to]| Some(Transfer::Copy { from: from?, to: to?, part: Part::default() }))
    }
}

/// The same description, starting from the same data and otherwise as zero.
fn history_of(kind: &ResourceKind) -> ResourceKind {
    match kind.clone() {
        ResourceKind::Target { description, data, .. } => {
            let format = description.format;
            let clear = if format.is_depth() { ClearValue::Depth(0.0) } else { ClearValue::default_for(format) };
            ResourceKind::Target { description, clear, data }
        }
        buffer => buffer,
    }
}

/// For each resource of the graph, what its surviving passes do with it.
fn usages(compiled: &CompiledGraph) -> Vec<Usages> {
    let graph = compiled.graph();
    let mut all = vec![Usages::default(); graph.resources().len()];
    for pass in compiled.order().iter().map(|&pass| &graph[pass]) {
        for read in &pass.reads {
            let usages = &mut all[read.resource.index()];
            *match read.kind {
                ReadKind::Texture | ReadKind::DepthTexture => &mut usages.sampled,
                ReadKind::DepthTest => &mut usages.attachment,
                ReadKind::Buffer => &mut usages.storage,
                ReadKind::Indirect => &mut usages.indirect,
                ReadKind::Indices => &mut usages.indices,
                ReadKind::Copy => &mut usages.copy_source,
            } = true;
        }
        for write in &pass.writes {
            let usages = &mut all[write.resource.index()];
            *match write.kind {
                WriteKind::Color | WriteKind::Depth | WriteKind::Resolve => &mut usages.attachment,
                WriteKind::Storage => &mut usages.storage,
                WriteKind::Copy => &mut usages.copy_destination,
            } = true;
            let is_zero = |value| value == ClearValue::Color([0.0; 4]) || value == ClearValue::Uint(0);
            usages.attachment |= matches!(write.load, LoadOp::Clear(value) if !is_zero(value));
        }
    }
    for (id, declared) in graph.resources().filter(|(id, _)| compiled.lifetime(*id).is_some()) {
        if let Some(source) = declared.history_of() {
            (all[source.index()].copy_source, all[id.index()].copy_destination) = (true, true);
        }
    }
    all
}
