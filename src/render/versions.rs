//! Matches every read and load with the write that it sees.

use super::GraphErrorKind as Kind;
use super::cells::Cells;
use super::{GraphError, LoadOp, Part, PassId, Read, RenderGraph, Residency, ResourceId, StoreOp, Write};
use crate::source::SourceOrigin;

/// Why one pass has to follow another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum DependencyKind {
    /// It reads what the other wrote.
    Read,
    /// It writes on top of what the other wrote.
    Load,
    /// It replaces what the other wrote.
    Replace,
    /// It overwrites an earlier version that the other reads.
    Overwrite,
}

/// A pass that another has to follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Dependency {
    /// The pass that runs first.
    pub pass: PassId,
    /// The resource that they share.
    pub resource: ResourceId,
    /// Why.
    pub kind: DependencyKind,
}

/// What is known of one pass.
#[derive(Clone, Debug, Default)]
pub(super) struct Links {
    /// Sorted, without repeats.
    pub dependencies: Vec<Dependency>,
    /// The passes whose work it uses a frame later.
    pub last_frame: Vec<PassId>,
    /// The version that each of its reads sees.
    pub read: Vec<u32>,
    /// The version that each of its writes makes.
    pub written: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Writer<'a> {
    pass: PassId,
    write: &'a Write,
    version: u32,
}

/// The versions that some of a graph's passes make and use.
pub(super) struct Versions<'a> {
    graph: &'a RenderGraph,
    cells: &'a Cells,
    /// For each cell, in registration order.
    writers: Vec<Vec<Writer<'a>>>,
    /// For each pass.
    pub links: Vec<Links>,
    pub errors: Vec<GraphError>,
}

impl<'a> Versions<'a> {
    /// Links the passes that `included` takes, as if the others were not there.
    pub(super) fn resolve(graph: &'a RenderGraph, cells: &'a Cells, included: impl Fn(PassId) -> bool) -> Self {
        let (writers, links) = (vec![Vec::new(); cells.len()], vec![Links::default(); graph.passes.len()]);
        let mut versions = Self { graph, cells, writers, links, errors: Vec::new() };
        let passes = || graph.passes().filter(|(id, _)| included(*id));
        let mut counts = vec![0; graph.resources.len()];
        for (pass, write) in passes().flat_map(|(id, pass)| pass.writes.iter().map(move |write| (id, write))) {
            counts[write.resource.index()] += 1;
            let version = counts[write.resource.index()];
            versions.links[pass.0].written.push(version);
            for (cell, _) in cells.of(write.resource, write.footprint()) {
                versions.writers[cell].push(Writer { pass, write, version });
            }
        }
        for (id, pass) in passes() {
            let mut errors: Vec<_> = pass.reads.iter().filter_map(|read| versions.link_read(id, read).err()).collect();
            errors.extend(pass.writes.iter().filter_map(|write| versions.link_write(id, write).err()));
            versions.errors.extend(errors);
        }
        for links in &mut versions.links {
            links.dependencies.sort_unstable();
            links.dependencies.dedup();
        }
        versions
    }

    /// The last passes to store into each mip and layer of a resource.
    pub(super) fn last_stores(&self, resource: ResourceId) -> impl Iterator<Item = PassId> {
        let stores = |writer: &&Writer| writer.write.store == StoreOp::Store;
        let cells = self.cells.of(resource, Part::default());
        cells.filter_map(move |(cell, _)| self.writers[cell].iter().rfind(stores)).map(|writer| writer.pass)
    }

    fn link_read(&mut self, pass: PassId, read: &Read) -> Result<(), GraphError> {
        let (graph, cells, resource) = (self.graph, self.cells, read.resource);
        let after = self.named_writer(pass, resource, &read.after, &read.origin)?;
        let mut version = 0;
        for (cell, part) in cells.of(graph[resource].history_of.unwrap_or(resource), read.footprint()) {
            let writers = &self.writers[cell];
            let seen = match after {
                _ if graph[resource].history_of.is_some() => 0,
                Some(after) => writers.partition_point(|writer| writer.pass <= after),
                None => writers.len(),
            };
            let (source, next) = (writers[..seen].last().copied(), writers.get(seen).copied());
            let user = User { graph, pass, resource, part, origin: &read.origin };
            match source {
                Some(writer) => {
                    self.depend(pass, user.stored_by(writer)?, resource, DependencyKind::Read);
                    version = version.max(writer.version);
                }
                None if self.starts_empty(resource, cell) => return Err(user.unwritten(&read.after, next.is_some())),
                None => self.carry_over(&user, cell)?,
            }
            if let Some(next) = next.filter(|_| after.is_some()) {
                self.depend(next.pass, pass, resource, DependencyKind::Overwrite);
            }
        }
        self.links[pass.0].read.push(version);
        Ok(())
    }

    fn link_write(&mut self, pass: PassId, write: &Write) -> Result<(), GraphError> {
        let (graph, cells, resource) = (self.graph, self.cells, write.resource);
        let after = self.named_writer(pass, resource, &write.after, &write.origin)?;
        for (cell, part) in cells.of(resource, write.footprint()) {
            let earlier = &self.writers[cell][..self.writers[cell].partition_point(|writer| writer.pass < pass)];
            let user = User { graph, pass, resource, part, origin: &write.origin };
            if let Some(after) = after {
                user.continues(after, earlier)?;
            }
            match (earlier.last().copied(), write.load) {
                (Some(writer), LoadOp::Load) => {
                    self.depend(pass, user.stored_by(writer)?, resource, DependencyKind::Load)
                }
                (Some(writer), _) => self.depend(pass, writer.pass, resource, DependencyKind::Replace),
                (None, LoadOp::Load) if self.starts_empty(resource, cell) => {
                    return Err(user.error(|pass, resource| Kind::NothingToLoad { pass, resource }));
                }
                (None, LoadOp::Load) => self.carry_over(&user, cell)?,
                (None, _) => {}
            }
        }
        Ok(())
    }

    /// Whether a cell has nothing in it before its first write of a frame.
    fn starts_empty(&self, resource: ResourceId, cell: usize) -> bool {
        match self.graph[resource].history_of {
            Some(source) => self.graph[source].residency == Residency::Transient && self.writers[cell].is_empty(),
            None => self.graph[resource].residency == Residency::Transient,
        }
    }

    /// Notes that a pass uses what a cell held when the last frame ended.
    fn carry_over(&mut self, user: &User, cell: usize) -> Result<(), GraphError> {
        let imported = self.graph[user.resource].residency == Residency::Imported;
        if let Some(&writer) = self.writers[cell].last().filter(|_| !imported) {
            self.links[user.pass.0].last_frame.push(user.stored_by(writer)?);
        }
        Ok(())
    }

    fn depend(&mut self, later: PassId, pass: PassId, resource: ResourceId, kind: DependencyKind) {
        let (dependencies, dependency) = (&mut self.links[later.0].dependencies, Dependency { pass, resource, kind });
        if dependencies.last() != Some(&dependency) {
            dependencies.push(dependency);
        }
    }

    /// The pass that an `after` names.
    fn named_writer(
        &self,
        pass: PassId,
        resource: ResourceId,
        after: &Option<String>,
        origin: &Option<SourceOrigin>,
    ) -> Result<Option<PassId>, GraphError> {
        let Some(after) = after else { return Ok(None) };
        let graph = self.graph;
        match graph.find_pass(after) {
            Some(named) if graph[named].writes.iter().any(|write| write.resource == resource) => Ok(Some(named)),
            named => {
                let user = User { graph, pass, resource, part: Part::default(), origin };
                let error = user.error(|pass, resource| Kind::NotAWriter { pass, resource, after: after.clone() });
                Err(error.with_related(named.and_then(|named| graph[named].origin.clone()), "this does not write it"))
            }
        }
    }
}

/// A pass's use of one cell, which knows how to word what is wrong with it.
struct User<'a> {
    graph: &'a RenderGraph,
    pass: PassId,
    resource: ResourceId,
    part: Part,
    origin: &'a Option<SourceOrigin>,
}

impl User<'_> {
    /// The resource's name, with the mip and layer where it has several.
    fn label(&self) -> String {
        let resource = &self.graph[self.graph[self.resource].history_of.unwrap_or(self.resource)];
        let (mips, layers) = resource.storage.target().map_or((1, 1), |target| (target.mips, target.shape.depth()));
        let part = Part { mip: self.part.mip.filter(|_| mips > 1), layer: self.part.layer.filter(|_| layers > 1) };
        format!("{}{part}", resource.name)
    }

    fn error(&self, kind: impl FnOnce(String, String) -> Kind) -> GraphError {
        let pass = &self.graph[self.pass];
        kind(pass.name.clone(), self.label()).at(pass.place(self.origin))
    }

    fn unwritten(&self, after: &Option<String>, written_later: bool) -> GraphError {
        let error = self.error(|pass, resource| match after.clone().filter(|_| written_later) {
            Some(after) => Kind::NotYetWritten { pass, resource, after },
            None => Kind::NeverWritten { pass, resource },
        });
        error.with_related(self.graph[self.resource].origin.clone(), "declared here")
    }

    /// The writer's pass, unless it threw its work away.
    fn stored_by(&self, Writer { pass, write, .. }: Writer) -> Result<PassId, GraphError> {
        if write.store == StoreOp::Store {
            return Ok(pass);
        }
        let writer = &self.graph[pass];
        let error = self.error(|pass, resource| Kind::Discarded { pass, resource, writer: writer.name.clone() });
        Err(error.with_related(writer.place(&write.origin), "discarded here"))
    }

    /// Checks that no writer stands between the version that a write names and the write.
    fn continues(&self, after: PassId, earlier: &[Writer]) -> Result<(), GraphError> {
        let version = self.graph[after].name.clone();
        match earlier.get(earlier.partition_point(|writer| writer.pass <= after)) {
            None if after < self.pass => Ok(()),
            Some(rival) if rival.write.load == LoadOp::Load => {
                let (first, place) = (self.graph[rival.pass].name.clone(), self.graph[rival.pass].origin.clone());
                let error = self.error(|second, resource| Kind::DivergentWriters { resource, version, first, second });
                Err(error.with_related(place, "this continues it first"))
            }
            rival => {
                let error = self.error(|pass, resource| Kind::VersionOutOfOrder { pass, resource, version });
                Err(match rival {
                    Some(rival) => error.with_related(self.graph[rival.pass].origin.clone(), "this replaces it first"),
                    None => error.with_related(self.graph[after].origin.clone(), "this is not declared earlier"),
                })
            }
        }
    }
}
