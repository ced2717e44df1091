//! The graph as it is declared.

use std::collections::HashMap;
use std::ops::Index;
use std::sync::atomic::{AtomicU32, Ordering};

use super::{GraphError, GraphErrorKind, Pass, Residency, Resource, check};

/// A resource of one graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ResourceId {
    graph: u32,
    index: u32,
}

impl ResourceId {
    /// Its position in registration order.
    pub fn index(self) -> usize {
        self.index as usize
    }
}

/// A pass of a graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PassId(pub(super) usize);

impl PassId {
    /// Its position in registration order.
    pub fn index(self) -> usize {
        self.0
    }
}

/// Resources, and the passes that use them. Index it by a [`ResourceId`] or [`PassId`].
#[derive(Clone, Debug)]
pub struct RenderGraph {
    name: String,
    /// Tells this graph's ids from another's.
    identity: u32,
    pub(super) resources: Vec<Resource>,
    pub(super) passes: Vec<Pass>,
    resource_names: HashMap<String, ResourceId>,
    pass_names: HashMap<String, PassId>,
}

impl RenderGraph {
    /// An empty graph.
    pub fn new(name: impl Into<String>) -> Self {
        static IDENTITIES: AtomicU32 = AtomicU32::new(0);
        Self {
            name: name.into(),
            identity: IDENTITIES.fetch_add(1, Ordering::Relaxed),
            resources: Vec::new(),
            passes: Vec::new(),
            resource_names: HashMap::new(),
            pass_names: HashMap::new(),
        }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Registers a target or buffer.
    ///
    /// # Errors
    /// For an empty or repeated name, a format of the wrong kind, or a size that nothing can have.
    pub fn add_resource(&mut self, resource: Resource) -> Result<ResourceId, GraphError> {
        resource.check()?;
        if let Some(first) = self.find_resource(&resource.name) {
            let error = GraphErrorKind::DuplicateResource { name: resource.name }.at(resource.origin);
            return Err(error.with_related(self[first].origin.clone(), "first declared here"));
        }
        let id = self.resource_id(self.resources.len());
        self.resource_names.insert(resource.name.clone(), id);
        self.resources.push(resource);
        Ok(id)
    }

    /// The resource that holds what `of` held when the last frame ended. It is registered on first
    /// use, as `NAME:previous()`.
    ///
    /// # Errors
    /// If `of` is another graph's, or something else has that name.
    pub fn history(&mut self, of: ResourceId) -> Result<ResourceId, GraphError> {
        let source = self.get(of).ok_or_else(|| GraphErrorKind::ForeignResource { user: "history".into() }.at(None))?;
        let name = format!("{}:previous()", source.name);
        match self.find_resource(&name) {
            Some(known) if self[known].history_of == Some(of) => Ok(known),
            _ => {
                let history = Resource::new(name, source.storage).with_residency(Residency::History);
                self.add_resource(Resource { history_of: Some(of), ..history.at(source.origin.clone()) })
            }
        }
    }

    /// Registers a pass.
    ///
    /// # Errors
    /// If the pass is wrong on its own, whatever the other passes are, or its name is taken.
    pub fn add_pass(&mut self, pass: Pass) -> Result<PassId, GraphError> {
        if let Some(first) = self.find_pass(&pass.name) {
            let error = GraphErrorKind::DuplicatePass { name: pass.name }.at(pass.origin);
            return Err(error.with_related(self[first].origin.clone(), "first declared here"));
        }
        check::pass(self, &pass)?;
        let id = PassId(self.passes.len());
        self.pass_names.insert(pass.name.clone(), id);
        self.passes.push(pass);
        Ok(id)
    }

    /// The resources, in registration order.
    pub fn resources(&self) -> impl ExactSizeIterator<Item = (ResourceId, &Resource)> {
        self.resources.iter().enumerate().map(|(index, resource)| (self.resource_id(index), resource))
    }

    /// The passes, in registration order.
    pub fn passes(&self) -> impl ExactSizeIterator<Item = (PassId, &Pass)> {
        self.passes.iter().enumerate().map(|(index, pass)| (PassId(index), pass))
    }

    /// Finds a resource by name.
    pub fn find_resource(&self, name: &str) -> Option<ResourceId> {
        self.resource_names.get(name).copied()
    }

    /// Finds a pass by name.
    pub fn find_pass(&self, name: &str) -> Option<PassId> {
        self.pass_names.get(name).copied()
    }

    /// The resource, unless the id is another graph's.
    pub(super) fn get(&self, id: ResourceId) -> Option<&Resource> {
        self.resources.get(id.index()).filter(|_| id.graph == self.identity)
    }

    fn resource_id(&self, index: usize) -> ResourceId {
        ResourceId { graph: self.identity, index: index as u32 }
    }
}

impl Index<ResourceId> for RenderGraph {
    type Output = Resource;

    fn index(&self, id: ResourceId) -> &Resource {
        &self.resources[id.index()]
    }
}

impl Index<PassId> for RenderGraph {
    type Output = Pass;

    fn index(&self, id: PassId) -> &Pass {
        &self.passes[id.0]
    }
}
